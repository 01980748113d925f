"""One step of a walker: move until something is hit, turn aside, and go on.

Obstacles move meanwhile, so one rule covers walls, lifts, and being shoved: the walker's motion
relative to what it touches must not lead into it.
"""

import math

from carom.engine.characters.ground import (
    UPRIGHT,
    find_step,
    ground_velocity,
    is_wedged,
    snap_to_ground,
    surface_velocity,
)
from carom.engine.characters.obstacles import NOTHING, MoveContext, along, is_light, slight_speed
from carom.engine.characters.sweeps import sweep
from carom.engine.state.characters import CharacterRow, Obstacle
from carom.engine.state.records import DYNAMIC
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp, cross, dot, length, perp

MOST_TURNS = 64
OVERHEAD = 0.7
"""A face whose normal points down by more than this is a ceiling."""
SIDEWAYS = 0.2
"""A face that meets the ground's direction by less than this squeezes rather than shoves."""
YIELDING = 0.25
"""What gives way at this share of its speed is pushed, not climbed."""


@inline
def _stride(world: State, move: MoveContext) -> Vec:
    """Its velocity over the ground."""
    return along(move.normal) * move.walk + surface_velocity(world, move)


@inline
def _note_wall(character: CharacterRow, move: MoveContext, obstacle: Obstacle, normal: Vec) -> None:
    if dot(normal, move.up) < -OVERHEAD:
        character.ceiling = True
    elif dot(normal, move.up) < move.level:
        character.wall, character.blocked = -1 if normal.x > 0 else 1, obstacle.kind != DYNAMIC


@inline
def _flings(
    world: State, character: CharacterRow, obstacle: Obstacle, before: Vec, after: Vec
) -> bool:
    """Whether a dynamic body would shove it much harder than it did shove the walker's body."""
    felt = max(length(before), length(world.bodies[character.body].velocity))
    return obstacle.kind == DYNAMIC and length(after) > felt + slight_speed(character)


@kernel
def _squeeze(world: State, move: MoveContext, first: int, second: int) -> int:
    """Of two obstacles that leave no room, the livelier passes through it. Returns that one."""
    obstacles = world.characters.obstacles
    loser = first if obstacles[first].kind > obstacles[second].kind else second
    obstacles[loser].open = True
    if loser == move.ground:
        move.ground = NOTHING
    if loser == move.wall:
        move.wall = NOTHING
    return loser


@kernel
def _climb(
    world: State, character: CharacterRow, move: MoveContext, index: int, normal: Vec
) -> bool:
    """Take a step up, if that is what it has walked into."""
    obstacles = world.characters.obstacles
    giving = -dot(obstacles[index].velocity - obstacles[move.ground].velocity, normal)
    pushed = obstacles[index].kind == DYNAMIC and giving > YIELDING * abs(character.speed)
    if character.speed * normal.x >= 0 or pushed:
        return False
    top, offset, top_normal = find_step(world, character, move)
    run = abs(offset.x - move.offset.x)
    if top == NOTHING:
        return False
    move.ground, move.offset, move.normal = top, offset, top_normal
    spent = run / ((1 - move.time) * world.dt + 1e-300)
    move.walk -= clamp(move.walk, -spent, spent)
    return True


@kernel
def _meet_on_foot(
    world: State, character: CharacterRow, trip: MoveContext, index: int, normal: Vec
) -> None:
    obstacles, rise = world.characters.obstacles, dot(normal, trip.up)
    if rise >= trip.level:
        trip.ground, trip.normal = index, normal
        return
    if _climb(world, character, trip, index, normal):
        return
    obstacle, ground, tangent = obstacles[index], obstacles[trip.ground], along(trip.normal)
    _note_wall(character, trip, obstacle, normal)
    closing, slant = dot(obstacle.shift - ground.shift, normal), dot(tangent, normal)
    if rise < -OVERHEAD and obstacle.kind == DYNAMIC:
        obstacle.open = True  # a load on its head, which its body bears
        return
    if (closing > trip.hair and abs(slant) < SIDEWAYS) or slant == 0:
        _squeeze(world, trip, trip.ground, index)
        return
    change = (closing / world.dt - dot(_stride(world, trip), normal)) / slant
    pace = ground.shift / world.dt + _stride(world, trip)
    if _flings(world, character, obstacle, pace, pace + tangent * change):
        obstacle.open = True
        return
    if trip.wall != NOTHING:
        move = (pace + tangent * change) * world.dt
        trapped = dot(move - obstacles[trip.wall].shift, trip.wall_normal) < -trip.hair
        if trapped and _squeeze(world, trip, trip.wall, index) == index:
            return
    trip.walk += change
    trip.wall, trip.wall_normal = index, normal


