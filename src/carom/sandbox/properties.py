"""What the inspector shows of each kind of thing, and what typing there does."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from carom import (
    Body,
    Circle,
    Hinge,
    Joint,
    Look,
    Marker,
    Material,
    Pool,
    Rod,
    Rope,
    Slider,
    SoftBody,
    Spring,
    Vec2,
    Wheel,
    Wind,
    checks,
)
from carom.sandbox import transform
from carom.sandbox.blueprint import Pin, Thing, reshape
from carom.sandbox.quantities import kinetic_energy
from carom.sandbox.session import Session
from carom.sandbox.transform import changed
from carom.view import units
from carom.view.forces import force_of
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


def _attribute(label: str, name: str, unit: Unit | None = None, **options: Any) -> Row:
    return Row(
        label,
        lambda _, thing: getattr(thing, name),
        lambda _, thing, value: setattr(thing, name, value),
        unit,
        **options,
    )


def _reading(label: str, unit: Unit, get: Callable[[Any], float]) -> Row:
    return Row(label, lambda _, thing: get(thing), unit=unit, shared=False)


def _along(axis: int, length: float) -> Vec2:
    return Vec2(0, length) if axis else Vec2(length, 0)


def _place(name: str) -> list[Row]:
    def row(axis: int) -> Row:
        def move(session: Session, thing: Thing, value: float) -> None:
            transform.move(session, thing, _along(axis, value - getattr(thing, name)[axis]))

        return Row("xy"[axis], lambda _, t: getattr(t, name)[axis], move, units.METER, shared=False)

    return [row(0), row(1)]


def _vector(label: str, name: str, unit: Unit) -> list[Row]:
    def row(axis: int) -> Row:
        def set_part(_: Session, thing: Thing, value: float) -> None:
            x, y = getattr(thing, name)
            setattr(thing, name, (x, value) if axis else (value, y))

        return Row(f"{label} {'xy'[axis]}", lambda _, t: getattr(t, name)[axis], set_part, unit)

    return [row(0), row(1)]


def _material_of(body: Body) -> Material:
    return (body.shapes[0].material if body.shapes else None) or body.material


def _set_material(body: Body, **change: float) -> None:
    body.material = changed(body.material, **change)
    if any(shape.material for shape in body.shapes):
        own = [s.material and changed(s.material, **change) for s in body.shapes]
        reshape(body, tuple(changed(s, material=m) for s, m in zip(body.shapes, own, strict=True)))


def _surface(label: str, name: str, hint: str) -> Row:
    def set_surface(session: Session, body: Body, value: float) -> None:
        _set_material(body, **{name: value})
        if len(session.selection) == 1:
            session.notify(hint, 6)

    def get(_: Session, body: Body) -> Any:
        return getattr(_material_of(body), name)

    return Row(label, get, set_surface, units.PLAIN, checks.non_negative)


def _density(_: Session, body: Body) -> float | None:
    area = sum(shape.area for shape in body.shapes)
    return body.mass / area if area else None


def _set_density(_: Session, body: Body, value: float) -> None:
    _set_material(body, density=value)
    body.mass = None


def _look(label: str, name: str, unit: Unit | None = None, **options: Any) -> Row:
    def get(_: Session, body: Body) -> Any:
        value = getattr(body.look or Look(), name)
        return f"#{bytes(value).hex()}" if isinstance(value, tuple) else value

    def set_look(_: Session, body: Body, value: Any) -> None:
        body.look = changed(body.look or Look(), **{name: value})

    return Row(label, get, set_look, unit, **options)


def _size(body: Body) -> list[Row]:
    def row(label: str, share: float) -> Row:
        def get(_: Session, body: Body) -> float:
            low, high = transform.local_bounds(body)
            return (high - low)[label == "Height"] * share

        def set_size(session: Session, body: Body, value: float) -> None:
            if box := transform.box_of(body):
                sides = (box.width, value) if label == "Height" else (value, box.height)
                transform.resize_box(body, box, *sides)
            else:
                transform.scale(body, value / get(session, body))

        return Row(label, get, set_size, units.METER, checks.positive)

    if len(body.shapes) == 1 and isinstance(body.shapes[0], Circle):
        return [row("Radius", 0.5)]
    low, high = transform.local_bounds(body)
    return [
        row(label, 1) for label, side in zip(("Width", "Height"), high - low, strict=True) if side
    ]


def _set_text(_: Session, label: Marker, text: str) -> None:
    if not text:
        raise ValueError("type some text, or delete the label")
    label.name = text


_NAME = _attribute("Name", "name", blank="none", shared=False)
_KIND = _attribute("Kind", "kind", choices=("dynamic", "static", "kinematic"))
_POSE = [
    *_place("position"),
    Row(
        "Angle",
        lambda _, body: body.angle,
        lambda session, body, value: transform.move(session, body, turn=value - body.angle),
        units.DEGREE,
    ),
]
_VELOCITY = _vector("Velocity", "velocity", units.SPEED)
_COLOR = _look("Colour", "color", blank="automatic")
_MOTION = [*_VELOCITY, _attribute("Spin", "angular_velocity", units.SPIN)]
_MASS = [
    _attribute("Mass", "mass", units.KILOGRAM, check=checks.positive),
    Row("Density", _density, _set_density, units.DENSITY, checks.positive),
    _attribute("Air drag", "linear_damping", units.PER_SECOND, check=checks.non_negative),
]
_SURFACE = [
    _surface(
        "Friction",
        "friction",
        "Two surfaces use the geometric mean of their frictions. Give both the same value.",
    ),
    _surface("Bounce", "restitution", "Two surfaces use the larger of their bounces."),
    _COLOR,
]
_READINGS = [
    _look("Trail", "trail", units.SECOND, check=checks.non_negative),
    _reading("Inertia", units.INERTIA, lambda body: body.inertia),
    _reading("Momentum", units.MOMENTUM, lambda body: body.mass * body.velocity.length),
    _reading("Kinetic energy", units.JOULE, kinetic_energy),
]


def _set_length(session: Session, link: Rod | Rope, length: float) -> None:
    """The body moves to suit, unless it is a rope's and can stay where it is."""
    if isinstance(link, Rod) or link.distance > min(length, 0.999 * link.length):
        shift = transform.swung(session, link, transform.swing_of(session, link), length)
        transform.move(session, link.a, shift)
    link.length = length


