"""Changing a body's shapes or their filters in play, without ending the touches that last."""

import math

from carom.engine.contacts.classify import manifold_at
from carom.engine.contacts.contact_pool import destroy_contact, refresh_pairs
from carom.engine.contacts.decisions import give_answer
from carom.engine.geometry.manifold import Manifold
from carom.engine.spatial.hash_grid import remove_proxy
from carom.engine.state.edges import edge_of, next_edge
from carom.engine.state.records import NONE, Contact, ShapeRow
from carom.engine.state.slots import free_shapes
from carom.engine.state.tuning import SLOP, TOUCH
from carom.engine.state.waking import wake_neighbors
from carom.engine.state.world import State
from carom.native.kernel import inline, kernel

REMOVED = -1
"""The `shape_id` of pieces that are about to be freed."""


@kernel
def list_pieces(world: State, slot: int, shape_id: int) -> None:
    """Put a shape's pieces in `world.io.new_shapes`, in the order of its body's list."""
    world.io.new_shapes.resize(0)
    index = world.bodies[slot].first_shape
    while index != NONE:
        world.io.new_shapes.append_if(index, world.shapes[index].shape_id == shape_id)
        index = world.shapes[index].next


@kernel
def remove_pieces(world: State, slot: int) -> None:
    """Take from a body the pieces in `world.io.new_shapes`."""
    wake_neighbors(world, slot)
    for index in world.io.new_shapes:
        remove_proxy(world, index)
    edge = world.bodies[slot].first_edge
    while edge != NONE:
        piece, index = edge_of(world, edge).shape, edge >> 1
        _, _, edge = next_edge(world, edge)
        if not world.broad.proxies[piece].in_grid:
            destroy_contact(world, index)
    for index in world.io.new_shapes:
        world.shapes[index].shape_id = REMOVED
    free_shapes(world, slot, REMOVED)


@inline
def _restore_answer(
    world: State, contact: Contact, slot: int, old_id: int, other: ShapeRow
) -> None:
    ours_is_a = contact.a.body == slot
    id_a, id_b = (old_id, other.shape_id) if ours_is_a else (other.shape_id, old_id)
    for ended in world.control.ended:
        same_bodies = ended.a == contact.a.body and ended.b == contact.b.body
        if same_bodies and ended.shape_id_a == id_a and ended.shape_id_b == id_b:
            give_answer(world, contact, ended.answer)


@kernel
def resume_touch(world: State, slot: int, old_id: int, new_id: int, piece: int) -> bool:
    """Have a new shape take over an old one's touch with a piece's shape, if it is near enough."""
    partner, found, resumed = world.shapes[piece], Manifold(), False
    edge = world.bodies[partner.body].first_edge
    while edge != NONE:
        theirs = world.shapes[edge_of(world, edge).shape]
        contact, ours, edge = next_edge(world, edge)
        is_new = ours.body == slot and world.shapes[ours.shape].shape_id == new_id
        if is_new and theirs.shape_id == partner.shape_id:
            manifold_at(found, world, contact, 0.0, math.inf)
            if (
                found.point1.separation
                <= (TOUCH if contact.sensor else SLOP) * world.units_per_meter
            ):
                _restore_answer(world, contact, slot, old_id, partner)
                contact.touching = resumed = True
    return resumed


@kernel
def set_filter(world: State, slot: int, category: int, mask: int, group: int) -> None:
    """Give it to all of a body's pieces, and list those in `world.io.new_shapes`."""
    world.io.new_shapes.resize(0)
    index = world.bodies[slot].first_shape
    while index != NONE:
        shape = world.shapes[index]
        shape.category, shape.mask, shape.group = category, mask, group
        world.io.new_shapes.append(index)
        index = shape.next
    wake_neighbors(world, slot)
    refresh_pairs(world, slot)
