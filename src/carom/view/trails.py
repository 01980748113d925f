"""The fading paths behind bodies whose `Look` has a trail."""

from __future__ import annotations

from weakref import WeakKeyDictionary

import numpy as np

from carom import World
from carom.view.bodies import arrays_of
from carom.view.canvas import Canvas
from carom.view.raster import Ints

_MAX_SAMPLES = 240  # a longer trail is thinned out, so that its cost is bounded
_MARGIN = 1.5  # for a body that was faster between two frames than at either
_SAMPLE = np.dtype(
    [("drawn", "f8", 2), ("position", "f8", 2), ("speed", "f8"), ("teleports", "f8")]
)


class History:
    """Where the bodies with trails were each time the world was drawn."""

    def __init__(self) -> None:
        self.keys = np.empty(0, np.int64)
        self.times = np.empty(0)
        self.samples = np.empty((0, 0), _SAMPLE)  # by time, then body; NaN before a body existed

    def note(self, world: World, trailed: Ints, seconds: float) -> None:
        """Add the present, and forget what is older than `seconds` or has been rewound."""
        arrays, time = arrays_of(world), world.time
        self._track(arrays.keys[trailed])
        recent = (time - seconds <= self.times) & (self.times <= time)
        times, samples = self.times[recent], self.samples[recent]
        now = np.zeros(len(trailed), _SAMPLE)
        now["drawn"] = world.bodies.interpolated_positions[trailed]
        now["position"] = world.bodies.positions[trailed]
        now["speed"] = np.hypot(*world.bodies.velocities[trailed].T)
        if len(times):
            last, elapsed = samples[-1], time - times[-1]
            # A body has teleported if it is farther away than its speed and size can explain.
            fastest = np.maximum(now["speed"], last["speed"]) + world.gravity.length * elapsed
            distances = np.hypot(*(now["position"] - last["position"]).T)
            jumped = distances > _MARGIN * fastest * elapsed + 2 * arrays.reaches[trailed]
            now["teleports"] = np.nan_to_num(last["teleports"]) + jumped
            if not elapsed and np.array_equal(now["drawn"], last["drawn"]):
                times, samples = times[:-1], samples[:-1]
            elif len(times) >= _MAX_SAMPLES:
                densest = 1 + np.argmin(times[2:] - times[:-2])
                times, samples = np.delete(times, densest), np.delete(samples, densest, axis=0)
        self.times, self.samples = np.append(times, time), np.concatenate([samples, now[None]])

    def _track(self, keys: Ints) -> None:
        if not np.array_equal(keys, self.keys):
            _, old, new = np.intersect1d(self.keys, keys, return_indices=True)
            carried = np.full((len(self.times), len(keys)), np.nan, _SAMPLE)
            carried[:, new] = self.samples[:, old]
            self.keys, self.samples = keys, carried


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
    history.note(world, trailed, seconds.max())

    freshness = 1 - (world.time - history.times[1:, None]) / seconds
    points, teleports = history.samples["drawn"], history.samples["teleports"]
    starts, ends = points[:-1], points[1:]
    joined = teleports[:-1] == teleports[1:]  # false for NaN too
    seen = joined & (freshness > 0) & (starts != ends).any(axis=2)
    owners, freshness = trailed[np.nonzero(seen)[1]], freshness[seen]
    colors = arrays.colors[owners]
    colors[:, 3] = colors[:, 3] * 0.7 * freshness
    widths = np.clip(arrays.reaches[owners] * canvas.camera.scale * 0.5, 1.5, 4)
    canvas.lines(starts[seen], ends[seen], widths * (0.4 + 0.6 * freshness), colors)
