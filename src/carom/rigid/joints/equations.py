"""A connected set of joints as one system of equations, in float64.

Its matrix is factored as L D Lᵀ. In breadth-first order it is a narrow band, so a chain or a
tree takes linear time, and loops work too.
"""

import math

from carom.native.formula import Vec
from carom.native.gather import lane_of
from carom.native.kernel import inline, kernel
from carom.native.machine import WIDTH
from carom.native.maths import dot, inverse
from carom.native.table import Table
from carom.rigid.joints.axes import measure
from carom.rigid.pairs import fetch
from carom.state.joints import GRAB, Axis, Equation, Joint
from carom.state.links import follow_joint
from carom.state.records import DYNAMIC, NONE
from carom.state.scratch import Level, Pair, Twist
from carom.state.world import State

FIRST, SECOND, LIMIT, MOTOR = range(4)
UNSEEN = 2**31 - 1
REDUNDANT = 1e-2
"""An equation all but repeats earlier ones if they leave it only this share of its response."""
WIDEST_BAND = 24
"""A net has a wider band than this, on average, and iteration serves it better."""


@inline
def speed_along(equation: Equation, table: Table[Twist]) -> float:
    a, b = table[equation.a], table[equation.b]
    linear = dot(b.linear, equation.along_b) - dot(a.linear, equation.along_a)
    return linear + b.angular * equation.lever_b - a.angular * equation.lever_a


@kernel
def push_along(world: State, equation: Equation, table: Table[Twist], impulse: float) -> None:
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
def add_equation(world: State, joint: Joint, axis: Axis, role: int, duration: float) -> Equation:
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
def solve_band(world: State, regularity: float) -> bool:
    """Turn each `force` and `impulse` from the change wanted into what gives it, if affordable."""
    rows, band, cells = world.joints.equations, world.joints.band, 0
    for i in range(len(rows)):
        rows[i].offset = cells - rows[i].start
        cells += i - rows[i].start
    if cells > WIDEST_BAND * len(rows):
        return False
    band.resize(cells)
    for i in range(len(rows)):
        row, diagonal, entry = rows[i], 0.0, 0.0
        for j in range(row.start, i + 1):
            other = rows[j]
            entry = _felt(world, row, other.b, other.along_b, other.lever_b)
            entry -= _felt(world, row, other.a, other.along_a, other.lever_a)
            if j == i:
                diagonal = entry * (1 + regularity)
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
        row.redundant = diagonal < REDUNDANT * entry
    for row in rows:
        row.force, row.impulse = row.force * row.mass, row.impulse * row.mass
    for i in range(len(rows) - 1, -1, -1):
        for j in range(rows[i].start, i):
            rows[j].force -= band[rows[i].offset + j] * rows[i].force
            rows[j].impulse -= band[rows[i].offset + j] * rows[i].impulse
    return True


@kernel
def next_set(world: State, level: Level, place: int) -> int:
    """Queue the next set of joints, looking from `place` on. Returns where, or -1 at the end."""
    joints = world.joints
    joints.starts.resize(len(world.bodies))
    joints.equations.resize(0)
    for found in range(max(place, level.joint_start * WIDTH), level.joint_stop * WIDTH):
        first = joints.batches[found // WIDTH].joints[found % WIDTH]
        if first != NONE and not joints.rows[first].joined and joints.rows[first].kind != GRAB:
            _collect(world, first)
            if len(joints.queue) > 1:  # the sub-steps solve a lone joint exactly
                return found
    return -1


@kernel
def measure_again(world: State, level: Level) -> None:
    """Bring the axes up to date with the seats, and let `next_set` start afresh."""
    speed, shift = Pair(), Pair()
    for index in range(level.joint_start, level.joint_stop):
        batch = world.joints.batches[index]
        fetch(speed, world.speeds, batch.a, batch.b)
        fetch(shift, world.shifts, batch.a, batch.b)
        measure(batch, shift, speed)
        for lane in range(batch.count):
            world.joints.rows[batch.joints[lane]].joined = False


@inline
def turning(world: State, row: Equation) -> float:
    """How much a unit impulse along an equation turns its two bodies."""
    a, b = world.weights[row.a], world.weights[row.b]
    return abs(row.lever_a) * a.inverse_inertia + abs(row.lever_b) * b.inverse_inertia
