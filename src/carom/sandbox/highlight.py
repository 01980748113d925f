"""Showing what is selected."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from carom import Body, Circle, Joint, Marker, Pool, SoftBody, Vec2, Wind
from carom.sandbox import picking, transform
from carom.sandbox.blueprint import Thing
from carom.sandbox.widgets import ACCENT
from carom.view import labels
from carom.view.canvas import Canvas
from carom.view.palette import Color
from carom.view.pieces import box_around

_MOST = 200  # outlines, since each is drawn by itself


def paint(canvas: Canvas, things: list[Thing]) -> None:
    """Outline what is selected."""
    pixel = 1 / canvas.camera.scale
    for thing in things[:_MOST]:
        if isinstance(thing, Body):
            low, high = transform.local_bounds(thing)
            place, angle = thing.interpolated_position, thing.interpolated_angle
            center, size = place + ((low + high) / 2).rotated(angle), high - low
            if len(thing.shapes) == 1 and isinstance(thing.shapes[0], Circle):
                canvas.rings([center], size.x / 2 + 4 * pixel, 1.5, ACCENT)
                continue
            x, y = size / 2 + Vec2(4, 4) * pixel
            corners = np.array(
                [center + Vec2(*c).rotated(angle) for c in ((x, y), (-x, y), (-x, -y), (x, -y))]
            )
            canvas.lines(corners, np.roll(corners, 1, axis=0), 1.5, ACCENT)
        elif isinstance(thing, Joint):
            path = picking.path_of(thing)
            canvas.lines(path[:-1], path[1:], 1.5, ACCENT)
            canvas.rings([path[0], path[-1]], 8 * pixel, 1.5, ACCENT)
        elif isinstance(thing, Marker):
            box = labels.outline(thing, canvas.camera).inflate(10, 6)
            paint_box(canvas, [canvas.camera.to_world(c) for c in (box.topleft, box.bottomright)])
        elif isinstance(thing, SoftBody):
            paint_box(canvas, thing.interpolated_positions)
        elif isinstance(thing, Pool | Wind) and thing.region is not None:
            middle, sides = np.reshape(box_around([thing.region]), (2, 2))
            paint_box(canvas, [middle - sides / 2, middle + sides / 2])


def paint_box(canvas: Canvas, points: ArrayLike, width: float = 1.5, color: Color = ACCENT) -> None:
    """Outline the upright box around some points."""
    (x0, y0), (x1, y1) = np.min(points, axis=0), np.max(points, axis=0)
    corners = [(x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0)]
    canvas.lines(corners[:-1], corners[1:], width, color)
