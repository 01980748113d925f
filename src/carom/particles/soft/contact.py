"""Contacts in a sub-step: impulses that let nothing close more than its gap, with friction."""

import math

from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp, dot, length, perp, rotate, unrotate
from carom.particles.nearest import nearest
from carom.particles.soft.movers import give_at, press, velocity_at
from carom.state.records import Shape
from carom.state.soft import Node
from carom.state.world import State

PUSH_OUT = 1.0
"""The speed at which an overlap is undone at most, in metres a second."""
FIRMEST = 100.0
"""The most that a shape accelerates rope or cloth within it, which would tighten like a bow."""
STIFFNESS = 0.2
"""The share of a slight overlap that a sub-step undoes."""
TWO_SIDED, ANY_DEPTH = -1.0, math.inf
"""As a `depth`: an edge that has no inside, and one that pushes out all that is behind it."""


@inline
def against_edge(point: Vec, a: Vec, b: Vec, depth: float) -> tuple[float, Vec, float]:
    """A point's distance from an edge, the normal, and how far along the edge it is nearest.

    Unless it is TWO_SIDED the edge faces right, and lets be what is over `depth` behind it.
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
def lacking_speed(world: State, gap: float, speed: float, h: float) -> float:
    """How much faster two things must part than they do."""
    if gap > 0:
        return -gap / h - speed
    return min(-STIFFNESS * gap / h, PUSH_OUT * world.unit) - speed


@inline
def coulomb(normal: Vec, push: float, stick: float, friction: float) -> Vec:
    """A normal impulse, with as much of the tangential one that stops the slip as it allows."""
    return normal * push + perp(normal) * clamp(stick, -friction * push, friction * push)


@inline
def edge_velocity(a: Node, b: Node, share: float) -> Vec:
    return a.velocity + (b.velocity - a.velocity) * share


@inline
def edge_give(a: Node, b: Node, share: float) -> float:
    return a.inverse_mass * (1 - share) ** 2 + b.inverse_mass * share**2


@inline
def push_edge(a: Node, b: Node, share: float, impulse: Vec) -> None:
    a.velocity += impulse * (a.inverse_mass * (1 - share))
    b.velocity += impulse * (b.inverse_mass * share)


@inline
def _lets_through(shape: Shape, normal: Vec, gap: float, radius: float) -> bool:
    """Whether a one-way shape does. The normal is in its frame."""
    return shape.one_way and (dot(normal, shape.facing) < 0.1 or gap < -2 * radius)


@kernel
def solve_meetings(world: State, h: float) -> None:
    nodes = world.softs.nodes
    for meeting in world.softs.meetings:
        node, a, b = nodes[meeting.node], nodes[meeting.a], nodes[meeting.b]
        distance, normal, share = against_edge(node.position, a.position, b.position, meeting.depth)
        velocity = node.velocity - edge_velocity(a, b, share)
        lack = lacking_speed(world, distance - meeting.gap, dot(velocity, normal), h)
        give = node.inverse_mass + edge_give(a, b, share)
        if lack > 0 and give > 0.01 * max(a.inverse_mass, b.inverse_mass):
            slip = dot(velocity, perp(normal))
            impulse = coulomb(normal, lack / give, -slip / give, meeting.friction)
            node.velocity += impulse * node.inverse_mass
            push_edge(a, b, share, -impulse)


@kernel
def solve_pokes(world: State, h: float) -> None:
    softs = world.softs
    for poke in softs.pokes:
        a, b, mover = softs.nodes[poke.a], softs.nodes[poke.b], softs.movers[poke.mover]
        arm, center = rotate(mover.pose.rotation, poke.vertex), mover.pose.center
        distance, normal, share = against_edge(
            arm, a.position - center, b.position - center, poke.depth
        )
        if not 0 < share < 1 and poke.depth < ANY_DEPTH:
            continue  # the node at that end meets the shape itself
        shape, tangent, gap = world.shapes[poke.shape], perp(normal), distance - poke.gap
        arm -= normal * shape.convex.radius
        velocity = velocity_at(mover, arm) - edge_velocity(a, b, share)
        lack, own = lacking_speed(world, gap, dot(velocity, normal), h), edge_give(a, b, share)
        # Right beside a pinned node an edge has too little leverage to give way.
        if lack > 0 and own + mover.inverse_mass > 0.01 * max(a.inverse_mass, b.inverse_mass):
            outwards = unrotate(mover.pose.rotation, -normal)
            if _lets_through(shape, outwards, gap, poke.gap - shape.convex.radius):
                continue
            slip = dot(velocity, tangent) + shape.surface_speed
            push = lack / (own + give_at(mover, arm, normal))
            stick = -slip / (own + give_at(mover, arm, tangent))
            impulse = coulomb(normal, push, stick, poke.friction)
            press(mover, arm, impulse)
            push_edge(a, b, share, -impulse)


@kernel
def solve_rubs(world: State, h: float) -> None:
    softs = world.softs
    for rub in softs.rubs:
        node, mover, shape = softs.nodes[rub.node], softs.movers[rub.mover], world.shapes[rub.shape]
        arm, rotation = node.position - mover.pose.center, mover.pose.rotation
        distance, outwards = nearest(world.vertices, shape.convex, unrotate(rotation, arm))
        if distance < 0 and dot(rub.escape, rub.escape) > 0:
            outwards = rub.escape
        normal, gap = rotate(rotation, outwards), distance - rub.radius
        velocity = node.velocity - velocity_at(mover, arm)
        lack = lacking_speed(world, gap, dot(velocity, normal), h)
        if lack > 0 and node.inverse_mass + mover.inverse_mass > 0:
            if _lets_through(shape, outwards, gap, rub.radius):
                continue
            slip = dot(velocity, perp(normal)) + shape.surface_speed
            push = lack / (node.inverse_mass + give_at(mover, arm, normal))
            if distance < -rub.radius and not softs.bodies[node.owner].solid:
                push = min(push, FIRMEST * world.unit * node.mass * h)
            stick = -slip / (node.inverse_mass + give_at(mover, arm, perp(normal)))
            impulse = coulomb(normal, push, stick, rub.friction)
            node.velocity += impulse * node.inverse_mass
            press(mover, arm, -impulse)
