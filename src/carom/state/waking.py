"""Waking bodies, and with them their contacts."""

import math

from carom.native.bits import contains, include
from carom.native.kernel import inline, kernel
from carom.state.links import follow_joint, follow_link
from carom.state.paths import pace_out
from carom.state.records import KINEMATIC, NONE, Contact
from carom.state.world import State


@inline
def renew(contact: Contact) -> None:
    """Forget what the last step's impacts noted."""
    contact.depth = 0.0
    contact.impacts = contact.stamp = 0


@kernel
def wake(world: State, slot: int) -> None:
    """Wake a body and the island that it sleeps in, and start its wait for sleep afresh."""
    body = world.bodies[slot]
    body.rest_time, body.rest_steps = 0.0, 0
    while body.kind >= KINEMATIC and not body.awake:
        body.awake, body.rest_time, body.rest_steps = True, 0.0, 0
        include(world.awake_set, slot)
        world.joints.listed &= body.first_joint == NONE
        world.awake.append(slot)
        link = body.first_link
        while link != NONE:
            index = link >> 1
            contact, _, link = follow_link(world, link)
            if not contains(world.live_set, index):
                include(world.live_set, index)
                world.live.append(index)
                renew(contact)
                contact.wear = math.inf
        slot, body.next_asleep = body.next_asleep, NONE
        body = world.bodies[slot]


@kernel
def rouse(world: State, slot: int) -> None:
    """Wake an island after the paths have been laid, in time for the solver."""
    start = len(world.awake)
    wake(world, slot)
    for position in range(start, len(world.awake)):
        body = world.bodies[world.awake[position]]
        body.acceleration, body.spin_rate = body.pull, body.spin_pull
        pace_out(body, world.dt)


@kernel
def wake_neighbors(world: State, slot: int) -> None:
    """Wake a body and all that is near it or joined to it."""
    wake(world, slot)
    link = world.bodies[slot].first_link
    while link != NONE:
        contact, other, link = follow_link(world, link)
        contact.wear = math.inf  # it may have been moved or reshaped
        if not world.bodies[other.body].awake:
            wake(world, other.body)
    index = world.bodies[slot].first_joint
    world.joints.listed &= index == NONE
    while index != NONE:
        _, partner, index = follow_joint(world, index, slot)
        wake(world, partner)
