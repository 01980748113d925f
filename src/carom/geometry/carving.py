"""Cutting a region out of a shape.

Only the convex pieces that the region meets are cut up again, so a crater in a large terrain costs
little more than one in a small terrain.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate, chain, compress
from math import cos, sin, sqrt
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from carom.geometry import areas, decomposition, ranges, rings, triangulation
from carom.geometry.shape import OPTIONS, Piece, Replacement, Shape
from carom.geometry.shapes import Chain, Polygon, Segment
from carom.geometry.triangles import Floats
from carom.geometry.value import put
from carom.geometry.vec2 import Vec2

CRUMB = 1e-6
"""What is thinner than this share of the cutter's size is rounding, whether cut away or left."""

Bounds = tuple[float, ...]  # the least x and y, and the greatest

_cutter_area = lru_cache(maxsize=16)(areas.area_of)


class Cutter(NamedTuple):
    area: Any
    bounds: Bounds
    thin: float  # the thickness of a crumb


def placed(shape: Shape, position: Vec2, angle: float) -> Cutter:
    rotation = np.array([(cos(angle), sin(angle)), (-sin(angle), cos(angle))])
    area = shapely.transform(_cutter_area(shape), lambda points: points @ rotation + position)
    shapely.prepare(area)
    return Cutter(area, area.bounds, max(CRUMB * sqrt(shape.area), 2 * ranges.MIN_SIZE))


def cut(shape: Shape, cutter: Cutter) -> Replacement | None:
    """What is left of a shape, or None if that is all of it."""
    if _apart(_bounds_of(shape), cutter.bounds):
        return None
    if isinstance(shape, Chain | Segment):
        return _cut_line(shape, cutter.area, cutter.thin)
    pieces, boxes, is_round = shape.pieces, _boxes_of(shape), shape.pieces[0].radius > 0
    met = _overlapping(boxes, cutter.bounds)
    if not len(met):
        return None
    if is_round:  # its sides become straight, so none of its pieces is kept
        met, before = np.arange(len(pieces)), areas.area_of(shape)
    else:
        faces = _faces([pieces[index] for index in met.tolist()])
        inside = shapely.intersects(cutter.area, faces)
        met, before = met[inside], _union(faces[inside])
    after = before.difference(cutter.area)
    if before.area - after.area <= cutter.thin**2:
        return None
    # Where edges all but coincide there are triangles of no width, whose corners mean nothing.
    triangles = triangulation.triangles_of(after, thicker_than=cutter.thin)
    parts = decomposition.joined(triangles, rings.noise(triangles[0])) if triangles else []
    new, kept = [Piece(part, 0.0) for part in parts], np.ones(len(pieces), bool)
    kept[met] = False
    pieces, boxes = (*compress(pieces, kept.tolist()), *new), np.vstack([boxes[kept], _boxes(new)])

    outline = getattr(shape, "_outline", None) or areas.area_of(shape)
    islands = _islands(outline.difference(cutter.area))
    owners, shapes = _owners(islands, pieces, boxes), []
    kept[kept] = owners[: len(pieces) - len(new)] == 0
    for number, island in enumerate(islands):
        own = owners == number
        if own.any() and island.area > cutter.thin * island.length:
            own_pieces = tuple(compress(pieces, own.tolist()))
            shapes.append(_polygon(shape, island, own_pieces, boxes[own]))
        elif number == 0:
            kept[:] = False
    return Replacement(tuple(shapes), kept if shapes else None)


def _corners(pieces: Sequence[Piece]) -> tuple[Floats, list[int]]:
    """Those of all the pieces, and how many each has."""
    outlines = [piece.vertices for piece in pieces]
    return areas.array_of(chain.from_iterable(outlines)), list(map(len, outlines))


def _faces(pieces: Sequence[Piece]) -> NDArray[np.object_]:
    points, counts = _corners(pieces)
    owners = np.arange(len(pieces)).repeat(counts)
    faces: NDArray[np.object_] = shapely.polygons(shapely.linearrings(points, indices=owners))
    return faces


