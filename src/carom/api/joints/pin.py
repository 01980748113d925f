"""Joints that hold two points together."""

from __future__ import annotations

import math
from typing import Any

from carom import checks
from carom.api.body import Body
from carom.api.joints.base import (
    LARGEST,
    Joint,
    MotorProperty,
    amount,
    check_limits,
    common_settings,
    limit_row,
    motor_row,
    size,
)
from carom.api.properties import Property, optional
from carom.engine.edits.joints import MOTOR_FORCE, MOTOR_SPEED, SERVO_TARGET
from carom.engine.joints.kinds import GRAB, PIN
from carom.geometry import ranges
from carom.geometry.vec2 import Vec2, VecLike

GRAB_ACCELERATION = 1000.0  # in m/s²: about a hundred times gravity


class Pinned(Joint):
    __slots__ = ()

    @property
    def anchor(self) -> Vec2:
        """Where its anchor on `a` is now."""
        return self.anchor_a


class Hinge(Pinned):
    """Lets two bodies turn about a common point.

    Args:
        anchor_b: Where b's end is now, if not at `anchor`. The two ends then move together.
        angle: What its `angle` reads now, from which limits, servo and spring count.
    """

    __slots__ = ()
    _kind = PIN

    limits = Property(optional(check_limits), "The least and greatest angle, or None.")
    motor_speed = MotorProperty(optional(amount), MOTOR_SPEED, "Of its motor, or None for off.")
    target_angle = MotorProperty(
        optional(amount), SERVO_TARGET, "An angle to turn to, at `motor_speed` at most."
    )
    max_torque = MotorProperty(checks.limit, MOTOR_FORCE, "The most torque that the motor has.")
    stiffness = Property(size, "Torque per radian, of a spring towards an `angle` of zero.")
    damping = Property(size, "Torque per `speed`.")

    def __init__(
        self,
        a: Body,
        b: Body | None,
        anchor: VecLike,
        *,
        limits: VecLike | None = None,
        motor_speed: float | None = None,
        target_angle: float | None = None,
        max_torque: float = math.inf,
        anchor_b: VecLike | None = None,
        angle: float = 0.0,
        stiffness: float = 0.0,
        damping: float = 0.0,
        collide: bool = False,
        break_force: float | None = None,
        break_torque: float | None = None,
        name: str | None = None,
        data: Any = None,
    ) -> None:
        common = common_settings(collide, break_force, break_torque, name, data)
        motor = {"motor_speed": motor_speed, "target_angle": target_angle, "max_torque": max_torque}
        anchors = {"anchor": anchor} | ({} if anchor_b is None else {"anchor_b": anchor_b})
        spring, angle = {"stiffness": stiffness, "damping": damping}, amount("angle", angle)
        self._make(a, b, anchors, limits=limits, **motor, **spring, **common)
        self._details = self._details._replace(reference=self._details.reference - angle)

    def _row(self) -> dict[str, Any]:
        row = limit_row(self.limits) | {"stiffness": self.stiffness, "damping": self.damping}
        if self.target_angle is None:
            return row | motor_row(self.motor_speed, self.max_torque)
        top_speed = LARGEST if self.motor_speed is None else abs(self.motor_speed)
        servo = {"servo": True, "target": self.target_angle}
        return row | motor_row(top_speed, self.max_torque) | servo

    @property
    def angle(self) -> float:
        """How far `a` has turned relative to `b`."""
        return self._angle

    @property
    def speed(self) -> float:
        """How fast its `angle` grows."""
        return self._angular_speed


class Weld(Pinned):
    """Holds two bodies together as one."""

    __slots__ = ()
    _kind = PIN

    def __init__(
        self,
        a: Body,
        b: Body | None,
        anchor: VecLike,
        *,
        collide: bool = False,
        break_force: float | None = None,
        break_torque: float | None = None,
        name: str | None = None,
        data: Any = None,
    ) -> None:
        common = common_settings(collide, break_force, break_torque, name, data)
        self._make(a, b, {"anchor": anchor}, **common)

    def _row(self) -> dict[str, Any]:
        return limit_row((0.0, 0.0))


class Grab(Joint):
    """Pulls a point of a body towards `target`, as a hand on the mouse does."""

    __slots__ = ()
    _kind = GRAB

    target = Property(ranges.point, "The world point that it pulls towards.")
    max_force = Property(optional(checks.limit), "None is about a hundred times the body's weight.")

    def __init__(
        self,
        body: Body,
        point: VecLike,
        *,
        max_force: float | None = None,
        break_force: float | None = None,
        break_torque: float | None = None,
        name: str | None = None,
        data: Any = None,
    ) -> None:
        common = common_settings(False, break_force, break_torque, name, data)
        self._make(body, None, {"point": point}, target=point, max_force=max_force, **common)

    def _row(self) -> dict[str, Any]:
        default = GRAB_ACCELERATION * self.a.world.units_per_meter
        force = default if self.max_force is None else self.max_force
        return {"local_a": self.target, "motor_force": force, "per_mass": self.max_force is None}

    @property
    def body(self) -> Body:
        """The body that it holds."""
        return self.a

    @property
    def point(self) -> Vec2:
        """Where the point that it holds is now."""
        return self.anchor_a

    @property
    def anchor_b(self) -> Vec2:
        """Its target."""
        return self.target
