"""What comes of joints: their forces, their say in sleep, and their breaking."""

from carom.collision.pairs import pair_again
from carom.native.formula import Vec
from carom.native.gather import lane_of
from carom.native.kernel import inline, kernel, optional_kernel
from carom.native.maths import dot, length
from carom.rigid.joints.axes import preload_next
from carom.state.joints import GEAR, Joint, JointBatch
from carom.state.links import unlink_joint
from carom.state.records import DYNAMIC, NONE
from carom.state.scratch import Level
from carom.state.waking import wake
from carom.state.world import State

SWINGING = 0.002
"""A hanging body that accelerates by more than this is only passing through rest."""
AT_WORK = 1e-4
"""A motor that aims for more than this speed is at work, even if it is stalled."""


@inline
def _harvest_third(world: State, batch: JointBatch, lane: int, joint: Joint, rate: float) -> None:
    joint.limit_force = lane_of(batch.impulse.limit, lane) * rate
    joint.motor_force = lane_of(batch.impulse.motor, lane) * rate
    joint.spring_force = lane_of(batch.impulse.spring, lane) * rate
    if joint.motor_limit > 0 and abs(lane_of(batch.motor_speed, lane)) > AT_WORK:
        mover = joint.b if world.bodies[joint.b].kind == DYNAMIC else joint.a
        world.islands[world.roots[mover]].restless = True


@inline
def _keep_swinging(world: State, seat: int) -> None:
    slot = world.weights[seat].body
    if slot != NONE and world.bodies[slot].colors == 0:  # contacts jitter, so they are left out
        gain = length(world.speeds[seat].linear - world.bodies[slot].velocity)
        world.islands[world.roots[slot]].restless |= gain > SWINGING * world.unit * world.dt


@optional_kernel
def harvest_joints(world: State, level: Level, duration: float) -> None:
    rate, per_step = 1 / duration, 1 / world.dt
    for row in range(level.joint_start, level.joint_stop):
        batch = world.joints.batches[row]
        preload_next(world, row)
        impulse, total = batch.impulse, batch.total_force
        for lane in range(batch.count):
            joint = world.joints.rows[batch.joints[lane]]
            force = joint.force + Vec(lane_of(total.x, lane), lane_of(total.y, lane)) * per_step
            torque = joint.torque + lane_of(batch.total_torque, lane) * per_step
            joint.force, joint.torque, joint.joined = force, torque, False
            joint.first_force = lane_of(impulse.first, lane) * rate
            joint.second_force = lane_of(impulse.second, lane) * rate
            if not batch.plain:
                _harvest_third(world, batch, lane, joint, rate)
            a, b = world.weights[batch.a[lane]], world.weights[batch.b[lane]]
            effort = abs(force.x) + abs(force.y) + abs(torque)
            if effort != 0:
                a.pushed = b.pushed = True
            if not effort < 1e37:  # its bodies are about to be reported as runaways
                joint.force, joint.torque = Vec(0.0, 0.0), 0.0
                forget_forces(joint)
            if world.may_sleep and (a.body == NONE or b.body == NONE):
                _keep_swinging(world, batch.b[lane] if a.body == NONE else batch.a[lane])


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
    for entry in world.joints.active:
        if entry.fragile:
            joint = world.joints.rows[entry.joint]
            strain = abs(joint.torque) if joint.kind == GEAR else length(joint.force)
            if strain > joint.settings.break_force:
                undo_joint(world, entry.joint)
                world.joints.broken.append(entry.joint)
