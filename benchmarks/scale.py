"""Time and memory of large worlds, of sleeping ones, and of endless adding and removing."""

from __future__ import annotations

import gc
import math
import multiprocessing
import sys
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.util import find_spec
from typing import TypeVar

import carom

from . import report, worlds
from .speed import interleave

T = TypeVar("T")

STEPS = 300
HUGE_STEPS = 10
MOST_SETTLING_STEPS = 3_000
CHURN = 100  # bodies added, and removed, in each step
LIFETIME = 10  # in steps
CHURN_STEPS = 100_000


def _apart(function: Callable[..., T], *arguments: object) -> T:
    """Call in a fresh process, where no memory that was freed earlier can hide new use."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def _resident() -> int:
    import psutil  # only this command needs it

    gc.collect()
    return psutil.Process().memory_info().rss


def _baseline() -> int:
    """The memory of the process with the kernels loaded."""
    worlds.Runner(worlds.gas(10)).run(2)
    return _resident()


def _cost(build: Callable[[int], carom.World], count: int, steps: int) -> tuple[float, int]:
    """The seconds of a step, and the bytes that the world holds after the last one."""
    before = _baseline()
    runner = worlds.Runner(build(count))
    (seconds,) = interleave([runner], steps)
    return seconds, _resident() - before


def _per_body(count: int, seconds: float, memory: int) -> list[str]:
    times = map(report.duration, (seconds, seconds / count))
    return [f"{count:,}", *times, report.memory(memory / count)]


def growth(size: int, steps: int | None) -> None:
    steps, counts, rows = steps or STEPS, (size, 10 * size), []
    pit = partial(worlds.ball_pit, rows=math.isqrt(size))
    for name, build in (("gas", worlds.gas), ("ball_pit", pit)):
        worlds.Runner(build(size)).run(2)  # loads the kernels
        times = interleave([worlds.Runner(build(count)) for count in counts], steps)
        for count, seconds in zip(counts, times, strict=True):
            _, memory = _apart(_cost, build, count, steps)
            speedup = report.speedup(seconds / count, times[0] / size)
            rows.append([f"`{name}`", *_per_body(count, seconds, memory), speedup])
    header = ["Scene", "Bodies", "Step", "Time a body", "Memory a body", report.SPEEDUP]
    print(report.table(header, rows))
    print(
        f"\n{report.speedup_note('the smaller world, body for body')} The two take {steps:,} steps"
        "\nin turns. The larger pit is wider, and as deep."
    )


def huge(size: int, steps: int | None) -> None:
    count, steps = 100 * size, min(steps or HUGE_STEPS, HUGE_STEPS)
    row = ["`gas`", *_per_body(count, *_apart(_cost, worlds.gas, count, steps))]
    print(report.table(["Scene", "Bodies", "Step", "Time a body", "Memory a body"], [row]))
    print(f"\nThe mean of the first {steps} steps, in which the tables still grow.")


def asleep(size: int, steps: int | None) -> None:
    piles = [worlds.Runner(worlds.pyramid(size, sleep=sleep)) for sleep in (False, True)]
    for _ in range(0, MOST_SETTLING_STEPS, 10):
        interleave(piles, 10)
        if piles[1].world.bodies.dynamic.asleep.all():
            break
    beside = (1.5 * math.isqrt(2 * size), 5)
    for pile in piles:
        pile.world.add_body(
            carom.Circle(0.25), position=beside, material=carom.Material(restitution=1)
        )
    times = interleave(piles, steps or STEPS)
    rows = [
        [
            f"{pile.world.bodies.dynamic.asleep.sum():,}",
            f"{pile.world.stats.awake:,}",
            report.duration(seconds),
            report.speedup(seconds, times[0]),
        ]
        for pile, seconds in zip(piles, times, strict=True)
    ]
    print(report.table(["Asleep", "Awake", "Step", report.SPEEDUP], rows))
    print(
        f"\n{report.speedup_note('the first row')} A ball bounces beside a settled `pyramid`,"
        "\nwith sleep off and on."
    )


class Rain:
    """Rows of balls fall on a floor, and each is removed `LIFETIME` steps after it was added."""

    def __init__(self) -> None:
        self.world = carom.World(worlds.GRAVITY, sleep=False, threads=1)
        self.world.add_walls((0, 0), (CHURN * 6, 10))
        self.rows: deque[carom.Bodies] = deque()
        self.added = 0

    def run(self, steps: int) -> None:
        for _ in range(steps):
            shift = 0.25 + 0.45 * (self.added % (LIFETIME + 1))  # clear of the living rows
            places = [(6 * column + shift, 0.5) for column in range(CHURN)]
            self.rows.append(self.world.add_bodies(carom.Circle(0.2), places, velocities=(0, -3)))
            self.added += 1
            if len(self.rows) > LIFETIME:
                self.world.remove(self.rows.popleft())
            self.world.step()


def _rain(steps: int) -> list[list[str]]:
    before, rain, rows = _baseline(), Rain(), []
    rain.run(2 * LIFETIME)
    window = max(min(steps // 10, 1_000), 1)
    for start in (0, steps - window):
        rain.run(2 * LIFETIME + start - rain.added)
        began = time.perf_counter()
        rain.run(window)
        seconds = (time.perf_counter() - began) / window
        rows.append(
            [
                f"{start + 1:,} to {start + window:,}",
                f"{len(rain.world.bodies.dynamic):,}",
                report.duration(seconds),
                report.memory(_resident() - before),
            ]
        )
    return rows


def churn(_size: int, steps: int | None) -> None:
    rows = _apart(_rain, max(steps or CHURN_STEPS, 2))
    print(report.table(["Steps", "Bodies", "Add, remove and step", "Memory"], rows))
    print(f"\n{CHURN} balls are added in every step, and removed {LIFETIME} steps later.")


PARTS = {"growth": growth, "huge": huge, "asleep": asleep, "churn": churn}


def run(names: Sequence[str], size: int, steps: int | None) -> None:
    if find_spec("psutil") is None:
        raise SystemExit("psutil is missing: pip install '.[bench]'")
    for name in names:
        print(f"timing {name}", file=sys.stderr)
        PARTS[name](size, steps)
        print(flush=True)
    print(
        "One thread. Memory is what a fresh process gains in resident size, Python objects and all."
        f"\n\n{report.machine(['carom'])}"
    )
