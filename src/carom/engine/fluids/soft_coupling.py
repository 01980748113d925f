"""Fluid and soft bodies, acting on each other.

They are coupled as fluid and rigid bodies are, edge by edge. A soft body moves first, under the
load that the fluid put on each edge in the last step. The fluid then follows the edges' paths,
with each free to be pushed off its own, and hands back the difference. So momentum is kept, and
a body much lighter than the water does not shake.
"""

import math

from carom.engine.fluids.boundaries import is_in_solid
from carom.engine.fluids.cells import accepts
from carom.engine.fluids.rigid_coupling import lag_at, speed_up
from carom.engine.soft.bvh import refit_bvh
from carom.engine.soft.contact import ANY_DEPTH, against_edge
from carom.engine.soft.containment import encloses, nearest_exit
from carom.engine.state.fluids import FluidParticle, FluidProxy
from carom.engine.state.records import DYNAMIC
from carom.engine.state.soft import JELLY, NO_ROW, Facet, SoftBodies, SoftBodyRow
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel, optional_kernel
from carom.native.maths import cross, dot, inverse, length, perp, rotate, unrotate

BACKING = 4.0
"""An edge of jelly answers the fluid with up to this many times its own mass."""
CRACK = 2.5
"""A gap of less than about this many spacings may be too thin for particles to fill."""


@inline
def _heading(line: Vec) -> Vec:
    return line / length(line) if length(line) > 1e-100 else Vec(1.0, 0.0)


@kernel
def _open_edge(world: State, soft: SoftBodyRow, facet: Facet, backing: float) -> None:
    soft_bodies, facet.fluid_proxy = world.soft, len(world.fluids.proxies)
    a, b, proxy = soft_bodies.nodes[facet.a], soft_bodies.nodes[facet.b], world.fluids.proxies.add()
    proxy.kind, proxy.edge_mass = DYNAMIC, backing * (a.mass + b.mass) / 2
    proxy.inverse_mass = 1 / proxy.edge_mass
    proxy.pose.center, proxy.pose.rotation = (a.last + b.last) * 0.5, _heading(b.last - a.last)
    proxy.next_pose = proxy.pose
    proxy.last_pose.center = (a.position + b.position) * 0.5
    proxy.last_pose.rotation = _heading(b.position - a.position)
    half = max(length(b.last - a.last), length(b.position - a.position)) / 2
    proxy.edge.start, proxy.edge.radius = len(soft_bodies.vertices), soft.radius
    for side in (-1.0, 1.0):
        vertex = soft_bodies.vertices.add()
        vertex.point, vertex.normal = Vec(side * half, 0.0), Vec(0.0, side)
    proxy.edge.stop = len(soft_bodies.vertices)


@optional_kernel
def open_edges(world: State) -> None:
    """Make a solid of each edge, where it was when the step began."""
    soft_bodies = world.soft
    soft_bodies.vertices.resize(0)
    soft_bodies.horizon = world.dt
    for soft in soft_bodies.bodies:
        surface = 0.0
        for row in range(soft.points.start, soft.points.stop):
            node = soft_bodies.nodes[soft_bodies.facets[row].a]
            node.predicted_origin, node.predicted_velocity = (
                node.last,
                (node.position - node.last) / world.dt,
            )
            surface += node.mass
        backing = min(BACKING, soft.mass / surface) if soft.kind == JELLY else 1.0
        for row in range(soft.edges.start, soft.edges.stop):
            _open_edge(world, soft, soft_bodies.facets[row], backing)
    refit_bvh(soft_bodies)


@optional_kernel
def interpolate_edges(world: State, index: int, count: int) -> None:
    """Add the edges' own motion to what `pace_solids` has set, and take back their loads."""
    soft_bodies, lag = world.soft, lag_at(index, count)
    for facet in soft_bodies.facets:
        if facet.a != facet.b:
            a, b = soft_bodies.nodes[facet.a], soft_bodies.nodes[facet.b]
            proxy, final = world.fluids.proxies[facet.fluid_proxy], (a.velocity + b.velocity) * 0.5
            proxy.velocity += (
                final + ((a.predicted_velocity + b.predicted_velocity) * 0.5 - final) * lag
            )
            load = soft_bodies.links[facet.link].applied_fluid_load * proxy.inverse_mass
            speed_up(proxy, load * (-world.dt / count), 0.0)
            before, after = b.last - a.last, b.position - a.position
            proxy.angular_velocity += (
                math.atan2(cross(before, after), dot(before, after)) / world.dt
            )


@inline
def _hand_back(
    soft_bodies: SoftBodies, soft: SoftBodyRow, facet: Facet, proxy: FluidProxy, dt: float
) -> None:
    a, b, impulse = (
        soft_bodies.nodes[facet.a],
        soft_bodies.nodes[facet.b],
        proxy.delta_velocity * proxy.edge_mass,
    )
    if length(proxy.delta_velocity) < 1e9:
        neighbor, share = soft_bodies.links[facet.link], 0.5
        if soft.kind == JELLY:  # the node behind the edge takes half
            triangle = soft_bodies.triangles[
                neighbor.left if neighbor.a == facet.a else neighbor.right
            ]
            behind = soft_bodies.nodes[
                triangle.a + triangle.b + triangle.c - neighbor.a - neighbor.b
            ]
            behind.velocity += impulse * (0.5 * behind.inverse_mass)
            share = 0.25
        a.velocity += impulse * (share * a.inverse_mass)
        b.velocity += impulse * (share * b.inverse_mass)
        if proxy.touches > 0:
            # A load that did not turn with its edge would spin a floating ball ever faster.
            turn = unrotate(_heading(b.last - a.last), proxy.last_pose.rotation)
            neighbor.load = rotate(turn, neighbor.applied_fluid_load + impulse / dt)
    proxy.delta_velocity = Vec(0.0, 0.0)  # which leaves nothing for the rigid bodies' turn


