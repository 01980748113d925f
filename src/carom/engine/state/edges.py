"""Each body keeps lists of its contacts and its joints, threaded through those rows."""

from carom.engine.state.joints import JointRow
from carom.engine.state.records import NONE, Contact, ContactEdge
from carom.engine.state.world import State
from carom.native.kernel import inline, kernel


@inline
def edge_of(world: State, edge: int) -> ContactEdge:
    contact = world.contacts[edge >> 1]
    return contact.b if edge & 1 else contact.a


@inline
def next_edge(world: State, edge: int) -> tuple[Contact, ContactEdge, int]:
    """An edge's contact, the far end of that contact, and the next edge."""
    contact = world.contacts[edge >> 1]
    if edge & 1:
        return contact, contact.a, contact.b.next
    return contact, contact.b, contact.a.next


@inline
def attach(world: State, edge: int) -> None:
    end = edge_of(world, edge)
    body = world.bodies[end.body]
    end.next, body.first_edge = body.first_edge, edge
    if end.next != NONE:
        edge_of(world, end.next).previous = edge


@inline
def detach(world: State, edge: int) -> None:
    end = edge_of(world, edge)
    if end.next != NONE:
        edge_of(world, end.next).previous = end.previous
    if end.previous != NONE:
        edge_of(world, end.previous).next = end.next
    else:
        world.bodies[end.body].first_edge = end.next


@inline
def next_joint(world: State, index: int, slot: int) -> tuple[JointRow, int, int]:
    """A joint of a body, the body at its other end, and the body's next joint."""
    joint = world.joints.rows[index]
    if joint.a == slot:
        return joint, joint.b, joint.next_a
    return joint, joint.a, joint.next_b


@kernel
def unlink_joint(world: State, index: int) -> None:
    joint = world.joints.rows[index]
    joint.active = world.joints.active_is_valid = False
    world.joints.count -= 1
    for end in range(2):
        slot, after = (joint.b, joint.next_b) if end else (joint.a, joint.next_a)
        earlier = world.bodies[slot].first_joint
        if earlier == index:
            world.bodies[slot].first_joint, earlier = after, NONE
        while earlier != NONE:
            other, _, earlier = next_joint(world, earlier, slot)
            if earlier == index and other.a == slot:
                other.next_a, earlier = after, NONE
            elif earlier == index:
                other.next_b, earlier = after, NONE
