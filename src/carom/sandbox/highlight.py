"""Showing what is selected."""

from __future__ import annotations

import numpy as np

from carom import Body, Circle, Joint, Marker, Vec2
from carom.sandbox import picking, transform
from carom.sandbox.blueprint import Thing
from carom.sandbox.widgets import ACCENT
from carom.view import labels
from carom.view.canvas import Canvas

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
            pixels = box.topleft, box.topright, box.bottomright, box.bottomleft
            corners = np.array([canvas.camera.to_world(corner) for corner in pixels])
            canvas.lines(corners, np.roll(corners, 1, axis=0), 1.5, ACCENT)
