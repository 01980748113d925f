"""Where a character can stand: slopes, steps, and the way down to them."""

import math

from carom.engine.characters.obstacles import NO_OBSTACLE, MoveContext, ground_tangent, is_light
from carom.engine.characters.sweeps import sweep
from carom.engine.geometry.convex import local_support
from carom.engine.state.characters import CharacterRow, Obstacle
from carom.engine.state.records import DYNAMIC, NONE
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import dot, perp

WALL_RISE = 1e-3
"""A face whose normal rises by less than this is a wall, which bears no weight."""


@inline
def surface_velocity(world: State, move: MoveContext) -> Vec:
    """How the ground's surface runs round it, as on a conveyor or a wheel."""
    ground = world.characters.obstacles[move.ground]
    return perp(move.normal) * (ground.rolling_speed - ground.surface_speed)


@inline
def ground_velocity(world: State, move: MoveContext) -> Vec:
    return world.characters.obstacles[move.ground].velocity + surface_velocity(world, move)


@inline
def step_lookahead(character: CharacterRow, move: MoveContext) -> float:
    """How far ahead the top of a step may be, if its face is too steep to count as a slope."""
    run = character.step_height / max(math.tan(character.max_slope), 0.5)
    return run + 2 * move.skin


@kernel
def sweep_down(world: State, move: MoveContext, start: Vec, depth: float) -> tuple[int, float, Vec]:
    """Where a floor meets a steep face, this finds the floor."""
    ground, fraction, normal = sweep(world, move, start, -move.up * depth, 0.0)
    if ground != NO_OBSTACLE and dot(normal, move.up) < move.min_rise:
        aside = start + Vec(math.copysign(0.01 * move.skin, normal.x), 0.0)
        other, far, facing = sweep(world, move, aside, -move.up * depth, 0.0)
        beside = other != NO_OBSTACLE and (far - fraction) * depth < move.skin
        if beside and dot(facing, move.up) >= move.min_rise:
            return other, fraction, facing
    return ground, fraction, normal


@kernel
def find_step(world: State, character: CharacterRow, move: MoveContext) -> tuple[int, Vec, Vec]:
    """The first foothold ahead, if it leads to ground that is at most a step higher.

    Gives its obstacle, offset and normal. On a bevel or a log, the foothold itself is steep.
    """
    height = character.step_height + move.epsilon
    height *= sweep(world, move, move.offset, move.up * height, 0.0)[1]
    raised = move.offset + move.up * height
    run = 2 * move.skin
    longest = step_lookahead(character, move)
    first = NO_OBSTACLE, move.offset, move.up
    while True:
        ahead = Vec(math.copysign(run, character.wanted_speed), 0.0)
        wall, fraction, _ = sweep(world, move, raised, ahead, 0.0)
        ground, fall, normal = sweep_down(world, move, raised + ahead * fraction, height)
        if ground == NO_OBSTACLE or run * fraction <= move.skin:
            break
        if first[0] == NO_OBSTACLE:
            first = ground, raised + ahead * fraction - move.up * (height * fall), normal
        if dot(normal, move.up) >= move.min_rise:
            return first
        if wall != NO_OBSTACLE or run >= longest:
            break
        run = min(2 * run, longest)
    return NO_OBSTACLE, move.offset, move.up


@kernel
def is_wedged(world: State, move: MoveContext, normal: Vec) -> bool:
    """Whether a second steep face keeps it from sliding down this one."""
    if dot(normal, move.up) < WALL_RISE:
        return False
    downhill = ground_tangent(normal) * math.copysign(move.skin, normal.x)
    other, _, facing = sweep(world, move, move.offset, downhill, 0.0)
    return other != NO_OBSTACLE and facing.x * normal.x < 0 and dot(facing, move.up) < move.min_rise


@kernel
def snap_to_ground(
    world: State, character: CharacterRow, move: MoveContext, translation: Vec
) -> None:
    """After a move along the ground, come down a step or over a crest; or else leave it."""
    step = character.step_height + 2 * move.skin + max(dot(translation, move.up), 0.0)
    run = abs(translation.x)
    depth, start = step + run * math.tan(character.max_slope), move.offset
    move.ground, fraction, move.normal = sweep_down(world, move, start, depth)
    normal, rise = move.normal, dot(move.normal, move.up)
    # It follows a slope down any distance, but not a cliff.
    if move.ground == NO_OBSTACLE or (fraction * depth - step) * rise > run * abs(normal.x):
        move.ground = NO_OBSTACLE
        return
    move.offset -= move.up * (fraction * depth)
    if rise >= move.min_rise:
        return
    if (
        character.wanted_speed * normal.x < 0
        and find_step(world, character, move)[0] != NO_OBSTACLE
    ):
        return  # it is on its way up the face of a step
    if is_wedged(world, move, normal):
        move.normal = move.up
    else:
        move.ground, move.offset = NO_OBSTACLE, start


@inline
def _is_loose(world: State, character: CharacterRow, obstacle: Obstacle) -> bool:
    return is_light(world, character, obstacle) and world.bodies[obstacle.body].first_joint == NONE


@kernel
def nears_step(world: State, character: CharacterRow, move: MoveContext) -> bool:
    """Whether its next move leads over a ledge, rather than into something to be kicked."""
    if move.ground == NO_OBSTACLE or character.wanted_speed == 0:
        return False
    obstacles, vertices = world.characters.obstacles, world.characters.depenetration.vertices
    translation = ground_tangent(move.normal) * (1.5 * character.wanted_speed * world.dt)
    start = move.offset
    index, fraction, normal = sweep(world, move, start + move.up * move.skin, translation, 0.0)
    if index != NO_OBSTACLE and dot(normal, move.up) < move.min_rise:
        if _is_loose(world, character, obstacles[index]):
            return False
        move.offset += translation * fraction
        top, move.offset = find_step(world, character, move)[0], start
        return top != NO_OBSTACLE
    # The next plank of a bridge may be level now, but this one sinks under its weight.
    behind = Vec(-math.copysign(1.0, character.wanted_speed), 0.0)
    for obstacle in obstacles:
        if obstacle.kind == DYNAMIC and not _is_loose(world, character, obstacle):
            difference = obstacle.difference
            distance = -local_support(vertices, difference, behind) - difference.radius
            height = local_support(vertices, difference, move.up) + difference.radius
            if -move.skin < distance < abs(translation.x) and abs(height) < character.step_height:
                return True
    return False
