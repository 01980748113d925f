"""Contacts as constraints, a batch at a time.

Each is a soft constraint (Catto, "Solver2D", 2024): `solve` pushes overlaps out like a damped
spring, and `relax` then takes back the speed that this added. A gap acts as a speed limit that
just closes it. Normals and levers stay fixed through the step.
"""

from carom.native.formula import Vecs, spread
from carom.native.gather import gather
from carom.native.kernel import inline, kernel
from carom.native.lanes import Lanes
from carom.native.machine import WIDTH
from carom.native.maths import clamp, cross, dot, if_positive, inverse, larger, perp
from carom.native.prefetch import prefetch
from carom.rigid.pairs import Softness, commit, fetch, soften
from carom.state.scratch import Batch, BatchPoint, Pair
from carom.state.world import State

PUSH_OUT_SPEED = 3.0
DAMPING_RATIO = 10.0
ONE_POINT_LINES = (Batch.layout["second"][0] + 63) // 64
SECOND_POINT_LINES = WIDTH // 2
"""The cache lines of a batch that contacts of one point use, and those of two besides."""


@inline
def _along(pair: Pair, direction: Vecs, lever_a: Lanes, lever_b: Lanes) -> Lanes:
    """How b moves relative to a at the contact, in one direction."""
    turning = pair.angular_b * lever_b - pair.angular_a * lever_a
    return dot(pair.linear_b - pair.linear_a, direction) + turning


@inline
def _push(pair: Pair, batch: Batch, impulse: Vecs, torque_a: Lanes, torque_b: Lanes) -> None:
    pair.linear_a -= impulse * batch.inverse_mass_a
    pair.angular_a -= torque_a * batch.inverse_inertia_a
    pair.linear_b += impulse * batch.inverse_mass_b
    pair.angular_b += torque_b * batch.inverse_inertia_b


@inline
def _mobility(batch: Batch, levers_a: Lanes, levers_b: Lanes) -> Lanes:
    turning = levers_a * batch.inverse_inertia_a + levers_b * batch.inverse_inertia_b
    return batch.inverse_mass_a + batch.inverse_mass_b + turning


@inline
def _prepare_point(batch: Batch, point: BatchPoint, arm: Vecs, offset: Vecs) -> None:
    point.lever_a, point.lever_b = cross(arm + offset, batch.normal), cross(arm, batch.normal)
    point.mobility = _mobility(batch, point.lever_a * point.lever_a, point.lever_b * point.lever_b)


@inline
def preload_batch(world: State, index: int) -> None:
    """Start to fetch a batch that is soon to come."""
    coming = world.batches[min(index + 3, len(world.batches) - 1)]
    prefetch(coming, ONE_POINT_LINES)
    if world.batches[index].lineup.double:
        prefetch(coming.second, SECOND_POINT_LINES)


