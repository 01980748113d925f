"""Making, reshaping and removing bodies. Python has checked every argument."""

import math

from carom.collision.grid import add_buckets, make_room
from carom.collision.pairs import describe, withdraw
from carom.collision.proxies import refit
from carom.native.bits import exclude
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import dot, inverse, length, perp, rotate
from carom.state.links import follow_link
from carom.state.paths import coast
from carom.state.records import NONE, STATIC, Body, Shape
from carom.state.slots import free_body, free_shapes, take_body, take_shape
from carom.state.waking import wake_neighbors
from carom.state.world import State


@kernel
def set_pose(body: Body, origin: Vec, angle: float) -> None:
    body.pose.rotation = Vec(math.cos(angle), math.sin(angle))
    body.pose.center = body.last_center = origin + rotate(body.pose.rotation, body.local_center)
    body.angle = body.last_angle = angle


@kernel
def new_body(
    world: State,
    kind: int,
    x: float,
    y: float,
    angle: float,
    velocity_x: float,
    velocity_y: float,
    spin: float,
    linear_damping: float,
    angular_damping: float,
    gravity_scale: float,
    max_speed: float,
) -> int:
    slot = take_body(world)
    body = world.bodies[slot]
    set_pose(body, Vec(x, y), angle)
    body.kind, body.velocity, body.spin = kind, Vec(velocity_x, velocity_y), spin
    body.linear_damping, body.angular_damping = linear_damping, angular_damping
    body.damped = linear_damping > 0 or angular_damping > 0
    body.gravity_scale, body.max_speed = gravity_scale, max_speed
    return slot


@kernel
def set_corner(world: State, corner: int, x: float, y: float) -> None:
    """Make this the last point of `world.outline`."""
    world.outline.resize(corner + 1)
    world.outline[corner] = Vec(x, y)


@kernel
def new_piece(
    world: State,
    slot: int,
    part: int,
    split: bool,
    radius: float,
    category: int,
    mask: int,
    group: int,
    sensor: bool,
    facing_x: float,
    facing_y: float,
) -> int:
    """Give a body the convex piece in `world.outline`."""
    outline, model, count = world.outline, Shape(), len(world.outline)
    model.part, model.split, model.sensor, model.convex.radius = part, split, sensor, radius
    model.category, model.mask, model.group = category, mask, group
    model.facing, model.one_way = Vec(facing_x, facing_y), facing_x != 0 or facing_y != 0
    index = take_shape(world, slot, model, count)
    shape, middle, inner = world.shapes[index], Vec(0.0, 0.0), math.inf
    for point in outline:
        middle += point / count
    for corner in range(count):
        vertex = world.vertices[shape.convex.start + corner]
        edge = outline[corner + 1 if corner + 1 < count else 0] - outline[corner]
        vertex.point = outline[corner] - world.bodies[slot].local_center
        vertex.normal = -perp(edge) * inverse(length(edge))
        inner = min(inner, dot(vertex.normal, outline[corner] - middle))
    shape.inner = radius + max(inner, 0.0)
    return index


@kernel
def set_surface(
    world: State,
    slot: int,
    part: int,
    friction: float,
    restitution: float,
    rolling_resistance: float,
    surface_speed: float,
) -> None:
    index = world.bodies[slot].first_shape
    while index != NONE:
        shape = world.shapes[index]
        if shape.part == part:
            shape.friction, shape.restitution = friction, restitution
            shape.rolling_resistance, shape.surface_speed = rolling_resistance, surface_speed
        index = shape.next


@kernel
def _measure(world: State, body: Body, shift: Vec) -> None:
    """Move a body's vertices by `shift`, and sum up its size."""
    body.reach = body.inner = 0.0
    body.round = body.compound = False
    index = body.first_shape
    while index != NONE:
        shape = world.shapes[index]
        for corner in range(shape.convex.start, shape.convex.stop):
            world.vertices[corner].point += shift
            body.reach = max(body.reach, length(world.vertices[corner].point))
        first = index == body.first_shape
        body.inner = shape.inner if first else min(body.inner, shape.inner)
        body.round, body.compound = first and body.reach == 0, not first
        if body.round:
            body.inner = shape.convex.radius
        index = shape.next


