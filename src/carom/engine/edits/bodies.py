"""Making, reshaping and removing bodies. Python has checked every argument."""

import math

from carom.engine.contacts.broad_phase import update_body_proxies
from carom.engine.contacts.contact_pool import destroy_proxies
from carom.engine.contacts.materials import mix_materials
from carom.engine.spatial.hash_grid import add_buckets, reserve_proxies
from carom.engine.state.edges import next_edge
from carom.engine.state.records import EXACT, FREE, NONE, STATIC, BodyRow, ShapeRow
from carom.engine.state.slots import allocate_body, allocate_shape, free_body, free_shapes
from carom.engine.state.trajectory import clear_acceleration
from carom.engine.state.waking import wake_neighbors
from carom.engine.state.world import State
from carom.native.bits import exclude
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import dot, inverse, length, perp, rotate


@kernel
def set_pose(body: BodyRow, origin: Vec, angle: float) -> None:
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
    angular_velocity: float,
    linear_damping: float,
    angular_damping: float,
    gravity_scale: float,
    max_speed: float,
) -> int:
    slot = allocate_body(world)
    body = world.bodies[slot]
    set_pose(body, Vec(x, y), angle)
    body.kind = kind
    body.velocity = Vec(velocity_x, velocity_y)
    body.angular_velocity = angular_velocity
    body.linear_damping, body.angular_damping = linear_damping, angular_damping
    body.has_damping = linear_damping > 0 or angular_damping > 0
    body.gravity_scale, body.max_speed = gravity_scale, max_speed
    return slot


@kernel
def set_corner(world: State, corner: int, x: float, y: float) -> None:
    """Make this the last point of `world.io.vectors`."""
    world.io.vectors.resize(corner + 1)
    world.io.vectors[corner] = Vec(x, y)


@kernel
def new_piece(
    world: State,
    slot: int,
    shape_id: int,
    split: bool,
    radius: float,
    category: int,
    mask: int,
    group: int,
    sensor: bool,
    facing_x: float,
    facing_y: float,
) -> int:
    """Give a body the convex piece in `world.io.vectors`."""
    outline, model, count = world.io.vectors, ShapeRow(), len(world.io.vectors)
    model.shape_id = shape_id
    model.is_piece = split
    model.sensor = sensor
    model.convex.radius = radius
    model.category, model.mask, model.group = category, mask, group
    model.one_way_normal, model.one_way = Vec(facing_x, facing_y), facing_x != 0 or facing_y != 0
    index = allocate_shape(world, slot, model, count)
    shape, middle, min_extent = world.shapes[index], Vec(0.0, 0.0), math.inf
    for point in outline:
        middle += point / count
    for corner in range(count):
        vertex = world.vertices[shape.convex.start + corner]
        edge = outline[corner + 1 if corner + 1 < count else 0] - outline[corner]
        vertex.point = outline[corner] - world.bodies[slot].local_center
        vertex.normal = -perp(edge) * inverse(length(edge))
        min_extent = min(min_extent, dot(vertex.normal, outline[corner] - middle))
    shape.min_extent = radius + max(min_extent, 0.0)
    return index


@kernel
def set_surface(
    world: State,
    slot: int,
    shape_id: int,
    friction: float,
    restitution: float,
    rolling_resistance: float,
    surface_speed: float,
    mix_rules: int,
) -> None:
    index = world.bodies[slot].first_shape
    while index != NONE:
        shape = world.shapes[index]
        if shape.shape_id == shape_id:
            shape.friction, shape.restitution = friction, restitution
            shape.rolling_resistance, shape.surface_speed = rolling_resistance, surface_speed
            shape.mix_rules = mix_rules
        index = shape.next


