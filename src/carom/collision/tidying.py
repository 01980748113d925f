"""Sorts the contacts by body now and then, so that a pass over them goes through memory in order.

New contacts take whatever rows are free, which scatters those of a pile as it settles.
"""

from carom.native.bits import include, list_members
from carom.native.kernel import inline, kernel
from carom.native.prefetch import prefetch
from carom.state.records import NONE
from carom.state.world import State

INTERVAL = 32
"""In steps. A sort costs a quarter of a step."""
DISORDER = 0.03
"""The share of contacts out of order that is worth a sort."""
FEWEST = 4096
"""Fewer contacts than this stay in the cache in any order."""


@inline
def is_time_to_tidy(world: State) -> bool:
    busy = len(world.contacts) > FEWEST and 2 * len(world.awake) > len(world.bodies)
    return busy and world.steps % INTERVAL == 0


@inline
def _count_by_body(world: State) -> int:
    """Leave each body's count in `first_rows`. Returns how many contacts are out of order."""
    counts, descents, last = world.first_rows, 0, NONE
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
    """Fill in `new_rows`, with the free ones last. Returns the first of those."""
    firsts, used = world.first_rows, NONE + 1
    for slot in range(len(firsts)):
        firsts[slot], used = used, used + firsts[slot]
    firsts[NONE] = used
    world.new_rows.resize(0)
    world.new_rows.append(NONE)
    for index in range(NONE + 1, len(world.contacts)):
        world.new_rows.append(firsts[world.contacts[index].b.body])
        firsts[world.contacts[index].b.body] += 1
    return used


@inline
def _new_link(world: State, link: int) -> int:
    return 2 * world.new_rows[link >> 1] + (link & 1)


@inline
def _relink(world: State) -> None:
    for body in world.bodies:
        body.first_link = _new_link(world, body.first_link)
    for contact in world.contacts:
        for end in (contact.a, contact.b):
            if contact.b.body != NONE:
                end.next, end.previous = _new_link(world, end.next), _new_link(world, end.previous)
    list_members(world.live_set, world.live)
    world.live_set.resize(0)
    for index in world.live:
        include(world.live_set, world.new_rows[index])


@kernel
def tidy_contacts(world: State) -> None:
    contacts, rows = world.contacts, world.new_rows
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