def _set_swing(session: Session, link: Rod | Rope | Spring, angle: float) -> None:
    distance = link.length if isinstance(link, Rod) else link.distance
    transform.move(session, link.a, transform.swung(session, link, angle, distance))


def _limit(end: int, unit: Unit) -> Row:
    free = (-math.inf, math.inf)

    def get(_: Session, joint: Any) -> float | None:
        value: float = (joint.limits or free)[end]
        return value if math.isfinite(value) else None

    def set_limit(_: Session, joint: Any, value: float | None) -> None:
        limits = list(joint.limits or free)
        limits[end] = free[end] if value is None else value
        if limits[0] > limits[1]:
            raise ValueError("the lower limit must not be above the upper")
        joint.limits = None if tuple(limits) == free else limits

    return Row(("Lower limit", "Upper limit")[end], get, set_limit, unit, blank="none")


def _strength(label: str, name: str, unit: Unit) -> Row:
    def get(_: Session, joint: Joint) -> float | None:
        value: float = getattr(joint, name)
        return value if math.isfinite(value) else None

    def set_strength(_: Session, joint: Joint, value: float | None) -> None:
        setattr(joint, name, math.inf if value is None else value)

    return Row(label, get, set_strength, unit, checks.non_negative, "unlimited")


def _force(session: Session, joint: Joint) -> float | None:
    return force_of(joint).length if session.stepped else None


