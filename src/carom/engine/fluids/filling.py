"""Finds room for new particles."""

from carom.engine.fluids.boundaries import query_solid
from carom.engine.fluids.cells import fluids_interact, sort_particles
from carom.engine.fluids.neighbors import find_candidates, reserve_candidates
from carom.engine.state.world import State
from carom.native.kernel import optional_kernel
from carom.native.maths import length

MIN_SEPARATION = 0.9
"""A new particle is at least this many spacings from an old one."""


@optional_kernel
def remove_overlapping(world: State, first: int) -> None:
    """Remove the particles from row `first` on that overlap an older particle or a shape."""
    fluids = world.fluids
    sort_particles(fluids, 0.0)
    most = reserve_candidates(fluids)
    for row in range(len(fluids.sorted_particles)):
        index = fluids.sorted_particles[row].particle
        if index < first:
            continue
        particle = fluids.particles[index]
        taken = query_solid(world, particle)
        for candidate in range(find_candidates(fluids, row, most)):
            other = fluids.sorted_particles[fluids.neighbor_candidates[candidate]]
            if other.particle < first and fluids_interact(fluids, particle.fluid, other.fluid):
                radii = particle.radius + fluids.particles[other.particle].radius
                taken |= length(other.position - particle.position) < MIN_SEPARATION * radii
        if taken:
            particle.mass = 0.0
    kept = first
    for index in range(first, len(fluids.particles)):
        if fluids.particles[index].mass > 0:
            fluids.particles[kept] = fluids.particles[index]
            kept += 1
    fluids.particles.resize(kept)
