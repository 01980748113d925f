"""A step of many emitter particles, against a step of `tumbler` in pyb2d3."""

from __future__ import annotations

import math
from importlib.util import find_spec

from . import engines, report, speed

LIFETIME = 3


class Fountain:
    """A steady fountain in a room with some pegs, run until births and deaths balance."""

    def __init__(self, count: int, fields: bool, bounce: float | None) -> None:
        import carom

        self.world = world = carom.World(sleep=False, threads=1)
        world.add_walls((-20, 0), (20, 20))
        world.add_bodies(carom.Circle(0.5), [(x, 4) for x in range(-9, 10, 2)], kind="static")
        if fields:
            world.add(carom.Wind((1, 0)))
            world.add(carom.Drag(quadratic=0.01))
        jet = {"direction": math.pi / 2, "spread": 1, "bounce": bounce}
        self.emitter = world.add(carom.Emitter((0, 6), count / LIFETIME, LIFETIME, (6, 12), **jet))
        self.run(round(LIFETIME / world.dt))

    def run(self, steps: int) -> None:
        for _ in range(steps):
            self.world.step()


def run(size: int, steps: int | None) -> None:
    if find_spec("pyb2d3") is None:
        raise SystemExit("pyb2d3 is missing: pip install '.[bench]'")
    benchmark = speed.BENCHMARKS["tumbler"]
    scene = benchmark.build(benchmark.size)
    fountains = {
        "gravity": Fountain(size, False, None),
        "gravity, wind and drag": Fountain(size, True, None),
        "gravity, bouncing": Fountain(size, False, 0.5),
        "gravity, wind and drag, bouncing": Fountain(size, True, 0.5),
    }
    runners = [*fountains.values(), engines.load("pyb2d3")(scene)]
    times = speed.interleave(runners, steps or scene.steps)
    titles = [f"carom: {f.emitter.count:,} particles; {name}" for name, f in fountains.items()]
    titles.append(f"pyb2d3: `tumbler`, {len(scene.bodies):,} bodies")
    rows = [
        [title, report.duration(seconds), report.speedup(seconds, times[-1])]
        for title, seconds in zip(titles, times, strict=True)
    ]
    print(report.table(["Scene", "Step", report.SPEEDUP], rows))
    print(f"\n{report.speedup_note('pyb2d3')} One thread.\n\n{report.machine(['carom', 'pyb2d3'])}")
