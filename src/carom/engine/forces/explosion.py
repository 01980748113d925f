"""Explosions."""

import math

from carom.engine.forces.laws import acts_on_body
from carom.engine.geometry.convex import Convex, contains_point
from carom.engine.state.records import DYNAMIC, NONE, BodyRow
from carom.engine.state.waking import wake
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp, cross, dot, inverse, length, rotate, unrotate


@inline
def _nearest_on(world: State, shape: Convex, point: Vec) -> Vec:
    """The point of a shape's surface that is nearest to one outside it, in the body's frame."""
    best = end = world.vertices[shape.stop - 1].point
    for index in range(shape.start, shape.stop):
        start, end = end, world.vertices[index].point
        edge = end - start
        along = clamp(dot(point - start, edge) * inverse(dot(edge, edge)), 0.0, 1.0)
        closest = start + edge * along
        if length(closest - point) < length(best - point):
            best = closest
    return best + (point - best) * (shape.radius * inverse(length(point - best)))


@inline
def _nearest_hit(world: State, body: BodyRow, origin: Vec) -> tuple[Vec, float]:
    """Where an explosion hits a body, and from how far. Points are from its centre of mass."""
    arm, index = Vec(0.0, 0.0), body.first_shape
    distance, local = math.inf, unrotate(body.pose.rotation, origin)
    while index != NONE:
        shape = world.shapes[index]
        if not shape.sensor:
            margin = 1e-9 * body.min_extent
            if contains_point(world.vertices, shape.convex, body.pose, origin, margin):
                return Vec(0.0, 0.0), 0.0
            closest = _nearest_on(world, shape.convex, local)
            if length(closest - local) < distance:
                arm, distance = rotate(body.pose.rotation, closest), length(closest - local)
        index = shape.next
    return arm, distance if distance < math.inf else length(origin)


@kernel
def explode_bodies(world: State, x: float, y: float, radius: float, impulse: float) -> None:
    """Push bodies away from a point, and list them in `world.io.body_ids`."""
    world.io.body_ids.resize(0)
    for slot in range(len(world.bodies)):
        body = world.bodies[slot]
        if body.kind != DYNAMIC or not acts_on_body(world, world.fields.blast_filter, body):
            continue
        origin = Vec(x, y) - body.pose.center
        arm, distance = _nearest_hit(world, body, origin)
        if distance < radius:
            away = (arm - origin) * inverse(length(arm - origin))
            applied = away * (impulse * (1 - distance / radius))
            body.velocity += applied * body.inverse_mass
            if not body.is_circle:
                body.angular_velocity += cross(arm, applied) * body.inverse_inertia
            wake(world, slot)
            world.io.body_ids.append(slot)
