"""Each body keeps a list of its contacts, threaded through the contacts themselves."""

from carom.native.kernel import inline
from carom.state.records import NONE, Contact, End
from carom.state.world import State


@inline
def own_end(world: State, link: int) -> End:
    contact = world.contacts[link >> 1]
    return contact.b if link & 1 else contact.a


@inline
def follow_link(world: State, link: int) -> tuple[Contact, End, int]:
    """A link's contact, the far end of that contact, and the next link."""
    contact = world.contacts[link >> 1]
    if link & 1:
        return contact, contact.a, contact.b.next
    return contact, contact.b, contact.a.next


@inline
def attach(world: State, link: int) -> None:
    end = own_end(world, link)
    body = world.bodies[end.body]
    end.next, body.first_link = body.first_link, link
    if end.next != NONE:
        own_end(world, end.next).previous = link


@inline
def detach(world: State, link: int) -> None:
    end = own_end(world, link)
    if end.next != NONE:
        own_end(world, end.next).previous = end.previous
    if end.previous != NONE:
        own_end(world, end.previous).next = end.next
    else:
        world.bodies[end.body].first_link = end.next
