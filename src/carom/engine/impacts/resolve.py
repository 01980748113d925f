"""Impacts, one after another in order of time, each where and when it really happens.

An impact bends the trajectories of the bodies that it strikes, and their contacts are swept again.
So nothing tunnels, and a bounce keeps its energy.
"""

import math

from carom.engine.constraints.impact_rows import (
    advance_if_awake,
    solve_impact,
    speed_along,
)
from carom.engine.contacts.broad_phase import update_body_proxies
from carom.engine.contacts.classify import (
    awaits_decision,
    is_speculative,
    is_stuck,
    manifold_at,
    safe_depth,
)
from carom.engine.contacts.decisions import meet
from carom.engine.contacts.events import begin_touch, note_impulse, report_hit
from carom.engine.contacts.sensors import update_sensor
from carom.engine.contacts.suppression import suppress_contact
from carom.engine.forces.tabletop import brake_body
from carom.engine.geometry.manifold import Manifold
from carom.engine.impacts.cluster import gather_cluster
from carom.engine.impacts.stopping import hold_apart, stop_at_wall
from carom.engine.impacts.toi_queue import next_impact, schedule_toi
from carom.engine.joints.arcs import follow_arcs
from carom.engine.joints.impacts import store_joint_impulses
from carom.engine.state.edges import next_edge
from carom.engine.state.records import BUSY_PILE, EXACT, NONE, BodyRow, Contact
from carom.engine.state.runaways import is_in_range, stop_runaway
from carom.engine.state.trajectory import (
    clear_acceleration,
    relative_motion_bound,
)
from carom.engine.state.tuning import SLOP, SWEEP_TOLERANCE, TOUCH
from carom.engine.state.world import State
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp, dot
from carom.native.prefetch import prefetch

BODY_BUDGET = 30_000
"""The work, in row updates, that one body's impacts may take in a step."""
COLLAPSE_WORK = 1000
"""Bodies whose work times 1 - restitution is more are packing into a pile, so go to the solver."""
MAX_BOUNCES, MAX_PILE_BOUNCES = 100, 4
"""For one contact in one step, after which it is inelastic. This ends an inelastic collapse."""
MAX_LANDINGS = 20
"""After so many more, its bodies are held still."""


@inline
def _fall_again(body: BodyRow, span: float) -> None:
    """After an impact a body falls freely, unless it was not knocked off its support."""
    share, weight = 1.0, dot(body.external_accel, body.external_accel)
    if body.supported:
        share = clamp(-dot(body.velocity, body.external_accel) / (weight * span + 1e-300), 0.0, 1.0)
    clear_acceleration(body)
    body.acceleration = body.external_accel * share
    body.angular_accel = 0.0 if body.supported else body.external_angular_accel


@inline
def _report_row(world: State, contact: Contact, index: int) -> None:
    """Note the push at one point. A contact's rows are adjacent: friction, if any, then normal."""
    rows, rough = world.toi.rows, contact.friction > 0
    row, earlier = rows[index], index - (2 if rough else 1)
    impulse = row.linear_b * row.total_impulse
    if rough:
        impulse += rows[index - 1].linear_b * rows[index - 1].total_impulse
    note_impulse(world, contact, impulse)
    if not contact.touching:
        flat = earlier >= 0 and rows[earlier].contact == row.contact
        point = (row.point + rows[earlier].point) * 0.5 if flat else row.point
        begin_touch(world, contact, point, row.linear_b, False)


