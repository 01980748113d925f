"""Fills a batch in from its joints, as a step begins."""

from carom.engine.constraints.softness import gather_bodies, scatter_bodies
from carom.engine.geometry.convex import Pose
from carom.engine.joints.active import find_offsets
from carom.engine.joints.banded_system import update_jacobians
from carom.engine.joints.couplings import start_couplings
from carom.engine.joints.drives import set_motor_speeds
from carom.engine.joints.jacobians import (
    add_impulses,
    clear,
    compute_jacobian,
    load_inverse_masses,
    prefetch_next,
)
from carom.engine.joints.kinds import (
    COUPLES_JOINTS,
    HAS_GUIDES,
    IS_ANGULAR,
    IS_SOFT,
    PURE_TORQUE,
    RIGID_POINT,
    equality_count,
    has_trait,
)
from carom.engine.joints.position_correction import limit_position_error
from carom.engine.joints.solve_hinges import prepare_hinges
from carom.engine.state.joints import NO_LIMIT, JointBatch, JointRow
from carom.engine.state.records import NONE, BodyRow
from carom.engine.state.solver import BodyPairW, SubstepLevel
from carom.engine.state.world import State
from carom.native.formula import VecW, splat
from carom.native.gather import gather, positive_mask
from carom.native.kernel import inline, kernel, optional_kernel
from carom.native.machine import WIDTH
from carom.native.maths import inverse, maximum, rotate
from carom.native.prefetch import prefetch

PLAIN_LINES = JointBatch.layout["third"][0] // 64
"""The cache lines of a batch that joints with no third coordinate use."""


@inline
def compute_anchors(joint: JointRow, pose_a: Pose, pose_b: Pose) -> None:
    joint.arm_a = arm_a = rotate(pose_a.rotation, joint.offset_a)
    joint.arm_b = arm_b = rotate(pose_b.rotation, joint.offset_b)
    joint.gap = (pose_b.center - pose_a.center) + (arm_b - arm_a)


@kernel
def prepare_free_axis(
    joint: JointRow,
    a: BodyRow,
    b: BodyRow,
    pose_a: Pose,
    pose_b: Pose,
    angle_a: float,
    angle_b: float,
) -> None:
    """Fill in the rest of what the solver gathers, for bodies at these poses and angles."""
    settings = joint.settings
    angle = (
        angle_b
        + (settings.ratio if has_trait(joint.kind, PURE_TORQUE) else -1.0) * angle_a
        - settings.reference
    )
    joint.line_a, joint.angle_error = rotate(pose_a.rotation, settings.line_a), angle
    if has_trait(joint.kind, HAS_GUIDES):
        joint.line_a = pose_a.center + joint.arm_a - settings.line_a
        joint.line_b = pose_b.center + joint.arm_b - settings.line_b
    start = angle if has_trait(joint.kind, IS_ANGULAR) else 0.0
    joint.lower = max(settings.lower - start, -NO_LIMIT)
    joint.upper = min(settings.upper - start, NO_LIMIT)
    joint.target, joint.ratio = settings.target - start, settings.ratio
    mass = inverse(a.inverse_mass + b.inverse_mass) if joint.per_mass else 1.0
    joint.stiffness, joint.damping = settings.stiffness * mass, settings.damping * mass
    joint.motor_speed, joint.is_servo = settings.motor_speed, joint.servo
    joint.motor_limit = min(
        settings.motor_force * (mass if has_trait(joint.kind, IS_SOFT) else 1.0), 1e30
    )


@inline
def open_batch(batch: JointBatch, kind: int, no_third_axis: bool) -> None:
    batch.count, batch.kind, batch.no_third_axis = 0, kind, no_third_axis
    batch.equality_count = equality_count(kind)
    for lane in range(WIDTH):
        batch.a[lane] = batch.b[lane] = batch.joints[lane] = NONE


