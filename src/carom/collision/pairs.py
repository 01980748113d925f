"""The contact cache. Two shapes that may collide have a contact just when their proxies overlap.

That rule needs no table of known pairs: a proxy that moves gains a contact with whatever its new
box overlaps and its old box did not.
"""

import math

from carom.collision.colors import release_color
from carom.collision.grid import overlaps, put, search, take_out
from carom.collision.preload import LARGE, preload
from carom.collision.reports import set_touching
from carom.geometry.convex import bounds
from carom.native.bits import exclude, include
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import highest, lowest, sqrt
from carom.native.table import prefetch
from carom.state.links import attach, detach, follow_joint, follow_link, own_end
from carom.state.paths import swing
from carom.state.records import DYNAMIC, NONE, STATIC, UNSOLVED, Body, Contact, Shape
from carom.state.tuning import SLOP, SPECULATION
from carom.state.world import State

GROUP = 8
LOOKAHEAD = 2.0
"""A new proxy has room for this many more steps of its body's motion."""


@inline
def filters_match(a: Shape, b: Shape) -> bool:
    if a.group != 0 and a.group == b.group:
        return a.group > 0
    return a.category & b.mask != 0 and b.category & a.mask != 0


@inline
def _may_pair(world: State, a: Shape, b: Shape) -> bool:
    if a.body == b.body or not filters_match(a, b):
        return False
    ours, theirs = (a.body, b.body) if world.bodies[a.body].kind == DYNAMIC else (b.body, a.body)
    index = world.bodies[ours].first_joint if world.joints.count else NONE
    while index != NONE:
        joint, other, index = follow_joint(world, index, ours)
        if other == theirs and not joint.collide:
            return False
    liveliest = max(world.bodies[a.body].kind, world.bodies[b.body].kind)
    return liveliest == DYNAMIC or (liveliest != STATIC and (a.sensor or b.sensor))


@inline
def describe(world: State, contact: Contact) -> None:
    """Work out what a contact takes from its shapes."""
    a, b = world.shapes[contact.a.shape], world.shapes[contact.b.shape]
    contact.sensor, contact.one_way = a.sensor or b.sensor, a.one_way or b.one_way
    contact.seamed = (
        contact.anchored or world.bodies[a.body].compound or world.bodies[b.body].compound
    )
    contact.friction = sqrt(a.friction * b.friction)
    contact.restitution = max(a.restitution, b.restitution)
    contact.surface_speed = a.surface_speed + b.surface_speed
    # Against a flat shape the one radius counts; between round ones, the smaller does.
    radius_a, radius_b = a.convex.radius, b.convex.radius
    radius = min(radius_a, radius_b) if radius_a * radius_b > 0 else radius_a + radius_b
    contact.rolling_arm = max(a.rolling_resistance, b.rolling_resistance) * radius
    contact.rolling = contact.rolling_arm > 0


@kernel
def _pair(world: State, first: int, second: int) -> None:
    a, b = world.shapes[first], world.shapes[second]
    body_a, body_b = world.bodies[a.body], world.bodies[b.body]
    if body_a.kind > body_b.kind or (body_a.kind == body_b.kind and a.body > b.body):
        first, second, a, b, body_a, body_b = second, first, b, a, body_b, body_a
    if len(world.free_contacts) == 0:
        world.free_contacts.append(len(world.contacts))
        world.contacts.add()
    index = world.free_contacts.pop()
    world.contacts[index] = Contact()
    contact = world.contacts[index]
    contact.a.body, contact.a.shape = a.body, first
    contact.b.body, contact.b.shape = b.body, second
    contact.color, contact.anchored = UNSOLVED, body_a.kind != DYNAMIC
    contact.inset, contact.wear = SLOP * world.unit, math.inf
    contact.gap = -math.inf
    describe(world, contact)
    attach(world, 2 * index)
    attach(world, 2 * index + 1)
    if body_a.awake or body_b.awake:
        include(world.live_set, index)
        world.loose.append(index)
        if contact.sensor:
            world.sensing.append(index)


@kernel
def unpair(world: State, index: int) -> None:
    contact = world.contacts[index]
    if contact.touching:
        set_touching(world, contact, False, False)
    release_color(contact, world.bodies[contact.a.body], world.bodies[contact.b.body])
    detach(world, 2 * index)
    detach(world, 2 * index + 1)
    exclude(world.live_set, index)
    contact.b.body, contact.stamp, contact.sensor = NONE, 0, False
    world.free_contacts.append(index)


@kernel
def _move_proxy(world: State, index: int, low: Vec, high: Vec) -> None:
    shape, proxy = world.shapes[index], world.proxies[index]
    old_low, old_high, placed = proxy.low, proxy.high, proxy.placed
    link = world.bodies[shape.body].first_link if placed else NONE
    while link != NONE:
        ours, contact = own_end(world, link).shape == index, link >> 1
        _, other, link = follow_link(world, link)
        if ours and not overlaps(world.proxies[other.shape], low, high):
            unpair(world, contact)
    put(world, index, low, high)
    if (shape.mask == 0 or shape.category == 0) and shape.group <= 0:
        return
    search(world, low, high)
    fresh = 0
    for found in world.found:
        world.found[fresh] = found
        fresh += not (placed & overlaps(world.proxies[found], old_low, old_high))
    for position in range(fresh):
        prefetch(world.shapes[world.found[position]], 2)
    for position in range(fresh):
        prefetch(world.bodies[world.shapes[world.found[position]].body], 3)
    for position in range(fresh):
        if _may_pair(world, shape, world.shapes[world.found[position]]):
            _pair(world, index, world.found[position])


