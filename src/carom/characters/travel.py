"""One step of a walker: move until something is hit, turn aside, and go on.

Obstacles move meanwhile, so one rule covers walls, lifts, and being shoved: the walker's motion
relative to what it touches must not lead into it.
"""

import math

from carom.characters.footing import (
    UPRIGHT,
    belt,
    find_step,
    ground_velocity,
    is_wedged,
    keep_to_ground,
)
from carom.characters.obstacles import NOTHING, Trip, along, is_light, slight_speed
from carom.characters.sweeps import sweep
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp, cross, dot, length, perp
from carom.state.characters import Obstacle, Walker
from carom.state.records import DYNAMIC
from carom.state.world import State

MOST_TURNS = 64
OVERHEAD = 0.7
"""A face whose normal points down by more than this is a ceiling."""
SIDEWAYS = 0.2
"""A face that meets the ground's direction by less than this squeezes rather than shoves."""
YIELDING = 0.25
"""What gives way at this share of its speed is pushed, not climbed."""


@inline
def _stride(world: State, trip: Trip) -> Vec:
    """Its velocity over the ground."""
    return along(trip.normal) * trip.walk + belt(world, trip)


@inline
def _note_wall(walker: Walker, trip: Trip, obstacle: Obstacle, normal: Vec) -> None:
    if dot(normal, trip.up) < -OVERHEAD:
        walker.ceiling = True
    elif dot(normal, trip.up) < trip.level:
        walker.wall, walker.balked = -1 if normal.x > 0 else 1, obstacle.kind != DYNAMIC


@inline
def _flings(world: State, walker: Walker, obstacle: Obstacle, before: Vec, after: Vec) -> bool:
    """Whether a dynamic body would shove it much harder than it did shove the walker's body."""
    felt = max(length(before), length(world.bodies[walker.body].velocity))
    return obstacle.kind == DYNAMIC and length(after) > felt + slight_speed(walker)


@kernel
def _squeeze(world: State, trip: Trip, first: int, second: int) -> int:
    """Of two obstacles that leave no room, the livelier passes through it. Returns that one."""
    obstacles = world.characters.obstacles
    loser = first if obstacles[first].kind > obstacles[second].kind else second
    obstacles[loser].open = True
    if loser == trip.ground:
        trip.ground = NOTHING
    if loser == trip.wall:
        trip.wall = NOTHING
    return loser


@kernel
def _climb(world: State, walker: Walker, trip: Trip, index: int, normal: Vec) -> bool:
    """Take a step up, if that is what it has walked into."""
    obstacles = world.characters.obstacles
    giving = -dot(obstacles[index].velocity - obstacles[trip.ground].velocity, normal)
    pushed = obstacles[index].kind == DYNAMIC and giving > YIELDING * abs(walker.speed)
    if walker.speed * normal.x >= 0 or pushed:
        return False
    top, offset, top_normal = find_step(world, walker, trip)
    run = abs(offset.x - trip.offset.x)
    if top == NOTHING:
        return False
    trip.ground, trip.offset, trip.normal = top, offset, top_normal
    spent = run / ((1 - trip.time) * world.dt + 1e-300)
    trip.walk -= clamp(trip.walk, -spent, spent)
    return True


