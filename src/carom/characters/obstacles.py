"""What is near a walker, as seen from its centre.

Each piece is grown by the walker's box, so that the walker itself is a point, and a move is a ray.
"""

import math

from carom.collision.grid import search
from carom.geometry.cast import clearance
from carom.geometry.convex import Convex, Pose, turned
from carom.geometry.figures import noise_at
from carom.geometry.minkowski import subtract, touch_point
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import dot, length, perp, rotate, unrotate
from carom.native.record import Record
from carom.state.characters import Obstacle, Walker
from carom.state.filters import filters_match
from carom.state.records import NONE
from carom.state.world import State

NOTHING = -1
HAIR = 1e-7
"""A walker this many metres from a surface is on it."""
GRAZE = 0.001
"""A ledge or a lip of fewer metres than this is not there, so ill-fitting tiles never snag."""
LIGHT = 4.0
"""A walker can kick about what has less than this many times its mass."""


class Trip(Record):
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
def begin_trip(trip: Trip, world: State, walker: Walker, center: Vec) -> None:
    """Start from a centre of mass."""
    trip.pose.center = center - world.bodies[walker.body].local_center
    trip.pose.rotation = Vec(1.0, 0.0)
    trip.up = Vec(0.0, -1.0 if world.gravity.y > 0 else 1.0)
    if world.gravity.y == 0:
        trip.up = Vec(0.0, math.copysign(1.0, walker.normal.y))
    trip.level = math.cos(walker.max_slope) - 1e-9
    trip.graze = min(GRAZE * world.unit, 0.01 * min(walker.half.x, walker.half.y))
    trip.hair = trip.graze * (HAIR / GRAZE) + 4 * noise_at(center)
    trip.ground = trip.wall = NOTHING
    trip.walk = walker.speed


@inline
def along(normal: Vec) -> Vec:
    """The direction of the ground, towards +x."""
    return perp(normal) * -math.copysign(1.0, normal.y)


@inline
def slight_speed(walker: Walker) -> float:
    """Half its height in a second."""
    return walker.half.y


@inline
def is_light(world: State, walker: Walker, obstacle: Obstacle) -> bool:
    """Whether it can kick the obstacle about. Another character is no such thing."""
    body = world.bodies[obstacle.body]
    return body.mass < LIGHT * world.bodies[walker.body].mass and body.inverse_inertia > 0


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
def _grow(world: State, trip: Trip, obstacle: Obstacle, box: Convex, pose: Pose) -> None:
    """Grow an obstacle's piece, at `pose`, by the walker's box, and measure the gap to it."""
    room, piece = world.characters.thicket.vertices, world.shapes[obstacle.shape].convex
    subtract(
        room, obstacle.moves, world.vertices, piece, pose, world.characters.box, box, trip.pose
    )
    obstacle.gap, obstacle.normal = clearance(room, obstacle.moves, Vec(0.0, 0.0))


@kernel
def _describe(
    world: State, trip: Trip, obstacle: Obstacle, box: Convex, index: int, moved: bool
) -> None:
    """Fill in an obstacle from a piece: as it was when the step began, if it has `moved`."""
    shape, pose = world.shapes[index], Pose()
    body = world.bodies[shape.body]
    obstacle.shape, obstacle.body, obstacle.kind = index, shape.body, body.kind
    obstacle.one_way, obstacle.facing = shape.one_way, rotate(body.pose.rotation, shape.facing)
    turn = body.angle - body.last_angle if moved else 0.0
    pose.center = body.last_center if moved else body.pose.center
    pose.rotation = turned(body.pose.rotation, -turn) if turn != 0 else body.pose.rotation
    _grow(world, trip, obstacle, box, pose)
    obstacle.open = shape.one_way and obstacle.gap < -trip.graze
    obstacle.shift, obstacle.velocity = body.pose.center - pose.center, body.velocity
    obstacle.roll = body.spin * body.inner if body.round else 0.0
    if body.round or (turn == 0 and body.spin == 0):
        return
    # It takes its last angle at once, about the point that the walker is nearest to.
    corners, normal = world.characters.box, obstacle.normal
    arm = touch_point(
        world.vertices, shape.convex, pose, corners, box, trip.pose, normal, trip.hair
    )
    turned_arm = rotate(body.pose.rotation, unrotate(pose.rotation, arm))
    obstacle.shift += turned_arm - arm
    obstacle.velocity += perp(arm) * body.spin
    pose.center, pose.rotation = pose.center + (arm - turned_arm), body.pose.rotation
    _grow(world, trip, obstacle, box, pose)


@inline
def _tame_debris(world: State, walker: Walker, trip: Trip, obstacle: Obstacle, box: Convex) -> None:
    """A pebble that shoots from under its feet must not take it along.

    So a light thing that does not move with the walker's body counts only where it has ended up.
    """
    own, body, normal = world.bodies[walker.body], world.bodies[obstacle.body], obstacle.normal
    relative = obstacle.velocity + perp(normal) * obstacle.roll - own.velocity
    slip = max(length(relative) - abs(walker.speed), dot(relative, normal))
    if dot(normal, trip.up) >= trip.level:
        slip = length(relative + along(normal) * (0.0 if walker.balked else walker.speed))
    if is_light(world, walker, obstacle) and slip > slight_speed(walker):
        _grow(world, trip, obstacle, box, body.pose)
        obstacle.open |= obstacle.gap < -trip.graze
        obstacle.shift, obstacle.roll = Vec(0.0, 0.0), 0.0
        obstacle.velocity = obstacle.normal * dot(own.velocity, obstacle.normal)


@inline
def _open_siblings(world: State, walker: Walker) -> None:
    """Halfway through one piece of a one-way shape, it cannot land on the next."""
    for passed in world.characters.obstacles:
        shape = world.shapes[passed.shape]
        underfoot = walker.ground != NONE and walker.ground_body == shape.body
        if passed.open and shape.split and not underfoot:
            for other in world.characters.obstacles:
                if other.body == shape.body and world.shapes[other.shape].part == shape.part:
                    other.open = True


@kernel
def look_around(world: State, walker: Walker, trip: Trip, reach: float, moved: bool) -> None:
    """List the obstacles within `reach`. If they have `moved` in this step, note how."""
    box, center, obstacles = Convex(), trip.pose.center, world.characters.obstacles
    _lay_out_box(world, box, walker.half)
    trip.reach = reach
    span, shoved = walker.half + Vec(reach, reach), 0.0
    for _ in range(2):  # again, more widely, if something near may shove it
        obstacles.resize(0)
        world.characters.thicket.vertices.resize(0)
        search(world, center - span, center + span)
        for index in world.found:
            shape = world.shapes[index]
            solid = shape.body != walker.body and not shape.sensor
            if solid and filters_match(walker.sieve, shape):
                obstacle = obstacles.add()
                _describe(world, trip, obstacle, box, index, moved)
                if moved:
                    _tame_debris(world, walker, trip, obstacle, box)
        for obstacle in obstacles:
            if obstacle.gap <= reach + length(obstacle.shift):
                shoved = max(shoved, length(obstacle.shift))
        if shoved <= trip.graze:
            break
        span += Vec(2 * shoved, 2 * shoved)  # it may be carried that much farther
    _open_siblings(world, walker)
