"""Finds the shapes that are near particles, and what they add to those particles' fullness."""

import math

from carom.engine.fluids.cells import accepts
from carom.engine.fluids.rigid_coupling import propped_mobility, proxy_of, velocity_at, weigh
from carom.engine.fluids.soft_edges import list_edges, nearest_of
from carom.engine.fluids.sph_kernel import CLEARANCE, WALL_REACH, WALL_STIFFNESS
from carom.engine.geometry.point_distance import nearest
from carom.engine.spatial.hash_grid import query_aabb
from carom.engine.state.fluids import (
    BoundaryContact,
    BoundarySum,
    FluidParticle,
    Fluids,
    SortedParticle,
)
from carom.engine.state.records import DYNAMIC, BodyRow
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import dot, length, perp, rotate, unrotate, vmax, vmin

RUN = 24
"""At most this many beads in a row share a search for shapes."""


@kernel
def is_in_solid(world: State, particle: FluidParticle) -> bool:
    """Whether a drop is inside a shape that it would collide with, or nearly so."""
    margin = Vec(particle.radius, particle.radius)
    query_aabb(world, particle.position - margin, particle.position + margin)
    for index in world.broad.query_results:
        shape = world.shapes[index]
        pose = world.bodies[shape.body].pose
        local = unrotate(pose.rotation, particle.position - pose.center)
        inside = nearest(world.vertices, shape.convex, local)[0] < 0.8 * particle.radius
        proxy = not (shape.sensor or shape.one_way)
        material = world.fluids.materials[particle.fluid]
        if inside and proxy and accepts(material, shape.category, shape.mask, shape.group):
            return True
    return False


@inline
def measure(world: State, contact: BoundaryContact, point: Vec) -> None:
    pose, shape = world.fluids.proxies[contact.proxy].pose, world.shapes[contact.shape]
    offset = point - pose.center
    distance, normal = nearest_of(world, contact, unrotate(pose.rotation, offset))
    contact.distance, contact.normal = distance, rotate(pose.rotation, normal)
    contact.arm = offset - contact.normal * distance
    if shape.one_way and (distance < 0 or dot(normal, shape.one_way_normal) < 0.5):
        contact.distance = math.inf


@inline
def _travel(body: BodyRow) -> float:
    """The farthest that any of a body's surface went in this step."""
    if not body.awake:
        return 0.0
    turn = min(abs(body.angle - body.last_angle), 2.0)
    return length(body.pose.center - body.last_center) + turn * body.max_extent


@kernel
def list_boundary_contacts(world: State, start: int, stop: int, leeway: float, time: float) -> None:
    """List the shapes that a run of beads could meet by moving `leeway` after `time`."""
    fluids = world.fluids
    low = high = fluids.sorted_particles[start].position
    for row in range(start + 1, stop):
        position = fluids.sorted_particles[row].position
        low, high = vmin(low, position), vmax(high, position)
    margin = leeway + WALL_REACH * fluids.max_spacing
    query_aabb(world, low - Vec(margin, margin), high + Vec(margin, margin))

    kept, middle, radius = 0, (low + high) * 0.5, 0.5 * length(high - low)
    for index in world.broad.query_results:
        shape = world.shapes[index]
        body = world.bodies[shape.body]
        local = unrotate(body.pose.rotation, middle - body.pose.center)
        distance = nearest(world.vertices, shape.convex, local)[0] - radius - _travel(body)
        if distance < margin and not shape.sensor:
            world.broad.query_results[kept] = index
            kept += 1

    for row in range(start, stop):
        particle = fluids.sorted_particles[row]
        particle.start, particle.skin, particle.contact_start = (
            particle.position,
            leeway,
            len(fluids.boundary_contacts),
        )
        for place in range(kept):
            shape = world.shapes[world.broad.query_results[place]]
            if accepts(fluids.materials[particle.fluid], shape.category, shape.mask, shape.group):
                proxy = proxy_of(world, shape.body, time)
                contact = fluids.boundary_contacts.add()
                contact.particle, contact.shape, contact.proxy = (
                    row,
                    world.broad.query_results[place],
                    proxy,
                )
                measure(world, contact, particle.position)
                if (
                    contact.distance > margin + _travel(world.bodies[shape.body])
                    and not shape.one_way
                ):
                    fluids.boundary_contacts.pop()
        if len(world.soft.bodies):
            first = len(fluids.boundary_contacts)
            list_edges(world, row, margin)
            for added in range(first, len(fluids.boundary_contacts)):
                measure(world, fluids.boundary_contacts[added], particle.position)
        particle.contact_stop = len(fluids.boundary_contacts)


