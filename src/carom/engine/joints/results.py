"""What comes of joints: their forces, their say in sleep, and their breaking."""

from carom.engine.contacts.contact_pool import refresh_contacts
from carom.engine.joints.jacobians import prefetch_next
from carom.engine.joints.kinds import COUPLES_JOINTS, PURE_TORQUE, has_trait
from carom.engine.state.edges import unlink_joint
from carom.engine.state.joints import JointBatch, JointRow
from carom.engine.state.records import DYNAMIC, NONE
from carom.engine.state.solver import SubstepLevel
from carom.engine.state.waking import wake
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.gather import lane_of
from carom.native.kernel import inline, kernel, optional_kernel
from carom.native.maths import dot, length

SWINGING = 0.002
"""A hanging body that accelerates by more than this is only passing through rest."""
AT_WORK = 1e-4
"""A motor that aims for more than this speed is at work, even if it is stalled."""


@inline
def _store_free_axis(
    world: State, batch: JointBatch, lane: int, joint: JointRow, rate: float
) -> None:
    joint.limit_force = lane_of(batch.impulse.limit, lane) * rate
    joint.motor_force = lane_of(batch.impulse.motor, lane) * rate
    joint.spring_force = lane_of(batch.impulse.spring, lane) * rate
    aim = lane_of(batch.motor_speed, lane)
    asked_for = joint.servo or aim * joint.motor_speed > 0  # else it only backs out of a limit
    if joint.motor_limit > 0 and asked_for and abs(aim) > AT_WORK:
        island_body = joint.b if world.bodies[joint.b].kind == DYNAMIC else joint.a
        world.solver.islands[world.solver.island_parent[island_body]].cannot_sleep = True


@inline
def _keep_swinging(world: State, solver_body: int) -> None:
    solver = world.solver
    slot = solver.inverse_masses[solver_body].body
    if slot != NONE and world.bodies[slot].color_mask == 0:  # contacts jitter, so they are left out
        body, speed = world.bodies[slot], solver.velocities[solver_body]
        delta_velocity = length(speed.linear - body.velocity)
        delta_velocity += abs(speed.angular - body.angular_velocity) * body.min_extent
        solver.islands[solver.island_parent[slot]].cannot_sleep |= (
            delta_velocity > SWINGING * world.units_per_meter * world.dt
        )


@optional_kernel
def store_joint_forces(world: State, level: SubstepLevel, duration: float) -> None:
    rate, per_step = 1 / duration, 1 / world.dt
    for row in range(level.joint_start, level.joint_stop):
        batch = world.joints.batches[row]
        prefetch_next(world, row)
        impulse, total = batch.impulse, batch.total_force
        for lane in range(batch.count):
            joint = world.joints.rows[batch.joints[lane]]
            force = joint.force + Vec(lane_of(total.x, lane), lane_of(total.y, lane)) * per_step
            torque = joint.torque + lane_of(batch.total_torque, lane) * per_step
            joint.force, joint.torque, joint.visited = force, torque, False
            joint.first_force = lane_of(impulse.first, lane) * rate
            joint.second_force = lane_of(impulse.second, lane) * rate
            if not batch.no_third_axis:
                _store_free_axis(world, batch, lane, joint, rate)
            a = world.solver.inverse_masses[batch.a[lane]]
            b = world.solver.inverse_masses[batch.b[lane]]
            magnitude = abs(force.x) + abs(force.y) + abs(torque)
            if magnitude != 0:
                a.has_impulse = b.has_impulse = True
            if not magnitude < 1e37:  # its bodies are about to be reported as runaways
                joint.force, joint.torque = Vec(0.0, 0.0), 0.0
                forget_forces(joint)
            if world.enable_sleep and (a.body == NONE or b.body == NONE):
                _keep_swinging(world, batch.b[lane] if a.body == NONE else batch.a[lane])


@inline
def count_impulse(joint: JointRow, linear: Vec, angular: float, force: float) -> None:
    """Add an impulse, as its mean force over the step, to what a joint reports."""
    joint.force += linear * force
    if dot(linear, linear) == 0:
        joint.torque += angular * force


@inline
def forget_forces(joint: JointRow) -> None:
    joint.first_force = joint.second_force = 0.0
    joint.limit_force = joint.motor_force = joint.spring_force = 0.0


@kernel
def deactivate_joint(world: State, index: int) -> None:
    """Let a joint's bodies go their own ways."""
    joint = world.joints.rows[index]
    if joint.active:
        wake(world, joint.a)
        wake(world, joint.b)
        unlink_joint(world, index)
        if not joint.collide:
            refresh_contacts(world, joint.a, joint.b)


@inline
def _breaks(world: State, joint: JointRow) -> bool:
    if has_trait(joint.kind, COUPLES_JOINTS):
        for index in world.joints.broken:
            if index == joint.settings.first or index == joint.settings.second:
                return True
    force = abs(joint.torque) if has_trait(joint.kind, PURE_TORQUE) else length(joint.force)
    return force > joint.settings.break_force or abs(joint.torque) > joint.settings.break_torque


@optional_kernel
def break_joints(world: State) -> None:
    joints, count = world.joints, -1
    while len(joints.broken) > count:  # a coupling goes with either joint
        count = len(joints.broken)
        for entry in joints.active:
            joint = joints.rows[entry.joint]
            if entry.breakable and joint.active and _breaks(world, joint):
                deactivate_joint(world, entry.joint)
                joints.broken.append(entry.joint)
