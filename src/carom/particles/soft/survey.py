"""Lists what may touch in the next sub-steps.

A survey takes everything to move in a straight line, give or take a skin. It holds until its
horizon, or until something strays farther than that.
"""

import math

from carom.collision.grid import search
from carom.geometry.convex import bounds, extent
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import dot, highest, inverse, length, lowest, rotate, sqrt, unrotate
from carom.particles.nearest import nearest
from carom.particles.soft.buried import find_buried, is_swallowed
from carom.particles.soft.contact import TWO_SIDED, against_edge
from carom.particles.soft.movers import expect, mover_for
from carom.particles.soft.pairing import add_meeting, add_poke, may_meet, meets_shape
from carom.particles.soft.pins import is_exempt
from carom.particles.soft.tree import BEAD, SKIN, find_facets, grow_tree, leaf_of
from carom.state.records import STATIC
from carom.state.soft import CLOTH, JELLY, Facet, Node, Soft, Softs
from carom.state.world import State

FARTHEST = 4.0
"""The horizon comes before any node has gone this many spacings."""


@inline
def _depth(soft: Soft, point: Vec, a: Node, b: Node) -> float:
    """How far a point may get behind an edge. One that is behind it now came another way."""
    if not soft.solid:
        return TWO_SIDED
    in_front = against_edge(point, a.position, b.position, 0.0)[0] < math.inf
    return 0.5 * soft.spacing if in_front else 0.0


@inline
def _consider(softs: Softs, soft: Soft, facet: Facet, row: int) -> None:
    """List a node's meeting with a facet of `soft`, if they can meet."""
    node, a, b = softs.nodes[row], softs.nodes[facet.a], softs.nodes[facet.b]
    other = softs.bodies[node.owner]
    if row == facet.a or row == facet.b:
        return
    spacings = soft.spacing + other.spacing
    gap = BEAD * spacings if facet.a == facet.b else soft.radius + other.radius
    closing = max(length(node.pace - a.pace), length(node.pace - b.pace))
    reach = gap + SKIN * spacings + closing * softs.horizon
    if against_edge(node.position, a.position, b.position, TWO_SIDED)[0] > reach:
        return
    if node.owner == a.owner and against_edge(node.rest, a.rest, b.rest, TWO_SIDED)[0] < 1.2 * gap:
        return  # they are this close by nature
    add_meeting(softs, row, facet, gap, _depth(soft, node.position, a, b))


@kernel
def _find_meetings(softs: Softs, soft: Soft, other: Soft) -> None:
    """Those of the nodes of `other` with the facets of `soft`."""
    start, stop = soft.edges.start, soft.edges.stop
    beads = soft.kind == CLOTH and other.kind == CLOTH
    if beads:
        start, stop = soft.points.start, soft.points.stop
    for point in range(other.points.start, other.points.stop):
        leaf = leaf_of(softs, point)
        room = lowest(soft.high - leaf.low, leaf.high - soft.low)
        if min(room.x, room.y) >= 0:
            find_facets(softs, leaf.low, leaf.high, start, min(stop, point) if beads else stop)
            for found in softs.found:
                _consider(softs, soft, softs.facets[found], softs.facets[point].a)


@inline
def _add_rub(world: State, soft: Soft, row: int, index: int, mover: int, escape: Vec) -> None:
    rub = world.softs.rubs.add()
    rub.node, rub.mover, rub.shape, rub.escape = row, mover, index, escape
    rub.radius, rub.friction = soft.radius, sqrt(soft.friction * world.shapes[index].friction)


@kernel
def _rub_inner_nodes(
    world: State, soft: Soft, index: int, row: int, play: float, escape: Vec
) -> None:
    """A hard blow or a crush can drive these through the surface."""
    softs, shape, mover = world.softs, world.shapes[index], world.softs.movers[row]
    near = soft.radius + SKIN * soft.spacing + play
    low, high = bounds(world.vertices, shape.convex, mover.pose)
    for inner in range(soft.nodes.start, soft.nodes.stop):
        node = softs.nodes[inner]
        travel = (node.velocity - mover.velocity) * softs.horizon
        reach = near + abs(travel.x) + abs(travel.y)
        room = lowest(node.position - low, high - node.position)
        if min(room.x, room.y) > -reach and not node.exposed:
            local = unrotate(mover.pose.rotation, node.position - mover.pose.center)
            distance = nearest(world.vertices, shape.convex, local)[0]
            if 0 < distance < reach and not is_exempt(softs, inner, shape.body):
                _add_rub(world, soft, inner, index, row, escape)


