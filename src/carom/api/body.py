"""`Body`: the handle of one rigid body."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, cast

import numpy as np

from carom import checks
from carom.engine.edits import bodies, forces, motion
from carom.engine.queries import poses
from carom.engine.queries.overlap import compute_aabbs
from carom.engine.solver.sleep import put_to_sleep
from carom.engine.state.records import NONE, UNTIMED
from carom.engine.state.waking import wake
from carom.geometry import ranges
from carom.geometry.look import Look
from carom.geometry.material import Filter, Material
from carom.geometry.shape import Replacement
from carom.geometry.shapes import Shape
from carom.geometry.vec2 import ZERO, Vec2, VecLike
from carom.host import body_def, reshaping, touching
from carom.host.body_def import KINDS, BodyDetails, check_motion
from carom.host.body_rows import AT, STRIDE, own_details, rebuild, write_shape, write_surface
from carom.host.contact import Contact
from carom.host.contact_control import callbacks_changed
from carom.host.core import Core
from carom.host.enabling import set_enabled
from carom.host.event_dispatch import Listener
from carom.host.events import Hit, Touch
from carom.host.handle import Handle
from carom.host.touching import BodyContact

_new = tuple.__new__
_origin_of: Callable[..., Vec2] = cast(Any, poses.origin_of)  # Python gets a `Vec` as a `Vec2`
_add_central_force: Callable[..., None] = forces.add_central_force  # it checks the pair
_CENTER, _ROTATION, _LOCAL = AT["pose"], AT["pose"] + 2, AT["local_center"]
_VELOCITY, _ANGLE, _ANGULAR_VELOCITY = AT["velocity"], AT["angle"], AT["angular_velocity"]


class Body(Handle):
    """A rigid body, made by `World.add_body`. Each keyword of that is a property here.

    A removed body keeps its `name`, `data`, equality and hash; all else raises `RemovedError`.
    """

    __slots__ = ("_listeners",)
    _details: BodyDetails
    _listeners: tuple[Listener, ...]

    def __init__(self, *_args: object, **_options: object) -> None:
        raise TypeError("bodies are made by world.add_body(...)")

    @staticmethod
    def _make(core: Core, slot: int, details: BodyDetails) -> Body:
        body = object.__new__(Body)
        body._core, body._slot, body._details, body._listeners = core, slot, details, ()
        return body

    def __getstate__(self) -> tuple[None, dict[str, Any]]:
        state = {"_core": self._core, "_slot": self._slot, "_details": self._details}
        return None, {**state, "_listeners": ()}

    def __repr__(self) -> str:
        details = self._details
        name = "" if details.name is None else f" {details.name!r}"
        shapes = "+".join(dict.fromkeys(type(shape).__name__ for shape in details.shapes))
        place = "removed" if self.removed else "at ({:.4g}, {:.4g})".format(*self.position)
        return f"<Body{name}: {details.kind} {shapes or 'point'}, {place}>"

    def _leave(self) -> None:
        core = self._core
        core.copy_on_write()
        bodies.remove_body(core.state, self._slot)
        core.events.note_edit(core)
        core.handle_by_row[self._slot] = None

    @property
    def _live_details(self) -> BodyDetails:
        if not self._slot:
            self._raise_removed()
        return self._details

    def _relabel(self, **changes: Any) -> None:
        with self._core.read_lock:
            self._details = self._live_details._replace(**changes)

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

    def _set_velocity(self, x: float, y: float, angular_velocity: float) -> None:
        with self._core.lock:
            motion.set_velocity(
                self._core.state, self._slot or self._raise_removed(), x, y, angular_velocity
            )

    @property
    def position(self) -> Vec2:
        """Where its origin is. Assigning teleports it and wakes its neighbours."""
        return _origin_of(self._core.state, self._slot or self._raise_removed(), 0.0)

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
        (x, y), angular_velocity = checks.pair("velocity", value), self.angular_velocity
        check_motion(self._details, bool(x or y), False)
        self._set_velocity(x, y, angular_velocity)

    @property
    def angular_velocity(self) -> float:
        """In radians a second."""
        at = (self._slot or self._raise_removed()) * STRIDE
        value: float = self._core.floats[at + _ANGULAR_VELOCITY]
        return value

    @angular_velocity.setter
    def angular_velocity(self, value: float) -> None:
        angular_velocity, (x, y) = checks.number("angular_velocity", value), self.velocity
        check_motion(self._details, False, angular_velocity != 0)
        self._set_velocity(x, y, angular_velocity)

    @property
    def interpolated_angle(self) -> float:
        """The angle to draw it at after `advance`."""
        lag = 1 - self._core.interpolation_alpha
        return self.angle + (self._number("last_angle") - self.angle) * lag

    @property
    def interpolated_position(self) -> Vec2:
        """Where to draw it after `advance`: between its last two positions, for smooth motion."""
        core, slot = self._core, self._slot or self._raise_removed()
        return _origin_of(core.state, slot, 1 - core.interpolation_alpha)

    def to_world(self, point: VecLike) -> Vec2:
        """A point of the body's own frame, in the world's."""
        (cos, sin), (x, y) = self._vector(_ROTATION), checks.pair("point", point)
        (local_x, local_y), (center_x, center_y) = self._vector(_LOCAL), self._vector(_CENTER)
        x, y = x - local_x, y - local_y
        return _new(Vec2, (center_x + (cos * x - sin * y), center_y + (sin * x + cos * y)))

    def to_local(self, point: VecLike) -> Vec2:
        """A point of the world, in the body's own frame."""
        cos, sin = self._vector(_ROTATION)
        x, y = checks.pair("point", point) - self._vector(_CENTER)
        return self._vector(_LOCAL) + (cos * x + sin * y, cos * y - sin * x)  # noqa: RUF005

    def velocity_at(self, point: VecLike) -> Vec2:
        """The velocity of the body's material at a point of the world."""
        x, y = checks.pair("point", point) - self._vector(_CENTER)
        return self.velocity + Vec2(-y, x) * self.angular_velocity

    @property
    def asleep(self) -> bool:
        """Whether it is left out of steps until something disturbs it. Never true if static."""
        awake = self._core.rows["awake"][self._slot or self._raise_removed()]
        return not awake and self._details.kind != "static" and self._details.enabled

    @asleep.setter
    def asleep(self, value: bool) -> None:
        core = self._core
        with core.lock:
            slot = self._slot or self._raise_removed()
            if not checks.flag("asleep", value):
                wake(core.state, slot)
            elif self._details.kind == "static" or not core.memory.fields["enable_sleep"]:
                raise ValueError("asleep cannot be set on a static body, or while sleep is off")
            elif not self._details.enabled:
                raise ValueError("asleep cannot be set on a body that is not enabled")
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

    def _torque_of(self, x: float, y: float, at: VecLike | None) -> float:
        if at is None:
            return 0.0
        (at_x, at_y), (center_x, center_y) = checks.pair("at", at), self._vector(_CENTER)
        return (at_x - center_x) * y - (at_y - center_y) * x

    def apply_force(self, force: VecLike, *, at: VecLike | None = None) -> None:
        """Push through the next `step` or `advance`, at a world point or the centre of mass.

        From a callback, the force acts for the next fixed step only.
        """
        core = self._core
        with core.lock:
            slot, core.has_forces = self._slot or self._raise_removed(), True
            if at is None:
                _add_central_force(core.state, slot, force, core.in_step)
            else:
                x, y = checks.pair("force", force)
                forces.add_force(core.state, slot, x, y, self._torque_of(x, y, at), core.in_step)

    def apply_torque(self, torque: float) -> None:
        """Twist for as long as `apply_force` pushes."""
        torque, core = checks.number("torque", torque), self._core
        with core.lock:
            slot, core.has_forces = self._slot or self._raise_removed(), True
            forces.add_force(core.state, slot, 0.0, 0.0, torque, core.in_step)

    def apply_impulse(self, impulse: VecLike, *, at: VecLike | None = None) -> None:
        """Change its momentum at once, at a world point or the centre of mass."""
        x, y = checks.pair("impulse", impulse)
        with self._core.lock:
            inverse_mass, (velocity_x, velocity_y) = self._number("inverse_mass"), self.velocity
            angular_velocity = self.angular_velocity + self._torque_of(x, y, at) * self._number(
                "inverse_inertia"
            )
            velocity_x, velocity_y = velocity_x + x * inverse_mass, velocity_y + y * inverse_mass
            if not math.isfinite(velocity_x + velocity_y + angular_velocity):
                raise ValueError(f"impulse {(x, y)} is too large for {self!r}")
            if inverse_mass and (x or y):
                self._set_velocity(velocity_x, velocity_y, angular_velocity)

    def move_to(self, position: VecLike, angle: float | None = None) -> None:
        """Steer a kinematic body there through the next `step` or `advance`, pushing what it meets.

        From a callback, it arrives during the next fixed step.
        """
        target = ranges.point("position", position)
        present = self.angle
        angle = present if angle is None else checks.number("angle", angle)
        if self._details.kind != "kinematic":
            raise ValueError(f"move_to needs a kinematic body, and {self!r} is not one")
        check_motion(self._details, False, angle != present)
        core = self._core
        with core.lock:
            time = 0.0 if core.in_step else UNTIMED
            self._write(target=target, target_angle=angle, target_time=time, has_target=True)
            core.new_targets.add(self._slot)

    @property
    def kind(self) -> str:
        """Static bodies never move, kinematic ones move as told, dynamic ones obey forces."""
        return self._live_details.kind

    @kind.setter
    def kind(self, value: str) -> None:
        kind = checks.choice("kind", value, KINDS)
        if kind != self.kind:
            rebuild(
                self, lambda core, slot: bodies.set_kind(core.state, slot, KINDS[kind]), kind=kind
            )

    @property
    def shapes(self) -> tuple[Shape, ...]:
        """Its shapes, in its own frame."""
        return own_details(self).shapes

    def add_shape(self, shape: Shape) -> Shape:
        """Add a shape, and return it. Mass and inertia follow."""
        checks.instance("shape", shape, Shape)
        with self._core.lock:
            old = own_details(self)
            shape_id = max(old.shape_ids, default=0) + 1

            def attach(core: Core, slot: int) -> None:
                core.make_room(0, len(shape.pieces))
                write_shape(core, slot, shape_id, shape, old.material)

            rebuild(self, attach, shapes=(*old.shapes, shape), shape_ids=(*old.shape_ids, shape_id))
        return shape

    def remove_shape(self, shape: Shape) -> None:
        """Remove a shape. Mass and inertia follow."""
        with self._core.lock:
            old, index = own_details(self), reshaping.index_of(self, "shape", shape)
            self._core.copy_on_write()
            rebuild(
                self,
                lambda core, slot: bodies.remove_shape(core.state, slot, old.shape_ids[index]),
                shapes=old.shapes[:index] + old.shapes[index + 1 :],
                shape_ids=old.shape_ids[:index] + old.shape_ids[index + 1 :],
            )

    def replace_shape(self, old: Shape, new: Shape) -> Shape:
        """Put a new shape in the place of one, and return it. Mass and inertia follow.

        A touch that goes on through the change gets no end and no begin.
        """
        with self._core.lock:
            index = reshaping.index_of(self, "old", old)
            checks.instance("new", new, Shape)
            reshaping.replace_shapes(self, {index: Replacement((new,))})
        return new

    def carve(self, shape: Shape, position: VecLike = ZERO, angle: float = 0.0) -> bool:
        """Cut a region out of its shapes: that of `shape`, were it there in the world.

        Each shape that is cut is replaced, as by `replace_shape`, with a polygon for each island
        that is left of it, or a line for each run. They all stay on this body. Round sides become
        32 straight ones to a turn. Returns whether anything was cut.
        """
        if not checks.instance("shape", shape, Shape).area:
            raise ValueError(f"shape must have an area to carve with, unlike {checks.shown(shape)}")
        position, angle = ranges.point("position", position), checks.number("angle", angle)
        return reshaping.carve(self, shape, position, angle)

    @property
    def filter(self) -> Filter | None:
        """That of all its shapes, or None if they differ. Assigning replaces them with copies."""
        filters = {shape.filter for shape in self._live_details.shapes}
        return filters.pop() if len(filters) == 1 else None

    @filter.setter
    def filter(self, value: Filter) -> None:
        reshaping.set_filter(self, checks.instance("filter", value, Filter))

    @property
    def enabled(self) -> bool:
        """While False, it and its joints are out of steps, queries and drawing.

        Its touches end. It keeps its velocity and its callbacks, and can still be changed.
        """
        return self._live_details.enabled

    @enabled.setter
    def enabled(self, value: bool) -> None:
        set_enabled(self, checks.flag("enabled", value))

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """The least x and y and the greatest x and y of its shapes."""
        core = self._core
        with core.read_lock:
            core.set_bulk_bodies(np.array([self._slot or self._raise_removed()]))
            compute_aabbs(core.state)
            (left, low), (right, high) = core.memory.rows("io.vectors").tolist()
        return left, low, right, high

    @property
    def material(self) -> Material:
        """The material of those shapes that have none of their own."""
        return self._live_details.material

    @material.setter
    def material(self, value: Material | None) -> None:
        material = body_def.check_material(value)

        def write_surfaces(core: Core, slot: int) -> None:
            for shape_id, shape in zip(self._details.shape_ids, self._details.shapes, strict=True):
                write_surface(core, slot, shape_id, shape.material or material)

        rebuild(self, write_surfaces, material=material)

    @property
    def mass(self) -> float:
        """Assigning scales inertia too; None goes back to density.

        It reads as infinite unless the body is dynamic. A mass given meanwhile is kept for then.
        """
        return self._number("mass")

    @mass.setter
    def mass(self, value: float | None) -> None:
        rebuild(self, mass=None if value is None else body_def.check_mass("mass", value))

    @property
    def inertia(self) -> float:
        """The moment of inertia about the centre of mass. None goes back to that of the shapes."""
        return self._number("inertia")

    @inertia.setter
    def inertia(self, value: float | None) -> None:
        gyration = None
        if value is not None:
            gyration = body_def.check_mass("inertia", value) / self._own_mass("inertia")
        rebuild(self, gyration=gyration)

    @property
    def center_of_mass(self) -> Vec2:
        """A world point. Assigning moves it within the body; None goes back to the centroid."""
        return self._vector(_CENTER)

    @center_of_mass.setter
    def center_of_mass(self, value: VecLike | None) -> None:
        center = None if value is None else self.to_local(ranges.point("center_of_mass", value))
        self._own_mass("center_of_mass")
        rebuild(self, center=center)

    def _own_mass(self, purpose: str) -> float:
        if self.kind != "dynamic":
            raise ValueError(
                f"{purpose} can be set only on a dynamic body, and {self!r} is not one"
            )
        return self.mass

    @property
    def fixed_rotation(self) -> bool:
        """Whether nothing can turn it."""
        return self._live_details.fixed_rotation

    @fixed_rotation.setter
    def fixed_rotation(self, value: bool) -> None:
        rebuild(self, fixed_rotation=checks.flag("fixed_rotation", value))
        if value:
            self.angular_velocity = 0.0

    @property
    def linear_damping(self) -> float:
        """Left alone, its velocity decays as exp(-linear_damping * t)."""
        return self._number("linear_damping")

    @linear_damping.setter
    def linear_damping(self, value: float) -> None:
        self._write(linear_damping=checks.non_negative("linear_damping", value), has_damping=True)

    @property
    def angular_damping(self) -> float:
        """Left alone, its spin decays as exp(-angular_damping * t)."""
        return self._number("angular_damping")

    @angular_damping.setter
    def angular_damping(self, value: float) -> None:
        self._write(angular_damping=checks.non_negative("angular_damping", value), has_damping=True)

    @property
    def gravity_scale(self) -> float:
        """The share of the world's gravity that it feels."""
        return self._number("gravity_scale")

    @gravity_scale.setter
    def gravity_scale(self, value: float) -> None:
        self._write(gravity_scale=checks.number("gravity_scale", value))

    @property
    def max_speed(self) -> float | None:
        """The limit on a dynamic body's speed, or None."""
        limit = self._number("max_speed")
        return None if limit == math.inf else limit

    @max_speed.setter
    def max_speed(self, value: float | None) -> None:
        self._write(max_speed=body_def.check_max_speed(value))

    @property
    def look(self) -> Look | None:
        """How `carom.view` draws it."""
        return self._live_details.look

    @look.setter
    def look(self, value: Look | None) -> None:
        with self._core.lock:
            self._relabel(look=body_def.check_look(value))
            self._core.revision += 1

    @property
    def name(self) -> str | None:
        """What errors and files call it."""
        return self._details.name

    @name.setter
    def name(self, value: str | None) -> None:
        self._relabel(name=body_def.check_name(value))

    @property
    def data(self) -> Any:
        """Anything of your own."""
        return self._details.data

    @data.setter
    def data(self, value: Any) -> None:
        self._relabel(data=value)

    @property
    def touching(self) -> list[Body]:
        """The bodies whose touch has begun and not ended, asleep or not. Sensors count."""
        return touching.touching(self)

    @property
    def contacts(self) -> list[BodyContact]:
        """Where it touches solid shapes, and how hard: one for each two convex pieces."""
        return touching.contacts(self)

    def _listen(self, topic: str, callback: Any) -> None:
        if not self._slot:
            self._raise_removed()
        self._core.events.listen(topic, callback, self)
        if topic != "hit":
            callbacks_changed(self._core, self)

    def on_contact(self, callback: Callable[[Contact], object]) -> Callable[[Contact], object]:
        """Call `callback(contact)` as this body, as `contact.a`, meets a solid shape.

        It runs in mid-step, before they push, and may read the world but not change it.
        """
        self._listen("contact", callback)
        return callback

    def on_hit(self, callback: Callable[[Hit], object]) -> Callable[[Hit], object]:
        """Call `callback(hit)` after each step in which this body, as `hit.a`, hit something."""
        self._listen("hit", callback)
        return callback

    def on_begin(self, callback: Callable[[Touch], object]) -> Callable[[Touch], object]:
        """Call `callback(touch)` when this body, as `touch.a`, begins to touch a shape."""
        self._listen("begin", callback)
        return callback

    def on_end(self, callback: Callable[[Touch], object]) -> Callable[[Touch], object]:
        """Call `callback(touch)` when this body, as `touch.a`, parts from a shape."""
        self._listen("end", callback)
        return callback
