"""The speed that a character wants in a step: from walking, climbing and being knocked back."""

from carom.engine.characters.obstacles import ground_tangent
from carom.engine.state.characters import CharacterRow
from carom.engine.state.records import NONE
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline
from carom.native.maths import clamp, dot, length

LEAST_BRAKING = 9.81
"""A skid slows as under a friction of 1: by gravity, or by so many m/s² if that is weaker."""


@inline
def sideways_speed(character: CharacterRow) -> float:
    return character.climb_velocity.x if character.climbing else character.speed + character.skid


@inline
def slow_skid(world: State, character: CharacterRow) -> None:
    """Take away what walls or a change of pace have absorbed, and a step's braking.

    In the air that part lives on as momentum, which a landing ends. So a short hop lands in a
    skid, and a long throw does not.
    """
    velocity, skid = world.bodies[character.body].velocity, character.skid
    if character.ground != NONE:
        velocity -= character.external_velocity
    excess = dot(velocity, ground_tangent(character.normal)) - character.speed
    kept = clamp(excess, min(skid, 0.0), max(skid, 0.0))
    braking = max(length(world.gravity), LEAST_BRAKING * world.units_per_meter) * world.dt
    character.skid = kept - clamp(kept, -braking, braking)
    if character.ground == NONE:
        character.external_velocity += Vec(skid - character.skid, 0.0)
