"""Once a step, solves the joints of a hard island all at once.

Iteration passes a load along a chain one link at a time, so a heavy chain would ring for seconds.
Here the joints' matrix is factored instead (L D Lᵀ). In breadth-first order it is a narrow band,
so a chain or a tree takes linear time, and loops work too. That gives the step's first forces
exactly and removes any stretching speed; the sub-steps go on from there.
"""

from carom.native.formula import Vec
from carom.native.gather import lane_of, with_lane
from carom.native.kernel import inline, kernel, optional_kernel
from carom.native.machine import WIDTH
from carom.native.maths import dot, inverse
from carom.native.table import Table
from carom.rigid.joints.results import count_impulse
from carom.state.joints import GRAB, Equation, Impulses
from carom.state.links import follow_joint
from carom.state.records import DYNAMIC, NONE
from carom.state.scratch import Level, Twist
from carom.state.tuning import JITTER_SPEED
from carom.state.world import State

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
def _add_equations(world: State, index: int, duration: float) -> None:
    joints, joint = world.joints, world.joints.rows[index]
    batch, lane = joints.batches[joint.place // WIDTH], joint.place % WIDTH
    for which in range(3):
        axis, row = (
            batch.third if which == 2 else batch.second if which else batch.first,
            Equation(),
        )
        if which >= batch.held and not (which == 2 and joint.limited):
            continue
        row.a, row.b, row.place, row.axis = batch.a[lane], batch.b[lane], joint.place, which
        row.along_a = Vec(lane_of(axis.along_a.x, lane), lane_of(axis.along_a.y, lane))
        row.along_b = Vec(lane_of(axis.along_b.x, lane), lane_of(axis.along_b.y, lane))
        row.lever_a, row.lever_b = lane_of(axis.lever_a, lane), lane_of(axis.lever_b, lane)
        row.impulse = -_speed(row, world.speeds)
        row.force = -_speed(row, world.earlier_speeds) - lane_of(axis.curve, lane) * duration
        if which == 2 and joint.lower != joint.upper:  # a limit counts while it bears a load
            leaving = row.impulse if joint.limit_force < 0 else -row.impulse
            if joint.limit_force == 0 or leaving > JITTER_SPEED * world.unit:
                continue
        row.start = len(joints.equations)
        for end in range(2):
            slot = joint.b if end else joint.a
            if world.bodies[slot].kind == DYNAMIC:
                if joints.colors[slot] >= 0:  # done with, so it now notes the body's first row
                    joints.colors[slot] = ~len(joints.equations)
                row.start = min(row.start, ~joints.colors[slot])
        joints.equations.append(row)


@inline
def _collect(world: State, first: int, duration: float) -> None:
    """Write the equations of all the joints that are connected to one."""
    joints = world.joints
    joints.equations.resize(0)
    joints.queue.resize(0)
    joints.queue.append(first)
    joints.rows[first].joined = True
    for index in joints.queue:
        _add_equations(world, index, duration)
        for end in range(2):
            slot = joints.rows[index].b if end else joints.rows[index].a
            other = world.bodies[slot].first_joint if world.bodies[slot].kind == DYNAMIC else NONE
            while other != NONE:
                joint, _, following = follow_joint(world, other, slot)
                if not joint.joined and joint.kind != GRAB:
                    joint.joined = True
                    joints.queue.append(other)
                other = following


@kernel
def _solve(world: State) -> bool:
    """Turn each equation's `force` and `impulse` from the speed wanted into what gives it."""
    rows, band, cells = world.joints.equations, world.joints.band, 0
    for i in range(len(rows)):
        rows[i].offset = cells - rows[i].start
        cells += i - rows[i].start
    if cells > WIDEST_BAND * len(rows):
        return False
    band.resize(cells)
    for i in range(len(rows)):
        row, diagonal = rows[i], 0.0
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
        row.mass = inverse(diagonal)
    for row in rows:
        row.force, row.impulse = row.force * row.mass, row.impulse * row.mass
    for i in range(len(rows) - 1, -1, -1):
        for j in range(rows[i].start, i):
            rows[j].force -= band[rows[i].offset + j] * rows[i].force
            rows[j].impulse -= band[rows[i].offset + j] * rows[i].impulse
    return True


@inline
def _add(impulse: Impulses, axis: int, lane: int, change: float) -> None:
    if axis == 0:
        impulse.first = with_lane(impulse.first, lane, lane_of(impulse.first, lane) + change)
    elif axis == 1:
        impulse.second = with_lane(impulse.second, lane, lane_of(impulse.second, lane) + change)
    else:
        impulse.limit = with_lane(impulse.limit, lane, lane_of(impulse.limit, lane) + change)


@optional_kernel
def solve_exactly(world: State, level: Level, duration: float) -> None:
    """Correct the seats' speeds, and their gains over the opening half kick."""
    joints = world.joints
    for place in range(level.joint_start * WIDTH, level.joint_stop * WIDTH):
        first = joints.batches[place // WIDTH].joints[place % WIDTH]
        if first == NONE or joints.rows[first].joined or joints.rows[first].kind == GRAB:
            continue
        _collect(world, first, duration)
        if len(joints.queue) > 1 and _solve(world):
            for row in joints.equations:
                batch, lane = joints.batches[row.place // WIDTH], row.place % WIDTH
                _push(world, row, world.speeds, row.impulse)
                _push(world, row, world.earlier_speeds, row.force)
                _add(batch.impulse, row.axis, lane, row.force)
                _add(batch.carried, row.axis, lane, row.force)
                count_impulse(
                    joints.rows[batch.joints[lane]],
                    row.along_b,
                    row.lever_b,
                    row.impulse / world.dt,
                )
