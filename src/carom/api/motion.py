"""The half of a body that moves: its pose, its velocity, and what pushes it."""

from __future__ import annotations

import math
from typing import Any

from carom import checks
from carom.engine.edits import motion
from carom.engine.solver.sleep import put_to_sleep
from carom.engine.state.records import NONE, BodyRow
from carom.engine.state.waking import wake
from carom.geometry import ranges
from carom.geometry.vec2 import Vec2, VecLike
from carom.host.body_def import Makeup, check_motion
from carom.host.core import Handle

_new = tuple.__new__

# A body's row, read as a run of float64.
STRIDE = BodyRow.dtype.itemsize // 8
AT = {name: offset // 8 for name, (offset, _) in BodyRow.layout.items()}
_CENTER, _ROTATION, _LOCAL = AT["pose"], AT["pose"] + 2, AT["local_center"]
_VELOCITY, _ANGLE, _SPIN = AT["velocity"], AT["angle"], AT["angular_velocity"]


class Moving(Handle):
    """The base of `BodyRow`."""

    __slots__ = ()
    _details: Makeup

    def _number(self, field: str) -> float:
        value: float = self._core.floats[(self._slot or self._raise_removed()) * STRIDE + AT[field]]
        return value

    def _vector(self, offset: int) -> Vec2:
        floats, at = self._core.floats, (self._slot or self._raise_removed()) * STRIDE + offset
        return _new(Vec2, (floats[at], floats[at + 1]))

    def _write(self, **fields: Any) -> None:
        """Set fields of its row, and wake it."""
        core = self._core
        with core.lock:
            for field, value in fields.items():
                core.rows[field][self._slot or self._raise_removed()] = value
            wake(core.state, self._slot)

    def _teleport(self, position: tuple[float, float], angle: float) -> None:
        core = self._core
        with core.lock:
            try:
                motion.teleport(core.state, self._slot or self._raise_removed(), *position, angle)
            finally:
                core.events.note_edit(core)

    def _set_velocity(self, x: float, y: float, spin: float) -> None:
        with self._core.lock:
            motion.set_velocity(self._core.state, self._slot or self._raise_removed(), x, y, spin)

    @property
    def position(self) -> Vec2:
        """Where its origin is. Assigning teleports it and wakes its neighbours."""
        floats, at = self._core.floats, (self._slot or self._raise_removed()) * STRIDE
        if floats[at + _LOCAL] or floats[at + _LOCAL + 1]:
            return self.to_world((0.0, 0.0))
        return _new(Vec2, (floats[at + _CENTER], floats[at + _CENTER + 1]))

    @position.setter
    def position(self, value: VecLike) -> None:
        self._teleport(ranges.point("position", value), self.angle)

    @property
    def angle(self) -> float:
        """In radians, from +x towards +y. It does not wrap. Assigning turns it about its origin."""
        value: float = self._core.floats[(self._slot or self._raise_removed()) * STRIDE + _ANGLE]
        return value

    @angle.setter
    def angle(self, value: float) -> None:
        self._teleport(self.position, checks.number("angle", value))

    @property
    def velocity(self) -> Vec2:
        """The velocity of its centre of mass."""
        return self._vector(_VELOCITY)

    @velocity.setter
    def velocity(self, value: VecLike) -> None:
        (x, y), spin = checks.pair("velocity", value), self.angular_velocity
        check_motion(self._details, bool(x or y), False)
        self._set_velocity(x, y, spin)

    @property
    def angular_velocity(self) -> float:
        """In radians a second."""
        value: float = self._core.floats[(self._slot or self._raise_removed()) * STRIDE + _SPIN]
        return value

    @angular_velocity.setter
    def angular_velocity(self, value: float) -> None:
        spin, (x, y) = checks.number("angular_velocity", value), self.velocity
        check_motion(self._details, False, spin != 0)
        self._set_velocity(x, y, spin)

    @property
    def interpolated_angle(self) -> float:
        """The angle to draw it at after `advance`."""
        lag = 1 - self._core.interpolation_alpha
        return self.angle + (self._number("last_angle") - self.angle) * lag

    @property
    def interpolated_position(self) -> Vec2:
        """Where to draw it after `advance`: between its last two positions, for smooth motion."""
        center, lag = self._vector(_CENTER), 1 - self._core.interpolation_alpha
        center += (self._vector(AT["last_center"]) - center) * lag
        return center - self._vector(_LOCAL).rotated(self.interpolated_angle)

    def to_world(self, point: VecLike) -> Vec2:
        """A point of the body's own frame, in the world's."""
        cos, sin = self._vector(_ROTATION)
        x, y = checks.pair("point", point) - self._vector(_LOCAL)
        return self._vector(_CENTER) + (cos * x - sin * y, sin * x + cos * y)

    def to_local(self, point: VecLike) -> Vec2:
        """A point of the world, in the body's own frame."""
        cos, sin = self._vector(_ROTATION)
        x, y = checks.pair("point", point) - self._vector(_CENTER)
        return self._vector(_LOCAL) + (cos * x + sin * y, cos * y - sin * x)

    def velocity_at(self, point: VecLike) -> Vec2:
        """The velocity of the body's material at a point of the world."""
        x, y = checks.pair("point", point) - self._vector(_CENTER)
        return self.velocity + Vec2(-y, x) * self.angular_velocity

    @property
    def asleep(self) -> bool:
        """Whether it is left out of steps until something disturbs it. Never true if static."""
        awake = self._core.rows["awake"][self._slot or self._raise_removed()]
        return not awake and self._details.kind != "static"

    @asleep.setter
    def asleep(self, value: bool) -> None:
        core = self._core
        with core.lock:
            slot = self._slot or self._raise_removed()
            if not checks.flag("asleep", value):
                wake(core.state, slot)
            elif self._details.kind == "static" or not core.world.sleep:
                raise ValueError("asleep cannot be set on a static body, or while sleep is off")
            elif not self.asleep:
                put_to_sleep(core.state, slot, NONE)

    @property
    def force(self) -> Vec2:
        """The sum of the forces applied for the next step."""
        return self._vector(AT["force"]) + self._vector(AT["step_force"])

    @property
    def torque(self) -> float:
        """The torque applied for the next step, about the centre of mass."""
        return self._number("torque") + self._number("step_torque")

    def _moment(self, x: float, y: float, at: VecLike | None) -> float:
        if at is None:
            return 0.0
        arm_x, arm_y = checks.pair("at", at) - self._vector(_CENTER)
        return arm_x * y - arm_y * x

    def _add_force(self, x: float, y: float, torque: float) -> None:
        core = self._core
        with core.lock:
            core.has_forces = True
            motion.add_force(
                core.state, self._slot or self._raise_removed(), x, y, torque, core.in_step
            )

    def apply_force(self, force: VecLike, *, at: VecLike | None = None) -> None:
        """Push through the next `step` or `advance`, at a world point or the centre of mass.

        From a callback, the force acts for the next fixed step only.
        """
        x, y = checks.pair("force", force)
        self._add_force(x, y, self._moment(x, y, at))

    def apply_torque(self, torque: float) -> None:
        """Twist for as long as `apply_force` pushes."""
        self._add_force(0.0, 0.0, checks.number("torque", torque))

    def apply_impulse(self, impulse: VecLike, *, at: VecLike | None = None) -> None:
        """Change its momentum at once, at a world point or the centre of mass."""
        x, y = checks.pair("impulse", impulse)
        with self._core.lock:
            share, (velocity_x, velocity_y) = self._number("inverse_mass"), self.velocity
            spin = self.angular_velocity + self._moment(x, y, at) * self._number("inverse_inertia")
            velocity_x, velocity_y = velocity_x + x * share, velocity_y + y * share
            if not math.isfinite(velocity_x + velocity_y + spin):
                raise ValueError(f"impulse {(x, y)} is too large for {self!r}")
            if share:
                self._set_velocity(velocity_x, velocity_y, spin)

    def move_to(self, position: VecLike, angle: float | None = None) -> None:
        """Steer a kinematic body so that it arrives during the next step, pushing what it meets."""
        target = ranges.point("position", position)
        present = self.angle
        angle = present if angle is None else checks.number("angle", angle)
        if self._details.kind != "kinematic":
            raise ValueError(f"move_to needs a kinematic body, and {self!r} is not one")
        check_motion(self._details, False, angle != present)
        self._write(target=target, target_angle=angle, has_target=True)
