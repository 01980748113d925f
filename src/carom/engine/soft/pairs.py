"""Which things collide with a soft body, and the rows that list them."""

from carom.engine.contacts.materials import DEFAULT, mixed_friction
from carom.engine.state.filters import may_collide
from carom.engine.state.records import ShapeRow
from carom.engine.state.soft import Facet, SoftBodies, SoftBodyRow
from carom.engine.state.world import State
from carom.native.kernel import inline, kernel
from carom.native.maths import sqrt, vmin

MAX_TANGLE_TIME = 0.2
"""An outline that has crossed itself for this long may pass through itself, to come undone."""


@inline
def passes_filter(soft: SoftBodyRow, category: int, mask: int, group: int) -> bool:
    return may_collide(soft.category, soft.mask, soft.group, category, mask, group)


@inline
def collides_with_shape(soft: SoftBodyRow, shape: ShapeRow) -> bool:
    return not shape.sensor and passes_filter(soft, shape.category, shape.mask, shape.group)


@inline
def bodies_may_collide(soft: SoftBodyRow, other: SoftBodyRow) -> bool:
    room = vmin(soft.high - other.low, other.high - soft.low)
    if not min(room.x, room.y) >= 0:
        return False
    if soft.serial == other.serial:
        return soft.self_collision and soft.self_intersection_time < MAX_TANGLE_TIME
    return passes_filter(soft, other.category, other.mask, other.group)


@kernel
def add_node_edge(
    soft_bodies: SoftBodies, row: int, facet: Facet, gap: float, depth: float
) -> None:
    soft = soft_bodies.bodies[soft_bodies.nodes[facet.a].owner]
    other = soft_bodies.bodies[soft_bodies.nodes[row].owner]
    contact = soft_bodies.node_edge_contacts.add()
    contact.node, contact.a, contact.b = row, facet.a, facet.b
    contact.gap, contact.depth, contact.friction = gap, depth, sqrt(soft.friction * other.friction)


@kernel
def add_vertex_edge(
    world: State, facet: Facet, index: int, vertex: int, proxy: int, depth: float
) -> None:
    soft, shape = world.soft.bodies[world.soft.nodes[facet.a].owner], world.shapes[index]
    contact = world.soft.vertex_edge_contacts.add()
    contact.a, contact.b, contact.proxy, contact.shape = facet.a, facet.b, proxy, index
    contact.vertex, contact.depth = world.vertices[vertex].point, depth
    contact.gap = soft.radius + shape.convex.radius
    contact.friction = (
        mixed_friction(shape, soft.friction, DEFAULT) if depth < soft.spacing else 0.0
    )
