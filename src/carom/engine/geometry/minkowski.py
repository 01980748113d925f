"""Turns a question about two convex shapes into one about a point and one shape.

The translations that make `moving` overlap `fixed` form a convex shape, their Minkowski
difference. So the shapes overlap if it contains the origin, and a cast hits where a ray hits it.
"""

import math

from carom.engine.geometry.convex import Convex, Pose, Vertex, support
from carom.engine.geometry.raycast import after, before
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import cross, dot, perp, rotate
from carom.native.table import Table


@inline
def _pseudo_angle(normal: Vec) -> float:
    """A number that grows with a direction's angle, from 0 to 4, and needs no atan2."""
    x = normal.x / (abs(normal.x) + abs(normal.y))
    return 1 - x if normal.y >= 0 else 3 + x


@kernel
def _first_edge(vertices: Table[Vertex], shape: Convex, rotation: Vec) -> tuple[int, int]:
    """The edge at which the normals' angles wrap round, and the number of edges."""
    if shape.stop - shape.start == 1:
        return shape.start, 0
    first, deepest = shape.start, -math.inf
    last = _pseudo_angle(rotate(rotation, vertices[before(shape, shape.start)].normal))
    for index in range(shape.start, shape.stop):
        angle = _pseudo_angle(rotate(rotation, vertices[index].normal))
        if last - angle > deepest:
            first, deepest = index, last - angle
        last = angle
    return first, shape.stop - shape.start


@kernel
def minkowski_difference(
    out: Table[Vertex],
    difference: Convex,
    fixed_vertices: Table[Vertex],
    fixed: Convex,
    fixed_pose: Pose,
    moving_vertices: Table[Vertex],
    moving: Convex,
    moving_pose: Pose,
) -> None:
    """Append the difference to `out`: the edges of both shapes, merged in order of angle."""
    offset = fixed_pose.center - moving_pose.center
    fixed_rotation, moving_rotation = fixed_pose.rotation, -moving_pose.rotation
    i, fixed_left = _first_edge(fixed_vertices, fixed, fixed_rotation)
    j, moving_left = _first_edge(moving_vertices, moving, moving_rotation)
    difference.start, difference.radius = len(out), fixed.radius + moving.radius
    for _ in range(max(fixed_left + moving_left, 1)):
        vertex, ours, theirs = out.add(), fixed_vertices[i], moving_vertices[j]
        vertex.point = (
            offset + rotate(fixed_rotation, ours.point) + rotate(moving_rotation, theirs.point)
        )
        vertex.normal = rotate(fixed_rotation, ours.normal)
        other = rotate(moving_rotation, theirs.normal)
        if moving_left == 0 or (
            fixed_left > 0 and _pseudo_angle(vertex.normal) <= _pseudo_angle(other)
        ):
            i, fixed_left = after(fixed, i), fixed_left - 1
        else:
            j, moving_left, vertex.normal = after(moving, j), moving_left - 1, other
    difference.stop = len(out)


@kernel
def _front(
    vertices: Table[Vertex], shape: Convex, pose: Pose, direction: Vec, tolerance: float
) -> tuple[float, float]:
    """From where to where, across a direction, a shape's foremost corner or face runs."""
    level = support(vertices, shape, pose, direction) - shape.radius - tolerance
    low, high = math.inf, -math.inf
    for index in range(shape.start, shape.stop):
        point = rotate(pose.rotation, vertices[index].point)
        if dot(direction, point) >= level - 1e-12 * (abs(point.x) + abs(point.y)):
            low, high = min(low, cross(direction, point)), max(high, cross(direction, point))
    return low, high


@kernel
def touch_point(
    fixed_vertices: Table[Vertex],
    fixed: Convex,
    fixed_pose: Pose,
    moving_vertices: Table[Vertex],
    moving: Convex,
    moving_pose: Pose,
    normal: Vec,
    tolerance: float,
) -> Vec:
    """The middle of where two shapes touch along `fixed`'s `normal`, from `fixed`'s centre."""
    low, high = _front(fixed_vertices, fixed, fixed_pose, normal, tolerance)
    right, left = _front(moving_vertices, moving, moving_pose, -normal, tolerance)
    shift = cross(normal, moving_pose.center - fixed_pose.center)
    middle = 0.5 * (max(low, shift - left) + min(high, shift - right))
    height = support(fixed_vertices, fixed, fixed_pose, normal)
    return normal * height + perp(normal) * min(max(middle, low), high)
