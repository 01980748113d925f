"""Trying a move among the obstacles, and getting out of any that hold the walker."""

import math

from carom.engine.characters.obstacles import NOTHING, MoveContext, is_light
from carom.engine.contacts.suppression import SOLID_SIDE
from carom.engine.geometry.depenetration import depenetrate
from carom.engine.geometry.raycast import (
    NO_LEAN,
    CastOutput,
    cast,
    ray_overlap_depth,
    signed_distance,
)
from carom.engine.state.characters import CharacterRow, Obstacle
from carom.engine.state.records import DYNAMIC, STATIC
from carom.engine.state.tuning import SLOP
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import dot, length


@inline
def _is_solid(obstacle: Obstacle, normal: Vec) -> bool:
    return not obstacle.one_way or dot(obstacle.facing, normal) >= SOLID_SIDE


@kernel
def sweep(
    world: State, trip: MoveContext, start: Vec, move: Vec, span: float
) -> tuple[int, float, Vec]:
    """The obstacle that stops a move, or NOTHING; the share that is free; and the normal.

    The move takes `span` of the step, in which the obstacles move too.
    """
    obstacles, vertices = world.characters.obstacles, world.characters.depenetration.vertices
    first, share, normal, lean, found = NOTHING, 1.0, trip.up, NO_LEAN, CastOutput()
    for index in range(len(obstacles)):
        obstacle = obstacles[index]
        origin, way = start - obstacle.shift * trip.time, move - obstacle.shift * span
        distance = length(way)
        if obstacle.open or distance <= trip.hair:
            continue
        direction = way / distance
        if ray_overlap_depth(vertices, obstacle.moves, origin, direction) < trip.graze:
            continue
        gap, found.normal = signed_distance(vertices, obstacle.moves, origin)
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
            _, upper = signed_distance(
                vertices, obstacle.moves, origin + direction * found.distance + above
            )
            if dot(upper, found.normal) < 0.99 and dot(upper, above) > dot(found.normal, above):
                found.normal = upper if dot(way, upper) < 0 else found.normal
        if dot(way, found.normal) < -0.5 * trip.hair and _is_solid(obstacle, found.normal):
            first, normal, lean = index, found.normal, found.lean
            share = min(found.distance / distance, 1.0)
    return first, share, normal


@kernel
def _get_out(world: State, character: CharacterRow, move: MoveContext, liveliest: int) -> bool:
    """Take the shortest way out of the obstacles up to a kind, if no other is in that way."""
    problem, obstacles = world.characters.depenetration, world.characters.obstacles
    problem.shapes.resize(0)
    depth, pressed = 0.0, False
    for obstacle in obstacles:
        inside = obstacle.gap < -move.hair
        if obstacle.open or obstacle.kind > liveliest:
            continue
        if obstacle.one_way and not (inside and _is_solid(obstacle, obstacle.normal)):
            continue
        leans = obstacle.kind == DYNAMIC and dot(obstacle.normal, move.up) < move.level
        if inside and leans and obstacle.gap > -SLOP * world.units_per_meter:
            continue  # what leans on it sinks in a little, and the solver sees to that
        if obstacle.gap < -0.2 * character.half_size.x and is_light(world, character, obstacle):
            continue  # of the two, that is the one to make way
        problem.shapes.append(obstacle.moves)
        if inside:
            depth, pressed = max(depth, -obstacle.gap), pressed or obstacle.kind != STATIC
    if depth == 0:
        return True
    # What is crushed stays where it is, rather than leap to the far side of the press.
    problem.tolerance = move.hair
    reach = 3 * depth if character.teleported else min(3 * depth, move.reach)
    if not depenetrate(problem, reach if pressed else math.inf):
        return False
    way, found = problem.way / problem.distance, CastOutput()
    for obstacle in obstacles:
        found.distance, found.lean, origin = problem.distance - move.graze, NO_LEAN, move.offset
        if obstacle.one_way or obstacle.kind > liveliest:
            continue
        blocks = cast(found, problem.vertices, obstacle.moves, origin, way, move.hair)
        if (
            blocks
            and ray_overlap_depth(problem.vertices, obstacle.moves, origin, way) >= move.graze
        ):
            return False
    move.offset = problem.way
    return True


@kernel
def move_out_of_overlap(world: State, character: CharacterRow, move: MoveContext) -> None:
    """Leave whatever the walker starts in; failing that, at least the scenery."""
    if not _get_out(world, character, move, DYNAMIC):
        _get_out(world, character, move, STATIC)
