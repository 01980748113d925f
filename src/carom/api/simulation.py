"""`simulate`: the motion of a world's bodies, as arrays."""

from __future__ import annotations

import copy
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from carom import checks
from carom.api.body import Body
from carom.api.world import World

Floats = NDArray[np.float64]

COLUMNS: dict[str, int | slice] = {
    "positions": slice(0, 2),
    "angles": 2,
    "velocities": slice(3, 5),
    "angular_velocities": 5,
}
"""Where each quantity is in a row that a `Roster` reads."""


class Roster:
    """Numbers the bodies that can move, in order of appearance, and reads their state."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self.present: list[int] = []
        self.numbers: dict[Body, int] = {}
        self._rows: list[int] = []
        self._revision: int | None = None

    def read(self, world: World) -> Floats:
        """A row of x, y, angle, vx, vy and angular velocity for each number in `present`."""
        bodies = world.bodies
        if world.revision != self._revision:
            self._revision, self._rows, self.present = world.revision, [], []
            for row, body in enumerate(bodies):
                if body.kind != "static":
                    if body not in self.numbers:
                        self.numbers[body] = len(self.names)
                        self.names.append(body.name or "")
                    self._rows.append(row)
                    self.present.append(self.numbers[body])
        columns = [bodies.positions, bodies.angles, bodies.velocities, bodies.angular_velocities]
        return np.column_stack(columns)[self._rows]


class Trajectory(NamedTuple):
    """The motion of one body in a `Run`, with a row for each of `run.time`."""

    position: Floats
    """Shape (frames, 2)."""
    angle: Floats
    """Shape (frames,)."""
    velocity: Floats
    """Shape (frames, 2)."""
    angular_velocity: Floats
    """Shape (frames,)."""


class Run:
    """What `simulate` returns. `run[body]` or `run["name"]` is one body's `Trajectory`.

    Arrays are by frame and then by body, with NaN where a body did not exist or was static.

    Attributes:
        time: Shape (frames,): `world.time` at each, from the moment before the first step.
        bodies, names: All that could move, in order of appearance. An unnamed one has "".
        positions, velocities: Shape (frames, bodies, 2).
        angles, angular_velocities: Shape (frames, bodies).
    """

    positions: Floats
    angles: Floats
    velocities: Floats
    angular_velocities: Floats

    def __init__(self, time: Floats, roster: Roster, states: Floats) -> None:
        self.time, self._numbers = time, roster.numbers
        self.bodies, self.names = tuple(roster.numbers), np.array(roster.names, str)
        for name, columns in COLUMNS.items():
            setattr(self, name, states[..., columns])

    def __repr__(self) -> str:
        frames, bodies = self.angles.shape
        return f"<Run of {bodies} bodies in {frames} frames, to t={self.time[-1]:.4g}>"

    def __getitem__(self, body: Body | str) -> Trajectory:
        number = self._named(body) if isinstance(body, str) else self._number(body)
        return Trajectory(*(getattr(self, name)[:, number] for name in COLUMNS))

    def _number(self, body: Body) -> int:
        if not isinstance(body, Body):
            raise TypeError(f"a run is indexed by a body or its name, not {checks.shown(body)}")
        if body not in self._numbers:
            raise KeyError(f"{body!r} is not in this run: it was static, or not in that world")
        return self._numbers[body]

    def _named(self, name: str) -> int:
        numbers = np.flatnonzero(self.names == name)
        if len(numbers) > 1:
            raise KeyError(f"{len(numbers)} bodies are named {name!r}; index by the body itself")
        if not len(numbers):
            hint = checks.suggestion(name, self.names.tolist())
            raise KeyError(f"no moving body is named {name!r}{hint}")
        return int(numbers[0])


def simulate(world: World, seconds: float, *, fps: float | None = None) -> Run:
    """Step `world` on for `seconds`, and return the motion of all but its static bodies.

    It is sampled at every step, or at the whole steps nearest to `fps` times a second.

    >>> from carom import Circle, World
    >>> world = World((0, -10))
    >>> ball = world.add_body(Circle(0.1), velocity=(3, 10))
    >>> run = simulate(world, 2)
    >>> x, y = run[ball].position.T
    >>> print(f"{y.max():.2f} m at {run.time[y.argmax()]:.2f} s")
    5.00 m at 1.00 s
    """
    checks.instance("world", world, World)
    seconds = checks.non_negative("seconds", seconds)
    fps = None if fps is None else checks.positive("fps", fps)
    roster, times = Roster(), [world.time]
    samples = [(roster.read(world), roster.present)]
    for steps in steps_between_samples(world, seconds, fps):
        for _ in range(steps):
            world.step()
        times.append(world.time)
        samples.append((roster.read(world), roster.present))
    states = np.full((len(times), len(roster.names), 6), np.nan)
    for frame, (rows, present) in zip(states, samples, strict=True):
        frame[present] = rows
    return Run(np.array(times), roster, states)


def steps_between_samples(world: World, seconds: float, fps: float | None) -> list[int]:
    """Whole numbers of steps that add up to `seconds`."""
    steps = round(seconds / world.dt)
    stride = 1 if fps is None else max(round(min(1 / fps, seconds) / world.dt), 1)
    return [min(stride, steps - taken) for taken in range(0, steps, stride)]


def forecasting_copy(world: World) -> World | None:
    """A copy to run ahead, with no callbacks. None if an `on_step` callback may drive the world."""
    core = world._core
    with core.lock:
        if any(listener[0] == "step" for listener in core.events.listeners):
            return None
        # What is the user's own is shared, since it may be large or impossible to copy.
        things = (*world.bodies, *core.non_bodies)
        shared = [getattr(thing, name, None) for thing in things for name in ("data", "look")]
        return copy.deepcopy(world, {id(value): value for value in shared})
