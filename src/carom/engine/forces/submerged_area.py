"""The area and moments of the part of a shape that lies in a convex polygon.

The polygon is cut down by the shape's straight sides (Sutherland and Hodgman 1974). What is left
is summed edge by edge, as triangles and, where a round side bounds it, as sectors.
"""

import math

from carom.engine.geometry.convex import Convex, Pose, Vertex
from carom.engine.state.fields import Fields
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp, cross, dot, length, perp, rotate, sqrt
from carom.native.record import Record
from carom.native.table import Table


class Moments(Record):
    """The integrals of 1, r and r² over an area."""

    area: float
    first: Vec
    second: float


@inline
def _add_triangle(total: Moments, a: Vec, b: Vec) -> None:
    area = 0.5 * cross(a, b)
    total.area += area
    total.first += (a + b) * (area / 3)
    total.second += area * (dot(a, a) + dot(a, b) + dot(b, b)) / 6


@kernel
def _add_sector(total: Moments, a: Vec, b: Vec, radius: float) -> None:
    area = 0.5 * radius * radius * math.atan2(cross(a, b), dot(a, b))
    total.area += area
    total.first += perp(a / length(a) - b / length(b)) * (radius * radius * radius / 3)
    total.second += 0.5 * area * radius * radius


@kernel
def _add_disc(total: Moments, corners: Table[Vec], center: Vec, radius: float) -> None:
    """Add the part of a disc that lies in a polygon."""
    if len(corners) < 3:
        return
    part, crossed = Moments(), False
    b = corners[len(corners) - 1] - center
    for corner in corners:
        a, b = b, corner - center
        edge = b - a
        squared = dot(edge, edge)
        if squared == 0:
            continue
        middle, height = -dot(a, edge) / squared, cross(a, edge)
        half = sqrt(max(radius * radius * squared - height * height, 0.0)) / squared
        enters, leaves = clamp(middle - half, 0.0, 1.0), clamp(middle + half, 0.0, 1.0)
        crossed |= enters < leaves
        if enters > 0:
            _add_sector(part, a, a + edge * enters, radius)
        _add_triangle(part, a + edge * enters, a + edge * leaves)
        if leaves < 1:
            _add_sector(part, a + edge * leaves, b, radius)
    if not crossed:  # all or nothing, which is worth having free of rounding
        part.area = math.pi * radius * radius if part.area > radius * radius else 0.0
        part.first, part.second = Vec(0.0, 0.0), 0.5 * part.area * radius * radius
    total.area += part.area
    total.first += part.first + center * part.area
    total.second += part.second + dot(center, part.first * 2.0 + center * part.area)


@kernel
def _clip(fields: Fields, normal: Vec, point: Vec) -> None:
    """Cut from `fields.clipped` all that lies beyond a line."""
    old, new = fields.unclipped, fields.clipped
    old.resize(0)
    for corner in new:
        old.append(corner)
    new.resize(0)
    for index in range(len(old)):
        a, b = old[index - 1 if index else len(old) - 1], old[index]
        height_a, height_b = dot(normal, a - point), dot(normal, b - point)
        if (height_a > 0) != (height_b > 0):
            new.append(a + (b - a) * (height_a / (height_a - height_b)))
        if height_b <= 0:
            new.append(b)


@kernel
def _start_from(fields: Fields, polygon: Convex, origin: Vec) -> None:
    fields.clipped.resize(0)
    for index in range(polygon.start, polygon.stop):
        fields.clipped.append(fields.vertices[index].point - origin)


@kernel
def _add_polygon(total: Moments, corners: Table[Vec]) -> None:
    for index in range(len(corners)):
        _add_triangle(total, corners[index - 1 if index else len(corners) - 1], corners[index])


@kernel
def add_overlap(
    total: Moments,
    fields: Fields,
    polygon: Convex,
    vertices: Table[Vertex],
    shape: Convex,
    pose: Pose,
) -> None:
    """Add what a shape has in common with a region's polygon, about the pose's centre."""
    _start_from(fields, polygon, pose.center)
    corners, count = fields.clipped, shape.stop - shape.start
    a = rotate(pose.rotation, vertices[shape.start].point)
    if count == 1:
        _add_disc(total, corners, a, shape.radius)
        return
    if count > 2:
        for index in range(shape.start, shape.stop):
            normal = rotate(pose.rotation, vertices[index].normal)
            _clip(fields, normal, rotate(pose.rotation, vertices[index].point))
        _add_polygon(total, corners)
    if shape.radius == 0:
        return
    # A radius adds a rectangle on each edge, and a sector at each corner.
    for index in range(count):
        start = vertices[shape.start + index]
        a, normal = rotate(pose.rotation, start.point), rotate(pose.rotation, start.normal)
        b = rotate(pose.rotation, vertices[shape.start + (index + 1) % count].point)
        c = rotate(pose.rotation, vertices[shape.start + (index + 2) % count].point)
        _start_from(fields, polygon, pose.center)
        _clip(fields, -normal, a)
        _clip(fields, normal, a + normal * shape.radius)
        _clip(fields, a - b, a)
        _clip(fields, b - a, b)
        _add_polygon(total, corners)
        _start_from(fields, polygon, pose.center)
        _clip(fields, a - b, b)
        _clip(fields, c - b, b)
        _add_disc(total, corners, b, shape.radius)