@inline
def _deflect(velocity: Vec, normal: Vec, least: float, other: Vec, other_least: float) -> Vec:
    """The nearest velocity that has at least so much along each of two normals."""
    velocity += normal * max(least - dot(velocity, normal), 0.0)
    sine = cross(normal, other)
    if dot(velocity, other) >= other_least or abs(sine) < UPRIGHT:
        return velocity
    # Faces that close like scissors would shoot it out at any speed.
    corner = (perp(normal) * other_least - perp(other) * least) / sine
    limit = length(velocity) + 2 * (abs(least) + abs(other_least))
    return corner * (limit / length(corner)) if length(corner) > limit else corner


@kernel
def _meet_in_air(
    world: State, character: CharacterRow, move: MoveContext, index: int, normal: Vec, flight: Vec
) -> Vec:
    """Returns what is left of `flight`, which is its mean velocity but for its walking."""
    obstacles, rise = world.characters.obstacles, dot(normal, move.up)
    obstacle = obstacles[index]
    least = dot(obstacle.shift, normal) / world.dt
    if dot(flight, normal) <= least and (rise >= move.level or is_wedged(world, move, normal)):
        move.ground, move.normal = index, normal if rise >= move.level else move.up
        move.walk, move.wall = character.speed, NOTHING
        return flight
    _note_wall(character, move, obstacle, normal)

    other, other_least, other_final = normal, -math.inf, -math.inf
    if move.wall != NOTHING:
        wall, other = obstacles[move.wall], move.wall_normal
        other_least, other_final = dot(wall.shift, other) / world.dt, dot(wall.velocity, other)
        opposed = dot(normal, other) < 0 and abs(cross(normal, other)) < SIDEWAYS
        if opposed and (least + other_least) * world.dt > move.hair:
            if _squeeze(world, move, move.wall, index) == index:
                return flight
            other_least = other_final = -math.inf
    mean = _deflect(flight, normal, least, other, other_least)
    final = _deflect(
        character.external_velocity, normal, dot(obstacle.velocity, normal), other, other_final
    )
    if move.wall != NOTHING and _flings(world, character, obstacles[move.wall], flight, mean):
        _squeeze(world, move, index, move.wall)
        return flight
    if _flings(world, character, obstacle, flight, mean):
        obstacle.open = True
        return flight
    flight = mean
    if not _flings(world, character, obstacle, character.external_velocity, final):
        character.external_velocity = final

    # Walking adds no height, so it cannot take it up a face that is too steep.
    excess = least - dot(flight, normal) - move.walk * normal.x
    if excess > 0 and rise < -OVERHEAD and move.wall == NOTHING:
        flight += move.up * (excess / rise)
    elif excess > 0 and move.walk * normal.x < 0:
        move.walk += excess / normal.x
    move.wall, move.wall_normal = index, normal
    return flight


@kernel
def _carried(world: State, character: CharacterRow, move: MoveContext) -> Vec:
    """The velocity that the ground gives it."""
    ground, velocity = world.characters.obstacles[move.ground], ground_velocity(world, move)
    stride, felt = along(move.normal) * move.walk, world.bodies[character.body].velocity
    light = is_light(world, character, ground)
    if light and _flings(world, character, ground, stride, velocity + stride):
        return move.normal * dot(felt, move.normal)
    return velocity


@kernel
def move_and_slide(world: State, character: CharacterRow, trip: MoveContext, accel: Vec) -> None:
    """Take the trip to its end, and leave the walker's velocity there in `walker`."""
    obstacles, dt = world.characters.obstacles, world.dt
    flight = character.external_velocity + accel * (
        0.5 * dt
    )  # the mean over a step, so that arcs are exact
    character.external_velocity += accel * dt
    character.wall, character.blocked, character.ceiling = 0, False, False
    for _ in range(MOST_TURNS):
        rest, move = 1 - trip.time, (flight + Vec(trip.walk, 0.0)) * dt
        if trip.ground != NOTHING:
            move = obstacles[trip.ground].shift + _stride(world, trip) * dt
        index, share, normal = sweep(world, trip, trip.offset, move * rest, rest)
        trip.offset += move * (rest * share)
        trip.time += rest * share
        if index == NOTHING:
            break
        if trip.ground == NOTHING:
            flight = _meet_in_air(world, character, trip, index, normal, flight)
        else:
            _meet_on_foot(world, character, trip, index, normal)
    trip.time = 1.0

    if trip.ground != NOTHING:
        character.external_velocity = _carried(world, character, trip)
        snap_to_ground(world, character, trip, _stride(world, trip) * dt)
    heading = Vec(1.0, 0.0)
    if trip.ground != NOTHING:
        character.external_velocity, heading = _carried(world, character, trip), along(trip.normal)
    character.velocity = character.external_velocity + heading * trip.walk
