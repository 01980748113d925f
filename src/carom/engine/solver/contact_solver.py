"""Contacts as constraints, a batch at a time.

Each is a soft constraint (Catto, "Solver2D", 2024): `solve` pushes overlaps out like a damped
spring, and `relax` then takes back the speed that this added. A gap acts as a speed limit that
just closes it. Normals and Jacobians stay fixed through the step.
"""

from carom.engine.constraints.softness import Softness, gather_bodies, make_softness, scatter_bodies
from carom.engine.state.solver import BodyPairW, ContactBatch, ContactPointW
from carom.engine.state.world import State
from carom.native.formula import VecW, splat
from carom.native.gather import gather
from carom.native.kernel import inline, kernel
from carom.native.lanes import Lanes
from carom.native.machine import WIDTH
from carom.native.maths import clamp, cross, dot, if_positive, inverse, maximum, perp
from carom.native.prefetch import prefetch

PUSH_OUT_SPEED = 3.0
DAMPING_RATIO = 10.0
CACHED_BATCHES = 3000 // WIDTH
"""So many stay in the processor's cache, and prefetching them is a waste."""
ONE_POINT_LINES = (ContactBatch.layout["point2"][0] + 63) // 64
SECOND_POINT_LINES = WIDTH // 2
"""The cache lines of a batch that contacts of one point use, and those of two besides."""


@inline
def relative_motion(pair: BodyPairW, direction: VecW, angular_a: Lanes, angular_b: Lanes) -> Lanes:
    """How b moves relative to a at the contact, in one direction."""
    turning = pair.angular_b * angular_b - pair.angular_a * angular_a
    return dot(pair.linear_b - pair.linear_a, direction) + turning


@inline
def _apply_impulse(
    pair: BodyPairW, batch: ContactBatch, impulse: VecW, torque_a: Lanes, torque_b: Lanes
) -> None:
    pair.linear_a -= impulse * batch.inverse_mass_a
    pair.angular_a -= torque_a * batch.inverse_inertia_a
    pair.linear_b += impulse * batch.inverse_mass_b
    pair.angular_b += torque_b * batch.inverse_inertia_b


@inline
def _inverse_mass(batch: ContactBatch, angular_a: Lanes, angular_b: Lanes) -> Lanes:
    turning = angular_a * batch.inverse_inertia_a + angular_b * batch.inverse_inertia_b
    return batch.inverse_mass_a + batch.inverse_mass_b + turning


@inline
def _prepare_point(batch: ContactBatch, point: ContactPointW, arm: VecW, offset: VecW) -> None:
    point.angular_a, point.angular_b = cross(arm + offset, batch.normal), cross(arm, batch.normal)
    point.inverse_mass = _inverse_mass(
        batch, point.angular_a * point.angular_a, point.angular_b * point.angular_b
    )


@inline
def fits_cache(world: State) -> bool:
    return len(world.solver.contact_batches) < CACHED_BATCHES


@inline
def prefetch_batch(world: State, index: int) -> None:
    """Start to fetch a batch that is soon to come."""
    if fits_cache(world):
        return
    solver = world.solver
    coming = solver.contact_batches[min(index + 3, len(solver.contact_batches) - 1)]
    prefetch(coming, ONE_POINT_LINES)
    if solver.contact_batches[index].indices.two_points:
        prefetch(coming.point2, SECOND_POINT_LINES)


