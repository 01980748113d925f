"""`World`: everything that moves together."""

from __future__ import annotations

import copy
import inspect
import os
from typing import Any, NamedTuple, Never

import numpy as np
from numpy.typing import NDArray

from carom import checks
from carom.api.bodies import Bodies
from carom.api.character import Character
from carom.api.fluid import Fluid
from carom.api.forcing import Forcing
from carom.api.joints.base import Joint
from carom.api.making import Making
from carom.api.queries import Querying
from carom.api.soft import SoftBody
from carom.api.stats import Stats, stats_of
from carom.api.stepping import Stepping, check_dt
from carom.api.walls import Walls
from carom.engine.edits.motion import wake_all
from carom.engine.state.records import DYNAMIC, NONE, UNSOLVED
from carom.engine.state.tuning import SLOP
from carom.geometry import ranges
from carom.geometry.material import Material
from carom.geometry.vec2 import Vec2, VecLike
from carom.host.core import Core, SnapshotData
from carom.host.events import frozen

EARTH_GRAVITY = 9.81
MOST_SUBSTEPS = 1024


class Snapshot:
    """A world at one moment, for `World.restore`."""

    __slots__ = ("_core", "_roster")

    def __init__(self, core: Core, roster: SnapshotData) -> None:
        self._core, self._roster = core, roster

    @property
    def nbytes(self) -> int:
        """About how much memory it holds."""
        roster = self._roster
        return sum(map(len, roster.image.tables.values())) + 48 * len(roster.members)


class Contacts(NamedTuple):
    """The points where bodies rest on each other, as arrays."""

    points: NDArray[np.float64]
    normals: NDArray[np.float64]
    forces: NDArray[np.float64]
    separations: NDArray[np.float64]


