"""What comes of joints: their forces, their part in impacts, and their breaking."""

import math

from carom.collision.pairs import pair_again
from carom.geometry.convex import Pose
from carom.native.formula import Vec
from carom.native.gather import lane_of
from carom.native.kernel import inline, kernel, optional_kernel
from carom.native.maths import dot, length
from carom.rigid.joints.axes import measure
from carom.rigid.joints.setup import describe, load_batch, open_batch
from carom.rigid.rows import add_row, strike
from carom.state.joints import GEAR, GRAB, Axis, Joint, JointBatch
from carom.state.links import follow_joint, unlink_joint
from carom.state.paths import pose_at, turn_until
from carom.state.records import NONE
from carom.state.scratch import Level, Pair
from carom.state.tuning import TOUCH
from carom.state.waking import wake
from carom.state.world import State

ANGLE_SLOP = 0.002


@optional_kernel
def harvest_joints(world: State, level: Level, duration: float) -> None:
    rate = 1 / duration
    for row in range(level.joint_start, level.joint_stop):
        batch = world.joints.batches[row]
        for lane in range(batch.count):
            joint, impulse, total = (
                world.joints.rows[batch.joints[lane]],
                batch.impulse,
                batch.total_force,
            )
            joint.joined = False
            joint.force += Vec(lane_of(total.x, lane), lane_of(total.y, lane)) / world.dt
            joint.torque += lane_of(batch.total_torque, lane) / world.dt
            effort = abs(joint.force.x) + abs(joint.force.y) + abs(joint.torque)
            if effort != 0:
                world.weights[batch.a[lane]].pushed = world.weights[batch.b[lane]].pushed = True
            if not effort < 1e37:  # its bodies are about to be reported as runaways
                joint.force, joint.torque = Vec(0.0, 0.0), 0.0
                forget_forces(joint)
                continue
            joint.first_force = lane_of(impulse.first, lane) * rate
            joint.second_force = lane_of(impulse.second, lane) * rate
            joint.limit_force = lane_of(impulse.limit, lane) * rate
            joint.motor_force = lane_of(impulse.motor, lane) * rate
            joint.spring_force = lane_of(impulse.spring, lane) * rate


@inline
def count_impulse(joint: Joint, along: Vec, lever: float, force: float) -> None:
    """Add an impulse, as its mean force over the step, to what a joint reports."""
    joint.force += along * force
    if dot(along, along) == 0:
        joint.torque += lever * force


@inline
def forget_forces(joint: Joint) -> None:
    joint.first_force = joint.second_force = 0.0
    joint.limit_force = joint.motor_force = joint.spring_force = 0.0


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
    """Add the rigid rows of a joint. Motors and springs have finite force, so no part in this."""
    joint, pose_a, pose_b, still = world.joints.rows[index], Pose(), Pose(), Pair()
    a, b = world.bodies[joint.a], world.bodies[joint.b]
    # Bodies from the solver hold their end velocities, which suit the axes of their end poses.
    pose_at(pose_a, a, world.dt)
    pose_at(pose_b, b, world.dt)
    turn_a, turn_b = a.angle + turn_until(a, world.dt), b.angle + turn_until(b, world.dt)
    describe(joint, a, b, pose_a, pose_b, turn_a, turn_b)
    open_batch(batch, joint.kind)
    batch.joints[0], batch.plain = index, joint.plain
    load_batch(world, batch, 0.0)
    measure(batch, still, still)

    at_lower = at_upper = False
    if joint.limited:
        value, turns = lane_of(batch.third.value, 0), joint.kind <= GRAB or joint.kind == GEAR
        slop, locked = ANGLE_SLOP if turns else TOUCH * world.unit, joint.lower == joint.upper
        at_lower = locked or value < joint.lower + slop or joint.limit_force > 0
        at_upper = locked or value > joint.upper - slop or joint.limit_force < 0
    if batch.held or at_lower or at_upper:
        joint.joined = True
        strike(world, joint.a, now)
        strike(world, joint.b, now)
    for held in range(batch.held):
        _add_axis(world, index, batch.second if held else batch.first, 1.0, -math.inf)
    if at_lower or at_upper:
        sign, least = 1.0 if at_lower else -1.0, -math.inf if at_lower and at_upper else 0.0
        _add_axis(world, index, batch.third, sign, least)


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


@kernel
def undo_joint(world: State, index: int) -> None:
    """Let a joint's bodies go their own ways."""
    joint = world.joints.rows[index]
    if joint.linked:
        wake(world, joint.a)
        wake(world, joint.b)
        unlink_joint(world, index)
        if not joint.collide:
            pair_again(world, joint.a, joint.b)


@optional_kernel
def break_joints(world: State) -> None:
    for index in world.joints.active:
        joint = world.joints.rows[index]
        if joint.fragile:
            strain = abs(joint.torque) if joint.kind == GEAR else length(joint.force)
            if strain > joint.settings.break_force:
                undo_joint(world, index)
                world.joints.broken.append(index)
