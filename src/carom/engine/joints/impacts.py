"""Joints in an impact, which reaches through them at once."""

import math

from carom.engine.constraints.impact_rows import add_impact_body, add_row
from carom.engine.geometry.convex import Pose
from carom.engine.joints.islands import spring_inverse_mass
from carom.engine.joints.kinds import IS_ANGULAR, IS_SOFT, MOTOR_ON_SECOND, has_trait
from carom.engine.joints.prepare import load_one_joint
from carom.engine.joints.results import count_impulse
from carom.engine.state.edges import next_joint
from carom.engine.state.joints import NO_LIMIT, JacobianRow, JointBatch
from carom.engine.state.records import NONE
from carom.engine.state.trajectory import pose_at, rotation_until
from carom.engine.state.tuning import TOUCH
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.gather import lane_of
from carom.native.kernel import inline, kernel, optional_kernel

ANGLE_SLOP = 0.002


@kernel
def _add_axis(world: State, index: int, axis: JacobianRow, sign: float, least: float) -> None:
    joint = world.joints.rows[index]
    row = add_row(
        world,
        joint.a,
        joint.b,
        Vec(lane_of(axis.linear_a.x, 0), lane_of(axis.linear_a.y, 0)) * sign,
        Vec(lane_of(axis.linear_b.x, 0), lane_of(axis.linear_b.y, 0)) * sign,
        lane_of(axis.angular_a, 0) * sign,
        lane_of(axis.angular_b, 0) * sign,
    )
    row.joint, row.min_impulse = index, least


@kernel
def load_at_end(world: State, index: int, batch: JointBatch) -> None:
    """Measure a joint at the poses in which its bodies' trajectories end."""
    joint, pose_a, pose_b = world.joints.rows[index], Pose(), Pose()
    a, b = world.bodies[joint.a], world.bodies[joint.b]
    pose_at(pose_a, a, world.dt)
    pose_at(pose_b, b, world.dt)
    angle_a, angle_b = a.angle + rotation_until(a, world.dt), b.angle + rotation_until(b, world.dt)
    load_one_joint(world, batch, index, pose_a, pose_b, angle_a, angle_b)


@inline
def _add_rows(world: State, index: int, batch: JointBatch, now: float) -> None:
    """Add the rigid rows of a joint. A limited motor or a soft spring is too slow to take part."""
    joint = world.joints.rows[index]
    a, b = world.bodies[joint.a], world.bodies[joint.b]
    # Bodies from the solver hold their end velocities, which suit the axes of their end poses.
    load_at_end(world, index, batch)

    at_lower = at_upper = False
    if joint.limited:
        value, turns = lane_of(batch.third.value, 0), has_trait(joint.kind, IS_ANGULAR)
        slop = ANGLE_SLOP if turns else TOUCH * world.units_per_meter
        locked = joint.lower == joint.upper
        at_lower = locked or value < joint.lower + slop or joint.limit_force > 0
        at_upper = locked or value > joint.upper - slop or joint.limit_force < 0
    if joint.stiffness * spring_inverse_mass(joint, a, b) * world.dt**2 > 1:
        at_lower = at_upper = True  # squeezed for the rest of the step, it would gain energy
    driven = not joint.no_third_axis and joint.motor_limit > NO_LIMIT
    if batch.equality_count or at_lower or at_upper:
        joint.visited = True
        add_impact_body(world, joint.a, now)
        add_impact_body(world, joint.b, now)
    for equality in range(batch.equality_count):
        _add_axis(world, index, batch.second if equality else batch.first, 1.0, -math.inf)
    if at_lower or at_upper:
        sign, least = 1.0 if at_lower else -1.0, -math.inf if at_lower and at_upper else 0.0
        _add_axis(world, index, batch.third, sign, least)
    if driven:  # it keeps whatever speed it has
        _add_axis(
            world,
            index,
            batch.second if has_trait(joint.kind, MOTOR_ON_SECOND) else batch.third,
            1.0,
            -math.inf,
        )
        row = world.toi.rows[len(world.toi.rows) - 1]
        row.bias, row.initial_speed = -row.initial_speed, 0.0


@optional_kernel
def add_joint_rows(world: State, slot: int, limit: int, now: float) -> None:
    """Let an impact reach through a body's joints, up to `limit` rows."""
    batch, index = JointBatch(), world.bodies[slot].first_joint
    while index != NONE and len(world.toi.rows) < limit:
        joint, other, following = next_joint(world, index, slot)
        if not (joint.visited or has_trait(joint.kind, IS_SOFT) or world.bodies[other].toi_frozen):
            _add_rows(world, index, batch, now)
        index = following


@optional_kernel
def store_joint_impulses(world: State) -> None:
    """Count an impact's impulses among the joints' forces."""
    for row in world.toi.rows:
        if row.joint != NONE:
            joint = world.joints.rows[row.joint]
            joint.visited = False
            count_impulse(joint, row.linear_b, row.angular_b, row.total_impulse / world.dt)
