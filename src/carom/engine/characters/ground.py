"""Where a walker can stand: slopes, steps, and the way down to them."""

import math

from carom.engine.characters.obstacles import NOTHING, MoveContext, along, is_light
from carom.engine.characters.sweeps import sweep
from carom.engine.geometry.convex import local_support
from carom.engine.state.characters import CharacterRow, Obstacle
from carom.engine.state.records import DYNAMIC, NONE
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import dot, perp

UPRIGHT = 1e-3
"""A face whose normal rises by less than this is a wall, which bears no weight."""


@inline
def surface_velocity(world: State, move: MoveContext) -> Vec:
    """How the ground's surface runs round it, as on a conveyor or a wheel."""
    ground = world.characters.obstacles[move.ground]
    return perp(move.normal) * (ground.roll - world.shapes[ground.shape].surface_speed)


@inline
def ground_velocity(world: State, move: MoveContext) -> Vec:
    return world.characters.obstacles[move.ground].velocity + surface_velocity(world, move)


@inline
def step_lookahead(character: CharacterRow, move: MoveContext) -> float:
    """How far ahead the top of a step may be, if its face is too steep to count as a slope."""
    run = character.step_height / max(math.tan(character.max_slope), 0.5)
    return run + 2 * move.graze


@kernel
def sweep_down(world: State, move: MoveContext, start: Vec, depth: float) -> tuple[int, float, Vec]:
    """Where a floor meets a steep face, this finds the floor."""
    ground, share, normal = sweep(world, move, start, -move.up * depth, 0.0)
    if ground != NOTHING and dot(normal, move.up) < move.level:
        aside = start + Vec(math.copysign(0.01 * move.graze, normal.x), 0.0)
        other, far, facing = sweep(world, move, aside, -move.up * depth, 0.0)
        beside = other != NOTHING and (far - share) * depth < move.graze
        if beside and dot(facing, move.up) >= move.level:
            return other, share, facing
    return ground, share, normal


@kernel
def find_step(world: State, character: CharacterRow, move: MoveContext) -> tuple[int, Vec, Vec]:
    """The first foothold ahead, if it leads to ground that is at most a step higher.

    Gives its obstacle, offset and normal. On a bevel or a log, the foothold itself is steep.
    """
    height = character.step_height + move.hair
    height *= sweep(world, move, move.offset, move.up * height, 0.0)[1]
    raised, run, longest = (
        move.offset + move.up * height,
        2 * move.graze,
        step_lookahead(character, move),
    )
    first = NOTHING, move.offset, move.up
    while True:
        ahead = Vec(math.copysign(run, character.speed), 0.0)
        wall, share, _ = sweep(world, move, raised, ahead, 0.0)
        ground, fall, normal = sweep_down(world, move, raised + ahead * share, height)
        if ground == NOTHING or run * share <= move.graze:
            break
        if first[0] == NOTHING:
            first = ground, raised + ahead * share - move.up * (height * fall), normal
        if dot(normal, move.up) >= move.level:
            return first
        if wall != NOTHING or run >= longest:
            break
        run = min(2 * run, longest)
    return NOTHING, move.offset, move.up


@kernel
def is_wedged(world: State, move: MoveContext, normal: Vec) -> bool:
    """Whether a second steep face keeps it from sliding down this one."""
    if dot(normal, move.up) < UPRIGHT:
        return False
    downhill = along(normal) * math.copysign(move.graze, normal.x)
    other, _, facing = sweep(world, move, move.offset, downhill, 0.0)
    return other != NOTHING and facing.x * normal.x < 0 and dot(facing, move.up) < move.level


@kernel
def snap_to_ground(world: State, character: CharacterRow, move: MoveContext, stride: Vec) -> None:
    """After a stride, come down a step or over a crest; or else leave the ground."""
    step, run = (
        character.step_height + 2 * move.graze + max(dot(stride, move.up), 0.0),
        abs(stride.x),
    )
    drop, start = step + run * math.tan(character.max_slope), move.offset
    move.ground, share, move.normal = sweep_down(world, move, start, drop)
    normal, rise = move.normal, dot(move.normal, move.up)
    # It follows a slope down any distance, but not a cliff.
    if move.ground == NOTHING or (share * drop - step) * rise > run * abs(normal.x):
        move.ground = NOTHING
        return
    move.offset -= move.up * (share * drop)
    if rise >= move.level:
        return
    if character.speed * normal.x < 0 and find_step(world, character, move)[0] != NOTHING:
        return  # it is on its way up the face of a step
    if is_wedged(world, move, normal):
        move.normal = move.up
    else:
        move.ground, move.offset = NOTHING, start


@inline
def _is_loose(world: State, character: CharacterRow, obstacle: Obstacle) -> bool:
    return is_light(world, character, obstacle) and world.bodies[obstacle.body].first_joint == NONE


@kernel
def nears_step(world: State, character: CharacterRow, move: MoveContext) -> bool:
    """Whether its next stride leads over a ledge, rather than into something to be kicked."""
    if move.ground == NOTHING or character.speed == 0:
        return False
    obstacles, vertices = world.characters.obstacles, world.characters.depenetration.vertices
    stride, start = along(move.normal) * (1.5 * character.speed * world.dt), move.offset
    index, share, normal = sweep(world, move, start + move.up * move.graze, stride, 0.0)
    if index != NOTHING and dot(normal, move.up) < move.level:
        if _is_loose(world, character, obstacles[index]):
            return False
        move.offset += stride * share
        top, move.offset = find_step(world, character, move)[0], start
        return top != NOTHING
    # The next plank of a bridge may be level now, but this one sinks under its weight.
    behind = Vec(-math.copysign(1.0, character.speed), 0.0)
    for obstacle in obstacles:
        if obstacle.kind == DYNAMIC and not _is_loose(world, character, obstacle):
            moves = obstacle.moves
            distance = -local_support(vertices, moves, behind) - moves.radius
            height = local_support(vertices, moves, move.up) + moves.radius
            if -move.graze < distance < abs(stride.x) and abs(height) < character.step_height:
                return True
    return False
