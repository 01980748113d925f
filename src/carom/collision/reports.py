"""The events that users get: hits, and the beginning and end of each touch."""

from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import dot
from carom.state.links import follow_link
from carom.state.records import BEGAN, CANCELLED, ENDED, NONE, Contact
from carom.state.world import State


@inline
def _same_parts(world: State, contact: Contact, shape_a: int, shape_b: int) -> bool:
    """Whether two pieces belong to the two users' shapes that a contact is between."""
    ours_a, ours_b = world.shapes[contact.a.shape], world.shapes[contact.b.shape]
    a, b = world.shapes[shape_a], world.shapes[shape_b]
    same_bodies = a.body == ours_a.body and b.body == ours_b.body
    return same_bodies and a.part == ours_a.part and b.part == ours_b.part


@kernel
def set_touching(world: State, contact: Contact, touching: bool, sliding: bool) -> None:
    """Change whether a contact touches. Shapes of many pieces report as one.

    A body `sliding` from one piece to the next may have left the old one earlier in this step.
    """
    contact.touching = False
    news = True
    if contact.seamed and (
        world.shapes[contact.a.shape].split or world.shapes[contact.b.shape].split
    ):
        link = world.bodies[contact.b.body].first_link
        while news and link != NONE:
            other, _, link = follow_link(world, link)
            news = not (
                other.touching and _same_parts(world, contact, other.a.shape, other.b.shape)
            )
        if news and touching and sliding:
            for old in world.touches:
                if old.change == ENDED and _same_parts(world, contact, old.shape_a, old.shape_b):
                    old.change, news = CANCELLED, False
                    break
    contact.touching = touching
    if news:
        touch = world.touches.add()
        touch.a, touch.shape_a = contact.a.body, contact.a.shape
        touch.b, touch.shape_b = contact.b.body, contact.b.shape
        touch.change = BEGAN if touching else ENDED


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