def _union(faces: NDArray[np.object_]) -> Any:
    """Dropping shared edges is quick, but fails where a corner lies on a neighbour's side."""
    with suppress(shapely.errors.GEOSException):
        if (union := shapely.coverage_union_all(faces)).is_valid:
            return union
    return shapely.union_all(faces)


def _boxes(pieces: Sequence[Piece]) -> Floats:
    """The least x and y and the greatest x and y of each."""
    if not pieces:
        return np.empty((0, 4))
    (points, counts), radius = _corners(pieces), pieces[0].radius
    starts = list(accumulate(counts[:-1], initial=0))
    low, high = np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)
    return np.hstack([low - radius, high + radius])


def _boxes_of(shape: Shape) -> Floats:
    """A carved polygon has them already."""
    boxes: Floats | None = getattr(shape, "_boxes", None)
    return _boxes(shape.pieces) if boxes is None else boxes


def _bounds_of(shape: Shape) -> Bounds:
    """It keeps them, since a map has many shapes and a crater misses nearly all."""
    bounds: Bounds | None = getattr(shape, "_bounds", None)
    if bounds is None:
        xs, ys = zip(*chain.from_iterable(piece.vertices for piece in shape.pieces), strict=True)
        radius = shape.pieces[0].radius
        bounds = min(xs) - radius, min(ys) - radius, max(xs) + radius, max(ys) + radius
        put(shape, "_bounds", bounds)
    return bounds


def _apart(a: Bounds, b: Bounds) -> bool:
    return a[0] > b[2] or a[1] > b[3] or b[0] > a[2] or b[1] > a[3]


def _overlapping(boxes: Floats, bounds: Bounds) -> NDArray[np.intp]:
    (left, low, right, high), sides = bounds, boxes.T
    return np.flatnonzero(
        (sides[0] <= right) & (sides[1] <= high) & (sides[2] >= left) & (sides[3] >= low)
    )


def _islands(area: Any) -> list[Any]:
    """The largest first."""
    if area.geom_type == "Polygon":
        return [area]
    return sorted(shapely.get_parts(area), key=lambda island: -island.area)


def _owners(islands: list[Any], pieces: Sequence[Piece], boxes: Floats) -> NDArray[np.intp]:
    """The island that each piece lies in. Most lie in the first, so that is not searched."""
    owners = np.zeros(len(pieces), np.intp)
    for number, island in enumerate(islands[1:], 1):
        if len(near := _overlapping(boxes, island.bounds)):
            middles = shapely.centroid(_faces([pieces[index] for index in near.tolist()]))
            shapely.prepare(island)
            owners[near[shapely.intersects(island, middles)]] = number
    return owners


def _options(shape: Shape) -> dict[str, Any]:
    return {name: getattr(shape, name) for name in OPTIONS}


def _polygon(model: Shape, outline: Any, pieces: tuple[Piece, ...], boxes: Floats) -> Polygon:
    """With no checks. `Polygon.__getattr__` supplies the rest of its attributes."""
    polygon = object.__new__(Polygon)
    geometry = {"radius": 0.0, "pieces": pieces, "_outline": outline, "_boxes": boxes}
    for name, value in (_options(model) | geometry | {"_bounds": outline.bounds}).items():
        put(polygon, name, value)
    return polygon


def _cut_line(shape: Chain | Segment, cutter: Any, thin: float) -> Replacement | None:
    line = shapely.linestrings(
        [shape.pieces[0].vertices[0], *(p.vertices[1] for p in shape.pieces)]
    )
    if not cutter.intersects(line) or line.intersection(cutter).length <= thin:
        return None
    runs = shapely.get_parts(shapely.line_merge(line.difference(cutter), directed=True))
    paths = [rings.distinct(areas.points_of(run), thin, closed=False) for run in runs]
    options = _options(shape)
    shapes = [
        Segment(*path, **options) if isinstance(shape, Segment) else Chain(path, **options)
        for path in paths
        if len(path) > 1
    ]
    return Replacement(tuple(shapes))
