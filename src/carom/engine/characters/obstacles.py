"""What is near a character, as seen from its centre.

Each piece is stored as its Minkowski difference with the character's box, so that the character
itself is a point, and a move is a ray.
"""

import math

from carom.engine.characters.decisions import apply_answers
from carom.engine.contacts.contact_pool import are_joined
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

NO_OBSTACLE = -1
EPSILON = 1e-7
"""A character this many metres from a surface is on it."""
SKIN = 0.001
"""A ledge or a lip of fewer metres than this is ignored, so ill-fitting tiles never snag."""
LIGHT_MASS_RATIO = 4.0
"""A character can kick about what has less than this many times its mass."""


class MoveContext(Record):
    """A character's move through one step."""

    pose: Pose  # where it starts
    up: Vec
    min_rise: float  # the least upward part of a normal that it can stand on
    epsilon: float  # EPSILON, plus the rounding error at this position
    skin: float  # SKIN, or less for a tiny character
    reach: float  # how far around it the obstacles are known
    time: float  # from 0 to 1
    offset: Vec  # from where it started
    ground: int  # an obstacle, or NO_OBSTACLE
    normal: Vec
    wall: int  # the last obstacle that deflected it, or NO_OBSTACLE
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
    move.min_rise = math.cos(character.max_slope) - 1e-9
    half_width = min(character.half_size.x, character.half_size.y)
    move.skin = min(SKIN * world.units_per_meter, 0.01 * half_width)
    move.epsilon = move.skin * (EPSILON / SKIN) + 4 * noise_at(center)
    move.ground = move.wall = NO_OBSTACLE
    move.walk = character.wanted_speed


@inline
def ground_tangent(normal: Vec) -> Vec:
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
    return (
        body.mass < LIGHT_MASS_RATIO * world.bodies[character.body].mass
        and body.inverse_inertia > 0
    )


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
def _set_difference(
    world: State, move: MoveContext, obstacle: Obstacle, box: Convex, pose: Pose
) -> None:
    """Take the Minkowski difference of a piece at `pose` and the box, and measure the gap."""
    vertices, piece = world.characters.depenetration.vertices, world.shapes[obstacle.shape].convex
    minkowski_difference(
        vertices,
        obstacle.difference,
        world.vertices,
        piece,
        pose,
        world.characters.box,
        box,
        move.pose,
    )
    obstacle.gap, obstacle.normal = signed_distance(vertices, obstacle.difference, Vec(0.0, 0.0))


@kernel
def _fill_obstacle(
    world: State, move: MoveContext, obstacle: Obstacle, box: Convex, index: int, moved: bool
) -> None:
    """Fill in an obstacle from a piece: as it was when the step began, if it has `moved`."""
    shape, pose = world.shapes[index], Pose()
    body = world.bodies[shape.body]
    obstacle.shape, obstacle.body, obstacle.kind = index, shape.body, body.kind
    obstacle.one_way, obstacle.surface_speed = shape.one_way, shape.surface_speed
    obstacle.one_way_normal = rotate(body.pose.rotation, shape.one_way_normal)
    delta_angle = body.angle - body.last_angle if moved else 0.0
    pose.center = body.last_center if moved else body.pose.center
    pose.rotation = (
        turned(body.pose.rotation, -delta_angle) if delta_angle != 0 else body.pose.rotation
    )
    _set_difference(world, move, obstacle, box, pose)
    obstacle.disabled = shape.one_way and obstacle.gap < -move.skin
    obstacle.displacement, obstacle.velocity = body.pose.center - pose.center, body.velocity
    obstacle.rolling_speed = body.angular_velocity * body.min_extent if body.is_circle else 0.0
    if body.is_circle or (delta_angle == 0 and body.angular_velocity == 0):
        return
    # It takes its last angle at once, about the point that the character is nearest to.
    corners, normal = world.characters.box, obstacle.normal
    arm = touch_point(
        world.vertices, shape.convex, pose, corners, box, move.pose, normal, move.epsilon
    )
    turned_arm = rotate(body.pose.rotation, unrotate(pose.rotation, arm))
    obstacle.displacement += turned_arm - arm
    obstacle.velocity += perp(arm) * body.angular_velocity
    pose.center, pose.rotation = pose.center + (arm - turned_arm), body.pose.rotation
    _set_difference(world, move, obstacle, box, pose)


@inline
def _freeze_debris(
    world: State, character: CharacterRow, move: MoveContext, obstacle: Obstacle, box: Convex
) -> None:
    """A pebble that shoots from under its feet must not take it along.

    So a light thing that does not move with the character's body counts only where it ended up.
    """
    own, body, normal = world.bodies[character.body], world.bodies[obstacle.body], obstacle.normal
    relative = obstacle.velocity + perp(normal) * obstacle.rolling_speed - own.velocity
    slip = max(length(relative) - abs(character.wanted_speed), dot(relative, normal))
    if dot(normal, move.up) >= move.min_rise:
        walk = 0.0 if character.blocked else character.wanted_speed
        slip = length(relative + ground_tangent(normal) * walk)
    if is_light(world, character, obstacle) and slip > slight_speed(character):
        _set_difference(world, move, obstacle, box, body.pose)
        obstacle.disabled |= obstacle.gap < -move.skin
        obstacle.displacement, obstacle.rolling_speed = Vec(0.0, 0.0), 0.0
        obstacle.velocity = obstacle.normal * dot(own.velocity, obstacle.normal)


@inline
def _disable_siblings(world: State, character: CharacterRow) -> None:
    """Halfway through one piece of a one-way shape, it cannot land on the next."""
    for passed in world.characters.obstacles:
        shape = world.shapes[passed.shape]
        underfoot = character.ground != NONE and character.ground_body == shape.body
        if passed.disabled and shape.is_piece and not underfoot:
            for other in world.characters.obstacles:
                same = world.shapes[other.shape].shape_id == shape.shape_id
                if same and other.body == shape.body:
                    other.disabled = True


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
            joined = world.joints.count > 0 and are_joined(world, character.body, shape.body)
            if solid and not joined and filters_match(character.filter, shape):
                obstacle = obstacles.add()
                _fill_obstacle(world, move, obstacle, box, index, moved)
                if moved:
                    _freeze_debris(world, character, move, obstacle, box)
        for obstacle in obstacles:
            if obstacle.gap <= reach + length(obstacle.displacement):
                shoved = max(shoved, length(obstacle.displacement))
        if shoved <= move.skin:
            break
        span += Vec(2 * shoved, 2 * shoved)  # it may be carried that much farther
    _disable_siblings(world, character)
    apply_answers(world, character, moved)
