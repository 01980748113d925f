"""Closed rings of points: cleaning them, and telling which way they turn."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from math import dist, fsum, ulp
from typing import TypeAlias

from carom.geometry.vec2 import Vec2

Ring: TypeAlias = tuple[Vec2, ...]
"""The corners of an outline in order, without a closing point."""


def extent(points: Sequence[Vec2]) -> float:
    """The longer side of the bounding box."""
    return float(max(max(axis) - min(axis) for axis in zip(*points, strict=True)))


def noise(points: Sequence[Vec2]) -> float:
    """The distance under which a feature of this outline is only rounding."""
    reach = max(max(abs(x), abs(y)) for x, y in points)
    return max(1e-12 * extent(points), 2 * ulp(reach))


def orient2d(a: Vec2, b: Vec2, c: Vec2) -> float:
    """Twice the signed area of a triangle: positive if the path a, b, c turns from +x to +y."""
    return (b.x - a.x) * (c.y - b.y) - (b.y - a.y) * (c.x - b.x)


def min_height(a: Vec2, b: Vec2, c: Vec2) -> float:
    """The least height of a triangle, signed as its `orient2d`."""
    area = orient2d(a, b, c)
    return area and area / max(dist(a, b), dist(b, c), dist(c, a))


def signed_area(ring: Sequence[Vec2]) -> float:
    """The area within a ring, negative if it is wound from +y to +x."""
    return fsum([orient2d(ring[0], ring[i - 1], ring[i]) for i in range(2, len(ring))]) / 2


def is_convex(ring: Sequence[Vec2]) -> bool:
    """Whether every corner turns positively, and the ring goes round just once."""
    laps = 0
    for i, c in enumerate(ring):
        a, b = ring[i - 2], ring[i - 1]
        if orient2d(a, b, c) <= 0.0:
            return False
        laps += a > b < c  # Each lap has one leftmost corner; a pentagram has two.
    return laps == 1


def distinct(points: Iterable[Vec2], gap: float, *, closed: bool) -> list[Vec2]:
    """The points without those that are less than `gap` from the one before."""
    kept: list[Vec2] = []
    for point in points:
        if not kept or dist(kept[-1], point) >= gap:
            kept.append(point)
    while closed and len(kept) > 1 and dist(kept[-1], kept[0]) < gap:
        kept.pop()
    return kept


def corners(points: Iterable[Vec2], tolerance: float) -> Ring:
    """A ring without its repeated points, collinear points and spikes of no width."""
    return _pruned(points, lambda a, b, c: abs(min_height(a, b, c)) > tolerance)


def convex_corners(points: Iterable[Vec2], tolerance: float) -> Ring:
    """A ring that is convex up to rounding, made strictly so."""
    return _pruned(points, lambda a, b, c: min_height(a, b, c) > tolerance)


def _pruned(points: Iterable[Vec2], is_corner: Callable[[Vec2, Vec2, Vec2], bool]) -> Ring:
    """The points that are corners between their kept neighbours; none if under three remain."""
    kept: deque[Vec2] = deque()
    for point in points:
        while len(kept) >= 2 and not is_corner(kept[-2], kept[-1], point):
            kept.pop()
        kept.append(point)
    while len(kept) >= 3:  # Only the two points at the join are still unexamined.
        if not is_corner(kept[-2], kept[-1], kept[0]):
            kept.pop()
        elif not is_corner(kept[-1], kept[0], kept[1]):
            kept.popleft()
        else:
            return tuple(kept)
    return ()
