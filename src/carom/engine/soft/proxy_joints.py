"""The joints of the rigid bodies that soft bodies touch, as those feel them.

Each coordinate of a joint is a row, whose direction is fixed for the step.
"""

import math

from carom.engine.joints.kinds import IS_SOFT, MOTOR_ON_SECOND, has_trait
from carom.engine.joints.prepare import load_one_joint
from carom.engine.state.joints import JacobianRow, JointBatch, JointRow
from carom.engine.state.soft import ProxyJointRow, SoftBodies
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.gather import lane_of
from carom.native.kernel import inline, kernel, optional_kernel
from carom.native.maths import clamp, dot, inverse


@inline
def _speed(soft_bodies: SoftBodies, row: ProxyJointRow) -> float:
    a, b = soft_bodies.proxies[row.a], soft_bodies.proxies[row.b]
    linear = dot(b.velocity, row.linear_b) - dot(a.velocity, row.linear_a)
    return linear + b.angular_velocity * row.angular_b - a.angular_velocity * row.angular_a


@kernel
def _add_row(soft_bodies: SoftBodies, a: int, b: int, axis: JacobianRow) -> ProxyJointRow:
    """Add a row that is held at zero."""
    row = soft_bodies.proxy_joints.add()
    row.a, row.b = a, b
    row.linear_a = Vec(lane_of(axis.linear_a.x, 0), lane_of(axis.linear_a.y, 0))
    row.linear_b = Vec(lane_of(axis.linear_b.x, 0), lane_of(axis.linear_b.y, 0))
    row.angular_a, row.angular_b = lane_of(axis.angular_a, 0), lane_of(axis.angular_b, 0)
    return row


@inline
def _set_motor(soft_bodies: SoftBodies, row: ProxyJointRow, joint: JointRow) -> None:
    """Free a row, but for a joint's motor. A servo or a grab keeps the speed that it has."""
    steady = joint.servo or has_trait(joint.kind, IS_SOFT)
    row.below = row.above = math.inf
    row.motor_force = joint.motor_limit
    row.motor_speed = _speed(soft_bodies, row) if steady else joint.motor_speed


@optional_kernel
def add_proxy_joint(world: State, index: int, a: int, b: int) -> None:
    """List the rows of a joint between two proxy bodies."""
    soft_bodies, joint, batch = world.soft, world.joints.rows[index], JointBatch()
    first, second = soft_bodies.proxies[a], soft_bodies.proxies[b]
    angle_a = world.bodies[joint.a].angle + first.delta_angle
    angle_b = world.bodies[joint.b].angle + second.delta_angle
    load_one_joint(world, batch, index, first.pose, second.pose, angle_a, angle_b)
    for equality in range(batch.equality_count):
        row = _add_row(soft_bodies, a, b, batch.second if equality else batch.first)
        if has_trait(joint.kind, IS_SOFT):
            _set_motor(soft_bodies, row, joint)
    if joint.no_third_axis:
        return
    on_second = has_trait(joint.kind, MOTOR_ON_SECOND)
    if on_second:
        _set_motor(soft_bodies, _add_row(soft_bodies, a, b, batch.second), joint)
    row, value = _add_row(soft_bodies, a, b, batch.third), lane_of(batch.third.value, 0)
    if not on_second:
        _set_motor(soft_bodies, row, joint)
    row.spring_force = joint.spring_force
    if joint.lower == joint.upper:
        row.below = row.above = 0.0
    else:
        row.below, row.above = max(value - joint.lower, 0.0), max(joint.upper - value, 0.0)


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
