"""One step of a character: move until something is hit, slide along it, and go on.

Obstacles move meanwhile, so one rule covers walls, lifts, and being shoved: the character's
motion relative to what it touches must not lead into it.
"""

import math

from carom.engine.characters.ground import (
    WALL_RISE,
    find_step,
    ground_velocity,
    is_wedged,
    snap_to_ground,
    surface_velocity,
)
from carom.engine.characters.obstacles import (
    NO_OBSTACLE,
    MoveContext,
    ground_tangent,
    is_light,
    slight_speed,
)
from carom.engine.characters.sweeps import sweep
from carom.engine.state.characters import CharacterRow, Obstacle
from carom.engine.state.records import DYNAMIC
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp, cross, dot, length, perp

MAX_ITERATIONS = 64
"""Of move and slide in one step, which bounds the work in a corner."""
CEILING_RISE = 0.7
"""A face whose normal points down by more than this is a ceiling."""
SIDEWAYS = 0.2
"""A face that opposes the ground's direction by less than this crushes rather than shoves."""
YIELDING = 0.25
"""What gives way at this share of its speed is pushed, not climbed."""


@inline
def _walk_velocity(world: State, move: MoveContext) -> Vec:
    """Its velocity over the ground."""
    return ground_tangent(move.normal) * move.walk + surface_velocity(world, move)


@inline
def _record_wall(
    character: CharacterRow, move: MoveContext, obstacle: Obstacle, normal: Vec
) -> None:
    if dot(normal, move.up) < -CEILING_RISE:
        character.ceiling = True
    elif dot(normal, move.up) < move.min_rise:
        character.wall, character.blocked = -1 if normal.x > 0 else 1, obstacle.kind != DYNAMIC


@inline
def _flings(
    world: State, character: CharacterRow, obstacle: Obstacle, before: Vec, after: Vec
) -> bool:
    """Whether a dynamic body would shove it much harder than it did the character's body."""
    speed = max(length(before), length(world.bodies[character.body].velocity))
    return obstacle.kind == DYNAMIC and length(after) > speed + slight_speed(character)


@kernel
def _resolve_crush(world: State, move: MoveContext, first: int, second: int) -> int:
    """Of two obstacles that leave no room, disable the more movable. Returns that one."""
    obstacles = world.characters.obstacles
    disabled = first if obstacles[first].kind > obstacles[second].kind else second
    obstacles[disabled].disabled = True
    if disabled == move.ground:
        move.ground = NO_OBSTACLE
    if disabled == move.wall:
        move.wall = NO_OBSTACLE
    return disabled


@kernel
def _climb(
    world: State, character: CharacterRow, move: MoveContext, index: int, normal: Vec
) -> bool:
    """Take a step up, if that is what it has walked into."""
    obstacles = world.characters.obstacles
    giving = -dot(obstacles[index].velocity - obstacles[move.ground].velocity, normal)
    pushed = obstacles[index].kind == DYNAMIC and giving > YIELDING * abs(character.wanted_speed)
    if character.wanted_speed * normal.x >= 0 or pushed:
        return False
    top, offset, top_normal = find_step(world, character, move)
    run = abs(offset.x - move.offset.x)
    if top == NO_OBSTACLE:
        return False
    move.ground, move.offset, move.normal = top, offset, top_normal
    spent = run / ((1 - move.time) * world.dt + 1e-300)
    move.walk -= clamp(move.walk, -spent, spent)
    return True


@kernel
def _slide_on_ground(
    world: State, character: CharacterRow, move: MoveContext, index: int, normal: Vec
) -> None:
    obstacles, rise = world.characters.obstacles, dot(normal, move.up)
    if rise >= move.min_rise:
        move.ground, move.normal = index, normal
        return
    if _climb(world, character, move, index, normal):
        return
    obstacle = obstacles[index]
    ground = obstacles[move.ground]
    tangent = ground_tangent(move.normal)
    _record_wall(character, move, obstacle, normal)
    closing, slant = dot(obstacle.displacement - ground.displacement, normal), dot(tangent, normal)
    if rise < -CEILING_RISE and obstacle.kind == DYNAMIC:
        obstacle.disabled = True  # a load on its head, which its body bears
        return
    if (closing > move.epsilon and abs(slant) < SIDEWAYS) or slant == 0:
        _resolve_crush(world, move, move.ground, index)
        return
    change = (closing / world.dt - dot(_walk_velocity(world, move), normal)) / slant
    velocity = ground.displacement / world.dt + _walk_velocity(world, move)
    if _flings(world, character, obstacle, velocity, velocity + tangent * change):
        obstacle.disabled = True
        return
    if move.wall != NO_OBSTACLE:
        translation = (velocity + tangent * change) * world.dt
        relative = translation - obstacles[move.wall].displacement
        trapped = dot(relative, move.wall_normal) < -move.epsilon
        if trapped and _resolve_crush(world, move, move.wall, index) == index:
            return
    move.walk += change
    move.wall, move.wall_normal = index, normal


