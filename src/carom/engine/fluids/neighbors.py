"""Lists each particle's neighbours, side by side with those of the others in its batch."""

from carom.engine.fluids.cells import fluids_interact, row_of_cells
from carom.engine.fluids.sph_kernel import SUPPORT_RADIUS
from carom.engine.state.fluids import Fluids, SortedParticle
from carom.native.gather import gather
from carom.native.kernel import inline, kernel
from carom.native.machine import WIDTH
from carom.native.maths import dot

MAX_NEIGHBORS = 40
"""Three times the usual number. This bounds the work for particles crushed into one spot."""


@inline
def _is_wall_between(fluids: Fluids, first: SortedParticle, second: SortedParticle) -> bool:
    """Whether two particles are on opposite sides of a thin wall."""
    offset = second.position - first.position
    for index in range(first.contact_start, first.contact_stop):
        contact = fluids.boundary_contacts[index]
        if 0 < contact.distance < -dot(contact.normal, offset):
            for other_index in range(second.contact_start, second.contact_stop):
                other = fluids.boundary_contacts[other_index]
                facing = dot(contact.normal, other.normal) < -0.3
                if facing and 0 < other.distance < dot(other.normal, offset):
                    return True
    return False


@inline
def find_candidates(fluids: Fluids, row: int, most: int) -> int:
    """List in `neighbor_candidates` the particles within the widest kernel. Returns how many."""
    candidates = fluids.neighbor_candidates
    predicted = fluids.predicted_positions
    total = len(fluids.sorted_particles)
    here, bucket = predicted[row], fluids.keys[fluids.sorted_particles[row].particle]
    limit, count = (SUPPORT_RADIUS * fluids.max_spacing) ** 2, 0
    for line in range(-1, 2):
        start, stop = row_of_cells(fluids, bucket, line)
        for index in range(start, min(stop, start + most)):
            other = index if index < total else index - total
            offset = predicted[other] - here
            candidates[count] = other  # kept only if counted, which spares an unpredictable branch
            count += (dot(offset, offset) < limit) & (other != row)
    return count


@kernel
def _filter_candidates(fluids: Fluids, row: int, count: int) -> int:
    """Keep only the candidates that a particle interacts with. Returns how many."""
    particle, kept = fluids.sorted_particles[row], 0
    for index in range(count):
        candidate = fluids.neighbor_candidates[index]
        other = fluids.sorted_particles[candidate]
        offset = fluids.predicted_positions[candidate] - fluids.predicted_positions[row]
        spacings = fluids.constants[row].spacing + fluids.constants[candidate].spacing
        reach = 0.5 * SUPPORT_RADIUS * spacings
        near = dot(offset, offset) < reach * reach
        interacts = near and fluids_interact(fluids, particle.fluid, other.fluid)
        if interacts and not _is_wall_between(fluids, particle, other):
            fluids.neighbor_candidates[kept] = candidate
            kept += 1
    return kept


@inline
def reserve_candidates(fluids: Fluids) -> int:
    """Size the candidate list. Returns the most neighbours, which is more among finer ones."""
    finest = fluids.max_spacing
    for material in fluids.materials:
        if material.spacing > 0:
            finest = min(finest, material.spacing)
    most = int(MAX_NEIGHBORS * (fluids.max_spacing / finest) ** 2)
    fluids.neighbor_candidates.resize(3 * most + 1)
    return most


@kernel
def find_neighbors(fluids: Fluids) -> None:
    neighbors = fluids.neighbors
    total = len(fluids.sorted_particles)
    most = reserve_candidates(fluids)
    neighbors.resize(0)
    fluids.batches.resize((total + WIDTH - 1) // WIDTH)
    for number in range(len(fluids.batches)):
        batch, start = fluids.batches[number], len(neighbors)
        for lane in range(WIDTH):
            batch.indices[lane] = row = number * WIDTH + lane
            if row >= total:
                continue
            particle, count = fluids.sorted_particles[row], find_candidates(fluids, row, most)
            if fluids.mixed or particle.contact_stop > particle.contact_start:
                count = _filter_candidates(fluids, row, count)
            count = min(count, most)
            while len(neighbors) < start + count:
                neighbors.resize(len(neighbors) + 1)
                for spare in range(WIDTH):
                    neighbors[len(neighbors) - 1].indices[spare] = total
            for index in range(count):
                neighbors[start + index].indices[lane] = fluids.neighbor_candidates[index]
            # `shift` is free until `xsph`, so it carries the acceleration into the lanes.
            fluids.source_terms[row].shift = fluids.particles[particle.particle].external_accel
        batch.start, batch.stop = start, len(neighbors)
        batch.external_accel = gather(fluids.source_terms, batch.indices).shift
        batch.inverse_mass = gather(fluids.constants, batch.indices).inverse_mass
    fluids.weights.resize(len(neighbors))
