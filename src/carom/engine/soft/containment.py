"""Finds what is inside a jelly or a balloon, and an edge for it to leave by."""

import math

from carom.engine.geometry.convex import bounds
from carom.engine.soft.bvh import find_facets
from carom.engine.soft.contact import ANY_DEPTH, TWO_SIDED, against_edge
from carom.engine.soft.pairs import (
    add_node_edge,
    add_vertex_edge,
    bodies_may_collide,
    collides_with_shape,
)
from carom.engine.soft.pins import is_exempt
from carom.engine.soft.rigid_proxies import proxy_for
from carom.engine.spatial.hash_grid import query_aabb
from carom.engine.state.soft import NO_ROW, SoftBodies, SoftBodyRow
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import cross, length, rotate, vmax, vmin

DEEP_STEPS = 2
"""Two solids count as deep in each other for the step that finds them so, and the next."""


@kernel
def encloses(soft_bodies: SoftBodies, soft: SoftBodyRow, point: Vec) -> bool:
    """Whether a solid body's edges wind around a point."""
    room = vmin(point - soft.low, soft.high - point)
    if not min(room.x, room.y) >= 0:
        return False
    winding = 0
    for row in range(soft.edges.start, soft.edges.stop):
        facet = soft_bodies.facets[row]
        a = soft_bodies.nodes[facet.a].position - point
        b = soft_bodies.nodes[facet.b].position - point
        if (a.y > 0) != (b.y > 0) and (cross(a, b) > 0) == (b.y > 0):
            winding += 1 if b.y > 0 else -1
    return winding > 0


@kernel
def nearest_exit(
    soft_bodies: SoftBodies, soft: SoftBodyRow, point: Vec, towards: Vec, required: bool
) -> int:
    """The edge nearest to a point. Those that face `towards` are preferred, or `required`."""
    least, best = math.inf, NO_ROW
    for row in range(soft.edges.start, soft.edges.stop):
        a = soft_bodies.nodes[soft_bodies.facets[row].a].position
        b = soft_bodies.nodes[soft_bodies.facets[row].b].position
        distance = against_edge(point, a, b, TWO_SIDED)[0]
        facing = cross(towards, b - a)
        if required and facing < 0.5 * length(towards) * length(b - a):
            continue
        if facing < 0:
            distance = 4 * distance + soft.spacing
        if distance < least:
            least, best = distance, row
    return best


@inline
def is_contained(soft_bodies: SoftBodies, owner: int, inner: int) -> bool:
    """Whether something is on its way out of a body, whose surface must not cage it in."""
    for containment in soft_bodies.containments:
        if containment.soft == owner and containment.inner == inner:
            return True
    return False


@kernel
def _find_deep_vertices(world: State, owner: int, index: int, time: float) -> None:
    soft_bodies, shape = world.soft, world.shapes[index]
    soft, row, convex = soft_bodies.bodies[owner], proxy_for(world, shape.body, time), shape.convex
    pose = soft_bodies.proxies[row].pose
    low, high = bounds(world.vertices, convex, pose)
    middle, shared_exit = (low + high) * 0.5, NO_ROW
    if length(high - low) < length(soft.high - soft.low) and encloses(soft_bodies, soft, middle):
        # All corners leave by the same edge.
        shared_exit = nearest_exit(soft_bodies, soft, middle, Vec(0.0, 0.0), False)
        containment = soft_bodies.containments.add()
        containment.soft, containment.inner = owner, index
    for vertex in range(convex.start, convex.stop):
        point = pose.center + rotate(pose.rotation, world.vertices[vertex].point)
        if encloses(soft_bodies, soft, point):
            edge = shared_exit
            if edge == NO_ROW:
                edge = nearest_exit(soft_bodies, soft, point, middle - point, False)
            if edge == NO_ROW:
                continue
            if not is_exempt(soft_bodies, soft_bodies.facets[edge].a, shape.body):
                add_vertex_edge(world, soft_bodies.facets[edge], index, vertex, row, ANY_DEPTH)


@inline
def _is_pinned_inside(soft_bodies: SoftBodies, owner: int, slot: int) -> bool:
    """Whether a rigid body was pinned into a soft one, and so belongs there."""
    for pin in soft_bodies.pins:
        if pin.body == slot and pin.clearance > 0 and soft_bodies.nodes[pin.node].owner == owner:
            return True
    return False


