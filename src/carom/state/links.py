"""Each body keeps lists of its contacts and its joints, threaded through those rows."""

from carom.native.kernel import inline, kernel
from carom.state.joints import Joint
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


@inline
def follow_joint(world: State, index: int, slot: int) -> tuple[Joint, int, int]:
    """A joint of a body, the body at its other end, and the body's next joint."""
    joint = world.joints.rows[index]
    if joint.a == slot:
        return joint, joint.b, joint.next_a
    return joint, joint.a, joint.next_b


@kernel
def unlink_joint(world: State, index: int) -> None:
    joint = world.joints.rows[index]
    joint.linked = world.joints.listed = False
    world.joints.count -= 1
    for end in range(2):
        slot, after = (joint.b, joint.next_b) if end else (joint.a, joint.next_a)
        earlier = world.bodies[slot].first_joint
        if earlier == index:
            world.bodies[slot].first_joint, earlier = after, NONE
        while earlier != NONE:
            other, _, earlier = follow_joint(world, earlier, slot)
            if earlier == index and other.a == slot:
                other.next_a, earlier = after, NONE
            elif earlier == index:
                other.next_b, earlier = after, NONE
