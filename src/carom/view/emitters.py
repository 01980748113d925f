"""Emitters' particles, as discs whose colour and size change with age."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np

from carom import World
from carom.view import palette
from carom.view.canvas import Canvas
from carom.view.raster import Ints

_SHADES = 256


@lru_cache(maxsize=256)
def _gradient(color: Any) -> Ints:
    """The RGBA of an emitter's colour, or colours, through a lifetime."""
    single = isinstance(color, str) or isinstance(color[0], int)
    stops = np.array([palette.rgba(stop) for stop in ([color] if single else color)])
    shares, marks = np.linspace(0, 1, _SHADES), np.linspace(0, 1, len(stops))
    channels = [np.interp(shares, marks, channel) for channel in stops.T]
    return np.column_stack(channels).round().astype(np.int64)


def paint(canvas: Canvas, world: World) -> None:
    """Paint the particles of every emitter, the youngest on top."""
    for emitter in world.emitters:
        if emitter.count:
            shades = (emitter.progress * _SHADES).astype(np.int64)
            colors = _gradient(emitter.color).take(shades, axis=0, mode="clip")
            widths = emitter.sizes * canvas.camera.scale
            colors[widths == 0] = 0
            canvas.dots(emitter.positions, widths, colors)
