"""A connected set of joints as one system of equations, in float64.

Its matrix is factored as L D Lᵀ. In breadth-first order it is a narrow band, so a chain or a
tree takes linear time, and loops work too.
"""

import math

from carom.engine.constraints.softness import gather_bodies
from carom.engine.joints.jacobians import compute_jacobian
from carom.engine.joints.kinds import IS_SOFT, has_trait
from carom.engine.state.edges import next_joint
from carom.engine.state.joints import Equation, JacobianRow, JointRow
from carom.engine.state.records import DYNAMIC, NONE
from carom.engine.state.solver import BodyPairW, SubstepLevel, Twist
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.gather import lane_of
from carom.native.kernel import inline, kernel
from carom.native.machine import WIDTH
from carom.native.maths import dot, inverse
from carom.native.table import Table

FIRST, SECOND, LIMIT, MOTOR = range(4)
UNSEEN = 2**31 - 1
REDUNDANT = 1e-2
"""An equation all but repeats earlier ones if they leave it only this share of its response."""
WIDEST_BAND = 24
"""A net has a wider band than this, on average, and iteration serves it better."""


@inline
def speed_along(equation: Equation, table: Table[Twist]) -> float:
    a, b = table[equation.a], table[equation.b]
    linear = dot(b.linear, equation.linear_b) - dot(a.linear, equation.linear_a)
    return linear + b.angular * equation.angular_b - a.angular * equation.angular_a


@kernel
def push_along(world: State, equation: Equation, table: Table[Twist], impulse: float) -> None:
    a, b = world.solver.inverse_masses[equation.a], world.solver.inverse_masses[equation.b]
    table[equation.a].linear -= equation.linear_a * (impulse * a.inverse_mass)
    table[equation.a].angular -= equation.angular_a * impulse * a.inverse_inertia
    table[equation.b].linear += equation.linear_b * (impulse * b.inverse_mass)
    table[equation.b].angular += equation.angular_b * impulse * b.inverse_inertia


@inline
def _coupling(
    world: State, equation: Equation, solver_body: int, linear: Vec, angular: float
) -> float:
    """The speed along an equation from an impulse on one body."""
    masses, speed = world.solver.inverse_masses[solver_body], 0.0
    if solver_body == equation.a:
        speed -= dot(linear, equation.linear_a) * masses.inverse_mass
        speed -= angular * equation.angular_a * masses.inverse_inertia
    if solver_body == equation.b:
        speed += dot(linear, equation.linear_b) * masses.inverse_mass
        speed += angular * equation.angular_b * masses.inverse_inertia
    return speed


@inline
def response_between(world: State, row: Equation, other: Equation) -> float:
    """The speed along one equation from a unit impulse along another."""
    speed = _coupling(world, row, other.b, other.linear_b, other.angular_b)
    return speed - _coupling(world, row, other.a, other.linear_a, other.angular_a)


@kernel
def add_equation(
    world: State, joint: JointRow, axis: JacobianRow, role: int, duration: float
) -> Equation:
    """Add an equation that holds a coordinate still, whatever that takes."""
    joints, lane = world.joints, joint.batch_slot % WIDTH
    batch, count = joints.batches[joint.batch_slot // WIDTH], len(joints.equations)
    row = joints.equations.add()
    row.a, row.b, row.batch_slot, row.role = batch.a[lane], batch.b[lane], joint.batch_slot, role
    row.linear_a = Vec(lane_of(axis.linear_a.x, lane), lane_of(axis.linear_a.y, lane))
    row.linear_b = Vec(lane_of(axis.linear_b.x, lane), lane_of(axis.linear_b.y, lane))
    row.angular_a, row.angular_b = lane_of(axis.angular_a, lane), lane_of(axis.angular_b, lane)
    row.curvature_bias = -lane_of(axis.curvature, lane) * duration
    row.min_impulse = -math.inf
    row.max_impulse = math.inf
    row.start = count
    for end in range(2):
        slot = joint.b if end else joint.a
        if world.bodies[slot].kind == DYNAMIC:
            joints.starts[slot] = min(joints.starts[slot], count)
            row.start = min(row.start, joints.starts[slot])
    return row


@kernel
def collect_component(world: State, first: int) -> None:
    """Queue all the joints that are connected to one."""
    joints = world.joints
    joints.queue.resize(0)
    joints.queue.append(first)
    joints.rows[first].visited = True
    for index in joints.queue:
        for end in range(2):
            slot = joints.rows[index].b if end else joints.rows[index].a
            other = world.bodies[slot].first_joint if world.bodies[slot].kind == DYNAMIC else NONE
            while other != NONE:
                joint, _, following = next_joint(world, other, slot)
                if not joint.visited and not has_trait(joint.kind, IS_SOFT):
                    joint.visited = True
                    joints.queue.append(other)
                other = following


@inline
def forget_equations(world: State) -> None:
    """Start the queued joints' system afresh."""
    joints = world.joints
    joints.equations.resize(0)
    for index in joints.queue:
        joints.starts[joints.rows[index].a] = joints.starts[joints.rows[index].b] = UNSEEN


@kernel
def solve_band(world: State, regularization: float) -> bool:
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
            entry = response_between(world, row, other)
            if j == i:
                diagonal = entry * (1 + regularization)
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
        row.mass = 0.0 if row.at_bound else inverse(diagonal)
        row.redundant = diagonal < REDUNDANT * entry
    for row in rows:
        row.force, row.impulse = row.force * row.mass, row.impulse * row.mass
    for i in range(len(rows) - 1, -1, -1):
        for j in range(rows[i].start, i):
            rows[j].force -= band[rows[i].offset + j] * rows[i].force
            rows[j].impulse -= band[rows[i].offset + j] * rows[i].impulse
    return True


@kernel
def next_component(world: State, level: SubstepLevel, batch_slot: int) -> int:
    """Queue the next set of joints from `batch_slot` on. Returns where, or -1 at the end."""
    joints = world.joints
    joints.starts.resize(len(world.bodies))
    for found in range(max(batch_slot, level.joint_start * WIDTH), level.joint_stop * WIDTH):
        first = joints.batches[found // WIDTH].joints[found % WIDTH]
        if (
            first != NONE
            and not joints.rows[first].visited
            and not has_trait(joints.rows[first].kind, IS_SOFT)
        ):
            collect_component(world, first)
            forget_equations(world)
            return found
    return -1


@kernel
def update_jacobians(world: State, level: SubstepLevel) -> None:
    """Bring the axes up to date with the solver bodies, and let `next_component` start afresh."""
    speed, delta = BodyPairW(), BodyPairW()
    for index in range(level.joint_start, level.joint_stop):
        batch = world.joints.batches[index]
        gather_bodies(speed, world.solver.velocities, batch.a, batch.b)
        gather_bodies(delta, world.solver.deltas, batch.a, batch.b)
        compute_jacobian(batch, delta, speed)
        for lane in range(batch.count):
            world.joints.rows[batch.joints[lane]].visited = False


@inline
def turning(world: State, row: Equation) -> float:
    """How much a unit impulse along an equation turns its two bodies."""
    a, b = world.solver.inverse_masses[row.a], world.solver.inverse_masses[row.b]
    return abs(row.angular_a) * a.inverse_inertia + abs(row.angular_b) * b.inverse_inertia