@inline
def _finish_impact(world: State, now: float) -> None:
    """Report the impact, and set the bodies hit on their new trajectories."""
    toi = world.toi
    for index in range(len(toi.bodies) if world.fields.has_tabletop else 0):
        brake_body(world, toi.bodies[index])
    # A body reached only through joints keeps the bend that they gave it.
    for row in toi.rows:
        for end in range(2 if row.contact != NONE else 0):
            body = world.bodies[row.b if end else row.a]
            if body.in_impact:
                _fall_again(body, world.dt - now)
    for index in range(len(toi.rows) - 1, -1, -1):
        row = toi.rows[index]
        if row.contact == NONE:
            continue
        contact, normal = world.contacts[row.contact], row.linear_b
        contact.in_impact = False
        if row.total_impulse > 0:
            if -row.initial_speed > row.restitution_threshold and not (
                contact.toi_target_depth > 0 and contact.touching
            ):
                report_hit(world, contact, row.point, normal, -row.initial_speed, row.total_impulse)
            _report_row(world, contact, index)
        a, b = world.bodies[row.a], world.bodies[row.b]
        if is_stuck(contact):
            light, heavy = (a, b) if a.inverse_mass > b.inverse_mass else (b, a)
            light.acceleration, light.angular_accel = heavy.acceleration, heavy.angular_accel
        elif speed_along(world, row) < 0.5 * row.restitution_threshold:  # it must not sink
            closing = dot(a.acceleration - b.acceleration, normal)
            if closing > 0 and dot(a.acceleration, normal) > 0:
                a.acceleration -= normal * min(closing, dot(a.acceleration, normal))
            elif closing > 0:
                b.acceleration += normal * closing


@inline
def _reschedule(world: State, now: float) -> None:
    """Sweep the contacts of the bodies hit along their new trajectories."""
    toi = world.toi
    for slot in toi.bodies:
        body = world.bodies[slot]
        body.in_impact = False
        if not is_in_range(world, body):
            stop_runaway(world, slot)
        update_body_proxies(world, body, world.dt)
    stale = toi.generation
    for slot in toi.bodies:
        edge = world.bodies[slot].first_edge
        while edge != NONE:
            index = edge >> 1
            contact, _, edge = next_edge(world, edge)
            if contact.toi_generation <= stale:
                schedule_toi(world, index, now)


@inline
def _collide(world: State, index: int, manifold: Manifold, now: float) -> None:
    gather_cluster(world, index, manifold, now)
    solve_impact(world)
    _finish_impact(world, now)
    if world.joints.count:
        store_joint_impulses(world)
        follow_arcs(world, now)


@inline
def _process_sensor(world: State, index: int, now: float) -> None:
    update_sensor(world, index, now, 2 * SWEEP_TOLERANCE * world.units_per_meter)
    if world.contacts[index].impacts < MAX_BOUNCES:
        schedule_toi(world, index, now)


@inline
def _process_impact(world: State, index: int, now: float) -> None:
    contact, manifold = world.contacts[index], Manifold()
    a, b = world.bodies[contact.a.body], world.bodies[contact.b.body]
    bounces = MAX_BOUNCES if a.impact_mode == EXACT and b.impact_mode == EXACT else MAX_PILE_BOUNCES
    spent = contact.impacts >= bounces + MAX_LANDINGS or world.toi.work_left <= 0
    manifold_at(manifold, world, contact, now, math.inf)
    separation, unit = manifold.point1.separation, world.units_per_meter
    exact = contact.one_way or contact.forced_inelastic or awaits_decision(contact)
    if not (spent or is_stuck(contact)):
        if separation + contact.toi_target_depth > 2 * SWEEP_TOLERANCE * unit:
            schedule_toi(world, index, now)  # the sweep only paused here
            return
        if suppress_contact(world, contact, manifold, now):
            contact.toi_target_depth = max(-separation, 0.0) + SLOP * unit
            schedule_toi(world, index, now)
            return
        if awaits_decision(contact) and (not meet(world, index, manifold, now) or contact.sensor):
            schedule_toi(world, index, now)
            return
    jointed = (b if b.inverse_mass >= a.inverse_mass else a).first_joint != NONE  # the lighter
    if is_speculative(contact, a, b) and not (jointed or exact):
        stop_at_wall(world, contact, manifold, now)
    elif spent or a.toi_frozen or b.toi_frozen:
        hold_apart(world, contact, now)
    else:
        contact.forced_inelastic |= contact.impacts > bounces
        _collide(world, index, manifold, now)
    _reschedule(world, now)


