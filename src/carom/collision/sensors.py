"""Sensors report what overlaps them when a step ends. Sweeps catch what crosses them meanwhile."""

from carom.collision.meeting import manifold_at
from carom.collision.reports import set_touching
from carom.geometry.manifold import Manifold
from carom.native.kernel import kernel
from carom.state.tuning import TOUCH
from carom.state.world import State


@kernel
def sense(world: State, index: int, time: float, reach: float) -> None:
    """Begin a sensor's touch if it is within `reach`, or end it if it has clearly parted."""
    contact, manifold, parted = world.contacts[index], Manifold(), TOUCH * world.unit
    manifold_at(manifold, world, contact, time, parted)
    if manifold.first.separation > parted:
        if contact.touching:
            set_touching(world, contact, False, False)
    elif manifold.first.separation <= reach and not contact.touching:
        set_touching(world, contact, True, True)