@kernel
def _measure(world: State, body: BodyRow, shift: Vec) -> None:
    """Move a body's vertices by `shift`, and sum up its size."""
    body.max_extent = body.min_extent = 0.0
    body.is_circle = body.compound = False
    index = body.first_shape
    while index != NONE:
        shape = world.shapes[index]
        for corner in range(shape.convex.start, shape.convex.stop):
            world.vertices[corner].point += shift
            body.max_extent = max(body.max_extent, length(world.vertices[corner].point))
        first = index == body.first_shape
        body.min_extent = shape.min_extent if first else min(body.min_extent, shape.min_extent)
        body.is_circle, body.compound = first and body.max_extent == 0, not first
        if body.is_circle:
            body.min_extent = shape.convex.radius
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
def insert_body(world: State, slot: int) -> None:
    """Bring the grid, the contacts and the neighbours up to date with a new or changed body."""
    reserve_proxies(world)
    update_body_proxies(world, world.bodies[slot], 0.0)
    edge = world.bodies[slot].first_edge
    while edge != NONE:
        contact, _, edge = next_edge(world, edge)
        mix_materials(world, contact)
    wake_neighbors(world, slot)


@kernel
def remove_shape(world: State, slot: int, shape_id: int) -> None:
    reserve_proxies(world)
    wake_neighbors(world, slot)
    destroy_proxies(world, slot, shape_id)
    free_shapes(world, slot, shape_id)


@kernel
def remove_body(world: State, slot: int) -> None:
    if world.bodies[slot].kind == FREE:
        return
    remove_shape(world, slot, NONE)
    exclude(world.awake_set, slot)
    if slot < len(world.control.by_body):
        world.control.by_body[slot] = 0
    for teleport in world.joints.teleports:
        teleport.body = NONE if teleport.body == slot else teleport.body
    free_body(world, slot)


@kernel
def set_kind(world: State, slot: int, kind: int) -> None:
    """Which pairs collide depends on the kinds, so the body must `insert_body` afresh."""
    body = world.bodies[slot]
    wake_neighbors(world, slot)
    destroy_proxies(world, slot, NONE)
    exclude(world.awake_set, slot)
    clear_acceleration(body)
    body.kind, body.external_accel, body.external_angular_accel = kind, Vec(0.0, 0.0), 0.0
    body.awake = body.supported = body.velocity_from_target = body.has_target = False
    body.impact_mode = EXACT
    body.last_center, body.last_angle = body.pose.center, body.angle
    body.motion_bound = body.delta_angle = 0.0
    if kind == STATIC:
        body.velocity, body.angular_velocity = Vec(0.0, 0.0), 0.0
    if body.disabled_kind != FREE:
        body.kind, body.disabled_kind = STATIC, kind


@inline
def _copy_shapes(world: State, original: int, slot: int, scale: float) -> None:
    source = world.bodies[original].first_shape
    while source != NONE:
        start, stop = world.shapes[source].convex.start, world.shapes[source].convex.stop
        index = allocate_shape(world, slot, world.shapes[source], stop - start)
        shape = world.shapes[index]
        shape.convex.radius *= scale
        shape.min_extent *= scale
        for corner in range(stop - start):
            world.vertices[shape.convex.start + corner] = world.vertices[start + corner]
            world.vertices[shape.convex.start + corner].point *= scale
        world.io.new_shapes.append(index)
        source = world.shapes[source].next


@kernel
def clone_bodies(world: State, original: int) -> None:
    """Replace a body that is not yet inserted with a copy for each of `world.io.body_edits`.

    Lists the new bodies in `world.io.body_ids` and their pieces in `world.io.new_shapes`. There
    must be room for all of them already.
    """
    world.io.body_ids.resize(0)
    world.io.new_shapes.resize(0)
    add_buckets(world, len(world.broad.proxies) + len(world.io.body_edits))
    for placement in world.io.body_edits:
        slot, scale = allocate_body(world), placement.scale
        world.bodies[slot] = world.bodies[original]
        body = world.bodies[slot]
        body.first_shape, body.velocity = NONE, placement.velocity
        body.local_center *= scale
        set_pose(body, placement.position, placement.angle)
        _copy_shapes(world, original, slot, scale)
        center = body.local_center
        set_mass(world, slot, placement.mass, placement.inertia, center.x, center.y)
        insert_body(world, slot)
        world.io.body_ids.append(slot)
    remove_body(world, original)
