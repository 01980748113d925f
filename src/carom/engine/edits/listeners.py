"""Bringing the contacts up to date with the callbacks."""

from carom.engine.contacts.contact_pool import destroy_contact, refresh_pairs, should_collide
from carom.engine.contacts.materials import is_listened_to
from carom.engine.spatial.hash_grid import overlaps
from carom.engine.state.contact_control import LISTENED
from carom.engine.state.edges import next_edge
from carom.engine.state.records import DYNAMIC, KINEMATIC, NONE, Contact
from carom.engine.state.world import State
from carom.native.kernel import inline, kernel


@inline
def _flag(world: State, contact: Contact) -> None:
    listened = is_listened_to(world, world.shapes[contact.a.shape], world.shapes[contact.b.shape])
    contact.control = (contact.control & ~LISTENED) + LISTENED * listened


@kernel
def set_callbacks(world: State, slot: int, callbacks: int) -> None:
    """Note which kinds of callback a body has."""
    while len(world.control.by_body) <= slot:
        world.control.by_body.append(0)
    world.control.by_body[slot] = callbacks
    if world.bodies[slot].kind == KINEMATIC:
        refresh_pairs(world, slot)
    edge = world.bodies[slot].first_edge
    while edge != NONE:
        contact, _, edge = next_edge(world, edge)
        _flag(world, contact)


@kernel
def flag_contacts(world: State) -> None:
    """For when the world's own callbacks have changed, or its contacts come from a copy."""
    for index in range(len(world.contacts)):
        contact = world.contacts[index]
        if contact.b.body == NONE:
            continue
        _flag(world, contact)
        if world.bodies[contact.b.body].kind != DYNAMIC:
            a, b = world.shapes[contact.a.shape], world.shapes[contact.b.shape]
            proxy = world.broad.proxies[contact.a.shape]
            near = overlaps(world.broad.proxies[contact.b.shape], proxy.low, proxy.high)
            if not (near and should_collide(world, a, b)):
                destroy_contact(world, index)
