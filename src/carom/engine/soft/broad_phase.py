"""Lists what may touch in the next sub-steps.

A search takes everything to move in a straight line, give or take a skin, as for a Verlet list.
Its pairs are valid until its horizon, or until something strays farther than the skin.
"""

import math

from carom.engine.contacts.materials import DEFAULT, mixed_friction
from carom.engine.geometry.convex import bounds, support
from carom.engine.geometry.point_distance import nearest
from carom.engine.soft.bvh import CLOTH_RADIUS, SKIN, find_facets, leaf_of, refit_bvh
from carom.engine.soft.contact import TWO_SIDED, against_edge
from carom.engine.soft.containment import find_deep_contacts, is_contained
from carom.engine.soft.pairs import (
    add_node_edge,
    add_vertex_edge,
    bodies_may_collide,
    collides_with_shape,
)
from carom.engine.soft.pins import is_exempt
from carom.engine.soft.rigid_proxies import predict_motion, proxy_for
from carom.engine.spatial.hash_grid import query_aabb
from carom.engine.state.records import STATIC
from carom.engine.state.soft import CLOTH, JELLY, Facet, Node, SoftBodies, SoftBodyRow
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import dot, inverse, length, rotate, sqrt, unrotate, vmax, vmin

MAX_TRAVEL = 4.0
"""The horizon comes before any node has gone this many spacings."""


@inline
def _depth(soft: SoftBodyRow, point: Vec, a: Node, b: Node) -> float:
    """How far a point may get behind an edge. One that is behind it now came another way."""
    if not soft.solid:
        return TWO_SIDED
    in_front = against_edge(point, a.position, b.position, 0.0)[0] < math.inf
    return 0.5 * soft.spacing if in_front else 0.0


@inline
def _try_node_facet(soft_bodies: SoftBodies, soft: SoftBodyRow, facet: Facet, row: int) -> None:
    """List a node's contact with a facet of `soft`, if they can touch."""
    node, a, b = soft_bodies.nodes[row], soft_bodies.nodes[facet.a], soft_bodies.nodes[facet.b]
    other = soft_bodies.bodies[node.owner]
    if row == facet.a or row == facet.b:
        return
    spacings = soft.spacing + other.spacing
    gap = CLOTH_RADIUS * spacings if facet.a == facet.b else soft.radius + other.radius
    closing = max(
        length(node.predicted_velocity - a.predicted_velocity),
        length(node.predicted_velocity - b.predicted_velocity),
    )
    reach = gap + SKIN * spacings + closing * soft_bodies.horizon
    if against_edge(node.position, a.position, b.position, TWO_SIDED)[0] > reach:
        return
    if node.owner == a.owner and against_edge(node.rest, a.rest, b.rest, TWO_SIDED)[0] < 1.2 * gap:
        return  # they are this close by nature
    add_node_edge(soft_bodies, row, facet, gap, _depth(soft, node.position, a, b))


@kernel
def _find_soft_pairs(soft_bodies: SoftBodies, soft: SoftBodyRow, other: SoftBodyRow) -> None:
    """Pair the nodes of `other` with the facets of `soft`."""
    start, stop = soft.edges.start, soft.edges.stop
    node_to_node = soft.kind == CLOTH and other.kind == CLOTH
    if node_to_node:
        start, stop = soft.points.start, soft.points.stop
    for point in range(other.points.start, other.points.stop):
        leaf = leaf_of(soft_bodies, point)
        room = vmin(soft.high - leaf.low, leaf.high - soft.low)
        if min(room.x, room.y) >= 0:
            last = min(stop, point) if node_to_node else stop
            find_facets(soft_bodies, leaf.low, leaf.high, start, last)
            for found in soft_bodies.found:
                facet, row = soft_bodies.facets[found], soft_bodies.facets[point].a
                _try_node_facet(soft_bodies, soft, facet, row)


