"""The same bodies, joints or characters in every copy, read and written as arrays."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from carom.api.bodies import Floats, column
from carom.api.character import FASTEST
from carom.api.joints.base import LARGEST
from carom.api.worlds.arguments import COORDINATE, FINITE, Range, check_mask, load_values
from carom.engine.batch import properties
from carom.engine.batch.arrays import gather_states, gather_values, scatter_values
from carom.engine.batch.records import Selection
from carom.geometry.material import LARGEST_PROPERTY
from carom.host.batch import BatchCore, Chosen
from carom.host.body_def import HEAVIEST, LIGHTEST, check_motion, compute_mass
from carom.host.body_rows import own_details
from carom.host.enabling import is_suspended
from carom.native.memory import Memory

Flags = NDArray[np.bool_]
_PAIR = (2,)


def selection_of(members: Sequence[tuple[int, float]]) -> Memory[Selection]:
    """From the slot and the gyration of each."""
    selection = Memory(Selection)
    selection.resize("members", len(members))[:] = members
    return selection


class MemberCopies:
    """What the classes here share. `things` belong to the batch's own copy of its template."""

    __slots__ = ("_chosen", "_core", "_selection", "_shape", "_things")

    def __init__(self, core: BatchCore, things: Sequence[Any], single: bool) -> None:
        self._core, self._things = core, things
        self._shape: tuple[int, ...] = (core.count,) if single else (core.count, len(things))
        self._chosen: Chosen = None
        self._selection = selection_of([self._member(thing) for thing in things])

    def _member(self, thing: Any) -> tuple[int, float]:
        return thing._slot, 0.0

    def __repr__(self) -> str:
        return f"<{self._shape[0]} copies of {', '.join(map(repr, self._things))}>"

    def __reduce__(self) -> Any:
        raise TypeError("pickle or copy the Worlds and the template's handles, and index it again")

    def where(self, mask: ArrayLike) -> Self:
        """The same, in only the copies where a mask of shape (n,) is true.

        Its arrays have a row for each of those. It also takes arrays with a row for every copy.
        """
        chosen = check_mask("mask", mask, self._core.count)
        if chosen is None:
            return self
        if self._chosen is not None:
            chosen = np.intersect1d(chosen, self._chosen)
        other = object.__new__(type(self))
        other._core, other._things, other._selection = self._core, self._things, self._selection
        other._chosen, other._shape = chosen, (len(chosen), *self._shape[1:])
        return other

    def _read(self, name: int, item: tuple[int, ...] = (), dtype: type = float) -> NDArray[Any]:
        core, chosen = self._core, self._chosen
        with core.lock:
            values = core.buffer(self._shape + item)
            masked = chosen is not None and core.choose(chosen)
            gather_values(core.handle, self._selection.handle, masked, name)
            return column(values.astype(dtype))

    def _load(
        self, label: str, value: Any, item: tuple[int, ...], limits: Range, start: int = 0
    ) -> Floats:
        shape = self._shape + item
        return load_values(self._core, label, value, self._chosen, shape, len(item), limits, start)

    def _scatter(self, name: int) -> None:
        core = self._core
        masked = self._chosen is not None and core.choose(self._chosen)
        scatter_values(core.handle, core.workspace, self._selection.handle, masked, name)

    def _write(
        self,
        name: int,
        label: str,
        value: Any,
        item: tuple[int, ...],
        limits: Range,
        table: str = "",
    ) -> None:
        """`table` is the one of the shared tables that this changes."""
        with self._core.lock:
            self._load(label, value, item, limits)
            if table:
                self._core.unshare(table)
            self._scatter(name)


