"""Sorts the contacts by body now and then, so that a pass over them goes through memory in order.

New contacts take whatever rows are free, which scatters those of a pile as it settles.
"""

from carom.native.bits import include, list_members
from carom.native.kernel import inline, kernel
from carom.native.table import prefetch
from carom.state.records import NONE
from carom.state.world import State

INTERVAL = 32
"""In steps. A sort costs a quarter of a step."""
FEWEST = 4096
"""Fewer contacts than this stay in the cache in any order."""


@inline
def is_time_to_tidy(world: State) -> bool:
    busy = len(world.contacts) > FEWEST and 2 * len(world.awake) > len(world.bodies)
    return busy and world.steps % INTERVAL == 0


@inline
def _relinked(world: State, link: int) -> int:
    return 2 * world.cursors[link >> 1] + (link & 1)


@kernel
def tidy_contacts(world: State) -> None:
    contacts, starts, rows = world.contacts, world.sizes, world.cursors
    world.plan.resize(0)  # which `sizes` is a part of
    starts.resize(len(world.bodies))
    for slot in range(len(starts)):
        starts[slot] = 0
    strays = last = 0
    for contact in contacts:
        if contact.b.body != NONE:
            starts[contact.b.body] += 1
            strays, last = strays + (contact.b.body < last), contact.b.body
    if 32 * strays < len(contacts):
        return

    used = NONE + 1
    for slot in range(len(starts)):
        starts[slot], used = used, used + starts[slot]
    starts[NONE] = used  # free rows go last
    rows.append(NONE)
    for index in range(NONE + 1, len(contacts)):
        rows.append(starts[contacts[index].b.body])
        starts[contacts[index].b.body] += 1

    for body in world.bodies:
        body.first_link = _relinked(world, body.first_link)
    for contact in contacts:
        for end in (contact.a, contact.b):
            if contact.b.body != NONE:
                end.next, end.previous = _relinked(world, end.next), _relinked(world, end.previous)
    list_members(world.live_set, world.live)
    world.live_set.resize(0)
    for index in world.live:
        include(world.live_set, rows[index])

    contacts.add()  # to swap through
    spare = len(contacts) - 1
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
    rows.resize(0)
