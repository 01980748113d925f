"""How a character takes part in a step.

Its body is an ordinary dynamic one. It starts at the velocity that the character wants, so it
pushes, weighs and makes events like any other. When all else has moved, the character moves and
slides from where it began, among the bodies as they really moved, and its body is put there.
"""

import math

from carom.engine.characters.decisions import meet_obstacle
from carom.engine.characters.ground import (
    WALL_RISE,
    ground_velocity,
    nears_step,
    step_lookahead,
    sweep_down,
)
from carom.engine.characters.intent import sideways_speed, slow_skid
from carom.engine.characters.joints import follow_joints
from carom.engine.characters.move_and_slide import move_and_slide
from carom.engine.characters.obstacles import (
    NO_OBSTACLE,
    MoveContext,
    begin_move,
    gather_obstacles,
    ground_tangent,
    is_light,
)
from carom.engine.characters.sweeps import move_out_of_overlap, sweep
from carom.engine.contacts.broad_phase import update_body_proxies
from carom.engine.state.characters import CharacterRow
from carom.engine.state.contact_control import OWN_SURFACE_SPEED
from carom.engine.state.edges import next_edge
from carom.engine.state.records import DYNAMIC, NONE
from carom.engine.state.trajectory import update_motion_bound
from carom.engine.state.tuning import SLOP
from carom.engine.state.waking import wake
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel, optional_kernel
from carom.native.maths import dot, length
from carom.native.record import Record

MAX_ATTEMPTS = 8
"""At a move. It is made again for each obstacle that turns out to be ignored."""


class _Start(Record):
    character: CharacterRow
    velocity: Vec  # of its body


@inline
def _is_active(world: State, character: CharacterRow) -> bool:
    body = world.bodies[character.body]
    return body.kind == DYNAMIC and body.awake


@kernel
def _record_ground(world: State, character: CharacterRow, move: MoveContext) -> None:
    character.ground, character.ground_body, character.normal = NONE, NONE, move.up
    if move.ground != NO_OBSTACLE:
        ground = world.characters.obstacles[move.ground]
        character.ground, character.ground_body = ground.shape, ground.body
        character.normal, character.air_time = move.normal, 0.0


@kernel
def _update_ground(
    world: State, character: CharacterRow, move: MoveContext, threshold: float
) -> None:
    """Find the ground as things are now: anything may have been moved, removed or kicked.

    It stays on the ground unless it has been given more upward speed than `threshold`.
    """
    body = world.bodies[character.body]
    begin_move(move, world, character, body.pose.center)
    change = body.velocity - character.velocity
    stayed = length(body.pose.center - character.center) == 0
    character.external_velocity += change
    character.center, character.velocity = body.pose.center, body.velocity
    standing = stayed and character.ground != NONE
    reach = 2 * move.skin + (character.step_height if standing else 0.0)
    gather_obstacles(world, character, move, reach, False)
    index, _, normal = sweep_down(world, move, move.offset, reach)
    if index != NO_OBSTACLE:
        rise, ground = dot(normal, move.up), world.characters.obstacles[index]
        relative = change if standing else character.external_velocity - ground.velocity
        leaving = dot(relative, move.up) > threshold
        leaving &= not character.teleported or dot(character.external_velocity, move.up) > threshold
        if not leaving and (rise >= move.min_rise or (standing and rise > WALL_RISE)):
            move.ground, move.normal = index, normal if rise >= move.min_rise else character.normal
            if standing and is_light(world, character, ground):
                character.external_velocity -= change  # only what its body has felt may carry it
            else:
                character.external_velocity = ground_velocity(world, move)
    if standing and move.ground == NO_OBSTACLE:
        character.skid += change.x
        character.external_velocity -= Vec(change.x, 0.0)
    elif standing:
        character.skid += dot(change, ground_tangent(move.normal))
    _record_ground(world, character, move)


@kernel
def _configure_contacts(world: State, character: CharacterRow, move: MoveContext) -> None:
    """Disable the body's contacts that it passes through, and leave friction only underfoot."""
    edge = world.bodies[character.body].first_edge
    while edge != NONE:
        contact, other, edge = next_edge(world, edge)
        contact.friction = 0.0
        if contact.control & OWN_SURFACE_SPEED:  # which must be kept for `apply_answers`
            continue
        contact.surface_speed = 0.0
        if other.shape == character.ground:
            walk_speed = move.walk * math.copysign(1.0, character.normal.y)
            contact.friction, contact.one_way_disabled = 1 + math.tan(character.max_slope), False
            contact.surface_speed = walk_speed + world.shapes[other.shape].surface_speed
        elif contact.one_way:
            for obstacle in world.characters.obstacles:
                contact.one_way_disabled |= obstacle.shape == other.shape and obstacle.disabled


