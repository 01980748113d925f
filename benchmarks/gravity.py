"""Mutual gravity against REBOUND: time per step, force error and energy error."""

from __future__ import annotations

from importlib.util import find_spec

import numpy as np

from . import nbody, report
from .speed import interleave

RUNNERS = {"carom": nbody.Carom, "rebound": nbody.Rebound}


def run(size: int, steps: int) -> None:
    if find_spec("rebound") is None:
        raise SystemExit("rebound is missing: pip install '.[bench]'")
    system = nbody.disc(max(size, 2))
    runners = [start(system) for start in RUNNERS.values()]
    interleave(runners, 2)
    times, rows = interleave(runners, steps), []
    for (name, start), seconds in zip(RUNNERS.items(), times, strict=True):
        forces = nbody.force_errors(start, system)
        rows.append(
            [
                name,
                report.duration(seconds),
                report.speedup(seconds, times[-1]),
                f"{np.median(forces):.3%} / {np.quantile(forces, 0.99):.3%}",
                f"{nbody.energy_errors(start, nbody.figure_eight(), 10_000).max():.2e}",
                f"{nbody.energy_errors(start, nbody.kepler(), 100_000).max():.2e}",
            ]
        )
    print(
        report.table(
            ["Engine", "Step", report.SPEEDUP, "Force error", "Figure eight", "Kepler"], rows
        )
    )
    print(
        f"\nA disc of {len(system.masses):,} bodies that do not collide, theta {nbody.THETA}, one"
        f" thread.\n{report.speedup_note('REBOUND')} Force error is median / 99th percentile."
        "\nThe orbits give the largest relative energy error, at 1,000 steps a period."
        f"\n\n{report.machine(RUNNERS)}"
    )
