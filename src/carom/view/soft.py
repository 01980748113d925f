"""Painting jelly, balloons, rope and cloth."""

from __future__ import annotations

from weakref import WeakKeyDictionary

import numpy as np

from carom import SoftBody, World
from carom.view import palette
from carom.view.canvas import Canvas
from carom.view.raster import Floats, Ints

_RIM_PIXELS, _PIN_PIXELS, _THREAD_PIXELS = 2.0, 7.0, 1.0
_FINEST_WEAVE = 6  # pixels between threads, below which they are not drawn
_PIN = (235, 240, 250, 255)

_numbers: WeakKeyDictionary[World, WeakKeyDictionary[SoftBody, int]] = WeakKeyDictionary()


def _color_of(world: World, body: SoftBody) -> palette.Color:
    if body.look is not None and body.look.color is not None:
        return palette.rgba(body.look.color)
    numbers = _numbers.setdefault(world, WeakKeyDictionary())
    if body not in numbers:
        numbers[body] = max(numbers.values(), default=-1) + 1
    return palette.DYNAMIC[-1 - numbers[body] % len(palette.DYNAMIC)]


def _toned(color: palette.Color, light: Floats | float, opacity: float = 1.0) -> Ints:
    """Colours from black, at a `light` of -1, to white at 1."""
    share, rgb = np.reshape(light, (-1, 1)), np.array(color[:3])
    toned = rgb + share * np.where(share > 0, 255 - rgb, rgb)
    return np.column_stack([toned, np.full(len(toned), color[3] * opacity)]).astype(np.int64)


def _doubled_areas(corners: Floats) -> Floats:
    ab, ac = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    areas: Floats = ab[:, 0] * ac[:, 1] - ab[:, 1] * ac[:, 0]
    return areas


def _fill(canvas: Canvas, corners: Floats, colors: Ints) -> None:
    areas = _doubled_areas(corners)
    corners = np.where(areas[:, None, None] < 0, corners[:, ::-1], corners)[areas != 0]
    colors = np.broadcast_to(colors, (len(areas), 4))[areas != 0]
    if len(corners):
        canvas.polygons(corners, np.full(len(corners), 3), colors, bare=True)


def _inside(ring: Floats) -> Floats:
    """Triangles that cover a balloon, however dented."""
    import shapely

    region = shapely.make_valid(shapely.Polygon(ring), method="structure", keep_collapsed=False)
    corners: Floats = shapely.get_coordinates(shapely.constrained_delaunay_triangles(region))
    return corners.reshape(-1, 4, 2)[:, :3]


def _paint_cloth(canvas: Canvas, body: SoftBody, points: Floats, color: palette.Color) -> None:
    """Gathered cloth is darker, which reads as folds."""
    corners = points[body.triangles]
    spread = np.minimum(np.abs(_doubled_areas(corners)) / body.spacing**2, 1.0)
    _fill(canvas, corners, _toned(color, 0.7 * spread - 0.85))
    if body.spacing * canvas.camera.scale > _FINEST_WEAVE:
        threads = points[body.links]
        canvas.lines(threads[:, 0], threads[:, 1], _THREAD_PIXELS, color)


def _paint_body(canvas: Canvas, body: SoftBody, color: palette.Color) -> None:
    points, width, light = body.interpolated_positions, _RIM_PIXELS, _toned(color, 0.35)
    if body.kind == "jelly":
        _fill(canvas, points[body.triangles], _toned(color, 0.0, 0.8))
    elif body.kind == "cloth":
        _paint_cloth(canvas, body, points, color)
    elif body.kind == "rope":
        width, light = max(width, body.thickness * canvas.camera.scale), _toned(color, 0.0)
    elif not body.torn:
        _fill(canvas, _inside(points), _toned(color, 0.0, 0.35))
        width = 1.5 * _RIM_PIXELS
    edges = points[body.edges]
    canvas.lines(edges[:, 0], edges[:, 1], width, light)
    if body.torn:
        crumbs = np.setdiff1d(np.arange(len(points)), body.links)
        canvas.dots(points[crumbs], 1.5 * width, light)
    if pins := list(body.pins):
        canvas.dots(points[pins], _PIN_PIXELS, _PIN)


def paint(canvas: Canvas, world: World) -> None:
    """Paint the world's soft bodies."""
    for body in world.soft_bodies:
        _paint_body(canvas, body, _color_of(world, body))
