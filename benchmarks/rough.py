"""Speed and quality beside pyb2d3's, on mixed shapes, bouncy piles, motors and ragdolls."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import replace

from . import engines, paired, report
from .rough_scenes import SCENES

APART = ("walker",)  # in no mean
BUDGET = 40.0  # seconds of stepping, for one engine in one scene
LEAST_SCALE = 0.02  # below it, some scenes are empty


def ratios(times: report.Times) -> dict[str, float]:
    """Carom's speed over the fastest peer's, in the scenes that count towards a mean."""
    counted = (name for name in times if name not in APART)
    return {name: engines.fastest_peer(times[name]) / times[name]["carom"] for name in counted}


def run(names: Sequence[str], scale: float, steps: int | None) -> report.Times:
    if scale < LEAST_SCALE:
        sys.exit(f"these scenes need a scale of at least {LEAST_SCALE}")
    rows, times = {}, {}
    for name in names:
        print(f"timing {name}", file=sys.stderr)
        scene = SCENES[name](scale)
        scene = replace(scene, steps=steps or scene.steps)
        results = paired.measure(scene, BUDGET)
        times[name] = {engine: result.mean_step for engine, result in results.items()}
        count = sum(body.kind == "dynamic" for body in scene.bodies)
        rows[name] = paired.row(
            f"`{name}`: {count:,} bodies, {scene.steps:,} steps", scene, results
        )

    blocks = []
    if speeds := ratios(times):
        blocks += [paired.table("Scene", map(rows.pop, speeds)), report.summary(speeds, "pyb2d3")]
    if rows:
        blocks.append(paired.table("Not in the mean", rows.values()))
    notes = f"{report.speedup_note('pyb2d3')}\n{paired.METHOD}"
    print(*blocks, notes, report.machine(paired.ENGINES), sep="\n\n")
    return times