class BodyCopies(MemberCopies):
    """A body of a template in every copy: `worlds[body]`. Each property is as that of `Body`.

    Arrays have shape (n,) or (n, 2). For a list of k bodies they have shape (n, k) or (n, k, 2).
    They are read-only copies: assign a whole array, or one value for all.
    """

    __slots__ = ()

    def _member(self, thing: Any) -> tuple[int, float]:
        unit_mass = own_details(thing)._replace(mass=1.0)
        return thing._slot, compute_mass(unit_mass, thing._core.units_per_meter)[1]

    def _set_motion(self, name: int, label: str, value: Any, item: tuple[int, ...]) -> None:
        with self._core.lock:
            values = self._load(label, value, item, FINITE)
            for place, body in enumerate(self._things):
                details = body._details
                held = details.kind == "static" or (details.fixed_rotation and not item)
                if held and (values[:, place] if len(self._shape) > 1 else values).any():
                    check_motion(details, bool(item), not item)
            self._scatter(name)

    def _push(self, names: tuple[int, int], label: str, value: Any, at: Any) -> None:
        with self._core.lock:
            size = self._load(label, value, _PAIR, FINITE).size
            if at is not None:
                self._load("at", at, _PAIR, FINITE, size)
            self._scatter(names[at is not None])

    def _surface(self, name: int, label: str) -> Floats:
        materials = [
            next((shape.material for shape in body.shapes), None) or body.material
            for body in self._things
        ]
        given, own = self._read(name), [getattr(material, label) for material in materials]
        return column(np.where(np.isnan(given), own, given))

    @property
    def position(self) -> Floats:
        """Where its origin is. Assigning teleports it."""
        return self._read(properties.POSITION, _PAIR)

    @position.setter
    def position(self, value: ArrayLike) -> None:
        self._write(properties.POSITION, "position", value, _PAIR, COORDINATE)

    @property
    def angle(self) -> Floats:
        """Assigning turns it about its origin."""
        return self._read(properties.ANGLE)

    @angle.setter
    def angle(self, value: ArrayLike) -> None:
        self._write(properties.ANGLE, "angle", value, (), FINITE)

    @property
    def velocity(self) -> Floats:
        """The velocity of its centre of mass."""
        return self._read(properties.VELOCITY, _PAIR)

    @velocity.setter
    def velocity(self, value: ArrayLike) -> None:
        self._set_motion(properties.VELOCITY, "velocity", value, _PAIR)

    @property
    def angular_velocity(self) -> Floats:
        """In radians a second."""
        return self._read(properties.ANGULAR_VELOCITY)

    @angular_velocity.setter
    def angular_velocity(self, value: ArrayLike) -> None:
        self._set_motion(properties.ANGULAR_VELOCITY, "angular_velocity", value, ())

    @property
    def state(self) -> Floats:
        """Shape (n, 6): x, y, angle, and the velocity of each. It is quicker than four reads."""
        core = self._core
        with core.lock:
            values = core.buffer((*self._shape, 6))
            gather_states(core.handle, self._selection.handle, core.choose(self._chosen))
            return column(values.copy())

    @property
    def mass(self) -> Floats:
        """Assigning scales inertia too, and needs a dynamic body."""
        return self._read(properties.MASS)

    @mass.setter
    def mass(self, value: ArrayLike) -> None:
        for body in self._things:
            body._own_mass("mass")
        self._write(properties.MASS, "mass", value, (), (LIGHTEST, HEAVIEST), "world.vertices")

    @property
    def friction(self) -> Floats:
        """That of its first shape. Assigning sets that of all its shapes."""
        return self._surface(properties.FRICTION, "friction")

    @friction.setter
    def friction(self, value: ArrayLike) -> None:
        limits = (0.0, LARGEST_PROPERTY)
        self._write(properties.FRICTION, "friction", value, (), limits, "world.shapes")

    @property
    def restitution(self) -> Floats:
        """That of its first shape. Assigning sets that of all its shapes."""
        return self._surface(properties.RESTITUTION, "restitution")

    @restitution.setter
    def restitution(self, value: ArrayLike) -> None:
        limits = (0.0, LARGEST_PROPERTY)
        self._write(properties.RESTITUTION, "restitution", value, (), limits, "world.shapes")

    @property
    def asleep(self) -> Flags:
        """Whether it is left out of steps until something disturbs it."""
        return self._read(properties.ASLEEP, (), bool)

    @property
    def touching(self) -> Flags:
        """Whether it touches anything."""
        return self._read(properties.TOUCHING, (), bool)

    @property
    def contact_force(self) -> Floats:
        """The sum of its contacts' forces over the last step it was awake, friction included."""
        return self._read(properties.CONTACT_FORCE, _PAIR)

    def apply_force(self, force: ArrayLike, at: ArrayLike | None = None) -> None:
        """Push through the next step, at world points or the centre of mass."""
        self._push((properties.FORCE, properties.FORCE_AT), "force", force, at)

    def apply_torque(self, torque: ArrayLike) -> None:
        """Twist for as long as `apply_force` pushes."""
        self._write(properties.TORQUE, "torque", torque, (), FINITE)

    def apply_impulse(self, impulse: ArrayLike, at: ArrayLike | None = None) -> None:
        """Change its momentum at once. An impulse of zero leaves it asleep."""
        self._push((properties.IMPULSE, properties.IMPULSE_AT), "impulse", impulse, at)


