"""Where a walker can stand: slopes, steps, and the way down to them."""

import math

from carom.characters.obstacles import NOTHING, Trip, along, is_light
from carom.characters.sweeps import sweep
from carom.geometry.convex import farthest
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import dot, perp
from carom.state.characters import Obstacle, Walker
from carom.state.records import DYNAMIC, NONE
from carom.state.world import State

UPRIGHT = 1e-3
"""A face whose normal rises by less than this is a wall, which bears no weight."""


@inline
def belt(world: State, trip: Trip) -> Vec:
    """How the ground's surface runs round it, as on a conveyor or a wheel."""
    ground = world.characters.obstacles[trip.ground]
    return perp(trip.normal) * (ground.roll - world.shapes[ground.shape].surface_speed)


@inline
def ground_velocity(world: State, trip: Trip) -> Vec:
    return world.characters.obstacles[trip.ground].velocity + belt(world, trip)


@inline
def run_up(walker: Walker, trip: Trip) -> float:
    """How far ahead the top of a step may be, if its face is too steep to count as a slope."""
    run = walker.step_height / max(math.tan(walker.max_slope), 0.5)
    return run + 2 * trip.graze


@kernel
def sweep_down(world: State, trip: Trip, start: Vec, depth: float) -> tuple[int, float, Vec]:
    """Where a floor meets a steep face, this finds the floor."""
    ground, share, normal = sweep(world, trip, start, -trip.up * depth, 0.0)
    if ground != NOTHING and dot(normal, trip.up) < trip.level:
        aside = start + Vec(math.copysign(0.01 * trip.graze, normal.x), 0.0)
        other, far, facing = sweep(world, trip, aside, -trip.up * depth, 0.0)
        beside = other != NOTHING and (far - share) * depth < trip.graze
        if beside and dot(facing, trip.up) >= trip.level:
            return other, share, facing
    return ground, share, normal


@kernel
def find_step(world: State, walker: Walker, trip: Trip) -> tuple[int, Vec, Vec]:
    """The first foothold ahead, if it leads to ground that is at most a step higher.

    Gives its obstacle, offset and normal. On a bevel or a log, the foothold itself is steep.
    """
    height = walker.step_height + trip.hair
    height *= sweep(world, trip, trip.offset, trip.up * height, 0.0)[1]
    raised, run, longest = trip.offset + trip.up * height, 2 * trip.graze, run_up(walker, trip)
    first = NOTHING, trip.offset, trip.up
    while True:
        ahead = Vec(math.copysign(run, walker.speed), 0.0)
        wall, share, _ = sweep(world, trip, raised, ahead, 0.0)
        ground, fall, normal = sweep_down(world, trip, raised + ahead * share, height)
        if ground == NOTHING or run * share <= trip.graze:
            break
        if first[0] == NOTHING:
            first = ground, raised + ahead * share - trip.up * (height * fall), normal
        if dot(normal, trip.up) >= trip.level:
            return first
        if wall != NOTHING or run >= longest:
            break
        run = min(2 * run, longest)
    return NOTHING, trip.offset, trip.up


@kernel
def is_wedged(world: State, trip: Trip, normal: Vec) -> bool:
    """Whether a second steep face keeps it from sliding down this one."""
    if dot(normal, trip.up) < UPRIGHT:
        return False
    downhill = along(normal) * math.copysign(trip.graze, normal.x)
    other, _, facing = sweep(world, trip, trip.offset, downhill, 0.0)
    return other != NOTHING and facing.x * normal.x < 0 and dot(facing, trip.up) < trip.level


@kernel
def keep_to_ground(world: State, walker: Walker, trip: Trip, stride: Vec) -> None:
    """After a stride, come down a step or over a crest; or else leave the ground."""
    step, run = walker.step_height + 2 * trip.graze + max(dot(stride, trip.up), 0.0), abs(stride.x)
    drop, start = step + run * math.tan(walker.max_slope), trip.offset
    trip.ground, share, trip.normal = sweep_down(world, trip, start, drop)
    normal, rise = trip.normal, dot(trip.normal, trip.up)
    # It follows a slope down any distance, but not a cliff.
    if trip.ground == NOTHING or (share * drop - step) * rise > run * abs(normal.x):
        trip.ground = NOTHING
        return
    trip.offset -= trip.up * (share * drop)
    if rise >= trip.level:
        return
    if walker.speed * normal.x < 0 and find_step(world, walker, trip)[0] != NOTHING:
        return  # it is on its way up the face of a step
    if is_wedged(world, trip, normal):
        trip.normal = trip.up
    else:
        trip.ground, trip.offset = NOTHING, start


@inline
def _is_loose(world: State, walker: Walker, obstacle: Obstacle) -> bool:
    return is_light(world, walker, obstacle) and world.bodies[obstacle.body].first_joint == NONE


@kernel
def nears_step(world: State, walker: Walker, trip: Trip) -> bool:
    """Whether its next stride leads over a ledge, rather than into something to be kicked."""
    if trip.ground == NOTHING or walker.speed == 0:
        return False
    obstacles, vertices = world.characters.obstacles, world.characters.thicket.vertices
    stride, start = along(trip.normal) * (1.5 * walker.speed * world.dt), trip.offset
    index, share, normal = sweep(world, trip, start + trip.up * trip.graze, stride, 0.0)
    if index != NOTHING and dot(normal, trip.up) < trip.level:
        if _is_loose(world, walker, obstacles[index]):
            return False
        trip.offset += stride * share
        top, trip.offset = find_step(world, walker, trip)[0], start
        return top != NOTHING
    # The next plank of a bridge may be level now, but this one sinks under its weight.
    behind = Vec(-math.copysign(1.0, walker.speed), 0.0)
    for obstacle in obstacles:
        if obstacle.kind == DYNAMIC and not _is_loose(world, walker, obstacle):
            moves = obstacle.moves
            distance = -farthest(vertices, moves, behind) - moves.radius
            height = farthest(vertices, moves, trip.up) + moves.radius
            if -trip.graze < distance < abs(stride.x) and abs(height) < walker.step_height:
                return True
    return False
