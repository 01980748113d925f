"""The grid, and what snaps to it."""

from __future__ import annotations

import math

import numpy as np

from carom import Body, Box, Circle, Vec2, World
from carom.view.camera import Camera
from carom.view.canvas import Canvas
from carom.view.extent import down_of
from carom.view.text import rendered
from carom.view.units import METER, round_up

_LEAST_SPACING = 8  # pixels between lines
_ANGLE_STEP = math.radians(5)
_SURFACE_REACH = 14  # pixels within which a body is set down on a surface
_STEEPEST = math.cos(math.radians(80))
_MINOR, _MAJOR, _AXIS = (26, 31, 45, 255), (37, 44, 63, 255), (56, 66, 92, 255)
_FIGURES = (110, 121, 148, 255)


def spacing(world: World, camera: Camera) -> float:
    """A round number of metres that suits the zoom, in world units."""
    return round_length(_LEAST_SPACING, world, camera)


def round_length(pixels: float, world: World, camera: Camera) -> float:
    """The first round number of metres that covers so many pixels, in world units."""
    return round_up(pixels / camera.scale / world.units_per_meter) * world.units_per_meter


def snap(value: float, step: float) -> float:
    """The nearest multiple of `step`, as it would be typed: 0.3, not 0.30000000000000004."""
    return float(f"{round(value / step) * step:.12g}") + 0.0


def snap_angle(angle: float) -> float:
    """The nearest multiple of five degrees."""
    return round(angle / _ANGLE_STEP) * _ANGLE_STEP


def set_down(body: Body, camera: Camera) -> bool:
    """Lay a box or a ball exactly on another body, if it is almost on one. Say if it was."""
    if len(body.shapes) != 1 or body.kind != "dynamic":
        return False
    world, shape = body.world, body.shapes[0]
    if (
        not isinstance(shape, Box | Circle)
        or any(shape.center)
        or (isinstance(shape, Box) and shape.angle)
    ):
        return False
    up = -down_of(world)
    reach, center = _SURFACE_REACH / camera.scale, body.position
    core = (shape.width, shape.height) if isinstance(shape, Box) else (0.0, 0.0)
    sides = [side + 2 * shape.radius for side in core]
    poses = []
    for ground in world.overlapping(Circle(math.hypot(*sides) / 2 + reach), center):
        for start, end, thickness in _edges(ground) if ground is not body else ():
            edge = end - start
            normal = Vec2(edge.y, -edge.x).normalized()
            if normal.dot(up) > _STEEPEST and 0 <= (center - start).dot(edge) <= edge.dot(edge):
                quarters = round((body.angle - edge.angle) / (math.pi / 2))
                gap = (center - start).dot(normal) - thickness - sides[1 - quarters % 2] / 2
                poses.append((abs(gap), center - normal * gap, edge.angle + quarters * math.pi / 2))
    if not poses or (pose := min(poses))[0] > reach:
        return False
    body.position = pose[1]
    if isinstance(shape, Box):
        body.angle = pose[2]
    return True


def _edges(body: Body) -> list[tuple[Vec2, Vec2, float]]:
    """The straight sides of a body's pieces, each with the outside on its right."""
    pieces = [piece for shape in body.shapes for piece in shape.pieces if len(piece.vertices) > 1]
    return [
        (body.to_world(vertices[index - 1]), body.to_world(end), radius)
        for vertices, radius in pieces
        for index, end in enumerate(vertices)
    ]


def paint(canvas: Canvas, world: World) -> None:
    """Paint the lines, with figures in metres along the axes."""
    camera = canvas.camera
    step = spacing(world, camera)
    low, high = np.sort([camera.to_world((0, 0)), camera.to_world(camera.size)], axis=0)
    numbers = [np.arange(math.ceil(a / step), b / step) for a, b in zip(low, high, strict=True)]
    for color, every in (_MINOR, 1), (_MAJOR, 10), (_AXIS, math.inf):
        for axis, lines in enumerate(numbers):
            for number in lines[np.fmod(lines, every) == 0].tolist():
                pixel = round(camera.to_screen((number * step,) * 2)[axis])
                canvas.fill(
                    (0, pixel, camera.size[0], 1) if axis else (pixel, 0, 1, camera.size[1]), color
                )
    for axis, lines in enumerate(numbers):
        for number in lines[lines % 10 == 0].tolist():
            x, y = camera.to_screen((0, number * step) if axis else (number * step, 0))
            figure = rendered(METER.text(number * step, world), _FIGURES, 10)
            canvas.blit(figure, figure.get_frect(topleft=(x + 3, y + 3)))
