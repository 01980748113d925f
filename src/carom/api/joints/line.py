"""Joints that keep a point of `a` on a line that is fixed in `b`."""

from __future__ import annotations

import math
from typing import Any

from carom import checks
from carom.api.body import Body
from carom.api.joints.base import (
    MotorProperty,
    amount,
    angle_of,
    check_limits,
    common_settings,
    limit_row,
    motor_row,
)
from carom.api.joints.pin import Pinned
from carom.api.properties import Property, optional
from carom.engine.edits.joints import MOTOR_FORCE, MOTOR_SPEED
from carom.engine.joints.kinds import SLIDER, WHEEL
from carom.geometry import ranges
from carom.geometry.vec2 import ZERO, Vec2, VecLike


def _check_tuning(name: str, value: Any) -> float:
    """Zero, or a size."""
    return checks.non_negative(name, value) and ranges.size(name, value)


class _OnLine(Pinned):
    __slots__ = ()

    limits = Property(optional(check_limits), "The least and greatest translation, or None.")
    motor_speed = MotorProperty(optional(amount), MOTOR_SPEED, "Of its motor, or None for off.")

    def _set_axis(self, axis: VecLike) -> None:
        direction = Vec2(*checks.pair("axis", axis)).normalized()
        if not any(direction):
            raise ValueError("axis must have a direction, and (0, 0) has none")
        self._fix(local_axis=direction.rotated(0.0 if self.b is None else -self.b.angle))

    def _row(self) -> dict[str, Any]:
        return limit_row(self.limits) | {"line_a": self._details.settings["local_axis"]}

    @property
    def axis(self) -> Vec2:
        """The direction of its line now."""
        local: Vec2 = self._settings["local_axis"]
        return local.rotated(angle_of(self.b))

    @property
    def translation(self) -> float:
        """How far `a` has moved along the line."""
        return (self.anchor_a - self.anchor_b).dot(self.axis)


class Slider(_OnLine):
    """Lets `a` slide along a line of `b`, without turning."""

    __slots__ = ()
    _kind = SLIDER

    max_force = MotorProperty(checks.limit, MOTOR_FORCE, "The most force that the motor has.")

    def __init__(
        self,
        a: Body,
        b: Body | None,
        anchor: VecLike,
        axis: VecLike,
        *,
        limits: VecLike | None = None,
        motor_speed: float | None = None,
        max_force: float = math.inf,
        collide: bool = False,
        break_force: float | None = None,
        break_torque: float | None = None,
        name: str | None = None,
        data: Any = None,
    ) -> None:
        common = common_settings(collide, break_force, break_torque, name, data)
        motion = {"limits": limits, "motor_speed": motor_speed, "max_force": max_force}
        self._make(a, b, {"anchor": anchor}, **motion, **common)
        self._set_axis(axis)

    def _row(self) -> dict[str, Any]:
        return super()._row() | motor_row(self.motor_speed, self.max_force)

    @property
    def speed(self) -> float:
        """How fast its `translation` grows."""
        point, b = self.anchor_a, self.b
        carried = ZERO if b is None else b.velocity_at(point)
        return (self.a.velocity_at(point) - carried).dot(self.axis)


class Wheel(_OnLine):
    """A wheel `a` that spins freely on a sprung line of the chassis `b`. Its motor turns it."""

    __slots__ = ()
    _kind = WHEEL

    frequency = Property(_check_tuning, "In hertz, of the two bodies alone on the spring.")
    damping_ratio = Property(_check_tuning, "At 1 the spring just fails to overshoot.")
    max_torque = MotorProperty(checks.limit, MOTOR_FORCE, "The most torque that the motor has.")

    def __init__(
        self,
        a: Body,
        b: Body | None,
        anchor: VecLike,
        axis: VecLike,
        frequency: float = 5.0,
        damping_ratio: float = 0.7,
        *,
        limits: VecLike | None = None,
        motor_speed: float | None = None,
        max_torque: float = math.inf,
        collide: bool = False,
        break_force: float | None = None,
        break_torque: float | None = None,
        name: str | None = None,
        data: Any = None,
    ) -> None:
        common = common_settings(collide, break_force, break_torque, name, data)
        spring = {"frequency": frequency, "damping_ratio": damping_ratio}
        motion = {"limits": limits, "motor_speed": motor_speed, "max_torque": max_torque}
        self._make(a, b, {"anchor": anchor}, **common, **spring, **motion)
        self._set_axis(axis)

    def _row(self) -> dict[str, Any]:
        omega = math.tau * self.frequency
        spring = {
            "stiffness": omega**2,
            "damping": 2 * self.damping_ratio * omega,
            "per_mass": True,
        }
        return super()._row() | motor_row(self.motor_speed, self.max_torque) | spring

    @property
    def angle(self) -> float:
        """How far the wheel has turned relative to the chassis."""
        return self._angle

    @property
    def speed(self) -> float:
        """How fast its `angle` grows."""
        return self._angular_speed