@kernel
def prepare(world: State, start: int, stop: int) -> None:
    """Fill the batches in, and add what last step's forces do in the window to the seats' gain."""
    gain, duration = Pair(), world.substep.window
    for index in range(start, stop):
        batch = world.batches[index]
        coming = world.lineups[min(index + 2, len(world.lineups) - 1)]
        for lane in range(WIDTH):
            prefetch(world.contacts[coming.contacts[lane]].first, 2)
        batch.lineup = world.lineups[index]
        preload_batch(world, index)
        contact = gather(world.contacts, batch.lineup.contacts)
        a, b = gather(world.weights, batch.lineup.a), gather(world.weights, batch.lineup.b)
        batch.inverse_mass_a, batch.inverse_inertia_a = a.inverse_mass, a.inverse_inertia
        batch.inverse_mass_b, batch.inverse_inertia_b = b.inverse_mass, b.inverse_inertia
        normal, friction, surface_speed = contact.normal, contact.friction, contact.surface_speed
        offset, slip, rolling = contact.offset, contact.friction_force, contact.rolling_torque
        arm, gap, force = contact.first.arm, contact.first.separation, contact.first.force
        batch.normal, batch.friction, batch.surface_speed = normal, friction, surface_speed
        batch.effort = batch.total = spread(0.0)

        first, second = batch.first, batch.second
        _prepare_point(batch, first, arm, offset)
        first.base = first.separation = gap
        first.impulse = first.carried = push = force * duration
        # Both points lie on one tangent, so one friction impulse serves them.
        batch.slip_lever_a = slip_a = dot(arm + offset, normal)
        batch.slip_lever_b = slip_b = dot(arm, normal)
        batch.slip_mass = inverse(_mobility(batch, slip_a * slip_a, slip_b * slip_b))
        batch.slip_impulse = batch.slip_carried = slip = slip * duration
        torque_a = push * first.lever_a + slip * slip_a
        torque_b = push * first.lever_b + slip * slip_b
        if batch.lineup.double:
            arm, gap, force = contact.second.arm, contact.second.separation, contact.second.force
            _prepare_point(batch, second, arm, offset)
            second.base = second.separation = gap
            second.impulse = second.carried = force * duration
            levers_a, levers_b = first.lever_a * second.lever_a, first.lever_b * second.lever_b
            batch.coupling = _mobility(batch, levers_a, levers_b)
            push += second.impulse
            torque_a += second.impulse * second.lever_a
            torque_b += second.impulse * second.lever_b
        if batch.lineup.rolling:
            batch.rolling_arm = contact.rolling_arm
            batch.rolling_impulse = batch.rolling_carried = rolling = rolling * duration
            torque_a, torque_b = torque_a + rolling, torque_b + rolling

        fetch(gain, world.earlier_speeds, batch.lineup.a, batch.lineup.b)
        _push(gain, batch, normal * push + perp(normal) * slip, torque_a, torque_b)
        commit(gain, world.earlier_speeds, batch.lineup.a, batch.lineup.b)


@inline
def _next_batch(world: State, index: int) -> Batch:
    """A batch, with its impulses made to stand for the present window if that has just grown."""
    preload_batch(world, index)
    batch, factor, carried = world.batches[index], world.substep.factor, world.substep.carried
    if factor > 0:
        batch.first.impulse = batch.first.impulse * factor + batch.first.carried * carried
        batch.slip_impulse = batch.slip_impulse * factor + batch.slip_carried * carried
        if batch.lineup.double:
            batch.second.impulse = batch.second.impulse * factor + batch.second.carried * carried
        if batch.lineup.rolling:
            batch.rolling_impulse = batch.rolling_impulse * factor + batch.rolling_carried * carried
    return batch


@inline
def _shortfall(
    speed: Pair, batch: Batch, point: BatchPoint, softness: Softness, h: float, push_out: float
) -> tuple[Lanes, Lanes]:
    """The speed that a point lacks if its impulse is taken away, and what an impulse gives."""
    gap = point.separation
    wanted = if_positive(gap, gap * (-1 / h), -larger(gap * softness.rate, -push_out))
    actual = _along(speed, batch.normal, point.lever_a, point.lever_b)
    mobility = point.mobility * if_positive(gap, 1.0, 1 + softness.give)
    return wanted - actual + point.mobility * point.impulse, mobility


