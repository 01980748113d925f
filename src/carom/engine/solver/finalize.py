"""Takes the solver's results back to the contacts and bodies."""

from carom.engine.contacts.classify import is_speculative, safe_depth
from carom.engine.contacts.events import begin_resting, note_impulse, report_hit
from carom.engine.solver.contact_solver import fits_cache, prefetch_batch
from carom.engine.solver.restitution import apply_restitution
from carom.engine.state.edges import next_edge
from carom.engine.state.records import (
    EXACT,
    NONE,
    SPECULATIVE,
    STATIC,
    STILL_PILE,
    UNSOLVED,
    BodyRow,
    Contact,
)
from carom.engine.state.runaways import is_in_range, stop_runaway
from carom.engine.state.solver import ContactBatch, SubstepLevel, Twist
from carom.engine.state.trajectory import clear_acceleration, rotation_bound
from carom.engine.state.world import State
from carom.native.bits import lowest_bit
from carom.native.formula import splat
from carom.native.gather import lane_of, positive_mask
from carom.native.kernel import inline, kernel
from carom.native.lanes import Lanes
from carom.native.maths import if_positive, length, maximum
from carom.native.prefetch import prefetch
from carom.native.record import Record

RUNAWAY, LEFT_AABB, OFF_COURSE = 1, 2, 4
FAST = 8
"""Too fast for the solver's fixed normals to be trusted."""
MIN_DISPLACEMENT = 5e-5
"""In metres or radians. Less may be only the solver's rounding."""


@inline
def _sweep_for_depth(world: State, index: int, depth: float) -> None:
    """Have a contact swept too, in case the solver has let it sink past `depth`."""
    contact = world.contacts[index]
    if contact.toi_target_depth == 0:
        contact.toi_target_depth = depth
        world.narrow.ccd_contacts.append(index)


@kernel
def _report_contact(world: State, contact: Contact, impulse: float) -> None:
    if contact.hit_speed > 0 and 0 < impulse < 1e38:
        found_point = (
            contact.point2 if contact.touching and contact.point_count == 2 else contact.point1
        )
        point = world.bodies[contact.b.body].pose.center + found_point.arm
        report_hit(world, contact, point, contact.normal, contact.hit_speed, impulse)
        load = contact.point1.force + contact.point2.force
        note_impulse(world, contact, contact.normal * (impulse - load * world.dt))
    if not contact.touching:
        begin_resting(world, contact)


@inline
def _unsafe_depth(world: State, batch: ContactBatch, lane: int, contact: Contact) -> float:
    """The safe depth, if the solver has left a body deeper than that in a wall; else zero."""
    a, b = world.bodies[contact.a.body], world.bodies[contact.b.body]
    depth, separation = safe_depth(world, contact, a, b), lane_of(batch.point1.separation, lane)
    if batch.indices.two_points:
        separation = min(separation, lane_of(batch.point2.separation, lane))
    return depth if a.kind == STATIC and separation < -depth else 0.0


class _Forces(Record):
    first: Lanes
    second: Lanes
    friction: Lanes
    rolling: Lanes


@inline
def _find_forces(forces: _Forces, batch: ContactBatch, rate: float) -> None:
    """A batch's forces, or zero where they have overflowed and its bodies are runaways."""
    first, friction = batch.point1.impulse * rate, batch.tangent_impulse * rate
    second = batch.point2.impulse * rate if batch.indices.two_points else splat(0.0)
    rolling = batch.rolling_impulse * rate if batch.indices.rolling else splat(0.0)
    room = 1e38 - (first + second + maximum(friction, -friction) + maximum(rolling, -rolling))
    forces.first, forces.second = if_positive(room, first, 0.0), if_positive(room, second, 0.0)
    forces.friction, forces.rolling = (
        if_positive(room, friction, 0.0),
        if_positive(room, rolling, 0.0),
    )


@kernel
def store_impulses(world: State, start: int, stop: int) -> None:
    """Keep the forces for the next step, and note the lanes that `report_contacts` must see."""
    solver, forces = world.solver, _Forces()
    for row in range(start, stop):
        prefetch_batch(world, row)
        batch, indices = solver.contact_batches[row], solver.batch_indices[row]
        coming = solver.batch_indices[min(row + 2, stop - 1)]
        for lane in range(0 if fits_cache(world) else coming.count):
            prefetch(world.contacts[coming.contacts[lane]], 3)
        _find_forces(forces, batch, 1 / solver.substep.impulse_duration)
        for lane in range(indices.count):
            contact = world.contacts[indices.contacts[lane]]
            contact.point1.force = lane_of(forces.first, lane)
            contact.point2.force = lane_of(forces.second, lane)
            contact.friction_force = lane_of(forces.friction, lane)
            contact.rolling_torque = lane_of(forces.rolling, lane)
        pushed = ~positive_mask(1e-37 - batch.any_impulse - batch.total_impulse)  # NaN counts too
        pushed &= (1 << indices.count) - 1
        while pushed:
            lane, pushed = lowest_bit(pushed), pushed & (pushed - 1)
            for solver_body in (indices.a[lane], indices.b[lane]):
                if not solver.inverse_masses[solver_body].has_impulse:  # a read is cheaper to share
                    solver.inverse_masses[solver_body].has_impulse = True
            contact = world.contacts[indices.contacts[lane]]
            has_event = (contact.hit_speed > 0) | (not contact.touching)
            if contact.a_is_fixed:
                has_event |= _unsafe_depth(world, batch, lane, contact) > 0
            indices.event_mask |= has_event << lane