@inline
def _charge(world: State, slot: int, work: int) -> None:
    toi = world.toi
    toi.charged.append_if(slot, toi.work[slot] == 0)
    toi.work[slot] = min(toi.work[slot] + work, BODY_BUDGET)


@kernel
def _process_toi(world: State, index: int, now: float) -> None:
    """Resolve an event within its bodies' budgets.

    If the smaller has spent its own, it is held still. If the larger has, as a paddle in a mass
    of balls soon does, its impacts go to the solver.
    """
    toi, contact = world.toi, world.contacts[index]
    contact.impacts = min(contact.impacts + 1, MAX_BOUNCES + MAX_LANDINGS)
    if contact.sensor:
        _process_sensor(world, index, now)
        return
    a, b = world.bodies[contact.a.body], world.bodies[contact.b.body]
    small, large = contact.b.body, contact.a.body
    if not contact.a_is_fixed and a.max_extent + a.min_extent < b.max_extent + b.min_extent:
        small, large = large, small
    toi.work_left = budget = BODY_BUDGET - toi.work[small]
    if budget <= 0 and contact.restitution > 1 and not world.bodies[small].toi_frozen:
        advance_if_awake(world.bodies[small], now)
        stop_runaway(world, small)  # each bounce brings the next one sooner, without end
    if contact.restitution > 1 and len(world.runaways):
        toi.work_left = budget = 0  # the step will be reported, so do not chase the rest
    movable, loss = not contact.a_is_fixed, 1 - contact.restitution  # its row may move meanwhile
    toi.bodies.resize(0)
    _process_impact(world, index, now)
    _charge(world, small, budget - toi.work_left)
    if movable:
        _charge(world, large, budget - toi.work_left)
        if toi.work[large] == BODY_BUDGET:
            world.bodies[large].impact_mode = BUSY_PILE
        if max(toi.work[small], toi.work[large]) * loss > COLLAPSE_WORK:
            for slot in toi.bodies:
                world.bodies[slot].impact_mode = BUSY_PILE


@inline
def _may_meet(world: State, contact: Contact) -> bool:
    """A cheap test of whether a contact is worth a sweep."""
    a, b = world.bodies[contact.a.body], world.bodies[contact.b.body]
    gap = contact.separation_bound - TOUCH * world.units_per_meter
    if is_speculative(contact, a, b) and not contact.one_way:
        gap += safe_depth(world, contact, a, b)
    return contact.sensor or gap <= relative_motion_bound(a, b, 0.0, world.dt)


@kernel
def resolve_impacts(world: State) -> None:
    toi, listed = world.toi, world.narrow.ccd_contacts
    toi.heap.resize(0)
    toi.events.resize(0)
    toi.generation = 0
    while len(toi.charged):
        toi.work[toi.charged.pop()] = 0
    while len(toi.work) < len(world.bodies):
        toi.work.append(0)

    for position in range(len(listed)):
        prefetch(world.contacts[listed[min(position + 12, len(listed) - 1)]], 3)
        coming = world.contacts[listed[min(position + 6, len(listed) - 1)]]
        prefetch(world.bodies[coming.a.body], 3)
        prefetch(world.bodies[coming.b.body], 3)
        contact = world.contacts[listed[position]]
        if contact.b.body != NONE and contact.toi_generation == 0 and _may_meet(world, contact):
            schedule_toi(world, listed[position], 0.0)
    index, now = next_impact(world)
    while index != NONE:
        _process_toi(world, index, now)
        index, now = next_impact(world)
    for index in world.narrow.sensor_contacts:
        if world.contacts[index].sensor:
            update_sensor(world, index, world.dt, 0.0)