@inline
def _press(speed: Pair, batch: Batch, softness: Softness, h: float, push_out: float) -> Lanes:
    """Solve along the normal, both points at once, and return the whole impulse."""
    first, second = batch.first, batch.second
    need_1, mobility_1 = _shortfall(speed, batch, first, softness, h, push_out)
    mass_1 = inverse(mobility_1)
    if not batch.lineup.double:
        new_1 = larger(need_1 * mass_1, 0.0)
        change, first.impulse = new_1 - first.impulse, new_1
        _push(speed, batch, batch.normal * change, change * first.lever_a, change * first.lever_b)
        return new_1

    need_2, mobility_2 = _shortfall(speed, batch, second, softness, h, push_out)
    need_1 += batch.coupling * second.impulse
    need_2 += batch.coupling * first.impulse
    # Solve the 2 x 2 system for the first impulse, unless the points all but coincide. Going
    # once to the second and back then finds which of them, if any, must let go.
    share = batch.coupling * mass_1
    rest = mobility_2 - share * batch.coupling
    mass_2 = inverse(mobility_2)
    exact = need_1 * mass_1 - share * (need_2 - share * need_1) / rest
    guess = if_positive(rest - mobility_2 * 1e-3, larger(exact, 0.0), first.impulse)
    new_2 = larger((need_2 - batch.coupling * guess) * mass_2, 0.0)
    new_1 = larger(need_1 * mass_1 - share * new_2, 0.0)
    change_1, change_2 = new_1 - first.impulse, new_2 - second.impulse
    first.impulse, second.impulse = new_1, new_2
    torque_a = change_1 * first.lever_a + change_2 * second.lever_a
    torque_b = change_1 * first.lever_b + change_2 * second.lever_b
    _push(speed, batch, batch.normal * (change_1 + change_2), torque_a, torque_b)
    return new_1 + new_2


@inline
def _rub(speed: Pair, batch: Batch, pressure: Lanes) -> None:
    """Rolling resistance and Coulomb friction, both bounded by the normal impulse."""
    if batch.lineup.rolling:
        mass = inverse(batch.inverse_inertia_a + batch.inverse_inertia_b)
        bound = batch.rolling_arm * pressure
        new = clamp(
            batch.rolling_impulse - (speed.angular_b - speed.angular_a) * mass, -bound, bound
        )
        change, batch.rolling_impulse = new - batch.rolling_impulse, new
        speed.angular_a -= change * batch.inverse_inertia_a
        speed.angular_b += change * batch.inverse_inertia_b
    tangent, bound = perp(batch.normal), batch.friction * pressure
    slip = _along(speed, tangent, batch.slip_lever_a, batch.slip_lever_b) + batch.surface_speed
    new = clamp(batch.slip_impulse - slip * batch.slip_mass, -bound, bound)
    change, batch.slip_impulse = new - batch.slip_impulse, new
    _push(speed, batch, tangent * change, change * batch.slip_lever_a, change * batch.slip_lever_b)


@kernel
def solve(world: State, start: int, stop: int) -> None:
    frequency, h, window = world.substep.frequency, world.substep.h, world.substep.window
    loose, anchored = Softness(), Softness()
    soften(loose, frequency, DAMPING_RATIO, h, window)
    soften(anchored, 2 * frequency, DAMPING_RATIO, h, window)
    speed, push_out = Pair(), PUSH_OUT_SPEED * world.unit
    for index in range(start, stop):
        batch = _next_batch(world, index)
        fetch(speed, world.speeds, batch.lineup.a, batch.lineup.b)
        pressure = _press(speed, batch, anchored if batch.lineup.anchored else loose, h, push_out)
        _rub(speed, batch, pressure)
        commit(speed, world.speeds, batch.lineup.a, batch.lineup.b)
        batch.effort += pressure


@kernel
def relax(world: State, start: int, stop: int) -> None:
    """Measure the separations after the bodies have moved, and solve rigidly with no push-out."""
    speed, shift, rigid = Pair(), Pair(), Softness()
    for index in range(start, stop):
        batch = _next_batch(world, index)
        first, second = batch.first, batch.second
        fetch(shift, world.shifts, batch.lineup.a, batch.lineup.b)
        first.separation = first.base + _along(shift, batch.normal, first.lever_a, first.lever_b)
        if batch.lineup.double:
            moved = _along(shift, batch.normal, second.lever_a, second.lever_b)
            second.separation = second.base + moved
        fetch(speed, world.speeds, batch.lineup.a, batch.lineup.b)
        pressure = _press(speed, batch, rigid, world.substep.h, 0.0)
        _rub(speed, batch, pressure)
        commit(speed, world.speeds, batch.lineup.a, batch.lineup.b)
        batch.total += pressure
