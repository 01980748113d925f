"""The cost of calls from Python: reading a position, and adding bodies singly and in bulk."""

from __future__ import annotations

import gc
import math
import time
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import engines, report
from .model import Vec

ROUNDS = 7
RADIUS = 0.25


class Carom:
    def __init__(self) -> None:
        import carom

        self.carom, self.world = carom, carom.World()

    def add_each(self, places: list[Vec]) -> list[Any]:
        add_body, circle = self.world.add_body, self.carom.Circle(RADIUS)
        return [add_body(circle, position=place) for place in places]

    def add_all(self, places: engines.Array) -> Any:
        return self.world.add_bodies(self.carom.Circle(RADIUS), places)


class Pymunk:
    def __init__(self) -> None:
        import pymunk

        self.pymunk, self.space = pymunk, pymunk.Space()

    def add_each(self, places: list[Vec]) -> list[Any]:
        pymunk, bodies = self.pymunk, []
        for place in places:
            body = pymunk.Body()
            body.position = place
            shape = pymunk.Circle(body, RADIUS)
            shape.density = 1
            self.space.add(body, shape)
            bodies.append(body)
        return bodies


class Pyb2d3:
    def __init__(self) -> None:
        import pyb2d3

        self.b2, self.world = pyb2d3, pyb2d3.World()

    def add_each(self, places: list[Vec]) -> list[Any]:
        b2, bodies = self.b2, []
        body_def, shape_def = b2.body_def(type=b2.BodyType.DYNAMIC), b2.shape_def(density=1)
        circle = b2.circle((0, 0), RADIUS)
        for place in places:
            body_def.position = place
            body = self.world.create_body_from_def(body_def)
            body.create_shape(shape_def, circle)
            bodies.append(body)
        return bodies


MAKERS = {"carom": Carom, "pymunk": Pymunk, "pyb2d3": Pyb2d3}


def _round(name: str, places: list[Vec]) -> tuple[float, float, float]:
    """Seconds to read one position, to add one body, and to add all by the fastest way."""
    maker = MAKERS[name]()
    gc.collect()  # or this engine would pay for the last one's world
    start = time.perf_counter()
    bodies = maker.add_each(places)
    added = time.perf_counter()
    for body in bodies:
        body.position  # noqa: B018
    read = time.perf_counter() - added
    singly = together = added - start
    if name == "carom":
        fresh, array = Carom(), np.array(places)
        start = time.perf_counter()
        fresh.add_all(array)
        together = time.perf_counter() - start
    return read / len(places), singly / len(places), together


def run(engine_names: Sequence[str], size: int) -> None:
    columns = math.isqrt(size)
    places = [(float(i % columns), float(i // columns)) for i in range(size)]
    rounds = defaultdict(list)
    for _ in range(ROUNDS):
        for name in engine_names:
            rounds[name].append(_round(name, places))

    rows = []
    for index, call in enumerate(("`body.position`", "`add_body`", f"`add_bodies` of {size:,}")):
        times = {name: min(times[index] for times in rounds[name]) for name in engine_names}
        speedup = report.speedup(times.get("carom"), engines.fastest_peer(times))
        rows.append([call, *map(report.duration, times.values()), speedup])
    print(report.table(["Call", *engine_names, report.SPEEDUP], rows))
    print(
        f"\n{report.speedup_note()} The best of {ROUNDS} turns over {size:,} balls."
        "\nThe peers have no bulk call, so they loop. Carom and pyb2d3 reuse one shape;"
        "\npymunk needs one for each body."
        f"\n\n{report.machine(engine_names)}"
    )
