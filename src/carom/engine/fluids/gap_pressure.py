"""Pressure in the cracks between a wet body and its neighbours, which are too thin for particles.

Without it, whatever touched the bottom would stay there, like a suction cup.
"""

import math

from carom.engine.fluids.cells import accepts, bucket_of, row_of_cells
from carom.engine.fluids.rigid_coupling import proxy_of, speed_up
from carom.engine.fluids.sph_kernel import WALL_PUSH, WALL_REACH, WALL_STIFFNESS
from carom.engine.geometry.convex import bounds, turned
from carom.engine.geometry.point_distance import nearest
from carom.engine.spatial.hash_grid import query_aabb
from carom.engine.state.fluids import BoundaryContact, FluidProxy, Fluids
from carom.engine.state.records import DYNAMIC, NONE, ShapeRow
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp, cross, dot, length, rotate, unrotate

CRACK = 2.3
"""In a gap of fewer spacings than this, particles jam and do not pass on the full pressure."""
MOST_SAMPLES = 200
"""Along one edge or curve."""
SPREAD = 1.5
"""A particle's pressure on a surface fades to nothing this many spacings to either side."""


@inline
def _is_by_ground(fluids: Fluids, contact: BoundaryContact) -> bool:
    particle, found = fluids.sorted_particles[contact.particle], False
    for index in range(particle.contact_start, particle.contact_stop):
        other = fluids.boundary_contacts[index]
        close = other.distance < fluids.constants[contact.particle].spacing
        found |= close and fluids.proxies[other.proxy].kind != DYNAMIC
    return found


@inline
def _is_in_crack(fluids: Fluids, contact: BoundaryContact) -> bool:
    particle, found = fluids.sorted_particles[contact.particle], False
    for index in range(particle.contact_start, particle.contact_stop):
        other = fluids.boundary_contacts[index]
        close = other.distance < (CRACK - 0.5) * fluids.constants[contact.particle].spacing
        found |= close and dot(other.normal, contact.normal) < -0.5
    return found


@kernel
def _fit_still_water(world: State) -> None:
    """Set each solid's `head` and `slope` from the particles around it."""
    fluids = world.fluids
    for proxy in fluids.proxies:
        proxy.sample_count, proxy.ambient_pressure, proxy.slope = 0, 0.0, Vec(0.0, 0.0)
        proxy.gap_force, proxy.gap_torque = Vec(0.0, 0.0), 0.0
    for index in fluids.dynamic_contacts:
        contact = fluids.boundary_contacts[index]
        proxy, particle = fluids.proxies[contact.proxy], fluids.sorted_particles[contact.particle]
        # A body of many pieces may be a cup, whose water says nothing of what is under it.
        if not world.bodies[proxy.body].compound or _is_by_ground(fluids, contact):
            constants = fluids.constants[contact.particle]
            slope = fluids.particles[particle.particle].external_accel / (
                constants.inverse_mass * constants.volume
            )
            offset = particle.position - proxy.pose.center
            head = WALL_PUSH * fluids.velocities[contact.particle].pressure - dot(slope, offset)
            trust = 1 if _is_in_crack(fluids, contact) else 50  # a jammed particle says little
            proxy.sample_count, proxy.fluid = proxy.sample_count + trust, particle.fluid
            proxy.ambient_pressure += (head - proxy.ambient_pressure) * trust / proxy.sample_count
            proxy.slope += (slope - proxy.slope) * trust / proxy.sample_count


@inline
def _press(proxy: FluidProxy, arm: Vec, force: Vec) -> None:
    proxy.gap_force += force
    proxy.gap_torque += cross(arm, force)


@kernel
def _pressure_on(fluids: Fluids, point: Vec, outwards: Vec, spacing: float) -> float:
    """The pressure that particles already put on a point of a surface."""
    bucket, pressure = bucket_of(fluids, point + outwards * (0.5 * spacing)), 0.0
    for line in range(-1, 2):
        start, stop = row_of_cells(fluids, bucket, line)
        for index in range(start, min(stop, start + MOST_SAMPLES)):
            row = index % len(fluids.sorted_particles)
            offset = (fluids.sorted_particles[row].position - point) / spacing
            depth = WALL_REACH - dot(offset, outwards)
            share = 1 - abs(cross(offset, outwards)) / SPREAD
            if 0 < depth < WALL_REACH and share > 0:
                pressure += (
                    fluids.velocities[row].pressure * WALL_STIFFNESS * depth * share / SPREAD
                )
    return pressure


