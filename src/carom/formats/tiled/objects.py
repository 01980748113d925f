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


class Figure(NamedTuple):
    """An "area" within points, a "line" through them, or all that is within a radius of them."""

    kind: str
    points: NDArray[np.float64]
    radius: float = 0.0

    def mapped(self, matrix: ArrayLike = ((1, 0), (0, 1)), shift: ArrayLike = (0, 0)) -> "Figure":
        """Stretching a round figure unevenly makes it an area."""
        linear = np.asarray(matrix, float)
        across, down = np.hypot(*linear)
        if self.kind == "round" and not math.isclose(across, down):
            hull = shapely.MultiPoint(self.points).convex_hull
            outline = hull.buffer(self.radius, quad_segs=_ELLIPSE_CORNERS // 4)
            return Figure("area", shapely.get_coordinates(outline)[:-1]).mapped(linear, shift)
        return Figure(self.kind, self.points @ linear.T + shift, float(self.radius * across))


def pixels(owner: Node, key: str, default: float = 0.0) -> float:
    node = owner.get(key, default)
    if abs(node.number()) > _FARTHEST:
        node.expected(f"a number within ±{_FARTHEST:g}")
    return node.number()


def rectangle(width: float, height: float) -> Figure:
    return Figure("area", np.array([(0, 0), (width, 0), (width, height), (0, height)], float))


def of_object(thing: Node) -> Figure | None:
    """An object's figure about its own origin, unturned. None for a point."""
    width, height = pixels(thing, "width"), pixels(thing, "height")
    figure = rectangle(width, height)
    for key, kind in ("polygon", "area"), ("polyline", "line"):
        if key in thing:
            points = [(pixels(point, "x"), pixels(point, "y")) for point in thing[key]]
            thing.limit(len(points), limits.OUTLINE_POINTS, "points")
            figure = Figure(kind, np.array(points).reshape(-1, 2))
    hull = shapely.multipoints(figure.points).convex_hull
    if hull.length < 4 * GRID or thing.get("point", False).flag():
        return None
    if figure.kind == "area" and hull.area < GRID * hull.length:
        along = figure.points[:, np.ptp(figure.points, axis=0).argmax()]
        return Figure("line", figure.points[[along.argmin(), along.argmax()]])
    half = np.array([width, height]) / 2
    if thing.get("ellipse", False).flag():
        return Figure("round", np.zeros((1, 2)), 1.0).mapped(np.diag(half), half)
    if thing.get("capsule", False).flag():
        radius = float(abs(half).min())
        reach = abs(half) - radius
        return Figure("round", np.array([half - reach, half + reach]), radius)
    return figure


def turn_of(thing: Node) -> float:
    return math.radians(pixels(thing, "rotation"))


def of_tile(tile: Tile, strays: dict[int, Node]) -> list[Figure]:
    """A tile's collision shapes, from its top left corner. Notes any points among them."""
    figures = []
    for thing in tile.colliders:
        figure = of_object(thing)
        if figure is None:
            strays[id(thing.value)] = thing
            continue
        cos, sin = math.cos(turn_of(thing)), math.sin(turn_of(thing))
        place = pixels(thing, "x"), pixels(thing, "y")
        figures.append(figure.mapped([(cos, -sin), (sin, cos)], place))
    return figures


def whole_tile(tile: Tile, slope: tuple[float, float] | None) -> Figure:
    figure = rectangle(tile.width, tile.height)
    if slope:
        figure.points[:2, 1] = tile.height * (1 - np.array(slope))
    return figure


def fitted(figure: Figure, tile: Tile, gid: int, width: float, height: float) -> Figure:
    """A tile's figure as it is shown: at a size, flipped, and about its centre."""
    flips = np.diag([-1 if gid & FLIP_X else 1, -1 if gid & FLIP_Y else 1])
    swap = np.eye(2)[::-1] if gid & FLIP_DIAGONAL else np.eye(2)
    matrix = flips @ swap @ np.diag([width / tile.width, height / tile.height])
    return figure.mapped(shift=(-tile.width / 2, -tile.height / 2)).mapped(matrix)


def shapes(figure: Figure, **options: Any) -> Iterator[Shape]:
    points = figure.points.tolist()
    if figure.kind == "round" and points[0] == points[-1]:
        yield Circle(figure.radius, points[0], **options)
    elif figure.kind == "round":
        yield Capsule(points[0], points[1], figure.radius, **options)
    elif figure.kind == "line" and len(points) == 2:
        yield Segment(points[0], points[1], **options)
    elif figure.kind == "line":
        yield Chain(points, loop=len(points) > 3 and points[0] == points[-1], **options)
    else:
        face = shapely.Polygon(points)
        if len(points) == 4 and face.is_valid and face.equals(face.envelope):
            low, high = figure.points.min(axis=0), figure.points.max(axis=0)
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