@kernel
def load_batch(world: State, batch: JointBatch, duration: float) -> None:
    """Gather a batch's joints, with last step's forces as impulses over `duration`."""
    joint, impulse, zero = gather(world.joints.rows, batch.joints), batch.impulse, splat(0.0)
    arm_a = joint.arm_a
    arm_b = joint.arm_b
    gap = joint.gap
    first = joint.first_force
    second = joint.second_force
    batch.arm_a, batch.arm_b, batch.gap, batch.corrected = arm_a, arm_b, gap, 0
    impulse.first, impulse.second = first * duration, second * duration
    impulse.limit = impulse.motor = impulse.spring = zero
    batch.total_force, batch.total_torque = VecW(zero, zero), zero
    if has_trait(batch.kind, IS_SOFT):
        batch.motor_limit = joint.motor_limit
    if not batch.no_third_axis:
        impulse.limit, impulse.motor = joint.limit_force * duration, joint.motor_force * duration
        impulse.spring, batch.angle_error = joint.spring_force * duration, joint.angle_error
        batch.line_a, batch.line_b = joint.line_a, joint.line_b
        batch.lower, batch.upper, batch.target = joint.lower, joint.upper, joint.target
        batch.ratio, batch.is_servo = joint.ratio, joint.is_servo
        batch.motor_speed, batch.motor_limit = joint.motor_speed, joint.motor_limit
        batch.stiffness, batch.damping = joint.stiffness, joint.damping
        sprung = batch.stiffness + batch.damping + maximum(impulse.spring, -impulse.spring)
        batch.has_spring = positive_mask(sprung) != 0
    batch.warm_impulse = impulse


@inline
def _load(world: State, batch: JointBatch, duration: float) -> None:
    speed, unmoved = BodyPairW(), BodyPairW()
    load_batch(world, batch, duration)
    load_inverse_masses(world, batch)
    gather_bodies(speed, world.solver.velocities, batch.a, batch.b)
    compute_jacobian(batch, unmoved, speed)


@kernel
def _start(world: State, batch: JointBatch, duration: float) -> None:
    if has_trait(batch.kind, COUPLES_JOINTS):
        start_couplings(world, batch)
        return
    delta_velocity = BodyPairW()
    limit_position_error(world, batch, duration)
    if not batch.no_third_axis:
        set_motor_speeds(batch, world.dt)
    clear(batch.pending)
    gather_bodies(delta_velocity, world.solver.warm_velocities, batch.a, batch.b)
    add_impulses(delta_velocity, batch, batch.impulse, 1.0)
    scatter_bodies(delta_velocity, world.solver.warm_velocities, batch.a, batch.b)


@optional_kernel
def prepare_joints(world: State, level: SubstepLevel, duration: float, refined: bool) -> None:
    """Fill the batches in, and warm start `warm_velocities` with last step's forces."""
    for index in range(level.joint_start, level.joint_stop):
        batch = world.joints.batches[index]
        prefetch_next(world, index)
        prefetch(world.joints.batches[min(index + 1, level.joint_stop - 1)], PLAIN_LINES)
        if batch.no_third_axis and has_trait(batch.kind, RIGID_POINT) and not refined:
            prepare_hinges(world, batch, duration)
            continue
        _load(world, batch, duration)
        if not refined:  # at once, while the batch is in the cache
            _start(world, batch, duration)


@optional_kernel
def start_joints(world: State, level: SubstepLevel, duration: float, moved: bool) -> None:
    """The rest of `prepare_joints` for a refined level, once its bodies may have been `moved`."""
    if moved:
        update_jacobians(world, level)
    for index in range(level.joint_start, level.joint_stop):
        batch = world.joints.batches[index]
        for lane in range(batch.count if moved else 0):
            world.joints.rows[batch.joints[lane]].torn &= batch.corrected >> lane & 1 != 0
        _start(world, batch, duration)


@kernel
def load_one_joint(
    world: State,
    batch: JointBatch,
    index: int,
    pose_a: Pose,
    pose_b: Pose,
    angle_a: float,
    angle_b: float,
) -> None:
    """Put a joint's Jacobian at two poses into the first lane, for use outside the sub-steps."""
    joint, still = world.joints.rows[index], BodyPairW()
    a, b = world.bodies[joint.a], world.bodies[joint.b]
    find_offsets(joint, a, b)
    compute_anchors(joint, pose_a, pose_b)
    prepare_free_axis(joint, a, b, pose_a, pose_b, angle_a, angle_b)
    open_batch(batch, joint.kind, joint.no_third_axis)
    batch.joints[0] = index
    load_batch(world, batch, 0.0)
    compute_jacobian(batch, still, still)
