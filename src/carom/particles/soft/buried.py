"""Finds what is inside a jelly or a balloon, and an edge for it to leave by."""

import math

from carom.collision.grid import search
from carom.geometry.convex import bounds
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import cross, highest, length, lowest, rotate
from carom.particles.soft.contact import ANY_DEPTH, TWO_SIDED, against_edge
from carom.particles.soft.movers import mover_for
from carom.particles.soft.pairing import add_meeting, add_poke, may_meet, meets_shape
from carom.particles.soft.pins import is_exempt
from carom.particles.soft.tree import find_facets
from carom.state.soft import NO_ROW, Soft, Softs
from carom.state.world import State

SUNK_STEPS = 2
"""Two solids count as deep in each other for the step that finds them so, and the next."""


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
def way_out(softs: Softs, soft: Soft, point: Vec, towards: Vec, must: bool) -> int:
    """The edge nearest to a point. Those that face `towards` are preferred, or a `must`."""
    least, best = math.inf, NO_ROW
    for row in range(soft.edges.start, soft.edges.stop):
        a, b = softs.nodes[softs.facets[row].a].position, softs.nodes[softs.facets[row].b].position
        distance = against_edge(point, a, b, TWO_SIDED)[0]
        facing = cross(towards, b - a)
        if must and facing < 0.5 * length(towards) * length(b - a):
            continue
        if facing < 0:
            distance = 4 * distance + soft.spacing
        if distance < least:
            least, best = distance, row
    return best


@inline
def is_swallowed(softs: Softs, owner: int, guest: int) -> bool:
    """Whether something is on its way out of a body, whose surface must not cage it in."""
    for swallow in softs.swallows:  # noqa: SIM110
        if swallow.soft == owner and swallow.guest == guest:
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
        door = way_out(softs, soft, middle, Vec(0.0, 0.0), False)  # for all corners alike
        swallow = softs.swallows.add()
        swallow.soft, swallow.guest = owner, index
    for vertex in range(convex.start, convex.stop):
        point = pose.center + rotate(pose.rotation, world.vertices[vertex].point)
        if encloses(softs, soft, point):
            edge = way_out(softs, soft, point, middle - point, False) if door == NO_ROW else door
            if edge != NO_ROW and not is_exempt(softs, softs.facets[edge].a, shape.body):
                add_poke(world, softs.facets[edge], index, vertex, row, ANY_DEPTH)


@inline
def _holds(softs: Softs, owner: int, slot: int) -> bool:
    """Whether a rigid body was pinned into a soft one, and so belongs there."""
    for pin in softs.pins:
        if pin.body == slot and pin.clearance > 0 and softs.nodes[pin.node].owner == owner:
            return True
    return False


@inline
def _covers_middle(softs: Softs, soft: Soft, other: Soft) -> bool:
    return encloses(softs, soft, other.center) and encloses(softs, other, other.center)


@kernel
def _find_buried_nodes(softs: Softs, owner: int, other: Soft) -> None:
    soft, apart, deep = softs.bodies[owner], Vec(0.0, 0.0), False
    if other.solid:  # two solids part along the line of their centres, not through every side
        apart = other.center - soft.center
        if length(apart) < 0.01 * min(soft.spacing, other.spacing):
            apart = Vec(other.serial - soft.serial, 0.0)
        deep = _covers_middle(softs, soft, other) or _covers_middle(softs, other, soft)
        if deep:
            soft.sunk = other.sunk = SUNK_STEPS
        deep = soft.sunk > 0 and other.sunk > 0
    gap, inset = soft.radius + other.radius, Vec(0.0, 0.0)
    if deep:
        swallow = softs.swallows.add()
        swallow.soft, swallow.guest = owner, -other.serial
        inset = apart * (0.1 * gap / length(apart))  # for outlines that coincide
    find_facets(softs, soft.low, soft.high, other.points.start, other.points.stop)
    for found in softs.found:
        row = softs.facets[found].a
        point = softs.nodes[row].position
        if encloses(softs, soft, point + inset):
            edge = way_out(softs, soft, point, apart, deep)
            if edge != NO_ROW:
                add_meeting(softs, row, softs.facets[edge], gap, ANY_DEPTH)
                if deep:  # until they are clear, or their corners would hook
                    soft.sunk = other.sunk = SUNK_STEPS


@kernel
def _crosses_itself(softs: Softs, soft: Soft) -> bool:
    for row in range(soft.edges.start, soft.edges.stop):
        a, b = softs.nodes[softs.facets[row].a].position, softs.nodes[softs.facets[row].b].position
        find_facets(softs, lowest(a, b), highest(a, b), soft.edges.start, row)
        for found in softs.found:
            facet = softs.facets[found]
            c, d = softs.nodes[facet.a].position, softs.nodes[facet.b].position
            astride = cross(b - a, c - a) * cross(b - a, d - a) < 0
            if astride and cross(d - c, a - c) * cross(d - c, b - c) < 0:
                return True
    return False


@kernel
def find_buried(world: State, time: float) -> None:
    softs = world.softs
    softs.meetings.resize(0)
    softs.pokes.resize(0)
    softs.swallows.resize(0)
    for soft in softs.bodies:
        soft.sunk = max(soft.sunk - 1, 0)
    for owner in range(len(softs.bodies)):
        soft = softs.bodies[owner]
        knotted = soft.solid and soft.self_collision and _crosses_itself(softs, soft)
        soft.knotted = soft.knotted + world.dt if knotted else 0.0
        if not soft.solid:
            continue
        for other in softs.bodies:
            if other.serial != soft.serial and may_meet(soft, other):
                _find_buried_nodes(softs, owner, other)
        search(world, soft.low, soft.high)
        for index in world.found:
            shape = world.shapes[index]
            if meets_shape(soft, shape) and not (shape.one_way or _holds(softs, owner, shape.body)):
                _find_buried_corners(world, owner, index, time)
    softs.buried_meetings, softs.buried_pokes = len(softs.meetings), len(softs.pokes)