@inline
def _deflect(velocity: Vec, normal: Vec, least: float, other: Vec, other_least: float) -> Vec:
    """The nearest velocity that has at least so much along each of two normals."""
    velocity += normal * max(least - dot(velocity, normal), 0.0)
    sine = cross(normal, other)
    if dot(velocity, other) >= other_least or abs(sine) < WALL_RISE:
        return velocity
    # Faces that close like scissors would shoot it out at any speed.
    corner = (perp(normal) * other_least - perp(other) * least) / sine
    limit = length(velocity) + 2 * (abs(least) + abs(other_least))
    return corner * (limit / length(corner)) if length(corner) > limit else corner


@kernel
def _slide_in_air(
    world: State,
    character: CharacterRow,
    move: MoveContext,
    index: int,
    normal: Vec,
    free_velocity: Vec,
) -> Vec:
    """Returns what is left of `free_velocity`, its mean velocity but for its walking."""
    obstacles, rise = world.characters.obstacles, dot(normal, move.up)
    obstacle = obstacles[index]
    least = dot(obstacle.displacement, normal) / world.dt
    approaching = dot(free_velocity, normal) <= least
    if approaching and (rise >= move.min_rise or is_wedged(world, move, normal)):
        move.ground, move.normal = index, normal if rise >= move.min_rise else move.up
        move.walk, move.wall = character.wanted_speed, NO_OBSTACLE
        return free_velocity
    _record_wall(character, move, obstacle, normal)

    other, other_least, other_final = normal, -math.inf, -math.inf
    if move.wall != NO_OBSTACLE:
        wall, other = obstacles[move.wall], move.wall_normal
        other_least = dot(wall.displacement, other) / world.dt
        other_final = dot(wall.velocity, other)
        opposed = dot(normal, other) < 0 and abs(cross(normal, other)) < SIDEWAYS
        if opposed and (least + other_least) * world.dt > move.epsilon:
            if _resolve_crush(world, move, move.wall, index) == index:
                return free_velocity
            other_least = other_final = -math.inf
    mean = _deflect(free_velocity, normal, least, other, other_least)
    least_final = dot(obstacle.velocity, normal)
    final = _deflect(character.external_velocity, normal, least_final, other, other_final)
    if move.wall != NO_OBSTACLE and _flings(
        world, character, obstacles[move.wall], free_velocity, mean
    ):
        _resolve_crush(world, move, index, move.wall)
        return free_velocity
    if _flings(world, character, obstacle, free_velocity, mean):
        obstacle.disabled = True
        return free_velocity
    free_velocity = mean
    if not _flings(world, character, obstacle, character.external_velocity, final):
        character.external_velocity = final

    # Walking adds no height, so it cannot take it up a face that is too steep.
    excess = least - dot(free_velocity, normal) - move.walk * normal.x
    if excess > 0 and rise < -CEILING_RISE and move.wall == NO_OBSTACLE:
        free_velocity += move.up * (excess / rise)
    elif excess > 0 and move.walk * normal.x < 0:
        move.walk += excess / normal.x
    move.wall, move.wall_normal = index, normal
    return free_velocity


@kernel
def _carried_velocity(world: State, character: CharacterRow, move: MoveContext) -> Vec:
    """The velocity that the ground gives it."""
    ground, velocity = world.characters.obstacles[move.ground], ground_velocity(world, move)
    walking = ground_tangent(move.normal) * move.walk
    body_velocity = world.bodies[character.body].velocity
    light = is_light(world, character, ground)
    if light and _flings(world, character, ground, walking, velocity + walking):
        return move.normal * dot(body_velocity, move.normal)
    return velocity


@kernel
def move_and_slide(world: State, character: CharacterRow, move: MoveContext, accel: Vec) -> None:
    """Finish the move, and leave the final velocity in `character`."""
    obstacles, dt = world.characters.obstacles, world.dt
    # The mean over a step, so that arcs are exact.
    free_velocity = character.external_velocity + accel * (0.5 * dt)
    character.external_velocity += accel * dt
    character.wall, character.blocked, character.ceiling = 0, False, False
    for _ in range(MAX_ITERATIONS):
        rest, translation = 1 - move.time, (free_velocity + Vec(move.walk, 0.0)) * dt
        if move.ground != NO_OBSTACLE:
            translation = obstacles[move.ground].displacement + _walk_velocity(world, move) * dt
        index, fraction, normal = sweep(world, move, move.offset, translation * rest, rest)
        move.offset += translation * (rest * fraction)
        move.time += rest * fraction
        if index == NO_OBSTACLE:
            break
        if move.ground == NO_OBSTACLE:
            free_velocity = _slide_in_air(world, character, move, index, normal, free_velocity)
        else:
            _slide_on_ground(world, character, move, index, normal)
    move.time = 1.0

    if move.ground != NO_OBSTACLE:
        character.external_velocity = _carried_velocity(world, character, move)
        snap_to_ground(world, character, move, _walk_velocity(world, move) * dt)
    heading = Vec(1.0, 0.0)
    if move.ground != NO_OBSTACLE:
        character.external_velocity = _carried_velocity(world, character, move)
        heading = ground_tangent(move.normal)
    character.velocity = character.external_velocity + heading * move.walk
