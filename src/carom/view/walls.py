"""The room: its thick walls are painted faintly with the bodies, and their faces here."""

from __future__ import annotations

from carom import World
from carom.view import palette
from carom.view.canvas import Canvas

_WIDTH = 3  # in pixels


def paint(canvas: Canvas, world: World) -> None:
    """Draw a line just outside the room along each wall that has no look of its own."""
    if (walls := world.walls) is None:
        return
    gap = _WIDTH / 2 / canvas.camera.scale
    (left, low), (right, high) = walls.corner - (gap, gap), walls.opposite - (-gap, -gap)
    top, bottom = (low, high) if world.y_down else (high, low)
    faces = {
        walls.left: ((left, top), (left, bottom)),
        walls.right: ((right, top), (right, bottom)),
        walls.top: ((left, top), (right, top)),
        walls.bottom: ((left, bottom), (right, bottom)),
    }
    if plain := [faces[wall] for wall in walls if wall.look is None]:
        starts, ends = zip(*plain, strict=True)
        canvas.lines(starts, ends, _WIDTH, palette.KINEMATIC)
