"""Waking bodies, and with them their contacts."""

import math

from carom.engine.state.edges import next_edge, next_joint
from carom.engine.state.records import KINEMATIC, NONE, Contact
from carom.engine.state.trajectory import update_motion_bound
from carom.engine.state.world import State
from carom.native.bits import contains, include
from carom.native.kernel import inline, kernel


@inline
def reset_toi_state(contact: Contact) -> None:
    """Forget what the last step's impacts noted."""
    contact.toi_target_depth = 0.0
    contact.impacts = contact.toi_generation = 0


@inline
def mark_as_placed(contact: Contact) -> None:
    """Whatever overlap is measured next was not pressed in by a load."""
    contact.depenetrating, contact.recycle_drift = True, math.inf
    contact.allowed_overlap = contact.point1.separation = 0.0


@kernel
def wake(world: State, slot: int) -> None:
    """Wake a body and the island that it sleeps in, and start its wait for sleep afresh."""
    body = world.bodies[slot]
    body.sleep_time, body.sleep_steps = 0.0, 0
    while body.kind >= KINEMATIC and not body.awake:
        body.awake, body.sleep_time, body.sleep_steps = True, 0.0, 0
        include(world.awake_set, slot)
        world.joints.active_is_valid &= body.first_joint == NONE
        world.awake_bodies.append(slot)
        edge = body.first_edge
        while edge != NONE:
            index = edge >> 1
            contact, _, edge = next_edge(world, edge)
            if not contains(world.awake_contact_set, index):
                include(world.awake_contact_set, index)
                world.awake_contacts.append(index)
                reset_toi_state(contact)
                contact.recycle_drift = math.inf
        slot, body.next_asleep = body.next_asleep, NONE
        body = world.bodies[slot]


@kernel
def wake_during_step(world: State, slot: int) -> None:
    """Wake an island after the trajectories are set, in time for the solver."""
    start = len(world.awake_bodies)
    wake(world, slot)
    for position in range(start, len(world.awake_bodies)):
        body = world.bodies[world.awake_bodies[position]]
        body.acceleration, body.angular_accel = body.external_accel, body.external_angular_accel
        update_motion_bound(body, world.dt)


@kernel
def wake_neighbors(world: State, slot: int) -> None:
    """Wake a body and all that is near it or joined to it."""
    wake(world, slot)
    edge = world.bodies[slot].first_edge
    while edge != NONE:
        contact, other, edge = next_edge(world, edge)
        contact.recycle_drift = math.inf  # it may have been moved or reshaped
        if not world.bodies[other.body].awake:
            wake(world, other.body)
    index = world.bodies[slot].first_joint
    world.joints.active_is_valid &= index == NONE
    while index != NONE:
        _, partner, index = next_joint(world, index, slot)
        wake(world, partner)
