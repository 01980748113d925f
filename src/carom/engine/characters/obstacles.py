"""What is near a walker, as seen from its centre.

Each piece is grown by the walker's box, so that the walker itself is a point, and a move is a ray.
"""

import math

from carom.engine.geometry.compound import noise_at
from carom.engine.geometry.convex import Convex, Pose, turned
from carom.engine.geometry.minkowski import minkowski_difference, touch_point
from carom.engine.geometry.raycast import signed_distance
from carom.engine.spatial.hash_grid import query_aabb
from carom.engine.state.characters import CharacterRow, Obstacle
from carom.engine.state.filters import filters_match
from carom.engine.state.records import NONE
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import dot, length, perp, rotate, unrotate
from carom.native.record import Record

NOTHING = -1
HAIR = 1e-7
"""A walker this many metres from a surface is on it."""
GRAZE = 0.001
"""A ledge or a lip of fewer metres than this is not there, so ill-fitting tiles never snag."""
LIGHT = 4.0
"""A walker can kick about what has less than this many times its mass."""


class MoveContext(Record):
    """A walker's way through one step."""

    pose: Pose  # where it starts
    up: Vec
    level: float  # the least upward part of a normal that it can stand on
    hair: float
    graze: float
    reach: float  # how far around it the obstacles are known
    time: float  # from 0 to 1
    offset: Vec  # from where it started
    ground: int  # an obstacle, or NOTHING
    normal: Vec
    wall: int  # the last obstacle that turned it aside, or NOTHING
    wall_normal: Vec
    walk: float  # the speed that walls have left it


@kernel
def begin_move(move: MoveContext, world: State, character: CharacterRow, center: Vec) -> None:
    """Start from a centre of mass."""
    move.pose.center = center - world.bodies[character.body].local_center
    move.pose.rotation = Vec(1.0, 0.0)
    move.up = Vec(0.0, -1.0 if world.gravity.y > 0 else 1.0)
    if world.gravity.y == 0:
        move.up = Vec(0.0, math.copysign(1.0, character.normal.y))
    move.level = math.cos(character.max_slope) - 1e-9
    move.graze = min(
        GRAZE * world.units_per_meter, 0.01 * min(character.half_size.x, character.half_size.y)
    )
    move.hair = move.graze * (HAIR / GRAZE) + 4 * noise_at(center)
    move.ground = move.wall = NOTHING
    move.walk = character.speed


@inline
def along(normal: Vec) -> Vec:
    """The direction of the ground, towards +x."""
    return perp(normal) * -math.copysign(1.0, normal.y)


@inline
def slight_speed(character: CharacterRow) -> float:
    """Half its height in a second."""
    return character.half_size.y


@inline
def is_light(world: State, character: CharacterRow, obstacle: Obstacle) -> bool:
    """Whether it can kick the obstacle about. Another character is no such thing."""
    body = world.bodies[obstacle.body]
    return body.mass < LIGHT * world.bodies[character.body].mass and body.inverse_inertia > 0


@inline
def _lay_out_box(world: State, box: Convex, half: Vec) -> None:
    corners, normal = world.characters.box, Vec(1.0, 0.0)
    box.stop = 4
    corners.resize(4)
    for vertex in corners:
        corner = normal - perp(normal)
        vertex.point, vertex.normal = Vec(corner.x * half.x, corner.y * half.y), normal
        normal = perp(normal)


@kernel
def _grow(world: State, move: MoveContext, obstacle: Obstacle, box: Convex, pose: Pose) -> None:
    """Grow an obstacle's piece, at `pose`, by the walker's box, and measure the gap to it."""
    room, piece = world.characters.depenetration.vertices, world.shapes[obstacle.shape].convex
    minkowski_difference(
        room, obstacle.moves, world.vertices, piece, pose, world.characters.box, box, move.pose
    )
    obstacle.gap, obstacle.normal = signed_distance(room, obstacle.moves, Vec(0.0, 0.0))


