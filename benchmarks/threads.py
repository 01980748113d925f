"""What a second thread gains, and whether it changes a bit of the result."""

from __future__ import annotations

import carom

from . import report, worlds
from .speed import BENCHMARKS, interleave

SCENES = {"pyramid": (worlds.pyramid, 300), "ball_pit": (worlds.ball_pit, 480)}  # and their steps


def _bits(world: carom.World) -> list[bytes]:
    bodies = world.bodies
    arrays = bodies.positions, bodies.angles, bodies.velocities, bodies.angular_velocities
    return [array.tobytes() for array in arrays]


def run(size: int | None, steps: int | None) -> None:
    rows = []
    for name, (build, usual_steps) in SCENES.items():
        count, length = size or BENCHMARKS[name].size, steps or usual_steps
        worlds.Runner(build(count, threads=2)).run(3)  # loads the kernels
        one, two = (worlds.Runner(build(count, threads=threads)) for threads in (1, 2))
        alone, helped = interleave([one, two], length)
        rows.append(
            [
                f"`{name}`: {len(one.world.bodies.dynamic):,} bodies, {length:,} steps",
                report.duration(alone),
                report.duration(helped),
                report.speedup(helped, alone),
                "yes" if _bits(one.world) == _bits(two.world) else "NO",
            ]
        )
    print(report.table(["Scene", "One thread", "Two threads", report.SPEEDUP, "Same bits"], rows))
    print(
        f"\n{report.speedup_note('one thread')} The two worlds step in turns, with sleep off."
        "\nThe bits are those of every pose and velocity after the last step."
        f"\n\n{report.machine(['carom'])}"
    )
