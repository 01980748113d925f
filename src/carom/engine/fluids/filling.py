"""Finds room for new particles."""

from carom.engine.fluids.boundaries import is_in_solid
from carom.engine.fluids.cells import fluids_interact, sort_particles
from carom.engine.fluids.neighbors import pick_nearby, room_for_picks
from carom.engine.state.world import State
from carom.native.kernel import optional_kernel
from carom.native.maths import length

ELBOW_ROOM = 0.9
"""A new particle is at least this many spacings from an old one."""


@optional_kernel
def remove_overlapping(world: State, first: int) -> None:
    """Remove those drops from row `first` on that have an older drop or a solid in their place."""
    fluids = world.fluids
    sort_particles(fluids, 0.0)
    most = room_for_picks(fluids)
    for row in range(len(fluids.sorted_particles)):
        index = fluids.sorted_particles[row].particle
        if index < first:
            continue
        particle = fluids.particles[index]
        taken = is_in_solid(world, particle)
        for pick in range(pick_nearby(fluids, row, most)):
            other = fluids.sorted_particles[fluids.neighbor_candidates[pick]]
            if other.particle < first and fluids_interact(fluids, particle.fluid, other.fluid):
                room = ELBOW_ROOM * (particle.radius + fluids.particles[other.particle].radius)
                taken |= length(other.position - particle.position) < room
        if taken:
            particle.mass = 0.0
    kept = first
    for index in range(first, len(fluids.particles)):
        if fluids.particles[index].mass > 0:
            fluids.particles[kept] = fluids.particles[index]
            kept += 1
    fluids.particles.resize(kept)
