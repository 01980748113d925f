"""The joints of the rigid bodies that soft bodies touch, as those feel them.

Each coordinate of a joint is a row, whose direction is fixed for the step.
"""

import math

from carom.engine.joints.kinds import (
    HAS_GUIDES,
    HOLDS_ANGLE,
    HOLDS_LINE,
    HOLDS_POINT,
    IS_SOFT,
    PURE_TORQUE,
    has_trait,
)
from carom.engine.state.joints import JointRow
from carom.engine.state.soft import ProxyJointRow, SoftBodies
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp, cross, dot, inverse, length, perp, rotate


@inline
def _speed(soft_bodies: SoftBodies, row: ProxyJointRow) -> float:
    a, b = soft_bodies.proxies[row.a], soft_bodies.proxies[row.b]
    linear = dot(b.velocity, row.linear_b) - dot(a.velocity, row.linear_a)
    return linear + b.angular_velocity * row.angular_b - a.angular_velocity * row.angular_a


@kernel
def _add(
    soft_bodies: SoftBodies, a: int, b: int, arm_a: Vec, arm_b: Vec, linear: Vec, turn: float
) -> None:
    """A row that holds two points along a direction, or with a `turn`, the angle."""
    row = soft_bodies.proxy_joints.add()
    row.a, row.b, row.linear_a, row.linear_b = a, b, linear, linear
    row.angular_a, row.angular_b = cross(arm_a, linear) + turn, cross(arm_b, linear) + turn


@inline
def _loosen(soft_bodies: SoftBodies, row: ProxyJointRow, joint: JointRow, value: float) -> None:
    """Give a row a joint's limits, motor and spring."""
    settings = joint.settings
    row.below = max(value - settings.lower, 0.0) if joint.limited else math.inf
    row.above = max(settings.upper - value, 0.0) if joint.limited else math.inf
    if joint.limited and settings.lower == settings.upper:
        row.below = row.above = 0.0
    row.motor_force, row.spring_force = joint.motor_limit, joint.spring_force
    steady = joint.servo or has_trait(joint.kind, IS_SOFT)
    row.motor_speed = _speed(soft_bodies, row) if steady else settings.motor_speed


@kernel
def add_proxy_joint(world: State, joint: JointRow, a: int, b: int) -> None:
    """List a joint between two proxy bodies."""
    soft_bodies, settings, still = world.soft, joint.settings, Vec(0.0, 0.0)
    first, second = soft_bodies.proxies[a], soft_bodies.proxies[b]
    body_a, body_b = world.bodies[joint.a], world.bodies[joint.b]
    arm_a = rotate(first.pose.rotation, settings.local_a - body_a.local_center)
    arm_b = rotate(second.pose.rotation, settings.local_b - body_b.local_center)
    gap = second.pose.center - first.pose.center + arm_b - arm_a
    linear, turn, ratio = still, 0.0, settings.ratio if has_trait(joint.kind, PURE_TORQUE) else -1.0
    value = (
        body_b.angle
        + second.delta_angle
        + ratio * (body_a.angle + first.delta_angle)
        - settings.reference
    )
    if has_trait(joint.kind, HOLDS_POINT):
        for axis in range(2):
            _add(soft_bodies, a, b, arm_a, arm_b, Vec(1.0 - axis, axis), 0.0)
            if has_trait(joint.kind, IS_SOFT):
                _loosen(
                    soft_bodies,
                    soft_bodies.proxy_joints[len(soft_bodies.proxy_joints) - 1],
                    joint,
                    0.0,
                )
        if joint.no_third_axis or has_trait(joint.kind, IS_SOFT):
            return
        turn = 1.0
    elif has_trait(joint.kind, HOLDS_LINE):
        linear, arm_a = rotate(first.pose.rotation, settings.line_a), arm_a + gap
        _add(soft_bodies, a, b, arm_a, arm_b, perp(linear), 0.0)
        if has_trait(joint.kind, HOLDS_ANGLE):
            _add(soft_bodies, a, b, arm_a, arm_b, still, 1.0)
        value = dot(gap, linear)
    elif has_trait(joint.kind, PURE_TORQUE):
        turn = 1.0
    else:
        guided = has_trait(joint.kind, HAS_GUIDES)
        line = second.pose.center + arm_b - settings.line_b if guided else gap
        linear, value = line * inverse(length(line)), length(line)

    _add(soft_bodies, a, b, arm_a, arm_b, linear, turn)
    row = soft_bodies.proxy_joints[len(soft_bodies.proxy_joints) - 1]
    if has_trait(joint.kind, PURE_TORQUE):
        row.angular_a = -ratio
    elif has_trait(joint.kind, HAS_GUIDES):
        line = first.pose.center + arm_a - settings.line_a
        row.linear_a = line * (-settings.ratio * inverse(length(line)))
        row.angular_a, value = cross(arm_a, row.linear_a), value + settings.ratio * length(line)
    _loosen(soft_bodies, row, joint, value)


@inline
def _apply(soft_bodies: SoftBodies, row: ProxyJointRow, impulse: float) -> None:
    a, b = soft_bodies.proxies[row.a], soft_bodies.proxies[row.b]
    a.velocity -= row.linear_a * (impulse * a.inverse_mass)
    b.velocity += row.linear_b * (impulse * b.inverse_mass)
    a.angular_velocity -= row.angular_a * impulse * a.inverse_inertia
    b.angular_velocity += row.angular_b * impulse * b.inverse_inertia
    a.constrained = b.constrained = True


@inline
def warm_start_joints(soft_bodies: SoftBodies) -> None:
    for row in soft_bodies.proxy_joints:
        _apply(soft_bodies, row, row.impulse)


@kernel
def solve_proxy_joints(soft_bodies: SoftBodies, h: float) -> None:
    for row in soft_bodies.proxy_joints:
        a, b = soft_bodies.proxies[row.a], soft_bodies.proxies[row.b]
        inverse_mass = a.inverse_mass * dot(row.linear_a, row.linear_a)
        inverse_mass += b.inverse_mass * dot(row.linear_b, row.linear_b)
        inverse_mass += a.inverse_inertia * row.angular_a**2 + b.inverse_inertia * row.angular_b**2
        before, most = _speed(soft_bodies, row), row.motor_force * h * inverse_mass
        speed = before + (row.spring_force * h - row.impulse) * inverse_mass
        speed += clamp(row.motor_speed - speed, -most, most)
        speed = clamp(speed, -row.below / h, row.above / h)
        row.below, row.above = row.below + speed * h, row.above - speed * h
        row.impulse += (speed - before) * inverse(inverse_mass)
        _apply(soft_bodies, row, (speed - before) * inverse(inverse_mass))