@kernel
def _find_grounded(world: State, soft: SoftBodyRow, probe: FluidParticle) -> None:
    for row in range(soft.points.start, soft.points.stop):
        node = world.soft.nodes[world.soft.facets[row].a]
        probe.position = node.position
        node.grounded = is_in_solid(world, probe)


@kernel
def _seep(world: State, soft: SoftBodyRow) -> None:
    """Press on the edges that lie on a shape as the still water at their rim would.

    Without this, a light body that touched the bottom would stay there like a suction cup.
    """
    soft_bodies, fluids = world.soft, world.fluids
    origin, head, slope, count = soft.center, 0.0, Vec(0.0, 0.0), 0
    first, probe = soft_bodies.facets[soft.edges.start].fluid_proxy, FluidParticle()
    for index in fluids.dynamic_contacts:
        contact = fluids.boundary_contacts[index]
        if 0 <= contact.proxy - first < soft.edges.stop - soft.edges.start:
            facet = soft_bodies.facets[soft.edges.start + contact.proxy - first]
            if probe.radius == 0:
                probe.fluid = fluids.sorted_particles[contact.particle].fluid
                probe.radius = CRACK * fluids.materials[probe.fluid].spacing
                _find_grounded(world, soft, probe)
            particle, constants = (
                fluids.sorted_particles[contact.particle],
                fluids.constants[contact.particle],
            )
            own = fluids.particles[particle.particle].external_accel / (
                constants.inverse_mass * constants.volume
            )
            beside = dot(contact.normal, own) < 0.5 * length(own)
            if beside and (
                soft_bodies.nodes[facet.a].grounded or soft_bodies.nodes[facet.b].grounded
            ):
                head += fluids.velocities[contact.particle].pressure - dot(
                    own, particle.position - origin
                )
                slope, count = slope + own, count + 1
    for row in range(soft.edges.start, soft.edges.stop):
        facet = soft_bodies.facets[row]
        a, b = soft_bodies.nodes[facet.a], soft_bodies.nodes[facet.b]
        neighbor, inwards = soft_bodies.links[facet.link], perp(b.position - a.position)
        dry = fluids.proxies[facet.fluid_proxy].touches == 0
        beneath = dot(inwards, slope) < -0.5 * length(inwards) * length(slope)
        if a.grounded and b.grounded and (dry or beneath):
            middle = (a.position + b.position) * 0.5 - origin
            pressure = max(head + dot(slope, middle), 0.0) * inverse(float(count))
            felt = max(dot(neighbor.load, inwards), 0.0) * inverse(dot(inwards, inwards))
            neighbor.gap_force = inwards * max(pressure - felt, 0.0)


@kernel
def _evict(world: State, soft: SoftBodyRow, particle: FluidParticle) -> None:
    """Move a drop that is inside a body a spacing towards its surface, and no faster."""
    soft_bodies, start, probe = world.soft, particle.position, FluidParticle()
    probe.fluid, probe.radius = particle.fluid, 0.5 * particle.radius
    for attempt in range(2):  # upwards, if the nearest way out is walled up
        edge = nearest_exit(
            soft_bodies, soft, start, particle.external_accel * -attempt, attempt == 1
        )
        if edge == NO_ROW:
            return
        a, b = (
            soft_bodies.nodes[soft_bodies.facets[edge].a],
            soft_bodies.nodes[soft_bodies.facets[edge].b],
        )
        _, normal, share = against_edge(start, a.position, b.position, ANY_DEPTH)
        door = a.position + (b.position - a.position) * share
        probe.position = door + normal * (soft.radius + 0.7 * particle.radius)
        if not is_in_solid(world, probe):
            way, contact = probe.position - start, length(door - start) < 2 * particle.radius
            particle.position += way if contact else way * (2 * particle.radius / length(way))
            particle.velocity = (a.velocity + b.velocity) * 0.5
            return


@optional_kernel
def close_edges(world: State) -> None:
    """Give soft bodies what the fluid did to them beyond their loads, and expect as much again."""
    soft_bodies, fluids = world.soft, world.fluids
    for soft in soft_bodies.bodies:
        for row in range(soft.edges.start, soft.edges.stop):
            facet = soft_bodies.facets[row]
            _hand_back(soft_bodies, soft, facet, fluids.proxies[facet.fluid_proxy], world.dt)
        if soft.solid and soft.edges.stop > soft.edges.start:
            _seep(world, soft)
    for soft in soft_bodies.bodies:
        for particle in fluids.particles:
            point, material = particle.position, fluids.materials[particle.fluid]
            contact = soft.solid and soft.low.x < point.x < soft.high.x
            contact = contact and accepts(material, soft.category, soft.mask, soft.group)
            if contact and encloses(soft_bodies, soft, point):
                _evict(world, soft, particle)
