"""The impulses of one impact, in float64, by Poisson's hypothesis.

First the bodies are compressed until nothing closes. Then each bouncy contact gives back its
restitution times the impulse that this took, while friction and the resting contacts hold.
"""

import math

from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp, dot, inverse
from carom.state.paths import move_on
from carom.state.records import DYNAMIC, Body
from carom.state.scratch import Row
from carom.state.waking import wake
from carom.state.world import State

NORMAL = -1
FEWEST_SWEEPS = 6
PRECISION = 1e-8


@kernel
def catch_up(body: Body, now: float) -> None:
    if body.awake and body.clock != now:
        move_on(body, now)


@kernel
def strike(world: State, slot: int, now: float) -> None:
    """Make a body part of the impact."""
    body = world.bodies[slot]
    if body.kind == DYNAMIC and not body.struck:
        catch_up(body, now)
        if world.may_sleep:
            wake(world, slot)
        body.struck, body.clock = True, now
        world.struck.append(slot)


@inline
def speed_along(world: State, row: Row) -> float:
    a, b = world.bodies[row.a], world.bodies[row.b]
    linear = dot(b.velocity, row.along_b) - dot(a.velocity, row.along_a)
    return linear + b.spin * row.lever_b - a.spin * row.lever_a + row.bias


@kernel
def add_row(
    world: State, a: int, b: int, along_a: Vec, along_b: Vec, lever_a: float, lever_b: float
) -> Row:
    """Add a row that can only push. The result is valid until the next row is added."""
    row, body_a, body_b = world.rows.add(), world.bodies[a], world.bodies[b]
    row.a, row.b, row.support = a, b, NORMAL
    row.along_a, row.along_b, row.lever_a, row.lever_b = along_a, along_b, lever_a, lever_b
    row.mass = inverse(
        body_a.inverse_mass * dot(along_a, along_a)
        + body_b.inverse_mass * dot(along_b, along_b)
        + body_a.inverse_inertia * lever_a * lever_a
        + body_b.inverse_inertia * lever_b * lever_b
    )
    row.initial = speed_along(world, row)
    return row


@inline
def _apply(world: State, row: Row, impulse: float) -> None:
    a, b = world.bodies[row.a], world.bodies[row.b]
    a.velocity -= row.along_a * (impulse * a.inverse_mass)
    a.spin -= row.lever_a * impulse * a.inverse_inertia
    b.velocity += row.along_b * (impulse * b.inverse_mass)
    b.spin += row.lever_b * impulse * b.inverse_inertia
    row.impulse += impulse


@kernel
def _settle(world: State, expanding: bool, speed: float) -> None:
    """Projected Gauss-Seidel. The first contact comes last, so it is the one that surely holds."""
    rows = world.rows
    sweeps = max(FEWEST_SWEEPS, world.budget // (4 * len(rows)))
    for _ in range(sweeps):
        world.budget -= len(rows)
        largest = 0.0
        for index in range(len(rows) - 1, -1, -1):
            row = rows[index]
            if expanding and row.restitution > 0:
                continue
            low, high = row.least, math.inf
            if row.support != NORMAL:
                high = row.friction * rows[row.support].impulse
                low = -high
            change = (
                clamp(row.impulse - speed_along(world, row) * row.mass, low, high) - row.impulse
            )
            _apply(world, row, change)
            largest = max(largest, abs(change) / (row.mass + 1e-300))
        if largest <= PRECISION * speed:
            break


@kernel
def exchange_impulses(world: State) -> None:
    """Change the velocities of the struck bodies. Leaves each row's whole impulse in `total`."""
    if len(world.rows) == 1:  # as between two smooth balls, which needs no iteration
        row = world.rows[0]
        row.total = max(-row.initial * row.mass, row.least) * (1 + row.restitution)
        _apply(world, row, row.total)
        return
    speed, bounce = 0.0, 0.0
    for row in world.rows:
        speed, bounce = max(speed, abs(row.initial)), max(bounce, row.restitution)
    _settle(world, False, speed)
    gained = 0.0
    for row in world.rows:
        row.before = speed_along(world, row)
        gained += row.impulse * (row.initial + row.before) / 2
        row.total, row.impulse = row.impulse, 0.0
    if bounce == 0:
        return
    for row in world.rows:
        _apply(world, row, row.total * row.restitution)
    _settle(world, True, speed)

    # Friction, or stopping early, can make this add energy. A share s of the expansion adds
    # linear * s + square * s * s, so take the share that at most restores what was lost.
    linear = square = 0.0
    for row in world.rows:
        linear += row.impulse * row.before
        square += row.impulse * (speed_along(world, row) - row.before) / 2
    excess = 0.0
    if bounce <= 1 and gained + linear + square > PRECISION * square > 0:
        root = math.sqrt(max(linear * linear - 4 * square * gained, 0.0))
        excess = 1 - clamp((root - linear) / (2 * square), 0.0, 1.0)
    for row in world.rows:
        _apply(world, row, -excess * row.impulse)
        row.total += row.impulse
