"""Sorts the particles by the cell of an endless grid, whose cells share a ring of buckets."""

import math

from carom.engine.fluids.sph_kernel import REACH
from carom.engine.state.filters import may_collide
from carom.engine.state.fluids import (
    BoundarySum,
    FluidMaterial,
    Fluids,
    ParticleConstants,
    ParticleVelocity,
    SourceTerm,
    SplitPosition,
)
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.machine import WIDTH
from carom.native.maths import clamp, vmax, vmin

FAR_AWAY = 1e16
OVERHANG = 4
"""`starts` runs this far past the last bucket, so that three cells side by side are one range."""


@inline
def column(coordinate: float) -> int:
    return math.floor(clamp(coordinate, -1e12, 1e12))


@inline
def _wrap(fluids: Fluids, cell: int) -> int:
    """A cell's bucket. The number of buckets is a power of two."""
    return cell & (len(fluids.starts) - OVERHANG - 1)


@inline
def bucket_of(fluids: Fluids, point: Vec) -> int:
    cell = point / (REACH * fluids.max_spacing)
    return _wrap(fluids, column(cell.x) + column(cell.y) * fluids.stride)


@inline
def row_of_cells(fluids: Fluids, bucket: int, row: int) -> tuple[int, int]:
    """The beads in three cells side by side. Numbers past the last bead go round to the first."""
    first = _wrap(fluids, bucket + row * fluids.stride - 1)
    return fluids.starts[first], fluids.starts[first + 3]


@inline
def accepts(material: FluidMaterial, category: int, mask: int, group: int) -> bool:
    return may_collide(material.category, material.mask, material.group, category, mask, group)


@inline
def fluids_interact(fluids: Fluids, first: int, second: int) -> bool:
    """Whether two liquids feel each other."""
    other = fluids.materials[second]
    return first == second or accepts(
        fluids.materials[first], other.category, other.mask, other.group
    )


@inline
def set_place(place: SplitPosition, position: Vec) -> None:
    place.rough = position
    place.rest = position - place.rough


@kernel
def _count_buckets(fluids: Fluids, ahead: float) -> None:
    """Give each drop a bucket, and leave in `starts` where each bucket ends."""
    particles, starts = fluids.particles, fluids.starts
    low = high = particles[0].position
    fluids.max_spacing, fluids.mixed = 0.0, False
    for particle in particles:
        low, high = vmin(low, particle.position), vmax(high, particle.position)
        fluids.max_spacing = max(fluids.max_spacing, 2 * particle.radius)
        fluids.mixed |= particle.fluid != particles[0].fluid
    size = 64
    while size < 2 * len(particles):
        size *= 2
    # A row of cells spans the fluid if it can, but three rows must never share a bucket.
    fluids.stride = min(column((high.x - low.x) / (REACH * fluids.max_spacing)) + 8, size // 5) | 1
    starts.resize(size + OVERHANG)
    for bucket in range(size + OVERHANG):
        starts[bucket] = 0
    fluids.keys.resize(len(particles))
    for index in range(len(particles)):
        bucket = bucket_of(fluids, particles[index].position + particles[index].velocity * ahead)
        fluids.keys[index] = bucket
        starts[bucket] += 1
    for bucket in range(1, size):
        starts[bucket] += starts[bucket - 1]


@kernel
def sort_particles(fluids: Fluids, ahead: float) -> None:
    """Make a bead of each drop, in the order of where they will be after the time `ahead`."""
    _count_buckets(fluids, ahead)
    count = len(fluids.particles)
    padded = (count // WIDTH + 1) * WIDTH  # always a spare row, for links that lead nowhere
    fluids.sorted_particles.resize(count)
    fluids.predicted_positions.resize(count)
    fluids.split_positions.resize(padded)
    fluids.constants.resize(padded)
    fluids.velocities.resize(padded)
    fluids.source_terms.resize(padded)
    fluids.boundary_sums.resize(padded)
    for index in range(count - 1, -1, -1):
        drop, bucket = fluids.particles[index], fluids.keys[index]
        row = fluids.starts[bucket] - 1
        fluids.starts[bucket] = row
        particle, constants, motion = (
            fluids.sorted_particles[row],
            fluids.constants[row],
            fluids.velocities[row],
        )
        particle.position = particle.start = drop.position
        particle.particle, particle.fluid = index, drop.fluid
        fluids.predicted_positions[row] = drop.position + drop.velocity * ahead
        # Particles at one point would have no direction in which to part.
        scatter = Vec(index * 7919 % 1021 - 510.0, index * index % 1019 - 509.0)
        set_place(fluids.split_positions[row], drop.position + scatter * (1e-6 * drop.radius))
        constants.spacing, constants.volume = 2 * drop.radius, 4 * drop.radius * drop.radius
        constants.inverse_mass, constants.viscosity = (
            1 / drop.mass,
            fluids.materials[drop.fluid].viscosity,
        )
        motion.velocity, motion.push, motion.pressure = drop.velocity, 0.0, drop.pressure
        fluids.boundary_sums[row] = BoundarySum()
    size = len(fluids.starts) - OVERHANG
    for extra in range(OVERHANG):
        fluids.starts[size + extra] = count + fluids.starts[extra]

    # Spare lanes hold a particle too far away to be felt.
    for row in range(count, padded):
        set_place(fluids.split_positions[row], Vec(FAR_AWAY, FAR_AWAY))
        fluids.constants[row], fluids.velocities[row] = ParticleConstants(), ParticleVelocity()
        fluids.source_terms[row], fluids.boundary_sums[row] = SourceTerm(), BoundarySum()
        fluids.constants[row].spacing = fluids.max_spacing
