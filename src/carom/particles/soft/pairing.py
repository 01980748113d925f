"""Which things collide with a soft body, and the rows that list them."""

from carom.native.kernel import inline, kernel
from carom.native.maths import lowest, sqrt
from carom.state.filters import may_collide
from carom.state.records import Shape
from carom.state.soft import Facet, Soft, Softs
from carom.state.world import State

PATIENCE = 0.2
"""An outline that has crossed itself for this long may pass through itself, to come undone."""


@inline
def passes_filter(soft: Soft, category: int, mask: int, group: int) -> bool:
    return may_collide(soft.category, soft.mask, soft.group, category, mask, group)


@inline
def meets_shape(soft: Soft, shape: Shape) -> bool:
    return not shape.sensor and passes_filter(soft, shape.category, shape.mask, shape.group)


@inline
def may_meet(soft: Soft, other: Soft) -> bool:
    room = lowest(soft.high - other.low, other.high - soft.low)
    if not min(room.x, room.y) >= 0:
        return False
    if soft.serial == other.serial:
        return soft.self_collision and soft.knotted < PATIENCE
    return passes_filter(soft, other.category, other.mask, other.group)


@kernel
def add_meeting(softs: Softs, row: int, facet: Facet, gap: float, depth: float) -> None:
    soft, other = softs.bodies[softs.nodes[facet.a].owner], softs.bodies[softs.nodes[row].owner]
    meeting = softs.meetings.add()
    meeting.node, meeting.a, meeting.b = row, facet.a, facet.b
    meeting.gap, meeting.depth, meeting.friction = gap, depth, sqrt(soft.friction * other.friction)


@kernel
def add_poke(world: State, facet: Facet, index: int, vertex: int, mover: int, depth: float) -> None:
    soft, shape = world.softs.bodies[world.softs.nodes[facet.a].owner], world.shapes[index]
    poke = world.softs.pokes.add()
    poke.a, poke.b, poke.mover, poke.shape = facet.a, facet.b, mover, index
    poke.vertex, poke.depth = world.vertices[vertex].point, depth
    poke.gap = soft.radius + shape.convex.radius
    poke.friction = sqrt(soft.friction * shape.friction) if depth < soft.spacing else 0.0
