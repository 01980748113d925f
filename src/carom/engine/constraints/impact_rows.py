"""The impulses of one impact, in float64, by Poisson's hypothesis.

First the bodies are compressed until nothing closes. Then each bouncy contact gives back its
restitution times the impulse that this took, while friction and the resting contacts hold.
"""

import math

from carom.engine.state.records import DYNAMIC, BodyRow
from carom.engine.state.solver import ImpactRow
from carom.engine.state.trajectory import advance_to
from carom.engine.state.waking import wake
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp, dot, inverse, maximum

NORMAL = -1
MIN_ITERATIONS = 6
PRECISION, ROUGHEST = 1e-8, 3e-4
"""Iteration ends at a change of this share of the speed: for one row, and for many."""


@kernel
def advance_if_awake(body: BodyRow, now: float) -> None:
    if body.awake and body.local_time != now:
        advance_to(body, now)


@kernel
def add_impact_body(world: State, slot: int, now: float) -> None:
    """Make a body part of the impact."""
    body = world.bodies[slot]
    if body.kind == DYNAMIC and not body.in_impact:
        advance_if_awake(body, now)
        if world.enable_sleep:
            wake(world, slot)
        body.in_impact, body.local_time = True, now
        world.toi.bodies.append(slot)


@inline
def speed_along(world: State, row: ImpactRow) -> float:
    a, b = world.bodies[row.a], world.bodies[row.b]
    linear = dot(b.velocity, row.linear_b) - dot(a.velocity, row.linear_a)
    return (
        linear + b.angular_velocity * row.angular_b - a.angular_velocity * row.angular_a + row.bias
    )


@kernel
def add_row(
    world: State, a: int, b: int, linear_a: Vec, linear_b: Vec, angular_a: float, angular_b: float
) -> ImpactRow:
    """Add a row that can only push. The result is valid until the next row is added."""
    row, body_a, body_b = world.toi.rows.add(), world.bodies[a], world.bodies[b]
    row.a, row.b, row.normal_row = a, b, NORMAL
    row.linear_a = linear_a
    row.linear_b = linear_b
    row.angular_a = angular_a
    row.angular_b = angular_b
    row.inverse_mass = (
        body_a.inverse_mass * dot(linear_a, linear_a)
        + body_b.inverse_mass * dot(linear_b, linear_b)
        + body_a.inverse_inertia * angular_a * angular_a
        + body_b.inverse_inertia * angular_b * angular_b
    )
    row.mass, row.initial_speed = inverse(row.inverse_mass), speed_along(world, row)
    return row


@inline
def _apply(world: State, row: ImpactRow, impulse: float) -> None:
    a, b = world.bodies[row.a], world.bodies[row.b]
    a.velocity -= row.linear_a * (impulse * a.inverse_mass)
    a.angular_velocity -= row.angular_a * impulse * a.inverse_inertia
    b.velocity += row.linear_b * (impulse * b.inverse_mass)
    b.angular_velocity += row.angular_b * impulse * b.inverse_inertia
    row.impulse += impulse


@kernel
def _iterate(world: State, expanding: bool, speed: float) -> None:
    """Projected Gauss-Seidel. The first contact comes last, so it is the one that surely holds."""
    toi = world.toi
    rows = toi.rows
    sweeps = max(MIN_ITERATIONS, toi.work_left // (4 * len(rows)))
    for _ in range(sweeps):
        toi.work_left -= len(rows)
        largest = 0.0
        for index in range(len(rows) - 1, -1, -1):
            row = rows[index]
            if expanding and row.restitution > 0:
                continue
            low, high = row.min_impulse, math.inf
            if row.normal_row != NORMAL:
                high = row.friction * rows[row.normal_row].impulse
                low = -high
            change = (
                clamp(row.impulse - speed_along(world, row) * row.mass, low, high) - row.impulse
            )
            _apply(world, row, change)
            largest = maximum(largest, abs(change) * row.inverse_mass)
        if largest <= min(PRECISION * len(rows) ** 3, ROUGHEST) * speed:
            break


@kernel
def solve_impact(world: State) -> None:
    """Change the velocities of the bodies hit. Leaves each row's impulse in `total_impulse`."""
    toi = world.toi
    if len(toi.rows) == 1:  # as between two smooth balls, which needs no iteration
        row = toi.rows[0]
        row.total_impulse = max(-row.initial_speed * row.mass, row.min_impulse) * (
            1 + row.restitution
        )
        _apply(world, row, row.total_impulse)
        return
    speed, bounce = 0.0, 0.0
    for row in toi.rows:
        speed, bounce = max(speed, abs(row.initial_speed)), max(bounce, row.restitution)
    _iterate(world, False, speed)
    gained = 0.0
    for row in toi.rows:
        row.phase_speed = speed_along(world, row)
        gained += row.impulse * (row.initial_speed + row.phase_speed) / 2
        row.total_impulse, row.impulse = row.impulse, 0.0
    if bounce == 0:
        return
    for row in toi.rows:
        _apply(world, row, row.total_impulse * row.restitution)
    _iterate(world, True, speed)

    # Friction, or stopping early, can make this add energy. A share s of the expansion adds
    # linear * s + square * s * s, so take the share that at most restores what was lost.
    linear = square = 0.0
    for row in toi.rows:
        linear += row.impulse * row.phase_speed
        square += row.impulse * (speed_along(world, row) - row.phase_speed) / 2
    excess = 0.0
    if bounce <= 1 and gained + linear + square > PRECISION * square > 0:
        root = math.sqrt(max(linear * linear - 4 * square * gained, 0.0))
        excess = 1 - clamp((root - linear) / (2 * square), 0.0, 1.0)
    for row in toi.rows:
        _apply(world, row, -excess * row.impulse)
        row.total_impulse += row.impulse
