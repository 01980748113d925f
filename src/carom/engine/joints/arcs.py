"""Keeps joints closed through the rest of a step in which an impact has struck their bodies.

Left to go straight, the bodies would leave the arcs that their joints allow. So their trajectories
are aimed at poses in which the joints are closed, by nonlinear Gauss-Seidel on the pseudo
velocities. The true velocities stay as the impact left them.
"""

from carom.engine.joints.banded_system import LIMIT
from carom.engine.joints.impacts import load_at_end
from carom.engine.joints.position_correction import MAX_NEWTON_STEP, error_of, unit_of
from carom.engine.state.joints import JointBatch
from carom.engine.state.records import NONE, BodyRow
from carom.engine.state.solver import ImpactRow
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.gather import lane_of
from carom.native.kernel import inline, kernel, optional_kernel
from carom.native.maths import clamp, dot, inverse

MAX_ROUNDS, TOLERANCE = 48, 0.001
"""The tolerance is in metres or radians."""


@inline
def _response(body: BodyRow, linear: Vec, angular: float) -> float:
    return dot(linear, linear) * body.inverse_mass + angular * angular * body.inverse_inertia


@kernel
def _steer(world: State, row: ImpactRow, speed: float) -> None:
    """Change the speed of two trajectories along a row."""
    a, b = world.bodies[row.a], world.bodies[row.b]
    response = _response(a, row.linear_a, row.angular_a) + _response(b, row.linear_b, row.angular_b)
    impulse = speed * inverse(response)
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


@inline
def _close(world: State, index: int, span: float) -> bool:
    """Steer the bodies of one joint. Returns whether it would have been open."""
    joint, batch, row, found = world.joints.rows[index], JointBatch(), ImpactRow(), False
    row.a, row.b, stale = joint.a, joint.b, True
    for role in range(LIMIT + 1):
        if stale:
            load_at_end(world, index, batch)
        stale = False
        if role < batch.equality_count or (role == LIMIT and joint.limited):
            axis, errors = error_of(batch, role)
            error, unit = lane_of(errors, 0), unit_of(world, batch, role)
            if abs(error) > TOLERANCE * unit:
                row.linear_a = Vec(lane_of(axis.linear_a.x, 0), lane_of(axis.linear_a.y, 0))
                row.linear_b = Vec(lane_of(axis.linear_b.x, 0), lane_of(axis.linear_b.y, 0))
                row.angular_a, row.angular_b = (
                    lane_of(axis.angular_a, 0),
                    lane_of(axis.angular_b, 0),
                )
                most = MAX_NEWTON_STEP * unit
                _steer(world, row, -clamp(error, -most, most) / span)
                found = stale = True
    return found


@optional_kernel
def follow_arcs(world: State, now: float) -> None:
    span = max(world.dt - now, 0.25 * world.dt)  # a late impact does not hurry to close an old gap
    for _ in range(MAX_ROUNDS):
        found, last = False, NONE
        for row in world.toi.rows:
            if row.joint != NONE and row.joint != last:
                last = row.joint
                found |= _close(world, last, span)
        if not found:
            break
        for row in world.toi.rows:
            if row.contact != NONE:
                _keep_apart(world, row)