@kernel
def _fit(world: State, body: Body, until: float, mend: bool) -> bool:
    """Whether a body's proxies suit its path from its clock on. If `mend`, they are made to."""
    span, still = until - body.clock, Vec(0.0, 0.0)
    # A parabola lies within the triangle of its ends and the meeting point of their tangents.
    middle = (body.velocity + body.glide) * (0.5 * span)
    motion = middle * 2.0 + body.acceleration * (0.5 * span * span)
    near = 0.5 * SPECULATION * world.unit
    margin = near + min(swing(body, until), 2 * body.reach)
    back = lowest(still, lowest(middle, motion)) - Vec(margin, margin)
    forth = highest(still, highest(middle, motion)) + Vec(margin, margin)
    ahead = body.velocity * (LOOKAHEAD * world.dt if until > 0 else 0.0)

    # A body in a pile jostles, and has many neighbours. One in flight just goes on.
    padding, overgrowth = (0.2, 1.5) if body.supported else (0.0, 2.5)

    index, leeway = body.first_shape, math.inf
    while index != NONE:
        shape, proxy = world.shapes[index], world.proxies[index]
        inner = shape.inner if body.compound else body.inner
        if body.round:
            radius = Vec(body.inner, body.inner)
            now_low, now_high = body.pose.center - radius, body.pose.center + radius
        else:
            now_low, now_high = bounds(world.vertices, shape.convex, body.pose)
        low, high = now_low + back, now_high + forth
        slack = 0.0 if body.kind == STATIC else near + padding * inner
        roomy_low = low + lowest(still, ahead) - Vec(slack, slack)
        roomy_high = high + highest(still, ahead) + Vec(slack, slack)
        room = lowest(low - proxy.low, proxy.high - high)
        excess = (proxy.high - proxy.low) - (roomy_high - roomy_low) * overgrowth
        if min(room.x, room.y) < 0 or max(excess.x, excess.y) > 0 or not proxy.placed:
            if not mend:
                return False
            _move_proxy(world, index, roomy_low, roomy_high)
        room = lowest(now_low - proxy.low, proxy.high - now_high)
        index = shape.next if body.compound else NONE
        leeway = min(leeway, min(room.x, room.y) - near)
    body.leeway = leeway if body.clock == 0 else 0.0
    return True


@kernel
def refit(world: State, body: Body, until: float) -> None:
    """See that a body's proxies cover its path from its clock on."""
    _fit(world, body, until, True)


@kernel
def refit_listed(world: State) -> None:
    """Refit the bodies in `world.movers` for the whole step."""
    movers, count = world.movers, 0
    for position in range(len(movers)):
        prefetch(world.bodies[movers[min(position + 2 * GROUP, len(movers) - 1)]], 4)
        coming = world.bodies[movers[min(position + GROUP, len(movers) - 1)]].first_shape
        prefetch(world.proxies[coming], 1)
        movers[count] = slot = movers[position]
        count += not _fit(world, world.bodies[slot], world.dt, False)
    for position in range(count):
        if position % GROUP == 0 and len(world.awake) > LARGE:
            for later in range(position, min(position + GROUP, count)):
                world.cursors.append(movers[later])
            preload(world, False)
        _fit(world, world.bodies[movers[position]], world.dt, True)
    movers.resize(0)


@kernel
def withdraw(world: State, slot: int, part: int) -> None:
    """Take one user's shape of a body, or all of them for NONE, out of the grid and the cache."""
    body = world.bodies[slot]
    link = body.first_link
    while link != NONE:
        shape, contact = own_end(world, link).shape, link >> 1
        _, _, link = follow_link(world, link)
        if part == NONE or world.shapes[shape].part == part:
            unpair(world, contact)
    index = body.first_shape
    while index != NONE:
        if part == NONE or world.shapes[index].part == part:
            take_out(world, index)
        index = world.shapes[index].next


@kernel
def pair_again(world: State, a: int, b: int) -> None:
    """Renew the contacts between two bodies, as a joint between them has come or gone."""
    link = world.bodies[b].first_link
    while link != NONE:
        contact = link >> 1
        _, other, link = follow_link(world, link)
        if other.body == a:
            unpair(world, contact)
    index = world.bodies[b].first_shape if a != NONE else NONE
    while index != NONE:
        search(world, world.proxies[index].low, world.proxies[index].high)
        for found in world.found:
            shape = world.shapes[found]
            if shape.body == a and _may_pair(world, world.shapes[index], shape):
                _pair(world, index, found)
        index = world.shapes[index].next
