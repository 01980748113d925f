"""Moves the particles, and sweeps each against its shapes so that none tunnels."""

import math

from carom.engine.fluids.boundaries import list_boundary_contacts, update_contact, visible_fraction
from carom.engine.fluids.cells import set_position
from carom.engine.fluids.rigid_coupling import stop_at_boundary
from carom.engine.fluids.soft_edges import nearest_of
from carom.engine.fluids.sph_kernel import CLEARANCE
from carom.engine.geometry.convex import turned
from carom.engine.state.fluids import BoundaryContact, BoundarySum, SortedParticle
from carom.engine.state.records import NONE, STATIC
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import dot, length, rotate, unrotate

PUSH_OUT = 0.1
"""The spacings that a particle inside a shape moves out in a sub-step. It gains no speed."""
MAX_ADVANCES = 6
"""The most steps of conservative advancement that a particle takes towards one shape."""
PASSES = 4
"""Over all of a particle's shapes. As many more follow over the static ones alone."""


@kernel
def _sweep(
    world: State, contact: BoundaryContact, target: Vec, clearance: float
) -> tuple[float, Vec]:
    """How far, and which way, a shape pushes back a particle that is bound for `target`.

    A convex shape lies behind its tangent, so the particle can safely advance to that.
    """
    fluids = world.fluids
    proxy, spacing = fluids.proxies[contact.proxy], fluids.constants[contact.particle].spacing
    position = fluids.sorted_particles[contact.particle].position
    point = unrotate(proxy.pose.rotation, position - proxy.pose.center)
    end = unrotate(proxy.next_pose.rotation, target - proxy.next_pose.center)
    distance, normal = contact.distance, unrotate(proxy.pose.rotation, contact.normal)
    least = clearance * spacing
    for attempt in range(MAX_ADVANCES):
        final = distance + dot(normal, end - point)
        if final > least - 1e-3 * spacing:
            return 0.0, normal
        if distance < least + 0.02 * spacing or attempt == MAX_ADVANCES - 1:
            break
        point += (end - point) * ((distance - least) / (distance - final))
        distance, normal = nearest_of(world, contact, point)
    return least - final, rotate(proxy.next_pose.rotation, normal)


@kernel
def _confine(world: State, row: int, target: Vec) -> Vec:
    """The point nearest to `target` that a particle can reach. In a crush, static shapes win."""
    fluids = world.fluids
    particle, spacing = fluids.sorted_particles[row], fluids.constants[row].spacing
    for attempt in range(2 * PASSES):
        blocked = False
        for index in range(particle.contact_start, particle.contact_stop):
            contact = fluids.boundary_contacts[index]
            fixed = fluids.proxies[contact.proxy].kind == STATIC and contact.distance > 0
            if contact.distance < math.inf and (fixed or attempt < PASSES):
                push_out = 0.0 if attempt else PUSH_OUT
                clearance = min(CLEARANCE, contact.distance / spacing + push_out)
                depth, normal = _sweep(world, contact, target, clearance)
                if depth > 0 and visible_fraction(world, particle, index, spacing) == 0:
                    # It may be only the corner of a flush neighbour, which must not trip it.
                    depth, normal = _sweep(world, contact, target, min(clearance, 0.5 * CLEARANCE))
                if depth > 0:
                    target += normal * depth
                    blocked = True
                    stop_at_boundary(fluids, contact, normal)
        if not blocked or particle.contact_stop - particle.contact_start == 1:
            return target
    return particle.position


@inline
def _is_past_skin(particle: SortedParticle, point: Vec) -> bool:
    return dot(point - particle.start, point - particle.start) > particle.skin * particle.skin


@inline
def _list_again(world: State, row: int, step: Vec, time: float) -> None:
    list_boundary_contacts(world, row, row + 1, 2 * length(step) + world.fluids.max_spacing, time)
    world.fluids.boundary_sums[row] = BoundarySum()


@kernel
def _destination(world: State, row: int, target: Vec, time: float) -> Vec:
    """As `_confine`, but a fast body may carry the particle to shapes that it had not listed."""
    particle, target = world.fluids.sorted_particles[row], _confine(world, row, target)
    if _is_past_skin(particle, target):
        _list_again(world, row, target - particle.position, time)
        target = _confine(world, row, target)
        if _is_past_skin(particle, target):
            return particle.position
    return target


@kernel
def advect(world: State, time: float, h: float) -> None:
    """Move particles and proxies through the sub-step that began at `time`."""
    fluids = world.fluids
    for proxy in fluids.proxies:
        proxy.next_pose.center = proxy.pose.center + proxy.velocity * h
        proxy.next_pose.rotation = turned(proxy.pose.rotation, proxy.angular_velocity * h)
    fluids.boundary_particles.resize(0)
    for row in range(len(fluids.sorted_particles)):
        particle = fluids.sorted_particles[row]
        step = fluids.velocities[row].velocity * h + fluids.source_terms[row].shift
        target = particle.position + step
        if _is_past_skin(particle, target):
            _list_again(world, row, step, time)
        if particle.contact_stop > particle.contact_start:
            target = _destination(world, row, target, time)
            fluids.boundary_particles.append(row)
        particle.position = target
        set_position(fluids.split_positions[row], target)
    for proxy in fluids.proxies:
        proxy.pose = proxy.next_pose


@kernel
def sync_to_bodies(world: State) -> None:
    """Carry particles along as each proxy goes back to its body's true pose."""
    fluids = world.fluids
    for proxy in fluids.proxies:
        proxy.next_pose = proxy.final_pose if proxy.body == NONE else world.bodies[proxy.body].pose
    for row in fluids.boundary_particles:
        particle, moving = fluids.sorted_particles[row], False
        for index in range(particle.contact_start, particle.contact_stop):
            moving |= fluids.proxies[fluids.boundary_contacts[index].proxy].kind != STATIC
        if moving:
            for index in range(particle.contact_start, particle.contact_stop):
                update_contact(world, fluids.boundary_contacts[index], particle.position)
            particle.position = _destination(world, row, particle.position, world.dt)
