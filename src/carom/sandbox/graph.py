"""A quantity against time, sampled at every step, and what can be read from it."""

from __future__ import annotations

import csv
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from carom import Body, Joint, World
from carom.sandbox.quantities import Quantity
from carom.view.raster import Floats
from carom.writing import replacing

MAX_GRAPHS = 3
MAX_SUBJECTS = 4
MAX_SAMPLES = 20_000  # beyond this the oldest go
_FADED = 0.03  # of its range: a wave that has died down to this is no longer timed
_REGULAR = 0.05  # how far cycles may differ in length and still have a period


class Graph:
    """One quantity of some bodies, of some joints, or with no subjects, of the world."""

    def __init__(
        self, quantity: Quantity, subjects: Sequence[Body | Joint], names: Sequence[str]
    ) -> None:
        self.quantity, self.subjects, self.names = quantity, list(subjects), list(names)
        self.samples: Floats = np.empty((0, 1 + len(names)))  # the time, then each reading, in SI
        self.span: tuple[float, float] | None = None  # the times between which it is being read

    def sample(self, world: World, live: Callable[[Any], Any], stepped: bool) -> None:
        """Read the world. What was read at this time or later was rewound, and is forgotten."""
        quantity, scale = self.quantity, self.quantity.unit.per_world_unit(world)
        subjects = [live(subject) for subject in self.subjects] or [world]
        known = stepped or not quantity.of_step
        row = [quantity.read(s) * scale if known and s is not None else math.nan for s in subjects]
        earlier = self.samples[: np.searchsorted(self.samples[:, 0], world.time)]
        self.samples = np.vstack([earlier[1 - MAX_SAMPLES :], [world.time, *row]])

    def curves(self) -> tuple[Floats, dict[str, Floats]]:
        """The times, and the values by name. A value that is not known is NaN."""
        times, values = self.samples[:, 0], self.samples[:, 1:]
        values = np.where(np.isfinite(values), values, np.nan)
        if self.quantity.is_rate:
            times, values = times[1:], np.diff(values, axis=0) / np.diff(times)[:, None]
        curves = dict(zip(self.names, values.T, strict=True))
        if self.quantity.adds and len(curves) > 1:
            curves["all together"] = np.nansum(values, axis=1)
        return times, curves

    def write_csv(self, path: Path) -> None:
        """Write a row for each sample, with the units in the heading."""
        (times, curves), (title, unit, *_) = self.curves(), self.quantity
        # With a BOM, Excel reads the units' symbols rightly.
        with replacing(path) as draft, draft.open("w", newline="", encoding="utf-8-sig") as file:
            writer = csv.writer(file)
            writer.writerow(
                ["Time (s)", *(f"{title} of {name} ({unit.symbol})" for name in curves)]
            )
            for row in zip(times, *curves.values(), strict=True):
                writer.writerow("" if math.isnan(value) else f"{value:.10g}" for value in row)


def period(times: Floats, values: Floats) -> float | None:
    """The mean time between upward crossings of the middle, if they come regularly."""
    known = ~np.isnan(values)
    times, values = times[known], values[known]
    if len(values) < 3 or np.ptp(values) < 1e-3 * max(np.abs(values).max(), 1e-3):  # rounding
        return None
    heights = values - _middle(values)
    heights = heights[: np.flatnonzero(np.abs(heights) > _FADED * np.ptp(values))[-1] + 1]
    before = np.flatnonzero((heights[:-1] < 0) & (heights[1:] >= 0))
    shares = heights[before] / (heights[before] - heights[before + 1])
    cycles = np.diff(times[before] + shares * (times[before + 1] - times[before]))
    if not len(cycles) or np.ptp(cycles) > _REGULAR * cycles.mean():
        return None
    return float(cycles.mean())


def _middle(values: Floats) -> float:
    """What a wave swings about. If it is damped, that is not halfway between its extremes."""
    rising = np.diff(values) > 0
    turns = values[1:-1][rising[:-1] != rising[1:]]
    if len(turns) >= 3 and np.abs(np.diff(turns[:3])).min() > 2 * _FADED * np.ptp(values):
        a, b, c = turns[:3].tolist()
        return float(c - (c - b) ** 2 / (a - 2 * b + c))  # Aitken's limit of a geometric series
    return float(values.min() + values.max()) / 2
