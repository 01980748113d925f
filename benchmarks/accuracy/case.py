"""What a known-answer case is, and the pieces that cases are built from."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..engines import Array, Engine
from ..model import Body, Box, Circle, Vec

G = 10.0
DT = 1 / 60
WEIGHTLESS = (0.0, 0.0)
ELASTIC = {"restitution": 1.0, "friction": 0.0}

Start = Callable[..., Engine]  # takes a Scene and the options of Engine


@dataclass(frozen=True)
class Result:
    text: str
    passed: bool  # write the test as `error < limit`, so that NaN fails
    curve: tuple[Array, Array] | None = None  # x and y for the case's plot


@dataclass(frozen=True)
class Plot:
    name: str  # of the file, after "accuracy-"
    x_label: str
    y_label: str
    exact: float | dict[float, float]  # the right y, drawn as a level line; or measured points


@dataclass(frozen=True, eq=False)  # a key by identity, as its plot may hold a dict
class Case:
    title: str
    right: str
    measure: Callable[[Start], Result]
    plot: Plot | None = None


@dataclass(frozen=True)
class Section:
    """One table of the report; `@section.case(...)` adds a row."""

    title: str
    cases: list[Case] = field(default_factory=list)

    def case(self, title: str, right: str, plot: Plot | None = None) -> Callable[..., Any]:
        def register(measure: Callable[[Start], Result]) -> Callable[[Start], Result]:
            self.cases.append(Case(title, right, measure, plot))
            return measure

        return register


def floor(width: float = 200, angle: float = 0, at: Vec = (0, 0), **material: float) -> Body:
    """A static slab whose top passes through `at`."""
    return Body((Box(width, 1, (0, -0.5), **material),), at, "static", angle)


def ball(at: Vec, radius: float = 0.5, velocity: Vec = (0, 0), **material: float) -> Body:
    return Body((Circle(radius, **material),), at, velocity=velocity)


def box(at: Vec, velocity: Vec = (0, 0), angle: float = 0, **material: float) -> Body:
    return Body((Box(1, 1, **material),), at, angle=angle, velocity=velocity)


def advance(engine: Engine, seconds: float) -> Engine:
    engine.run(round(seconds / engine.scene.dt))
    return engine


def track(engine: Engine, seconds: float, read: Callable[[], Any] | None = None) -> Array:
    """What `read()` gives after each step; by default, the positions."""
    read, values = read or engine.positions, []
    for _ in range(round(seconds / engine.scene.dt)):
        engine.step()
        values.append(read())
    return np.array(values)


def apexes(heights: Array) -> Array:
    """The local maxima of sampled heights; each is at most g·dt²/8 = 0.35 mm too low."""
    inner = heights[1:-1]
    return inner[(inner > heights[:-2]) & (inner >= heights[2:])]
