"""Keeps joints closed through the rest of a step in which an impact has struck their bodies.

Left to go straight, the bodies would leave the arcs that their joints allow. So their trajectories
are aimed at poses in which the joints are closed, by nonlinear Gauss-Seidel on the pseudo
velocities. The true velocities stay as the impact left them.
"""

from carom.engine.joints.banded_system import FIRST, LIMIT, SECOND
from carom.engine.joints.impacts import load_at_end
from carom.engine.joints.position_correction import MAX_NEWTON_STEP, error_of, unit_of
from carom.engine.state.joints import JointBatch
from carom.engine.state.records import NONE
from carom.engine.state.solver import ImpactRow
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.gather import lane_of
from carom.native.kernel import inline, kernel, optional_kernel
from carom.native.maths import clamp, dot, inverse

MAX_ROUNDS, TOLERANCE = 48, 0.001
"""The tolerance is in metres or radians."""


@kernel
def _response(world: State, row: ImpactRow, other: ImpactRow) -> float:
    """The speed along one row from a unit impulse along another, between the same two bodies."""
    a, b = world.bodies[row.a], world.bodies[row.b]
    linear = dot(row.linear_a, other.linear_a) * a.inverse_mass
    linear += dot(row.linear_b, other.linear_b) * b.inverse_mass
    angular = row.angular_a * other.angular_a * a.inverse_inertia
    return linear + angular + row.angular_b * other.angular_b * b.inverse_inertia


@kernel
def _steer(world: State, row: ImpactRow, speed: float) -> None:
    """Change the speed of two trajectories along a row."""
    a, b = world.bodies[row.a], world.bodies[row.b]
    impulse = speed * inverse(_response(world, row, row))
    a.pseudo_velocity -= row.linear_a * (impulse * a.inverse_mass)
    a.pseudo_angular_velocity -= row.angular_a * impulse * a.inverse_inertia
    b.pseudo_velocity += row.linear_b * (impulse * b.inverse_mass)
    b.pseudo_angular_velocity += row.angular_b * impulse * b.inverse_inertia


@inline
def _keep_apart(world: State, row: ImpactRow) -> None:
    a, b = world.bodies[row.a], world.bodies[row.b]
    closing = dot(a.velocity + a.pseudo_velocity - b.velocity - b.pseudo_velocity, row.linear_b)
    closing += (a.angular_velocity + a.pseudo_angular_velocity) * row.angular_a
    closing -= (b.angular_velocity + b.pseudo_angular_velocity) * row.angular_b
    if closing > 0:
        _steer(world, row, closing)


@kernel
def _measure(row: ImpactRow, world: State, index: int, batch: JointBatch, role: int) -> bool:
    """Fill in one of a joint's rows, with its error as `bias`. Returns whether it is open."""
    joint = world.joints.rows[index]
    row.a, row.b = joint.a, joint.b
    if role >= batch.equality_count and not (role == LIMIT and joint.limited):
        return False
    axis, errors = error_of(batch, role)
    error, unit = lane_of(errors, 0), unit_of(world, batch, role)
    if role != LIMIT or error != 0:
        row.linear_a = Vec(lane_of(axis.linear_a.x, 0), lane_of(axis.linear_a.y, 0))
        row.linear_b = Vec(lane_of(axis.linear_b.x, 0), lane_of(axis.linear_b.y, 0))
        row.angular_a, row.angular_b = lane_of(axis.angular_a, 0), lane_of(axis.angular_b, 0)
        row.bias = clamp(error, -MAX_NEWTON_STEP * unit, MAX_NEWTON_STEP * unit)
    return abs(error) > TOLERANCE * unit


@kernel
def _decouple(world: State, row: ImpactRow, other: ImpactRow) -> None:
    """Take from a row its part along another (Gram-Schmidt), so that each can be solved alone."""
    share = _response(world, row, other) * inverse(_response(world, other, other))
    row.linear_a -= other.linear_a * share
    row.linear_b -= other.linear_b * share
    row.angular_a -= other.angular_a * share
    row.angular_b -= other.angular_b * share
    row.bias -= other.bias * share


@inline
def _close(world: State, index: int, batch: JointBatch, span: float) -> bool:
    """Steer the bodies of one joint. Returns whether it would have been open."""
    first, second, limit = ImpactRow(), ImpactRow(), ImpactRow()
    load_at_end(world, index, batch)
    is_open = _measure(first, world, index, batch, FIRST)
    is_open |= _measure(second, world, index, batch, SECOND)
    is_open |= _measure(limit, world, index, batch, LIMIT)
    if is_open:
        _decouple(world, second, first)
        _decouple(world, limit, first)
        _decouple(world, limit, second)
        _steer(world, first, -first.bias / span)
        _steer(world, second, -second.bias / span)
        _steer(world, limit, -limit.bias / span)
    return is_open


@optional_kernel
def follow_arcs(world: State, now: float) -> None:
    span = max(world.dt - now, 0.25 * world.dt)  # a late impact does not hurry to close an old gap
    batch = JointBatch()
    for _ in range(MAX_ROUNDS):
        found, last = False, NONE
        for row in world.toi.rows:
            if row.joint != NONE and row.joint != last:
                last = row.joint
                found |= _close(world, last, batch, span)
        if not found:
            break
        for row in world.toi.rows:
            if row.contact != NONE:
                _keep_apart(world, row)
