"""Lets stray particles rise or sink through a fluid of another density.

Buoyancy moves a blob, but a lone particle, or a film on a wall, is caged by its neighbours. So now
and then it swaps positions with one of them, if that lowers the heavier of the two.
"""

from carom.engine.state.fluids import FluidMaterial, Fluids
from carom.native.kernel import inline, kernel
from carom.native.machine import WIDTH
from carom.native.maths import dot, length

SWAP_RATE = 6.0
"""How many times a second each particle is tried for a swap."""
_GOLDEN = 0.6180339887498949  # the golden ratio spreads the particles' tries evenly through time


@inline
def _are_swappable(first: FluidMaterial, second: FluidMaterial) -> bool:
    same = first.category == second.category and first.mask == second.mask
    return same and first.group == second.group and first.spacing == second.spacing


@inline
def _swap_partner(fluids: Fluids, row: int) -> int:
    """The particle to swap with; itself if most of its neighbours are of its own density."""
    batch, partner = fluids.batches[row // WIDTH], fluids.sorted_particles[row].particle
    particle, best, like_majority = fluids.particles[partner], 0.0, 0
    for index in range(batch.start, batch.stop):
        neighbor = fluids.neighbors[index].indices[row % WIDTH]
        if neighbor == len(fluids.sorted_particles):
            break
        other = fluids.particles[fluids.sorted_particles[neighbor].particle]
        offset = other.position - particle.position
        like_majority += 1 if other.mass == particle.mass else -1
        fall = dot(offset, particle.external_accel) * (1 if particle.mass > other.mass else -1)
        steep = fall > max(best, particle.radius * length(particle.external_accel))
        material = fluids.materials[particle.fluid]
        alike = _are_swappable(material, fluids.materials[other.fluid])
        if steep and alike and other.mass != particle.mass and length(offset) < 3 * particle.radius:
            best, partner = fall, fluids.sorted_particles[neighbor].particle
    return partner if like_majority <= 0 else fluids.sorted_particles[row].particle


@kernel
def stratify(fluids: Fluids, time: float, span: float) -> None:
    for row in range(len(fluids.sorted_particles)):
        index = fluids.sorted_particles[row].particle
        if (index * _GOLDEN + time * SWAP_RATE) % 1.0 < span * SWAP_RATE:
            particle, other = fluids.particles[index], fluids.particles[_swap_partner(fluids, row)]
            particle.position, other.position = other.position, particle.position
            particle.pressure, other.pressure = other.pressure, particle.pressure
