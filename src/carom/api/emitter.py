"""`Emitter`: sparks, smoke and fountains."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from carom import checks
from carom.api.body import Body
from carom.api.properties import ConfigurableHandle, Property, Values, optional, place
from carom.engine.emitters import step
from carom.engine.forces.on_particles import apply_fields_to_particles
from carom.geometry import ranges
from carom.geometry.look import Look
from carom.geometry.material import Filter
from carom.geometry.vec2 import VecLike
from carom.host.body_def import check_mass, signed
from carom.host.core import Core
from carom.host.events import frozen
from carom.host.regions import add_rows

Color = str | tuple[int, ...]
Range = float | tuple[float, float]

MAX_PARTICLES = 10_000_000
DEFAULT_SIZE = 0.05
"""In metres."""
_EVERYTHING = Filter()
_TABLE = "emitters.rows"


def _range(check: Callable[[str, object], float]) -> Callable[[str, object], Range]:
    """A check for one number, or for the ends of a range."""

    def checked(name: str, value: object) -> Range:
        if not checks.is_row(value):
            return check(name, value)
        low, high = (check(name, end) for end in checks.pair(name, value))
        if low > high:
            raise ValueError(f"{name} must be a number or (low, high), not {checks.shown(value)}")
        return low, high

    return checked


def _ends(value: Range) -> tuple[float, float]:
    return value if isinstance(value, tuple) else (value, value)


def _spread(name: str, value: object) -> float:
    angle = checks.non_negative(name, value)
    if angle > math.tau * (1 + 1e-3):  # 6.2832 is a whole turn too
        raise ValueError(f"{name} must be from 0 to 2π radians, not {angle:g}")
    return angle


def _size(name: str, value: Any) -> float | tuple[float, ...] | None:
    if not checks.is_row(value):
        return None if value is None else checks.non_negative(name, value)
    sizes = tuple(checks.non_negative(f"{name}[{i}]", size) for i, size in enumerate(value))
    if not sizes:
        raise ValueError(f"{name} must hold at least one number")
    return sizes


def _color(name: str, value: Any) -> Any:
    items = tuple(value) if checks.is_row(value) else value
    several = isinstance(items, tuple) and items and not any(map(checks.is_real, items))
    colors = tuple(Look(color=item).color for item in (items if several else [items]))
    if None in colors:
        raise TypeError(f"{name} must be a colour or a list of them, not {checks.shown(value)}")
    return colors if several else colors[0]


class Emitter(ConfigurableHandle):
    """A source of particles: points that feel gravity and fields, and push nothing.

    Each argument is a property too, which can be changed live.

    Args:
        position: A point, or a body to ride on and to be removed with.
        rate: Particles a second; 0 for bursts only.
        lifetime: In seconds: a number, or (low, high) for a random one.
        speed: At birth: a number, or (low, high).
        direction: The angle that particles leave at. It turns with the body.
        spread: The full width of the fan about `direction`, in radians.
        offset: From `position` to where particles are born, in the body's frame.
        radius: Of the disc that they are born in.
        inherit_velocity: The share of the body's velocity that they start with.
        color: A colour as `Look` takes it, or a list to fade through over a lifetime.
        size: The diameter to draw, or a list to pass through. None is 5 cm.
        gravity_scale: As a body's. Smoke rises with a negative one.
        linear_damping: As a body's.
        mass: Of one particle, for `Wind` and `Drag`.
        density: Of one particle, for `Pool`.
        bounce: The restitution against shapes. With None, particles pass through them.
        friction: Coulomb's coefficient against shapes.
        filter: Which shapes they bounce off.

    >>> from carom import World
    >>> world = World()
    >>> fountain = world.add(Emitter((0, 0), rate=120, lifetime=2, speed=(4, 5)))
    >>> world.step(0.5)
    >>> fountain.positions.shape
    (60, 2)
    """

    __slots__ = ()
    _kernels = (
        *(step.emit_particles, apply_fields_to_particles, step.move_particles),
        *(step.burst, step.clear_particles, step.list_particles),
    )
    _table = _TABLE
    position = Property(place)
    rate = Property(checks.non_negative)
    lifetime = Property(_range(ranges.size))
    speed = Property(_range(checks.non_negative))
    direction = Property(checks.number)
    spread = Property(_spread)
    offset = Property(ranges.point)
    radius = Property(checks.non_negative)
    inherit_velocity = Property(checks.number)
    color: Property[Color | tuple[Color, ...]] = Property(_color)
    size = Property(_size)
    gravity_scale = Property(checks.number)
    linear_damping = Property(checks.non_negative)
    mass = Property(check_mass)
    density = Property(check_mass)
    bounce = Property(optional(checks.non_negative))
    friction = Property(checks.non_negative)
    filter = Property(lambda name, value: checks.instance(name, value, Filter))

    def __init__(
        self,
        position: VecLike | Body,
        rate: float,
        lifetime: float | Sequence[float],
        speed: float | Sequence[float],
        *,
        direction: float = 0.0,
        spread: float = math.tau,
        offset: VecLike = (0.0, 0.0),
        radius: float = 0.0,
        inherit_velocity: float = 1.0,
        color: str | Sequence[int] | Sequence[str | Sequence[int]] = "#ffd166",
        size: float | Sequence[float] | None = None,
        gravity_scale: float = 1.0,
        linear_damping: float = 0.0,
        mass: float = 1.0,
        density: float = 1.0,
        bounce: float | None = None,
        friction: float = 0.1,
        filter: Filter = _EVERYTHING,
    ) -> None:
        super().__init__(
            position=position,
            rate=rate,
            lifetime=lifetime,
            speed=speed,
            direction=direction,
            spread=spread,
            offset=offset,
            radius=radius,
            inherit_velocity=inherit_velocity,
            color=color,
            size=size,
            gravity_scale=gravity_scale,
            linear_damping=linear_damping,
            mass=mass,
            density=density,
            bounce=bounce,
            friction=friction,
            filter=filter,
        )

    def _check(self, values: Values) -> None:
        most = values["rate"] * _ends(values["lifetime"])[1]
        if most > MAX_PARTICLES:
            raise ValueError(
                f"rate times lifetime is {most:g} particles, and must be {MAX_PARTICLES:,} at most"
            )

    def _fill(self, row: Any, body: int) -> None:
        position, surface, rules = self.position, row["surface"], self.filter
        for name in ("rate", "direction", "spread", "radius"):
            row[name] = self._details[name]
        for name in ("inherit_velocity", "gravity_scale", "linear_damping"):
            row[name] = self._details[name]
        row["body"] = body
        row["position"] = self.offset if isinstance(position, Body) else position + self.offset
        row["shortest_life"], row["longest_life"] = _ends(self.lifetime)
        row["least_speed"], row["most_speed"] = _ends(self.speed)
        row["inverse_mass"], row["inverse_density"] = 1 / self.mass, 1 / self.density
        row["bounces"] = self.bounce is not None
        surface["restitution"] = min(self.bounce or 0.0, 1e38)  # float32 holds no more
        surface["friction"] = min(self.friction, 1e38)
        surface["category"], surface["mask"] = signed(rules.category), signed(rules.mask)
        surface["group"] = rules.group

    def _enter(self, core: Core) -> int:
        body, memory = self._body_slot(core), core.memory
        free = np.flatnonzero(~memory.rows(_TABLE)["used"])
        index = int(free[0]) if len(free) else memory.count(_TABLE)
        if not len(free):
            add_rows(core, _TABLE, 1)
        row, shared = memory.rows(_TABLE)[index], memory.fields["emitters"]
        row["used"], row["rng_stream"] = True, shared["streams"]
        shared["streams"] += 1
        self._fill(row, body)
        return index + 1

    def _rewrite(self, old: Values) -> None:
        self._fill(self._core.memory.rows(_TABLE)[self._slot - 1], self._body_slot(self._core))

    def _leave(self) -> None:
        self.clear()
        memory = self._core.memory
        rows = memory.rows(_TABLE)
        rows[self._slot - 1 : self._slot].view(np.uint8)[:] = 0
        if not rows["used"].any():  # then the step skips emitters altogether
            memory.resize(_TABLE, 0)

    def burst(self, n: int) -> None:
        """Emit `n` particles at once."""
        core = self._live_core()
        with core.lock:
            n = checks.integer("n", n, 0, max(MAX_PARTICLES - self.count, 0))
            step.burst(core.state, self._slot - 1, n)

    def clear(self) -> None:
        """Remove its live particles."""
        core = self._live_core()
        with core.lock:
            step.clear_particles(core.state, (self._slot or self._raise_removed()) - 1)

    @property
    def count(self) -> int:
        """How many of its particles are alive."""
        core = self._live_core()
        with core.read_lock:
            return int(core.memory.rows(_TABLE)["alive"][(self._slot or self._raise_removed()) - 1])

    def _read(self, what: int) -> NDArray[np.float64]:
        core = self._live_core()
        with core.read_lock:
            step.list_particles(core.state, self._slot - 1, what)
            return core.memory.rows("io.vectors").copy()

    @property
    def positions(self) -> NDArray[np.float64]:
        """Those of its live particles, oldest first, as a read-only array of shape (n, 2)."""
        return frozen(self._read(step.POSITIONS))

    @property
    def velocities(self) -> NDArray[np.float64]:
        """Those of its live particles."""
        return frozen(self._read(step.VELOCITIES))

    @property
    def ages(self) -> NDArray[np.float64]:
        """The seconds that each has lived."""
        return frozen(self._read(step.LIVES)[:, 0])

    @property
    def progress(self) -> NDArray[np.float64]:
        """How far each is through its life, from 0 to 1."""
        ages, lifetimes = self._read(step.LIVES).T
        return frozen(ages / np.maximum(lifetimes, 1e-300))

    @property
    def sizes(self) -> NDArray[np.float64]:
        """The present diameter of each."""
        size = DEFAULT_SIZE * self.world.units_per_meter if self.size is None else self.size
        if not isinstance(size, tuple):
            return frozen(np.full(self.count, size))
        return frozen(np.interp(self.progress, np.linspace(0, 1, len(size)), size))
