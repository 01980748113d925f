"""Casting a character's move among the obstacles, and depenetrating it from them."""

import math

from carom.engine.characters.obstacles import NO_OBSTACLE, MoveContext, is_light
from carom.engine.contacts.suppression import SOLID_SIDE
from carom.engine.geometry.depenetration import depenetrate
from carom.engine.geometry.raycast import (
    NO_TIE_BREAK,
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
    return not obstacle.one_way or dot(obstacle.one_way_normal, normal) >= SOLID_SIDE


@kernel
def sweep(
    world: State, move: MoveContext, start: Vec, translation: Vec, span: float
) -> tuple[int, float, Vec]:
    """The obstacle that stops a move, or NO_OBSTACLE; the fraction that is free; and the normal.

    The move takes `span` of the step, in which the obstacles move too.
    """
    obstacles, vertices = world.characters.obstacles, world.characters.depenetration.vertices
    first = NO_OBSTACLE
    fraction = 1.0
    normal = move.up
    tie_break = NO_TIE_BREAK
    found = CastOutput()
    for index in range(len(obstacles)):
        obstacle = obstacles[index]
        origin = start - obstacle.displacement * move.time
        relative = translation - obstacle.displacement * span
        distance = length(relative)
        if obstacle.disabled or distance <= move.epsilon:
            continue
        direction = relative / distance
        if ray_overlap_depth(vertices, obstacle.difference, origin, direction) < move.skin:
            continue
        gap, found.normal = signed_distance(vertices, obstacle.difference, origin)
        if gap < -move.epsilon:  # it may leave what it is in, but go no deeper
            if obstacle.one_way and gap < -move.skin:
                continue
            found.distance, found.tie_break = 0.0, 1.0
        else:
            found.distance, found.tie_break = fraction * distance, tie_break
            if not cast(found, vertices, obstacle.difference, origin, direction, move.epsilon):
                continue
        if obstacle.one_way or (move.ground != NO_OBSTACLE and span > 0):
            # At the very foot of a ramp it meets the ramp, and not the end of it.
            above = (obstacle.one_way_normal if obstacle.one_way else move.up) * move.skin
            point = origin + direction * found.distance + above
            _, upper = signed_distance(vertices, obstacle.difference, point)
            if dot(upper, found.normal) < 0.99 and dot(upper, above) > dot(found.normal, above):
                found.normal = upper if dot(relative, upper) < 0 else found.normal
        if dot(relative, found.normal) < -0.5 * move.epsilon and _is_solid(obstacle, found.normal):
            first, normal, tie_break = index, found.normal, found.tie_break
            fraction = min(found.distance / distance, 1.0)
    return first, fraction, normal


@kernel
def _depenetrate(world: State, character: CharacterRow, move: MoveContext, max_kind: int) -> bool:
    """Take the shortest way out of the obstacles up to a kind, if no other is in that way."""
    problem, obstacles = world.characters.depenetration, world.characters.obstacles
    problem.shapes.resize(0)
    depth, pressed = 0.0, False
    for obstacle in obstacles:
        inside = obstacle.gap < -move.epsilon
        if obstacle.disabled or obstacle.kind > max_kind:
            continue
        if obstacle.one_way and not (inside and _is_solid(obstacle, obstacle.normal)):
            continue
        leans = obstacle.kind == DYNAMIC and dot(obstacle.normal, move.up) < move.min_rise
        if inside and leans and obstacle.gap > -SLOP * world.units_per_meter:
            continue  # what leans on it sinks in a little, and the solver sees to that
        if obstacle.gap < -0.2 * character.half_size.x and is_light(world, character, obstacle):
            continue  # of the two, that is the one to make way
        problem.shapes.append(obstacle.difference)
        if inside:
            depth, pressed = max(depth, -obstacle.gap), pressed or obstacle.kind != STATIC
    if depth == 0:
        return True
    # What is crushed stays where it is, rather than leap to the far side of the press.
    problem.tolerance = move.epsilon
    reach = 3 * depth if character.teleported else min(3 * depth, move.reach)
    if not depenetrate(problem, reach if pressed else math.inf):
        return False
    direction, found = problem.translation / problem.distance, CastOutput()
    for obstacle in obstacles:
        found.distance = problem.distance - move.skin
        found.tie_break = NO_TIE_BREAK
        origin = move.offset
        if obstacle.one_way or obstacle.kind > max_kind:
            continue
        if not cast(found, problem.vertices, obstacle.difference, origin, direction, move.epsilon):
            continue
        if ray_overlap_depth(problem.vertices, obstacle.difference, origin, direction) >= move.skin:
            return False
    move.offset = problem.translation
    return True


@kernel
def move_out_of_overlap(world: State, character: CharacterRow, move: MoveContext) -> None:
    """Leave whatever the character starts in; failing that, at least the static shapes."""
    if not _depenetrate(world, character, move, DYNAMIC):
        _depenetrate(world, character, move, STATIC)
