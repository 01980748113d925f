"""Turns a question about two convex shapes into one about a point and one shape.

The moves that make a `mover` overlap a `host` form a convex shape, their Minkowski difference.
So the shapes overlap if it holds the origin, and a moving shape hits where a ray hits it.
"""

import math

from carom.engine.geometry.convex import Convex, Pose, Vertex, support
from carom.engine.geometry.raycast import after, before
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import cross, dot, perp, rotate
from carom.native.table import Table


@inline
def _bearing(normal: Vec) -> float:
    """A number that grows with a direction's angle, from 0 to 4."""
    x = normal.x / (abs(normal.x) + abs(normal.y))
    return 1 - x if normal.y >= 0 else 3 + x


@kernel
def _first_edge(vertices: Table[Vertex], shape: Convex, rotation: Vec) -> tuple[int, int]:
    """The edge at which bearings wrap round, and the number of edges."""
    if shape.stop - shape.start == 1:
        return shape.start, 0
    first, deepest = shape.start, -math.inf
    last = _bearing(rotate(rotation, vertices[before(shape, shape.start)].normal))
    for index in range(shape.start, shape.stop):
        bearing = _bearing(rotate(rotation, vertices[index].normal))
        if last - bearing > deepest:
            first, deepest = index, last - bearing
        last = bearing
    return first, shape.stop - shape.start


@kernel
def minkowski_difference(
    out: Table[Vertex],
    difference: Convex,
    host_vertices: Table[Vertex],
    host: Convex,
    host_pose: Pose,
    mover_vertices: Table[Vertex],
    mover: Convex,
    mover_pose: Pose,
) -> None:
    """Append the difference to `out`: the edges of both shapes, merged in order of bearing."""
    offset = host_pose.center - mover_pose.center
    host_turn, mover_turn = host_pose.rotation, -mover_pose.rotation
    i, host_left = _first_edge(host_vertices, host, host_turn)
    j, mover_left = _first_edge(mover_vertices, mover, mover_turn)
    difference.start, difference.radius = len(out), host.radius + mover.radius
    for _ in range(max(host_left + mover_left, 1)):
        vertex, ours, theirs = out.add(), host_vertices[i], mover_vertices[j]
        vertex.point = offset + rotate(host_turn, ours.point) + rotate(mover_turn, theirs.point)
        vertex.normal, other = rotate(host_turn, ours.normal), rotate(mover_turn, theirs.normal)
        if mover_left == 0 or (host_left > 0 and _bearing(vertex.normal) <= _bearing(other)):
            i, host_left = after(host, i), host_left - 1
        else:
            j, mover_left, vertex.normal = after(mover, j), mover_left - 1, other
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
    host_vertices: Table[Vertex],
    host: Convex,
    host_pose: Pose,
    mover_vertices: Table[Vertex],
    mover: Convex,
    mover_pose: Pose,
    normal: Vec,
    tolerance: float,
) -> Vec:
    """The middle of where two shapes meet along the host's `normal`, from the host's centre."""
    low, high = _front(host_vertices, host, host_pose, normal, tolerance)
    right, left = _front(mover_vertices, mover, mover_pose, -normal, tolerance)
    shift = cross(normal, mover_pose.center - host_pose.center)
    middle = 0.5 * (max(low, shift - left) + min(high, shift - right))
    height = support(host_vertices, host, host_pose, normal)
    return normal * height + perp(normal) * min(max(middle, low), high)
