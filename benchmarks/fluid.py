"""The time that fluid takes, and its known answers at full size."""

from __future__ import annotations

import math
from typing import Any, cast

import carom

from . import accuracy, engines, report, speed
from .accuracy.case import G
from .accuracy.fluids import SECTION, SPACING, tank

DEPTH = 5.0


class _Tank:
    """Water in a room, with the one method of an engine that timing needs."""

    def __init__(self, room: tuple[float, float], width: float, height: float) -> None:
        self.world = carom.World((0, -G), threads=1)
        self.count = len(tank(self.world, room, width, height))

    def run(self, steps: int) -> None:
        for _ in range(steps):
            self.world.step()


def _dam(size: int) -> _Tank:
    width = round(math.sqrt(size / 2) + 0.5) * SPACING
    return _Tank((5 * width, 4 * width), width, 2 * width)


def _pool(size: int) -> _Tank:
    width = math.ceil(size * SPACING / DEPTH) * SPACING
    return _Tank((width, DEPTH + 1), width, DEPTH)


def run(size: int, steps: int | None) -> None:
    pit = speed.BENCHMARKS["ball_pit"]
    scene = pit.build(size)
    steps = steps or scene.steps
    _dam(100).run(10)
    speed.warm_up("pyb2d3", pit, scene)

    dam, small, large = _dam(size), _pool(size), _pool(10 * size)
    peer, splash = speed.interleave([engines.load("pyb2d3")(scene), cast(Any, dam)], steps)
    few, many = speed.interleave(cast(Any, [small, large]), max(steps // 4, 1))
    per_particle = report.speedup(many / large.count, few / small.count)
    rows = [
        [f"`ball_pit` in pyb2d3, {len(scene.bodies):,} bodies", report.duration(peer), ""],
        [
            f"Dam break, {dam.count:,} particles",
            report.duration(splash),
            f"{report.speedup(splash, peer)}, against pyb2d3",
        ],
        [f"Water {DEPTH:g} m deep, {small.count:,} particles", report.duration(few), ""],
        [
            f"Water {DEPTH:g} m deep, {large.count:,} particles",
            report.duration(many),
            f"{per_particle}, for each particle, against the row above",
        ],
    ]
    print(report.table(["Scene", "Step", report.SPEEDUP], rows), end="\n\n", flush=True)
    answers = [[c.title, c.right, str(accuracy.judge(c, "carom"))] for c in SECTION.cases]
    print(report.table(["Case", "Right result", "carom"], answers))
    print(
        f"\nSteps of 1/60 s on one thread, at default settings and a spacing of {SPACING:g} m."
        f"\n\n{report.machine(['carom', 'pyb2d3'])}"
    )
