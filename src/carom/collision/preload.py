"""Fetches what is about to be needed from memory. It changes nothing but the time taken.

Following one body's contacts waits for memory at every link. Following several bodies' at once
waits for all of them together.
"""

from carom.collision.scanning import preload_sheet
from carom.collision.sheet import is_open
from carom.native.kernel import kernel
from carom.native.prefetch import prefetch
from carom.state.links import follow_link
from carom.state.records import DYNAMIC, NONE
from carom.state.world import State

LARGE = 1500
"""With fewer bodies than this, everything is in the cache already."""


@kernel
def preload(world: State) -> None:
    """Fetch the shapes and contacts of the bodies in `world.cursors`, which this uses up."""
    cursors, count = world.cursors, 0
    for slot in cursors:
        prefetch(world.bodies[slot], 4)
    if is_open(world):
        preload_sheet(world)
    for slot in cursors:
        body = world.bodies[slot]
        prefetch(world.contacts[body.first_link >> 1], 3)
        prefetch(world.shapes[body.first_shape], 2)
        prefetch(world.proxies[body.first_shape], 1)
        cursors[count] = body.first_link
        count += (body.first_link != NONE) & (body.kind == DYNAMIC)
    while count > 0:
        left, count = count, 0
        for position in range(left):
            _, other, link = follow_link(world, cursors[position])
            prefetch(world.contacts[link >> 1], 3)
            prefetch(world.bodies[other.body], 3)
            cursors[count] = link
            count += link != NONE
    cursors.resize(0)