@inline
def _add_node_shape(
    world: State, soft: SoftBodyRow, row: int, index: int, proxy: int, escape: Vec
) -> None:
    contact = world.soft.node_shape_contacts.add()
    contact.node, contact.proxy, contact.shape, contact.escape = row, proxy, index, escape
    contact.radius = soft.radius
    contact.friction = mixed_friction(world.shapes[index], soft.friction, DEFAULT)


@kernel
def _pair_inner_nodes(
    world: State, soft: SoftBodyRow, index: int, row: int, margin: float, escape: Vec
) -> None:
    """Add contacts for a jelly's inner nodes, which a crush can drive through its surface."""
    soft_bodies, shape, proxy = world.soft, world.shapes[index], world.soft.proxies[row]
    near = soft.radius + SKIN * soft.spacing + margin
    low, high = bounds(world.vertices, shape.convex, proxy.pose)
    for inner in range(soft.nodes.start, soft.nodes.stop):
        node = soft_bodies.nodes[inner]
        travel = (node.velocity - proxy.velocity) * soft_bodies.horizon
        reach = near + abs(travel.x) + abs(travel.y)
        room = vmin(node.position - low, high - node.position)
        if min(room.x, room.y) > -reach and not node.exposed:
            local = unrotate(proxy.pose.rotation, node.position - proxy.pose.center)
            distance = nearest(world.vertices, shape.convex, local)[0]
            if 0 < distance < reach and not is_exempt(soft_bodies, inner, shape.body):
                _add_node_shape(world, soft, inner, index, row, escape)


@kernel
def _find_shape_pairs(world: State, owner: int, index: int, time: float) -> None:
    """List the contacts of one soft body with one rigid shape."""
    soft_bodies, shape = world.soft, world.shapes[index]
    soft, row = soft_bodies.bodies[owner], proxy_for(world, shape.body, time)
    proxy, convex, body = soft_bodies.proxies[row], shape.convex, world.bodies[shape.body]
    center, rotation = proxy.pose.center, proxy.pose.rotation
    if shape.one_way and soft.solid:  # it must be over the top, or it would hang by its upper half
        facing = rotate(rotation, shape.one_way_normal)
        underside = -support(world.vertices, convex, proxy.pose, -facing)
        if dot(soft.center - center, facing) < underside:
            return
    lift = world.gravity * (-0.1 * soft.spacing * inverse(length(world.gravity)))  # breaks a tie
    middle = unrotate(rotation, soft.center + lift - center)
    height, escape = nearest(world.vertices, convex, middle)
    escape = escape if height < 0 else Vec(0.0, 0.0)

    margin = abs(proxy.angular_velocity) * soft_bodies.horizon * body.max_extent + soft_bodies.skin
    motion, still = proxy.velocity * soft_bodies.horizon, Vec(0.0, 0.0)
    low, high = bounds(world.vertices, convex, proxy.pose)
    low, high = low + vmin(motion, still), high + vmax(motion, still)
    stop = soft.edges.stop if is_contained(soft_bodies, owner, index) else soft.points.stop
    first_contact = len(soft_bodies.node_shape_contacts)
    find_facets(
        soft_bodies, low - Vec(margin, margin), high + Vec(margin, margin), soft.edges.start, stop
    )
    for found in soft_bodies.found:
        facet = soft_bodies.facets[found]
        a, b = soft_bodies.nodes[facet.a], soft_bodies.nodes[facet.b]
        slot = shape.body
        if is_exempt(soft_bodies, facet.a, slot) or is_exempt(soft_bodies, facet.b, slot):
            continue
        closing = max(
            length(a.predicted_velocity - proxy.velocity),
            length(b.predicted_velocity - proxy.velocity),
        )
        reach = soft.radius + SKIN * soft.spacing + margin + closing * soft_bodies.horizon
        if facet.a == facet.b:
            local = unrotate(rotation, a.position - center)
            if nearest(world.vertices, convex, local)[0] < reach:
                _add_node_shape(world, soft, facet.a, index, row, escape)
            continue
        for vertex in range(convex.start, convex.stop):
            point = center + rotate(rotation, world.vertices[vertex].point)
            if against_edge(point, a.position, b.position, TWO_SIDED)[0] < reach + convex.radius:
                add_vertex_edge(world, facet, index, vertex, row, _depth(soft, point, a, b))
    if soft.kind == JELLY and len(soft_bodies.node_shape_contacts) > first_contact:
        _pair_inner_nodes(world, soft, index, row, margin, escape)


