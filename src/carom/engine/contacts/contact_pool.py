"""The contact cache. Two shapes that may collide have a contact just when their proxies overlap."""

import math

from carom.engine.contacts.coloring import release_color
from carom.engine.contacts.events import set_touching
from carom.engine.contacts.materials import callbacks_of, mix_materials
from carom.engine.spatial.hash_grid import query_aabb, remove_proxy
from carom.engine.state.contact_control import HEARS_FIXED
from carom.engine.state.edges import attach, detach, edge_of, next_edge, next_joint
from carom.engine.state.filters import filters_match
from carom.engine.state.records import DYNAMIC, KINEMATIC, NONE, UNSOLVED, Contact, ShapeRow
from carom.engine.state.waking import wake
from carom.engine.state.world import State
from carom.native.bits import exclude, include
from carom.native.kernel import inline, kernel


@inline
def are_joined(world: State, slot: int, other: int) -> bool:
    """Whether a joint keeps two bodies from colliding."""
    joints = world.joints
    if (
        joints.active_is_valid
        and slot < len(joints.no_collide_cache)
        and 0 < joints.no_collide_cache[slot].count <= 4
    ):
        known = joints.no_collide_cache[slot]
        recent = (known.first == other) | (known.second == other)
        return recent | (known.third == other) | (known.fourth == other)
    index = world.bodies[slot].first_joint
    while index != NONE:
        joint, partner, index = next_joint(world, index, slot)
        if partner == other and not joint.collide:
            return True
    return False


@inline
def _hears_fixed(world: State, slot: int) -> bool:
    return world.bodies[slot].kind == KINEMATIC and callbacks_of(world, slot) & HEARS_FIXED != 0


@inline
def should_collide(world: State, a: ShapeRow, b: ShapeRow) -> bool:
    if a.body == b.body or not filters_match(a, b):
        return False
    ours, theirs = (a.body, b.body) if world.bodies[a.body].kind == DYNAMIC else (b.body, a.body)
    if world.joints.count and are_joined(world, ours, theirs):
        return False
    highest_kind = max(world.bodies[a.body].kind, world.bodies[b.body].kind)
    if highest_kind != KINEMATIC:
        return highest_kind == DYNAMIC
    return a.sensor or b.sensor or _hears_fixed(world, a.body) or _hears_fixed(world, b.body)


@kernel
def create_contact(world: State, first: int, second: int, by_edit: bool) -> None:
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
    contact.color, contact.a_is_fixed = UNSOLVED, body_a.kind != DYNAMIC
    contact.depenetrating, contact.recycle_drift = by_edit, math.inf
    contact.separation_bound = -math.inf
    mix_materials(world, contact)
    attach(world, 2 * index)
    attach(world, 2 * index + 1)
    if body_a.awake or body_b.awake:
        include(world.awake_contact_set, index)
        world.narrow.ccd_contacts.append(index)
        if contact.sensor:
            world.narrow.sensor_contacts.append(index)


@kernel
def destroy_contact(world: State, index: int) -> None:
    contact = world.contacts[index]
    if contact.touching:
        set_touching(world, contact, False, False)
    release_color(contact, world.bodies[contact.a.body], world.bodies[contact.b.body])
    detach(world, 2 * index)
    detach(world, 2 * index + 1)
    exclude(world.awake_contact_set, index)
    contact.b.body, contact.toi_generation, contact.sensor = NONE, 0, False
    world.free_contacts.append(index)


@kernel
def contact_between(world: State, first: int, second: int) -> int:
    """The contact of two shapes, or NONE."""
    slot_a, slot_b = world.shapes[first].body, world.shapes[second].body
    body_a, body_b = world.bodies[slot_a], world.bodies[slot_b]
    # The larger body's list may be very long.
    edge = body_a.first_edge if body_a.max_extent < body_b.max_extent else body_b.first_edge
    while edge != NONE:
        index = edge >> 1
        contact, _, edge = next_edge(world, edge)
        a, b = contact.a.shape, contact.b.shape
        if ((a == first) & (b == second)) | ((a == second) & (b == first)):
            return index
    return NONE


@kernel
def destroy_proxies(world: State, slot: int, shape_id: int) -> None:
    """Take one user's shape of a body, or all of them for NONE, out of the grid and the cache."""
    body = world.bodies[slot]
    edge = body.first_edge
    while edge != NONE:
        shape, contact = edge_of(world, edge).shape, edge >> 1
        _, _, edge = next_edge(world, edge)
        if shape_id == NONE or world.shapes[shape].shape_id == shape_id:
            destroy_contact(world, contact)
    index = body.first_shape
    while index != NONE:
        if shape_id == NONE or world.shapes[index].shape_id == shape_id:
            remove_proxy(world, index)
        index = world.shapes[index].next


@kernel
def refresh_contacts(world: State, a: int, b: int) -> None:
    """Renew the contacts between two bodies, as a joint between them has come or gone."""
    broad = world.broad
    edge = world.bodies[b].first_edge
    while edge != NONE:
        contact = edge >> 1
        _, other, edge = next_edge(world, edge)
        if other.body == a:
            destroy_contact(world, contact)
    index = world.bodies[b].first_shape if a != NONE else NONE
    while index != NONE and broad.proxies[index].in_grid:
        query_aabb(world, broad.proxies[index].low, broad.proxies[index].high)
        for found in broad.query_results:
            shape = world.shapes[found]
            if shape.body == a and should_collide(world, world.shapes[index], shape):
                create_contact(world, index, found, True)
        index = world.shapes[index].next


@kernel
def refresh_pairs(world: State, slot: int) -> None:
    """End and make a body's contacts, as what it may collide with has changed. The rest stay."""
    broad, edge = world.broad, world.bodies[slot].first_edge
    while edge != NONE:
        index = edge >> 1
        contact, _, edge = next_edge(world, edge)
        if not should_collide(world, world.shapes[contact.a.shape], world.shapes[contact.b.shape]):
            destroy_contact(world, index)
    index = world.bodies[slot].first_shape
    while index != NONE and broad.proxies[index].in_grid:
        query_aabb(world, broad.proxies[index].low, broad.proxies[index].high)
        for found in broad.query_results:
            wanted = should_collide(world, world.shapes[index], world.shapes[found])
            if wanted and contact_between(world, index, found) == NONE:
                wake(world, slot)
                create_contact(world, index, found, True)
        index = world.shapes[index].next
