"""The fading paths behind bodies whose `Look` has a trail."""

from __future__ import annotations

from weakref import WeakKeyDictionary

import numpy as np

from carom import World
from carom.view.bodies import arrays_of
from carom.view.canvas import Canvas
from carom.view.raster import Floats, Ints

_MAX_SAMPLES = 240  # a long trail is sampled more coarsely, so that its cost is bounded


class History:
    """Where the bodies with trails were each time the world was drawn."""

    def __init__(self) -> None:
        self.keys = np.empty(0, np.int64)
        self.times = np.empty(0)
        self.points = np.empty((0, 0, 2))  # by time, then body; NaN before a body existed

    def note(self, time: float, keys: Ints, points: Floats, seconds: float) -> None:
        """Add the present, and forget what is older than `seconds` or has been rewound."""
        if not np.array_equal(keys, self.keys):
            _, old, new = np.intersect1d(self.keys, keys, return_indices=True)
            carried = np.full((len(self.times), len(keys), 2), np.nan)
            carried[:, new] = self.points[:, old]
            self.keys, self.points = keys, carried
        keep = (time - seconds <= self.times) & (self.times <= time)
        if len(keep) and self.times[-1] == time and np.array_equal(self.points[-1], points):
            keep[-1] = False
        if len(keep) > 1 and self.times[-1] - self.times[-2] < seconds / _MAX_SAMPLES:
            keep[-1] = False
        self.times = np.append(self.times[keep], time)
        self.points = np.concatenate([self.points[keep], points[None]])


_histories: WeakKeyDictionary[World, History] = WeakKeyDictionary()


def paint(canvas: Canvas, world: World) -> None:
    """Extend each trail to its body, and draw it thinner and fainter with age."""
    arrays = arrays_of(world)
    trailed = np.flatnonzero(arrays.trails)
    if not len(trailed):
        _histories.pop(world, None)
        return
    seconds = arrays.trails[trailed]
    history = _histories.setdefault(world, History())
    present = world.bodies.interpolated_positions[trailed]
    history.note(world.time, arrays.keys[trailed], present, seconds.max())

    freshness = 1 - (world.time - history.times[1:, None]) / seconds
    starts, ends = history.points[:-1], history.points[1:]
    seen = (freshness > 0) & (np.abs(ends - starts).sum(axis=2) > 0)  # false for NaN too
    owners, freshness = trailed[np.nonzero(seen)[1]], freshness[seen]
    colors = arrays.colors[owners]
    colors[:, 3] = colors[:, 3] * 0.7 * freshness
    widths = np.clip(arrays.reaches[owners] * canvas.camera.scale * 0.5, 1.5, 4)
    canvas.lines(starts[seen], ends[seen], widths * (0.4 + 0.6 * freshness), colors)