@kernel
def _describe(
    world: State, move: MoveContext, obstacle: Obstacle, box: Convex, index: int, moved: bool
) -> None:
    """Fill in an obstacle from a piece: as it was when the step began, if it has `moved`."""
    shape, pose = world.shapes[index], Pose()
    body = world.bodies[shape.body]
    obstacle.shape, obstacle.body, obstacle.kind = index, shape.body, body.kind
    obstacle.one_way, obstacle.facing = (
        shape.one_way,
        rotate(body.pose.rotation, shape.one_way_normal),
    )
    turn = body.angle - body.last_angle if moved else 0.0
    pose.center = body.last_center if moved else body.pose.center
    pose.rotation = turned(body.pose.rotation, -turn) if turn != 0 else body.pose.rotation
    _grow(world, move, obstacle, box, pose)
    obstacle.open = shape.one_way and obstacle.gap < -move.graze
    obstacle.shift, obstacle.velocity = body.pose.center - pose.center, body.velocity
    obstacle.roll = body.angular_velocity * body.min_extent if body.is_circle else 0.0
    if body.is_circle or (turn == 0 and body.angular_velocity == 0):
        return
    # It takes its last angle at once, about the point that the walker is nearest to.
    corners, normal = world.characters.box, obstacle.normal
    arm = touch_point(
        world.vertices, shape.convex, pose, corners, box, move.pose, normal, move.hair
    )
    turned_arm = rotate(body.pose.rotation, unrotate(pose.rotation, arm))
    obstacle.shift += turned_arm - arm
    obstacle.velocity += perp(arm) * body.angular_velocity
    pose.center, pose.rotation = pose.center + (arm - turned_arm), body.pose.rotation
    _grow(world, move, obstacle, box, pose)


@inline
def _tame_debris(
    world: State, character: CharacterRow, move: MoveContext, obstacle: Obstacle, box: Convex
) -> None:
    """A pebble that shoots from under its feet must not take it along.

    So a light thing that does not move with the walker's body counts only where it has ended up.
    """
    own, body, normal = world.bodies[character.body], world.bodies[obstacle.body], obstacle.normal
    relative = obstacle.velocity + perp(normal) * obstacle.roll - own.velocity
    slip = max(length(relative) - abs(character.speed), dot(relative, normal))
    if dot(normal, move.up) >= move.level:
        slip = length(relative + along(normal) * (0.0 if character.blocked else character.speed))
    if is_light(world, character, obstacle) and slip > slight_speed(character):
        _grow(world, move, obstacle, box, body.pose)
        obstacle.open |= obstacle.gap < -move.graze
        obstacle.shift, obstacle.roll = Vec(0.0, 0.0), 0.0
        obstacle.velocity = obstacle.normal * dot(own.velocity, obstacle.normal)


@inline
def _open_siblings(world: State, character: CharacterRow) -> None:
    """Halfway through one piece of a one-way shape, it cannot land on the next."""
    for passed in world.characters.obstacles:
        shape = world.shapes[passed.shape]
        underfoot = character.ground != NONE and character.ground_body == shape.body
        if passed.open and shape.is_piece and not underfoot:
            for other in world.characters.obstacles:
                if (
                    other.body == shape.body
                    and world.shapes[other.shape].shape_id == shape.shape_id
                ):
                    other.open = True


@kernel
def gather_obstacles(
    world: State, character: CharacterRow, move: MoveContext, reach: float, moved: bool
) -> None:
    """List the obstacles within `reach`. If they have `moved` in this step, note how."""
    box, center, obstacles = Convex(), move.pose.center, world.characters.obstacles
    _lay_out_box(world, box, character.half_size)
    move.reach = reach
    span, shoved = character.half_size + Vec(reach, reach), 0.0
    for _ in range(2):  # again, more widely, if something near may shove it
        obstacles.resize(0)
        world.characters.depenetration.vertices.resize(0)
        query_aabb(world, center - span, center + span)
        for index in world.broad.query_results:
            shape = world.shapes[index]
            solid = shape.body != character.body and not shape.sensor
            if solid and filters_match(character.filter, shape):
                obstacle = obstacles.add()
                _describe(world, move, obstacle, box, index, moved)
                if moved:
                    _tame_debris(world, character, move, obstacle, box)
        for obstacle in obstacles:
            if obstacle.gap <= reach + length(obstacle.shift):
                shoved = max(shoved, length(obstacle.shift))
        if shoved <= move.graze:
            break
        span += Vec(2 * shoved, 2 * shoved)  # it may be carried that much farther
    _open_siblings(world, character)
