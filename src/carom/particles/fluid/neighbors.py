"""Lists each particle's neighbours, side by side with those of the others in its bundle."""

from carom.native.gather import gather
from carom.native.kernel import inline, kernel
from carom.native.machine import WIDTH
from carom.native.maths import dot
from carom.particles.fluid.cells import mingle, row_of_cells
from carom.particles.fluid.smoothing import REACH
from carom.state.fluids import Bead, Fluids

MOST_NEIGHBORS = 40
"""Three times the usual number. This bounds the work for particles crushed into one spot."""


@inline
def _are_parted(fluids: Fluids, first: Bead, second: Bead) -> bool:
    """Whether two particles are on opposite sides of a thin wall."""
    offset = second.position - first.position
    for index in range(first.near_start, first.near_stop):
        near = fluids.nears[index]
        if 0 < near.distance < -dot(near.normal, offset):
            for other_index in range(second.near_start, second.near_stop):
                other = fluids.nears[other_index]
                facing = dot(near.normal, other.normal) < -0.3
                if facing and 0 < other.distance < dot(other.normal, offset):
                    return True
    return False


@inline
def pick_nearby(fluids: Fluids, row: int, most: int) -> int:
    """List in `picks` the beads within the widest reach of one. Returns how many there are."""
    picks, guesses, total = fluids.picks, fluids.guesses, len(fluids.beads)
    here, bucket = guesses[row], fluids.keys[fluids.beads[row].drop]
    limit, count = (REACH * fluids.widest) ** 2, 0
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
    bead, kept = fluids.beads[row], 0
    for index in range(count):
        pick = fluids.picks[index]
        other, offset = fluids.beads[pick], fluids.guesses[pick] - fluids.guesses[row]
        reach = 0.5 * REACH * (fluids.traits[row].spacing + fluids.traits[pick].spacing)
        felt = dot(offset, offset) < reach * reach and mingle(fluids, bead.fluid, other.fluid)
        if felt and not _are_parted(fluids, bead, other):
            fluids.picks[kept] = pick
            kept += 1
    return kept


@inline
def room_for_picks(fluids: Fluids) -> int:
    """The most neighbours that a particle may have, which is more among finer ones."""
    finest = fluids.widest
    for liquid in fluids.liquids:
        if liquid.spacing > 0:
            finest = min(finest, liquid.spacing)
    most = int(MOST_NEIGHBORS * (fluids.widest / finest) ** 2)
    fluids.picks.resize(3 * most + 1)
    return most


@kernel
def link_neighbors(fluids: Fluids) -> None:
    links, total, most = fluids.links, len(fluids.beads), room_for_picks(fluids)
    links.resize(0)
    fluids.bundles.resize((total + WIDTH - 1) // WIDTH)
    for number in range(len(fluids.bundles)):
        bundle, start = fluids.bundles[number], len(links)
        for lane in range(WIDTH):
            bundle.own[lane] = row = number * WIDTH + lane
            if row >= total:
                continue
            bead, count = fluids.beads[row], pick_nearby(fluids, row, most)
            if fluids.mixed or bead.near_stop > bead.near_start:
                count = _sift(fluids, row, count)
            count = min(count, most)
            while len(links) < start + count:
                links.resize(len(links) + 1)
                for spare in range(WIDTH):
                    links[len(links) - 1].others[spare] = total
            for index in range(count):
                links[start + index].others[lane] = fluids.picks[index]
            fluids.needs[row].shift = fluids.drops[bead.drop].pull  # on its way into the lanes
        bundle.start, bundle.stop = start, len(links)
        bundle.pull = gather(fluids.needs, bundle.own).shift
        bundle.inverse_mass = gather(fluids.traits, bundle.own).inverse_mass
    fluids.weights.resize(len(links))
