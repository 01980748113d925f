"""How a character takes part in a step.

Its body is an ordinary dynamic one. It sets off at the velocity that the character wants, so it
pushes, weighs and makes events like any other. When all else has arrived, the character makes its
own way from where it began, among the bodies as they really moved, and its body is put there.
"""

import math

from carom.engine.characters.ground import (
    UPRIGHT,
    ground_velocity,
    nears_step,
    step_lookahead,
    sweep_down,
)
from carom.engine.characters.move_and_slide import move_and_slide
from carom.engine.characters.obstacles import (
    NOTHING,
    MoveContext,
    along,
    begin_move,
    gather_obstacles,
    is_light,
)
from carom.engine.characters.sweeps import move_out_of_overlap, sweep
from carom.engine.contacts.broad_phase import update_body_proxies
from carom.engine.state.characters import CharacterRow
from carom.engine.state.edges import next_edge
from carom.engine.state.records import DYNAMIC, NONE
from carom.engine.state.trajectory import update_motion_bound
from carom.engine.state.waking import wake
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel, optional_kernel
from carom.native.maths import dot, length


@inline
def _is_active(world: State, character: CharacterRow) -> bool:
    body = world.bodies[character.body]
    return body.kind == DYNAMIC and body.awake


@kernel
def _note_ground(world: State, character: CharacterRow, move: MoveContext) -> None:
    character.ground, character.ground_body, character.normal = NONE, NONE, move.up
    if move.ground != NOTHING:
        ground = world.characters.obstacles[move.ground]
        character.ground, character.ground_body = ground.shape, ground.body
        character.normal, character.air_time = move.normal, 0.0


@kernel
def _take_stock(world: State, character: CharacterRow, move: MoveContext, rest: float) -> None:
    """Find the ground as things are now: anything may have been moved, removed or kicked.

    It stays on the ground unless it has been given more upward speed than `rest`.
    """
    body = world.bodies[character.body]
    begin_move(move, world, character, body.pose.center)
    kick, stayed = (
        body.velocity - character.velocity,
        length(body.pose.center - character.center) == 0,
    )
    character.external_velocity += kick
    character.center, character.velocity = body.pose.center, body.velocity
    standing = stayed and character.ground != NONE
    reach = 2 * move.graze + (character.step_height if standing else 0.0)
    gather_obstacles(world, character, move, reach, False)
    index, _, normal = sweep_down(world, move, move.offset, reach)
    if index != NOTHING:
        rise, ground = dot(normal, move.up), world.characters.obstacles[index]
        leaving = (
            dot(kick if standing else character.external_velocity - ground.velocity, move.up) > rest
        )
        leaving &= not character.teleported or dot(character.external_velocity, move.up) > rest
        if not leaving and (rise >= move.level or (standing and rise > UPRIGHT)):
            move.ground, move.normal = index, normal if rise >= move.level else character.normal
            if standing and is_light(world, character, ground):
                character.external_velocity -= kick  # only what its body has felt may carry it
            else:
                character.external_velocity = ground_velocity(world, move)
    _note_ground(world, character, move)


@kernel
def _brief_contacts(world: State, character: CharacterRow, move: MoveContext) -> None:
    """Have the body's contacts agree on what it passes through, and grip only under its feet."""
    link = world.bodies[character.body].first_edge
    while link != NONE:
        contact, other, link = next_edge(world, link)
        contact.friction = contact.surface_speed = 0.0
        if other.shape == character.ground:
            pace = move.walk * math.copysign(1.0, character.normal.y)
            contact.friction, contact.one_way_disabled = 1 + math.tan(character.max_slope), False
            contact.surface_speed = pace + world.shapes[other.shape].surface_speed
        elif contact.one_way:
            for obstacle in world.characters.obstacles:
                contact.one_way_disabled |= obstacle.shape == other.shape and obstacle.open


@optional_kernel
def set_character_velocities(world: State) -> None:
    """Give each character's body the velocity that the character would like."""
    for character in world.characters.rows:
        if not _is_active(world, character):
            continue
        body, move = world.bodies[character.body], MoveContext()
        _take_stock(world, character, move, length(body.external_accel) * world.dt)
        if dot(body.external_accel, move.up) > 0:
            move.ground = NOTHING
            _note_ground(world, character, move)
        # Its body is not sent into what the character has already met, or is about to step over.
        character.blocked &= character.wall * character.speed > 0
        character.blocked |= nears_step(world, character, move)
        if character.blocked:
            move.walk = 0.0
        body.velocity = character.external_velocity + along(character.normal) * move.walk
        _brief_contacts(world, character, move)
        update_motion_bound(body, world.dt)
        update_body_proxies(world, body, world.dt)


@optional_kernel
def move_characters(world: State) -> None:
    """Move each character through the step that everything else has just taken."""
    for character in world.characters.rows:
        if not _is_active(world, character):
            continue
        body, move, dt = world.bodies[character.body], MoveContext(), world.dt
        begin_move(move, world, character, body.last_center)
        stride = (
            length(character.external_velocity)
            + abs(character.speed)
            + length(body.external_accel) * dt
        ) * dt
        reach = stride * (2 + math.tan(character.max_slope)) + character.step_height
        gather_obstacles(world, character, move, reach + step_lookahead(character, move), True)
        for index in range(len(world.characters.obstacles)):
            obstacle = world.characters.obstacles[index]
            if obstacle.shape == character.ground and not obstacle.open:
                move.ground, move.normal = index, character.normal
        move_out_of_overlap(world, character, move)
        move_and_slide(world, character, move, body.external_accel)

        character.air_time, character.teleported = character.air_time + dt, False
        _note_ground(world, character, move)
        body.pose.center = character.center = body.last_center + move.offset
        body.velocity = character.velocity
        update_body_proxies(world, body, 0.0)
        wake(world, character.body)


@kernel
def probe_ground(world: State, row: int) -> None:
    _take_stock(world, world.characters.rows[row], MoveContext(), 0.0)


@kernel
def jump(world: State, row: int, speed: float, midair: bool) -> bool:
    character, move = world.characters.rows[row], MoveContext()
    _take_stock(world, character, move, 0.0)
    if world.bodies[character.body].kind != DYNAMIC or (character.ground == NONE and not midair):
        return False
    if character.ground == NONE:
        character.external_velocity = Vec(character.external_velocity.x, 0.0)
    character.external_velocity, character.teleported = (
        character.external_velocity + move.up * speed,
        False,
    )
    character.velocity = world.bodies[character.body].velocity = character.external_velocity + Vec(
        character.speed, 0.0
    )
    move.ground = NOTHING
    _note_ground(world, character, move)
    wake(world, character.body)
    return True


@kernel
def drop_through(world: State, row: int) -> bool:
    """Sink a little into the one-way shapes underfoot, which then let it pass."""
    character, move = world.characters.rows[row], MoveContext()
    body = world.bodies[character.body]
    _take_stock(world, character, move, 0.0)
    if (
        body.kind != DYNAMIC
        or character.ground == NONE
        or not world.shapes[character.ground].one_way
    ):
        return False
    gap = max(world.characters.obstacles[move.ground].gap, 0.0)
    sink = -move.up * ((gap + 2 * move.graze) / abs(character.normal.y))
    for obstacle in world.characters.obstacles:
        obstacle.open |= obstacle.one_way
    if sweep(world, move, move.offset, sink, 0.0)[0] != NOTHING:
        return False
    body.pose.center = character.center = body.pose.center + sink
    move.ground = NOTHING
    _note_ground(world, character, move)
    update_body_proxies(world, body, 0.0)
    wake(world, character.body)
    return True
