"""Finds room for new particles."""

from carom.native.kernel import optional_kernel
from carom.native.maths import length
from carom.particles.fluid.cells import mingle, sort_drops
from carom.particles.fluid.neighbors import pick_nearby, room_for_picks
from carom.particles.fluid.solids import is_in_solid
from carom.state.world import State

ELBOW_ROOM = 0.9
"""A new particle is at least this many spacings from an old one."""


@optional_kernel
def weed(world: State, first: int) -> None:
    """Remove those drops from row `first` on that have an older drop or a solid in their place."""
    fluids = world.fluids
    sort_drops(fluids, 0.0)
    most = room_for_picks(fluids)
    for row in range(len(fluids.beads)):
        index = fluids.beads[row].drop
        if index < first:
            continue
        drop = fluids.drops[index]
        taken = is_in_solid(world, drop)
        for pick in range(pick_nearby(fluids, row, most)):
            other = fluids.beads[fluids.picks[pick]]
            if other.drop < first and mingle(fluids, drop.fluid, other.fluid):
                room = ELBOW_ROOM * (drop.radius + fluids.drops[other.drop].radius)
                taken |= length(other.position - drop.position) < room
        if taken:
            drop.mass = 0.0
    kept = first
    for index in range(first, len(fluids.drops)):
        if fluids.drops[index].mass > 0:
            fluids.drops[kept] = fluids.drops[index]
            kept += 1
    fluids.drops.resize(kept)
