"""When two moving shapes first hit: conservative advancement (Mirtich 1996), to second order.

A plane that separates the shapes is fixed to one of them. No vertex of the other can reach it
sooner than its gap, its closing speed and a bound on its acceleration allow, so it is safe to
skip that much time and look again.
"""

import math

from carom.geometry.convex import Convex, Pose, Vertex, extent, turned
from carom.geometry.manifold import FACE_B, Manifold, Spot, collide
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import cross, dot, length, perp, rotate, sqrt
from carom.native.record import Record
from carom.native.table import Table

MAX_LOOKS = 32


class Path(Record):
    """Motion at constant acceleration."""

    pose: Pose
    velocity: Vec
    acceleration: Vec
    spin: float
    spin_rate: float


@inline
def follow(path: Path, time: float) -> None:
    path.pose.center += (path.velocity + path.acceleration * (0.5 * time)) * time
    path.velocity += path.acceleration * time
    if path.spin != 0 or path.spin_rate != 0:
        angle = (path.spin + 0.5 * path.spin_rate * time) * time
        path.pose.rotation = turned(path.pose.rotation, angle)
        path.spin += path.spin_rate * time


@inline
def closing_speed(a: Path, b: Path, normal: Vec, spot: Spot) -> float:
    arm_a = spot.arm + (b.pose.center - a.pose.center)
    turning = a.spin * cross(arm_a, normal) - b.spin * cross(spot.arm, normal)
    return dot(a.velocity - b.velocity, normal) + turning


@inline
def circles_meet(offset: Vec, velocity: Vec, distance: float) -> float:
    """When a point that moves steadily from `offset` first nears the origin within `distance`."""
    closing, outside = -dot(offset, velocity), dot(offset, offset) - distance * distance
    discriminant = closing * closing - dot(velocity, velocity) * outside
    if closing <= 0 or discriminant < 0:
        return math.inf
    return max(outside, 0.0) / (closing + sqrt(discriminant))


@inline
def _safe_time(
    vertices: Table[Vertex],
    owner: Path,
    normal: Vec,
    level: float,
    shape: Convex,
    path: Path,
    span: float,
    least_speed: float,
    tolerance: float,
) -> float:
    """How long no vertex of `shape` can hit the plane that lies `level` from its owner's centre."""
    velocity = path.velocity - owner.velocity
    acceleration = length(path.acceleration - owner.acceleration)
    owner_spin = abs(owner.spin) + abs(owner.spin_rate) * span
    spin = abs(path.spin) + abs(path.spin_rate) * span
    drift = length(velocity) + acceleration * span
    safe = math.inf
    for index in range(shape.start, shape.stop):
        arm = rotate(path.pose.rotation, vertices[index].point)
        point, radius = path.pose.center - owner.pose.center + arm, length(arm)
        gap = dot(normal, point) - level
        closing = -dot(normal, velocity + perp(arm) * path.spin) - owner.spin * cross(normal, point)
        speed = drift + spin * radius
        # The most that closing can grow by each second: the terms of a rotating frame.
        growth = (
            acceleration
            + (spin * spin + abs(path.spin_rate)) * radius
            + 2 * owner_spin * speed
            + (owner_spin * owner_spin + abs(owner.spin_rate)) * (length(point) + speed * span)
        )
        gap = max(gap, tolerance)  # a vertex that rests on the plane may sink this far
        root = sqrt(closing * closing + 2 * growth * gap)
        reached = 2 * gap / (root + closing) if closing > 0 else (root - closing) / growth
        if closing < least_speed:
            reached = max(reached, (least_speed - closing) / growth)
        if reached < safe:
            safe = reached
    return safe


@kernel
def time_of_impact(
    vertices: Table[Vertex],
    a: Convex,
    path_a: Path,
    b: Convex,
    path_b: Path,
    span: float,
    depth: float,
    least_speed: float,
    tolerance: float,
) -> float:
    """When the shapes first overlap by `depth` while closing faster than `least_speed`.

    Gives inf if not within `span`. If the search drags on, gives a time until which there is no
    impact. Both paths are moved on to the time of the last look.
    """
    time, manifold = 0.0, Manifold()
    for _ in range(MAX_LOOKS):
        collide(manifold, vertices, a, path_a.pose, b, path_b.pose, math.inf, 0.1 * tolerance)
        normal = manifold.normal
        for index in range(manifold.count):
            spot = manifold.second if index else manifold.first
            near = spot.separation + depth <= tolerance
            if near and closing_speed(path_a, path_b, normal, spot) > least_speed:
                return time

        flip = manifold.feature == FACE_B
        base, owner, guest, path = (b, path_b, a, path_a) if flip else (a, path_a, b, path_b)
        normal = -normal if flip else normal
        level = extent(vertices, base, owner.pose, normal) + guest.radius - depth
        skip = _safe_time(
            vertices, owner, normal, level, guest, path, span - time, least_speed, tolerance
        )
        time += skip
        if not time <= span:
            return math.inf
        follow(path_a, skip)
        follow(path_b, skip)
    return time
