"""The part of a world that makes and removes what lives in it."""

from __future__ import annotations

import inspect
import math
from collections.abc import Iterable
from typing import Any, Never, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from carom import checks
from carom.api.bodies import Bodies, check_masses, check_places
from carom.api.body import Body
from carom.api.lazy_bodies import LazyBodies
from carom.engine.edits import bodies
from carom.engine.state.records import NONE
from carom.engine.state.solver import BodyEdit
from carom.geometry import ranges
from carom.geometry.look import Look
from carom.geometry.material import Material
from carom.geometry.shapes import Shape
from carom.geometry.vec2 import ZERO, VecLike
from carom.host import body_def as parts
from carom.host.body_def import KINDS, Makeup
from carom.host.core import Core, Handle
from carom.host.interrupts import Uninterrupted
from carom.host.startup import prepare

Thing = TypeVar("Thing", bound=Handle)
_DYNAMIC, _NIL = "dynamic", 0.0
_PLURALS = {"position": "positions", "angle": "angles", "velocity": "velocities"}


def _check_shapes(shapes: tuple[Any, ...]) -> tuple[Shape, ...]:
    for shape in shapes:
        if not isinstance(shape, Shape):
            hint = "; unpack a list of shapes with *" if isinstance(shape, list | tuple) else ""
            raise TypeError(f"each of shapes must be a Shape, not {checks.shown(shape)}{hint}")
    return shapes