@kernel
def _probe(world: State, row: int, point: Vec, normal: Vec, width: float) -> None:
    """Top up the pressure on a bit of a body's outline, if it faces one of the shapes found."""
    fluids = world.fluids
    proxy = fluids.proxies[row]
    body, spacing = world.bodies[proxy.body], fluids.materials[proxy.fluid].spacing
    arm, outwards = rotate(body.pose.rotation, point), rotate(body.pose.rotation, normal)
    for index in world.broad.query_results:
        shape = world.shapes[index]
        other = world.bodies[shape.body]
        offset = body.pose.center + arm + outwards * (0.5 * spacing) - other.pose.center
        local = unrotate(other.pose.rotation, offset)
        if nearest(world.vertices, shape.convex, local)[0] < (CRACK - 0.5) * spacing:
            present = _pressure_on(fluids, proxy.pose.center + arm, outwards, spacing)
            force = outwards * (
                -width * max(proxy.ambient_pressure + dot(proxy.slope, arm) - present, 0.0)
            )
            _press(proxy, arm, force)
            if other.kind == DYNAMIC and other.compound:  # which does not probe for itself
                seat = fluids.proxy_of_body[shape.body]
                _press(fluids.proxies[seat], offset, -force)
            return


@inline
def _list_neighbors(world: State, row: int, shape: ShapeRow, time: float) -> None:
    """Leave in `world.broad.query_results` the shapes that may make a crack with this one."""
    material, body = (
        world.fluids.materials[world.fluids.proxies[row].fluid],
        world.bodies[shape.body],
    )
    low, high = bounds(world.vertices, shape.convex, body.pose)
    margin, kept = Vec(CRACK, CRACK) * material.spacing, 0
    query_aabb(world, low - margin, high + margin)
    for index in world.broad.query_results:
        other = world.shapes[index]
        hidden = other.sensor or other.body == shape.body
        hidden |= body.compound and world.bodies[other.body].kind == DYNAMIC
        if not hidden and accepts(material, other.category, other.mask, other.group):
            proxy_of(world, other.body, time)
            world.broad.query_results[kept] = index
            kept += 1
    world.broad.query_results.resize(kept)


@kernel
def _go_round(world: State, row: int, shape: ShapeRow) -> None:
    """Probe a shape's edges, and the curves between them."""
    convex, spacing = shape.convex, world.fluids.materials[world.fluids.proxies[row].fluid].spacing
    count = convex.stop - convex.start
    for index in range(convex.start, convex.stop):
        start = world.vertices[index]
        end = world.vertices[index + 1 if index + 1 < convex.stop else convex.start]
        edge, normal = end.point - start.point, start.normal if count > 1 else Vec(1.0, 0.0)
        samples = math.ceil(clamp(2 * length(edge) / spacing, 0.0, MOST_SAMPLES))
        for sample in range(samples):
            point = start.point + edge * ((sample + 0.5) / samples) + normal * convex.radius
            _probe(world, row, point, normal, length(edge) / samples)
        turn = math.tau / count  # only circles and capsules have a radius
        samples = math.ceil(clamp(2 * turn * convex.radius / spacing, 0.0, MOST_SAMPLES))
        for sample in range(samples):
            outwards = turned(normal, turn * (sample + 0.5) / samples)
            point = end.point + outwards * convex.radius
            _probe(world, row, point, outwards, turn * convex.radius / samples)


@kernel
def find_gap_pressure(world: State, time: float) -> None:
    """Set each solid's `lift` and `twist`."""
    fluids = world.fluids
    _fit_still_water(world)
    for row in range(len(fluids.proxies)):
        proxy = fluids.proxies[row]
        material, index = fluids.materials[proxy.fluid], world.bodies[proxy.body].first_shape
        index = index if proxy.sample_count else NONE
        while index != NONE:
            shape = world.shapes[index]
            if not shape.sensor and accepts(material, shape.category, shape.mask, shape.group):
                _list_neighbors(world, row, shape, time)
                if len(world.broad.query_results):
                    _go_round(world, row, shape)
            index = shape.next


@kernel
def apply_gap_pressure(fluids: Fluids, h: float) -> None:
    for proxy in fluids.proxies:
        angular_velocity = proxy.gap_torque * h * proxy.inverse_inertia
        speed_up(proxy, proxy.gap_force * (h * proxy.inverse_mass), angular_velocity)
