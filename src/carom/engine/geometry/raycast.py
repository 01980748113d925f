"""A point and a ray against one convex shape, in the shape's own frame. Both are exact."""

import math

from carom.engine.geometry.convex import Convex, Vertex
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp, cross, dot, perp, sqrt
from carom.native.record import Record
from carom.native.table import Table

PARALLEL = 1e-12
"""Directions whose sine is below this are parallel, as far as rounding can tell."""
NO_TIE_BREAK = -2.0
"""A `tie_break` below that of any hit."""


class CastOutput(Record):
    """Where a ray first enters a surface.

    Where pieces meet, several faces are hit at once. The one with the highest `tie_break` slants
    farthest back towards the ray, so it is in front of the others and never an internal edge.
    """

    distance: float
    normal: Vec
    tie_break: float


@inline
def after(shape: Convex, index: int) -> int:
    return index + 1 if index + 1 < shape.stop else shape.start


@inline
def before(shape: Convex, index: int) -> int:
    return index - 1 if index > shape.start else shape.stop - 1


@inline
def is_line(shape: Convex) -> bool:
    return shape.stop - shape.start == 2 and shape.radius == 0


@kernel
def signed_distance(vertices: Table[Vertex], shape: Convex, point: Vec) -> tuple[float, Vec]:
    """How far a point is outside a shape, negative if inside, and the nearest outward normal."""
    height, normal = -math.inf, Vec(1.0, 0.0)
    distance, away, size = math.inf, normal, 0.0
    for index in range(shape.start, shape.stop):
        vertex = vertices[index]
        offset, edge = point - vertex.point, vertices[after(shape, index)].point - vertex.point
        if dot(vertex.normal, offset) > height:
            height, normal = dot(vertex.normal, offset), vertex.normal
        offset -= edge * clamp(dot(offset, edge) / (dot(edge, edge) + 1e-300), 0.0, 1.0)
        if dot(offset, offset) < distance:
            distance, away, size = dot(offset, offset), offset, abs(edge.x) + abs(edge.y)
    distance = sqrt(distance)
    if height > -0.5 * distance and distance > height + PARALLEL * size:  # a corner is nearest
        return distance - shape.radius, away / distance
    return height - shape.radius, normal if shape.stop - shape.start > 1 else Vec(1.0, 0.0)


@inline
def ray_overlap_depth(vertices: Table[Vertex], shape: Convex, origin: Vec, direction: Vec) -> float:
    """How far a line would have to move sideways to miss a shape."""
    left = right = -math.inf
    for index in range(shape.start, shape.stop):
        side = cross(direction, vertices[index].point - origin)
        left, right = max(left, side), max(right, -side)
    return min(left, right) + shape.radius


@inline
def _keep_nearer(
    best: CastOutput, distance: float, normal: Vec, tie_break: float, tolerance: float
) -> bool:
    margin = tolerance if tie_break > best.tie_break else -tolerance
    if not distance < best.distance + margin:
        return False
    best.distance, best.normal, best.tie_break = max(distance, 0.0), normal, tie_break
    return True


@inline
def enter_circle(center: Vec, radius: float, direction: Vec, tolerance: float) -> tuple[float, Vec]:
    """The distance and normal at which a ray from the origin enters a circle; inf for never."""
    along, side = dot(direction, center), cross(direction, center)
    if along <= 0 or abs(side) > radius:
        return math.inf, direction
    half_chord = sqrt((radius - side) * (radius + side))
    if along - half_chord < -tolerance:
        return math.inf, direction
    return along - half_chord, -(direction * half_chord + perp(direction) * side) / radius


@inline
def cast_at_circle(
    best: CastOutput, center: Vec, radius: float, direction: Vec, tolerance: float
) -> bool:
    distance, normal = enter_circle(center, radius, direction, tolerance)
    return _keep_nearer(best, distance, normal, abs(cross(direction, normal)), tolerance)


@kernel
def cast(
    best: CastOutput,
    vertices: Table[Vertex],
    shape: Convex,
    origin: Vec,
    direction: Vec,
    tolerance: float,
) -> bool:
    """Replace `best` if a ray enters the shape sooner. One that starts inside never enters."""
    radius, found = shape.radius, False
    if shape.stop - shape.start == 1:
        center = vertices[shape.start].point - origin
        return cast_at_circle(best, center, radius, direction, tolerance)
    for index in range(shape.start, shape.stop):
        corner, normal = vertices[index].point - origin, vertices[index].normal
        previous, following = vertices[before(shape, index)], vertices[after(shape, index)]
        if radius > 0:
            distance, outwards = enter_circle(corner, radius, direction, tolerance)
            on_arc = cross(previous.normal, outwards) >= 0 and cross(outwards, normal) >= 0
            if on_arc and dot(outwards, previous.normal + normal) > -0.5:
                tie_break = abs(cross(direction, outwards))
                found |= _keep_nearer(best, distance, outwards, tie_break, tolerance)

        facing = -dot(normal, direction)
        start, end = corner + normal * radius, following.point - origin + normal * radius
        left, right, height = cross(direction, start), -cross(direction, end), -dot(normal, start)
        if facing < PARALLEL or min(min(left, right), height) < -tolerance:
            continue
        near, far = dot(direction, start), dot(direction, end)
        distance = clamp(height / facing, min(near, far), max(near, far))
        if distance <= tolerance and (
            (left <= tolerance and dot(previous.normal, direction) > PARALLEL)
            or (right <= tolerance and dot(following.normal, direction) > PARALLEL)
            or max(near, far) < -tolerance
        ):
            continue  # it starts on a corner, and leaves
        slope = cross(normal, direction)
        tie_break = max(slope if left > tolerance else -1.0, -slope if right > tolerance else -1.0)
        found |= _keep_nearer(best, distance, normal, tie_break, tolerance)
    return found
