"""Fluid and soft bodies, acting on each other.

They are coupled as fluid and rigid bodies are, edge by edge. A soft body moves first, under the
load that the fluid put on each edge in the last step. The fluid then follows the edges' paths,
with each free to be pushed off its own, and hands back the difference. So momentum is kept, and
a body much lighter than the water does not shake.
"""

import math

from carom.native.formula import Vec
from carom.native.kernel import inline, kernel, optional_kernel
from carom.native.maths import cross, dot, inverse, length, perp, rotate, unrotate
from carom.particles.fluid.bodies import lag_at, speed_up
from carom.particles.fluid.cells import accepts
from carom.particles.fluid.solids import is_in_solid
from carom.particles.soft.buried import encloses, way_out
from carom.particles.soft.contact import ANY_DEPTH, against_edge
from carom.particles.soft.tree import grow_tree
from carom.state.fluids import Drop, Solid
from carom.state.records import DYNAMIC
from carom.state.soft import JELLY, NO_ROW, Facet, Soft, Softs
from carom.state.world import State

BACKING = 4.0
"""An edge of jelly answers the fluid with up to this many times its own mass."""
CRACK = 2.5
"""A gap of less than about this many spacings may be too thin for particles to fill."""


@inline
def _heading(line: Vec) -> Vec:
    return line / length(line) if length(line) > 1e-100 else Vec(1.0, 0.0)


@kernel
def _open_edge(world: State, soft: Soft, facet: Facet, backing: float) -> None:
    softs, facet.solid = world.softs, len(world.fluids.solids)
    a, b, solid = softs.nodes[facet.a], softs.nodes[facet.b], world.fluids.solids.add()
    solid.kind, solid.edge_mass = DYNAMIC, backing * (a.mass + b.mass) / 2
    solid.inverse_mass = 1 / solid.edge_mass
    solid.pose.center, solid.pose.rotation = (a.last + b.last) * 0.5, _heading(b.last - a.last)
    solid.next_pose = solid.pose
    solid.last_pose.center = (a.position + b.position) * 0.5
    solid.last_pose.rotation = _heading(b.position - a.position)
    half = max(length(b.last - a.last), length(b.position - a.position)) / 2
    solid.edge.start, solid.edge.radius = len(softs.vertices), soft.radius
    for side in (-1.0, 1.0):
        vertex = softs.vertices.add()
        vertex.point, vertex.normal = Vec(side * half, 0.0), Vec(0.0, side)
    solid.edge.stop = len(softs.vertices)


@optional_kernel
def open_edges(world: State) -> None:
    """Make a solid of each edge, where it was when the step began."""
    softs = world.softs
    softs.vertices.resize(0)
    softs.horizon = world.dt
    for soft in softs.bodies:
        surface = 0.0
        for row in range(soft.points.start, soft.points.stop):
            node = softs.nodes[softs.facets[row].a]
            node.origin, node.pace = node.last, (node.position - node.last) / world.dt
            surface += node.mass
        backing = min(BACKING, soft.mass / surface) if soft.kind == JELLY else 1.0
        for row in range(soft.edges.start, soft.edges.stop):
            _open_edge(world, soft, softs.facets[row], backing)
    grow_tree(softs)


@optional_kernel
def pace_edges(world: State, index: int, count: int) -> None:
    """Add the edges' own motion to what `pace_solids` has set, and take back their loads."""
    softs, lag = world.softs, lag_at(index, count)
    for facet in softs.facets:
        if facet.a != facet.b:
            a, b = softs.nodes[facet.a], softs.nodes[facet.b]
            solid, final = world.fluids.solids[facet.solid], (a.velocity + b.velocity) * 0.5
            solid.velocity += final + ((a.pace + b.pace) * 0.5 - final) * lag
            load = softs.links[facet.link].borne * solid.inverse_mass
            speed_up(solid, load * (-world.dt / count), 0.0)
            before, after = b.last - a.last, b.position - a.position
            solid.spin += math.atan2(cross(before, after), dot(before, after)) / world.dt


@inline
def _hand_back(softs: Softs, soft: Soft, facet: Facet, solid: Solid, dt: float) -> None:
    a, b, impulse = softs.nodes[facet.a], softs.nodes[facet.b], solid.kick * solid.edge_mass
    if length(solid.kick) < 1e9:
        link, share = softs.links[facet.link], 0.5
        if soft.kind == JELLY:  # the node behind the edge takes half
            triangle = softs.triangles[link.left if link.a == facet.a else link.right]
            behind = softs.nodes[triangle.a + triangle.b + triangle.c - link.a - link.b]
            behind.velocity += impulse * (0.5 * behind.inverse_mass)
            share = 0.25
        a.velocity += impulse * (share * a.inverse_mass)
        b.velocity += impulse * (share * b.inverse_mass)
        if solid.touches > 0:
            # A load that did not turn with its edge would spin a floating ball ever faster.
            turn = unrotate(_heading(b.last - a.last), solid.last_pose.rotation)
            link.load = rotate(turn, link.borne + impulse / dt)
    solid.kick = Vec(0.0, 0.0)  # which leaves nothing for the rigid bodies' turn


