"""Many rays through the settled ball pit, in one call and in a Python loop."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from . import engines, report
from .engines import Array
from .model import Scene
from .speed import BENCHMARKS

SETTLING_STEPS = 480
ROUNDS = 5
SAME_POINT = 1e-3

# A name, a call that is timed, and what turns its result into fractions.
Method = tuple[str, Callable[[], Any], Callable[[Any], Sequence[float]]]


def _settled(size: int | None) -> Scene:
    """The pit as Carom leaves it, so that every engine is asked about the same balls."""
    benchmark = BENCHMARKS["ball_pit"]
    pit = benchmark.build(size or benchmark.size)
    engine = engines.load("carom")(pit)
    engine.run(SETTLING_STEPS)
    places = zip(pit.bodies, engine.positions().tolist(), strict=True)
    return replace(pit, bodies=tuple(replace(body, position=tuple(at)) for body, at in places))


def _rays(pit: Scene, count: int) -> tuple[Array, Array]:
    """From anywhere in the room to anywhere, but never from within a ball: engines differ there."""
    rng, half = np.random.default_rng(0), np.array(pit.room) / 2
    world, starts = engines.load("carom")(pit).world, []
    while len(starts) < count:
        point = rng.uniform(-half, half)
        if not world.at_point(point):
            starts.append(point)
    return np.array(starts), rng.uniform(-half, half, (count, 2))


def _carom(pit: Scene, starts: Array, ends: Array) -> Iterator[Method]:
    world = engines.load("carom")(pit).world
    rays = list(zip(map(tuple, starts.tolist()), map(tuple, ends.tolist()), strict=True))
    yield "carom, raycast_many", lambda: world.raycast_many(starts, ends), lambda h: h.fractions
    yield (
        "carom, a loop",
        lambda: [world.raycast(start, end) for start, end in rays],
        lambda hits: [hit.fraction if hit else math.inf for hit in hits],
    )


def _pymunk(pit: Scene, starts: Array, ends: Array) -> Iterator[Method]:
    import pymunk

    rays = list(zip(map(tuple, starts.tolist()), map(tuple, ends.tolist()), strict=True))
    everything = pymunk.ShapeFilter()
    for index, cell in (("tree", None), ("spatial hash", BENCHMARKS["ball_pit"].cell)):
        cast = engines.load("pymunk")(pit, cell=cell).space.segment_query_first
        yield (
            f"pymunk, a loop, {index}",
            lambda cast=cast: [cast(start, end, 0, everything) for start, end in rays],
            lambda hits: [hit.alpha if hit else math.inf for hit in hits],
        )


def _pyb2d3(pit: Scene, starts: Array, ends: Array) -> Iterator[Method]:
    import pyb2d3

    world = engines.load("pyb2d3")(pit).world
    rays = [(pyb2d3.Vec2(*a), pyb2d3.Vec2(*b)) for a, b in zip(starts, ends - starts, strict=True)]
    yield (
        "pyb2d3, a loop",
        lambda: [world.cast_ray_closest(start, way) for start, way in rays],
        lambda hits: [hit.fraction if hit.hit else math.inf for hit in hits],
    )


METHODS = {"carom": _carom, "pymunk": _pymunk, "pyb2d3": _pyb2d3}


def run(engine_names: Sequence[str], size: int | None, count: int) -> None:
    pit = _settled(size)
    starts, ends = _rays(pit, count)
    methods = [method for name in engine_names for method in METHODS[name](pit, starts, ends)]
    fractions = [np.minimum(read(cast()), 1) for _, cast, read in methods]
    best = [math.inf] * len(methods)
    for _ in range(ROUNDS):
        for index, (_, cast, _) in enumerate(methods):
            start = time.perf_counter()
            cast()
            best[index] = min(best[index], time.perf_counter() - start)

    timed = zip(methods, best, strict=True)
    peer = min((t for (name, _, _), t in timed if name.startswith(engines.PEERS)), default=None)
    lengths = np.hypot(*(ends - starts).T)
    rows = [
        [
            name,
            report.duration(seconds),
            report.duration(seconds / count),
            report.speedup(seconds, peer),
            f"{(own < 1).mean():.1%}",
            f"{(abs(own - fractions[0]) * lengths < SAME_POINT).mean():.2%}",
        ]
        for (name, _, _), seconds, own in zip(methods, best, fractions, strict=True)
    ]
    print(
        report.table(["Method", "All rays", "One ray", report.SPEEDUP, "Hit", "Same point"], rows)
    )
    print(
        f"\n{count:,} rays between random points of a room in which {len(pit.bodies) - 1:,} balls"
        f" have settled; the best of {ROUNDS} turns.\n{report.speedup_note()}"
        f" A point is the same within {report.length(SAME_POINT)} of the first row's."
        f"\n\n{report.machine(engine_names)}"
    )
