"""The region that an outline and its holes enclose: checked, and triangulated by shapely."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from math import dist
from typing import Any

import numpy as np
import shapely

from carom.geometry import rings
from carom.geometry.areas import points_of
from carom.geometry.rings import Ring
from carom.geometry.vec2 import Vec2


def triangles(shell: Ring, holes: Sequence[Ring], tolerance: float) -> list[Ring]:
    """The constrained Delaunay triangles of a region. All rings are wound positively.

    Raises ValueError for a crossing deeper than `tolerance`.
    """
    shell, *holes = _welded([shell, *holes], tolerance)
    region = _inside("vertices", shell, tolerance)
    if holes:
        gaps = [_inside(f"holes[{index}]", hole, tolerance) for index, hole in enumerate(holes)]
        _check_holes(region, gaps, tolerance)
        region = region.difference(shapely.union_all(gaps))
    return triangles_of(region)


def triangles_of(region: Any, thicker_than: float = -1.0) -> list[Ring]:
    """The constrained Delaunay triangles of a valid region of shapely's, wound positively."""
    corners = points_of(shapely.constrained_delaunay_triangles(region))
    found: list[Ring] = []
    for a, b, c in zip(corners[::4], corners[1::4], corners[2::4], strict=True):
        if abs(height := rings.min_height(a, b, c)) > thicker_than:
            found.append((a, b, c) if height >= 0.0 else (c, b, a))
    return found


def _welded(outlines: Sequence[Ring], tolerance: float) -> list[Ring]:
    """The rings with every near touch made exact, as a vertex that both sides share.

    Shapely's overlays can go wrong by whole faces where a vertex is a rounding error off an edge.
    """
    vertices = [vertex for ring in outlines for vertex in ring]
    points = shapely.points(vertices)
    tree = shapely.STRtree(points)
    twins = np.arange(len(vertices))
    np.minimum.at(twins, *tree.query(points, predicate="dwithin", distance=tolerance))
    same = {vertex: vertices[twin] for vertex, twin in zip(vertices, twins, strict=True)}

    welded = []
    for ring in outlines:
        stops: list[set[Vec2]] = [set() for _ in ring]
        for edge, index in tree.query(_edges(ring), predicate="dwithin", distance=tolerance).T:
            stops[edge].add(same[vertices[index]])
        path = []
        for (a, b), on_edge in zip(pairwise((*ring, ring[0])), stops, strict=True):
            path += [same[a], *sorted(on_edge - {same[a], same[b]}, key=partial(dist, a))]
        welded.append(tuple(path))
    return welded


def _edges(ring: Ring) -> Any:
    return shapely.linestrings(np.stack([ring, np.roll(ring, -1, axis=0)], axis=1))


def _inside(name: str, ring: Ring, tolerance: float) -> Any:
    """What one ring encloses."""
    polygon = shapely.Polygon(ring)
    if polygon.is_valid:
        return polygon
    # A ring may touch itself, as traced pixels do at a corner and a keyhole does along its slit.
    # It crosses itself only if it goes round some area twice, or backwards.
    lines = shapely.get_parts(shapely.union_all([polygon.exterior]))
    kept = []
    for face in shapely.get_parts(shapely.polygonize(lines)):
        laps = _winding_number(ring, shapely.get_coordinates(face.point_on_surface())[0])
        if laps == 1:
            kept.append(face)
        elif laps != 0 and _is_thick(face, tolerance):
            raise ValueError(f"the outline in {name} crosses itself at {_crossing(ring, face)}")
    return shapely.union_all(kept)


def _winding_number(ring: Ring, point: Any) -> int:
    a = np.array(ring) - point
    b = np.roll(a, -1, axis=0)
    angles = np.arctan2(a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0], (a * b).sum(axis=1))
    return round(float(angles.sum()) / (2 * np.pi))


def _crossing(ring: Ring, face: Any) -> str:
    """Where a ring crosses itself to go round `face` wrongly."""
    edges = _edges(ring)
    tree = shapely.STRtree(edges)
    first, second = tree.query(edges, predicate="crosses")
    if not len(first):  # It crosses at a vertex, where edges that are no neighbours meet.
        first, second = tree.query(edges, predicate="intersects")
        apart = (second - first > 1) & (second - first < len(ring) - 1)
        first, second = first[apart], second[apart]
    places = shapely.intersection(edges[first], edges[second])
    return _place(places[np.argmin(shapely.distance(places, face))])


def _check_holes(shell: Any, holes: Sequence[Any], tolerance: float) -> None:
    shapely.prepare(shell)
    for index, hole in enumerate(holes):
        if shell.covers(hole) or not _is_thick(outside := hole.difference(shell), tolerance):
            continue
        if not _is_thick(inside := hole.intersection(shell), tolerance):
            raise ValueError(f"holes[{index}] lies outside the outline, at {_place(hole)}")
        if hole.covers(shell):
            raise ValueError(f"holes[{index}] surrounds the outline; are the two swapped?")
        place = _place(shapely.shortest_line(outside, inside))
        raise ValueError(f"holes[{index}] crosses the outline at {place}")
    for i, j in shapely.STRtree(holes).query(holes, predicate="intersects").T:
        if i < j and _is_thick(shared := holes[i].intersection(holes[j]), tolerance):
            raise ValueError(f"holes[{i}] and holes[{j}] overlap at {_place(shared)}")


def _is_thick(geometry: Any, tolerance: float) -> bool:
    return bool(geometry.area > tolerance * geometry.length)


def _place(geometry: Any) -> str:
    x, y = shapely.get_coordinates(geometry)[0] + 0.0  # Adding zero turns -0 into 0.
    return f"({x:.10g}, {y:.10g})"