@optional_kernel
def set_character_velocities(world: State) -> None:
    """Give each character's body the velocity that the character would like."""
    for character in world.characters.rows:
        if not _is_active(world, character):
            continue
        body, move = world.bodies[character.body], MoveContext()
        if character.climbing:
            body.external_accel = body.acceleration = Vec(0.0, 0.0)
        hanging = body.first_joint != NONE and character.ground == NONE  # it may rise very slowly
        threshold = 0.0 if hanging else length(body.external_accel) * world.dt
        _update_ground(world, character, move, threshold)
        if (
            dot(character.climb_velocity if character.climbing else body.external_accel, move.up)
            > 0
        ):
            move.ground = NO_OBSTACLE
            _record_ground(world, character, move)
        if character.climbing:
            character.skid = 0.0
            if character.ground == NONE:
                character.external_velocity = Vec(0.0, character.climb_velocity.y)
        elif character.skid != 0:
            slow_skid(world, character)
        move.walk = character.wanted_speed = sideways_speed(character)
        # Its body is not sent into what the character has already met, or is about to step over.
        character.blocked &= character.wall * character.wanted_speed > 0
        character.blocked |= nears_step(world, character, move)
        if character.blocked:
            move.walk = 0.0
        body.velocity = character.external_velocity + ground_tangent(character.normal) * move.walk
        _configure_contacts(world, character, move)
        update_motion_bound(body, world.dt)
        update_body_proxies(world, body, world.dt)


@inline
def _move(world: State, character: CharacterRow) -> bool:
    """Returns False if it ended on something that the user then chose to ignore."""
    body, move, dt = world.bodies[character.body], MoveContext(), world.dt
    begin_move(move, world, character, body.last_center)
    speed = length(character.external_velocity) + abs(character.wanted_speed)
    distance = (speed + length(body.external_accel) * dt) * dt
    reach = distance * (2 + math.tan(character.max_slope)) + character.step_height
    gather_obstacles(world, character, move, reach + step_lookahead(character, move), True)
    for index in range(len(world.characters.obstacles)):
        obstacle = world.characters.obstacles[index]
        if obstacle.shape == character.ground and not obstacle.disabled:
            move.ground, move.normal = index, character.normal
    move_out_of_overlap(world, character, move)
    move_and_slide(world, character, move, body.external_accel)

    character.air_time, character.teleported = character.air_time + dt, False
    _record_ground(world, character, move)
    body.pose.center = character.center = body.last_center + move.offset
    body.velocity = character.velocity
    update_body_proxies(world, body, 0.0)
    # Both are read first, as a callback's query may list other obstacles.
    wall = NONE if move.wall == NO_OBSTACLE else world.characters.obstacles[move.wall].shape
    ground = character.ground
    return not (meet_obstacle(world, character, ground) or meet_obstacle(world, character, wall))


@optional_kernel
def move_characters(world: State) -> None:
    """Move each character through the step that everything else has just taken."""
    for row in range(len(world.characters.rows)):
        character = world.characters.rows[row]
        if not _is_active(world, character):
            continue
        body, before = world.bodies[character.body], _Start()
        if body.first_joint != NONE:
            follow_joints(world, character)
        before.character, before.velocity = character, body.velocity
        for attempt in range(1, MAX_ATTEMPTS + 1):
            if _move(world, character) or attempt == MAX_ATTEMPTS:
                break
            world.characters.rows[row], body.velocity = before.character, before.velocity
        wake(world, character.body)


@kernel
def probe_ground(world: State, row: int) -> None:
    _update_ground(world, world.characters.rows[row], MoveContext(), 0.0)


@kernel
def has_room(world: State, row: int, width: float, height: float) -> bool:
    """Whether a character of another size would overlap nothing, with its feet where they are."""
    character, move = world.characters.rows[row], MoveContext()
    begin_move(move, world, character, world.bodies[character.body].pose.center)
    own = character.half_size
    move.pose.center += move.up * (0.5 * height - own.y)
    character.half_size = Vec(0.5 * width, 0.5 * height)
    gather_obstacles(world, character, move, 0.0, False)
    character.half_size = own
    for obstacle in world.characters.obstacles:
        # What leans on it has sunk in a little.
        allowed = SLOP * world.units_per_meter if obstacle.kind == DYNAMIC else move.skin
        if obstacle.gap < -allowed and not (obstacle.one_way or obstacle.disabled):
            return False
    return True


@kernel
def jump(world: State, row: int, speed: float, midair: bool) -> bool:
    character, move = world.characters.rows[row], MoveContext()
    _update_ground(world, character, move, 0.0)
    has_footing = character.ground != NONE or character.climbing
    if world.bodies[character.body].kind != DYNAMIC or not (has_footing or midair):
        return False
    if character.ground == NONE:
        character.external_velocity = Vec(character.external_velocity.x, 0.0)
    character.external_velocity = character.external_velocity + move.up * speed
    character.teleported = character.climbing = False
    character.velocity = character.external_velocity + Vec(sideways_speed(character), 0.0)
    world.bodies[character.body].velocity = character.velocity
    move.ground = NO_OBSTACLE
    _record_ground(world, character, move)
    wake(world, character.body)
    return True


@kernel
def drop_through(world: State, row: int) -> bool:
    """Sink a little into the one-way shapes underfoot, which then let it pass."""
    character, move = world.characters.rows[row], MoveContext()
    body = world.bodies[character.body]
    _update_ground(world, character, move, 0.0)
    grounded = body.kind == DYNAMIC and character.ground != NONE
    if not (grounded and world.shapes[character.ground].one_way):
        return False
    gap = max(world.characters.obstacles[move.ground].gap, 0.0)
    sink = -move.up * ((gap + 2 * move.skin) / abs(character.normal.y))
    for obstacle in world.characters.obstacles:
        obstacle.disabled |= obstacle.one_way
    if sweep(world, move, move.offset, sink, 0.0)[0] != NO_OBSTACLE:
        return False
    body.pose.center = character.center = body.pose.center + sink
    move.ground = NO_OBSTACLE
    _record_ground(world, character, move)
    update_body_proxies(world, body, 0.0)
    wake(world, character.body)
    return True
