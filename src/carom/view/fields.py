"""Fields: pools as water, other regions as a tint, and what pushes as a grid of arrows."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from carom import Attractor, Body, Drag, Jitter, Pool, Shape, Tabletop, Vec2, Wind, World
from carom.view.canvas import Canvas
from carom.view.palette import Color, faded
from carom.view.pieces import Pieces, box_around, sort_pieces
from carom.view.raster import Floats

WATER: Color = (52, 140, 235, 110)
_COLORS: dict[type, Color] = {
    Wind: (170, 225, 235, 255),
    Drag: (80, 190, 200, 255),
    Attractor: (200, 160, 255, 255),
    Tabletop: (150, 205, 140, 255),
    Jitter: (255, 200, 110, 255),
}
_TINT, _INK = 34, 170  # opacities
_SPACING, _ARROW = 48, 22  # in pixels


@lru_cache(maxsize=256)
def _pieces(region: Shape) -> tuple[Pieces, ...]:
    return sort_pieces([(0, [region])])


def _fill(canvas: Canvas, region: Shape, color: Color) -> None:
    circles, capsules, polygons, _ = _pieces(region)
    unmoved = np.zeros((1, 2)), np.zeros(1)
    if polygons:
        canvas.polygons(polygons.place(*unmoved), polygons.counts, color, polygons.partial)
    if capsules:
        tips = capsules.place(*unmoved)
        canvas.lines(tips[::2], tips[1::2], 2 * capsules.radii * canvas.camera.scale, color)
    if circles:
        canvas.dots(circles.place(*unmoved), 2 * circles.radii * canvas.camera.scale, color)


def within(region: Shape, points: Floats) -> NDArray[np.bool_]:
    """Which of some points lie in a region."""
    inside = np.zeros(len(points), bool)
    for vertices, radius in region.pieces:
        corners = np.array(vertices)
        edges, offsets = np.roll(corners, -1, axis=0) - corners, points[:, None] - corners
        for edge, offset in zip(edges, offsets.swapaxes(0, 1), strict=True) if radius else ():
            along = np.clip(offset @ edge / (edge @ edge or 1), 0, 1)
            inside |= np.hypot(*(offset - along[:, None] * edge).T) <= radius
        if len(corners) > 2:
            inside |= (edges[:, 0] * offsets[..., 1] >= edges[:, 1] * offsets[..., 0]).all(axis=1)
    return inside


def _grid(canvas: Canvas, region: Shape | None) -> Floats:
    """Evenly spaced points of a region that are in view. A small region has one at its middle."""
    camera = canvas.camera
    spacing, anchor = _SPACING / camera.scale, box_around([region])[:2] if region else (0.0, 0.0)
    axes = []
    for middle, fixed, pixels in zip(camera.center, anchor, camera.size, strict=True):
        half = pixels // (2 * _SPACING) + 2
        axes.append(middle - (middle - fixed) % spacing + spacing * np.arange(-half, half + 1))
    points = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
    return points if region is None else points[within(region, points)]


def _stream(canvas: Canvas, region: Shape | None, direction: Vec2, color: Color) -> None:
    if any(direction):
        points = _grid(canvas, region)
        arrow = np.array(direction.with_length(_ARROW / canvas.camera.scale))
        canvas.arrows(points - arrow / 2, np.broadcast_to(arrow, points.shape), faded(color, _INK))


def _attractor(canvas: Canvas, field: Attractor, color: Color) -> None:
    """Arrows shrink as 1 / r, since by 1 / r² few could be seen."""
    center, scale = field.position, canvas.camera.scale
    if isinstance(center, Body):
        center = center.center_of_mass
    points = _grid(canvas, field.region)
    offsets = np.array(center) - points
    pixels = np.maximum(np.hypot(*offsets.T) * scale, 1e-9)[:, None]
    lengths = _ARROW * np.minimum(2 * _SPACING / pixels, 1) * (pixels > _ARROW)
    arrows = offsets * lengths / pixels * np.sign(field.strength)
    canvas.arrows(points - arrows / 2, arrows, faded(color, _INK))
    canvas.rings([center], 5 / scale, 2, color)


def paint(canvas: Canvas, world: World) -> None:
    """Paint what lies behind the bodies."""
    for field in world.fields:
        if not isinstance(field, Wind | Drag | Attractor | Jitter | Tabletop):
            continue
        color = next(color for kind, color in _COLORS.items() if isinstance(field, kind))
        if field.region is not None:
            _fill(canvas, field.region, faded(color, _TINT))
        if isinstance(field, Attractor):
            _attractor(canvas, field, color)
        elif isinstance(field, Wind | Drag):
            direction = field.force if isinstance(field, Wind) else field.flow
            _stream(canvas, field.region, direction, color)


def paint_pools(canvas: Canvas, world: World) -> None:
    """Paint water in front of the bodies, so that what is under it looks so."""
    for field in world.fields:
        if isinstance(field, Pool):
            _fill(canvas, field.region, WATER)
            _stream(canvas, field.region, field.flow, _COLORS[Wind])
