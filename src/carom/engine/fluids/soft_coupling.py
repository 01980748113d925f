"""Two-way coupling of fluid and soft bodies.

They are coupled as fluid and rigid bodies are, with a proxy for each edge. A soft body moves
first, under the load that the fluid put on each edge in the last step. The proxies then follow
the edges' paths and take impulses, and the body gets the difference. So momentum is conserved,
and a body much lighter than the water does not shake.
"""

import math

from carom.engine.fluids.boundaries import query_solid
from carom.engine.fluids.cells import accepts
from carom.engine.fluids.rigid_coupling import add_velocity, lag_at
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

MAX_MASS_SCALE = 4.0
"""A jelly edge's proxy has up to this many times its own mass, for the nodes behind it."""
THIN_GAP = 2.5
"""A gap of less than about this many spacings may be too thin for particles to fill."""


@inline
def _direction(line: Vec) -> Vec:
    return line / length(line) if length(line) > 1e-100 else Vec(1.0, 0.0)


@kernel
def _add_edge_proxy(world: State, soft: SoftBodyRow, facet: Facet, mass_scale: float) -> None:
    soft_bodies, facet.fluid_proxy = world.soft, len(world.fluids.proxies)
    a, b, proxy = soft_bodies.nodes[facet.a], soft_bodies.nodes[facet.b], world.fluids.proxies.add()
    proxy.kind, proxy.edge_mass = DYNAMIC, mass_scale * (a.mass + b.mass) / 2
    proxy.inverse_mass = 1 / proxy.edge_mass
    proxy.pose.center, proxy.pose.rotation = (a.last + b.last) * 0.5, _direction(b.last - a.last)
    proxy.next_pose = proxy.pose
    proxy.final_pose.center = (a.position + b.position) * 0.5
    proxy.final_pose.rotation = _direction(b.position - a.position)
    half = max(length(b.last - a.last), length(b.position - a.position)) / 2
    proxy.edge.start, proxy.edge.radius = len(soft_bodies.vertices), soft.radius
    for side in (-1.0, 1.0):
        vertex = soft_bodies.vertices.add()
        vertex.point, vertex.normal = Vec(side * half, 0.0), Vec(0.0, side)
    proxy.edge.stop = len(soft_bodies.vertices)


@optional_kernel
def open_edges(world: State) -> None:
    """Make a proxy of each edge, where it was when the step began."""
    soft_bodies = world.soft
    soft_bodies.vertices.resize(0)
    soft_bodies.horizon = world.dt
    for soft in soft_bodies.bodies:
        surface = 0.0
        for row in range(soft.points.start, soft.points.stop):
            node = soft_bodies.nodes[soft_bodies.facets[row].a]
            node.predicted_origin = node.last
            node.predicted_velocity = (node.position - node.last) / world.dt
            surface += node.mass
        mass_scale = min(MAX_MASS_SCALE, soft.mass / surface) if soft.kind == JELLY else 1.0
        for row in range(soft.edges.start, soft.edges.stop):
            _add_edge_proxy(world, soft, soft_bodies.facets[row], mass_scale)
    refit_bvh(soft_bodies)


@optional_kernel
def interpolate_edges(world: State, index: int, count: int) -> None:
    """Add the edges' motion to what `interpolate_boundaries` set, and subtract their loads."""
    soft_bodies, lag = world.soft, lag_at(index, count)
    for facet in soft_bodies.facets:
        if facet.a != facet.b:
            a, b = soft_bodies.nodes[facet.a], soft_bodies.nodes[facet.b]
            proxy, final = world.fluids.proxies[facet.fluid_proxy], (a.velocity + b.velocity) * 0.5
            mean = (a.predicted_velocity + b.predicted_velocity) * 0.5
            proxy.velocity += final + (mean - final) * lag
            load = soft_bodies.links[facet.link].applied_fluid_load * proxy.inverse_mass
            add_velocity(proxy, load * (-world.dt / count), 0.0)
            before, after = b.last - a.last, b.position - a.position
            angle = math.atan2(cross(before, after), dot(before, after))
            proxy.angular_velocity += angle / world.dt


@inline
def _apply_to_edge(
    soft_bodies: SoftBodies, soft: SoftBodyRow, facet: Facet, proxy: FluidProxy, dt: float
) -> None:
    a = soft_bodies.nodes[facet.a]
    b = soft_bodies.nodes[facet.b]
    impulse = proxy.delta_velocity * proxy.edge_mass
    if length(proxy.delta_velocity) < 1e9:
        link, share = soft_bodies.links[facet.link], 0.5
        if soft.kind == JELLY:  # the node behind the edge takes half
            triangle = soft_bodies.triangles[link.left if link.a == facet.a else link.right]
            behind = soft_bodies.nodes[triangle.a + triangle.b + triangle.c - link.a - link.b]
            behind.velocity += impulse * (0.5 * behind.inverse_mass)
            share = 0.25
        a.velocity += impulse * (share * a.inverse_mass)
        b.velocity += impulse * (share * b.inverse_mass)
        if proxy.contact_count > 0:
            # A load that did not rotate with its edge would spin a floating ball ever faster.
            rotation = unrotate(_direction(b.last - a.last), proxy.final_pose.rotation)
            link.load = rotate(rotation, link.applied_fluid_load + impulse / dt)
    proxy.delta_velocity = Vec(0.0, 0.0)  # so that `apply_to_bodies` passes it over


