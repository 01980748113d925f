"""`SoftBody`: making one, adding it to a world, and saving it."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from carom import checks
from carom.api.body import Body
from carom.api.soft.pinning import Pinning, fasten, pin_rows, ties
from carom.api.soft.settings import CHECKS, Details, Options, default_stiffness, row_values
from carom.engine.fluids.soft_coupling import close_edges, interpolate_edges, open_edges
from carom.engine.fluids.soft_edges import list_edges
from carom.engine.forces.on_soft_bodies import apply_fields_to_soft_bodies
from carom.engine.soft.pins import add_pin
from carom.engine.soft.step import step_soft_bodies
from carom.engine.soft.tearing import cut
from carom.engine.state.records import NONE
from carom.geometry import ranges
from carom.geometry.shapes import Shape
from carom.geometry.vec2 import Vec2, VecLike
from carom.host import soft_model, soft_tables
from carom.host.body_def import check_mass
from carom.host.core import Core
from carom.host.soft_model import MOST_PARTICLES, Model

ROPE_THICKNESS = 0.05
_DEFAULTS = vars(Options())


def _settings(where: str, options: dict[str, Any], pressure: float = 0.0) -> dict[str, Any]:
    for word in options:
        if word not in _DEFAULTS:
            raise checks.unknown_keyword(where, word, _DEFAULTS)
    given = {**_DEFAULTS, **options, "pressure": pressure}
    return {name: CHECKS[name](name, value) for name, value in given.items()}


def _made_with(name: str, doc: str) -> Any:
    return property(lambda body: body._details.layout.get(name), doc=doc)


class SoftBody(Pinning):
    """Jelly that fills a shape, or with a `pressure`, a balloon of that outline.

    Args:
        shape: Any shape with an area, holes too. Its material and filter count, if it has them.
        position: Where the shape's origin goes.
        spacing: About how far apart its particles are.
        density: Mass for each unit of area.
        stiffness: Young's modulus. None is firm for the body's size, density and world.
        pressure: Above zero, the body is a hollow skin around gas.
        options: `velocity`, `friction`, `damping`, `tear_strain`, `gravity_scale`,
            `self_collision`, `filter`, `look`, `name` and `data`; see those attributes.

    >>> from carom import Box, World
    >>> world = World()
    >>> room = world.add_walls((0, 0), (4, 4))
    >>> jelly = world.add(SoftBody(Box(1, 1), (2, 1), 0.2))
    >>> for _ in range(120):
    ...     world.step()
    >>> round(jelly.area, 2), round(jelly.position.y, 1)
    (1.0, 0.5)
    """

    __slots__ = ()
    _kernels = (
        apply_fields_to_soft_bodies,
        step_soft_bodies,
        add_pin,
        cut,
        open_edges,
        list_edges,
        interpolate_edges,
        close_edges,
    )

    def __init__(
        self,
        shape: Shape,
        position: VecLike,
        spacing: float,
        *,
        density: float = 1.0,
        stiffness: float | None = None,
        pressure: float = 0.0,
        **options: Any,
    ) -> None:
        if not checks.instance("shape", shape, Shape).area:
            raise ValueError(f"shape must have an area, not be {shape!r}; see SoftBody.rope")
        if shape.sensor or shape.one_way:
            raise ValueError("shape cannot be a sensor or one-way in a soft body")
        position, spacing = ranges.point("position", position), ranges.size("spacing", spacing)
        options = {"filter": shape.filter, **options, "density": density, "stiffness": stiffness}
        settings = _settings("SoftBody", options, pressure)
        if shape.material:
            settings.update(density=shape.material.density, friction=shape.material.friction)
        kind, lay_out = ("balloon", soft_model.balloon) if pressure else ("jelly", soft_model.jelly)
        layout = {"shape": shape, "position": position, "spacing": spacing}
        self._start(kind, settings, layout, lay_out(shape, position, spacing))

    @classmethod
    def rope(
        cls,
        start: VecLike,
        end: VecLike,
        length: float | None = None,
        *,
        segments: int = 24,
        thickness: float | None = None,
        **options: Any,
    ) -> Self:
        """A rope whose particles run from `start` to `end`. Neither is pinned.

        Args:
            start: Where particle 0 is.
            end: Where the last one is.
            length: None is the distance between them. A longer rope starts as a hanging arc.
            segments: One fewer than its particles.
            thickness: None is 5 cm. Its mass is density × thickness × length.
            options: Those of `SoftBody` but `pressure`.
        """
        start, end = ranges.point("start", start), ranges.point("end", end)
        span = math.dist(start, end)
        if length is None:
            length = ranges.size("the distance from start to end", span)
        elif (length := ranges.size("length", length)) < span * (1 - 1e-9):
            raise ValueError(
                f"length must be at least the {span:g} from start to end, not {length}"
            )
        slack = length > span * (1 + 1e-9)
        segments = checks.integer("segments", segments, 2 if slack else 1, MOST_PARTICLES - 1)
        thickness = None if thickness is None else ranges.size("thickness", thickness)
        layout = {"start": start, "end": end, "length": length, "segments": segments}
        layout |= {"thickness": thickness, "spacing": length / segments}
        made = soft_model.rope(
            start, end, length, segments, thickness or ROPE_THICKNESS, Vec2(0, -1)
        )
        rope = cls.__new__(cls)
        rope._start("rope", _settings("SoftBody.rope", options), layout, made)
        return rope

    @classmethod
    def cloth(cls, corner: VecLike, opposite: VecLike, spacing: float, **options: Any) -> Self:
        """A sheet of threads, which drapes. None of it is pinned.

        Its particles lie in `rows` of `columns` along x, starting from `corner`. The options are
        those of `SoftBody` but `pressure`.
        """
        corner, opposite = ranges.point("corner", corner), ranges.point("opposite", opposite)
        ranges.size("the width between corner and opposite", abs(opposite.x - corner.x))
        ranges.size("the height between corner and opposite", abs(opposite.y - corner.y))
        spacing, settings = ranges.size("spacing", spacing), _settings("SoftBody.cloth", options)
        height, width = soft_model.cloth_size(corner, opposite, spacing)
        layout = {"corner": corner, "opposite": opposite, "spacing": spacing}
        cloth, made = cls.__new__(cls), soft_model.cloth(corner, opposite, spacing)
        cloth._start("cloth", settings, {**layout, "rows": height, "columns": width}, made)
        return cloth

    def _start(
        self, kind: str, settings: dict[str, Any], layout: dict[str, Any], made: Model
    ) -> None:
        if soft_model.lengths_of(made.positions, made.links).min() == 0:
            raise ValueError(f"spacing {layout['spacing']:g} is lost in rounding so far from 0")
        check_mass("the mass from density and area", settings["density"] * made.areas.sum())
        velocity = settings.pop("velocity")
        self._slot, self._details = NONE, Details(kind, settings, layout, made.areas, made)
        self.velocities = velocity

    shape = _made_with("shape", "The outline of jelly or a balloon.")
    spacing = _made_with("spacing", "About how far apart its particles are at rest.")
    start = _made_with("start", "Where a rope's first particle was put.")
    end = _made_with("end", "Where a rope's last particle was put.")
    length = _made_with("length", "A rope's length at rest.")
    segments = _made_with("segments", "The number of a rope's links, as it was made.")
    thickness = _made_with("thickness", "A rope's. A default is None until the rope is added.")
    corner = _made_with("corner", "Where a cloth's first particle was put.")
    opposite = _made_with("opposite", "Where a cloth's last particle was put.")
    rows = _made_with("rows", "How many rows of particles a cloth has.")
    columns = _made_with("columns", "How many particles are in each row of a cloth.")

    def __repr__(self) -> str:
        name = "" if self.name is None else f" {self.name!r}"
        return f"<SoftBody{name}: {self.kind} of {len(self._details.areas)} particles>"

    def _in_world(self, core: Core, made: Model) -> tuple[Details, Model]:
        """Settle the defaults that depend on the world."""
        details, world = self._details, core.world
        if details.kind == "rope":
            width = self.thickness or ROPE_THICKNESS * world.units_per_meter
            down = world.gravity if world.gravity.length else Vec2(0, 1 if core.y_down else -1)
            details = details._replace(layout={**details.layout, "thickness": width})
            if details.made_here:
                laid = soft_model.rope(
                    self.start, self.end, self.length, self.segments, width, down
                )
                positions = laid.positions if details.fresh else made.positions
                made = laid._replace(positions=positions, velocities=made.velocities)
        stiffness = self.stiffness or default_stiffness(core, details, made)
        settings = {**details.settings, "stiffness": stiffness}
        return Details(details.kind, settings, details.layout, made.areas, None), made

    def _enter(self, core: Core) -> int:
        waiting = self._details
        for _, body in waiting.pins:
            if body is not None:
                core.check_own("a pin's body", body, Body)
        self._details, made = self._in_world(core, self._model())
        serial = soft_tables.write(core, made, row_values(core, self._details))
        for index, body in waiting.pins:
            fasten(core, serial, index, body)
        if waiting.anchors is not None:
            pins, ours = soft_tables.table(core, "pins"), pin_rows(core, serial)
            pins["anchor"][ours] = waiting.anchors[:, :2]
            pins["clearance"][ours] = waiting.anchors[:, 2]
        return serial

    def _leave(self) -> None:
        for tie in ties(self._core, self._slot):
            self.world.remove(tie)
        soft_tables.erase(self._core, self._slot)

    def _model(self) -> Model:
        return self._waiting() or soft_tables.read(self._core, self._slot, self._details.areas)

    def _to_arrays(self, bodies: Sequence[Body]) -> dict[str, NDArray[Any]]:
        """All of a live body that its properties do not tell. Pins name `bodies` by index."""
        serial, core = self._serial(), self._core
        with core.lock:
            held, pins = self.pins, soft_tables.table(core, "pins")[pin_rows(core, serial)]
            numbers = {body: number for number, body in enumerate([None, *bodies], -1)}
            return {
                **self._model()._asdict(),
                "pin_particles": np.array(list(held), np.int64),
                "pin_bodies": np.array([numbers[body] for body in held.values()], np.int64),
                "pin_anchors": np.column_stack([pins["anchor"], pins["clearance"]]),
            }

    def _from_arrays(self, arrays: Mapping[str, Any], bodies: Sequence[Body]) -> None:
        """The reverse, on a body made with the same arguments and not yet added.

        Raises:
            ValueError: An array is missing or holds what it cannot.
        """
        if not self._waiting():
            raise ValueError(f"{self!r} is already in a world")
        made = soft_model.checked(arrays, self.kind)
        indices = soft_model.column(arrays, "pin_particles", "i", None)
        numbers = soft_model.column(arrays, "pin_bodies", "i", len(indices))
        anchors = soft_model.column(arrays, "pin_anchors", "f", len(indices), 3)
        soft_model.within("pin_particles", indices, 0, len(made.rest) - 1)
        soft_model.within("pin_bodies", numbers, -1, len(bodies) - 1)
        soft_model.within("pin_anchors", anchors, -1e24, 1e24)
        if len(set(indices.tolist())) < len(indices):
            raise ValueError("pin_particles names a particle twice")
        holders = [None if number < 0 else bodies[number] for number in numbers.tolist()]
        pins = tuple(zip(indices.tolist(), holders, strict=True))
        self._details = self._details._replace(
            areas=made.areas, model=made, pins=pins, anchors=anchors, made_here=False
        )
