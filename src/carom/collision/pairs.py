"""The contact cache. Two shapes that may collide have a contact just when their proxies overlap."""

import math

from carom.collision.colors import release_color
from carom.collision.grid import search, take_out
from carom.collision.reports import set_touching
from carom.native.bits import exclude, include
from carom.native.kernel import inline, kernel
from carom.native.maths import sqrt
from carom.state.filters import filters_match
from carom.state.links import attach, detach, follow_joint, follow_link, own_end
from carom.state.records import DYNAMIC, NONE, STATIC, UNSOLVED, Contact, Shape
from carom.state.tuning import SLOP
from carom.state.world import State


@inline
def _are_joined(world: State, slot: int, other: int) -> bool:
    """Whether a joint keeps two bodies from colliding."""
    joints = world.joints
    if joints.listed and slot < len(joints.partners) and 0 < joints.partners[slot].count <= 4:
        known = joints.partners[slot]
        recent = (known.first == other) | (known.second == other)
        return recent | (known.third == other) | (known.fourth == other)
    index = world.bodies[slot].first_joint
    while index != NONE:
        joint, partner, index = follow_joint(world, index, slot)
        if partner == other and not joint.collide:
            return True
    return False


@inline
def may_pair(world: State, a: Shape, b: Shape) -> bool:
    if a.body == b.body or not filters_match(a, b):
        return False
    ours, theirs = (a.body, b.body) if world.bodies[a.body].kind == DYNAMIC else (b.body, a.body)
    if world.joints.count and _are_joined(world, ours, theirs):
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
def pair(world: State, first: int, second: int) -> None:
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
def contact_between(world: State, first: int, second: int) -> int:
    """The contact of two shapes, or NONE."""
    slot_a, slot_b = world.shapes[first].body, world.shapes[second].body
    # The ground's list may be very long.
    link = world.bodies[slot_a if world.bodies[slot_a].kind == DYNAMIC else slot_b].first_link
    while link != NONE:
        index = link >> 1
        contact, _, link = follow_link(world, link)
        a, b = contact.a.shape, contact.b.shape
        if ((a == first) & (b == second)) | ((a == second) & (b == first)):
            return index
    return NONE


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
            if shape.body == a and may_pair(world, world.shapes[index], shape):
                pair(world, index, found)
        index = world.shapes[index].next