@kernel
def _find_grounded(world: State, soft: SoftBodyRow, probe: FluidParticle) -> None:
    for row in range(soft.points.start, soft.points.stop):
        node = world.soft.nodes[world.soft.facets[row].a]
        probe.position = node.position
        node.grounded = query_solid(world, probe)


@kernel
def _find_gap_pressure(world: State, soft: SoftBodyRow) -> None:
    """Apply the surrounding water's hydrostatic pressure to the edges that lie on a shape.

    Without this, a light body that touched the bottom would stay there like a suction cup.
    """
    soft_bodies, fluids = world.soft, world.fluids
    origin, ambient, gradient, count = soft.center, 0.0, Vec(0.0, 0.0), 0
    first, probe = soft_bodies.facets[soft.edges.start].fluid_proxy, FluidParticle()
    for index in fluids.dynamic_contacts:
        contact = fluids.boundary_contacts[index]
        if 0 <= contact.proxy - first < soft.edges.stop - soft.edges.start:
            facet = soft_bodies.facets[soft.edges.start + contact.proxy - first]
            if probe.radius == 0:
                probe.fluid = fluids.sorted_particles[contact.particle].fluid
                probe.radius = THIN_GAP * fluids.materials[probe.fluid].spacing
                _find_grounded(world, soft, probe)
            particle = fluids.sorted_particles[contact.particle]
            constants = fluids.constants[contact.particle]
            accel = fluids.particles[particle.particle].external_accel
            own = accel / (constants.inverse_mass * constants.volume)
            beside = dot(contact.normal, own) < 0.5 * length(own)
            a, b = soft_bodies.nodes[facet.a], soft_bodies.nodes[facet.b]
            if beside and (a.grounded or b.grounded):
                offset = particle.position - origin
                ambient += fluids.velocities[contact.particle].pressure - dot(own, offset)
                gradient, count = gradient + own, count + 1
    for row in range(soft.edges.start, soft.edges.stop):
        facet = soft_bodies.facets[row]
        a, b = soft_bodies.nodes[facet.a], soft_bodies.nodes[facet.b]
        link, inwards = soft_bodies.links[facet.link], perp(b.position - a.position)
        dry = fluids.proxies[facet.fluid_proxy].contact_count == 0
        beneath = dot(inwards, gradient) < -0.5 * length(inwards) * length(gradient)
        if a.grounded and b.grounded and (dry or beneath):
            middle = (a.position + b.position) * 0.5 - origin
            pressure = max(ambient + dot(gradient, middle), 0.0) * inverse(float(count))
            present = max(dot(link.load, inwards), 0.0) * inverse(dot(inwards, inwards))
            link.gap_force = inwards * max(pressure - present, 0.0)


@kernel
def _push_out(world: State, soft: SoftBodyRow, particle: FluidParticle) -> None:
    """Move a particle that is inside a body a spacing towards its surface, and no faster."""
    soft_bodies, start, probe = world.soft, particle.position, FluidParticle()
    probe.fluid, probe.radius = particle.fluid, 0.5 * particle.radius
    for attempt in range(2):  # upwards, if the nearest way out is walled up
        towards = particle.external_accel * -attempt
        edge = nearest_exit(soft_bodies, soft, start, towards, attempt == 1)
        if edge == NO_ROW:
            return
        a = soft_bodies.nodes[soft_bodies.facets[edge].a]
        b = soft_bodies.nodes[soft_bodies.facets[edge].b]
        _, normal, share = against_edge(start, a.position, b.position, ANY_DEPTH)
        exit_point = a.position + (b.position - a.position) * share
        probe.position = exit_point + normal * (soft.radius + 0.7 * particle.radius)
        if not query_solid(world, probe):
            offset, close = probe.position - start, length(exit_point - start) < 2 * particle.radius
            particle.position += (
                offset if close else offset * (2 * particle.radius / length(offset))
            )
            particle.velocity = (a.velocity + b.velocity) * 0.5
            return


@optional_kernel
def close_edges(world: State) -> None:
    """Give soft bodies what the fluid did beyond their predicted loads, and predict the next."""
    soft_bodies, fluids = world.soft, world.fluids
    for soft in soft_bodies.bodies:
        for row in range(soft.edges.start, soft.edges.stop):
            facet = soft_bodies.facets[row]
            _apply_to_edge(soft_bodies, soft, facet, fluids.proxies[facet.fluid_proxy], world.dt)
        if soft.solid and soft.edges.stop > soft.edges.start:
            _find_gap_pressure(world, soft)
    for soft in soft_bodies.bodies:
        for particle in fluids.particles:
            point, material = particle.position, fluids.materials[particle.fluid]
            possible = soft.solid and soft.low.x < point.x < soft.high.x
            possible = possible and accepts(material, soft.category, soft.mask, soft.group)
            if possible and encloses(soft_bodies, soft, point):
                _push_out(world, soft, particle)
