"""Sorts the contacts by body now and then, so that a pass over them goes through memory in order.

New contacts take whatever rows are free, which scatters those of a pile as it settles.
"""

from carom.engine.state.records import NONE
from carom.engine.state.world import State
from carom.native.bits import bitset_to_list, include
from carom.native.kernel import inline, kernel
from carom.native.prefetch import prefetch

INTERVAL = 32
"""In steps. A sort costs a quarter of a step."""
DISORDER = 0.03
"""The share of contacts out of order that is worth a sort."""
FEWEST = 4096
"""Fewer contacts than this stay in the cache in any order."""


@inline
def should_sort_contacts(world: State) -> bool:
    busy = len(world.contacts) > FEWEST and 2 * len(world.awake_bodies) > len(world.bodies)
    return busy and world.steps % INTERVAL == 0


@inline
def _count_by_body(world: State) -> int:
    """Leave each body's count in `sort_offsets`. Returns how many contacts are out of order."""
    counts, descents, last = world.narrow.sort_offsets, 0, NONE
    counts.resize(len(world.bodies))
    for slot in range(len(counts)):
        counts[slot] = 0
    for contact in world.contacts:
        if contact.b.body != NONE:
            counts[contact.b.body] += 1
            descents, last = descents + (contact.b.body < last), contact.b.body
    return descents


@inline
def _choose_rows(world: State) -> int:
    """Fill in `sort_remap`, with the free ones last. Returns the first of those."""
    narrow = world.narrow
    firsts, used = narrow.sort_offsets, NONE + 1
    for slot in range(len(firsts)):
        firsts[slot], used = used, used + firsts[slot]
    firsts[NONE] = used
    narrow.sort_remap.resize(0)
    narrow.sort_remap.append(NONE)
    for index in range(NONE + 1, len(world.contacts)):
        narrow.sort_remap.append(firsts[world.contacts[index].b.body])
        firsts[world.contacts[index].b.body] += 1
    return used


@inline
def _new_edge(world: State, edge: int) -> int:
    return 2 * world.narrow.sort_remap[edge >> 1] + (edge & 1)


@inline
def _relink(world: State) -> None:
    for body in world.bodies:
        body.first_edge = _new_edge(world, body.first_edge)
    for contact in world.contacts:
        for end in (contact.a, contact.b):
            if contact.b.body != NONE:
                end.next, end.previous = _new_edge(world, end.next), _new_edge(world, end.previous)
    bitset_to_list(world.awake_contact_set, world.awake_contacts)
    world.awake_contact_set.resize(0)
    for index in world.awake_contacts:
        include(world.awake_contact_set, world.narrow.sort_remap[index])


@kernel
def sort_contacts(world: State) -> None:
    contacts, rows = world.contacts, world.narrow.sort_remap
    if _count_by_body(world) < DISORDER * len(contacts):
        return
    used, spare = _choose_rows(world), len(contacts)
    contacts.add()  # to swap through
    _relink(world)
    for index in range(len(rows)):
        while rows[index] != index:
            row = rows[index]
            prefetch(contacts[rows[row]], 3)
            contacts[spare] = contacts[row]
            contacts[row] = contacts[index]
            contacts[index] = contacts[spare]
            rows[index], rows[row] = rows[row], row
    contacts.resize(used)
    world.free_contacts.resize(0)
