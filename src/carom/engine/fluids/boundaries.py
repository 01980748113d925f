"""Finds the shapes that are near particles, and their boundary terms in the SPH sums."""

import math

from carom.engine.fluids.cells import accepts
from carom.engine.fluids.overlap import contacts_may_overlap
from carom.engine.fluids.rigid_coupling import (
    proxy_of,
    set_proxy_mass,
    supported_inverse_mass_at,
    velocity_at,
)
from carom.engine.fluids.soft_edges import list_edges, nearest_of
from carom.engine.fluids.sph_kernel import CLEARANCE, WALL_RANGE, WALL_STIFFNESS
from carom.engine.geometry.point_distance import nearest
from carom.engine.spatial.hash_grid import query_aabb
from carom.engine.state.fluids import (
    BoundaryContact,
    BoundarySum,
    FluidParticle,
    SortedParticle,
)
from carom.engine.state.records import DYNAMIC, BodyRow
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import dot, length, perp, rotate, unrotate, vmax, vmin

MAX_RUN = 24
"""At most this many consecutive sorted particles share one broad-phase query."""


@kernel
def query_solid(world: State, particle: FluidParticle) -> bool:
    """Whether a particle is in or nearly in a shape that it collides with. Runs `query_aabb`."""
    margin = Vec(particle.radius, particle.radius)
    query_aabb(world, particle.position - margin, particle.position + margin)
    for index in world.broad.query_results:
        shape = world.shapes[index]
        pose = world.bodies[shape.body].pose
        local = unrotate(pose.rotation, particle.position - pose.center)
        inside = nearest(world.vertices, shape.convex, local)[0] < 0.8 * particle.radius
        solid = not (shape.sensor or shape.one_way)
        material = world.fluids.materials[particle.fluid]
        if inside and solid and accepts(material, shape.category, shape.mask, shape.group):
            return True
    return False


@inline
def update_contact(world: State, contact: BoundaryContact, point: Vec) -> None:
    pose, shape = world.fluids.proxies[contact.proxy].pose, world.shapes[contact.shape]
    offset = point - pose.center
    distance, normal = nearest_of(world, contact, unrotate(pose.rotation, offset))
    contact.distance, contact.normal = distance, rotate(pose.rotation, normal)
    contact.arm = offset - contact.normal * distance
    if shape.one_way and (distance < 0 or dot(normal, shape.one_way_normal) < 0.5):
        contact.distance = math.inf


@inline
def _motion_bound(body: BodyRow) -> float:
    """The farthest that any of a body's surface went in this step."""
    if not body.awake:
        return 0.0
    angle = min(abs(body.angle - body.last_angle), 2.0)
    return length(body.pose.center - body.last_center) + angle * body.max_extent


@kernel
def list_boundary_contacts(world: State, start: int, stop: int, skin: float, time: float) -> None:
    """List the shapes that a run of particles could reach by moving `skin` after `time`."""
    fluids = world.fluids
    low = high = fluids.sorted_particles[start].position
    for row in range(start + 1, stop):
        position = fluids.sorted_particles[row].position
        low, high = vmin(low, position), vmax(high, position)
    margin = skin + WALL_RANGE * fluids.max_spacing
    query_aabb(world, low - Vec(margin, margin), high + Vec(margin, margin))

    kept, middle, radius = 0, (low + high) * 0.5, 0.5 * length(high - low)
    for index in world.broad.query_results:
        shape = world.shapes[index]
        body = world.bodies[shape.body]
        local = unrotate(body.pose.rotation, middle - body.pose.center)
        distance = nearest(world.vertices, shape.convex, local)[0] - radius - _motion_bound(body)
        if distance < margin and not shape.sensor:
            world.broad.query_results[kept] = index
            kept += 1

    for row in range(start, stop):
        particle = fluids.sorted_particles[row]
        particle.start = particle.position
        particle.skin = skin
        particle.contact_start = len(fluids.boundary_contacts)
        for found in range(kept):
            shape = world.shapes[world.broad.query_results[found]]
            if accepts(fluids.materials[particle.fluid], shape.category, shape.mask, shape.group):
                proxy = proxy_of(world, shape.body, time)
                contact = fluids.boundary_contacts.add()
                contact.particle = row
                contact.shape = world.broad.query_results[found]
                contact.proxy = proxy
                update_contact(world, contact, particle.position)
                reach = margin + _motion_bound(world.bodies[shape.body])
                if contact.distance > reach and not shape.one_way:
                    fluids.boundary_contacts.pop()
        if len(world.soft.bodies):
            first = len(fluids.boundary_contacts)
            list_edges(world, row, margin)
            for added in range(first, len(fluids.boundary_contacts)):
                update_contact(world, fluids.boundary_contacts[added], particle.position)
        particle.contact_stop = len(fluids.boundary_contacts)


