"""Sensors report what overlaps them when a step ends. Sweeps catch what crosses them meanwhile."""

from carom.engine.contacts.classify import manifold_at
from carom.engine.contacts.decisions import meet
from carom.engine.contacts.events import set_touching
from carom.engine.geometry.manifold import Manifold
from carom.engine.state.tuning import TOUCH
from carom.engine.state.world import State
from carom.native.kernel import kernel


@kernel
def update_sensor(world: State, index: int, time: float, reach: float) -> None:
    """Begin a sensor's touch if it is within `reach`, or end it if it has clearly parted."""
    contact, manifold, parted = world.contacts[index], Manifold(), TOUCH * world.units_per_meter
    manifold_at(manifold, world, contact, time, parted)
    if manifold.point1.separation > parted:
        if contact.touching:
            set_touching(world, contact, False, False)
    elif manifold.point1.separation <= reach and not contact.touching:
        if world.shapes[contact.a.shape].sensor or world.shapes[contact.b.shape].sensor:
            set_touching(world, contact, True, True)
        else:  # a kinematic body meets another, or a static one
            meet(world, index, manifold, time)