@kernel
def prepare(world: State, start: int, stop: int) -> None:
    """Fill the batches in, and warm start `warm_velocities` with last step's forces."""
    solver = world.solver
    delta_velocity, duration = BodyPairW(), solver.substep.impulse_duration
    for index in range(start, stop):
        batch = solver.contact_batches[index]
        coming = solver.batch_indices[min(index + 2, len(solver.batch_indices) - 1)]
        for lane in range(0 if fits_cache(world) else coming.count):
            prefetch(world.contacts[coming.contacts[lane]].point1, 2)
        batch.indices = solver.batch_indices[index]
        prefetch_batch(world, index)
        contact = gather(world.contacts, batch.indices.contacts)
        a = gather(solver.inverse_masses, batch.indices.a)
        b = gather(solver.inverse_masses, batch.indices.b)
        batch.inverse_mass_a, batch.inverse_inertia_a = a.inverse_mass, a.inverse_inertia
        batch.inverse_mass_b, batch.inverse_inertia_b = b.inverse_mass, b.inverse_inertia
        normal, friction, surface_speed = contact.normal, contact.friction, contact.surface_speed
        offset, slip, rolling = contact.offset, contact.friction_force, contact.rolling_torque
        arm, gap, force = contact.point1.arm, contact.point1.separation, contact.point1.force
        batch.normal, batch.friction, batch.surface_speed = normal, friction, surface_speed
        batch.any_impulse = batch.total_impulse = splat(0.0)

        first, second = batch.point1, batch.point2
        _prepare_point(batch, first, arm, offset)
        first.base_separation = first.separation = gap
        first.impulse = first.warm_impulse = push = force * duration
        # Both points lie on one tangent, so one friction impulse serves them.
        batch.tangent_angular_a = tangent_a = dot(arm + offset, normal)
        batch.tangent_angular_b = tangent_b = dot(arm, normal)
        batch.tangent_mass = inverse(
            _inverse_mass(batch, tangent_a * tangent_a, tangent_b * tangent_b)
        )
        batch.tangent_impulse = batch.warm_tangent_impulse = slip = slip * duration
        torque_a = push * first.angular_a + slip * tangent_a
        torque_b = push * first.angular_b + slip * tangent_b
        if batch.indices.two_points:
            arm, gap, force = contact.point2.arm, contact.point2.separation, contact.point2.force
            _prepare_point(batch, second, arm, offset)
            second.base_separation = second.separation = gap
            second.impulse = second.warm_impulse = force * duration
            angular_a = first.angular_a * second.angular_a
            angular_b = first.angular_b * second.angular_b
            batch.coupling = _inverse_mass(batch, angular_a, angular_b)
            push += second.impulse
            torque_a += second.impulse * second.angular_a
            torque_b += second.impulse * second.angular_b
        if batch.indices.rolling:
            batch.rolling_arm = contact.rolling_arm
            batch.rolling_impulse = batch.warm_rolling_impulse = rolling = rolling * duration
            torque_a, torque_b = torque_a + rolling, torque_b + rolling

        gather_bodies(delta_velocity, solver.warm_velocities, batch.indices.a, batch.indices.b)
        _apply_impulse(
            delta_velocity, batch, normal * push + perp(normal) * slip, torque_a, torque_b
        )
        scatter_bodies(delta_velocity, solver.warm_velocities, batch.indices.a, batch.indices.b)


@inline
def _next_batch(world: State, index: int) -> ContactBatch:
    """A batch, with its impulses rescaled if the duration that they stand for has just grown."""
    solver = world.solver
    prefetch_batch(world, index)
    batch = solver.contact_batches[index]
    factor = solver.substep.impulse_scale
    warm_scale = solver.substep.warm_start_scale
    if factor > 0:
        batch.point1.impulse = (
            batch.point1.impulse * factor + batch.point1.warm_impulse * warm_scale
        )
        batch.tangent_impulse = (
            batch.tangent_impulse * factor + batch.warm_tangent_impulse * warm_scale
        )
        if batch.indices.two_points:
            batch.point2.impulse = (
                batch.point2.impulse * factor + batch.point2.warm_impulse * warm_scale
            )
        if batch.indices.rolling:
            batch.rolling_impulse = (
                batch.rolling_impulse * factor + batch.warm_rolling_impulse * warm_scale
            )
    return batch


@inline
def _velocity_error(
    speed: BodyPairW,
    batch: ContactBatch,
    point: ContactPointW,
    softness: Softness,
    h: float,
    push_out: float,
) -> tuple[Lanes, Lanes]:
    """The speed that a point lacks if its impulse is taken away, and what an impulse gives."""
    gap = point.separation
    wanted = if_positive(gap, gap * (-1 / h), -maximum(gap * softness.bias_rate, -push_out))
    actual = relative_motion(speed, batch.normal, point.angular_a, point.angular_b)
    if batch.indices.turning:
        actual += batch.normal_speed
    inverse_mass = point.inverse_mass * if_positive(gap, 1.0, 1 + softness.compliance)
    return wanted - actual + point.inverse_mass * point.impulse, inverse_mass