@inline
def _predict_paths(soft_bodies: SoftBodies, time: float, left: float, h: float) -> None:
    soft_bodies.pairs_time, soft_bodies.horizon, soft_bodies.skin = time, left + h, math.inf
    for soft in soft_bodies.bodies:
        fastest = 0.0
        for row in range(soft.points.start, soft.points.stop):
            node = soft_bodies.nodes[soft_bodies.facets[row].a]
            node.predicted_origin, node.predicted_velocity = node.position, node.velocity
            fastest = max(fastest, dot(node.predicted_velocity, node.predicted_velocity))
        horizon = max(MAX_TRAVEL * soft.spacing / sqrt(fastest), 1.5 * h)
        soft_bodies.horizon = min(soft_bodies.horizon, horizon)
        soft_bodies.skin = min(soft_bodies.skin, SKIN * soft.spacing)
    for proxy in soft_bodies.proxies:
        predict_motion(proxy)


@kernel
def find_pairs(world: State, time: float, h: float) -> None:
    soft_bodies = world.soft
    _predict_paths(soft_bodies, time, world.dt - time, h)
    refit_bvh(soft_bodies)
    if time < h:
        find_deep_contacts(world, time)
    soft_bodies.node_edge_contacts.resize(soft_bodies.deep_node_edge_count)
    soft_bodies.vertex_edge_contacts.resize(soft_bodies.deep_vertex_edge_count)
    soft_bodies.node_shape_contacts.resize(0)
    for owner in range(len(soft_bodies.bodies)):
        soft = soft_bodies.bodies[owner]
        for other in soft_bodies.bodies:
            collide = bodies_may_collide(soft, other)
            if collide and not is_contained(soft_bodies, owner, -other.serial):
                _find_soft_pairs(soft_bodies, soft, other)
        query_aabb(world, soft.low, soft.high)
        for last in range(2):  # static shapes are solved last, so nothing is pressed through
            for index in world.broad.query_results:
                shape = world.shapes[index]
                static = world.bodies[shape.body].kind == STATIC
                if static == last and collides_with_shape(soft, shape):
                    _find_shape_pairs(world, owner, index, time)


@kernel
def is_stale(world: State, time: float, h: float) -> bool:
    """Whether the listed pairs may miss a contact in the coming sub-step."""
    soft_bodies = world.soft
    age = time + h - soft_bodies.pairs_time
    if age > soft_bodies.horizon:
        return True
    for soft in soft_bodies.bodies:
        for row in range(soft.points.start, soft.points.stop):
            node = soft_bodies.nodes[soft_bodies.facets[row].a]
            ahead = node.position + node.velocity * h
            stray = ahead - node.predicted_origin - node.predicted_velocity * age
            if dot(stray, stray) > (SKIN * soft.spacing) ** 2:
                return True
    for proxy in soft_bodies.proxies:
        ahead = proxy.pose.center + proxy.velocity * h
        stray = ahead - proxy.predicted_origin - proxy.predicted_velocity * age
        angle = proxy.delta_angle + proxy.angular_velocity * h
        stray_angle = angle - proxy.predicted_angle - proxy.predicted_angular_velocity * age
        extent = world.bodies[proxy.body].max_extent
        if length(stray) + abs(stray_angle) * extent > soft_bodies.skin:
            return True
    return False
