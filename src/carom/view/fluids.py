"""Draws each fluid as a surface, paler where it is fast."""

from __future__ import annotations

import numpy as np

from carom import World
from carom.view.canvas import Canvas
from carom.view.palette import Color, rgba

COLORS: tuple[Color, ...] = (
    (38, 132, 236, 255),
    (238, 178, 48, 255),
    (52, 194, 142, 255),
    (214, 84, 150, 255),
)
_WHITEST = 0.55
_FOAMING = 10.0  # metres a second at which it is half way there


def paint(canvas: Canvas, world: World) -> None:
    for index, fluid in enumerate(world.fluids):
        chosen = fluid.look.color if fluid.look else None
        color = COLORS[index % len(COLORS)] if chosen is None else rgba(chosen)
        velocities = fluid.velocities / (_FOAMING * world.units_per_meter)
        haste = np.einsum("ij,ij->i", velocities, velocities)
        whiteness = _WHITEST * haste / (1 + haste)
        canvas.liquid(fluid.interpolated_positions, fluid.spacing, color, whiteness)