@kernel
def report_contacts(world: State, level: SubstepLevel) -> None:
    for row in range(level.batch_start, level.batch_stop):
        batch, indices = world.solver.contact_batches[row], world.solver.batch_indices[row]
        while indices.event_mask:
            lane = lowest_bit(indices.event_mask)
            indices.event_mask &= indices.event_mask - 1
            contact = world.contacts[indices.contacts[lane]]
            impulse = lane_of(batch.total_impulse, lane)
            if contact.bounces_in_solver and 0 < impulse < 1e38:
                impulse += apply_restitution(
                    world, contact, indices.a[lane], indices.b[lane], impulse
                )
            _report_contact(world, contact, impulse)
            depth = _unsafe_depth(world, batch, lane, contact) if contact.a_is_fixed else 0.0
            if depth > 0:
                _sweep_for_depth(world, indices.contacts[lane], depth)


@kernel
def _sweep_all(world: State, body: BodyRow, fast: bool) -> None:
    """Have a body's CCD contacts swept; if it is `fast`, those in the solver too."""
    edge = body.first_edge
    while edge != NONE:
        index = edge >> 1
        contact, _, edge = next_edge(world, edge)
        a, b = world.bodies[contact.a.body], world.bodies[contact.b.body]
        if contact.color == UNSOLVED:
            wanted = fast or contact.has_wall or not is_speculative(contact, a, b)
            world.narrow.ccd_contacts.append_if(index, wanted)
        elif fast:
            _sweep_for_depth(world, index, safe_depth(world, contact, a, b))


@inline
def _set_trajectory(body: BodyRow, speed: Twist, delta: Twist, dt: float) -> None:
    """A trajectory to the solver's end pose and velocity.

    A body that slides or rolls steadily gains its speed along the way, so that a bounce in
    mid-step finds the speed that belongs to that height. Any other has its end speed throughout.
    """
    clear_acceleration(body)
    steady = False
    if body.impact_mode == EXACT and body.first_joint == NONE:
        change, most = length(speed.linear - body.velocity), length(body.external_accel) * dt
        steady = 0.01 * most < change < 1.5 * most
    if steady:
        body.acceleration = (speed.linear - body.velocity) / dt
        body.angular_accel = (speed.angular - body.angular_velocity) / dt
    else:
        body.velocity, body.angular_velocity = speed.linear, speed.angular
    body.pseudo_velocity = delta.linear / dt - (body.velocity + speed.linear) * 0.5
    body.pseudo_angular_velocity = (
        delta.angular / dt - (body.angular_velocity + speed.angular) * 0.5
    )


@inline
def _was_displaced(world: State, body: BodyRow, speed: Twist, delta: Twist) -> bool:
    """Whether it moved other than by its velocity. A joint closes by impulses that sum to zero."""
    shift = delta.linear - (body.velocity + speed.linear) * (0.5 * world.dt)
    turn = delta.angular - (body.angular_velocity + speed.angular) * (0.5 * world.dt)
    return length(shift) / world.units_per_meter + abs(turn) > MIN_DISPLACEMENT


@kernel
def write_back_bodies(world: State, start: int, stop: int) -> None:
    """Put each body that was pushed on a trajectory to where the solver left it.

    One that felt nothing keeps its exact parabola.
    """
    solver = world.solver
    dt = world.dt
    for solver_body in range(start, stop):
        prefetch(world.bodies[solver.inverse_masses[min(solver_body + 16, stop - 1)].body], 3)
        masses = solver.inverse_masses[solver_body]
        speed = solver.velocities[solver_body]
        delta = solver.deltas[solver_body]
        if masses.body == NONE:
            continue
        body = world.bodies[masses.body]
        if body.first_joint != NONE and not masses.has_impulse:
            masses.has_impulse = _was_displaced(world, body, speed, delta)
        expected, body.supported = body.supported, masses.has_impulse
        if not masses.has_impulse:
            # The solver's straight lines miss the other end of a stick that turns.
            masses.flags = FAST * (rotation_bound(body, dt) > body.min_extent)
            body.impact_mode = min(body.impact_mode, SPECULATIVE)  # it is only near the pile
            continue
        _set_trajectory(body, speed, delta, dt)
        moved = length(delta.linear) + abs(delta.angular) * body.max_extent
        masses.flags = RUNAWAY * (not is_in_range(world, body)) + LEFT_AABB * (
            not moved < body.aabb_slack
        )
        if body.impact_mode < STILL_PILE or not masses.was_in_pile:
            masses.flags += FAST * (moved > body.min_extent) + OFF_COURSE * (not expected)


@kernel
def flag_fast_bodies(world: State, level: SubstepLevel) -> None:
    """Do what the new trajectories call for."""
    solver, blown_up = world.solver, False
    for solver_body in range(level.body_start, level.body_stop):
        slot, flags = (
            solver.inverse_masses[solver_body].body,
            solver.inverse_masses[solver_body].flags,
        )
        if flags & RUNAWAY:
            stop_runaway(world, slot)
            solver.islands[solver.island_parent[slot]].blown_up = blown_up = True
        if flags & (FAST | OFF_COURSE):
            _sweep_all(world, world.bodies[slot], flags & FAST != 0)
        world.broad.moved_bodies.append_if(slot, flags & LEFT_AABB != 0)
    # What was solved with a runaway is flung too, and would be swept against the whole world.
    for solver_body in range(level.body_start, level.body_stop if blown_up else 0):
        slot, flags = (
            solver.inverse_masses[solver_body].body,
            solver.inverse_masses[solver_body].flags,
        )
        if flags & LEFT_AABB and solver.islands[solver.island_parent[slot]].blown_up:
            stop_runaway(world, slot)
