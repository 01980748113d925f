"""`SoftBody`: jelly, balloons, rope and cloth."""

from __future__ import annotations

import math
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from carom import checks
from carom.api.bodies import column
from carom.api.body import Body
from carom.api.properties import Property, Values
from carom.api.soft_options import (
    CHECKS,
    SoftBodyDef,
    check_options,
    default_stiffness,
    row_values,
)
from carom.engine.fluids.soft_coupling import close_edges, interpolate_edges, open_edges
from carom.engine.fluids.soft_edges import list_edges
from carom.engine.forces.on_soft_bodies import apply_fields_to_soft_bodies
from carom.engine.soft.pins import add_pin
from carom.engine.soft.step import step_soft_bodies
from carom.engine.soft.tearing import cut
from carom.engine.state.records import NONE
from carom.engine.state.tuning import RUNAWAY_SPEED
from carom.geometry import ranges
from carom.geometry.look import Look
from carom.geometry.material import Filter
from carom.geometry.shapes import Shape
from carom.geometry.triangles import Floats, Indices, doubled_areas
from carom.geometry.vec2 import Vec2, VecLike
from carom.host import soft_model, soft_pins, soft_tables
from carom.host.body_def import check_mass
from carom.host.core import Core
from carom.host.events import frozen
from carom.host.handle import Handle
from carom.host.soft_model import MAX_PARTICLES, Model, boundary_of, ring_area

ROPE_THICKNESS = 0.05
_FIELDS = {"positions": "position", "velocities": "velocity"}


def _made_with(name: str, doc: str) -> Any:
    return property(lambda body: body._details.layout.get(name), doc=doc)


