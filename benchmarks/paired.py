"""Run a scene in Carom and pyb2d3 in turns, timing every step and sampling the quality."""

from __future__ import annotations

import gc
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from carom import RunawayError

from . import engines, quality, report
from .engines import Engine
from .model import Scene
from .speed import SLICE, rounds

ENGINES = ("carom", "pyb2d3")
# A sample of quality costs as much as several steps, and evicts the engines from the caches. So
# samples are dense only at the start, when bodies land and overlap most.
EARLY, LATE_INTERVAL = 300, 50

HEADER = ("Mean step", "Worst step", "Mean overlap, mm", "Deepest, mm", "Joint gap, mm", "Escapes")
METHOD = (
    "Each pair is Carom / pyb2d3. One thread, thread CPU time, sleep off, in turns of"
    f" {SLICE} steps; the first\nstep is not counted. Overlap and the largest joint gap are"
    f" measured from the poses, every {SLICE} steps\nup to step {EARLY} and every"
    f" {LATE_INTERVAL} from then on. Escapes are counted after the last step."
)


@dataclass
class Result:
    """Of one engine, in seconds and metres."""

    times: list[float] = field(default_factory=list)
    total_overlap: float = 0.0
    contacts: int = 0
    deepest: float = 0.0
    joint_gap: float | None = None
    escapes: int = 0
    ran_away: bool = False

    @property
    def counted(self) -> list[float]:
        """The first step loads code and fills the broad phase, so it counts only if alone."""
        return self.times[1:] or self.times

    @property
    def mean_step(self) -> float:
        return sum(self.counted) / len(self.counted)

    @property
    def worst_step(self) -> float:
        return max(self.counted)

    @property
    def mean_overlap(self) -> float:
        return self.total_overlap / max(self.contacts, 1)


Results = dict[str, Result]


def _take_turn(engine: Engine, steps: range, result: Result) -> None:
    for step in steps:
        if engine.scene.control:
            engine.set_motor_speeds(engine.scene.control(step))
        start = time.thread_time()
        try:
            engine.step()
        except RunawayError:
            result.ran_away = True
        result.times.append(time.thread_time() - start)
        if result.ran_away:
            return


def measure(scene: Scene, budget: float, names: Sequence[str] = ENGINES) -> Results:
    """The run ends early at a `RunawayError`, or once an engine has used `budget` seconds."""
    runners = [engines.load(name)(scene) for name in names]
    results = [Result() for _ in names]
    overlaps = quality.overlap_meter(scene)
    gc.collect()  # so that no step pays for what building left
    for steps, order in rounds(len(runners), scene.steps):
        for i in order:
            _take_turn(runners[i], steps, results[i])
        ends = steps.stop == scene.steps or any(
            result.ran_away or sum(result.times) > budget for result in results
        )
        if not ends and steps.stop > EARLY and steps.stop % LATE_INTERVAL:
            continue
        for runner, result in zip(runners, results, strict=True):
            pose = runner.positions(), runner.angles()
            depths = overlaps(*pose)
            result.total_overlap += float(depths.sum())
            result.contacts += len(depths)
            result.deepest = float(np.max(depths, initial=result.deepest))
            if scene.joints:
                gaps = quality.joint_gaps(scene, *pose)
                result.joint_gap = float(np.max(gaps, initial=result.joint_gap or 0))
            result.escapes = quality.escapes(scene, pose[0])
        if ends:
            break
    return dict(zip(names, results, strict=True))


def cut_short(scene: Scene, results: Results) -> str:
    """Why and when the run ended early, or nothing if it did not."""
    taken = len(results["carom"].times)
    if results["carom"].ran_away:
        return f"`RunawayError` in step {taken:,}"
    return f"out of time after {taken:,} steps" if taken < scene.steps else ""


def row(title: str, scene: Scene, results: Results) -> list[str]:
    """The title, the speed as a ratio, and the columns of HEADER."""

    def millimetres(metres: float | None) -> str:
        return "–" if metres is None else report.figure(1000 * metres)

    def cells(result: Result) -> Iterable[str]:
        yield from map(report.duration, (result.mean_step, result.worst_step))
        yield from map(millimetres, (result.mean_overlap, result.deepest, result.joint_gap))
        yield str(result.escapes)

    ours, theirs = results.values()
    pairs = zip(cells(ours), cells(theirs), strict=True)
    note = cut_short(scene, results)
    return [
        f"{title} (**{note}**)" if note else title,
        report.speedup(ours.mean_step, theirs.mean_step),
        *("–" if pair == ("–", "–") else " / ".join(pair) for pair in pairs),
    ]


def table(subject: str, rows: Iterable[Sequence[str]]) -> str:
    return report.table([subject, report.SPEEDUP, *HEADER], rows)
