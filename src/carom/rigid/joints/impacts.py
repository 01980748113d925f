"""Joints in an impact, which reaches through them at once."""

import math

from carom.geometry.convex import Pose
from carom.native.formula import Vec
from carom.native.gather import lane_of
from carom.native.kernel import inline, kernel, optional_kernel
from carom.rigid.joints.axes import measure
from carom.rigid.joints.loading import describe_third, load_batch, open_batch, place_ends
from carom.rigid.joints.results import count_impulse
from carom.rigid.joints.roster import find_offsets
from carom.rigid.rows import add_row, strike
from carom.state.joints import GEAR, GRAB, NO_LIMIT, WHEEL, Axis, JointBatch
from carom.state.links import follow_joint
from carom.state.paths import pose_at, turn_until
from carom.state.records import NONE
from carom.state.scratch import Pair
from carom.state.tuning import TOUCH
from carom.state.world import State

ANGLE_SLOP = 0.002


@kernel
def _add_axis(world: State, index: int, axis: Axis, sign: float, least: float) -> None:
    joint = world.joints.rows[index]
    row = add_row(
        world,
        joint.a,
        joint.b,
        Vec(lane_of(axis.along_a.x, 0), lane_of(axis.along_a.y, 0)) * sign,
        Vec(lane_of(axis.along_b.x, 0), lane_of(axis.along_b.y, 0)) * sign,
        lane_of(axis.lever_a, 0) * sign,
        lane_of(axis.lever_b, 0) * sign,
    )
    row.joint, row.least = index, least


@inline
def _join(world: State, index: int, batch: JointBatch, now: float) -> None:
    """Add the rigid rows of a joint. A limited motor or a soft spring is too slow to take part."""
    joint, pose_a, pose_b, still = world.joints.rows[index], Pose(), Pose(), Pair()
    a, b = world.bodies[joint.a], world.bodies[joint.b]
    # Bodies from the solver hold their end velocities, which suit the axes of their end poses.
    pose_at(pose_a, a, world.dt)
    pose_at(pose_b, b, world.dt)
    turn_a, turn_b = a.angle + turn_until(a, world.dt), b.angle + turn_until(b, world.dt)
    find_offsets(joint, a, b)
    place_ends(joint, pose_a, pose_b)
    describe_third(joint, a, b, pose_a, pose_b, turn_a, turn_b)
    open_batch(batch, joint.kind, joint.plain)
    batch.joints[0] = index
    load_batch(world, batch, 0.0)
    measure(batch, still, still)

    at_lower = at_upper = False
    if joint.limited:
        value, turns = lane_of(batch.third.value, 0), joint.kind <= GRAB or joint.kind == GEAR
        slop, locked = ANGLE_SLOP if turns else TOUCH * world.unit, joint.lower == joint.upper
        at_lower = locked or value < joint.lower + slop or joint.limit_force > 0
        at_upper = locked or value > joint.upper - slop or joint.limit_force < 0
    if joint.stiffness * (a.inverse_mass + b.inverse_mass) * world.dt**2 > 1:
        at_lower = at_upper = True  # squeezed for the rest of the step, it would gain energy
    driven = not joint.plain and joint.motor_limit > NO_LIMIT
    if batch.held or at_lower or at_upper:
        joint.joined = True
        strike(world, joint.a, now)
        strike(world, joint.b, now)
    for held in range(batch.held):
        _add_axis(world, index, batch.second if held else batch.first, 1.0, -math.inf)
    if at_lower or at_upper:
        sign, least = 1.0 if at_lower else -1.0, -math.inf if at_lower and at_upper else 0.0
        _add_axis(world, index, batch.third, sign, least)
    if driven:  # it keeps whatever speed it has
        _add_axis(
            world, index, batch.second if joint.kind == WHEEL else batch.third, 1.0, -math.inf
        )
        row = world.rows[len(world.rows) - 1]
        row.bias, row.initial = -row.initial, 0.0


@optional_kernel
def join_joints(world: State, slot: int, limit: int, now: float) -> None:
    """Let an impact reach through a body's joints, up to `limit` rows."""
    batch, index = JointBatch(), world.bodies[slot].first_joint
    while index != NONE and len(world.rows) < limit:
        joint, other, following = follow_joint(world, index, slot)
        if not (joint.joined or joint.kind == GRAB or world.bodies[other].frozen):
            _join(world, index, batch, now)
        index = following


@optional_kernel
def conclude_joints(world: State) -> None:
    """Count an impact's impulses among the joints' forces."""
    for row in world.rows:
        if row.joint != NONE:
            joint = world.joints.rows[row.joint]
            joint.joined = False
            count_impulse(joint, row.along_b, row.lever_b, row.total / world.dt)
