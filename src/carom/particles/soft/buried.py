"""Finds what is inside a jelly or a balloon, and an edge for it to leave by."""

import math

from carom.collision.grid import search
from carom.geometry.convex import bounds
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import cross, dot, length, lowest, rotate
from carom.particles.soft.contact import against_edge
from carom.particles.soft.movers import mover_for
from carom.particles.soft.pairing import add_meeting, add_poke, meets_shape, meets_soft
from carom.particles.soft.pins import is_exempt
from carom.particles.soft.tree import find_facets
from carom.state.soft import NO_ROW, Soft, Softs
from carom.state.world import State


@kernel
def encloses(softs: Softs, soft: Soft, point: Vec) -> bool:
    """Whether a solid body's edges wind around a point."""
    room = lowest(point - soft.low, soft.high - point)
    if not min(room.x, room.y) >= 0:
        return False
    winding = 0
    for row in range(soft.edges.start, soft.edges.stop):
        facet = softs.facets[row]
        a, b = softs.nodes[facet.a].position - point, softs.nodes[facet.b].position - point
        if (a.y > 0) != (b.y > 0) and (cross(a, b) > 0) == (b.y > 0):
            winding += 1 if b.y > 0 else -1
    return winding > 0


@kernel
def way_out(softs: Softs, soft: Soft, point: Vec, towards: Vec) -> int:
    """The edge nearest to a point. For one deep inside, the nearest that faces `towards`."""
    least, best = math.inf, NO_ROW
    for row in range(soft.edges.start, soft.edges.stop):
        a, b = softs.nodes[softs.facets[row].a].position, softs.nodes[softs.facets[row].b].position
        distance = against_edge(point, a, b, -1.0)[0]
        if cross(towards, b - a) < 0:
            distance = 4 * distance + soft.spacing
        if distance < least:
            least, best = distance, row
    return best


@inline
def is_swallowed(softs: Softs, owner: int, index: int) -> bool:
    """Whether a shape is on its way out of a body, whose nodes must not cage it in."""
    for swallow in softs.swallows:  # noqa: SIM110
        if swallow.soft == owner and swallow.shape == index:
            return True
    return False


@kernel
def _find_buried_corners(world: State, owner: int, index: int, time: float) -> None:
    softs, shape = world.softs, world.shapes[index]
    soft, row, convex = softs.bodies[owner], mover_for(world, shape.body, time), shape.convex
    pose = softs.movers[row].pose
    low, high = bounds(world.vertices, convex, pose)
    middle, door = (low + high) * 0.5, NO_ROW
    if length(high - low) < length(soft.high - soft.low) and encloses(softs, soft, middle):
        door = way_out(softs, soft, middle, Vec(0.0, 0.0))  # all corners leave the same way
        swallow = softs.swallows.add()
        swallow.soft, swallow.shape = owner, index
    for vertex in range(convex.start, convex.stop):
        point = pose.center + rotate(pose.rotation, world.vertices[vertex].point)
        if encloses(softs, soft, point):
            edge = way_out(softs, soft, point, middle - point) if door == NO_ROW else door
            if edge != NO_ROW and not is_exempt(softs, softs.facets[edge].a, shape.body):
                add_poke(world, softs.facets[edge], index, vertex, row, math.inf)


@inline
def _holds(softs: Softs, owner: int, slot: int) -> bool:
    """Whether a rigid body was pinned into a soft one, and so belongs there."""
    for pin in softs.pins:
        if pin.body == slot and pin.clearance > 0 and softs.nodes[pin.node].owner == owner:
            return True
    return False


@kernel
def find_buried(world: State, time: float) -> None:
    softs = world.softs
    softs.meetings.resize(0)
    softs.pokes.resize(0)
    softs.swallows.resize(0)
    for owner in range(len(softs.bodies)):
        soft = softs.bodies[owner]
        if not soft.solid:
            continue
        find_facets(softs, soft.low, soft.high, 0, len(softs.facets))
        for found in softs.found:
            row = softs.facets[found].a
            node = softs.nodes[row]
            other = softs.bodies[node.owner]
            if row != softs.facets[found].b or node.owner == owner or not meets_soft(soft, other):
                continue
            if encloses(softs, soft, node.position):
                # Two solids part along the line of their centres, not each through every side.
                apart = other.center - soft.center
                if dot(apart, apart) < (1e-6 * soft.spacing) ** 2:
                    apart = Vec(other.serial - soft.serial, 0.0)
                edge = way_out(softs, soft, node.position, apart if other.solid else apart * 0.0)
                if edge != NO_ROW:
                    gap = soft.radius + other.radius
                    add_meeting(softs, row, softs.facets[edge], gap, math.inf)
        search(world, soft.low, soft.high)
        for index in world.found:
            shape = world.shapes[index]
            if meets_shape(soft, shape) and not (shape.one_way or _holds(softs, owner, shape.body)):
                _find_buried_corners(world, owner, index, time)
    softs.buried_meetings, softs.buried_pokes = len(softs.meetings), len(softs.pokes)
