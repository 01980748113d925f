"""The geometry of objects and tiles, before it becomes shapes."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from carom.formats import limits
from carom.formats.node import Node
from carom.formats.tiled.tilesets import FLIP_DIAGONAL, FLIP_X, FLIP_Y, Tile
from carom.geometry import rings
from carom.geometry.shapes import Box, Capsule, Chain, Circle, Polygon, Segment, Shape
from carom.geometry.vec2 import Vec2

_ELLIPSE_CORNERS = 32
_FARTHEST = 1e9
GRID = 2.0**-12
"""Corners are rounded to this part of a pixel, so that edges that should meet do."""


class Geometry(NamedTuple):
    """An "area" within points, a "line" through them, or all that is within a radius of them."""

    kind: str
    points: NDArray[np.float64]
    radius: float = 0.0

    def mapped(self, matrix: ArrayLike = ((1, 0), (0, 1)), shift: ArrayLike = (0, 0)) -> "Geometry":
        """Stretching a round geometry unevenly makes it an area."""
        linear = np.asarray(matrix, float)
        across, down = np.hypot(*linear)
        if self.kind == "round" and not math.isclose(across, down):
            hull = shapely.MultiPoint(self.points).convex_hull
            outline = hull.buffer(self.radius, quad_segs=_ELLIPSE_CORNERS // 4)
            return Geometry("area", shapely.get_coordinates(outline)[:-1]).mapped(linear, shift)
        return Geometry(self.kind, self.points @ linear.T + shift, float(self.radius * across))


def pixels(owner: Node, key: str, default: float = 0.0) -> float:
    node = owner.get(key, default)
    if abs(node.number()) > _FARTHEST:
        node.expected(f"a number within ±{_FARTHEST:g}")
    return node.number()


def rectangle(width: float, height: float) -> Geometry:
    return Geometry("area", np.array([(0, 0), (width, 0), (width, height), (0, height)], float))


def of_object(thing: Node) -> Geometry | None:
    """An object's geometry about its own origin, unturned. None for a point."""
    width, height = pixels(thing, "width"), pixels(thing, "height")
    geometry = rectangle(width, height)
    for key, kind in ("polygon", "area"), ("polyline", "line"):
        if key in thing:
            points = [(pixels(point, "x"), pixels(point, "y")) for point in thing[key]]
            thing.limit(len(points), limits.OUTLINE_POINTS, "points")
            geometry = Geometry(kind, np.array(points).reshape(-1, 2))
    hull = shapely.multipoints(geometry.points).convex_hull
    if hull.length < 4 * GRID or thing.get("point", False).flag():
        return None
    if geometry.kind == "area" and hull.area < GRID * hull.length:
        along = geometry.points[:, np.ptp(geometry.points, axis=0).argmax()]
        return Geometry("line", geometry.points[[along.argmin(), along.argmax()]])
    half = np.array([width, height]) / 2
    if thing.get("ellipse", False).flag():
        return Geometry("round", np.zeros((1, 2)), 1.0).mapped(np.diag(half), half)
    if thing.get("capsule", False).flag():
        radius = float(abs(half).min())
        reach = abs(half) - radius
        return Geometry("round", np.array([half - reach, half + reach]), radius)
    return geometry


def turn_of(thing: Node) -> float:
    return math.radians(pixels(thing, "rotation"))


def of_collider(thing: Node) -> Geometry | None:
    """One of a tile's collision shapes, from the tile's top left corner. None for a point."""
    geometry = of_object(thing)
    cos, sin = math.cos(turn_of(thing)), math.sin(turn_of(thing))
    place = pixels(thing, "x"), pixels(thing, "y")
    return geometry and geometry.mapped([(cos, -sin), (sin, cos)], place)


def whole_tile(tile: Tile, slope: tuple[float, float] | None) -> Geometry:
    geometry = rectangle(tile.width, tile.height)
    if slope:
        geometry.points[:2, 1] = tile.height * (1 - np.array(slope))
    return geometry


def fitted(geometry: Geometry, tile: Tile, gid: int, width: float, height: float) -> Geometry:
    """A tile's geometry as it is shown: at a size, flipped, and about its centre."""
    flips = np.diag([-1 if gid & FLIP_X else 1, -1 if gid & FLIP_Y else 1])
    swap = np.eye(2)[::-1] if gid & FLIP_DIAGONAL else np.eye(2)
    matrix = flips @ swap @ np.diag([width / tile.width, height / tile.height])
    return geometry.mapped(shift=(-tile.width / 2, -tile.height / 2)).mapped(matrix)


def shapes(geometry: Geometry, **options: Any) -> Iterator[Shape]:
    points = geometry.points.tolist()
    if geometry.kind == "round" and points[0] == points[-1]:
        yield Circle(geometry.radius, points[0], **options)
    elif geometry.kind == "round":
        yield Capsule(points[0], points[1], geometry.radius, **options)
    elif geometry.kind == "line" and len(points) == 2:
        yield Segment(points[0], points[1], **options)
    elif geometry.kind == "line":
        yield Chain(points, loop=len(points) > 3 and points[0] == points[-1], **options)
    else:
        face = shapely.Polygon(points)
        if len(points) == 4 and face.is_valid and face.equals(face.envelope):
            low, high = geometry.points.min(axis=0), geometry.points.max(axis=0)
            width, height = high - low
            yield Box(width, height, (low + high) / 2, **options)
        else:
            yield from outlines([face], **options)


def outlines(areas: ArrayLike, **options: Any) -> Iterator[Shape]:
    """Areas merged into as few polygons as can be. An area may cross itself."""
    try:
        merged = shapely.union_all(
            shapely.make_valid(areas, method="structure", keep_collapsed=False), grid_size=GRID
        )
    except shapely.errors.GEOSException as error:
        raise ValueError(f"the shapes cannot be merged: {error}") from None
    for face in shapely.get_parts(merged):
        if face.geom_type != "Polygon" or face.is_empty:
            continue
        shell, *holes = (_corners(ring) for ring in shapely.get_rings(face))
        if shell:
            yield Polygon(shell, filter(None, holes), **options)


def _corners(ring: Any) -> rings.Ring:
    """Without the points where tiles met along a straight edge."""
    return rings.corners(map(Vec2._make, shapely.get_coordinates(ring)[:-1].tolist()), 1e-9)