@kernel
def find_boundaries(world: State, time: float, span: float) -> None:
    """List the shapes that each bead is likely to meet within `span`."""
    fluids, start = world.fluids, 0
    fluids.boundary_contacts.resize(0)
    while start < len(fluids.sorted_particles):
        stop, fastest = start, 0.0
        while stop < min(start + RUN, len(fluids.sorted_particles)):
            offset = (
                fluids.sorted_particles[stop].position - fluids.sorted_particles[start].position
            )
            if abs(offset.x) + abs(offset.y) > RUN * fluids.max_spacing:
                break
            velocity = fluids.velocities[stop].velocity
            fastest = max(fastest, dot(velocity, velocity))
            stop += 1
        list_boundary_contacts(
            world, start, stop, math.sqrt(fastest) * span + 0.8 * fluids.max_spacing, time
        )
        start = stop
    fluids.boundary_particles.resize(0)
    for row in range(len(fluids.sorted_particles)):
        if fluids.sorted_particles[row].contact_stop > fluids.sorted_particles[row].contact_start:
            fluids.boundary_particles.append(row)


@kernel
def exposure(fluids: Fluids, particle: SortedParticle, index: int, spacing: float) -> float:
    """How much of a shape is not hidden by nearer ones, so that a seam is not counted twice."""
    contact, share = fluids.boundary_contacts[index], 1.0
    for other_index in range(particle.contact_start, particle.contact_stop):
        other = fluids.boundary_contacts[other_index]
        tied = other.distance == contact.distance and other_index < index
        if other.distance > 0 and (other.distance < contact.distance or tied):
            alignment = max(dot(contact.normal, other.normal), 0.0)
            behind = contact.distance * alignment > other.distance - 0.01 * spacing
            share *= 0.0 if behind and alignment > 0 else 1 - alignment
    return share


@kernel
def _touch(world: State, row: int) -> None:
    """Sum what the shapes within reach do to one particle."""
    fluids = world.fluids
    particle, constants, boundary = (
        fluids.sorted_particles[row],
        fluids.constants[row],
        fluids.boundary_sums[row],
    )
    for index in range(particle.contact_start, particle.contact_stop):
        contact = fluids.boundary_contacts[index]
        depth = WALL_REACH - contact.distance / constants.spacing
        if not 0 < depth < WALL_REACH:
            continue
        proxy = fluids.proxies[contact.proxy]
        slope = WALL_STIFFNESS * depth * exposure(fluids, particle, index, constants.spacing)
        if slope > 0 and contact.distance < (CLEARANCE + 0.03) * constants.spacing:
            fluids.grounded.append(index)
        contact.gradient = contact.normal * (-slope * constants.spacing)
        contact.drag_weight = 2 * min(slope, 1.0) * constants.viscosity / constants.volume
        boundary.density += 0.5 * slope * depth
        boundary.gradient += contact.gradient
        if proxy.kind == DYNAMIC:
            fluids.dynamic_contacts.append(index)
            proxy.touches += 1
            proxy.touching_mass += 1 / constants.inverse_mass
        else:
            velocity = velocity_at(proxy, contact.arm)
            belt = perp(contact.normal) * -world.shapes[contact.shape].surface_speed
            boundary.flux += dot(contact.gradient, velocity)
            boundary.boundary_velocity += (velocity + belt) * contact.drag_weight
            boundary.drag_weight += contact.drag_weight


@kernel
def compute_boundary_terms(world: State) -> None:
    """Fill in the rims for the present places of particles and bodies."""
    fluids = world.fluids
    fluids.dynamic_contacts.resize(0)
    fluids.grounded.resize(0)
    for proxy in fluids.proxies:
        proxy.touches, proxy.touching_mass = 0, 0.0
    for row in fluids.boundary_particles:
        particle, closest = fluids.sorted_particles[row], math.inf
        for index in range(particle.contact_start, particle.contact_stop):
            measure(world, fluids.boundary_contacts[index], particle.position)
            closest = min(closest, fluids.boundary_contacts[index].distance)
        fluids.boundary_sums[row] = BoundarySum()
        if closest < WALL_REACH * fluids.max_spacing:
            _touch(world, row)
    for proxy in fluids.proxies:
        weigh(world, proxy)
    # All of a body's particles push at once, so each may count on only its share of the mass.
    for index in fluids.dynamic_contacts:
        contact = fluids.boundary_contacts[index]
        proxy = fluids.proxies[contact.proxy]
        give = propped_mobility(proxy, contact.arm, contact.gradient)
        fluids.boundary_sums[contact.particle].inverse_mass += proxy.touches * give