class Making:
    """A base of `World`."""

    __slots__ = ()
    _core: Core
    _unit: float

    def _checked(
        self,
        shapes: tuple[Any, ...],
        kind: Any,
        position: Any,
        angle: Any,
        velocity: Any,
        angular_velocity: Any,
        material: Any,
        mass: Any,
        linear_damping: Any,
        angular_damping: Any,
        gravity_scale: Any,
        fixed_rotation: Any,
        max_speed: Any,
        look: Any,
        name: Any,
        data: Any,
    ) -> tuple[Makeup, tuple[float, ...]]:
        """The arguments of `add_body`, as a makeup and the numbers of `new_body`."""
        # Most arguments are left at their defaults, which need no check.
        makeup = Makeup(
            kind if kind is _DYNAMIC else checks.choice("kind", kind, KINDS),
            _check_shapes(shapes),
            tuple(range(1, len(shapes) + 1)),
            parts.check_material(material),
            None if mass is None else parts.check_mass("mass", mass),
            fixed_rotation is not False and checks.flag("fixed_rotation", fixed_rotation),
            None if look is None else parts.check_look(look),
            None if name is None else parts.check_name(name),
            data,
        )
        spin = angular_velocity
        if velocity is not ZERO or spin is not _NIL:
            velocity = checks.pair("velocity", velocity)
            spin = checks.number("angular_velocity", spin)
            parts.check_motion(makeup, any(velocity), spin != 0)
        if linear_damping is not _NIL or angular_damping is not _NIL:
            linear_damping = checks.non_negative("linear_damping", linear_damping)
            angular_damping = checks.non_negative("angular_damping", angular_damping)
        return makeup, (
            *ranges.point("position", position),
            angle if angle is _NIL else checks.number("angle", angle),
            *velocity,
            spin,
            linear_damping,
            angular_damping,
            checks.number("gravity_scale", gravity_scale),
            math.inf if max_speed is None else parts.check_max_speed(max_speed),
        )

    def _write_body(
        self, makeup: Makeup, numbers: tuple[float, ...], copies: int
    ) -> tuple[int, list[int]]:
        """Write a body's rows, with room for more like it. Returns its slot and its pieces."""
        core, weight = self._core, parts.compute_mass(makeup, self._unit)
        pieces: list[int] = []
        core.make_room(1 + copies, (1 + copies) * sum([len(s.pieces) for s in makeup.shapes]))
        slot = bodies.new_body(core.state, KINDS[makeup.kind], *numbers)
        for part, shape in enumerate(makeup.shapes, 1):
            pieces += parts.write_shape(core, slot, part, shape, makeup.material)
        bodies.set_mass(core.state, slot, *weight)
        core.revision += 1
        return slot, pieces

    def add_body(
        self,
        *shapes: Shape,
        kind: str = _DYNAMIC,
        position: VecLike = ZERO,
        angle: float = _NIL,
        velocity: VecLike = ZERO,
        angular_velocity: float = _NIL,
        material: Material | None = None,
        mass: float | None = None,
        linear_damping: float = _NIL,
        angular_damping: float = _NIL,
        gravity_scale: float = 1.0,
        fixed_rotation: bool = False,
        max_speed: float | None = None,
        look: Look | None = None,
        name: str | None = None,
        data: Any = None,
        **unknown: Never,
    ) -> Body:
        """Add a body made of some shapes. See `Body` for what each keyword means.

        Mass, centre and inertia come from the shapes and their density. A body with no shapes
        is a point that nothing can hit.
        """
        for word in unknown:
            raise checks.unknown_keyword("add_body", word, _DEFAULTS)
        makeup, numbers = self._checked(
            shapes, kind, position, angle, velocity, angular_velocity, material, mass,
            linear_damping, angular_damping, gravity_scale, fixed_rotation, max_speed,
            look, name, data,
        )  # fmt: skip
        core = self._core
        with core.lock:
            try:
                slot, _ = self._write_body(makeup, numbers, 0)
                bodies.insert_body(core.state, slot)
                body = core.handle_by_row[slot] = Body._make(core, slot, makeup)
                core.bodies[body] = None
            except KeyboardInterrupt:  # holding it off would take a fifth of the whole call
                self._drop_unfinished()
                raise
        return body

    def _drop_unfinished(self) -> None:
        core = self._core
        with Uninterrupted():
            for slot in np.flatnonzero(core.memory.rows("bodies")["kind"]).tolist():
                if core.handle_by_row[slot] not in core.bodies:
                    bodies.remove_body(core.state, slot)
                    core.handle_by_row[slot] = None

    def add_bodies(
        self,
        shape: Shape | Iterable[Shape],
        positions: ArrayLike,
        *,
        scales: ArrayLike = 1.0,
        angles: ArrayLike = 0.0,
        velocities: ArrayLike = (0.0, 0.0),
        masses: ArrayLike | None = None,
        **options: Any,
    ) -> Bodies:
        """Add a body of one shape, or of several, at each position.

        Each array may be a single value. `options` are those of `add_body`, the same for all.
        """
        for word in options:
            if word in _PLURALS or word not in _DEFAULTS:
                words = [_PLURALS.get(known, known) for known in (*_DEFAULTS, "scales", "masses")]
                raise checks.unknown_keyword("add_bodies", word, words)
        if masses is not None and options.get("mass") is not None:
            raise TypeError("add_bodies() takes mass or masses, not both")
        shapes = tuple(shape) if isinstance(shape, Iterable) else (shape,)
        makeup, numbers = self._checked(shapes, **{**_DEFAULTS, **options})
        places = check_places("positions", positions, None)
        to = np.zeros(len(places), BodyEdit.dtype)
        to["position"], to["angle"] = places, checks.numbers("angles", angles, len(to))
        to["velocity"] = checks.pairs("velocities", velocities, len(to))
        to["scale"] = sizes = _check_scales(checks.numbers("scales", scales, len(to)), shapes)
        parts.check_motion(makeup, bool(to["velocity"].any()), False)
        if masses is not None:
            masses = check_masses("masses", checks.numbers("masses", masses, len(to)))
            makeup = makeup._replace(mass=1.0)
        mass, inertia, _, _ = parts.compute_mass(makeup, self._unit)
        to["mass"] = to["inertia"] = math.inf
        if makeup.kind == "dynamic":
            by_area = makeup.mass is None and any(s.area for s in parts.weighed(shapes))
            own = masses if masses is not None else mass * sizes ** (2 if by_area else 0)
            to["mass"] = check_masses("the mass at scales", own)
            to["inertia"] = inertia / mass * own * sizes ** (2 if shapes else 0)

        makeup = makeup._replace(unsized=bool(shapes and (sizes != 1).any()))
        core = self._core
        with core.lock, Uninterrupted():
            original, pieces = self._write_body(makeup, numbers, len(to))
            sources = core.shape_by_row[pieces[::-1]]
            core.memory.reserve(
                "broad.proxies", core.memory.count("shapes") + len(to) * len(pieces)
            )
            core.memory.resize("io.body_edits", len(to)).view(np.uint8)[:] = to.view(np.uint8)
            bodies.clone_bodies(core.state, original)
            core.memory.release("io.body_edits")
            made = core.memory.rows("io.new_shapes")
            core.shape_by_row[made] = np.tile(sources, len(to))
            core.scale_by_row[made] = sizes.repeat(len(pieces))
            brood = LazyBodies(
                core, core.memory.rows("io.body_ids").astype(np.intp), makeup, masses
            )
            core.pending_handles.append(brood)
        return Bodies(core, brood)

    def add(self, thing: Thing) -> Thing:
        """Add a joint, field or the like, and return it, now live."""
        if isinstance(thing, Shape):
            raise TypeError("a shape goes into a world on a body: use add_body")
        if not isinstance(thing, Handle):
            raise TypeError(f"thing must be a joint, field or the like, not {checks.shown(thing)}")
        core = self._core
        with core.lock:
            if thing.removed:
                thing._raise_removed()
            if thing._slot:
                raise ValueError(f"{thing!r} is already in a world")
            prepare(thing._kernels)
            with Uninterrupted():
                thing._slot = thing._enter(core)
                thing._core = core
                core.register(thing)
                core.revision += 1
        return thing

    def remove(self, thing: Handle | Bodies) -> None:
        """Remove a body with its joints, a whole group, or anything that `add` took."""
        core = self._core
        with core.lock, Uninterrupted():
            if isinstance(thing, Bodies):
                if thing._core is not core:
                    raise ValueError(f"{thing!r} belong to another world")
                for body in thing:
                    if not body.removed:  # with an earlier one
                        self.remove(body)
                return
            core.check_own("thing", thing, Handle)
            if isinstance(thing, Body):
                for other in core.dependents.pop(thing, ()):
                    if not other.removed:
                        self.remove(other)
            thing._leave()
            thing._slot = NONE
            core.unregister(thing)
            core.revision += 1


def _check_scales(scales: NDArray[np.float64], shapes: tuple[Shape, ...]) -> NDArray[np.float64]:
    for index in (scales.argmin(), scales.argmax()) if len(scales) else ():
        scale = checks.positive(f"scales[{index}]", scales[index])
        try:
            for shape in shapes:
                shape.scaled(scale)
        except ValueError as error:
            raise ValueError(f"scales[{index}] is {scale:g}, at which {error}") from None
    return scales


_DEFAULTS = {
    name: parameter.default
    for name, parameter in inspect.signature(Making.add_body).parameters.items()
    if parameter.kind is parameter.KEYWORD_ONLY
}