@kernel
def set_mass(world: State, slot: int, mass: float, inertia: float, x: float, y: float) -> None:
    """Set mass, inertia and the centre of mass, in the body's frame. Its shapes stay in place."""
    body = world.bodies[slot]
    shift, body.local_center = body.local_center - Vec(x, y), Vec(x, y)
    body.pose.center -= rotate(body.pose.rotation, shift)
    body.last_center = body.pose.center
    body.mass, body.inverse_mass = mass, 1 / mass
    body.inertia, body.inverse_inertia = inertia, 1 / inertia
    _measure(world, body, shift)


@kernel
def enter(world: State, slot: int) -> None:
    """Bring the grid, the contacts and the neighbours up to date with a new or changed body."""
    make_room(world)
    refit(world, world.bodies[slot], 0.0)
    link = world.bodies[slot].first_link
    while link != NONE:
        contact, _, link = follow_link(world, link)
        describe(world, contact)
    wake_neighbors(world, slot)


@kernel
def remove_part(world: State, slot: int, part: int) -> None:
    make_room(world)
    wake_neighbors(world, slot)
    withdraw(world, slot, part)
    free_shapes(world, slot, part)


@kernel
def remove_body(world: State, slot: int) -> None:
    remove_part(world, slot, NONE)
    exclude(world.awake_set, slot)
    free_body(world, slot)


@kernel
def set_kind(world: State, slot: int, kind: int) -> None:
    """Which pairs collide depends on the kinds, so the body must `enter` afresh."""
    body = world.bodies[slot]
    wake_neighbors(world, slot)
    withdraw(world, slot, NONE)
    exclude(world.awake_set, slot)
    coast(body)
    body.kind, body.pull, body.spin_pull = kind, Vec(0.0, 0.0), 0.0
    body.awake = body.supported = body.crowded = body.steered = body.arriving = False
    body.last_center, body.last_angle = body.pose.center, body.angle
    body.stride = body.last_turn = 0.0
    if kind == STATIC:
        body.velocity, body.spin = Vec(0.0, 0.0), 0.0


@inline
def _copy_shapes(world: State, original: int, slot: int, scale: float) -> None:
    source = world.bodies[original].first_shape
    while source != NONE:
        start, stop = world.shapes[source].convex.start, world.shapes[source].convex.stop
        index = take_shape(world, slot, world.shapes[source], stop - start)
        shape = world.shapes[index]
        shape.convex.radius *= scale
        shape.inner *= scale
        for corner in range(stop - start):
            world.vertices[shape.convex.start + corner] = world.vertices[start + corner]
            world.vertices[shape.convex.start + corner].point *= scale
        world.made.append(index)
        source = world.shapes[source].next


@kernel
def multiply(world: State, original: int) -> None:
    """Replace a body that has not entered with a copy for each of `world.placements`.

    Lists the new bodies in `world.chosen` and their pieces in `world.made`. There must be room
    for all of them already.
    """
    world.chosen.resize(0)
    world.made.resize(0)
    add_buckets(world, len(world.proxies) + len(world.placements))
    for placement in world.placements:
        slot, scale = take_body(world), placement.scale
        world.bodies[slot] = world.bodies[original]
        body = world.bodies[slot]
        body.first_shape, body.velocity = NONE, placement.velocity
        body.local_center *= scale
        set_pose(body, placement.position, placement.angle)
        _copy_shapes(world, original, slot, scale)
        center = body.local_center
        set_mass(world, slot, placement.mass, placement.inertia, center.x, center.y)
        enter(world, slot)
        world.chosen.append(slot)
    remove_body(world, original)
