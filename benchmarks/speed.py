"""Time per step, with the quality that it buys."""

from __future__ import annotations

import math
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from . import engines, quality, report, scenes
from .engines import Array, Engine
from .model import Scene

SLICE = 10  # steps that one engine takes before the next has its turn


@dataclass(frozen=True)
class Benchmark:
    build: Callable[[int], Scene]  # from a rough number of bodies
    size: int
    cell: float  # pymunk's fastest spatial-hash cell
    measure: str = ""  # "sag" or "energy", where the right answer is no change


BENCHMARKS = {
    "ball_pit": Benchmark(scenes.ball_pit, 10_000, 0.4),
    "gas": Benchmark(scenes.gas, 10_000, 1.5, "energy"),
    "pyramid": Benchmark(lambda n: scenes.pyramid(math.isqrt(2 * n)), 5_050, 2.0, "sag"),
    "tumbler": Benchmark(scenes.tumbler, 2_000, 1.0),
    "joint_grid": Benchmark(lambda n: scenes.joint_grid(max(2, math.isqrt(n))), 3_600, 1.0),
    "tiny": Benchmark(scenes.tiny, 50, 0.6),
}


def rounds(runners: int, steps: int) -> Iterator[tuple[range, list[int]]]:
    """The steps of each round, and the order in which the runners take their turns at them."""
    for turn, done in enumerate(range(0, steps, SLICE)):
        order = [(turn + offset) % runners for offset in range(runners)]
        yield range(done, min(done + SLICE, steps)), order


def interleave(runners: Sequence[Engine], steps: int) -> list[float]:
    """Mean seconds per step of each. They take turns, so a busy machine slows all alike."""
    totals = [0.0] * len(runners)
    for span, order in rounds(len(runners), steps):
        for i in order:
            start = time.perf_counter()
            runners[i].run(len(span))
            totals[i] += time.perf_counter() - start
    return [total / steps for total in totals]


def warm_up(name: str, benchmark: Benchmark, scene: Scene) -> None:
    """Load or compile, on throwaway worlds, whatever the scene will need."""
    adapter = engines.load(name)
    adapter(benchmark.build(300), cell=benchmark.cell).run(120)
    adapter(scene, cell=benchmark.cell).run(2)


def mean_and_worst(lengths: Array) -> str:
    if not len(lengths):
        return "–"
    return f"{report.figure(1000 * lengths.mean())} / {report.figure(1000 * lengths.max())}"


def _quality(engine: Engine, measure: str) -> list[str]:
    scene, positions, angles = engine.scene, engine.positions(), engine.angles()
    return [
        mean_and_worst(quality.overlaps(scene, positions, angles)),
        report.length(quality.sag(scene, positions)) if measure == "sag" else "–",
        f"{quality.energy_meter(engine)():.3%}" if measure == "energy" else "–",
        mean_and_worst(quality.joint_gaps(scene, positions, angles)) if scene.joints else "–",
        str(quality.outside(scene, positions, angles).sum()) if scene.room else "–",
    ]


def run(
    names: Sequence[str],
    engine_names: Sequence[str],
    size: int | None,
    steps: int | None,
    shuffle: bool,
    scale: float = 1.0,
) -> report.Times:
    rows, timed = [], {}
    for name in names:
        print(f"timing {name}", file=sys.stderr)
        benchmark = BENCHMARKS[name]
        scene = benchmark.build(max(1, round(scale * (size or benchmark.size))))
        scene = replace(scene.shuffled() if shuffle else scene, steps=steps or scene.steps)
        for engine in engine_names:
            warm_up(engine, benchmark, scene)
        runners = [engines.load(engine)(scene, cell=benchmark.cell) for engine in engine_names]
        times = dict(zip(engine_names, interleave(runners, scene.steps), strict=True))
        timed[name], best = times, engines.fastest_peer(times)
        title = f"`{name}`: {len(scene.bodies):,} bodies, {scene.steps:,} steps"
        for runner, (engine, seconds) in zip(runners, times.items(), strict=True):
            timing = [title, engine, report.duration(seconds), report.speedup(seconds, best)]
            rows.append(timing + _quality(runner, benchmark.measure))
            title = ""

    header = ["Scene", "Engine", "Step", report.SPEEDUP, "Overlap, mm", "Sag", "Energy"]
    print(report.table([*header, "Joint gap, mm", "Outside"], rows))
    print(
        f"\n{report.speedup_note()} Quality is"
        "\nthat of the last step; overlap and joint gap are mean / worst. One thread, sleep off,"
        f"\nbodies created in {'random' if shuffle else 'scene'} order."
        f"\n\n{report.machine(engine_names)}"
    )
    return timed
