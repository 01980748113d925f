"""Slow, plain answers to the queries, from each shape's outline as its user gave it.

Nothing here knows of the grid, of convex pieces or of Minkowski differences. A shape is some
lines, a radius about them, and perhaps an inside.
"""

import math
import random
from itertools import pairwise
from typing import NamedTuple

from carom import Box, Capsule, Chain, Circle, Polygon, Segment, Vec2, World


class Outline(NamedTuple):
    lines: list
    radius: float
    filled: bool


def _ring(points):
    return list(pairwise([*points, points[0]]))


def outline(shape, position=(0, 0), angle=0):
    radius, filled = getattr(shape, "radius", 0), isinstance(shape, Box | Polygon)
    if isinstance(shape, Circle):
        lines = [(shape.center, shape.center)]
    elif isinstance(shape, Box):
        signs = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
        corners = [Vec2(x * shape.width, y * shape.height) / 2 for x, y in signs]
        lines = _ring([shape.center + corner.rotated(shape.angle) for corner in corners])
    elif isinstance(shape, Polygon):
        lines = [line for ring in (shape.vertices, *shape.holes) for line in _ring(ring)]
    elif isinstance(shape, Chain):
        lines = _ring(shape.points) if shape.loop else list(pairwise(shape.points))
    else:
        lines = [(shape.a, shape.b)]
    placed = [tuple(point.rotated(angle) + position for point in line) for line in lines]
    return Outline(placed, radius, filled)


def outlines(world):
    return [
        (body, shape, outline(shape, body.position, body.angle))
        for body in world.bodies
        for shape in body.shapes
    ]


def to_line(point, a, b):
    edge = b - a
    along = (point - a).dot(edge) / edge.dot(edge) if a != b else 0
    return (point - a - edge * min(max(along, 0), 1)).length


def encloses(figure, point):
    crossings = sum(
        (a.y > point.y) != (b.y > point.y)
        and point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x)
        for a, b in figure.lines
    )
    return figure.filled and crossings % 2 == 1


def to_surface(figure, point):
    return min(to_line(point, *line) for line in figure.lines) - figure.radius


def holds(figure, point):
    return encloses(figure, point) or to_surface(figure, point) <= 0


def _cross(a, b, c, d):
    return (
        (b - a).cross(c - a) * (b - a).cross(d - a)
        < 0
        > ((d - c).cross(a - c) * (d - c).cross(b - c))
    )


def overlaps(first, second):
    for one, other in ((first, second), (second, first)):
        for line in one.lines:
            for end in line:
                if encloses(other, end) or to_surface(other, end) < one.radius:
                    return True
    return any(_cross(*one, *other) for one in first.lines for other in second.lines)


def _entries(start, way, lines, radius):
    """The fraction and normal wherever a ray comes to `radius` from a line."""
    for a, b in lines:
        for center in (a, b) if radius else ():
            offset = start - center
            p, q = offset.dot(way) / way.dot(way), (offset.dot(offset) - radius**2) / way.dot(way)
            if p * p >= q:
                fraction = -p - math.sqrt(p * p - q)
                yield fraction, (offset + way * fraction) / radius
        if (b - a).cross(way):
            normal = Vec2(a.y - b.y, b.x - a.x).normalized()
            normal = -normal if normal.dot(way) > 0 else normal
            fraction = (radius - normal.dot(start - a)) / normal.dot(way)
            if 0 <= (start + way * fraction - a).dot(b - a) <= (b - a).dot(b - a):
                yield fraction, normal


def _first(hits):
    return min((hit for hit in hits if 0 <= hit[0] <= 1), key=lambda hit: hit[0], default=None)


def raycast(things, start, end):
    """The fraction, normal, body and shape of the nearest hit."""
    return _first(
        (*entry, body, shape)
        for body, shape, figure in things
        if not holds(figure, start)
        for entry in _entries(start, end - start, figure.lines, figure.radius)
    )


def shapecast(things, mover, way):
    """Outlines first meet where an end of a line of one reaches a line of the other."""
    hits = []
    for body, shape, host in things:
        if not overlaps(host, mover):
            radius = host.radius + mover.radius
            for one, other, sign in ((mover, host, 1), (host, mover, -1)):
                for end in {end for line in one.lines for end in line}:
                    entries = _entries(end, way * sign, other.lines, radius)
                    hits += [(fraction, normal * sign, body, shape) for fraction, normal in entries]
    return _first(hits)


def spot(rng, reach):
    return Vec2(rng.uniform(-reach, reach), rng.uniform(-reach, reach))


def star(rng, size, count=9):
    return [
        Vec2(size * rng.uniform(0.4, 1), 0).rotated(math.tau * (i + rng.uniform(0, 0.5)) / count)
        for i in range(count)
    ]


def any_shape(rng, size, **options):
    a, b = spot(rng, size), spot(rng, size)
    makers = [
        lambda: Circle(size * rng.uniform(0.3, 1), **options),
        lambda: Circle(size / 2, a, **options),
        lambda: Box(size * rng.uniform(0.2, 2), size, a / 2, rng.uniform(0, 3), **options),
        lambda: Capsule(a, b, size * rng.uniform(0.1, 0.5), **options),
        lambda: Segment(a, b, **options),
        lambda: Chain(star(rng, size, 5), loop=rng.random() < 0.5, **options),
        lambda: Polygon(star(rng, size)[:: rng.choice((1, -1))], **options),
        lambda: Polygon(star(rng, size), [star(rng, size / 4, 4)], **options),
    ]
    return rng.choice(makers)()


def jumble(seed, count, unit=1, center=(0, 0)):
    """A world of every kind of shape, in several sizes, within 10 units of `center`."""
    rng = random.Random(seed)
    world = World((0, 0), units_per_meter=unit)
    for _ in range(count):
        size = unit * rng.choice((0.2, 0.6, 0.6, 0.6, 0.6, 3))
        world.add_body(
            *[any_shape(rng, size) for _ in range(rng.choice((1, 1, 2)))],
            kind=rng.choice(("static", "kinematic", "dynamic")),
            position=spot(rng, 10 * unit) + center,
            angle=rng.uniform(0, math.tau),
        )
    return world, rng
