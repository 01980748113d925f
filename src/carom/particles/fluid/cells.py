"""Sorts the particles by the cell of an endless grid, whose cells share a ring of buckets."""

import math

from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.machine import WIDTH
from carom.native.maths import clamp, highest, lowest
from carom.particles.fluid.smoothing import REACH
from carom.state.filters import may_collide
from carom.state.fluids import Fluids, Liquid, Motion, Need, Place, Rim, Trait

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
    cell = point / (REACH * fluids.widest)
    return _wrap(fluids, column(cell.x) + column(cell.y) * fluids.stride)


@inline
def row_of_cells(fluids: Fluids, bucket: int, row: int) -> tuple[int, int]:
    """The beads in three cells side by side. Numbers past the last bead go round to the first."""
    first = _wrap(fluids, bucket + row * fluids.stride - 1)
    return fluids.starts[first], fluids.starts[first + 3]


@inline
def accepts(liquid: Liquid, category: int, mask: int, group: int) -> bool:
    return may_collide(liquid.category, liquid.mask, liquid.group, category, mask, group)


@inline
def mingle(fluids: Fluids, first: int, second: int) -> bool:
    """Whether two liquids feel each other."""
    other = fluids.liquids[second]
    return first == second or accepts(
        fluids.liquids[first], other.category, other.mask, other.group
    )


@inline
def set_place(place: Place, position: Vec) -> None:
    place.rough = position
    place.rest = position - place.rough


@kernel
def _count_buckets(fluids: Fluids, ahead: float) -> None:
    """Give each drop a bucket, and leave in `starts` where each bucket ends."""
    drops, starts = fluids.drops, fluids.starts
    low = high = drops[0].position
    fluids.widest, fluids.mixed = 0.0, False
    for drop in drops:
        low, high = lowest(low, drop.position), highest(high, drop.position)
        fluids.widest = max(fluids.widest, 2 * drop.radius)
        fluids.mixed |= drop.fluid != drops[0].fluid
    size = 64
    while size < 2 * len(drops):
        size *= 2
    # A row of cells spans the fluid if it can, but three rows must never share a bucket.
    fluids.stride = min(column((high.x - low.x) / (REACH * fluids.widest)) + 8, size // 5) | 1
    starts.resize(size + OVERHANG)
    for bucket in range(size + OVERHANG):
        starts[bucket] = 0
    fluids.keys.resize(len(drops))
    for index in range(len(drops)):
        bucket = bucket_of(fluids, drops[index].position + drops[index].velocity * ahead)
        fluids.keys[index] = bucket
        starts[bucket] += 1
    for bucket in range(1, size):
        starts[bucket] += starts[bucket - 1]


@kernel
def sort_drops(fluids: Fluids, ahead: float) -> None:
    """Make a bead of each drop, in the order of where they will be after the time `ahead`."""
    _count_buckets(fluids, ahead)
    count = len(fluids.drops)
    padded = (count // WIDTH + 1) * WIDTH  # always a spare row, for links that lead nowhere
    fluids.beads.resize(count)
    fluids.guesses.resize(count)
    fluids.places.resize(padded)
    fluids.traits.resize(padded)
    fluids.motions.resize(padded)
    fluids.needs.resize(padded)
    fluids.rims.resize(padded)
    for index in range(count - 1, -1, -1):
        drop, bucket = fluids.drops[index], fluids.keys[index]
        row = fluids.starts[bucket] - 1
        fluids.starts[bucket] = row
        bead, trait, motion = fluids.beads[row], fluids.traits[row], fluids.motions[row]
        bead.position = bead.start = drop.position
        bead.drop, bead.fluid = index, drop.fluid
        fluids.guesses[row] = drop.position + drop.velocity * ahead
        # Particles at one point would have no direction in which to part.
        scatter = Vec(index * 7919 % 1021 - 510.0, index * index % 1019 - 509.0)
        set_place(fluids.places[row], drop.position + scatter * (1e-6 * drop.radius))
        trait.spacing, trait.volume = 2 * drop.radius, 4 * drop.radius * drop.radius
        trait.inverse_mass, trait.viscosity = 1 / drop.mass, fluids.liquids[drop.fluid].viscosity
        motion.velocity, motion.push, motion.pressure = drop.velocity, 0.0, drop.pressure
        fluids.rims[row] = Rim()
    size = len(fluids.starts) - OVERHANG
    for extra in range(OVERHANG):
        fluids.starts[size + extra] = count + fluids.starts[extra]

    # Spare lanes hold a particle too far away to be felt.
    for row in range(count, padded):
        set_place(fluids.places[row], Vec(FAR_AWAY, FAR_AWAY))
        fluids.traits[row], fluids.motions[row] = Trait(), Motion()
        fluids.needs[row], fluids.rims[row] = Need(), Rim()
        fluids.traits[row].spacing = fluids.widest
