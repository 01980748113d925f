"""Takes joints into the solver: islands, seats, colours and lanes."""

import math

from carom.geometry.convex import Pose
from carom.native.bits import lowest_bit
from carom.native.formula import Vec, Vecs, spread
from carom.native.gather import gather
from carom.native.kernel import inline, kernel, optional_kernel
from carom.native.machine import WIDTH
from carom.native.maths import inverse, length, rotate
from carom.rigid.joints.axes import add_impulses, clear, measure
from carom.rigid.joints.lanes import CYCLES_PER_SUBSTEP
from carom.rigid.pairs import commit, fetch
from carom.rigid.roots import CONTACT_CYCLES, SEATED, seat_body, unite
from carom.state.joints import (
    GEAR,
    GRAB,
    KINDS,
    NO_LIMIT,
    PIN,
    PULLEY,
    SLIDER,
    WHEEL,
    Joint,
    JointBatch,
)
from carom.state.links import follow_joint
from carom.state.records import DYNAMIC, NONE, Body
from carom.state.scratch import LEVELS, Level, Pair
from carom.state.tuning import TOUCH
from carom.state.waking import rouse
from carom.state.world import State

OVERFLOW = 15
"""The colour of joints for which none was left. They are solved one at a time."""
BINS = (OVERFLOW + 1) * KINDS
SPRING_PHASE = 0.15
"""The radians of a spring's cycle that a sub-step should take at most."""


@inline
def mover_of(world: State, joint: Joint) -> int:
    """The dynamic body that stands for a joint in its island."""
    return joint.b if world.bodies[joint.b].kind == DYNAMIC else joint.a


@inline
def stretch_demand(world: State, load: float) -> float:
    """A demand is a squared contact frequency, and joints run at a multiple of that."""
    return load / (TOUCH * world.unit) * (CONTACT_CYCLES / CYCLES_PER_SUBSTEP) ** 2


@optional_kernel
def list_joints(world: State, start: int) -> int:
    """List the joints of the awake bodies from `start` on, waking their partners."""
    if start == 0:
        world.joints.active.resize(0)
    while start < len(world.awake):
        slot = world.awake[start]
        start += 1
        index = world.bodies[slot].first_joint
        while index != NONE:
            joint, other, following = follow_joint(world, index, slot)
            if world.bodies[other].kind == DYNAMIC and not world.bodies[other].awake:
                rouse(world, other)
            if slot == mover_of(world, joint) and world.bodies[slot].kind == DYNAMIC:
                world.joints.active.append(index)
            index = following
    return start


@optional_kernel
def unite_joints(world: State) -> None:
    world.joints.colors.resize(len(world.bodies))
    for index in world.joints.active:
        joint = world.joints.rows[index]
        world.seats[joint.a] = world.seats[joint.b] = SEATED
        world.joints.colors[joint.a] = world.joints.colors[joint.b] = 0
        if world.bodies[joint.a].kind != DYNAMIC:
            world.seats[joint.a] = 0
        elif world.bodies[joint.b].kind != DYNAMIC:
            world.seats[joint.b] = 0
        else:
            unite(world.roots, joint.a, joint.b)


@optional_kernel
def weigh_joints(world: State, largest: int) -> None:
    """Tell each island what its joints ask of it."""
    for index in world.joints.active:
        joint = world.joints.rows[index]
        a, b = world.bodies[joint.a], world.bodies[joint.b]
        island = world.islands[world.roots[mover_of(world, joint)]]
        island.jointed = True
        if a.kind != DYNAMIC or b.kind != DYNAMIC:
            island.hung = True
            island.grounded |= length(joint.force) + abs(joint.torque) > 0
            island.restless |= (a if a.kind != DYNAMIC else b).awake
        mobility, sprung = a.inverse_mass + b.inverse_mass, 0.0
        if not joint.plain:
            settings = joint.settings
            sprung = settings.stiffness * (1.0 if joint.per_mass else mobility)
            unfinished = abs(joint.target) > 1e-3 if joint.servo else settings.motor_speed != 0
            island.restless |= unfinished and settings.motor_force > 0
        if island.size <= largest:
            stretching = stretch_demand(world, length(joint.force) * mobility)
            ringing = sprung * (2 * math.pi * CONTACT_CYCLES / SPRING_PHASE) ** 2
            island.demand = max(island.demand, max(stretching, ringing))


