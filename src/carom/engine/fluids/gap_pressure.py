"""Pressure in the gaps between a submerged body and its neighbours, too thin for particles.

Without it, whatever touched the bottom would stay there, like a suction cup, and a body
that barely sinks would stop on the last few rows of particles.
"""

import math

from carom.engine.fluids.cells import accepts, bucket_of, row_of_cells
from carom.engine.fluids.overlap import may_overlap
from carom.engine.fluids.rigid_coupling import add_velocity, proxy_of, velocity_at
from carom.engine.fluids.sph_kernel import WALL_RANGE
from carom.engine.geometry.convex import bounds, turned
from carom.engine.geometry.point_distance import nearest
from carom.engine.spatial.hash_grid import query_aabb
from carom.engine.state.fluids import BoundaryContact, FluidProxy, Fluids
from carom.engine.state.records import DYNAMIC, NONE, ShapeRow
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp, cross, dot, length, perp, rotate, unrotate

THIN_GAP = 2.3
"""In a gap of fewer spacings than this, particles lie in rows that pass on the wrong pressure."""
GROUND_GAP = 3.5
"""The same beside a shape that fluid cannot move, where the rows hold for longer."""
MAX_RELIEF = 0.15
"""The most that is taken off their pressure, as a share of the hydrostatic one."""
MAX_HEAD = 0.5
"""A body whose dynamic pressure is that of this many spacings of depth gets no correction."""
MAX_SAMPLES = 200
"""Along one edge or curve, which bounds the work for a huge body."""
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
def _is_in_gap(fluids: Fluids, contact: BoundaryContact) -> bool:
    particle, found = fluids.sorted_particles[contact.particle], False
    for index in range(particle.contact_start, particle.contact_stop):
        other = fluids.boundary_contacts[index]
        close = other.distance < (THIN_GAP - 0.5) * fluids.constants[contact.particle].spacing
        found |= close and dot(other.normal, contact.normal) < -0.5
    return found


@kernel
def _pressure_on(fluids: Fluids, point: Vec, outwards: Vec, spacing: float) -> float:
    """The pressure that particles put on a point of a body's surface."""
    bucket, pressure = bucket_of(fluids, point + outwards * (0.5 * spacing)), 0.0
    reach = SPREAD * spacing
    for line in range(-1, 2):
        start, stop = row_of_cells(fluids, bucket, line)
        for index in range(start, min(stop, start + MAX_SAMPLES)):
            row = index % len(fluids.sorted_particles)
            particle, own = fluids.sorted_particles[row], fluids.velocities[row].pressure
            for listed in range(particle.contact_start, particle.contact_stop):
                contact = fluids.boundary_contacts[listed]
                if 0 < contact.distance < WALL_RANGE * fluids.constants[row].spacing:
                    foot = particle.position - contact.normal * contact.distance
                    share = max(1 - length(foot - point) / reach, 0.0)
                    pressure += own * max(-dot(contact.gradient, outwards), 0.0) * share / reach
    return pressure


@kernel
def _fit_hydrostatic(world: State) -> None:
    """Fit each proxy's hydrostatic pressure, and its gradient, to the particles around it."""
    fluids = world.fluids
    for proxy in fluids.proxies:
        proxy.sample_count, proxy.ambient_pressure, proxy.pressure_gradient = 0, 0.0, Vec(0.0, 0.0)
        proxy.gap_force, proxy.gap_torque = Vec(0.0, 0.0), 0.0
    for index in fluids.dynamic_contacts:
        contact = fluids.boundary_contacts[index]
        proxy, particle = fluids.proxies[contact.proxy], fluids.sorted_particles[contact.particle]
        # A body of many pieces may be a cup, whose water says nothing of what is under it.
        if not world.bodies[proxy.body].compound or _is_by_ground(fluids, contact):
            constants = fluids.constants[contact.particle]
            accel = fluids.particles[particle.particle].external_accel
            gradient = accel / (constants.inverse_mass * constants.volume)
            # Beside the particle, as the pressure right under it is above the mean.
            arm = contact.arm + perp(contact.normal) * (0.25 * constants.spacing)
            ambient = _pressure_on(
                fluids, proxy.pose.center + arm, contact.normal, constants.spacing
            )
            ambient -= dot(gradient, arm)
            weight = 1 if _is_in_gap(fluids, contact) else 50  # a jammed particle says little
            total = proxy.sample_count + weight
            proxy.sample_count, proxy.fluid = total, particle.fluid
            proxy.ambient_pressure += (ambient - proxy.ambient_pressure) * weight / total
            proxy.pressure_gradient += (gradient - proxy.pressure_gradient) * weight / total


@inline
def _add_gap_force(proxy: FluidProxy, arm: Vec, force: Vec) -> None:
    proxy.gap_force += force
    proxy.gap_torque += cross(arm, force)


@inline
def _distance(world: State, shape: ShapeRow, point: Vec) -> float:
    pose = world.bodies[shape.body].pose
    return nearest(world.vertices, shape.convex, unrotate(pose.rotation, point - pose.center))[0]


