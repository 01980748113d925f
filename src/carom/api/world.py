"""`World`: everything that moves together."""

from __future__ import annotations

import copy
import functools
import inspect
import math
import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Never, TypeVar, cast

from numpy.typing import ArrayLike

from carom import checks
from carom.api.bodies import Bodies
from carom.api.body import Body
from carom.api.fields import EARTH_GRAVITY, Field, check_filter, filter_row, passes
from carom.api.joints.base import Joint
from carom.api.joints.pin import Weld
from carom.api.lazy_bodies import LazyBodies
from carom.api.marker import Marker
from carom.api.queries import Ignored, ray_ends, set_filter
from carom.api.stats import Stats, stats_of
from carom.api.walls import Walls
from carom.engine.edits.motion import wake_all
from carom.engine.forces.explosion import explode_bodies
from carom.engine.forces.on_fluids import explode_fluids
from carom.geometry import ranges
from carom.geometry.look import Look
from carom.geometry.material import Filter, Material
from carom.geometry.shapes import Shape
from carom.geometry.vec2 import ZERO, Vec2, VecLike
from carom.host import body_rows, measurements, queries, stepping
from carom.host.body_def import DEFAULT_KIND, NIL, BodyDef, check_body, check_copies
from carom.host.contact import Contact
from carom.host.contact_control import Stick, callbacks_changed
from carom.host.core import Core, SnapshotData
from carom.host.event_dispatch import check_between
from carom.host.events import Events, Hit, Touch
from carom.host.handle import Handle
from carom.host.interrupts import Uninterrupted
from carom.host.measurements import Contacts
from carom.host.queries import Nearest, RayHit, RayHits

if TYPE_CHECKING:
    from carom.api.character import Character
    from carom.api.emitter import Emitter
    from carom.api.energy import Energy
    from carom.api.fluid import Fluid
    from carom.api.soft_body import SoftBody

MAX_SUBSTEPS = 1024
MAX_EXPLOSION_IMPULSE = 1e100
_PLURALS = {"position": "positions", "angle": "angles", "velocity": "velocities"}

Thing = TypeVar("Thing", bound=Handle)


class Snapshot:
    """A world at one moment, for `World.restore`."""

    __slots__ = ("_core", "_data")

    def __init__(self, core: Core, data: SnapshotData) -> None:
        self._core, self._data = core, data

    @property
    def nbytes(self) -> int:
        """About how much memory it holds."""
        data = self._data
        return sum(map(len, data.memory.tables.values())) + 48 * len(data.handles)


def _check_max_substeps(value: object) -> int:
    """Zero stands for None."""
    return 0 if value is None else checks.integer("max_substeps", value, 1, 16 * MAX_SUBSTEPS)