@kernel
def find_boundaries(world: State, time: float, span: float) -> None:
    """List the shapes that each particle is likely to reach within `span`."""
    fluids, particles, start = world.fluids, world.fluids.sorted_particles, 0
    fluids.boundary_contacts.resize(0)
    while start < len(particles):
        stop, fastest = start, 0.0
        while stop < min(start + MAX_RUN, len(particles)):
            offset = particles[stop].position - particles[start].position
            if abs(offset.x) + abs(offset.y) > MAX_RUN * fluids.max_spacing:
                break
            velocity = fluids.velocities[stop].velocity
            fastest = max(fastest, dot(velocity, velocity))
            stop += 1
        skin = math.sqrt(fastest) * span + 0.8 * fluids.max_spacing
        list_boundary_contacts(world, start, stop, skin, time)
        start = stop
    fluids.boundary_particles.resize(0)
    for row in range(len(particles)):
        if particles[row].contact_stop > particles[row].contact_start:
            fluids.boundary_particles.append(row)


@kernel
def visible_fraction(world: State, particle: SortedParticle, index: int, spacing: float) -> float:
    """How much of a shape is not hidden by nearer ones, so that flush shapes count only once.

    Bodies that overlap do not hide each other, or the whole load would jump between them.
    """
    fluids = world.fluids
    contact, share = fluids.boundary_contacts[index], 1.0
    for other_index in range(particle.contact_start, particle.contact_stop):
        other = fluids.boundary_contacts[other_index]
        tied = other.distance == contact.distance and other_index < index
        nearer = other.distance > 0 and (other.distance < contact.distance or tied)
        if nearer and not contacts_may_overlap(world, contact, other):
            alignment = max(dot(contact.normal, other.normal), 0.0)
            behind = contact.distance * alignment > other.distance - 0.01 * spacing
            share *= 0.0 if behind and alignment > 0 else 1 - alignment
    return share


@kernel
def _sum_boundary_terms(world: State, row: int) -> None:
    """Sum the boundary terms of the shapes within range of one particle."""
    fluids = world.fluids
    particle = fluids.sorted_particles[row]
    constants = fluids.constants[row]
    boundary = fluids.boundary_sums[row]
    for index in range(particle.contact_start, particle.contact_stop):
        contact = fluids.boundary_contacts[index]
        depth = WALL_RANGE - contact.distance / constants.spacing
        if not 0 < depth < WALL_RANGE:
            continue
        proxy = fluids.proxies[contact.proxy]
        visible = visible_fraction(world, particle, index, constants.spacing)
        slope = WALL_STIFFNESS * depth * visible
        if slope > 0 and contact.distance < (CLEARANCE + 0.03) * constants.spacing:
            fluids.touching_contacts.append(index)
        contact.gradient = contact.normal * (-slope * constants.spacing)
        contact.drag_weight = 2 * min(slope, 1.0) * constants.viscosity / constants.volume
        boundary.density += 0.5 * slope * depth
        boundary.gradient += contact.gradient
        if proxy.kind == DYNAMIC:
            fluids.dynamic_contacts.append(index)
            proxy.contact_count += 1
            proxy.touching_mass += 1 / constants.inverse_mass
        else:
            velocity = velocity_at(proxy, contact.arm)
            conveyor = perp(contact.normal) * -world.shapes[contact.shape].surface_speed
            boundary.flux += dot(contact.gradient, velocity)
            boundary.boundary_velocity += (velocity + conveyor) * contact.drag_weight
            boundary.drag_weight += contact.drag_weight


@kernel
def compute_boundary_terms(world: State) -> None:
    """Fill in `boundary_sums` for the present positions of particles and bodies."""
    fluids = world.fluids
    fluids.dynamic_contacts.resize(0)
    fluids.touching_contacts.resize(0)
    for proxy in fluids.proxies:
        proxy.contact_count, proxy.touching_mass = 0, 0.0
    for row in fluids.boundary_particles:
        particle, closest = fluids.sorted_particles[row], math.inf
        for index in range(particle.contact_start, particle.contact_stop):
            update_contact(world, fluids.boundary_contacts[index], particle.position)
            closest = min(closest, fluids.boundary_contacts[index].distance)
        fluids.boundary_sums[row] = BoundarySum()
        if closest < WALL_RANGE * fluids.max_spacing:
            _sum_boundary_terms(world, row)
    for proxy in fluids.proxies:
        set_proxy_mass(world, proxy)
    # Mass splitting: a body's particles all push at once, so each gets a share of its mass.
    for index in fluids.dynamic_contacts:
        contact = fluids.boundary_contacts[index]
        proxy = fluids.proxies[contact.proxy]
        inverse_mass = supported_inverse_mass_at(proxy, contact.arm, contact.gradient)
        fluids.boundary_sums[contact.particle].inverse_mass += proxy.contact_count * inverse_mass
