"""Filling an outline with near-equilateral triangles. Lengths here are in spacings."""

import math
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from carom.geometry.shapes import Capsule, Circle, Polygon, Shape
from carom.geometry.triangles import doubled_areas, sides_of

Points = NDArray[np.float64]
Indices = NDArray[np.int64]

ROW = math.sqrt(3) / 2
MIN_CIRCLE_POINTS = 12
_MARGIN = 0.6  # between the outline and the lattice, as nearer points would make slivers
_SMOOTHINGS = 4
_MAX_HALVINGS = 6


def _keys(points: Points) -> NDArray[np.complexfloating]:
    """Each point as one number, which can be sorted and hashed."""
    keys: NDArray[np.complexfloating] = points @ (1, 1j)
    return keys


def _arc(center: Any, radius: float, start: float, sweep: float) -> Points:
    """Points a little outside an arc, so that their chords enclose its area."""
    count = max(round(radius * sweep), round(MIN_CIRCLE_POINTS * sweep / math.tau))
    angles, turn = np.linspace(start, start + sweep, count + 1), sweep / count
    radius *= math.sqrt(turn / math.sin(turn))
    points: Points = center + radius * np.column_stack([np.cos(angles), np.sin(angles)])
    return points


def _region(shape: Shape, spacing: float) -> Any:
    """The shape about its centroid, less detail that is far finer than the spacing."""

    def placed(points: Any) -> Points:
        return np.asarray(np.subtract(points, shape.centroid) / spacing, np.float64)

    if isinstance(shape, Circle | Capsule):
        (ends, radius), up = shape.pieces[0], math.pi / 2
        if len(ends) == 1:
            return shapely.Polygon(_arc(placed(ends[0]), radius / spacing, 0.0, math.tau)[:-1])
        angle = (ends[1] - ends[0]).angle
        caps = [(ends[1], angle - up), (ends[0], angle + up)]
        arcs = [_arc(placed(end), radius / spacing, start, math.pi) for end, start in caps]
        region = shapely.Polygon(np.concatenate(arcs))
        return shapely.remove_repeated_points(region, min(0.2, 0.2 * radius / spacing))
    if isinstance(shape, Polygon):
        region = shapely.make_valid(shapely.Polygon(placed(shape.vertices)), method="structure")
        for hole in shape.holes:
            region -= shapely.make_valid(shapely.Polygon(placed(hole)), method="structure")
    else:
        region = shapely.Polygon(placed(shape.pieces[0].vertices))
    if radius := shape.pieces[0].radius:
        region = region.buffer(radius / spacing)
    return shapely.simplify(region, min(0.06, 0.03 * region.area / region.length))


def _divided(ring: Any) -> Points:
    corners = shapely.get_coordinates(ring)
    counts = np.maximum(np.hypot(*np.diff(corners, axis=0).T).round(), 1).astype(int)
    sides = zip(corners, corners[1:], counts, strict=False)
    return np.concatenate([np.linspace(a, b, count, endpoint=False) for a, b, count in sides])


def outlines(shape: Shape, spacing: float) -> list[Points]:
    """Points along each ring of a shape, with its inside on their left."""
    parts = shapely.get_parts(shapely.orient_polygons(_region(shape, spacing)))
    return [_divided(ring) for ring in shapely.get_rings(parts)]


def _lattice(region: Any) -> Points:
    """Taken row by row, as a thin slanted shape fills little of its box."""
    core = region.buffer(-_MARGIN, quad_segs=2)
    if core.is_empty:
        return np.empty((0, 2))
    left, low, right, high = core.bounds
    rows = np.arange(math.ceil(low / ROW), math.floor(high / ROW) + 1)
    found = [np.empty((0, 2))]
    for row in rows.tolist():
        chords = core & shapely.LineString([(left, row * ROW), (right, row * ROW)])
        for chord in shapely.get_parts(chords):
            if not chord.is_empty:
                shift, (start, _, stop, _) = row % 2 / 2, chord.bounds
                x = np.arange(math.ceil(start - shift), math.floor(stop - shift) + 1) + shift
                found.append(np.column_stack([x, np.full(len(x), row * ROW)]))
    return np.concatenate(found)


def _delaunay(points: Points, region: Any) -> Indices:
    """The Delaunay triangles that lie in a region, wound positively."""
    # Far guards keep the outline off the hull, where rounding would make slivers of straight sides.
    reach = 4 * (np.abs(points).max() + 1)
    guarded = np.concatenate([points, reach * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])])
    mesh = shapely.delaunay_triangles(shapely.multipoints(guarded))
    corners = shapely.get_coordinates(mesh).reshape(-1, 4, 2)[:, :3]
    corners = corners[shapely.contains_xy(region, *corners.mean(axis=1).T)]
    keys = _keys(guarded)
    order = np.argsort(keys, kind="stable")
    triangles: Indices = np.sort(order[np.searchsorted(keys[order], _keys(corners))], axis=1)
    triangles = triangles[triangles[:, 2] < len(points)]
    areas = doubled_areas(points, triangles)
    triangles[areas < 0] = triangles[areas < 0][:, (0, 2, 1)]
    triangles = triangles[np.abs(areas) > 1e-9 * np.abs(areas).max(initial=0.0)]
    return np.asarray(triangles[np.lexsort(triangles.T[::-1])], np.int64)


def _smoothed(points: Points, triangles: Indices, fixed: int, region: Any) -> Points:
    a, b = sides_of(triangles).T
    counts = np.maximum(np.bincount(a, minlength=len(points)), 1)
    for _ in range(_SMOOTHINGS):
        sums = [np.bincount(a, points[b, axis], len(points)) for axis in (0, 1)]
        moved = np.column_stack(sums) / counts[:, None]
        free = (np.arange(len(points)) >= fixed) & shapely.contains_xy(region, *moved.T)
        points = np.where(free[:, None], moved, points)
    return points


def fill(rings: list[Points]) -> tuple[Points, Indices]:
    """Points, those of the rings first, and the triangles between them."""
    region = shapely.build_area(shapely.MultiLineString([[*ring, ring[0]] for ring in rings]))
    if not region.is_valid or region.is_empty:
        region = shapely.build_area(shapely.union_all([shapely.LinearRing(r) for r in rings]))
    shapely.prepare(region)
    points, fixed = np.concatenate([*rings, _lattice(region)]), sum(map(len, rings))
    inner = _smoothed(points, _delaunay(points, region), fixed, region)[fixed:]
    for _ in range(_MAX_HALVINGS):  # halve each piece of the outline that is no triangle's side
        points = np.concatenate([*rings, inner])
        triangles = _delaunay(points, region)
        sides = set(map(tuple, _keys(points)[sides_of(triangles)].tolist()))
        halved = []
        for ring in rings:
            onward = np.roll(ring, -1, axis=0)
            pieces = zip(_keys(ring).tolist(), _keys(onward).tolist(), strict=True)
            lost = np.flatnonzero([piece not in sides for piece in pieces])
            halved.append(np.insert(ring, lost + 1, (ring + onward)[lost] / 2, axis=0))
        if sum(map(len, halved)) == sum(map(len, rings)):
            break
        rings = halved
    used, triangles = np.unique(triangles, return_inverse=True)
    return points[used], triangles.reshape(-1, 3)