@inline
def _share_at(proxy: FluidProxy, speed: float, spacing: float) -> float:
    """How much of the correction acts on a surface that is already moving that way at `speed`.

    It is an estimate for fluid at rest, whose errors would drive two bodies ever faster.
    """
    density = proxy.touching_mass / (proxy.contact_count * spacing * spacing)
    limit = MAX_HEAD * spacing * length(proxy.pressure_gradient) + 1e-100
    return max(1 - 0.5 * density * speed * speed / limit, 0.0)


@kernel
def _probe(world: State, row: int, own: ShapeRow, point: Vec, normal: Vec, width: float) -> None:
    """Make the pressure on a bit of outline hydrostatic, if it faces one of the shapes found."""
    fluids = world.fluids
    proxy = fluids.proxies[row]
    body, spacing = world.bodies[proxy.body], fluids.materials[proxy.fluid].spacing
    arm, outwards = rotate(body.pose.rotation, point), rotate(body.pose.rotation, normal)
    surface, facing = body.pose.center + arm, NONE
    for index in world.broad.query_results:
        shape = world.shapes[index]
        if may_overlap(world, own, shape):
            if _distance(world, shape, surface) < 0:  # no fluid could reach it, however fine
                return
        elif facing == NONE:
            distance = _distance(world, shape, surface + outwards * (0.5 * spacing))
            gap = THIN_GAP if world.bodies[shape.body].kind == DYNAMIC else GROUND_GAP
            facing = shape.body if distance < (gap - 0.5) * spacing else NONE
    if facing != NONE:
        present = _pressure_on(fluids, proxy.pose.center + arm, outwards, spacing)
        hydrostatic = max(proxy.ambient_pressure + dot(proxy.pressure_gradient, arm), 0.0)
        missing = max(hydrostatic - present, -MAX_RELIEF * hydrostatic)
        speed = dot(velocity_at(proxy, arm), outwards) * -math.copysign(1.0, missing)
        force = outwards * (-width * missing * _share_at(proxy, max(speed, 0.0), spacing))
        _add_gap_force(proxy, arm, force)
        other = world.bodies[facing]
        if other.kind == DYNAMIC and other.compound:  # which does not probe for itself
            other_proxy = fluids.proxies[fluids.proxy_of_body[facing]]
            _add_gap_force(other_proxy, surface - other.pose.center, -force)


@inline
def _list_neighbors(world: State, row: int, shape: ShapeRow, time: float) -> None:
    """Leave in `world.broad.query_results` the shapes that may form a thin gap with this one."""
    material = world.fluids.materials[world.fluids.proxies[row].fluid]
    body = world.bodies[shape.body]
    low, high = bounds(world.vertices, shape.convex, body.pose)
    margin, kept = Vec(GROUND_GAP, GROUND_GAP) * material.spacing, 0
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
def _probe_outline(world: State, row: int, shape: ShapeRow) -> None:
    """Probe a shape's edges, and the curves between them."""
    convex, spacing = shape.convex, world.fluids.materials[world.fluids.proxies[row].fluid].spacing
    count = convex.stop - convex.start
    for index in range(convex.start, convex.stop):
        start = world.vertices[index]
        end = world.vertices[index + 1 if index + 1 < convex.stop else convex.start]
        edge, normal = end.point - start.point, start.normal if count > 1 else Vec(1.0, 0.0)
        samples = math.ceil(clamp(2 * length(edge) / spacing, 0.0, MAX_SAMPLES))
        for sample in range(samples):
            point = start.point + edge * ((sample + 0.5) / samples) + normal * convex.radius
            _probe(world, row, shape, point, normal, length(edge) / samples)
        arc = math.tau / count
        if count > 2:
            arc = math.atan2(cross(normal, end.normal), dot(normal, end.normal))
        samples = math.ceil(clamp(2 * arc * convex.radius / spacing, 0.0, MAX_SAMPLES))
        for sample in range(samples):
            outwards = turned(normal, arc * (sample + 0.5) / samples)
            point = end.point + outwards * convex.radius
            _probe(world, row, shape, point, outwards, arc * convex.radius / samples)


@kernel
def find_gap_pressure(world: State, time: float) -> None:
    """Set each proxy's `gap_force` and `gap_torque`."""
    fluids = world.fluids
    _fit_hydrostatic(world)
    for row in range(len(fluids.proxies)):
        proxy = fluids.proxies[row]
        material, index = fluids.materials[proxy.fluid], world.bodies[proxy.body].first_shape
        index = index if proxy.sample_count else NONE
        while index != NONE:
            shape = world.shapes[index]
            if not shape.sensor and accepts(material, shape.category, shape.mask, shape.group):
                _list_neighbors(world, row, shape, time)
                if len(world.broad.query_results):
                    _probe_outline(world, row, shape)
            index = shape.next


@kernel
def apply_gap_pressure(fluids: Fluids, h: float) -> None:
    for proxy in fluids.proxies:
        angular_change = proxy.gap_torque * h * proxy.inverse_inertia
        add_velocity(proxy, proxy.gap_force * (h * proxy.inverse_mass), angular_change)
