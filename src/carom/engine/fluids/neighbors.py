"""Lists each particle's neighbours, side by side with those of the others in its bundle."""

from carom.engine.fluids.cells import fluids_interact, row_of_cells
from carom.engine.fluids.sph_kernel import REACH
from carom.engine.state.fluids import Fluids, SortedParticle
from carom.native.gather import gather
from carom.native.kernel import inline, kernel
from carom.native.machine import WIDTH
from carom.native.maths import dot

MOST_NEIGHBORS = 40
"""Three times the usual number. This bounds the work for particles crushed into one spot."""


@inline
def _are_parted(fluids: Fluids, first: SortedParticle, second: SortedParticle) -> bool:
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
def pick_nearby(fluids: Fluids, row: int, most: int) -> int:
    """List in `picks` the beads within the widest reach of one. Returns how many there are."""
    picks, guesses, total = (
        fluids.neighbor_candidates,
        fluids.predicted_positions,
        len(fluids.sorted_particles),
    )
    here, bucket = guesses[row], fluids.keys[fluids.sorted_particles[row].particle]
    limit, count = (REACH * fluids.max_spacing) ** 2, 0
    for line in range(-1, 2):
        start, stop = row_of_cells(fluids, bucket, line)
        for index in range(start, min(stop, start + most)):
            other = index if index < total else index - total
            offset = guesses[other] - here
            picks[count] = other  # kept only if counted, which spares an unpredictable branch
            count += (dot(offset, offset) < limit) & (other != row)
    return count


@kernel
def _sift(fluids: Fluids, row: int, count: int) -> int:
    """Keep only the picks that a bead really feels."""
    particle, kept = fluids.sorted_particles[row], 0
    for index in range(count):
        pick = fluids.neighbor_candidates[index]
        other, offset = (
            fluids.sorted_particles[pick],
            fluids.predicted_positions[pick] - fluids.predicted_positions[row],
        )
        reach = 0.5 * REACH * (fluids.constants[row].spacing + fluids.constants[pick].spacing)
        felt = dot(offset, offset) < reach * reach and fluids_interact(
            fluids, particle.fluid, other.fluid
        )
        if felt and not _are_parted(fluids, particle, other):
            fluids.neighbor_candidates[kept] = pick
            kept += 1
    return kept


@inline
def room_for_picks(fluids: Fluids) -> int:
    """The most neighbours that a particle may have, which is more among finer ones."""
    finest = fluids.max_spacing
    for material in fluids.materials:
        if material.spacing > 0:
            finest = min(finest, material.spacing)
    most = int(MOST_NEIGHBORS * (fluids.max_spacing / finest) ** 2)
    fluids.neighbor_candidates.resize(3 * most + 1)
    return most


@kernel
def link_neighbors(fluids: Fluids) -> None:
    links, total, most = fluids.neighbors, len(fluids.sorted_particles), room_for_picks(fluids)
    links.resize(0)
    fluids.batches.resize((total + WIDTH - 1) // WIDTH)
    for number in range(len(fluids.batches)):
        batch, start = fluids.batches[number], len(links)
        for lane in range(WIDTH):
            batch.own[lane] = row = number * WIDTH + lane
            if row >= total:
                continue
            particle, count = fluids.sorted_particles[row], pick_nearby(fluids, row, most)
            if fluids.mixed or particle.contact_stop > particle.contact_start:
                count = _sift(fluids, row, count)
            count = min(count, most)
            while len(links) < start + count:
                links.resize(len(links) + 1)
                for spare in range(WIDTH):
                    links[len(links) - 1].others[spare] = total
            for index in range(count):
                links[start + index].others[lane] = fluids.neighbor_candidates[index]
            fluids.source_terms[row].shift = fluids.particles[
                particle.particle
            ].external_accel  # on its way into the lanes
        batch.start, batch.stop = start, len(links)
        batch.external_accel = gather(fluids.source_terms, batch.own).shift
        batch.inverse_mass = gather(fluids.constants, batch.own).inverse_mass
    fluids.weights.resize(len(links))
