"""Once a step, solves the joints of a hard island all at once.

Iteration passes a load along a chain one link at a time, so a heavy chain would ring for seconds.
Here the joints' matrix is factored instead (L D Lᵀ). In breadth-first order it is a narrow band,
so a chain or a tree takes linear time, and loops work too. That gives the step's first forces
exactly and removes any stretching speed; the sub-steps go on from there.
"""

import math

from carom.native.formula import Vec
from carom.native.gather import lane_of, with_lane
from carom.native.kernel import inline, kernel, optional_kernel
from carom.native.machine import WIDTH
from carom.native.maths import clamp, dot, inverse
from carom.native.table import Table
from carom.rigid.joints.results import count_impulse
from carom.state.joints import GRAB, WHEEL, Axis, Equation, Impulses, Joint
from carom.state.links import follow_joint
from carom.state.records import DYNAMIC, NONE
from carom.state.scratch import Level, Twist
from carom.state.world import State

FIRST, SECOND, LIMIT, MOTOR = range(4)
UNSEEN = 2**31 - 1
ATTEMPTS = 6
WIDEST_BAND = 24
"""A net has a wider band than this, on average, and iteration serves it better."""
REGULARITY = 1e-6
"""Keeps redundant joints, and a bridge pulled dead straight, from asking for endless force."""


@inline
def _speed(equation: Equation, table: Table[Twist]) -> float:
    a, b = table[equation.a], table[equation.b]
    linear = dot(b.linear, equation.along_b) - dot(a.linear, equation.along_a)
    return linear + b.angular * equation.lever_b - a.angular * equation.lever_a


@kernel
def _push(world: State, equation: Equation, table: Table[Twist], impulse: float) -> None:
    a, b = world.weights[equation.a], world.weights[equation.b]
    table[equation.a].linear -= equation.along_a * (impulse * a.inverse_mass)
    table[equation.a].angular -= equation.lever_a * impulse * a.inverse_inertia
    table[equation.b].linear += equation.along_b * (impulse * b.inverse_mass)
    table[equation.b].angular += equation.lever_b * impulse * b.inverse_inertia


@inline
def _felt(world: State, equation: Equation, seat: int, along: Vec, lever: float) -> float:
    """The speed along an equation from an impulse on one body."""
    weight, speed = world.weights[seat], 0.0
    if seat == equation.a:
        speed -= dot(along, equation.along_a) * weight.inverse_mass
        speed -= lever * equation.lever_a * weight.inverse_inertia
    if seat == equation.b:
        speed += dot(along, equation.along_b) * weight.inverse_mass
        speed += lever * equation.lever_b * weight.inverse_inertia
    return speed


