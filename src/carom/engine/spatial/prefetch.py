"""Fetches what is about to be needed from memory. It changes nothing but the time taken.

Following one body's contacts waits for memory at every link. Following several bodies' at once
waits for all of them together.
"""

from carom.engine.spatial.hash_grid import is_sorted_grid_active
from carom.engine.spatial.sorted_grid_pairs import prefetch_sorted_grid
from carom.engine.state.edges import next_edge
from carom.engine.state.records import DYNAMIC, NONE
from carom.engine.state.world import State
from carom.native.kernel import kernel
from carom.native.prefetch import prefetch

LARGE = 1500
"""With fewer bodies than this, everything is in the cache already."""


@kernel
def prefetch_bodies(world: State) -> None:
    """Fetch the shapes and contacts of the bodies in the prefetch queue, and empty it."""
    queue, count = world.broad.prefetch_queue, 0
    for slot in queue:
        prefetch(world.bodies[slot], 4)
    if is_sorted_grid_active(world):
        prefetch_sorted_grid(world)
    for slot in queue:
        body = world.bodies[slot]
        prefetch(world.contacts[body.first_edge >> 1], 3)
        prefetch(world.shapes[body.first_shape], 2)
        prefetch(world.broad.proxies[body.first_shape], 1)
        queue[count] = body.first_edge
        count += (body.first_edge != NONE) & (body.kind == DYNAMIC)
    while count > 0:
        left, count = count, 0
        for position in range(left):
            _, other, edge = next_edge(world, queue[position])
            prefetch(world.contacts[edge >> 1], 3)
            prefetch(world.bodies[other.body], 3)
            queue[count] = edge
            count += edge != NONE
    queue.resize(0)