@inline
def solve_normal(
    speed: BodyPairW, batch: ContactBatch, softness: Softness, h: float, push_out: float
) -> Lanes:
    """Solve along the normal, both points at once, and return the whole impulse."""
    first, second = batch.point1, batch.point2
    error_1, inverse_mass_1 = _velocity_error(speed, batch, first, softness, h, push_out)
    mass_1 = inverse(inverse_mass_1)
    if not batch.indices.two_points:
        new_1 = maximum(error_1 * mass_1, 0.0)
        change, first.impulse = new_1 - first.impulse, new_1
        _apply_impulse(
            speed, batch, batch.normal * change, change * first.angular_a, change * first.angular_b
        )
        return new_1

    error_2, inverse_mass_2 = _velocity_error(speed, batch, second, softness, h, push_out)
    error_1 += batch.coupling * second.impulse
    error_2 += batch.coupling * first.impulse
    # Solve the 2 x 2 system for the first impulse, unless the points all but coincide. Going
    # once to the second and back then finds which of them, if any, must let go.
    share = batch.coupling * mass_1
    rest = inverse_mass_2 - share * batch.coupling
    mass_2 = inverse(inverse_mass_2)
    exact = error_1 * mass_1 - share * (error_2 - share * error_1) / rest
    guess = if_positive(rest - inverse_mass_2 * 1e-3, maximum(exact, 0.0), first.impulse)
    new_2 = maximum((error_2 - batch.coupling * guess) * mass_2, 0.0)
    new_1 = maximum(error_1 * mass_1 - share * new_2, 0.0)
    change_1, change_2 = new_1 - first.impulse, new_2 - second.impulse
    first.impulse, second.impulse = new_1, new_2
    torque_a = change_1 * first.angular_a + change_2 * second.angular_a
    torque_b = change_1 * first.angular_b + change_2 * second.angular_b
    _apply_impulse(speed, batch, batch.normal * (change_1 + change_2), torque_a, torque_b)
    return new_1 + new_2


@inline
def _solve_friction(speed: BodyPairW, batch: ContactBatch, normal_impulse: Lanes) -> None:
    """Rolling resistance and Coulomb friction, both bounded by the normal impulse."""
    if batch.indices.rolling:
        mass = inverse(batch.inverse_inertia_a + batch.inverse_inertia_b)
        bound = batch.rolling_arm * normal_impulse
        new = clamp(
            batch.rolling_impulse - (speed.angular_b - speed.angular_a) * mass, -bound, bound
        )
        change, batch.rolling_impulse = new - batch.rolling_impulse, new
        speed.angular_a -= change * batch.inverse_inertia_a
        speed.angular_b += change * batch.inverse_inertia_b
    tangent, bound = perp(batch.normal), batch.friction * normal_impulse
    slip = (
        relative_motion(speed, tangent, batch.tangent_angular_a, batch.tangent_angular_b)
        + batch.surface_speed
    )
    new = clamp(batch.tangent_impulse - slip * batch.tangent_mass, -bound, bound)
    change, batch.tangent_impulse = new - batch.tangent_impulse, new
    _apply_impulse(
        speed,
        batch,
        tangent * change,
        change * batch.tangent_angular_a,
        change * batch.tangent_angular_b,
    )


@kernel
def solve(world: State, start: int, stop: int) -> None:
    solver = world.solver
    frequency = solver.substep.frequency
    h = solver.substep.h
    impulse_duration = solver.substep.impulse_duration
    movable, fixed = Softness(), Softness()
    make_softness(movable, frequency, DAMPING_RATIO, h, impulse_duration)
    make_softness(fixed, 2 * frequency, DAMPING_RATIO, h, impulse_duration)
    speed, push_out = BodyPairW(), PUSH_OUT_SPEED * world.units_per_meter
    for index in range(start, stop):
        batch = _next_batch(world, index)
        gather_bodies(speed, solver.velocities, batch.indices.a, batch.indices.b)
        normal_impulse = solve_normal(
            speed, batch, fixed if batch.indices.a_is_fixed else movable, h, push_out
        )
        _solve_friction(speed, batch, normal_impulse)
        scatter_bodies(speed, solver.velocities, batch.indices.a, batch.indices.b)
        batch.any_impulse += normal_impulse


@kernel
def relax(world: State, start: int, stop: int) -> None:
    """Measure the separations after the bodies have moved, and solve rigidly with no push-out."""
    solver = world.solver
    speed, delta, rigid = BodyPairW(), BodyPairW(), Softness()
    for index in range(start, stop):
        batch = _next_batch(world, index)
        first, second = batch.point1, batch.point2
        gather_bodies(delta, solver.deltas, batch.indices.a, batch.indices.b)
        first.separation = first.base_separation + relative_motion(
            delta, batch.normal, first.angular_a, first.angular_b
        )
        if batch.indices.two_points:
            moved = relative_motion(delta, batch.normal, second.angular_a, second.angular_b)
            second.separation = second.base_separation + moved
        gather_bodies(speed, solver.velocities, batch.indices.a, batch.indices.b)
        normal_impulse = solve_normal(speed, batch, rigid, solver.substep.h, 0.0)
        _solve_friction(speed, batch, normal_impulse)
        scatter_bodies(speed, solver.velocities, batch.indices.a, batch.indices.b)
        batch.total_impulse += normal_impulse
