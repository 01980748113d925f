"""What one very heavy crate, dropped on the ball pit, costs and whether the walls hold."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from . import engines, quality, report
from .model import Body, Box, Scene
from .speed import BENCHMARKS, interleave, mean_and_worst, warm_up

MASS_RATIO = 1000  # to the mean ball
SIDE = 2.0
DROP = 5.0
SETTLING_STEPS = 300


def _crate(pit: Scene, surface: float) -> Body:
    ball = np.mean([quality.mass_and_inertia(body)[0] for body in pit.bodies[1:]])
    shape = Box(SIDE, SIDE, density=float(MASS_RATIO * ball / SIDE**2), friction=0.4)
    return Body((shape,), (0.0, min(surface + DROP, pit.room[1] / 2) - SIDE / 2))


def _row(name: str, pit: Scene, steps: int) -> tuple[float, list[str]]:
    """The seconds of a step with the crate, and the cells that no other engine bears on."""
    benchmark = BENCHMARKS["ball_pit"]
    warm_up(name, benchmark, pit)
    plain, loaded = (engines.load(name)(pit, cell=benchmark.cell) for _ in range(2))
    plain.run(SETTLING_STEPS)
    loaded.run(SETTLING_STEPS)
    crate = _crate(pit, float(np.percentile(loaded.positions()[1:, 1], 99)) + SIDE)
    loaded.add(crate)
    without, with_crate = interleave([plain, loaded], steps)

    scene = replace(pit, bodies=(*pit.bodies, crate))
    pose = loaded.positions(), loaded.angles()
    return with_crate, [
        name,
        report.duration(without),
        report.duration(with_crate),
        f"{without / with_crate:.0%}",
        str(quality.outside(pit, plain.positions(), plain.angles()).sum()),
        str(quality.outside(scene, *pose)[:-1].sum()),
        mean_and_worst(quality.overlaps(scene, *pose)),
    ]


def run(engine_names: Sequence[str], size: int | None, steps: int) -> None:
    benchmark = BENCHMARKS["ball_pit"]
    pit = benchmark.build(size or benchmark.size)
    header = [
        "Engine",
        "Step without",
        "Step with",
        "Speed kept",
        "Outside without",
        "Outside with",
    ]
    results = {name: _row(name, pit, steps) for name in engine_names}
    best = engines.fastest_peer({name: seconds for name, (seconds, _) in results.items()})
    rows = [[*cells, report.speedup(seconds, best)] for seconds, cells in results.values()]
    print(report.table([*header, "Overlap with, mm", report.SPEEDUP], rows))
    print(
        f"\n{len(pit.bodies) - 1:,} balls settle for {SETTLING_STEPS} steps. A {SIDE:g} m crate"
        f" of {MASS_RATIO:,} times a ball's mass is then\ndropped on them from up to {DROP:g} m,"
        f" and {steps} steps are timed, in turns with a pit that has no crate."
        "\nOutside counts the balls beyond a wall at the end; overlap is mean / worst."
        f"\n{report.speedup_note('the fastest peer with the crate')}"
        f"\n\n{report.machine(engine_names)}"
    )