def _limits(unit: Unit) -> list[Row]:
    return [_limit(0, unit), _limit(1, unit)]


_SWING = Row("Angle", transform.swing_of, _set_swing, units.DEGREE)
_LENGTH = Row("Length", lambda _, link: link.length, _set_length, units.METER, checks.positive)
_MOTOR = [
    _attribute("Motor speed", "motor_speed", units.SPIN, blank="off"),
    _strength("Motor torque", "max_torque", units.TORQUE),
]
_JOINTS: dict[type[Joint], list[Row]] = {
    Rod: [_LENGTH, _SWING],
    Rope: [_LENGTH, _SWING],
    Spring: [
        _attribute("Rest length", "rest_length", units.METER, check=checks.non_negative),
        _attribute("Stiffness", "stiffness", units.STIFFNESS, check=checks.non_negative),
        _attribute("Damping", "damping", units.DAMPING, check=checks.non_negative),
        _SWING,
        _reading("Stretch", units.METER, lambda spring: spring.distance - spring.rest_length),
    ],
    Hinge: [*_limits(units.DEGREE), *_MOTOR, _reading("Angle", units.DEGREE, lambda j: j.angle)],
    Wheel: [*_limits(units.METER), *_MOTOR, _attribute("Frequency", "frequency", units.HERTZ)],
    Slider: [
        *_limits(units.METER),
        _attribute("Motor speed", "motor_speed", units.SPEED, blank="off"),
        _strength("Motor force", "max_force", units.NEWTON),
    ],
}
_ANY_JOINT = [
    _attribute("Breaks at", "break_force", units.NEWTON, check=checks.positive, blank="never"),
    Row("Force", _force, unit=units.NEWTON, blank="run to see", shared=False),
]
_OTHERS: dict[type, list[Row]] = {
    Pool: [
        _attribute("Density", "density", units.DENSITY, check=checks.positive),
        _attribute("Drag", "drag", units.PER_SECOND, check=checks.non_negative),
        *_vector("Flow", "flow", units.SPEED),
    ],
    Wind: _vector("Force", "force", units.NEWTON),
    SoftBody: [
        *_vector("Position", "position", units.METER),
        *_VELOCITY,
        _attribute("Stiffness", "stiffness", units.STIFFNESS, check=checks.positive),
        _attribute("Friction", "friction", units.PLAIN, check=checks.non_negative),
        _COLOR,
        _reading("Mass", units.KILOGRAM, lambda soft: soft.mass),
    ],
}


def rows_of(session: Session, thing: Thing) -> list[Row]:
    """The rows for one thing."""
    if isinstance(thing, Marker):
        return [Row("Text", lambda _, label: label.name, _set_text, shared=False), *_POSE[:2]]
    if isinstance(thing, Joint):
        own = next((rows for kind, rows in _JOINTS.items() if isinstance(thing, kind)), [])
        return [*(_place("anchor") if isinstance(thing, Pin) else ()), *own, *_ANY_JOINT]
    if not isinstance(thing, Body):
        return _OTHERS.get(type(thing), [])
    if not session.editable([thing]):
        return [_NAME, *(replace(row, set=None) for row in _POSE), *_SURFACE]
    moves, obeys = thing.kind != "static", thing.kind == "dynamic"
    rows = [_NAME, _KIND, *_POSE, *_MOTION * moves, *_size(thing), *_MASS * obeys]
    return [*rows, *_SURFACE, *_READINGS * obeys]


def common_rows(session: Session, things: list[Thing]) -> list[Row]:
    """The rows that can be typed for all of some things at once."""
    rows = rows_of(session, things[0])
    for thing in things[1:]:
        alike = type(thing) is type(things[0])
        others = {row.label for row in rows_of(session, thing) if row.set and alike}
        rows = [row for row in rows if row.shared and row.set and row.label in others]
    return rows