@kernel
def _survey_shape(world: State, owner: int, index: int, time: float) -> None:
    """List the contacts of one soft body with one rigid shape."""
    softs, shape = world.softs, world.shapes[index]
    soft, row = softs.bodies[owner], mover_for(world, shape.body, time)
    mover, convex, body = softs.movers[row], shape.convex, world.bodies[shape.body]
    center, rotation = mover.pose.center, mover.pose.rotation
    if shape.one_way and soft.solid:  # it must be over the top, or it would hang by its upper half
        facing = rotate(rotation, shape.facing)
        if dot(soft.center - center, facing) < -extent(world.vertices, convex, mover.pose, -facing):
            return
    lift = world.gravity * (-0.1 * soft.spacing * inverse(length(world.gravity)))  # breaks a tie
    middle = unrotate(rotation, soft.center + lift - center)
    height, escape = nearest(world.vertices, convex, middle)
    escape = escape if height < 0 else Vec(0.0, 0.0)

    play = abs(mover.spin) * softs.horizon * body.reach + softs.skin
    motion, still = mover.velocity * softs.horizon, Vec(0.0, 0.0)
    low, high = bounds(world.vertices, convex, mover.pose)
    low, high = low + lowest(motion, still), high + highest(motion, still)
    stop = soft.edges.stop if is_swallowed(softs, owner, index) else soft.points.stop
    rubs = len(softs.rubs)
    find_facets(softs, low - Vec(play, play), high + Vec(play, play), soft.edges.start, stop)
    for found in softs.found:
        facet = softs.facets[found]
        a, b = softs.nodes[facet.a], softs.nodes[facet.b]
        if is_exempt(softs, facet.a, shape.body) or is_exempt(softs, facet.b, shape.body):
            continue
        closing = max(length(a.pace - mover.velocity), length(b.pace - mover.velocity))
        reach = soft.radius + SKIN * soft.spacing + play + closing * softs.horizon
        if facet.a == facet.b:
            local = unrotate(rotation, a.position - center)
            if nearest(world.vertices, convex, local)[0] < reach:
                _add_rub(world, soft, facet.a, index, row, escape)
            continue
        for vertex in range(convex.start, convex.stop):
            point = center + rotate(rotation, world.vertices[vertex].point)
            if against_edge(point, a.position, b.position, TWO_SIDED)[0] < reach + convex.radius:
                add_poke(world, facet, index, vertex, row, _depth(soft, point, a, b))
    if soft.kind == JELLY and len(softs.rubs) > rubs:
        _rub_inner_nodes(world, soft, index, row, play, escape)


@inline
def _set_out(softs: Softs, time: float, left: float, h: float) -> None:
    softs.surveyed, softs.horizon, softs.skin = time, left + h, math.inf
    for soft in softs.bodies:
        fastest = 0.0
        for row in range(soft.points.start, soft.points.stop):
            node = softs.nodes[softs.facets[row].a]
            node.origin, node.pace = node.position, node.velocity
            fastest = max(fastest, dot(node.pace, node.pace))
        softs.horizon = min(softs.horizon, max(FARTHEST * soft.spacing / sqrt(fastest), 1.5 * h))
        softs.skin = min(softs.skin, SKIN * soft.spacing)
    for mover in softs.movers:
        expect(mover)


@kernel
def survey(world: State, time: float, h: float) -> None:
    softs = world.softs
    _set_out(softs, time, world.dt - time, h)
    grow_tree(softs)
    if time < h:
        find_buried(world, time)
    softs.meetings.resize(softs.buried_meetings)
    softs.pokes.resize(softs.buried_pokes)
    softs.rubs.resize(0)
    for owner in range(len(softs.bodies)):
        soft = softs.bodies[owner]
        for other in softs.bodies:
            if may_meet(soft, other) and not is_swallowed(softs, owner, -other.serial):
                _find_meetings(softs, soft, other)
        search(world, soft.low, soft.high)
        for last in range(2):  # static shapes have the last word, so nothing is pressed through
            for index in world.found:
                shape = world.shapes[index]
                if (world.bodies[shape.body].kind == STATIC) == last and meets_shape(soft, shape):
                    _survey_shape(world, owner, index, time)


@kernel
def is_stale(world: State, time: float, h: float) -> bool:
    """Whether the last survey may miss a contact in the coming sub-step."""
    softs = world.softs
    age = time + h - softs.surveyed
    if age > softs.horizon:
        return True
    for soft in softs.bodies:
        for row in range(soft.points.start, soft.points.stop):
            node = softs.nodes[softs.facets[row].a]
            stray = node.position + node.velocity * h - node.origin - node.pace * age
            if dot(stray, stray) > (SKIN * soft.spacing) ** 2:
                return True
    for mover in softs.movers:
        stray = mover.pose.center + mover.velocity * h - mover.origin - mover.pace * age
        turn = mover.turn + mover.spin * h - mover.first_turn - mover.turn_pace * age
        if length(stray) + abs(turn) * world.bodies[mover.body].reach > softs.skin:
            return True
    return False
