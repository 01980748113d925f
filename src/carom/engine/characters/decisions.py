"""What `on_contact` decides, as it bears on a character's move."""

from carom.engine.contacts.classify import awaits_decision, manifold_at
from carom.engine.contacts.decisions import meet
from carom.engine.contacts.materials import read_answer
from carom.engine.geometry.manifold import Manifold
from carom.engine.state.characters import CharacterRow
from carom.engine.state.contact_control import IGNORED, LISTENED, OWN_SURFACE_SPEED, Answer
from carom.engine.state.edges import next_edge
from carom.engine.state.records import NONE
from carom.engine.state.tuning import TOUCH
from carom.engine.state.world import State
from carom.native.kernel import inline, kernel


@inline
def _apply(world: State, slot: int, shape_id: int, answer: Answer) -> None:
    for obstacle in world.characters.obstacles:
        if obstacle.body == slot and world.shapes[obstacle.shape].shape_id == shape_id:
            obstacle.disabled |= answer.control & IGNORED != 0
            if answer.control & OWN_SURFACE_SPEED:
                obstacle.surface_speed = answer.surface_speed


@kernel
def apply_answers(world: State, character: CharacterRow, moved: bool) -> None:
    """Give the obstacles what was decided for the contacts of the character's body.

    If the body has `moved` through this step already, it may have left what it began it in.
    """
    edge, answer = world.bodies[character.body].first_edge, Answer()
    while edge != NONE:
        contact, other, edge = next_edge(world, edge)
        if contact.control & ~LISTENED:
            read_answer(answer, contact)
            _apply(world, other.body, world.shapes[other.shape].shape_id, answer)
    for ended in world.control.ended:
        if moved and ended.a == character.body:
            _apply(world, ended.b, ended.shape_id_b, ended.answer)
        elif moved and ended.b == character.body:
            _apply(world, ended.a, ended.shape_id_a, ended.answer)


@kernel
def meet_obstacle(world: State, character: CharacterRow, shape: int) -> bool:
    """Ask about a piece that a move has ended on. Returns whether it is to be ignored.

    The character's body may not have met it: only the move climbs steps and snaps down slopes.
    """
    edge, found = world.bodies[character.body].first_edge, Manifold()
    touch = TOUCH * world.units_per_meter
    while edge != NONE:
        index = edge >> 1
        contact, other, edge = next_edge(world, edge)
        if other.shape == shape and awaits_decision(contact):
            manifold_at(found, world, contact, 0.0, touch)
            if found.point1.separation <= touch:
                meet(world, index, found, 0.0)
                return contact.sensor
    return False
