"""Convex shapes as kernels see them: a core of vertices, inflated by a radius.

One vertex is a circle, two are a capsule or a segment, and more are a polygon.
"""

import math

from carom.native.formula import Vec
from carom.native.kernel import inline
from carom.native.maths import clamp, dot, length, maximum, rotate, unrotate, vmax, vmin
from carom.native.record import I32, Record
from carom.native.table import Table


class Vertex(Record):
    point: Vec
    normal: Vec  # outwards, of the edge from here to the next vertex


class Convex(Record):
    """A run of rows in a table of vertices."""

    start: I32
    stop: I32
    radius: float


class Pose(Record):
    center: Vec
    rotation: Vec


@inline
def turned(rotation: Vec, angle: float) -> Vec:
    """A rotation, rotated further. A step's angle is mostly small, where the series is exact."""
    if abs(angle) < 0.125:
        s = angle * angle
        cos = 1 - s * (1 / 2 - s * (1 / 24 - s * (1 / 720 - s * (1 / 40320))))
        sin = angle * (1 - s * (1 / 6 - s * (1 / 120 - s * (1 / 5040 - s * (1 / 362880)))))
    else:
        cos, sin = math.cos(angle), math.sin(angle)
    result = rotate(Vec(cos, sin), rotation)
    return result * (1.5 - 0.5 * dot(result, result))  # keeps rounding from piling up


@inline
def local_support(vertices: Table[Vertex], shape: Convex, direction: Vec) -> float:
    """How far the core reaches along a direction of its own frame."""
    reach = -math.inf
    for index in range(shape.start, shape.stop):
        reach = maximum(reach, dot(direction, vertices[index].point))
    return reach


@inline
def support(vertices: Table[Vertex], shape: Convex, pose: Pose, direction: Vec) -> float:
    """How far the surface reaches from the pose's centre along a direction of the world."""
    return local_support(vertices, shape, unrotate(pose.rotation, direction)) + shape.radius


@inline
def bounds(vertices: Table[Vertex], shape: Convex, pose: Pose) -> tuple[Vec, Vec]:
    low = high = rotate(pose.rotation, vertices[shape.start].point)
    for index in range(shape.start + 1, shape.stop):
        point = rotate(pose.rotation, vertices[index].point)
        low, high = vmin(low, point), vmax(high, point)
    radius = Vec(shape.radius, shape.radius)
    return pose.center + low - radius, pose.center + high + radius


@inline
def contains_point(
    vertices: Table[Vertex], shape: Convex, pose: Pose, point: Vec, margin: float
) -> bool:
    """Whether a point, given from the pose's centre, is in a shape or within `margin` of it."""
    local, outside = unrotate(pose.rotation, point), -math.inf
    if shape.stop - shape.start > 2:
        for index in range(shape.start, shape.stop):
            outside = maximum(outside, dot(vertices[index].normal, local - vertices[index].point))
    else:
        start = vertices[shape.start].point
        edge = vertices[shape.stop - 1].point - start
        along = clamp(dot(local - start, edge) / (dot(edge, edge) + 1e-300), 0.0, 1.0)
        outside = length(local - start - edge * along)
    return outside <= shape.radius + margin
