"""Lets stray particles rise or sink through a fluid of another density.

Buoyancy moves a blob, but a lone particle, or a film on a wall, is caged by its neighbours. So now
and then it trades places with one of them, if that lowers the heavier of the two.
"""

from carom.native.kernel import inline, kernel
from carom.native.machine import WIDTH
from carom.native.maths import dot, length
from carom.state.fluids import Fluids, Liquid

TRADES = 6.0
"""The chances that a particle has in a second."""
_GOLDEN = 0.6180339887498949  # spreads the particles' turns evenly through time


@inline
def _fit_the_same_places(first: Liquid, second: Liquid) -> bool:
    same = first.category == second.category and first.mask == second.mask
    return same and first.group == second.group and first.spacing == second.spacing


@inline
def _best_trade(fluids: Fluids, row: int) -> int:
    """The drop that a bead should trade places with; its own if it is among its own kind."""
    bundle, partner = fluids.bundles[row // WIDTH], fluids.beads[row].drop
    drop, best, kinship = fluids.drops[partner], 0.0, 0
    for index in range(bundle.start, bundle.stop):
        neighbor = fluids.links[index].others[row % WIDTH]
        if neighbor == len(fluids.beads):
            break
        other = fluids.drops[fluids.beads[neighbor].drop]
        offset = other.position - drop.position
        kinship += 1 if other.mass == drop.mass else -1
        fall = dot(offset, drop.pull) * (1 if drop.mass > other.mass else -1)
        steep = fall > max(best, drop.radius * length(drop.pull))
        alike = _fit_the_same_places(fluids.liquids[drop.fluid], fluids.liquids[other.fluid])
        if steep and alike and other.mass != drop.mass and length(offset) < 3 * drop.radius:
            best, partner = fall, fluids.beads[neighbor].drop
    return partner if kinship <= 0 else fluids.beads[row].drop


@kernel
def trade_places(fluids: Fluids, time: float, span: float) -> None:
    for row in range(len(fluids.beads)):
        index = fluids.beads[row].drop
        if (index * _GOLDEN + time * TRADES) % 1.0 < span * TRADES:
            drop, other = fluids.drops[index], fluids.drops[_best_trade(fluids, row)]
            drop.position, other.position = other.position, drop.position
            drop.pressure, other.pressure = other.pressure, drop.pressure
