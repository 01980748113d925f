"""Sparks bouncing off shapes. A spark's path is cast in each shape's own moving frame."""

import math

from carom.engine.geometry.convex import Convex, Vertex, turned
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

MOST_BOUNCES = 4
"""In one step. A spark that needs more is wedged in a corner, and stops."""


class ParticleHit(Record):
    shape: int
    fraction: float  # of the path
    normal: Vec
    spot: Vec  # where the place that was struck is at the end of the step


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
def _cast(world: State, strike: ParticleHit, index: int, start: Vec, end: Vec, lag: float) -> None:
    """Note a shape in `strike` if it is met sooner. The path starts `lag` of a step ago.

    A path that starts inside a shape passes out of it freely.
    """
    shape, skin = world.shapes[index], SWEEP_TOLERANCE * world.units_per_meter
    body, convex, vertices = world.bodies[shape.body], shape.convex, world.vertices
    center, rotation = body.pose.center, body.pose.rotation
    turn = 0.0 if body.is_circle else (body.last_angle - body.angle) * lag
    earlier = turned(rotation, turn) if turn != 0 else rotation
    origin = unrotate(earlier, start - center - (body.last_center - center) * lag)
    move = unrotate(rotation, end - center) - origin
    if convex.stop - convex.start > 2:
        fraction, normal = _enter_polygon(vertices, convex, origin, move)
    else:
        a, b = vertices[convex.start].point, vertices[convex.stop - 1].point
        fraction, normal = _enter_capsule(a, b, max(convex.radius, skin), origin, move)
    if not fraction <= 1 or (shape.one_way and dot(normal, shape.one_way_normal) <= 0):
        return
    # Stop short, back along the path: a step along the normal might end inside a neighbour.
    fraction = max(fraction - skin * inverse(-dot(normal, move)), 0.0)
    if fraction < strike.fraction:
        strike.shape, strike.fraction, strike.normal = index, fraction, rotate(rotation, normal)
        strike.spot = center + rotate(rotation, origin + move * fraction)


@inline
def _rebound(
    world: State, particle: Particle, surface: ShapeRow, strike: ParticleHit, span: float
) -> None:
    """Turn a spark's velocity at a strike, with `span` of the step still to fly."""
    shape, normal = world.shapes[strike.shape], strike.normal
    body = world.bodies[shape.body]
    ground = body.velocity + perp(strike.spot - body.pose.center) * body.angular_velocity
    relative = particle.velocity - ground + perp(normal) * shape.surface_speed
    closing, pressing = (
        max(-dot(relative, normal), 0.0),
        max(-dot(particle.external_accel, normal), 0.0),
    )
    push, support = closing * (1 + surface.restitution), 0.0
    if closing * surface.restitution < 0.5 * pressing * span:  # it would be back at once: it slides
        push, support = closing, pressing
    tangent = perp(normal)
    slip, grip = dot(relative, tangent), surface.friction * push
    held = min(max(slip, -grip), grip)
    particle.velocity += normal * push - tangent * held
    # While it slides, friction goes on acting, up to what would stop it as the step ends.
    stopping = (slip - held) * inverse(span) + dot(particle.external_accel, tangent)
    most = surface.friction * support
    particle.external_accel += normal * support - tangent * min(max(stopping, -most), most)


@kernel
def bounce(world: State, particle: Particle, surface: ShapeRow, end: Vec, span: float) -> None:
    """Fly a spark for the last `span` of the step. It would reach `end` if it met nothing."""
    strike, last = ParticleHit(), NONE
    for _ in range(MOST_BOUNCES):
        strike.shape, strike.fraction = NONE, 1.0
        query_aabb(world, vmin(particle.position, end), vmax(particle.position, end))
        for index in world.broad.query_results:
            shape = world.shapes[index]
            if index != last and not shape.sensor and filters_match(surface, shape):
                _cast(world, strike, index, particle.position, end, span / world.dt)
        particle.velocity += particle.external_accel * (span * strike.fraction)
        if strike.shape == NONE:
            particle.position = end
            return
        particle.position += (end - particle.position) * strike.fraction
        span, last = span * (1 - strike.fraction), strike.shape
        _rebound(world, particle, surface, strike, span)
        end = (
            particle.position + (particle.velocity + particle.external_accel * (0.5 * span)) * span
        )
        end += strike.normal * max(dot(strike.spot - end, strike.normal), 0.0)
    particle.velocity = Vec(0.0, 0.0)