class SoftBody(Handle):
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
    _details: SoftBodyDef
    _table = "soft.bodies"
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
        settings = check_options("SoftBody", options, pressure)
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
        segments = checks.integer("segments", segments, 2 if slack else 1, MAX_PARTICLES - 1)
        thickness = None if thickness is None else ranges.size("thickness", thickness)
        layout = {"start": start, "end": end, "length": length, "segments": segments}
        layout |= {"thickness": thickness, "spacing": length / segments}
        made = soft_model.rope(
            start, end, length, segments, thickness or ROPE_THICKNESS, Vec2(0, -1)
        )
        rope = cls.__new__(cls)
        rope._start("rope", check_options("SoftBody.rope", options), layout, made)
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
        spacing = ranges.size("spacing", spacing)
        settings = check_options("SoftBody.cloth", options)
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
        self._slot, self._details = NONE, SoftBodyDef(kind, settings, layout, made.areas, made)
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

    def _in_world(self, core: Core, made: Model) -> tuple[SoftBodyDef, Model]:
        """Settle the defaults that depend on the world."""
        details, gravity = self._details, core.world.gravity
        if details.kind == "rope":
            width = self.thickness or ROPE_THICKNESS * core.units_per_meter
            down = gravity if gravity.length else Vec2(0, 1 if core.y_down else -1)
            details = details._replace(layout={**details.layout, "thickness": width})
            if details.from_constructor:
                laid = soft_model.rope(
                    self.start, self.end, self.length, self.segments, width, down
                )
                positions = laid.positions if details.unmoved else made.positions
                made = laid._replace(positions=positions, velocities=made.velocities)
        stiffness = self.stiffness or default_stiffness(core, details, made)
        settings = {**details.settings, "stiffness": stiffness}
        return SoftBodyDef(details.kind, settings, details.layout, made.areas, None), made

    def _enter(self, core: Core) -> int:
        waiting = self._details
        for _, body in waiting.pins:
            if body is not None:
                core.check_own("a pin's body", body, Body)
        self._details, made = self._in_world(core, self._model())
        serial = soft_tables.write(core, made, row_values(core, self._details))
        for index, body in waiting.pins:
            soft_pins.attach(core, serial, index, body)
        if waiting.anchors is not None:
            pins, ours = soft_tables.table(core, "pins"), soft_pins.pin_rows(core, serial)
            pins["anchor"][ours] = waiting.anchors[:, :2]
            pins["clearance"][ours] = waiting.anchors[:, 2]
        return serial

    def _leave(self) -> None:
        for owner in soft_pins.owners(self._core, self._slot):
            self.world.remove(owner)
        soft_tables.erase(self._core, self._slot)

    def _model(self) -> Model:
        return self._waiting() or soft_tables.read(self._core, self._slot, self._details.areas)

    stiffness = Property[float | None](
        CHECKS["stiffness"],
        "Young's modulus: force across a unit width, for each unit of strain. A default is None "
        "until the body is added.",
    )
    pressure = Property[float](
        CHECKS["pressure"], "In a balloon at its rest area: force on a unit length of skin."
    )
    friction = Property[float](
        CHECKS["friction"], "Coulomb's coefficient. Two surfaces use their geometric mean."
    )
    damping = Property[float](
        CHECKS["damping"], "The rate at which wobbling dies away. It slows no flight or spin."
    )
    tear_strain = Property[float | None](
        CHECKS["tear_strain"], "Links break at 1 + this times their length; None: never."
    )
    gravity_scale = Property[float](CHECKS["gravity_scale"], "The share of gravity that it feels.")
    self_collision = Property[bool](CHECKS["self_collision"], "Whether its own parts collide.")
    filter = Property[Filter](CHECKS["filter"], "What else it collides with.")
    look = Property[Look | None](CHECKS["look"], "How it is drawn. Only the colour is used.")
    name = Property[str | None](CHECKS["name"], "A label of your own.")
    data = Property[Any](CHECKS["data"], "Anything of your own.")

    @property
    def kind(self) -> str:
        """One of "jelly", "balloon", "rope" and "cloth"."""
        return self._details.kind

    @property
    def density(self) -> float:
        """Mass for each unit of rest area."""
        return float(self._details.settings["density"])

    @property
    def mass(self) -> float:
        """That of all its particles."""
        return float(self._details.areas.sum()) * self.density

    @property
    def _settings(self) -> Values:
        return self._details.settings

    def _change(self, name: str, value: Any) -> None:
        if self.removed:
            self._raise_removed()
        if name == "pressure" and value and self.kind != "balloon":
            raise ValueError(f"only a soft body made with a pressure can hold one, not {self!r}")
        details = self._details._replace(settings={**self._details.settings, name: value})
        if not self._slot:
            self._details = details
            return
        if name == "stiffness" and value is None:
            raise TypeError("stiffness must be a number once a soft body is in a world, not None")
        core = self._core
        with core.lock:
            self._details, index = details, soft_tables.find(core, self._slot)
            for field, number in row_values(core, details).items():
                soft_tables.table(core, "bodies")[field][index] = number
            core.revision += name == "look"

    def _serial(self) -> int:
        return self._slot or self._raise_removed()

    def _waiting(self) -> Model | None:
        """Its model, if it has yet to be added."""
        if self.removed:
            self._raise_removed()
        return self._details.model

    def _read(self, name: str) -> Floats:
        if model := self._waiting():
            return column(getattr(model, name).copy())
        with self._core.read_lock:
            return column(
                soft_tables.own(self._core, self._serial(), "nodes")[_FIELDS.get(name, name)].copy()
            )

    def _write(self, name: str, value: ArrayLike, largest: float) -> None:
        array = checks.pairs(name, value, len(self._details.areas))
        checks.all_within(name, array, -largest, largest)
        if model := self._waiting():
            changed: dict[str, Any] = {name: array}
            unmoved = self._details.unmoved and name != "positions"
            self._details = self._details._replace(model=model._replace(**changed), unmoved=unmoved)
            return
        with self._core.lock:
            soft_tables.set_nodes(self._core, self._serial(), _FIELDS[name], array)

    @property
    def positions(self) -> Floats:
        """Of its particles. Assigning teleports them, and their pins to the world too."""
        return self._read("positions")

    @positions.setter
    def positions(self, value: ArrayLike) -> None:
        self._write("positions", value, ranges.MAX_COORDINATE)

    @property
    def velocities(self) -> Floats:
        """Of its particles."""
        return self._read("velocities")

    @velocities.setter
    def velocities(self, value: ArrayLike) -> None:
        self._write("velocities", value, RUNAWAY_SPEED)

    @property
    def interpolated_positions(self) -> Floats:
        """Positions between the last two steps, for smooth drawing with `advance`."""
        if self._waiting():
            return self.positions
        with self._core.read_lock:
            now = self.positions
            return frozen(now + (self._read("last") - now) * (1 - self._core.interpolation_alpha))

    @property
    def masses(self) -> Floats:
        """Of its particles."""
        return frozen(self._details.areas * self.density)

    def _mean(self, values: Floats) -> Vec2:
        change = np.average(values - values[0], axis=0, weights=self._details.areas)
        return Vec2(*(values[0] + change).tolist())

    @property
    def center_of_mass(self) -> Vec2:
        """In the world."""
        return self._mean(self.positions)

    @property
    def position(self) -> Vec2:
        """Its shape's origin, carried along with its centre of mass; for rope and cloth, that."""
        start: Vec2 | None = self._details.layout.get("position")
        if start is None:
            return self.center_of_mass
        return start + self._mean(self.positions - (self._read("rest") + start))

    @position.setter
    def position(self, value: VecLike) -> None:
        self.positions = self.positions + (ranges.point("position", value) - self.position)

    @property
    def velocity(self) -> Vec2:
        """That of its centre of mass. Assigning adds the same to every particle."""
        return self._mean(self.velocities)

    @velocity.setter
    def velocity(self, value: VecLike) -> None:
        self.velocities = self.velocities - self.velocity + checks.pair("velocity", value)

    def _corners(self, name: str) -> tuple[Indices, NDArray[np.bool_]]:
        if model := self._waiting():
            found: Indices = getattr(model, name)
            return found, model.intact if name == "links" else np.ones(len(found), bool)
        with self._core.read_lock:
            return soft_tables.corners(self._core, self._serial(), name)

    @property
    def links(self) -> Indices:
        """The pairs of particles that are still joined."""
        links, intact = self._corners("links")
        return frozen(links[intact])

    @property
    def triangles(self) -> Indices:
        """The particles of each triangle of jelly or cloth that is still whole."""
        triangles, intact = self._corners("triangles")
        return frozen(triangles[intact])

    @property
    def edges(self) -> Indices:
        """The links that form its surface. Those of jelly and balloons have it on their left."""
        if self._waiting():
            return frozen(boundary_of(self.triangles)) if len(self.triangles) else self.links
        with self._core.read_lock:
            return frozen(soft_tables.edges(self._core, self._serial()))

    @property
    def torn(self) -> bool:
        """Whether any link has broken."""
        return not self._corners("links")[1].all()

    @property
    def area(self) -> float:
        """What it covers now. A rope and a burst balloon have none."""
        if self.kind == "balloon":
            return 0.0 if self.torn else ring_area(self.positions)
        areas = doubled_areas(self.positions, self.triangles)
        return float((np.abs(areas) if self.kind == "cloth" else areas).sum()) / 2

    def nearest(self, point: VecLike) -> int:
        """The index of the particle nearest to a point."""
        return int(np.hypot(*(self.positions - ranges.point("point", point)).T).argmin())

    def _explode(self, point: Vec2, radius: float, impulse: float) -> None:
        """Give each particle its share, by mass, of an explosion's impulse at its distance."""
        offsets = self.positions - point
        distances = np.hypot(*offsets.T)[:, None]
        if distances.min() < radius:
            speed = min(max(impulse / self.mass, -RUNAWAY_SPEED), RUNAWAY_SPEED)
            change = offsets / np.maximum(distances, 1e-300) * np.maximum(1 - distances / radius, 0)
            self.velocities = np.clip(
                self.velocities + speed * change, -RUNAWAY_SPEED, RUNAWAY_SPEED
            )

    def cut(self, start: VecLike, end: VecLike) -> int:
        """Break every link that the line from `start` to `end` crosses; return how many."""
        line = (*ranges.point("start", start), *ranges.point("end", end))
        self._serial()
        core = self._core
        with core.lock:
            return cut(core.state, soft_tables.find(core, self._serial()), *line)

    def _index(self, index: int) -> int:
        count = len(self._details.areas)
        return checks.integer("index", index, -count, count - 1) % count

    def _held(self, index: int) -> tuple[Core, int]:
        """The row of a pin that must exist."""
        self._serial()
        if self._index(index) not in self.pins:
            raise ValueError(f"index {index} is not pinned")
        return self._core, int(soft_pins.row_of(self._core, self._serial(), self._index(index))[0])

    @property
    def pins(self) -> dict[int, Body | None]:
        """The index of each pinned particle, and its body, or None for the world."""
        if self._waiting():
            return dict(self._details.pins)
        with self._core.read_lock:
            return soft_pins.pinned_bodies(self._core, self._serial())

    def pin(self, index: int, body: Body | None = None) -> None:
        """Hold a particle where it is: to the world, or to a body, which feels the pull.

        This replaces any pin that the particle has. A pin goes when its body is removed.
        """
        index = self._index(index)
        if self._waiting():
            if body is not None and checks.instance("body", body, Body).removed:
                body._raise_removed()
            pins = {**dict(self._details.pins), index: body}
            self._details = self._details._replace(pins=tuple(pins.items()))
            return
        core = self._core
        with core.lock:
            if body is not None:
                core.check_own("body", body, Body)
            soft_tables.discard(core, "pins", soft_pins.row_of(self._core, self._serial(), index))
            soft_pins.attach(core, self._slot, index, body)

    def unpin(self, index: int) -> None:
        """Let a pinned particle go."""
        if self._waiting() and self._index(index) in self.pins:
            pins = tuple(pin for pin in self._details.pins if pin[0] != self._index(index))
            self._details = self._details._replace(pins=pins)
            return
        self._serial()
        with self._core.lock:
            core, row = self._held(index)
            soft_tables.discard(core, "pins", row)

    def move_pin(self, index: int, position: VecLike) -> None:
        """Move a pin to the world. Its particle arrives during the next step."""
        position = ranges.point("position", position)
        self._serial()
        with self._core.lock:
            core, row = self._held(index)
            pins = soft_tables.table(core, "pins")
            if pins["body"][row] != NONE:
                raise ValueError(f"index {index} is pinned to a body; move that instead")
            pins["anchor"][row] = position

    def pin_force(self, index: int) -> Vec2:
        """The force of a pin on its particle, averaged over the last step."""
        self._serial()
        with self._core.read_lock:
            core, row = self._held(index)
            return Vec2(*soft_tables.table(core, "pins")["force"][row].tolist())
