"""Reading and moving a soft body's particles."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from carom import checks
from carom.api.bodies import column
from carom.api.soft.settings import Settings
from carom.engine.soft.tearing import cut
from carom.engine.state.records import NONE
from carom.engine.state.tuning import RUNAWAY_SPEED
from carom.geometry import ranges
from carom.geometry.triangles import Floats, Indices, doubled_areas
from carom.geometry.vec2 import Vec2, VecLike
from carom.host import soft_tables
from carom.host.events import frozen
from carom.host.soft_model import Model, rim_of, ring_area, within

_FIELDS = {"positions": "position", "velocities": "velocity"}


class Particles(Settings):
    """A base of `SoftBody`."""

    __slots__ = ()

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
        with self._core.lock:
            return column(
                soft_tables.own(self._core, self._serial(), "nodes")[_FIELDS.get(name, name)].copy()
            )

    def _write(self, name: str, value: ArrayLike, largest: float) -> None:
        array = checks.pairs(name, value, len(self._details.areas))
        within(name, array, -largest, largest)
        if model := self._waiting():
            changed: dict[str, Any] = {name: array}
            fresh = self._details.fresh and name != "positions"
            self._details = self._details._replace(model=model._replace(**changed), fresh=fresh)
            return
        core = self._core
        with core.lock:
            run, nodes = (
                soft_tables.run_of(core, self._serial(), "nodes"),
                soft_tables.table(core, "nodes"),
            )
            nodes[_FIELDS[name]][run] = array
            if name == "positions":
                nodes["last"][run], pins = array, soft_tables.table(core, "pins")
                moved = (pins["body"] == NONE) & (pins["node"] >= run.start)
                moved &= pins["node"] < run.stop
                pins["anchor"][moved] = nodes["position"][pins["node"][moved]]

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
        with self._core.lock:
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
            return found, model.whole if name == "links" else np.ones(len(found), bool)
        with self._core.lock:
            return soft_tables.corners(self._core, self._serial(), name)

    @property
    def links(self) -> Indices:
        """The pairs of particles that are still joined."""
        links, whole = self._corners("links")
        return frozen(links[whole])

    @property
    def triangles(self) -> Indices:
        """The particles of each triangle of jelly or cloth that is still whole."""
        triangles, whole = self._corners("triangles")
        return frozen(triangles[whole])

    @property
    def edges(self) -> Indices:
        """The links that form its surface. Those of jelly and balloons have it on their left."""
        if self._waiting():
            return frozen(rim_of(self.triangles)) if len(self.triangles) else self.links
        with self._core.lock:
            facets = soft_tables.table(self._core, "facets")[
                soft_tables.run_of(self._core, self._serial(), "edges")
            ]
            first = soft_tables.run_of(self._core, self._slot, "nodes").start
            return frozen(np.column_stack([facets["a"], facets["b"]]).astype(np.int64) - first)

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

    def _blast(self, point: Vec2, radius: float, impulse: float) -> None:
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