@inline
def _describe_third(
    joint: Joint, a: Body, b: Body, pose_a: Pose, pose_b: Pose, angle: float
) -> None:
    settings = joint.settings
    joint.line_a, joint.twist = rotate(pose_a.rotation, settings.line_a), angle
    if joint.kind == PULLEY:
        joint.line_a = pose_a.center + joint.arm_a - settings.line_a
        joint.line_b = pose_b.center + joint.arm_b - settings.line_b
    start = angle if joint.kind == PIN or joint.kind == GEAR else 0.0
    joint.lower = max(settings.lower - start, -NO_LIMIT)
    joint.upper = min(settings.upper - start, NO_LIMIT)
    joint.target, joint.ratio = settings.target - start, settings.ratio
    mass = inverse(a.inverse_mass + b.inverse_mass) if joint.per_mass else 1.0
    joint.stiffness, joint.damping = settings.stiffness * mass, settings.damping * mass
    joint.motor_speed, joint.is_servo = settings.motor_speed, joint.servo
    joint.motor_limit = min(settings.motor_force * (mass if joint.kind == GRAB else 1.0), 1e30)


@kernel
def describe(
    joint: Joint, a: Body, b: Body, pose_a: Pose, pose_b: Pose, turn_a: float, turn_b: float
) -> None:
    """Fill in what the solver gathers, for bodies at these poses and angles."""
    settings = joint.settings
    joint.arm_a = arm_a = rotate(pose_a.rotation, settings.local_a - a.local_center)
    joint.arm_b = arm_b = rotate(pose_b.rotation, settings.local_b - b.local_center)
    joint.gap = (pose_b.center - pose_a.center) + (arm_b - arm_a)
    if not joint.plain or joint.kind == GRAB:
        angle = turn_b + (settings.ratio if joint.kind == GEAR else -1.0) * turn_a
        _describe_third(joint, a, b, pose_a, pose_b, angle - settings.reference)


@inline
def open_batch(batch: JointBatch, kind: int) -> None:
    batch.count, batch.kind, batch.plain = 0, kind, kind <= GRAB
    batch.held = 2 if kind <= SLIDER else 1 if kind == WHEEL else 0
    for lane in range(WIDTH):
        batch.a[lane] = batch.b[lane] = batch.joints[lane] = NONE


@inline
def _bin(joint: Joint) -> int:
    return joint.level * BINS + joint.color * KINDS + joint.kind


@optional_kernel
def count_joints(world: State) -> None:
    """Colour the joints, lay out their batches, and count the seats of their immovable ends."""
    joints, colors = world.joints, world.joints.colors
    joints.tallies.resize(0)
    for index in joints.active:
        joint = joints.rows[index]
        joint.level = world.islands[world.roots[mover_of(world, joint)]].level
        joint.color = min(lowest_bit(~(colors[joint.a] | colors[joint.b])), OVERFLOW)
        for end in range(2):
            slot = joint.b if end else joint.a
            if world.bodies[slot].kind == DYNAMIC:
                colors[slot] |= 1 << joint.color
            else:
                world.levels[joint.level].seat_stop += 1
        while len(joints.tallies) < (joint.level + 1) * BINS:
            joints.tallies.append(0)
        joints.tallies[_bin(joint)] += 1

    joints.batches.resize(0)
    for rank in range(LEVELS):
        world.levels[rank].joint_start = len(joints.batches)
        for group in range(rank * BINS, min((rank + 1) * BINS, len(joints.tallies))):
            left, joints.tallies[group] = joints.tallies[group], len(joints.batches)
            while left > 0:
                joints.batches.resize(len(joints.batches) + 1)
                open_batch(joints.batches[len(joints.batches) - 1], group % KINDS)
                left -= 1 if group % BINS // KINDS == OVERFLOW else WIDTH
        world.levels[rank].joint_stop = len(joints.batches)


