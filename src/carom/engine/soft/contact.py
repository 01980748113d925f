"""Speculative contacts in a sub-step: nothing may close more than its gap. With friction."""

import math

from carom.engine.geometry.point_distance import nearest
from carom.engine.soft.rigid_proxies import apply_soft_impulse, inverse_mass_at, velocity_at
from carom.engine.state.records import ShapeRow
from carom.engine.state.soft import Node
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp, dot, length, perp, rotate, unrotate

MAX_PUSH_OUT_SPEED = 1.0
"""The speed at which an overlap is undone at most, in metres a second."""
MAX_PUSH_OUT_ACCEL = 100.0
"""The most that a shape accelerates rope or cloth within it, which would tighten like a bow."""
BAUMGARTE = 0.2
"""Baumgarte's factor: the share of a slight overlap that a sub-step undoes."""
TWO_SIDED, ANY_DEPTH = -1.0, math.inf
"""As a `depth`: an edge that has no inside, and one that pushes out all that is behind it."""


@inline
def against_edge(point: Vec, a: Vec, b: Vec, depth: float) -> tuple[float, Vec, float]:
    """A point's distance from an edge, the normal, and how far along the edge it is nearest.

    Unless it is TWO_SIDED the edge faces right, and ignores what is over `depth` behind it.
    """
    line, offset = b - a, point - a
    squared = dot(line, line) + 1e-200
    along = dot(offset, line) / squared
    share = clamp(along, 0.0, 1.0)
    if depth >= 0:
        normal = perp(line) / -math.sqrt(squared)
        height = dot(offset, normal)
        if height < -depth or (height < 0 and along != share and depth < ANY_DEPTH):
            return math.inf, normal, share
        if height < 0 or along == share:
            return (height if squared > 1e-100 else math.inf), normal, share
    offset -= line * share
    distance = length(offset)
    return distance, offset / distance if distance > 1e-100 else Vec(1.0, 0.0), share


@inline
def velocity_error(world: State, gap: float, speed: float, h: float) -> float:
    """How much faster two things must part than they do."""
    if gap > 0:
        return -gap / h - speed
    return min(-BAUMGARTE * gap / h, MAX_PUSH_OUT_SPEED * world.units_per_meter) - speed


@inline
def coulomb(normal: Vec, normal_impulse: float, tangent_impulse: float, friction: float) -> Vec:
    """A normal impulse, with as much of the tangential one that stops the slip as it allows."""
    limit = friction * normal_impulse
    return normal * normal_impulse + perp(normal) * clamp(tangent_impulse, -limit, limit)


@inline
def edge_velocity(a: Node, b: Node, share: float) -> Vec:
    return a.velocity + (b.velocity - a.velocity) * share


@inline
def edge_inverse_mass(a: Node, b: Node, share: float) -> float:
    return a.inverse_mass * (1 - share) ** 2 + b.inverse_mass * share**2


@inline
def apply_edge_impulse(a: Node, b: Node, share: float, impulse: Vec) -> None:
    a.velocity += impulse * (a.inverse_mass * (1 - share))
    b.velocity += impulse * (b.inverse_mass * share)


@inline
def _lets_through(shape: ShapeRow, normal: Vec, gap: float, radius: float) -> bool:
    """Whether a one-way shape does. The normal is in its frame."""
    return shape.one_way and (dot(normal, shape.one_way_normal) < 0.1 or gap < -2 * radius)


@kernel
def solve_node_edge(world: State, h: float) -> None:
    nodes = world.soft.nodes
    for contact in world.soft.node_edge_contacts:
        node, a, b = nodes[contact.node], nodes[contact.a], nodes[contact.b]
        distance, normal, share = against_edge(node.position, a.position, b.position, contact.depth)
        velocity = node.velocity - edge_velocity(a, b, share)
        error = velocity_error(world, distance - contact.gap, dot(velocity, normal), h)
        inverse_mass = node.inverse_mass + edge_inverse_mass(a, b, share)
        if error > 0 and inverse_mass > 0.01 * max(a.inverse_mass, b.inverse_mass):
            slip = dot(velocity, perp(normal))
            impulse = coulomb(normal, error / inverse_mass, -slip / inverse_mass, contact.friction)
            node.velocity += impulse * node.inverse_mass
            apply_edge_impulse(a, b, share, -impulse)