class World(Making, Forcing, Querying, Stepping):
    """Bodies, and all that acts on them.

    Args:
        gravity: An acceleration. None is 9.81 m/s² down the screen.
        units_per_meter: Scales the engine's tolerances and default gravity, never your values.
        y_down: Which way is up, for default gravity, names and drawing.
        dt: The length of a fixed step.
        substeps: The solver's sub-steps in a step. Islands that need more take more.
        sleep: Whether bodies at rest are left out of steps.
        threads: The most threads that a step may use. None chooses by the work.
        seed: For all that is random in the world.

    >>> from carom import Circle
    >>> world = World((0, -10))
    >>> ball = world.add_body(Circle(0.5), position=(0, 20))
    >>> for _ in range(60):
    ...     world.step()
    >>> round(ball.position.y, 9)
    15.0
    """

    __slots__ = ("__weakref__", "_bodies", "_core", "_threads", "_unit")

    def __init__(
        self,
        gravity: VecLike | None = None,
        *,
        units_per_meter: float = 1.0,
        y_down: bool = False,
        dt: float = 1 / 60,
        substeps: int = 4,
        sleep: bool = True,
        threads: int | None = None,
        seed: int = 0,
        **unknown: Never,
    ) -> None:
        for word in unknown:
            raise checks.unknown_keyword("World", word, inspect.signature(World).parameters)
        self._unit = unit = ranges.size("units_per_meter", units_per_meter)
        self._threads = None if threads is None else checks.integer("threads", threads, 1, 1024)
        y_down, dt = checks.flag("y_down", y_down), check_dt(dt)
        if gravity is None:
            gravity = (0.0, EARTH_GRAVITY * (unit if y_down else -unit))
        settings = {
            "gravity": checks.pair("gravity", gravity),
            "units_per_meter": unit,
            "substeps": checks.integer("substeps", substeps, 1, MOST_SUBSTEPS),
            "enable_sleep": checks.flag("sleep", sleep),
            "seed": checks.integer("seed", seed, 0, 2**63 - 1),
        }
        self._core = Core(self, y_down)
        self._core.dt = dt
        for name, value in settings.items():
            self._core.memory.fields[name] = value
        self._bodies = Bodies(self._core, None)

    @classmethod
    def screen(cls, width: float, height: float, **options: Any) -> World:
        """A world in pixels: y down, 100 pixels a metre, and walls on the window's edges."""
        size = ranges.size("width", width), ranges.size("height", height)
        world = cls(**{"units_per_meter": 100.0, "y_down": True, **options})
        world.add_walls((0.0, 0.0), size)
        return world

    def __repr__(self) -> str:
        return f"<World of {self._core.body_count} bodies at t={self.time:.4g}>"

    def __copy__(self) -> World:
        return copy.deepcopy(self)  # a shallow copy would be the same world

    def _set(self, name: str, value: object) -> None:
        """Change a setting that may disturb what is asleep."""
        core = self._core
        with core.lock:
            if (core.memory.fields[name] != value).any():
                core.memory.fields[name] = value
                wake_all(core.state)

    @property
    def gravity(self) -> Vec2:
        """The acceleration of every dynamic body, in world units."""
        return Vec2(*self._core.memory.fields["gravity"].tolist())

    @gravity.setter
    def gravity(self, value: VecLike) -> None:
        self._set("gravity", checks.pair("gravity", value))

    @property
    def substeps(self) -> int:
        """The least number of sub-steps in a step."""
        return int(self._core.memory.fields["substeps"])

    @substeps.setter
    def substeps(self, value: int) -> None:
        self._set("substeps", checks.integer("substeps", value, 1, MOST_SUBSTEPS))

    @property
    def sleep(self) -> bool:
        """Whether bodies at rest are left out of steps."""
        return bool(self._core.memory.fields["enable_sleep"])

    @sleep.setter
    def sleep(self, value: bool) -> None:
        self._set("enable_sleep", checks.flag("sleep", value))

    @property
    def units_per_meter(self) -> float:
        """World units in a metre."""
        return self._unit

    @property
    def y_down(self) -> bool:
        """Whether y grows down the screen."""
        return self._core.y_down

    @property
    def threads(self) -> int | None:
        """The most threads that a step may use."""
        return self._threads

    @property
    def seed(self) -> int:
        """The seed of all that is random in the world."""
        return int(self._core.memory.fields["seed"])

    @property
    def revision(self) -> int:
        """A number that changes when anything is added, removed or reshaped, or changes look."""
        return self._core.revision

    @property
    def bodies(self) -> Bodies:
        """All bodies, walls too, in order of creation."""
        return self._bodies

    @property
    def characters(self) -> tuple[Character, ...]:
        """All characters, in the order in which they were added."""
        return tuple(thing for thing in self._core.non_bodies if isinstance(thing, Character))

    @property
    def walls(self) -> Walls | None:
        """The first room that was added, if any."""
        others = tuple(self._core.non_bodies)
        return next((thing for thing in others if isinstance(thing, Walls)), None)

    @property
    def joints(self) -> tuple[Joint, ...]:
        """The joints that are not broken, in order of creation."""
        others = tuple(self._core.non_bodies)
        return tuple(thing for thing in others if isinstance(thing, Joint) and not thing.broken)

    @property
    def soft_bodies(self) -> tuple[SoftBody, ...]:
        """All soft bodies, in order of creation."""
        return tuple(thing for thing in self._core.non_bodies if isinstance(thing, SoftBody))

    @property
    def fluids(self) -> tuple[Fluid, ...]:
        """All fluids, in the order that they were added."""
        return tuple([thing for thing in self._core.non_bodies if isinstance(thing, Fluid)])

    def add_walls(
        self, corner: VecLike, opposite: VecLike, *, material: Material | None = None
    ) -> Walls:
        """Add a closed room whose inside runs from one corner to the opposite one."""
        return self.add(Walls(corner, opposite, material))

    def _dynamic(self, *fields: str) -> list[NDArray[np.float64]]:
        with self._core.lock:
            rows = self._core.memory.rows("bodies")
            chosen = np.flatnonzero(rows["kind"] == DYNAMIC)
            return [rows[field][chosen] for field in fields]

    @property
    def kinetic_energy(self) -> float:
        """That of all dynamic bodies, spin included."""
        mass, velocity, inertia, spin = self._dynamic(
            "mass", "velocity", "inertia", "angular_velocity"
        )
        turning = np.where(spin == 0, 0.0, inertia) * spin**2
        return float((mass * (velocity**2).sum(axis=1) + turning).sum() / 2)

    @property
    def momentum(self) -> Vec2:
        """That of all dynamic bodies."""
        mass, velocity = self._dynamic("mass", "velocity")
        return Vec2(*(mass[:, None] * velocity).sum(axis=0).tolist())

    @property
    def contacts(self) -> Contacts:
        """Where bodies rested on each other in the last step, and how hard."""
        core = self._core
        with core.lock:
            rows = core.memory.rows("contacts")
            rows = rows[(rows["b"]["body"] != NONE) & (rows["color"] != UNSOLVED)]
            centers = core.rows["pose"]["center"][rows["b"]["body"]]
        owner = np.concatenate([np.arange(len(rows)), np.flatnonzero(rows["point_count"] == 2)])
        spots = np.concatenate([rows["point1"], rows["point2"][rows["point_count"] == 2]])
        near = (spots["force"] > 0) | (spots["separation"] < SLOP * self._unit)
        owner, spots = owner[near], spots[near]
        arrays = (
            centers[owner] + spots["arm"],
            rows["normal"][owner],
            spots["force"],
            spots["separation"],
        )
        return Contacts(*(frozen(array.astype(np.float64)) for array in arrays))

    @property
    def stats(self) -> Stats:
        """Counts, and the time of each stage of the last step."""
        with self._core.lock:
            return stats_of(self._core, self.substeps)

    def snapshot(self) -> Snapshot:
        """Copy the whole state. Stepping on from a restored snapshot gives the same bits."""
        with self._core.lock:
            return Snapshot(self._core, self._core.copy_out())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the world to a file, from which `carom.load` goes on exactly.

        Callbacks are left out. An interrupted save leaves the old file whole.

        Raises:
            TypeError: The `data` of a body is not JSON.
        """
        from carom.formats.saves.saving import save

        save(self, path)

    def restore(self, state: Snapshot) -> None:
        """Go back, or forward, to a snapshot of this world.

        What was made since is removed, and what was removed since is live again, as the same
        Python object. Callbacks stay as they are.
        """
        if checks.instance("state", state, Snapshot)._core is not self._core:
            raise ValueError("state is a snapshot of another world")
        with self._core.lock:
            self._core.copy_in(state._roster)
