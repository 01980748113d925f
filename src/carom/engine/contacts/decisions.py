"""Asking the user about a contact, as its shapes meet and before they push.

A contact that is listened to is kept from the solver until it touches, and swept meanwhile. So it
meets in one of few places, all on the stepping thread: the narrow phase, an impact, or the end of
a character's move. Its touch begins there, and the answer holds until the touch ends. An ignored
contact is a sensor's for that long.
"""

from carom.engine.contacts.classify import approach_speed, restitution_threshold
from carom.engine.contacts.coloring import release_color
from carom.engine.contacts.events import begin_touch, same_parts
from carom.engine.contacts.materials import mix_surfaces, read_answer
from carom.engine.geometry.manifold import Manifold
from carom.engine.state.contact_control import (
    IGNORED,
    LISTENED,
    OWN_FRICTION,
    OWN_RESTITUTION,
    OWN_SURFACE_SPEED,
    Answer,
)
from carom.engine.state.edges import next_edge
from carom.engine.state.records import NONE, Contact
from carom.engine.state.trajectory import advance_to
from carom.engine.state.tuning import TOUCH
from carom.engine.state.world import State
from carom.native.callback import call_back
from carom.native.kernel import inline, kernel


@kernel
def give_answer(world: State, contact: Contact, answer: Answer) -> None:
    contact.control |= answer.control
    if answer.control & OWN_FRICTION:
        contact.friction = answer.friction
    if answer.control & OWN_RESTITUTION:
        contact.restitution = answer.restitution
    if answer.control & OWN_SURFACE_SPEED:
        contact.surface_speed = answer.surface_speed
    if answer.control & IGNORED:
        contact.sensor = True
        release_color(contact, world.bodies[contact.a.body], world.bodies[contact.b.body])


@inline
def _inherit(answer: Answer, world: State, contact: Contact, sliding: bool) -> bool:
    """Shapes of many pieces meet once. Finds the answer of a touch that this piece only joins."""
    a, b = world.shapes[contact.a.shape], world.shapes[contact.b.shape]
    if not (a.is_piece or b.is_piece):
        return False
    edge = world.bodies[b.body].first_edge
    while edge != NONE:
        other, _, edge = next_edge(world, edge)
        if other.touching and same_parts(world, contact, other.a.shape, other.b.shape):
            read_answer(answer, other)
            return True
    for row in range(len(world.control.ended) if sliding else 0):
        ended = world.control.ended[row]
        same_shapes = ended.shape_id_a == a.shape_id and ended.shape_id_b == b.shape_id
        if same_shapes and ended.a == a.body and ended.b == b.body:
            world.control.answer = ended.answer
            return True
    return False


@kernel
def meet(world: State, index: int, found: Manifold, now: float) -> bool:
    """Begin the touch of two solid shapes, and settle what it does. Returns whether it is new."""
    contact, question, answer = world.contacts[index], world.control.question, world.control.answer
    a, b = world.bodies[contact.a.body], world.bodies[contact.b.body]
    for body in (a, b):
        if body.awake and body.local_time != now:
            advance_to(body, now)
    level = max(found.point1.separation, 0.0) + TOUCH * world.units_per_meter
    flat = found.point_count == 2 and found.point2.separation < level
    arm = (found.point1.arm + found.point2.arm) * 0.5 if flat else found.point1.arm
    speed = approach_speed(a, b, found.normal, arm)
    sliding = speed <= restitution_threshold(world, contact, a, b, found.normal)

    answer.control = 0
    is_new = not _inherit(answer, world, contact, sliding)
    if is_new and contact.control & LISTENED and world.control.callback:
        question.a, question.shape_a = contact.a.body, contact.a.shape
        question.b, question.shape_b = contact.b.body, contact.b.shape
        question.point, question.normal = b.pose.center + arm, found.normal
        question.speed = max(speed, 0.0)
        mix_surfaces(answer, world.shapes[contact.a.shape], world.shapes[contact.b.shape])
        call_back(world.control.callback)
    give_answer(world, contact, answer)
    world.narrow.sensor_contacts.append_if(index, contact.sensor)
    contact.toi_target_depth = 0.0
    begin_touch(world, contact, b.pose.center + arm, found.normal, not is_new)
    return is_new
