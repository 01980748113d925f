"""Trying a move among the obstacles, and getting out of any that hold the walker."""

import math

from carom.characters.obstacles import NOTHING, Trip, is_light
from carom.collision.ghosts import SOLID_SIDE
from carom.geometry.cast import NO_LEAN, Crossing, bite, cast, clearance
from carom.geometry.escape import escape
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import dot, length
from carom.state.characters import Obstacle, Walker
from carom.state.records import DYNAMIC, STATIC
from carom.state.tuning import SLOP
from carom.state.world import State


@inline
def _is_solid(obstacle: Obstacle, normal: Vec) -> bool:
    return not obstacle.one_way or dot(obstacle.facing, normal) >= SOLID_SIDE


@kernel
def sweep(world: State, trip: Trip, start: Vec, move: Vec, span: float) -> tuple[int, float, Vec]:
    """The obstacle that stops a move, or NOTHING; the share that is free; and the normal.

    The move takes `span` of the step, in which the obstacles move too.
    """
    obstacles, vertices = world.characters.obstacles, world.characters.thicket.vertices
    first, share, normal, lean, found = NOTHING, 1.0, trip.up, NO_LEAN, Crossing()
    for index in range(len(obstacles)):
        obstacle = obstacles[index]
        origin, way = start - obstacle.shift * trip.time, move - obstacle.shift * span
        distance = length(way)
        if obstacle.open or distance <= trip.hair:
            continue
        direction = way / distance
        if bite(vertices, obstacle.moves, origin, direction) < trip.graze:
            continue
        gap, found.normal = clearance(vertices, obstacle.moves, origin)
        if gap < -trip.hair:  # it may leave what it is in, but go no deeper
            if obstacle.one_way and gap < -trip.graze:
                continue
            found.distance, found.lean = 0.0, 1.0
        else:
            found.distance, found.lean = share * distance, lean
            if not cast(found, vertices, obstacle.moves, origin, direction, trip.hair):
                continue
        if obstacle.one_way or (trip.ground != NOTHING and span > 0):
            # At the very foot of a ramp it meets the ramp, and not the end of it.
            above = (obstacle.facing if obstacle.one_way else trip.up) * trip.graze
            _, upper = clearance(
                vertices, obstacle.moves, origin + direction * found.distance + above
            )
            if dot(upper, found.normal) < 0.99 and dot(upper, above) > dot(found.normal, above):
                found.normal = upper if dot(way, upper) < 0 else found.normal
        if dot(way, found.normal) < -0.5 * trip.hair and _is_solid(obstacle, found.normal):
            first, normal, lean = index, found.normal, found.lean
            share = min(found.distance / distance, 1.0)
    return first, share, normal


@kernel
def _get_out(world: State, walker: Walker, trip: Trip, liveliest: int) -> bool:
    """Take the shortest way out of the obstacles up to a kind, if no other is in that way."""
    thicket, obstacles = world.characters.thicket, world.characters.obstacles
    thicket.shapes.resize(0)
    depth, pressed = 0.0, False
    for obstacle in obstacles:
        inside = obstacle.gap < -trip.hair
        if obstacle.open or obstacle.kind > liveliest:
            continue
        if obstacle.one_way and not (inside and _is_solid(obstacle, obstacle.normal)):
            continue
        leans = obstacle.kind == DYNAMIC and dot(obstacle.normal, trip.up) < trip.level
        if inside and leans and obstacle.gap > -SLOP * world.unit:
            continue  # what leans on it sinks in a little, and the solver sees to that
        if obstacle.gap < -0.2 * walker.half.x and is_light(world, walker, obstacle):
            continue  # of the two, that is the one to make way
        thicket.shapes.append(obstacle.moves)
        if inside:
            depth, pressed = max(depth, -obstacle.gap), pressed or obstacle.kind != STATIC
    if depth == 0:
        return True
    # What is crushed stays where it is, rather than leap to the far side of the press.
    thicket.tolerance = trip.hair
    reach = 3 * depth if walker.placed else min(3 * depth, trip.reach)
    if not escape(thicket, reach if pressed else math.inf):
        return False
    way, found = thicket.way / thicket.distance, Crossing()
    for obstacle in obstacles:
        found.distance, found.lean, origin = thicket.distance - trip.graze, NO_LEAN, trip.offset
        if obstacle.one_way or obstacle.kind > liveliest:
            continue
        blocks = cast(found, thicket.vertices, obstacle.moves, origin, way, trip.hair)
        if blocks and bite(thicket.vertices, obstacle.moves, origin, way) >= trip.graze:
            return False
    trip.offset = thicket.way
    return True


@kernel
def get_clear(world: State, walker: Walker, trip: Trip) -> None:
    """Leave whatever the walker starts in; failing that, at least the scenery."""
    if not _get_out(world, walker, trip, DYNAMIC):
        _get_out(world, walker, trip, STATIC)