@kernel
def _meet_on_foot(world: State, walker: Walker, trip: Trip, index: int, normal: Vec) -> None:
    obstacles, rise = world.characters.obstacles, dot(normal, trip.up)
    if rise >= trip.level:
        trip.ground, trip.normal = index, normal
        return
    if _climb(world, walker, trip, index, normal):
        return
    obstacle, ground, tangent = obstacles[index], obstacles[trip.ground], along(trip.normal)
    _note_wall(walker, trip, obstacle, normal)
    closing, slant = dot(obstacle.shift - ground.shift, normal), dot(tangent, normal)
    if rise < -OVERHEAD and obstacle.kind == DYNAMIC:
        obstacle.open = True  # a load on its head, which its body bears
        return
    if (closing > trip.hair and abs(slant) < SIDEWAYS) or slant == 0:
        _squeeze(world, trip, trip.ground, index)
        return
    change = (closing / world.dt - dot(_stride(world, trip), normal)) / slant
    pace = ground.shift / world.dt + _stride(world, trip)
    if _flings(world, walker, obstacle, pace, pace + tangent * change):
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
    world: State, walker: Walker, trip: Trip, index: int, normal: Vec, flight: Vec
) -> Vec:
    """Returns what is left of `flight`, which is its mean velocity but for its walking."""
    obstacles, rise = world.characters.obstacles, dot(normal, trip.up)
    obstacle = obstacles[index]
    least = dot(obstacle.shift, normal) / world.dt
    if dot(flight, normal) <= least and (rise >= trip.level or is_wedged(world, trip, normal)):
        trip.ground, trip.normal = index, normal if rise >= trip.level else trip.up
        trip.walk, trip.wall = walker.speed, NOTHING
        return flight
    _note_wall(walker, trip, obstacle, normal)

    other, other_least, other_final = normal, -math.inf, -math.inf
    if trip.wall != NOTHING:
        wall, other = obstacles[trip.wall], trip.wall_normal
        other_least, other_final = dot(wall.shift, other) / world.dt, dot(wall.velocity, other)
        opposed = dot(normal, other) < 0 and abs(cross(normal, other)) < SIDEWAYS
        if opposed and (least + other_least) * world.dt > trip.hair:
            if _squeeze(world, trip, trip.wall, index) == index:
                return flight
            other_least = other_final = -math.inf
    mean = _deflect(flight, normal, least, other, other_least)
    final = _deflect(walker.flight, normal, dot(obstacle.velocity, normal), other, other_final)
    if trip.wall != NOTHING and _flings(world, walker, obstacles[trip.wall], flight, mean):
        _squeeze(world, trip, index, trip.wall)
        return flight
    if _flings(world, walker, obstacle, flight, mean):
        obstacle.open = True
        return flight
    flight = mean
    if not _flings(world, walker, obstacle, walker.flight, final):
        walker.flight = final

    # Walking adds no height, so it cannot take it up a face that is too steep.
    excess = least - dot(flight, normal) - trip.walk * normal.x
    if excess > 0 and rise < -OVERHEAD and trip.wall == NOTHING:
        flight += trip.up * (excess / rise)
    elif excess > 0 and trip.walk * normal.x < 0:
        trip.walk += excess / normal.x
    trip.wall, trip.wall_normal = index, normal
    return flight


@kernel
def _carried(world: State, walker: Walker, trip: Trip) -> Vec:
    """The velocity that the ground gives it."""
    ground, velocity = world.characters.obstacles[trip.ground], ground_velocity(world, trip)
    stride, felt = along(trip.normal) * trip.walk, world.bodies[walker.body].velocity
    light = is_light(world, walker, ground)
    if light and _flings(world, walker, ground, stride, velocity + stride):
        return trip.normal * dot(felt, trip.normal)
    return velocity


@kernel
def travel(world: State, walker: Walker, trip: Trip, pull: Vec) -> None:
    """Take the trip to its end, and leave the walker's velocity there in `walker`."""
    obstacles, dt = world.characters.obstacles, world.dt
    flight = walker.flight + pull * (0.5 * dt)  # the mean over a step, so that arcs are exact
    walker.flight += pull * dt
    walker.wall, walker.balked, walker.ceiling = 0, False, False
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
            flight = _meet_in_air(world, walker, trip, index, normal, flight)
        else:
            _meet_on_foot(world, walker, trip, index, normal)
    trip.time = 1.0

    if trip.ground != NOTHING:
        walker.flight = _carried(world, walker, trip)
        keep_to_ground(world, walker, trip, _stride(world, trip) * dt)
    heading = Vec(1.0, 0.0)
    if trip.ground != NOTHING:
        walker.flight, heading = _carried(world, walker, trip), along(trip.normal)
    walker.velocity = walker.flight + heading * trip.walk