@kernel
def _add_equation(world: State, joint: Joint, axis: Axis, role: int, duration: float) -> Equation:
    """Add an equation that holds a coordinate still, whatever that takes."""
    joints, lane = world.joints, joint.place % WIDTH
    batch, count = joints.batches[joint.place // WIDTH], len(joints.equations)
    row = joints.equations.add()
    row.a, row.b, row.place, row.role = batch.a[lane], batch.b[lane], joint.place, role
    row.along_a = Vec(lane_of(axis.along_a.x, lane), lane_of(axis.along_a.y, lane))
    row.along_b = Vec(lane_of(axis.along_b.x, lane), lane_of(axis.along_b.y, lane))
    row.lever_a, row.lever_b = lane_of(axis.lever_a, lane), lane_of(axis.lever_b, lane)
    row.slowing, row.least, row.most = -lane_of(axis.curve, lane) * duration, -math.inf, math.inf
    row.start = count
    for end in range(2):
        slot = joint.b if end else joint.a
        if world.bodies[slot].kind == DYNAMIC:
            joints.starts[slot] = min(joints.starts[slot], count)
            row.start = min(row.start, joints.starts[slot])
    return row


@inline
def _add_equations(world: State, joint: Joint, duration: float) -> None:
    batch, lane = world.joints.batches[joint.place // WIDTH], joint.place % WIDTH
    for role in range(batch.held):
        _add_equation(world, joint, batch.second if role == SECOND else batch.first, role, duration)
    if joint.plain:
        return
    locked, stopping = joint.lower == joint.upper, joint.limit_force * duration
    if locked or stopping != 0:  # a limit counts while it bears a load
        row = _add_equation(world, joint, batch.third, LIMIT, duration)
        row.least = -stopping if stopping > 0 and not locked else -math.inf
        row.most = -stopping if stopping < 0 and not locked else math.inf
    if joint.motor_limit > 0 and (joint.kind == WHEEL or not (locked or stopping != 0)):
        axis = batch.second if joint.kind == WHEEL else batch.third
        row = _add_equation(world, joint, axis, MOTOR, duration)
        row.speed = lane_of(batch.motor_speed, lane)
        row.least = (-joint.motor_limit - joint.motor_force) * duration
        row.most = (joint.motor_limit - joint.motor_force) * duration


@inline
def _collect(world: State, first: int) -> None:
    """Queue all the joints that are connected to one."""
    joints = world.joints
    joints.queue.resize(0)
    joints.queue.append(first)
    joints.rows[first].joined = True
    for index in joints.queue:
        for end in range(2):
            slot = joints.rows[index].b if end else joints.rows[index].a
            joints.starts[slot] = UNSEEN
            other = world.bodies[slot].first_joint if world.bodies[slot].kind == DYNAMIC else NONE
            while other != NONE:
                joint, _, following = follow_joint(world, other, slot)
                if not joint.joined and joint.kind != GRAB:
                    joint.joined = True
                    joints.queue.append(other)
                other = following


@kernel
def _solve(world: State) -> bool:
    """Find each equation's `force` and `impulse`; false if the band is too wide."""
    rows, band, cells = world.joints.equations, world.joints.band, 0
    for i in range(len(rows)):
        rows[i].offset = cells - rows[i].start
        cells += i - rows[i].start
    if cells > WIDEST_BAND * len(rows):
        return False
    band.resize(cells)
    for i in range(len(rows)):
        row, diagonal = rows[i], 0.0
        row.impulse = row.speed - _speed(row, world.speeds)
        row.force = row.slowing - _speed(row, world.earlier_speeds)
        for j in range(row.start, i + 1):
            other = rows[j]
            entry = _felt(world, row, other.b, other.along_b, other.lever_b)
            entry -= _felt(world, row, other.a, other.along_a, other.lever_a)
            if j == i:
                diagonal = entry * (1 + REGULARITY)
                break
            for k in range(max(row.start, other.start), j):
                entry -= band[row.offset + k] * band[other.offset + k]
            band[row.offset + j] = entry
        for j in range(row.start, i):
            factor = band[row.offset + j] * rows[j].mass
            diagonal -= factor * band[row.offset + j]
            band[row.offset + j] = factor
            row.force -= factor * rows[j].force
            row.impulse -= factor * rows[j].impulse
        row.mass = 0.0 if row.released else inverse(diagonal)
    for row in rows:
        row.force, row.impulse = row.force * row.mass, row.impulse * row.mass
    for i in range(len(rows) - 1, -1, -1):
        for j in range(rows[i].start, i):
            rows[j].force -= band[rows[i].offset + j] * rows[i].force
            rows[j].impulse -= band[rows[i].offset + j] * rows[i].impulse
    return True


@inline
def _add(impulse: Impulses, role: int, lane: int, change: float) -> None:
    if role == FIRST:
        impulse.first = with_lane(impulse.first, lane, lane_of(impulse.first, lane) + change)
    elif role == SECOND:
        impulse.second = with_lane(impulse.second, lane, lane_of(impulse.second, lane) + change)
    elif role == LIMIT:
        impulse.limit = with_lane(impulse.limit, lane, lane_of(impulse.limit, lane) + change)
    else:
        impulse.motor = with_lane(impulse.motor, lane, lane_of(impulse.motor, lane) + change)


@kernel
def _apply(world: State, row: Equation) -> None:
    batch, lane = world.joints.batches[row.place // WIDTH], row.place % WIDTH
    _push(world, row, world.speeds, row.impulse)
    _push(world, row, world.earlier_speeds, row.force)
    _add(batch.impulse, row.role, lane, row.force)
    _add(batch.carried, row.role, lane, row.force)
    joint = world.joints.rows[batch.joints[lane]]
    count_impulse(joint, row.along_b, row.lever_b, row.impulse / world.dt)


@inline
def _release(world: State, duration: float) -> bool:
    """Leave at its bound each rope that would push and each motor that would overstrain."""
    found = False
    for row in world.joints.equations:
        needed = row.force + row.impulse * (duration / world.dt)
        if not row.released and (needed < row.least or needed > row.most):
            row.force, row.impulse = clamp(needed, row.least, row.most), 0.0
            _apply(world, row)
            row.released = found = True
    return found


@optional_kernel
def solve_exactly(world: State, level: Level, duration: float) -> None:
    """Correct the seats' speeds, and their gains over the opening half kick."""
    joints = world.joints
    joints.starts.resize(len(world.bodies))
    for place in range(level.joint_start * WIDTH, level.joint_stop * WIDTH):
        first = joints.batches[place // WIDTH].joints[place % WIDTH]
        if first == NONE or joints.rows[first].joined or joints.rows[first].kind == GRAB:
            continue
        _collect(world, first)
        joints.equations.resize(0)
        for position in range(len(joints.queue) if len(joints.queue) > 1 else 0):
            _add_equations(world, joints.rows[joints.queue[position]], duration)
        for _ in range(ATTEMPTS):
            if not _solve(world):
                break
            if not _release(world, duration):
                for row in joints.equations:
                    _apply(world, row)
                break
