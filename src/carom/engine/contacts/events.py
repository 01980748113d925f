"""The events that users get: hits, and the beginning and end of each touch."""

from carom.engine.contacts.materials import forget_answer
from carom.engine.state.edges import next_edge
from carom.engine.state.records import BEGAN, CANCELLED, ENDED, NONE, Contact
from carom.engine.state.tuning import TOUCH
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import dot


@inline
def same_parts(world: State, contact: Contact, shape_a: int, shape_b: int) -> bool:
    """Whether two pieces belong to the two users' shapes that a contact is between."""
    ours_a, ours_b = world.shapes[contact.a.shape], world.shapes[contact.b.shape]
    a, b = world.shapes[shape_a], world.shapes[shape_b]
    same_bodies = a.body == ours_a.body and b.body == ours_b.body
    return same_bodies and a.shape_id == ours_a.shape_id and b.shape_id == ours_b.shape_id


@kernel
def set_touching(world: State, contact: Contact, touching: bool, sliding: bool) -> None:
    """Change whether a contact touches. Shapes of many pieces report as one.

    A body `sliding` from one piece to the next may have left the old one earlier in this step.
    """
    if contact.control and contact.touching:
        forget_answer(world, contact)
    contact.touching = False
    is_new = True
    if contact.may_have_internal_edge and (
        world.shapes[contact.a.shape].is_piece or world.shapes[contact.b.shape].is_piece
    ):
        edge = world.bodies[contact.b.body].first_edge
        while is_new and edge != NONE:
            other, _, edge = next_edge(world, edge)
            is_new = not (
                other.touching and same_parts(world, contact, other.a.shape, other.b.shape)
            )
        if is_new and touching and sliding:
            for old in world.touches:
                if old.change == ENDED and same_parts(world, contact, old.shape_a, old.shape_b):
                    old.change, is_new = CANCELLED, False
                    break
    contact.touching = touching
    if is_new:
        touch = world.touches.add()
        touch.a, touch.shape_a = contact.a.body, contact.a.shape
        touch.b, touch.shape_b = contact.b.body, contact.b.shape
        touch.change = BEGAN if touching else ENDED


@kernel
def begin_touch(world: State, contact: Contact, point: Vec, normal: Vec, sliding: bool) -> None:
    """`set_touching` for solid shapes, whose event says where they met."""
    row = len(world.touches)
    set_touching(world, contact, True, sliding)
    if row < len(world.touches):
        world.touches[row].point, world.touches[row].normal = point, normal


@kernel
def begin_resting(world: State, contact: Contact) -> None:
    """`begin_touch` for a contact that the solver has."""
    one, two = contact.point1, contact.point2
    flat = (
        contact.point_count == 2 and two.separation < one.separation + TOUCH * world.units_per_meter
    )
    arm = (one.arm + two.arm) * 0.5 if flat else one.arm
    point = world.bodies[contact.b.body].pose.center + arm
    begin_touch(world, contact, point, contact.normal, True)


@inline
def note_impulse(world: State, contact: Contact, impulse: Vec) -> None:
    """Count an impulse on b towards the force that a contact reports."""
    impact = world.impact_forces.add()
    impact.shape_a, impact.shape_b = contact.a.shape, contact.b.shape
    impact.force = impulse / world.dt


@kernel
def report_hit(
    world: State, contact: Contact, point: Vec, normal: Vec, speed: float, impulse: float
) -> None:
    """Note a hit. A box that lands on one corner and at once on the next has hit only once."""
    body = world.bodies[contact.b.body]
    if 0 < body.last_hit <= len(world.hits):
        hit = world.hits[body.last_hit - 1]
        if hit.a == contact.a.body and hit.b == contact.b.body and dot(hit.normal, normal) > 0.9:
            hit.impulse += impulse
            hit.point += (point - hit.point) * (impulse / hit.impulse)
            hit.speed = max(hit.speed, speed)
            return
    hit = world.hits.add()
    hit.a, hit.shape_a = contact.a.body, contact.a.shape
    hit.b, hit.shape_b = contact.b.body, contact.b.shape
    hit.point, hit.normal, hit.speed, hit.impulse = point, normal, speed, impulse
    body.last_hit = world.bodies[contact.a.body].last_hit = len(world.hits)
