"""The scenes of `scenes` for Carom alone, built from arrays, so that they can be very large."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

import carom

from .engines import Array

GRAVITY = (0, -10)


@dataclass(frozen=True)
class Runner:
    world: carom.World

    def run(self, steps: int) -> None:
        for _ in range(steps):
            self.world.step()


def _world(gravity: tuple[float, float], options: dict[str, Any]) -> carom.World:
    return carom.World(gravity, **{"sleep": False, "threads": 1, **options})


def _lattice(n: int, columns: int, cell: float, radius: float, rng: np.random.Generator) -> Array:
    """Jittered points in rows from the origin; discs of `radius` there never overlap."""
    row, column = np.divmod(np.arange(n), columns)
    play = cell / 2 - radius
    return (np.column_stack([column, row]) + 0.5) * cell + rng.uniform(-play, play, (n, 2))


def ball_pit(n: int, rows: int | None = None, **options: Any) -> carom.World:
    """A square pit, or one as wide as it must be to hold its balls in so many `rows`."""
    rng, material = np.random.default_rng(0), carom.Material(friction=0.4)
    rows = rows or math.ceil(math.sqrt(n))
    columns = math.ceil(n / rows)
    world = _world(GRAVITY, options)
    world.add_walls((0, 0), (0.45 * columns, 0.45 * rows), material=material)
    places, radii = _lattice(n, columns, 0.45, 0.2, rng), rng.uniform(0.1, 0.2, n)
    world.add_bodies(carom.Circle(1), places, scales=radii, material=material)
    return world


def gas(n: int, **options: Any) -> carom.World:
    """Elastic balls at 10 m/s that cover a fifth of their room."""
    rng, material = np.random.default_rng(0), carom.Material(friction=0, restitution=1)
    ball, columns = carom.Circle(0.25, material=material), math.ceil(math.sqrt(n))
    side = math.sqrt(n * ball.area / 0.2)
    world = _world((0, 0), options)
    world.add_walls((0, 0), (side, side), material=material)
    headings = rng.uniform(0, math.tau, n)
    velocities = 10 * np.column_stack([np.cos(headings), np.sin(headings)])
    places = _lattice(n, columns, side / columns, ball.radius, rng)
    world.add_bodies(ball, places, velocities=velocities)
    return world


def pyramid(n: int, **options: Any) -> carom.World:
    """About `n` boxes of 1 m, about x = 0, on a floor four times as wide as their base."""
    base = math.isqrt(2 * n)
    world = _world(GRAVITY, options)
    world.add_body(carom.Box(4 * base, 2, (0, -1)), kind="static")
    places = [
        (i + (row - base + 1) / 2, row + 0.5) for row in range(base) for i in range(base - row)
    ]
    world.add_bodies(carom.Box(1, 1), places)
    return world
