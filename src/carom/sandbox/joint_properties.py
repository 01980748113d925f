"""What the inspector shows of a joint, and what typing there does."""

from __future__ import annotations

import math
from typing import Any

from carom import (
    Hinge,
    Joint,
    Rod,
    Rope,
    Slider,
    Spring,
    Wheel,
    checks,
)
from carom.sandbox import transform
from carom.sandbox.blueprint import Pin
from carom.sandbox.rows import Row, attribute_row, place_rows, reading_row
from carom.sandbox.session import Session
from carom.view import units
from carom.view.forces import force_of
from carom.view.units import Unit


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
    attribute_row("Motor speed", "motor_speed", units.SPIN, blank="off"),
    _strength("Motor torque", "max_torque", units.TORQUE),
]
_JOINTS: dict[type[Joint], list[Row]] = {
    Rod: [_LENGTH, _SWING],
    Rope: [_LENGTH, _SWING],
    Spring: [
        attribute_row("Rest length", "rest_length", units.METER, check=checks.non_negative),
        attribute_row("Stiffness", "stiffness", units.STIFFNESS, check=checks.non_negative),
        attribute_row("Damping", "damping", units.DAMPING, check=checks.non_negative),
        _SWING,
        reading_row("Stretch", units.METER, lambda spring: spring.distance - spring.rest_length),
    ],
    Hinge: [*_limits(units.DEGREE), *_MOTOR, reading_row("Angle", units.DEGREE, lambda j: j.angle)],
    Wheel: [*_limits(units.METER), *_MOTOR, attribute_row("Frequency", "frequency", units.HERTZ)],
    Slider: [
        *_limits(units.METER),
        attribute_row("Motor speed", "motor_speed", units.SPEED, blank="off"),
        _strength("Motor force", "max_force", units.NEWTON),
    ],
}
_ANY_JOINT = [
    attribute_row("Breaks at", "break_force", units.NEWTON, check=checks.positive, blank="never"),
    Row("Force", _force, unit=units.NEWTON, blank="run to see", shared=False),
]


def joint_rows(joint: Joint) -> list[Row]:
    """The rows for one joint."""
    own = next((rows for kind, rows in _JOINTS.items() if isinstance(joint, kind)), [])
    return [*(place_rows("anchor") if isinstance(joint, Pin) else ()), *own, *_ANY_JOINT]
