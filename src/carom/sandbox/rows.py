"""A line of the inspector: a value that is shown in SI units, and can be typed."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from carom import (
    Vec2,
    checks,
)
from carom.sandbox import transform
from carom.sandbox.blueprint import Thing
from carom.sandbox.session import Session
from carom.view import units
from carom.view.units import Unit

Setter = Callable[[Session, Any, Any], object]
_LONGEST_TEXT = 200
_LARGEST = 1e30  # so that energies and the like stay finite


@dataclass(frozen=True)
class Row:
    """A line of the inspector. One with no unit holds text, and one with no `set` is only read."""

    label: str
    get: Callable[[Session, Any], Any]
    set: Setter | None = None
    unit: Unit | None = None
    check: Callable[[str, object], float] = checks.number
    blank: str = ""  # what None is shown as, if the value may be left out
    choices: tuple[str, ...] = ()
    shared: bool = True  # whether one value makes sense for several things

    def text(self, session: Session, thing: Thing, digits: int = 4) -> str:
        """The value without its unit, or nothing for None."""
        value = self.get(session, thing)
        if value is None or self.unit is None:
            return value or ""
        return units.figure(value * self.unit.per_world_unit(session.world), digits)

    def enter(self, session: Session, things: list[Thing], text: str) -> None:
        """Give things a typed value. A bad one raises ValueError, and changes nothing."""
        value: Any = text.strip()[:_LONGEST_TEXT]
        if self.blank and value.lower() in ("", self.blank):
            value = None
        elif self.unit is not None:
            number = self.check(self.label, parse(value, self.unit))
            value = number / self.unit.per_world_unit(session.world)
        set_value = self.set
        assert set_value is not None
        session.editor.set_each(things, lambda thing: set_value(session, thing, value))


def parse(text: str, unit: Unit) -> float:
    """A number as people write it: with its unit or not, and with a decimal point or comma."""
    digits = (
        text.strip().removesuffix("deg" if unit is units.DEGREE else "").removesuffix(unit.symbol)
    )
    digits = digits.replace("−", "-").strip()
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", digits):  # thousands in one land, not in the next
        raise ValueError(f"type {digits.replace(',', '')} or {digits.replace(',', '.')}")
    digits = digits.replace(",", ".")
    try:
        number = float(digits)
    except ValueError:
        wanted = f"a number, in {unit.symbol}" if unit.symbol else "a number"
        raise ValueError(f"type {wanted}") from None
    if not abs(number) <= _LARGEST:
        raise ValueError(f"type a number from {-_LARGEST:g} to {_LARGEST:g}")
    return number


def attribute_row(label: str, name: str, unit: Unit | None = None, **options: Any) -> Row:
    """A row that reads and assigns an attribute."""
    return Row(
        label,
        lambda _, thing: getattr(thing, name),
        lambda _, thing, value: setattr(thing, name, value),
        unit,
        **options,
    )


def reading_row(label: str, unit: Unit, get: Callable[[Any], float]) -> Row:
    """A row that cannot be typed in."""
    return Row(label, lambda _, thing: get(thing), unit=unit, shared=False)


def _along(axis: int, length: float) -> Vec2:
    return Vec2(0, length) if axis else Vec2(length, 0)


def place_rows(name: str) -> list[Row]:
    """The x and y of a point, which move the thing with all that is pinned to it."""

    def row(axis: int) -> Row:
        def move(session: Session, thing: Thing, value: float) -> None:
            transform.move(session, thing, _along(axis, value - getattr(thing, name)[axis]))

        return Row("xy"[axis], lambda _, t: getattr(t, name)[axis], move, units.METER, shared=False)

    return [row(0), row(1)]


def vector_rows(label: str, name: str, unit: Unit) -> list[Row]:
    """The two parts of an attribute."""

    def row(axis: int) -> Row:
        def set_part(_: Session, thing: Thing, value: float) -> None:
            x, y = getattr(thing, name)
            setattr(thing, name, (x, value) if axis else (value, y))

        return Row(f"{label} {'xy'[axis]}", lambda _, t: getattr(t, name)[axis], set_part, unit)

    return [row(0), row(1)]
