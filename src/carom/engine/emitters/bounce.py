"""Particles bouncing off shapes. A particle's path is cast in each shape's own moving frame."""

import math

from carom.engine.geometry.convex import Convex, Vertex, turned
from carom.engine.geometry.point_distance import nearest
from carom.engine.geometry.time_of_impact import circle_toi
from carom.engine.spatial.hash_grid import query_aabb
from carom.engine.state.emitters import Particle
from carom.engine.state.filters import filters_match
from carom.engine.state.records import NONE, ShapeRow
from carom.engine.state.tuning import SWEEP_TOLERANCE
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import dot, inverse, length, perp, rotate, unrotate, vmax, vmin
from carom.native.record import Record
from carom.native.table import Table

MAX_BOUNCES = 4
"""In one step. A particle that needs more is wedged in a corner, and stops."""


class ParticleHit(Record):
    shape: int
    fraction: float  # of the path
    normal: Vec
    point: Vec  # where the point that was hit is at the end of the step


@inline
def _enter_polygon(
    vertices: Table[Vertex], shape: Convex, start: Vec, move: Vec
) -> tuple[float, Vec]:
    enters, leaves, normal = -1.0, 1.0, Vec(0.0, 0.0)
    for index in range(shape.start, shape.stop):
        face = vertices[index]
        height, closing = dot(face.normal, start - face.point), -dot(face.normal, move)
        if height > max(closing, 0.0):
            return math.inf, normal
        if closing > 0 and height > enters * closing:
            enters, normal = height / closing, face.normal
        elif closing < 0:
            leaves = min(leaves, height / closing)
    return enters if 0 <= enters <= leaves else math.inf, normal


@inline
def _enter_capsule(a: Vec, b: Vec, radius: float, start: Vec, move: Vec) -> tuple[float, Vec]:
    """A circle is a capsule whose ends are one point."""
    edge = b - a
    squared = dot(edge, edge)
    side = perp(edge) * inverse(length(edge))
    side = side if dot(side, start - a) > 0 else -side
    height, closing = dot(side, start - a) - radius, -dot(side, move)
    fraction = height / closing if height > 0 and closing > 0 else 0.0
    along = dot(start + move * fraction - a, edge)
    if 0 < along < squared:
        return fraction if fraction > 0 else math.inf, side
    offset = start - (a if along <= 0 else b)
    if dot(offset, offset) < radius * radius:
        return math.inf, side
    fraction = circle_toi(offset, move, radius)
    return fraction, (offset + move * fraction) / radius


@kernel
def _enter_rounded(
    vertices: Table[Vertex], shape: Convex, start: Vec, move: Vec
) -> tuple[float, Vec]:
    """From outside, a rounded polygon is a capsule on each edge."""
    first, normal, a = math.inf, Vec(0.0, 0.0), vertices[shape.stop - 1].point
    if nearest(vertices, shape, start)[0] >= 0:
        for index in range(shape.start, shape.stop):
            fraction, outwards = _enter_capsule(a, vertices[index].point, shape.radius, start, move)
            if fraction < first:
                first, normal = fraction, outwards
            a = vertices[index].point
    return first, normal


@kernel
def _cast(world: State, hit: ParticleHit, index: int, start: Vec, end: Vec, lag: float) -> None:
    """Store a shape in `hit` if it is hit sooner. The path starts `lag` of a step ago.

    A path that starts inside a shape passes out of it freely.
    """
    shape, skin = world.shapes[index], SWEEP_TOLERANCE * world.units_per_meter
    body, convex, vertices = world.bodies[shape.body], shape.convex, world.vertices
    center, rotation = body.pose.center, body.pose.rotation
    delta_angle = 0.0 if body.is_circle else (body.last_angle - body.angle) * lag
    earlier = turned(rotation, delta_angle) if delta_angle != 0 else rotation
    origin = unrotate(earlier, start - center - (body.last_center - center) * lag)
    move = unrotate(rotation, end - center) - origin
    if convex.stop - convex.start > 2 and convex.radius > 0:
        fraction, normal = _enter_rounded(vertices, convex, origin, move)
    elif convex.stop - convex.start > 2:
        fraction, normal = _enter_polygon(vertices, convex, origin, move)
    else:
        a, b = vertices[convex.start].point, vertices[convex.stop - 1].point
        fraction, normal = _enter_capsule(a, b, max(convex.radius, skin), origin, move)
    if not fraction <= 1 or (shape.one_way and dot(normal, shape.one_way_normal) <= 0):
        return
    # Stop short, back along the path: a step along the normal might end inside a neighbour.
    fraction = max(fraction - skin * inverse(-dot(normal, move)), 0.0)
    if fraction < hit.fraction:
        hit.shape, hit.fraction, hit.normal = index, fraction, rotate(rotation, normal)
        hit.point = center + rotate(rotation, origin + move * fraction)


@inline
def _resolve_hit(
    world: State, particle: Particle, surface: ShapeRow, hit: ParticleHit, span: float
) -> None:
    """Apply restitution and friction at a hit, with `span` of the step still to go."""
    shape, normal = world.shapes[hit.shape], hit.normal
    body = world.bodies[shape.body]
    surface_velocity = body.velocity + perp(hit.point - body.pose.center) * body.angular_velocity
    relative = particle.velocity - surface_velocity + perp(normal) * shape.surface_speed
    closing = max(-dot(relative, normal), 0.0)
    pressing = max(-dot(particle.external_accel, normal), 0.0)
    normal_impulse, support = closing * (1 + surface.restitution), 0.0
    if closing * surface.restitution < 0.5 * pressing * span:  # it would be back at once: it slides
        normal_impulse, support = closing, pressing
    tangent = perp(normal)
    slip, max_friction = dot(relative, tangent), surface.friction * normal_impulse
    friction_impulse = min(max(slip, -max_friction), max_friction)
    particle.velocity += normal * normal_impulse - tangent * friction_impulse
    # While it slides, friction goes on acting, up to what would stop it as the step ends.
    stopping = (slip - friction_impulse) * inverse(span) + dot(particle.external_accel, tangent)
    max_accel = surface.friction * support
    braking = min(max(stopping, -max_accel), max_accel)
    particle.external_accel += normal * support - tangent * braking


@kernel
def bounce(world: State, particle: Particle, surface: ShapeRow, end: Vec, span: float) -> None:
    """Move a particle for the last `span` of the step. It would reach `end` if it hit nothing."""
    hit, last = ParticleHit(), NONE
    for _ in range(MAX_BOUNCES):
        hit.shape, hit.fraction = NONE, 1.0
        query_aabb(world, vmin(particle.position, end), vmax(particle.position, end))
        for index in world.broad.query_results:
            shape = world.shapes[index]
            if index != last and not shape.sensor and filters_match(surface, shape):
                _cast(world, hit, index, particle.position, end, span / world.dt)
        particle.velocity += particle.external_accel * (span * hit.fraction)
        if hit.shape == NONE:
            particle.position = end
            return
        particle.position += (end - particle.position) * hit.fraction
        span, last = span * (1 - hit.fraction), hit.shape
        _resolve_hit(world, particle, surface, hit, span)
        mean_velocity = particle.velocity + particle.external_accel * (0.5 * span)
        end = particle.position + mean_velocity * span
        end += hit.normal * max(dot(hit.point - end, hit.normal), 0.0)
    particle.velocity = Vec(0.0, 0.0)
