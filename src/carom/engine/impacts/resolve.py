"""Impacts, one after another in order of time, each where and when it really happens.

An impact bends the trajectories of the bodies that it strikes, and their contacts are swept again.
So nothing tunnels, and a bounce keeps its energy.
"""

import math

from carom.engine.constraints.impact_rows import advance_if_awake, solve_impact, speed_along
from carom.engine.contacts.broad_phase import update_body_proxies
from carom.engine.contacts.classify import is_speculative, manifold_at, safe_depth
from carom.engine.contacts.events import report_hit, set_touching
from carom.engine.contacts.sensors import update_sensor
from carom.engine.contacts.suppression import suppress_contact
from carom.engine.geometry.manifold import Manifold
from carom.engine.impacts.cluster import gather_cluster
from carom.engine.impacts.toi_queue import next_impact, schedule_toi
from carom.engine.joints.impacts import store_joint_impulses
from carom.engine.state.edges import next_edge
from carom.engine.state.records import DYNAMIC, NONE, BodyRow
from carom.engine.state.runaways import is_in_range, stop_runaway
from carom.engine.state.trajectory import clear_acceleration, relative_motion_bound
from carom.engine.state.tuning import SLOP, SWEEP_TOLERANCE, TOUCH
from carom.engine.state.world import State
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp, dot
from carom.native.prefetch import prefetch

BUDGET = 60_000
"""Row updates for a step's impacts. As they run out, impacts reach less far into piles."""
MAX_BOUNCES, MAX_IMPACTS = 100, 120
"""For one contact in one step. After the first it is inelastic; after the second, held still."""
MAX_PILE_BOUNCES = 4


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
def _finish_impact(world: State, now: float) -> None:
    """Report the impact, and set the bodies hit on their new trajectories."""
    toi = world.toi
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
            if not contact.touching:
                set_touching(world, contact, True, False)
        # It has landed, so must not sink.
        if speed_along(world, row) < 0.5 * row.restitution_threshold:
            a, b = world.bodies[row.a], world.bodies[row.b]
            closing = dot(a.acceleration - b.acceleration, normal)
            if closing > 0 and dot(a.acceleration, normal) > 0:
                a.acceleration -= normal * min(closing, dot(a.acceleration, normal))
            elif closing > 0:
                b.acceleration += normal * closing


@inline
def _freeze(world: State, slot: int, now: float) -> None:
    """Hold a body where it is for the rest of the step. It keeps its velocity."""
    body = world.bodies[slot]
    if body.kind == DYNAMIC and body.awake and not body.toi_frozen:
        advance_if_awake(body, now)
        clear_acceleration(body)
        body.pseudo_velocity = -body.velocity
        body.pseudo_angular_velocity = -body.angular_velocity
        body.toi_frozen = True
        world.toi.bodies.append(slot)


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


@kernel
def _process_toi(world: State, index: int, now: float) -> None:
    contact, manifold = world.contacts[index], Manifold()
    a, b = world.bodies[contact.a.body], world.bodies[contact.b.body]
    contact.impacts = min(contact.impacts + 1, MAX_IMPACTS)
    tolerance = 2 * SWEEP_TOLERANCE * world.units_per_meter
    if contact.sensor:
        update_sensor(world, index, now, tolerance)
        if contact.impacts < MAX_IMPACTS:
            schedule_toi(world, index, now)
        return

    bounces = MAX_PILE_BOUNCES if a.speculative or b.speculative else MAX_BOUNCES
    spent = contact.impacts >= bounces + MAX_IMPACTS - MAX_BOUNCES
    manifold_at(manifold, world, contact, now, math.inf)
    separation = manifold.point1.separation
    if not spent:
        if separation + contact.toi_target_depth > tolerance:  # the sweep only paused here
            schedule_toi(world, index, now)
            return
        if suppress_contact(world, contact, manifold, now):
            contact.toi_target_depth = max(-separation, 0.0) + SLOP * world.units_per_meter
            schedule_toi(world, index, now)
            return
    if spent or a.toi_frozen or b.toi_frozen:
        world.toi.bodies.resize(0)
        _freeze(world, contact.a.body, now)
        _freeze(world, contact.b.body, now)
    else:
        contact.forced_inelastic |= contact.impacts > bounces
        gather_cluster(world, index, manifold, now)
        solve_impact(world)
        _finish_impact(world, now)
        if world.joints.count:
            store_joint_impulses(world)
    _reschedule(world, now)


@kernel
def resolve_impacts(world: State) -> None:
    narrow = world.narrow
    toi = world.toi
    toi.heap.resize(0)
    toi.events.resize(0)
    toi.generation, toi.work_left = 0, BUDGET
    for position in range(len(narrow.ccd_contacts)):
        last = len(narrow.ccd_contacts) - 1
        prefetch(world.contacts[narrow.ccd_contacts[min(position + 12, last)]], 3)
        coming = world.contacts[narrow.ccd_contacts[min(position + 6, last)]]
        prefetch(world.bodies[coming.a.body], 3)
        prefetch(world.bodies[coming.b.body], 3)
        index = narrow.ccd_contacts[position]
        contact = world.contacts[index]
        a, b = world.bodies[contact.a.body], world.bodies[contact.b.body]
        depth = (
            safe_depth(world, contact, a, b)
            if is_speculative(contact, a, b) and not contact.one_way
            else 0.0
        )
        possible = (
            contact.sensor
            or contact.separation_bound + depth
            <= relative_motion_bound(a, b, world.dt) + TOUCH * world.units_per_meter
        )
        if contact.b.body != NONE and contact.toi_generation == 0 and possible:
            schedule_toi(world, index, 0.0)
    index, now = next_impact(world)
    while index != NONE:
        _process_toi(world, index, now)
        index, now = next_impact(world)
    for index in narrow.sensor_contacts:
        if world.contacts[index].sensor:
            update_sensor(world, index, world.dt, 0.0)