@inline
def _covers_middle(soft_bodies: SoftBodies, soft: SoftBodyRow, other: SoftBodyRow) -> bool:
    return encloses(soft_bodies, soft, other.center) and encloses(soft_bodies, other, other.center)


@kernel
def _find_deep_nodes(soft_bodies: SoftBodies, owner: int, other: SoftBodyRow) -> None:
    soft, apart, deep = soft_bodies.bodies[owner], Vec(0.0, 0.0), False
    if other.solid:  # two solids part along the line of their centres, not through every side
        apart = other.center - soft.center
        if length(apart) < 0.01 * min(soft.spacing, other.spacing):
            apart = Vec(other.serial - soft.serial, 0.0)
        deep = _covers_middle(soft_bodies, soft, other) or _covers_middle(soft_bodies, other, soft)
        if deep:
            soft.deep_steps = other.deep_steps = DEEP_STEPS
        deep = soft.deep_steps > 0 and other.deep_steps > 0
    gap, inset = soft.radius + other.radius, Vec(0.0, 0.0)
    if deep:
        containment = soft_bodies.containments.add()
        containment.soft, containment.inner = owner, -other.serial
        inset = apart * (0.1 * gap / length(apart))  # for outlines that coincide
    find_facets(soft_bodies, soft.low, soft.high, other.points.start, other.points.stop)
    for found in soft_bodies.found:
        row = soft_bodies.facets[found].a
        point = soft_bodies.nodes[row].position
        if encloses(soft_bodies, soft, point + inset):
            edge = nearest_exit(soft_bodies, soft, point, apart, deep)
            if edge != NO_ROW:
                add_node_edge(soft_bodies, row, soft_bodies.facets[edge], gap, ANY_DEPTH)
                if deep:  # until they are clear, or their corners would hook
                    soft.deep_steps = other.deep_steps = DEEP_STEPS


@kernel
def _crosses_itself(soft_bodies: SoftBodies, soft: SoftBodyRow) -> bool:
    for row in range(soft.edges.start, soft.edges.stop):
        a = soft_bodies.nodes[soft_bodies.facets[row].a].position
        b = soft_bodies.nodes[soft_bodies.facets[row].b].position
        find_facets(soft_bodies, vmin(a, b), vmax(a, b), soft.edges.start, row)
        for found in soft_bodies.found:
            facet = soft_bodies.facets[found]
            c, d = soft_bodies.nodes[facet.a].position, soft_bodies.nodes[facet.b].position
            astride = cross(b - a, c - a) * cross(b - a, d - a) < 0
            if astride and cross(d - c, a - c) * cross(d - c, b - c) < 0:
                return True
    return False


@kernel
def find_deep_contacts(world: State, time: float) -> None:
    soft_bodies = world.soft
    soft_bodies.node_edge_contacts.resize(0)
    soft_bodies.vertex_edge_contacts.resize(0)
    soft_bodies.containments.resize(0)
    for soft in soft_bodies.bodies:
        soft.deep_steps = max(soft.deep_steps - 1, 0)
    for owner in range(len(soft_bodies.bodies)):
        soft = soft_bodies.bodies[owner]
        tangled = soft.solid and soft.self_collision and _crosses_itself(soft_bodies, soft)
        soft.self_intersection_time = soft.self_intersection_time + world.dt if tangled else 0.0
        if not soft.solid:
            continue
        for other in soft_bodies.bodies:
            if other.serial != soft.serial and bodies_may_collide(soft, other):
                _find_deep_nodes(soft_bodies, owner, other)
        query_aabb(world, soft.low, soft.high)
        for index in world.broad.query_results:
            shape = world.shapes[index]
            if shape.one_way or not collides_with_shape(soft, shape):
                continue
            if not _is_pinned_inside(soft_bodies, owner, shape.body):
                _find_deep_vertices(world, owner, index, time)
    soft_bodies.deep_node_edge_count = len(soft_bodies.node_edge_contacts)
    soft_bodies.deep_vertex_edge_count = len(soft_bodies.vertex_edge_contacts)
