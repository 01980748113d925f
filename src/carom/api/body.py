"""`Body`: the handle of one rigid body."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from carom import checks
from carom.api.motion import AT, Moving
from carom.engine.edits import bodies
from carom.engine.queries.overlap import compute_aabbs
from carom.geometry import ranges
from carom.geometry.look import Look
from carom.geometry.material import Material
from carom.geometry.shapes import Shape
from carom.geometry.vec2 import Vec2, VecLike
from carom.host import body_def as parts
from carom.host.body_def import KINDS, Makeup
from carom.host.core import Core
from carom.host.event_dispatch import Listener
from carom.host.events import Hit, Touch
from carom.host.interrupts import Uninterrupted


class Body(Moving):
    """A rigid body, made by `World.add_body`. Each keyword of that is a property here.

    A removed body keeps its `name`, `data`, equality and hash; all else raises `RemovedError`.
    """

    __slots__ = ("_listeners",)
    _listeners: tuple[Listener, ...]

    def __init__(self, *_args: object, **_options: object) -> None:
        raise TypeError("bodies are made by world.add_body(...)")

    @staticmethod
    def _make(core: Core, slot: int, makeup: Makeup) -> Body:
        body = object.__new__(Body)
        body._core, body._slot, body._details, body._listeners = core, slot, makeup, ()
        return body

    def __getstate__(self) -> tuple[None, dict[str, Any]]:
        state = {"_core": self._core, "_slot": self._slot, "_details": self._details}
        return None, {**state, "_listeners": ()}

    def __repr__(self) -> str:
        makeup = self._details
        name = "" if makeup.name is None else f" {makeup.name!r}"
        shapes = "+".join(dict.fromkeys(type(shape).__name__ for shape in makeup.shapes))
        place = "removed" if self.removed else "at ({:.4g}, {:.4g})".format(*self.position)
        return f"<Body{name}: {makeup.kind} {shapes or 'point'}, {place}>"

    def _leave(self) -> None:
        self._core.copy_on_write()
        bodies.remove_body(self._core.state, self._slot)
        self._core.events.note_edit(self._core)
        self._core.handle_by_row[self._slot] = None

    @property
    def _present(self) -> Makeup:
        if not self._slot:
            self._raise_removed()
        return self._details

    def _sized(self) -> Makeup:
        """Its makeup, with shapes of their true size."""
        core = self._core
        with core.lock:
            makeup = self._present
            if not makeup.unsized:
                return makeup
            scale = float(core.scale_by_row[core.rows["first_shape"][self._slot]])
            shapes = makeup.shapes if scale == 1 else (s.scaled(scale) for s in makeup.shapes)
            return makeup._replace(shapes=tuple(shapes), unsized=False)

    @property
    def _makeup(self) -> Makeup:
        """As `_sized`, but the same shapes every time."""
        if self._present.unsized:
            with self._core.lock:
                self._details = self._sized()
        return self._details

    def _remake(self, edit: Callable[[Core, int], object] | None = None, **changes: Any) -> None:
        """Change the makeup. `edit` changes the rows to match, once all is known to be valid."""
        core = self._core
        with core.lock, Uninterrupted():
            makeup = self._makeup._replace(**changes)
            weight = parts.compute_mass(makeup, core.world.units_per_meter)
            if edit:
                edit(core, self._slot)
                core.events.note_edit(core)
            self._details = makeup
            bodies.set_mass(core.state, self._slot, *weight)
            bodies.insert_body(core.state, self._slot)
            core.events.note_edit(core)
            core.revision += 1

    def _relabel(self, **changes: Any) -> None:
        with self._core.lock:
            self._details = self._present._replace(**changes)

    @property
    def kind(self) -> str:
        """Static bodies never move, kinematic ones move as told, dynamic ones obey forces."""
        return self._present.kind

    @kind.setter
    def kind(self, value: str) -> None:
        kind = checks.choice("kind", value, KINDS)
        if kind != self.kind:
            self._remake(
                lambda core, slot: bodies.set_kind(core.state, slot, KINDS[kind]), kind=kind
            )

    @property
    def shapes(self) -> tuple[Shape, ...]:
        """Its shapes, in its own frame."""
        return self._makeup.shapes

    def add_shape(self, shape: Shape) -> Shape:
        """Add a shape, and return it. Mass and inertia follow."""
        checks.instance("shape", shape, Shape)
        with self._core.lock:
            old = self._makeup
            part = max(old.parts, default=0) + 1

            def attach(core: Core, slot: int) -> None:
                core.make_room(0, len(shape.pieces))
                parts.write_shape(core, slot, part, shape, old.material)

            self._remake(attach, shapes=(*old.shapes, shape), parts=(*old.parts, part))
        return shape

    def remove_shape(self, shape: Shape) -> None:
        """Remove a shape. Mass and inertia follow."""
        with self._core.lock:
            old = self._makeup
            if checks.instance("shape", shape, Shape) not in old.shapes:
                raise ValueError(f"shape {checks.shown(shape)} is not one of {self!r}")
            same = [index for index, own in enumerate(old.shapes) if own is shape]
            index = same[0] if same else old.shapes.index(shape)
            self._core.copy_on_write()
            self._remake(
                lambda core, slot: bodies.remove_shape(core.state, slot, old.parts[index]),
                shapes=old.shapes[:index] + old.shapes[index + 1 :],
                parts=old.parts[:index] + old.parts[index + 1 :],
            )

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """The least x and y and the greatest x and y of its shapes."""
        core = self._core
        with core.lock:
            core.set_bulk_bodies(np.array([self._slot or self._raise_removed()]))
            compute_aabbs(core.state)
            (left, low), (right, high) = core.memory.rows("io.vectors").tolist()
        return left, low, right, high

    @property
    def material(self) -> Material:
        """The material of those shapes that have none of their own."""
        return self._present.material

    @material.setter
    def material(self, value: Material | None) -> None:
        material = parts.check_material(value)

        def resurface(core: Core, slot: int) -> None:
            for part, shape in zip(self._details.parts, self._details.shapes, strict=True):
                parts.write_surface(core, slot, part, shape.material or material)

        self._remake(resurface, material=material)

    @property
    def mass(self) -> float:
        """Assigning scales inertia too; None goes back to density.

        It reads as infinite unless the body is dynamic. A mass given meanwhile is kept for then.
        """
        return self._number("mass")

    @mass.setter
    def mass(self, value: float | None) -> None:
        self._remake(mass=None if value is None else parts.check_mass("mass", value))

    @property
    def inertia(self) -> float:
        """The moment of inertia about the centre of mass. None goes back to that of the shapes."""
        return self._number("inertia")

    @inertia.setter
    def inertia(self, value: float | None) -> None:
        gyration = None
        if value is not None:
            gyration = parts.check_mass("inertia", value) / self._own_mass("inertia")
        self._remake(gyration=gyration)

    @property
    def center_of_mass(self) -> Vec2:
        """A world point. Assigning moves it within the body; None goes back to the centroid."""
        return self._vector(AT["pose"])

    @center_of_mass.setter
    def center_of_mass(self, value: VecLike | None) -> None:
        center = None if value is None else self.to_local(ranges.point("center_of_mass", value))
        self._own_mass("center_of_mass")
        self._remake(center=center)

    def _own_mass(self, purpose: str) -> float:
        if self.kind != "dynamic":
            raise ValueError(
                f"{purpose} can be set only on a dynamic body, and {self!r} is not one"
            )
        return self.mass

    @property
    def fixed_rotation(self) -> bool:
        """Whether nothing can turn it."""
        return self._present.fixed_rotation

    @fixed_rotation.setter
    def fixed_rotation(self, value: bool) -> None:
        self._remake(fixed_rotation=checks.flag("fixed_rotation", value))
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
        self._write(max_speed=parts.check_max_speed(value))

    @property
    def look(self) -> Look | None:
        """How `carom.view` draws it."""
        return self._present.look

    @look.setter
    def look(self, value: Look | None) -> None:
        with self._core.lock:
            self._relabel(look=parts.check_look(value))
            self._core.revision += 1

    @property
    def name(self) -> str | None:
        """What errors and files call it."""
        return self._details.name

    @name.setter
    def name(self, value: str | None) -> None:
        self._relabel(name=parts.check_name(value))

    @property
    def data(self) -> Any:
        """Anything of your own."""
        return self._details.data

    @data.setter
    def data(self, value: Any) -> None:
        self._relabel(data=value)

    def _listen(self, topic: str, callback: Any) -> Any:
        if not self._slot:
            self._raise_removed()
        return self._core.events.listen(topic, callback, self)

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