class World:
    """Bodies, and all that acts on them.

    Args:
        gravity: An acceleration. None is 9.81 m/s² down the screen.
        units_per_meter: Scales the engine's tolerances and default gravity, never your values.
        y_down: Which way is up, for default gravity, names and drawing.
        dt: The length of a fixed step.
        substeps: The solver's sub-steps in a step. Islands that need more take more.
        max_substeps: The most that any island takes, which trades accuracy for speed. None leaves
            it to Carom.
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

    __slots__ = ("__weakref__", "_bodies", "_core")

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
        max_substeps: int | None = None,
        **unknown: Never,
    ) -> None:
        for word in unknown:
            raise checks.unknown_keyword("World", word, inspect.signature(World).parameters)
        unit = ranges.size("units_per_meter", units_per_meter)
        threads = None if threads is None else checks.integer("threads", threads, 1, 1024)
        y_down, dt = checks.flag("y_down", y_down), stepping.check_dt(dt)
        if gravity is None:
            gravity = (0.0, EARTH_GRAVITY * (unit if y_down else -unit))
        settings = {
            "gravity": checks.pair("gravity", gravity),
            "units_per_meter": unit,
            "substeps": checks.integer("substeps", substeps, 1, MAX_SUBSTEPS),
            "max_substeps": _check_max_substeps(max_substeps),
            "enable_sleep": checks.flag("sleep", sleep),
            "seed": checks.integer("seed", seed, 0, 2**63 - 1),
        }
        self._core = Core(self, y_down, unit, threads)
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
        self._set("substeps", checks.integer("substeps", value, 1, MAX_SUBSTEPS))

    @property
    def max_substeps(self) -> int | None:
        """The most sub-steps that any island takes, even below `substeps`. None is no limit."""
        return int(self._core.memory.fields["max_substeps"]) or None

    @max_substeps.setter
    def max_substeps(self, value: int | None) -> None:
        self._set("max_substeps", _check_max_substeps(value))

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
        return self._core.units_per_meter

    @property
    def y_down(self) -> bool:
        """Whether y grows down the screen."""
        return self._core.y_down

    @property
    def threads(self) -> int | None:
        """The most threads that a step may use."""
        return self._core.threads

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
        return tuple(self._core.handles_in("characters.rows"))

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
        return tuple(self._core.handles_in("soft.bodies"))

    @property
    def fluids(self) -> tuple[Fluid, ...]:
        """All fluids, in the order that they were added."""
        return tuple(self._core.handles_in("fluids.materials"))

    @property
    def fields(self) -> tuple[Field, ...]:
        """Its fields, in the order that they were added."""
        with self._core.read_lock:
            return tuple(thing for thing in self._core.non_bodies if isinstance(thing, Field))

    @property
    def emitters(self) -> tuple[Emitter, ...]:
        """Its emitters, in the order that they were added."""
        with self._core.read_lock:
            return tuple(self._core.handles_in("emitters.rows"))

    @property
    def markers(self) -> tuple[Marker, ...]:
        """Its spawn points and the like: all of a Tiled map's objects that are not solid."""
        with self._core.read_lock:
            return tuple(thing for thing in self._core.non_bodies if isinstance(thing, Marker))

    def add_body(
        self,
        *shapes: Shape,
        kind: str = DEFAULT_KIND,
        position: VecLike = ZERO,
        angle: float = NIL,
        velocity: VecLike = ZERO,
        angular_velocity: float = NIL,
        material: Material | None = None,
        mass: float | None = None,
        linear_damping: float = NIL,
        angular_damping: float = NIL,
        gravity_scale: float = 1.0,
        fixed_rotation: bool = False,
        max_speed: float | None = None,
        look: Look | None = None,
        name: str | None = None,
        data: Any = None,
        enabled: bool = True,
        **unknown: Never,
    ) -> Body:
        """Add a body made of some shapes. See `Body` for what each keyword means.

        Mass, centre and inertia come from the shapes and their density. A body with no shapes
        is a point that nothing can hit.
        """
        for word in unknown:
            raise checks.unknown_keyword("add_body", word, _DEFAULTS)
        body: BodyDef = {
            "shapes": shapes,
            "kind": kind,
            "position": position,
            "angle": angle,
            "velocity": velocity,
            "angular_velocity": angular_velocity,
            "material": material,
            "mass": mass,
            "linear_damping": linear_damping,
            "angular_damping": angular_damping,
            "gravity_scale": gravity_scale,
            "fixed_rotation": fixed_rotation,
            "max_speed": max_speed,
            "look": look,
            "name": name,
            "data": data,
        }
        enabled = enabled is True or checks.flag("enabled", enabled)
        added = body_rows.insert_body(self._core, body, check_body(body), Body._make)
        if not enabled:
            added.enabled = False
        return added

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
        enabled = checks.flag("enabled", options.pop("enabled", True))
        shapes = tuple(shape) if isinstance(shape, Iterable) else (shape,)
        core, body = self._core, cast(BodyDef, {**_DEFAULTS, **options, "shapes": shapes})
        copies = check_copies(
            check_body(body),
            core.units_per_meter,
            positions=positions,
            scales=scales,
            angles=angles,
            velocities=velocities,
            masses=masses,
        )
        with core.lock, Uninterrupted():
            lazy = LazyBodies(core, body_rows.insert_copies(core, body, copies), copies)
            core.pending_handles.append(lazy)
        group = Bodies(core, lazy)
        if not enabled:
            group.enabled = False
        return group

    def add_walls(
        self, corner: VecLike, opposite: VecLike, *, material: Material | None = None
    ) -> Walls:
        """Add a closed room whose inside runs from one corner to the opposite one."""
        return self.add(Walls(corner, opposite, material))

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
            core.add(thing)
        return thing

    def remove(self, thing: Handle | Bodies) -> None:
        """Remove a body with its joints, a whole group, or anything that `add` took."""
        core = self._core
        with core.lock:
            if type(thing) is Body and thing not in core.dependents:
                core.check_own("thing", thing, Handle)
                core.remove_lone_body(thing)
                return
            with Uninterrupted():
                if isinstance(thing, Bodies):
                    if thing._core is not core:
                        raise ValueError(f"{thing!r} belong to another world")
                    for body in thing:
                        if not body.removed:  # with an earlier one
                            self.remove(body)
                    return
                core.check_own("thing", thing, Handle)
                for other in core.dependents.pop(thing, ()):
                    if not other.removed:
                        self.remove(other)
                core.remove(thing)

    def step(self, dt: float | None = None) -> None:
        """Take one step, of the world's own `dt` by default.

        Raises:
            RunawayError: A body turned absurdly fast. It has been stopped, and the step is whole.
        """
        if dt is None:
            dt = self._core.dt
        elif checks.non_negative("dt", dt):
            dt = stepping.check_dt(dt)
        stepping.step_once(self._core, dt)

    def advance(self, elapsed: float) -> int:
        """Take the fixed steps that fit into `elapsed * speed` seconds; return how many.

        The rest is kept for the next call, so motion is the same at any frame rate. Of a long
        pause only 0.25 s is made up, and the rest is added to `dropped_time`, as are the steps
        that an exception leaves untaken.
        """
        return stepping.advance(self._core, checks.non_negative("elapsed", elapsed))

    @property
    def dt(self) -> float:
        """The length of a fixed step, in seconds."""
        return self._core.dt

    @dt.setter
    def dt(self, value: float) -> None:
        stepping.set_dt(self._core, stepping.check_dt(value))

    @property
    def speed(self) -> float:
        """How fast `advance` runs: 1 is real time and 0 is a pause."""
        return self._core.speed

    @speed.setter
    def speed(self, value: float) -> None:
        with self._core.lock:
            self._core.speed = checks.non_negative("speed", value)

    @property
    def time(self) -> float:
        """The seconds stepped so far."""
        return float(self._core.memory.fields["time"])

    @property
    def dropped_time(self) -> float:
        """The elapsed seconds that `advance` has given up on."""
        return self._core.dropped

    @property
    def events(self) -> Events:
        """What happened in the last `step` or `advance`."""
        return self._core.events.events

    def _listen(self, topic: str, callback: Any, between: Any) -> Callable[..., Any]:
        categories = check_between(between)
        if callback is None and categories:
            return functools.partial(self._listen, topic, between=categories)
        added: Callable[..., Any] = self._core.events.listen(topic, callback, between=categories)
        if topic == "contact":
            callbacks_changed(self._core)
        return added

    def _weld(self, stick: Stick) -> None:
        """Weld two bodies as they were when they met."""
        weld = Weld(stick.a, stick.b, ZERO)
        weld._details = weld._details._replace(
            local_a=stick.local_a, local_b=stick.local_b, reference=stick.angle
        )
        self.add(weld)

    def on_contact(
        self,
        callback: Callable[[Contact], object] | None = None,
        *,
        between: tuple[int, int] | None = None,
    ) -> Callable[..., Any]:
        """Call `callback(contact)` as two solid shapes meet, to decide what they do.

        It runs in mid-step, before they push, and may read the world but not change it. An
        exception is raised once the step is whole. `between` is as for `on_hit`.
        """
        return self._listen("contact", callback, between)

    def on_hit(
        self,
        callback: Callable[[Hit], object] | None = None,
        *,
        between: tuple[int, int] | None = None,
    ) -> Callable[..., Any]:
        """Call `callback(hit)` after each step, for each impact. It may add and remove anything.

        Args:
            between: Two categories of `Filter`. Only shapes that have a bit of each are reported,
                with `a` the first. With no callback, this returns a decorator.
        """
        return self._listen("hit", callback, between)

    def on_begin(
        self,
        callback: Callable[[Touch], object] | None = None,
        *,
        between: tuple[int, int] | None = None,
    ) -> Callable[..., Any]:
        """Call `callback(touch)` after each step, for each touch that began. See `on_hit`."""
        return self._listen("begin", callback, between)

    def on_end(
        self,
        callback: Callable[[Touch], object] | None = None,
        *,
        between: tuple[int, int] | None = None,
    ) -> Callable[..., Any]:
        """Call `callback(touch)` after each step, for each touch that ended. See `on_hit`."""
        return self._listen("end", callback, between)

    def on_step(self, callback: Callable[[float], object]) -> Callable[[float], object]:
        """Call `callback(dt)` before every fixed step."""
        return self._core.events.listen("step", callback)

    def off(self, callback: Callable[..., object]) -> None:
        """Stop calling a callback, wherever in this world it was added."""
        self._core.events.forget(callback)
        if self._core.control:
            self._core.control.update()

    def raycast(
        self,
        start: VecLike,
        end: VecLike,
        *,
        filter: Filter | None = None,
        ignore: Ignored = (),
        sensors: bool = False,
    ) -> RayHit | None:
        """The first thing on the line from `start` to `end`, or None.

        A ray skips a shape that it starts in, so a body can look out from its own centre.
        Every query sees bodies as they are now, even if added or moved since the last step, and
        takes these keywords.

        Args:
            filter: See only the shapes that a shape with this `Filter` would collide with.
            ignore: A body, or some bodies, to look through.
            sensors: Whether to see sensors too.

        >>> from carom import Circle, World
        >>> world = World()
        >>> ball = world.add_body(Circle(1), position=(5, 0))
        >>> hit = world.raycast((0, 0), (10, 0))
        >>> hit.body is ball, hit.fraction
        (True, 0.4)
        """
        core = self._core
        with core.read_lock:
            set_filter(core, filter, ignore, sensors)
            return queries.cast(core, start, end, False)

    def raycast_all(
        self,
        start: VecLike,
        end: VecLike,
        *,
        filter: Filter | None = None,
        ignore: Ignored = (),
        sensors: bool = False,
    ) -> list[RayHit]:
        """A hit for each shape on the line, where the ray first enters it, nearest first."""
        start, end = checks.pair("start", start), checks.pair("end", end)
        with self._core.read_lock:
            set_filter(self._core, filter, ignore, sensors)
            return queries.cast_all(self._core, start, end)

    def raycast_many(
        self,
        starts: ArrayLike,
        ends: ArrayLike,
        *,
        filter: Filter | None = None,
        ignore: Ignored = (),
        sensors: bool = False,
    ) -> RayHits:
        """`raycast` for many rays in one call. `starts` or `ends` may be a single point."""
        starts, ends = ray_ends("starts", starts), ray_ends("ends", ends)
        if starts.ndim == ends.ndim and len(starts) != len(ends):
            raise ValueError(f"starts has {len(starts)} points, but ends has {len(ends)}")
        with self._core.read_lock:
            set_filter(self._core, filter, ignore, sensors)
            return queries.cast_many(self._core, starts, ends)

    def shapecast(
        self,
        shape: Shape,
        start: VecLike,
        end: VecLike,
        angle: float = 0.0,
        *,
        filter: Filter | None = None,
        ignore: Ignored = (),
        sensors: bool = False,
    ) -> RayHit | None:
        """The first thing that a shape would hit as its origin went from `start` to `end`.

        It skips the shapes that it overlaps at the start, and those that it only slides along.
        """
        checks.instance("shape", shape, Shape)
        start, end = ranges.point("start", start), checks.pair("end", end)
        angle = checks.number("angle", angle)
        with self._core.read_lock:
            set_filter(self._core, filter, ignore, sensors)
            return queries.cast_shape(self._core, shape, start, end, angle)

    def nearest(
        self,
        point: VecLike,
        max_distance: float = math.inf,
        *,
        filter: Filter | None = None,
        ignore: Ignored = (),
        sensors: bool = False,
    ) -> Nearest | None:
        """The shape that is nearest to a point, or None if there is none within `max_distance`.

        >>> from carom import Circle, World
        >>> world = World()
        >>> ball = world.add_body(Circle(1), position=(5, 0))
        >>> world.nearest((0, 0)).distance
        4.0
        """
        point, reach = ranges.point("point", point), checks.limit("max_distance", max_distance)
        with self._core.read_lock:
            set_filter(self._core, filter, ignore, sensors)
            return queries.nearest(self._core, point, reach)

    def at_point(
        self,
        point: VecLike,
        *,
        filter: Filter | None = None,
        ignore: Ignored = (),
        sensors: bool = False,
    ) -> list[Body]:
        """The bodies that have a shape at a point. A shape's surface is part of it."""
        x, y = checks.pair("point", point)
        with self._core.read_lock:
            set_filter(self._core, filter, ignore, sensors)
            return queries.at_point(self._core, x, y)

    def overlapping(
        self,
        shape: Shape,
        position: VecLike = ZERO,
        angle: float = 0.0,
        *,
        filter: Filter | None = None,
        ignore: Ignored = (),
        sensors: bool = False,
    ) -> list[Body]:
        """The bodies that a shape would overlap, if it were there. Touching does not count."""
        checks.instance("shape", shape, Shape)
        position, angle = ranges.point("position", position), checks.number("angle", angle)
        with self._core.read_lock:
            set_filter(self._core, filter, ignore, sensors)
            return queries.overlapping(self._core, shape, position, angle)

    def explode(
        self, position: VecLike, radius: float, impulse: float, *, filter: Filter | None = None
    ) -> list[Body]:
        """Push dynamic bodies away from a point at once, and return those within reach.

        Each is struck at its nearest point, with an impulse that falls evenly from `impulse` at
        no distance to nothing at `radius`. A negative impulse pulls. Walls give no shelter.
        Given a `filter`, it strikes only what that would collide with.
        """
        x, y = ranges.point("position", position)
        radius, impulse = checks.positive("radius", radius), checks.number("impulse", impulse)
        if abs(impulse) > MAX_EXPLOSION_IMPULSE:  # velocities must stay finite
            raise ValueError(f"impulse must be within ±{MAX_EXPLOSION_IMPULSE:g}, not {impulse:g}")
        core, rules = self._core, filter_row(check_filter("filter", filter))
        with core.lock:
            core.memory.fields["fields"]["blast_filter"] = rules
            explode_bodies(core.state, x, y, radius, impulse)
            if core.memory.count("fluids.particles"):
                explode_fluids(core.state, x, y, radius, impulse)
            if core.memory.count("soft.bodies"):
                for soft in self.soft_bodies:
                    if passes(filter, soft.filter):
                        soft._explode(Vec2(x, y), radius, impulse)
            return [core.handle_by_row[slot] for slot in core.memory.rows("io.body_ids").tolist()]

    @property
    def kinetic_energy(self) -> float:
        """That of all dynamic bodies, spin included."""
        return measurements.kinetic_energy(self._core)

    @property
    def energy(self) -> Energy:
        """That of all it holds: fluids, soft bodies, springs, attractors and mutual gravity too."""
        from carom.api.energy import energy_of

        return energy_of(self)

    @property
    def momentum(self) -> Vec2:
        """That of all dynamic bodies."""
        return measurements.momentum(self._core)

    @property
    def contacts(self) -> Contacts:
        """Where bodies rested on each other in the last step, and how hard."""
        return measurements.contacts(self._core)

    @property
    def stats(self) -> Stats:
        """Counts, and the time of each stage of the last step."""
        with self._core.read_lock:
            return stats_of(self._core, self.substeps, self.max_substeps)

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
            self._core.copy_in(state._data)


_DEFAULTS = {
    name: parameter.default
    for name, parameter in inspect.signature(World.add_body).parameters.items()
    if parameter.kind is parameter.KEYWORD_ONLY
}