@kernel
def solve_vertex_edge(world: State, h: float) -> None:
    soft_bodies = world.soft
    for contact in soft_bodies.vertex_edge_contacts:
        a = soft_bodies.nodes[contact.a]
        b = soft_bodies.nodes[contact.b]
        proxy = soft_bodies.proxies[contact.proxy]
        arm, center = rotate(proxy.pose.rotation, contact.vertex), proxy.pose.center
        distance, normal, share = against_edge(
            arm, a.position - center, b.position - center, contact.depth
        )
        if not 0 < share < 1 and contact.depth < ANY_DEPTH:
            continue  # the node at that end has its own contact with the shape
        shape, tangent, gap = world.shapes[contact.shape], perp(normal), distance - contact.gap
        arm -= normal * shape.convex.radius
        velocity = velocity_at(proxy, arm) - edge_velocity(a, b, share)
        error = velocity_error(world, gap, dot(velocity, normal), h)
        own = edge_inverse_mass(a, b, share)
        # Right beside a pinned node, an edge's effective mass is too large to solve.
        if error > 0 and own + proxy.inverse_mass > 0.01 * max(a.inverse_mass, b.inverse_mass):
            outwards = unrotate(proxy.pose.rotation, -normal)
            if _lets_through(shape, outwards, gap, contact.gap - shape.convex.radius):
                continue
            slip = dot(velocity, tangent) + shape.surface_speed
            normal_impulse = error / (own + inverse_mass_at(proxy, arm, normal))
            tangent_impulse = -slip / (own + inverse_mass_at(proxy, arm, tangent))
            impulse = coulomb(normal, normal_impulse, tangent_impulse, contact.friction)
            apply_soft_impulse(proxy, arm, impulse)
            apply_edge_impulse(a, b, share, -impulse)


@kernel
def solve_node_shape(world: State, h: float) -> None:
    soft_bodies = world.soft
    for contact in soft_bodies.node_shape_contacts:
        node = soft_bodies.nodes[contact.node]
        proxy = soft_bodies.proxies[contact.proxy]
        shape = world.shapes[contact.shape]
        arm, rotation = node.position - proxy.pose.center, proxy.pose.rotation
        distance, outwards = nearest(world.vertices, shape.convex, unrotate(rotation, arm))
        if distance < 0 and dot(contact.escape, contact.escape) > 0:
            outwards = contact.escape
        normal, gap = rotate(rotation, outwards), distance - contact.radius
        velocity = node.velocity - velocity_at(proxy, arm)
        error = velocity_error(world, gap, dot(velocity, normal), h)
        if error > 0 and node.inverse_mass + proxy.inverse_mass > 0:
            if _lets_through(shape, outwards, gap, contact.radius):
                continue
            slip = dot(velocity, perp(normal)) + shape.surface_speed
            normal_impulse = error / (node.inverse_mass + inverse_mass_at(proxy, arm, normal))
            if distance < -contact.radius and not soft_bodies.bodies[node.owner].solid:
                limit = MAX_PUSH_OUT_ACCEL * world.units_per_meter * node.mass * h
                normal_impulse = min(normal_impulse, limit)
            inverse_mass = node.inverse_mass + inverse_mass_at(proxy, arm, perp(normal))
            tangent_impulse = -slip / inverse_mass
            impulse = coulomb(normal, normal_impulse, tangent_impulse, contact.friction)
            node.velocity += impulse * node.inverse_mass
            apply_soft_impulse(proxy, arm, -impulse)
