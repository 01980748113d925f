"""Counting sort of the particles into a spatial hash: an endless grid on a ring of buckets."""

import math

from carom.engine.fluids.sph_kernel import SUPPORT_RADIUS
from carom.engine.state.filters import may_collide
from carom.engine.state.fluids import (
    BoundarySum,
    FluidMaterial,
    Fluids,
    PackingStress,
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
"""Where the particles of spare lanes are: beyond any real particle's neighbourhood."""
WRAP_PADDING = 4
"""`starts` runs this far past the last bucket, so that three cells side by side are one range."""


@inline
def column(coordinate: float) -> int:
    return math.floor(clamp(coordinate, -1e12, 1e12))


@inline
def _wrap(fluids: Fluids, cell: int) -> int:
    """A cell's bucket. The number of buckets is a power of two."""
    return cell & (len(fluids.starts) - WRAP_PADDING - 1)


@inline
def bucket_of(fluids: Fluids, point: Vec) -> int:
    cell = point / (SUPPORT_RADIUS * fluids.max_spacing)
    return _wrap(fluids, column(cell.x) + column(cell.y) * fluids.stride)


@inline
def row_of_cells(fluids: Fluids, bucket: int, row: int) -> tuple[int, int]:
    """The particles in three cells side by side. Rows past the last wrap round to the first."""
    first = _wrap(fluids, bucket + row * fluids.stride - 1)
    return fluids.starts[first], fluids.starts[first + 3]


@inline
def accepts(material: FluidMaterial, category: int, mask: int, group: int) -> bool:
    return may_collide(material.category, material.mask, material.group, category, mask, group)


@inline
def fluids_interact(fluids: Fluids, first: int, second: int) -> bool:
    """Whether the particles of two materials collide."""
    own, other = fluids.materials[first], fluids.materials[second]
    return first == second or accepts(own, other.category, other.mask, other.group)


@inline
def set_position(split: SplitPosition, position: Vec) -> None:
    split.hi = position
    split.lo = position - split.hi


@kernel
def _count_buckets(fluids: Fluids, ahead: float) -> None:
    """Give each particle a bucket, and leave in `starts` where each bucket ends."""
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
    columns = column((high.x - low.x) / (SUPPORT_RADIUS * fluids.max_spacing))
    fluids.stride = min(columns + 8, size // 5) | 1
    starts.resize(size + WRAP_PADDING)
    for bucket in range(size + WRAP_PADDING):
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
    """Fill in `sorted_particles`, in the order of where they will be after the time `ahead`."""
    _count_buckets(fluids, ahead)
    count = len(fluids.particles)
    padded = (count // WIDTH + 1) * WIDTH  # always a spare row, for unused neighbour slots
    fluids.sorted_particles.resize(count)
    fluids.predicted_positions.resize(count)
    fluids.split_positions.resize(padded)
    fluids.constants.resize(padded)
    fluids.velocities.resize(padded)
    fluids.source_terms.resize(padded)
    fluids.packing_stresses.resize(padded)
    fluids.boundary_sums.resize(padded)
    for index in range(count - 1, -1, -1):
        stored, bucket = fluids.particles[index], fluids.keys[index]
        row = fluids.starts[bucket] - 1
        fluids.starts[bucket] = row
        particle = fluids.sorted_particles[row]
        constants = fluids.constants[row]
        motion = fluids.velocities[row]
        particle.position = particle.start = stored.position
        particle.particle, particle.fluid = index, stored.fluid
        fluids.predicted_positions[row] = stored.position + stored.velocity * ahead
        # Particles at one point would have no direction in which to part.
        jitter = Vec(index * 7919 % 1021 - 510.0, index * index % 1019 - 509.0)
        set_position(fluids.split_positions[row], stored.position + jitter * (1e-6 * stored.radius))
        constants.spacing, constants.volume = 2 * stored.radius, 4 * stored.radius * stored.radius
        constants.inverse_mass = 1 / stored.mass
        constants.viscosity = fluids.materials[stored.fluid].viscosity
        motion.velocity = stored.velocity
        motion.delta_pressure = 0.0
        motion.pressure = stored.pressure
        fluids.boundary_sums[row] = BoundarySum()
    size = len(fluids.starts) - WRAP_PADDING
    for extra in range(WRAP_PADDING):
        fluids.starts[size + extra] = count + fluids.starts[extra]

    # Spare lanes hold a particle too far away to interact.
    for row in range(count, padded):
        set_position(fluids.split_positions[row], Vec(FAR_AWAY, FAR_AWAY))
        fluids.constants[row], fluids.velocities[row] = ParticleConstants(), ParticleVelocity()
        fluids.source_terms[row], fluids.boundary_sums[row] = SourceTerm(), BoundarySum()
        fluids.packing_stresses[row] = PackingStress()
        fluids.constants[row].spacing = fluids.max_spacing
