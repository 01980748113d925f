"""Area, centroid and polar second moment of area about the centroid.

Times a density, the first is a mass and the last a moment of inertia. Sums run over positive
terms, measured from a point of the figure itself, so no digits are lost far from the origin.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import atan2, dist, fsum, pi, sin
from typing import TypeAlias

from carom.geometry.vec2 import ZERO, Vec2

Measures: TypeAlias = tuple[float, Vec2, float]
"""Area, centroid, moment."""


def circle(center: Vec2, radius: float) -> Measures:
    """The measures of a disc."""
    area = pi * radius * radius
    return area, center, area * radius * radius / 2


def box(center: Vec2, width: float, height: float) -> Measures:
    """The measures of a rectangle, at any angle."""
    area = width * height
    return area, center, area * (width * width + height * height) / 12


def capsule(a: Vec2, b: Vec2, radius: float) -> Measures:
    """The measures of a rectangle from `a` to `b` with a half disc on each end."""
    length, center = dist(a, b), Vec2((a.x + b.x) / 2, (a.y + b.y) / 2)
    middle, _, middle_moment = box(center, length, 2 * radius)
    ends, _, ends_moment = circle(center, radius)
    # A half disc's centroid is d = 4r/3π beyond its flat side. Moving that side out by h takes
    # the centroid from d to h + d, which adds h² + 2hd per unit of area.
    h, d = length / 2, 4 * radius / (3 * pi)
    return middle + ends, center, middle_moment + ends_moment + ends * h * (h + 2 * d)


def polygons(outlines: Sequence[Sequence[Vec2]]) -> Measures:
    """The measures of convex polygons, wound positively, taken together."""
    origin_x, origin_y = outlines[0][0]
    triangles = []
    for (x, y), *others in outlines:
        for (ax, ay), (bx, by) in pairwise((px - x, py - y) for px, py in others):
            # The square of a triangle's radius of gyration is the sum of its squared sides over 36.
            spread = (ax * ax + ay * ay + bx * bx + by * by + (ax - bx) ** 2 + (ay - by) ** 2) / 36
            center_x, center_y = x - origin_x + (ax + bx) / 3, y - origin_y + (ay + by) / 3
            triangles.append(((ax * by - ay * bx) / 2, center_x, center_y, spread))
    area = fsum([part for part, _, _, _ in triangles])
    cx = fsum([part * x for part, x, _, _ in triangles]) / area
    cy = fsum([part * y for part, _, y, _ in triangles]) / area
    moment = fsum([part * (own + (x - cx) ** 2 + (y - cy) ** 2) for part, x, y, own in triangles])
    return area, Vec2(origin_x + cx, origin_y + cy), moment


def rounded(ring: Sequence[Vec2], radius: float) -> Measures:
    """The measures of a convex polygon, a rectangle on each edge and a sector at each corner."""
    parts = [polygons([ring])]
    for index, end in enumerate(ring):
        start, corner = ring[index - 2], ring[index - 1]
        before, after = (corner - start).normalized(), (end - corner).normalized()
        outwards = Vec2(after.y, -after.x)
        parts.append(box((corner + end + outwards * radius) / 2, dist(corner, end), radius))
        sweep = atan2(before.cross(after), before.dot(after))
        area, reach = sweep * radius * radius / 2, 4 * radius * sin(sweep / 2) / (3 * sweep or 1)
        center = corner + outwards.rotated(-sweep / 2) * reach
        parts.append((area, center, area * (radius * radius / 2 - reach * reach)))
    area, origin = fsum([part for part, _, _ in parts]), parts[0][1]
    centroid = origin + sum(((c - origin) * part for part, c, _ in parts), ZERO) / area
    return area, centroid, fsum([own + part * dist(c, centroid) ** 2 for part, c, own in parts])


def wire(points: Iterable[Vec2]) -> Measures:
    """The measures of a line through some points: no area, and the centroid of its length."""
    origin, *others = points
    offsets = [(0.0, 0.0), *((x - origin.x, y - origin.y) for x, y in others)]
    segments = [(dist(a, b), (a[0] + b[0]) / 2, (a[1] + b[1]) / 2) for a, b in pairwise(offsets)]
    length = fsum([part for part, _, _ in segments])
    cx = fsum([part * x for part, x, _ in segments]) / length
    cy = fsum([part * y for part, _, y in segments]) / length
    return 0.0, Vec2(origin.x + cx, origin.y + cy), 0.0