class JointCopies(MemberCopies):
    """A joint of a template in every copy: `worlds[joint]`. It has what its kind of joint has.

    Arrays are shaped as those of `BodyCopies`. A setting of None reads as NaN.
    """

    __slots__ = ()

    def _require(self, label: str) -> None:
        for joint in self._things:
            if not hasattr(type(joint), label):
                raise AttributeError(f"{joint!r} has no {label}")

    def _get(self, name: int, label: str) -> Floats:
        self._require(label)
        return self._read(name)

    def _set_limit(self, label: str, value: Any) -> None:
        self._require(label)
        self._write(properties.STRENGTH, label, value, (), (0.0, math.inf))

    def _set_optional(self, name: int, label: str, value: Any) -> None:
        self._require(label)
        with self._core.lock:
            values = self._load(label, 0.0 if value is None else value, (), (-LARGEST, LARGEST))
            if value is None:
                values[...] = math.nan
            self._scatter(name)

    @property
    def motor_speed(self) -> Floats:
        """The speed of its motor. None turns it off."""
        return self._get(properties.DRIVE_SPEED, "motor_speed")

    @motor_speed.setter
    def motor_speed(self, value: ArrayLike | None) -> None:
        self._set_optional(properties.DRIVE_SPEED, "motor_speed", value)

    @property
    def target_angle(self) -> Floats:
        """An angle for a hinge to turn to, or None."""
        return self._get(properties.TARGET, "target_angle")

    @target_angle.setter
    def target_angle(self, value: ArrayLike | None) -> None:
        self._set_optional(properties.TARGET, "target_angle", value)

    @property
    def max_torque(self) -> Floats:
        """The most torque that the motor of a hinge or a wheel has."""
        return self._get(properties.STRENGTH, "max_torque")

    @max_torque.setter
    def max_torque(self, value: ArrayLike) -> None:
        self._set_limit("max_torque", value)

    @property
    def max_force(self) -> Floats:
        """The most force that a slider's motor or a grab has."""
        return self._get(properties.STRENGTH, "max_force")

    @max_force.setter
    def max_force(self, value: ArrayLike) -> None:
        self._set_limit("max_force", value)

    @property
    def angle(self) -> Floats:
        """How far `a` has turned relative to `b`."""
        return self._get(properties.JOINT_ANGLE, "angle")

    @property
    def translation(self) -> Floats:
        """How far `a` has moved along the line of a slider or a wheel."""
        return self._get(properties.TRANSLATION, "translation")

    @property
    def speed(self) -> Floats:
        """How fast a hinge or a wheel turns, or a slider slides."""
        self._require("motor_speed")
        return self._read(properties.SPEED)

    @property
    def force(self) -> Floats:
        """The force that it put on `a`, averaged over the last step."""
        return self._read(properties.JOINT_FORCE, _PAIR)

    @property
    def broken(self) -> Flags:
        """Whether it has broken."""
        breakable = [joint.broken or not is_suspended(joint) for joint in self._things]
        return column(self._read(properties.INACTIVE, (), bool) & breakable)


class CharacterCopies(MemberCopies):
    """A character of a template in every copy. Its motion is in `worlds[character.body]`."""

    __slots__ = ()

    def walk(self, speed: ArrayLike) -> None:
        """As `Character.walk`."""
        self._write(properties.WALK, "speed", speed, (), (-FASTEST, FASTEST))

    def jump(self, speed: ArrayLike) -> None:
        """As `Character.jump`, in the copies where `speed` is not zero."""
        self._write(properties.JUMP, "speed", speed, (), (0.0, FASTEST))

    @property
    def grounded(self) -> Flags:
        """Whether it stands on something."""
        return self._read(properties.GROUNDED, (), bool)
