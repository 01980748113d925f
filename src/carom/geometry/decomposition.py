"""Cutting any outline into a few convex parts.

The region is triangulated, and then every diagonal is removed whose removal leaves both of its
corners convex (Hertel and Mehlhorn, 1983). That leaves at most two cuts for each reflex corner.
Starting from a Delaunay triangulation keeps the parts from being thinner than they need be.
"""

from collections.abc import Iterable, Sequence
from math import dist
from typing import TypeAlias

from carom import checks
from carom.geometry import ear_clipping, rings
from carom.geometry.rings import Ring
from carom.geometry.vec2 import Vec2

Edge: TypeAlias = tuple[Vec2, Vec2]


def convex_parts(vertices: Ring, holes: Sequence[Ring] = ()) -> list[Ring]:
    """Strictly convex, positively wound rings that tile an outline less its holes.

    Raises ValueError if an outline has no area or crosses itself, or a hole is out of place.
    """
    shell = _cleaned("vertices", vertices)
    if not holes and rings.is_convex(shell):
        return [shell]

    tolerance = rings.noise(shell)
    triangles = None if holes else ear_clipping.triangles(shell, tolerance)
    if triangles is None:
        from carom.geometry import triangulation  # which loads shapely

        gaps = [_cleaned(f"holes[{index}]", hole) for index, hole in enumerate(holes)]
        triangles = triangulation.triangles(shell, gaps, tolerance)
    attempts = [_merged(triangles, order, tolerance) for order in _orders(triangles)]
    parts = min(attempts, key=lambda parts: (len(parts), -min(map(_fatness, parts), default=0.0)))
    if not parts:
        raise ValueError(f"vertices enclose no area{' outside the holes' if holes else ''}")
    return parts


def joined(triangles: Sequence[Ring], tolerance: float) -> list[Ring]:
    """Convex parts from one attempt, for when time matters more than their number."""
    return _merged(triangles, _longest_first(_edges(triangles)), tolerance)


def _cleaned(name: str, points: Ring) -> Ring:
    """An outline's true corners, wound positively."""
    if len(points) < 3:
        raise ValueError(f"{name} must hold at least 3 points, not {len(points)}")
    ring = rings.corners(points, rings.noise(points))
    if not ring:
        shown = checks.shown([tuple(point) for point in points])
        raise ValueError(f"{name} must enclose an area, but its points lie on lines: {shown}")
    return ring if rings.signed_area(ring) >= 0.0 else ring[::-1]


def _edges(triangles: Sequence[Ring]) -> list[Edge]:
    return [(ring[i - 1], ring[i]) for ring in triangles for i in range(3)]


def _longest_first(edges: list[Edge]) -> list[Edge]:
    """The diagonals among some edges."""
    known = set(edges)
    return sorted(((a, b) for a, b in edges if a < b and (b, a) in known), key=lambda e: -dist(*e))


def _orders(triangles: Sequence[Ring]) -> list[list[Edge]]:
    """Orders in which to try removing the diagonals. None is the best for every outline."""
    edges = _edges(triangles)
    known = set(edges)
    border = [(a, b) for a, b in edges if (b, a) not in known]
    after = dict(border)
    reflex = {b for a, b in border if rings.orient2d(a, b, after.get(b, b)) < 0.0}
    longest_first = _longest_first(edges)
    # A cut between two reflex corners may serve both, so it is the last that should go.
    return [longest_first, sorted(longest_first, key=lambda edge: len(reflex.intersection(edge)))]


def _merged(triangles: Iterable[Ring], diagonals: Iterable[Edge], tolerance: float) -> list[Ring]:
    """The faces that are left when each diagonal that is not needed has been removed."""
    # For each directed edge, the corners before and after it in the face on its positive side.
    before: dict[Edge, Vec2] = {}
    after: dict[Edge, Vec2] = {}
    for ring in triangles:
        for i in range(3):
            edge = ring[i - 1], ring[i]
            before[edge] = after[edge] = ring[i - 2]

    for a, b in diagonals:
        joins = (before[a, b], a, after[b, a]), (before[b, a], b, after[a, b])
        if _stays_convex(*joins[0], tolerance) and _stays_convex(*joins[1], tolerance):
            for first, corner, last in joins:
                after[first, corner], before[corner, last] = last, first
            del after[a, b], after[b, a]

    parts = []
    while after:
        (a, b), c = after.popitem()
        face = [b]
        while (b, c) in after:
            face.append(c)
            b, c = c, after.pop((b, c))
        if part := rings.convex_corners(face, tolerance):
            parts.append(part)
    return parts


def _stays_convex(a: Vec2, b: Vec2, c: Vec2, tolerance: float) -> bool:
    bulge = rings.min_height(a, b, c)
    return bulge > tolerance or (bulge >= -tolerance and (b - a).dot(c - b) > 0.0)


def _fatness(ring: Ring) -> float:
    return rings.signed_area(ring) / rings.extent(ring) ** 2