@kernel
def _find_grounded(world: State, soft: Soft, probe: Drop) -> None:
    for row in range(soft.points.start, soft.points.stop):
        node = world.softs.nodes[world.softs.facets[row].a]
        probe.position = node.position
        node.grounded = is_in_solid(world, probe)


@kernel
def _seep(world: State, soft: Soft) -> None:
    """Press on the edges that lie on a shape as the still water at their rim would.

    Without this, a light body that touched the bottom would stay there like a suction cup.
    """
    softs, fluids = world.softs, world.fluids
    origin, head, slope, count = soft.center, 0.0, Vec(0.0, 0.0), 0
    first, probe = softs.facets[soft.edges.start].solid, Drop()
    for index in fluids.movers:
        near = fluids.nears[index]
        if 0 <= near.solid - first < soft.edges.stop - soft.edges.start:
            facet = softs.facets[soft.edges.start + near.solid - first]
            if probe.radius == 0:
                probe.fluid = fluids.beads[near.bead].fluid
                probe.radius = CRACK * fluids.liquids[probe.fluid].spacing
                _find_grounded(world, soft, probe)
            bead, trait = fluids.beads[near.bead], fluids.traits[near.bead]
            own = fluids.drops[bead.drop].pull / (trait.inverse_mass * trait.volume)
            beside = dot(near.normal, own) < 0.5 * length(own)
            if beside and (softs.nodes[facet.a].grounded or softs.nodes[facet.b].grounded):
                head += fluids.motions[near.bead].pressure - dot(own, bead.position - origin)
                slope, count = slope + own, count + 1
    for row in range(soft.edges.start, soft.edges.stop):
        facet = softs.facets[row]
        a, b = softs.nodes[facet.a], softs.nodes[facet.b]
        link, inwards = softs.links[facet.link], perp(b.position - a.position)
        dry = fluids.solids[facet.solid].touches == 0
        beneath = dot(inwards, slope) < -0.5 * length(inwards) * length(slope)
        if a.grounded and b.grounded and (dry or beneath):
            middle = (a.position + b.position) * 0.5 - origin
            pressure = max(head + dot(slope, middle), 0.0) * inverse(float(count))
            felt = max(dot(link.load, inwards), 0.0) * inverse(dot(inwards, inwards))
            link.lift = inwards * max(pressure - felt, 0.0)


@kernel
def _evict(world: State, soft: Soft, drop: Drop) -> None:
    """Move a drop that is inside a body a spacing towards its surface, and no faster."""
    softs, start, probe = world.softs, drop.position, Drop()
    probe.fluid, probe.radius = drop.fluid, 0.5 * drop.radius
    for attempt in range(2):  # upwards, if the nearest way out is walled up
        edge = way_out(softs, soft, start, drop.pull * -attempt, attempt == 1)
        if edge == NO_ROW:
            return
        a, b = softs.nodes[softs.facets[edge].a], softs.nodes[softs.facets[edge].b]
        _, normal, share = against_edge(start, a.position, b.position, ANY_DEPTH)
        door = a.position + (b.position - a.position) * share
        probe.position = door + normal * (soft.radius + 0.7 * drop.radius)
        if not is_in_solid(world, probe):
            way, near = probe.position - start, length(door - start) < 2 * drop.radius
            drop.position += way if near else way * (2 * drop.radius / length(way))
            drop.velocity = (a.velocity + b.velocity) * 0.5
            return


@optional_kernel
def close_edges(world: State) -> None:
    """Give soft bodies what the fluid did to them beyond their loads, and expect as much again."""
    softs, fluids = world.softs, world.fluids
    for soft in softs.bodies:
        for row in range(soft.edges.start, soft.edges.stop):
            facet = softs.facets[row]
            _hand_back(softs, soft, facet, fluids.solids[facet.solid], world.dt)
        if soft.solid and soft.edges.stop > soft.edges.start:
            _seep(world, soft)
    for soft in softs.bodies:
        for drop in fluids.drops:
            point, liquid = drop.position, fluids.liquids[drop.fluid]
            near = soft.solid and soft.low.x < point.x < soft.high.x
            near = near and accepts(liquid, soft.category, soft.mask, soft.group)
            if near and encloses(softs, soft, point):
                _evict(world, soft, drop)