@optional_kernel
def seat_joints(world: State) -> None:
    joints = world.joints
    for index in joints.active:
        joint = joints.rows[index]
        a, b, level = world.bodies[joint.a], world.bodies[joint.b], world.levels[joint.level]
        describe(joint, a, b, a.pose, b.pose, a.angle, b.angle)
        batch = joints.batches[joints.tallies[_bin(joint)]]
        lane = batch.count
        batch.joints[lane], joint.place = index, joints.tallies[_bin(joint)] * WIDTH + lane
        joint.force, joint.torque = Vec(0.0, 0.0), 0.0
        batch.a[lane] = (
            world.seats[joint.a] if a.kind == DYNAMIC else seat_body(world, level, a, NONE)
        )
        batch.b[lane] = (
            world.seats[joint.b] if b.kind == DYNAMIC else seat_body(world, level, b, NONE)
        )
        batch.plain &= joint.plain
        batch.count += 1
        if batch.count == WIDTH or joint.color == OVERFLOW:
            joints.tallies[_bin(joint)] += 1


@kernel
def load_batch(world: State, batch: JointBatch, duration: float) -> None:
    """Gather a batch's joints, with last step's forces as impulses over `duration`."""
    joint, impulse, zero = gather(world.joints.rows, batch.joints), batch.impulse, spread(0.0)
    arm_a, arm_b, gap, first, second = (
        joint.arm_a,
        joint.arm_b,
        joint.gap,
        joint.first_force,
        joint.second_force,
    )
    batch.arm_a, batch.arm_b, batch.gap = arm_a, arm_b, gap
    impulse.first, impulse.second = first * duration, second * duration
    impulse.limit = impulse.motor = impulse.spring = zero
    batch.total_force, batch.total_torque = Vecs(zero, zero), zero
    if batch.kind == GRAB:
        batch.motor_limit = joint.motor_limit
    if not batch.plain:
        impulse.limit, impulse.motor = joint.limit_force * duration, joint.motor_force * duration
        impulse.spring, batch.twist = joint.spring_force * duration, joint.twist
        batch.line_a, batch.line_b = joint.line_a, joint.line_b
        batch.lower, batch.upper, batch.target = joint.lower, joint.upper, joint.target
        batch.ratio, batch.is_servo = joint.ratio, joint.is_servo
        batch.motor_speed, batch.motor_limit = joint.motor_speed, joint.motor_limit
        batch.stiffness, batch.damping = joint.stiffness, joint.damping
    batch.carried = impulse


@optional_kernel
def prepare_joints(world: State, level: Level, duration: float) -> None:
    """Fill the batches in, and add what last step's forces do in `duration` to the seats' gain."""
    speed, gain, unmoved = Pair(), Pair(), Pair()
    for index in range(level.joint_start, level.joint_stop):
        batch = world.joints.batches[index]
        load_batch(world, batch, duration)
        a, b = gather(world.weights, batch.a), gather(world.weights, batch.b)
        batch.inverse_mass_a, batch.inverse_inertia_a = a.inverse_mass, a.inverse_inertia
        batch.inverse_mass_b, batch.inverse_inertia_b = b.inverse_mass, b.inverse_inertia
        fetch(speed, world.speeds, batch.a, batch.b)
        measure(batch, unmoved, speed)
        clear(batch.pending)
        fetch(gain, world.earlier_speeds, batch.a, batch.b)
        add_impulses(gain, batch, batch.impulse, 1.0)
        commit(gain, world.earlier_speeds, batch.a, batch.b)
