"""When two moving shapes first hit: conservative advancement (Mirtich 1996), to second order.

A plane that separates the shapes is fixed to one of them. No vertex of the other can reach it
sooner than its gap, its closing speed and a bound on its acceleration allow, so it is safe to
skip that much time and test again.
"""

import math

from carom.engine.geometry.convex import Convex, Pose, Vertex, support, turned
from carom.engine.geometry.manifold import FACE_B, Manifold, ManifoldPoint, collide
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import cross, dot, length, perp, rotate, sqrt
from carom.native.record import Record
from carom.native.table import Table

MAX_ITERATIONS = 32
"""A search that needs more returns a safe time, from which the caller can go on."""


class Sweep(Record):
    """Motion at constant acceleration."""

    pose: Pose
    velocity: Vec
    acceleration: Vec
    angular_velocity: float
    angular_accel: float


@inline
def advance_sweep(sweep: Sweep, time: float) -> None:
    sweep.pose.center += (sweep.velocity + sweep.acceleration * (0.5 * time)) * time
    sweep.velocity += sweep.acceleration * time
    if sweep.angular_velocity != 0 or sweep.angular_accel != 0:
        angle = (sweep.angular_velocity + 0.5 * sweep.angular_accel * time) * time
        sweep.pose.rotation = turned(sweep.pose.rotation, angle)
        sweep.angular_velocity += sweep.angular_accel * time


@inline
def closing_speed(a: Sweep, b: Sweep, normal: Vec, point: ManifoldPoint) -> float:
    arm_a = point.arm + (b.pose.center - a.pose.center)
    turning_a = a.angular_velocity * cross(arm_a, normal)
    turning = turning_a - b.angular_velocity * cross(point.arm, normal)
    return dot(a.velocity - b.velocity, normal) + turning


@inline
def circle_toi(offset: Vec, velocity: Vec, distance: float) -> float:
    """When a point that moves steadily from `offset` first nears the origin within `distance`."""
    closing, outside = -dot(offset, velocity), dot(offset, offset) - distance * distance
    discriminant = closing * closing - dot(velocity, velocity) * outside
    if closing <= 0 or discriminant < 0:
        return math.inf
    return max(outside, 0.0) / (closing + sqrt(discriminant))


@inline
def _safe_time(
    vertices: Table[Vertex],
    owner: Sweep,
    normal: Vec,
    offset: float,
    shape: Convex,
    sweep: Sweep,
    span: float,
    min_speed: float,
    tolerance: float,
) -> float:
    """How long no vertex of `shape` can hit the plane at `offset` from its owner's centre."""
    velocity = sweep.velocity - owner.velocity
    acceleration = length(sweep.acceleration - owner.acceleration)
    owner_omega = abs(owner.angular_velocity) + abs(owner.angular_accel) * span
    omega = abs(sweep.angular_velocity) + abs(sweep.angular_accel) * span
    drift = length(velocity) + acceleration * span
    safe = math.inf
    for index in range(shape.start, shape.stop):
        arm = rotate(sweep.pose.rotation, vertices[index].point)
        point, radius = sweep.pose.center - owner.pose.center + arm, length(arm)
        gap = dot(normal, point) - offset
        closing = -dot(normal, velocity + perp(arm) * sweep.angular_velocity)
        closing -= owner.angular_velocity * cross(normal, point)
        speed = drift + omega * radius
        # The most that closing can grow by each second: the terms of a rotating frame.
        growth = (
            acceleration
            + (omega * omega + abs(sweep.angular_accel)) * radius
            + 2 * owner_omega * speed
            + (owner_omega * owner_omega + abs(owner.angular_accel))
            * (length(point) + speed * span)
        )
        gap = max(gap, tolerance)  # a vertex that rests on the plane may sink this far
        root = sqrt(closing * closing + 2 * growth * gap)
        reached = 2 * gap / (root + closing) if closing > 0 else (root - closing) / growth
        if closing < min_speed:
            reached = max(reached, (min_speed - closing) / growth)
        if reached < safe:
            safe = reached
    return safe


@kernel
def time_of_impact(
    vertices: Table[Vertex],
    a: Convex,
    sweep_a: Sweep,
    b: Convex,
    sweep_b: Sweep,
    span: float,
    depth: float,
    min_speed: float,
    tolerance: float,
) -> float:
    """When the shapes first overlap by `depth` while closing faster than `min_speed`.

    Gives inf if not within `span`. If the search drags on, gives a time until which there is no
    impact. Both sweeps are advanced to the time of the last iteration.
    """
    time, manifold = 0.0, Manifold()
    for _ in range(MAX_ITERATIONS):
        collide(manifold, vertices, a, sweep_a.pose, b, sweep_b.pose, math.inf, 0.1 * tolerance)
        normal = manifold.normal
        for index in range(manifold.point_count):
            point = manifold.point2 if index else manifold.point1
            near = point.separation + depth <= tolerance
            if near and closing_speed(sweep_a, sweep_b, normal, point) > min_speed:
                return time

        flip = manifold.feature == FACE_B
        reference, owner, incident, sweep = (
            (b, sweep_b, a, sweep_a) if flip else (a, sweep_a, b, sweep_b)
        )
        normal = -normal if flip else normal
        offset = support(vertices, reference, owner.pose, normal) + incident.radius - depth
        skip = _safe_time(
            vertices, owner, normal, offset, incident, sweep, span - time, min_speed, tolerance
        )
        time += skip
        if not time <= span:
            return math.inf
        advance_sweep(sweep_a, skip)
        advance_sweep(sweep_b, skip)
    return time
