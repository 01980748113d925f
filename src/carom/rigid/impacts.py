"""Impacts, one after another in order of time, each where and when it really happens.

An impact bends the paths of the bodies that it strikes, and their contacts are swept again. So
nothing tunnels, and a bounce keeps its energy.
"""

import math

from carom.collision.agenda import foresee, next_impact
from carom.collision.ghosts import is_ghost
from carom.collision.meeting import is_cushioned, manifold_at, safe_depth
from carom.collision.proxies import refit
from carom.collision.reports import report_hit, set_touching
from carom.collision.sensors import sense
from carom.geometry.manifold import Manifold
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp, dot
from carom.native.prefetch import prefetch
from carom.rigid.cluster import gather_cluster
from carom.rigid.joints.impacts import conclude_joints
from carom.rigid.rows import catch_up, exchange_impulses, speed_along
from carom.state.links import follow_link
from carom.state.paths import coast, travel
from carom.state.records import DYNAMIC, NONE, Body
from carom.state.runaways import halt, is_sane
from carom.state.tuning import SLOP, SWEEP_TOLERANCE, TOUCH
from carom.state.world import State

BUDGET = 60_000
"""Row updates for a step's impacts. As they run out, impacts reach less far into piles."""
MOST_BOUNCES, MOST_IMPACTS = 100, 120
"""For one contact in one step. After the first it is inelastic; after the second, held still."""
MOST_CROWDED_BOUNCES = 4


@inline
def _fall_again(body: Body, span: float) -> None:
    """A struck body falls freely, unless it stands on something and was not knocked off it."""
    share, weight = 1.0, dot(body.pull, body.pull)
    if body.supported:
        share = clamp(-dot(body.velocity, body.pull) / (weight * span + 1e-300), 0.0, 1.0)
    coast(body)
    body.acceleration = body.pull * share
    body.spin_rate = 0.0 if body.supported else body.spin_pull


@inline
def _conclude(world: State, now: float) -> None:
    """Report the impact, and set the struck bodies on their new paths."""
    for row in world.rows:  # a body reached only through joints keeps the bend that they gave it
        for end in range(2 if row.contact != NONE else 0):
            body = world.bodies[row.b if end else row.a]
            if body.struck:
                _fall_again(body, world.dt - now)
    for index in range(len(world.rows) - 1, -1, -1):
        row = world.rows[index]
        if row.contact == NONE:
            continue
        contact, normal = world.contacts[row.contact], row.along_b
        contact.joined = False
        if row.total > 0:
            if -row.initial > row.resting_speed and not (contact.depth > 0 and contact.touching):
                report_hit(world, contact, row.point, normal, -row.initial, row.total)
            if not contact.touching:
                set_touching(world, contact, True, False)
        if speed_along(world, row) < 0.5 * row.resting_speed:  # it has landed, so must not sink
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
    if body.kind == DYNAMIC and body.awake and not body.frozen:
        catch_up(body, now)
        coast(body)
        body.glide, body.spin_glide, body.frozen = -body.velocity, -body.spin, True
        world.struck.append(slot)


@inline
def _look_ahead(world: State, now: float) -> None:
    """Sweep the contacts of the struck bodies along their new paths."""
    for slot in world.struck:
        body = world.bodies[slot]
        body.struck = False
        if not is_sane(world, body):
            halt(world, slot)
        refit(world, body, world.dt)
    stale = world.stamps
    for slot in world.struck:
        link = world.bodies[slot].first_link
        while link != NONE:
            index = link >> 1
            contact, _, link = follow_link(world, link)
            if contact.stamp <= stale:
                foresee(world, index, now)


@kernel
def _meet(world: State, index: int, now: float) -> None:
    contact, manifold = world.contacts[index], Manifold()
    a, b = world.bodies[contact.a.body], world.bodies[contact.b.body]
    contact.impacts = min(contact.impacts + 1, MOST_IMPACTS)
    tolerance = 2 * SWEEP_TOLERANCE * world.unit
    if contact.sensor:
        sense(world, index, now, tolerance)
        if contact.impacts < MOST_IMPACTS:
            foresee(world, index, now)
        return

    bounces = MOST_CROWDED_BOUNCES if a.crowded or b.crowded else MOST_BOUNCES
    spent = contact.impacts >= bounces + MOST_IMPACTS - MOST_BOUNCES
    manifold_at(manifold, world, contact, now, math.inf)
    separation = manifold.first.separation
    if not spent:
        if separation + contact.depth > tolerance:  # the sweep only paused here
            foresee(world, index, now)
            return
        if is_ghost(world, contact, manifold, now):
            contact.depth = max(-separation, 0.0) + SLOP * world.unit
            foresee(world, index, now)
            return
    if spent or a.frozen or b.frozen:
        world.struck.resize(0)
        _freeze(world, contact.a.body, now)
        _freeze(world, contact.b.body, now)
    else:
        contact.jammed |= contact.impacts > bounces
        gather_cluster(world, index, manifold, now)
        exchange_impulses(world)
        _conclude(world, now)
        if world.joints.count:
            conclude_joints(world)
    _look_ahead(world, now)


@kernel
def resolve_impacts(world: State) -> None:
    world.agenda.resize(0)
    world.appointments.resize(0)
    world.stamps, world.budget = 0, BUDGET
    for position in range(len(world.loose)):
        last = len(world.loose) - 1
        prefetch(world.contacts[world.loose[min(position + 12, last)]], 3)
        coming = world.contacts[world.loose[min(position + 6, last)]]
        prefetch(world.bodies[coming.a.body], 3)
        prefetch(world.bodies[coming.b.body], 3)
        index = world.loose[position]
        contact = world.contacts[index]
        a, b = world.bodies[contact.a.body], world.bodies[contact.b.body]
        depth = (
            safe_depth(world, contact, a, b)
            if is_cushioned(contact, a, b) and not contact.one_way
            else 0.0
        )
        possible = (
            contact.sensor or contact.gap + depth <= travel(a, b, world.dt) + TOUCH * world.unit
        )
        if contact.b.body != NONE and contact.stamp == 0 and possible:
            foresee(world, index, 0.0)
    index, now = next_impact(world)
    while index != NONE:
        _meet(world, index, now)
        index, now = next_impact(world)
    for index in world.sensing:
        if world.contacts[index].sensor:
            sense(world, index, world.dt, 0.0)
