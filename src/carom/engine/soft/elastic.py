"""The elastic forces within a soft body: finite elements for jelly, springs for the rest.

They are explicit, and integrated in steps short enough for the material. So a body at rest is
strained just as Hooke's law says, whatever the spacing and the time step.

Jelly has the energy density mu/2 (s1 - s2)² + K/2 (s1 s2 - 1)² for principal stretches s1 and s2,
which is the stable neo-Hookean material (Smith, de Goes and Kim 2018) in two dimensions. Its
pressure lives at the nodes (Bonet and Burton 1998): one for each triangle would lock the mesh.
"""

import math

from carom.engine.state.soft import BALLOON, CLOTH, JELLY, ROPE, Node, SoftBodies, SoftBodyRow
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp, cross, dot, perp, rotate, sqrt, unrotate

BULK = 40.0
SHEAR = BULK / (4 * BULK - 1)
"""K and mu over Young's modulus, which is 4 K mu / (K + mu)."""
RELAXATION = 0.01
"""Viscosity over stiffness, in seconds."""
MAX_DAMPING = 0.4
"""The most of its ends' relative speed that a link's viscosity takes in one kick."""
CREEP_TIME = 0.04
"""Rope is twice as stiff against a jerk, and relaxes in this time. So a load stops bouncing."""

YIELD_STRAIN = 0.1
RECOVERY_RATE = 3.0
"""Compressed by more than YIELD_STRAIN, a body yields like a sponge, and swells back by this share
of its area a second. So a crush stores little energy."""
CRUSHED = 0.98
"""A body whose `rest_area_scale` is below this has been crushed."""

# The most that (frequency * sub-step)² may be, by each term's own bound on its frequency.
LINK_LIMIT, BULK_LIMIT, SHEAR_LIMIT = 1.8, 2.3, 0.1


@inline
def _gas_frequency_sq(soft: SoftBodyRow) -> float:
    """The squared frequency of a balloon's breathing mode."""
    modulus = BULK * soft.stiffness + soft.pressure * (soft.nodes.stop - soft.nodes.start) / 6
    around = soft.spacing * (soft.nodes.stop - soft.nodes.start)
    return modulus * (around / soft.rest_area) ** 2 / soft.density


@inline
def _link_rate(soft: SoftBodyRow) -> float:
    squared = soft.max_frequency_sq * soft.stiffness
    if soft.kind == ROPE:
        squared *= 2
    elif soft.kind == BALLOON and soft.solid:
        squared += _gas_frequency_sq(soft)
    return sqrt(squared / LINK_LIMIT)


@inline
def _half_squared_sides(ab: Vec, ac: Vec) -> float:
    """Half the sum of the squares of a triangle's three sides."""
    return dot(ab, ab) + dot(ac, ac) - dot(ab, ac)


@kernel
def needed_rate(soft_bodies: SoftBodies, soft: SoftBodyRow) -> float:
    """The kicks a second that a body needs. Stretched jelly needs more."""
    if soft.kind != JELLY:
        return _link_rate(soft)
    present = rest = weight = 0.0
    for row in range(soft.triangles.start, soft.triangles.stop):
        triangle = soft_bodies.triangles[row]
        if triangle.intact:
            a = soft_bodies.nodes[triangle.a].position
            ab = soft_bodies.nodes[triangle.b].position - a
            ac = soft_bodies.nodes[triangle.c].position - a
            present += _half_squared_sides(ab, ac) / 2
            rest += triangle.gradient_norm_sq * triangle.area**2
            weight += triangle.area**2
    if weight == 0:
        return 0.0
    gradient_norm_sq = clamp(present, rest, 6 * rest) / weight
    return sqrt(BULK * soft.stiffness / soft.density * gradient_norm_sq / BULK_LIMIT)


@inline
def _apply_links(soft_bodies: SoftBodies, soft: SoftBodyRow, stiffness: float, h: float) -> None:
    """Each link is a dashpot, and but in jelly a spring too. Cloth folds rather than push."""
    springs = 0.0 if soft.kind == JELLY else stiffness
    slack = 0.9 if soft.kind == CLOTH else 0.0
    shortest = 0.0 if soft.kind == CLOTH else -math.inf
    for row in range(soft.links.start, soft.links.stop):
        link = soft_bodies.links[row]
        if not link.intact:
            continue
        a, b = soft_bodies.nodes[link.a], soft_bodies.nodes[link.b]
        line = b.position - a.position
        squared = dot(line, line) + 1e-12 * link.length * link.length
        if squared < slack * link.length * link.length:
            continue
        drag = RELAXATION * stiffness * link.width_ratio * h
        drag /= max(1.0, drag * (a.inverse_mass + b.inverse_mass) / MAX_DAMPING) * squared
        impulse = line * (drag * dot(b.velocity - a.velocity, line))
        a.velocity += impulse * a.inverse_mass
        b.velocity -= impulse * b.inverse_mass
        if springs > 0:
            distance = sqrt(squared)
            extension = max(distance - link.length, shortest)
            if soft.kind == ROPE:
                link.creep += (extension - link.creep) * (h / (CREEP_TIME + h))
                extension += extension - link.creep
            tension = springs * link.width_ratio * extension
            a.force += line * (tension / distance)
            b.force -= line * (tension / distance)


@inline
def _next_area_scale(scale: float, share: float, h: float) -> float:
    """The next `rest_area_scale` of matter that now has `share` of its rest area."""
    return min(max(scale + RECOVERY_RATE * h, share), max(share, 0.0) + YIELD_STRAIN, 1.0)


@inline
def _add_to_ring(node: Node, area: float, gradient_norm_sq: float) -> None:
    node.area += area
    node.gradient_norm_sq += gradient_norm_sq


@kernel
def _find_pressures(soft_bodies: SoftBodies, soft: SoftBodyRow, h: float) -> None:
    for row in range(soft.triangles.start, soft.triangles.stop):
        triangle = soft_bodies.triangles[row]
        if triangle.intact:
            a = soft_bodies.nodes[triangle.a]
            b = soft_bodies.nodes[triangle.b]
            c = soft_bodies.nodes[triangle.c]
            ab, ac = b.position - a.position, c.position - a.position
            area = cross(ab, ac) / 2
            gradient_norm_sq = _half_squared_sides(ab, ac) / (2 * triangle.area)
            _add_to_ring(a, area, gradient_norm_sq)
            _add_to_ring(b, area, gradient_norm_sq)
            _add_to_ring(c, area, gradient_norm_sq)
    lost = 0.0
    for row in range(soft.nodes.start, soft.nodes.stop):
        node = soft_bodies.nodes[row]
        if node.rest_area > 0:
            share = node.area / node.rest_area
            node.rest_area_scale = _next_area_scale(node.rest_area_scale, share, h)
            # Among slivers and at corners the sub-step cannot follow the full modulus.
            stable = node.max_bulk_modulus / (h * h * node.gradient_norm_sq + 1e-100)
            bulk = min(BULK * soft.stiffness, stable)
            node.pressure = bulk * clamp(node.rest_area_scale - share, -YIELD_STRAIN, YIELD_STRAIN)
            node.area = node.gradient_norm_sq = 0.0
            lost += (1 - node.rest_area_scale) * node.mass
    soft.rest_area_scale = 1 - lost / soft.mass


@kernel
def _add_triangle_forces(soft_bodies: SoftBodies, soft: SoftBodyRow, h: float) -> None:
    stiffest = SHEAR_LIMIT * soft.density / (h * h)
    for row in range(soft.triangles.start, soft.triangles.stop):
        triangle = soft_bodies.triangles[row]
        if not triangle.intact:
            continue
        a = soft_bodies.nodes[triangle.a]
        b = soft_bodies.nodes[triangle.b]
        c = soft_bodies.nodes[triangle.c]
        ab, ac = b.position - a.position, c.position - a.position
        shear = SHEAR * soft.stiffness
        if shear * triangle.gradient_norm_sq > stiffest:
            shear = stiffest / triangle.gradient_norm_sq
        pressure = (a.pressure + b.pressure + c.pressure) * (1 / 3)
        # Nodes alone would let one triangle fold flat while its neighbours swell.
        scale = min(a.rest_area_scale, b.rest_area_scale, c.rest_area_scale)
        error = 0.5 * scale * triangle.area - cross(ab, ac) / 2
        if error > 0:
            pressure += 8 * shear * min(error / triangle.area, 0.5)
        # As complex numbers: the deviatoric part of the deformation, of size |s1 - s2|.
        deviatoric = rotate(triangle.shape_gradient_b, ab) + rotate(triangle.shape_gradient_c, ac)
        stress = deviatoric * (shear * triangle.area)
        on_b = perp(ac) * (-0.5 * pressure) - unrotate(triangle.shape_gradient_b, stress)
        on_c = perp(ab) * (0.5 * pressure) - unrotate(triangle.shape_gradient_c, stress)
        a.force -= on_b + on_c
        b.force += on_b
        c.force += on_c


@inline
def _add_gas_forces(soft_bodies: SoftBodies, soft: SoftBodyRow, softening: float, h: float) -> None:
    """Boyle's law as a balloon grows. Below its rest area it is as hard to squeeze as jelly."""
    nodes, links = soft_bodies.nodes, soft_bodies.links
    area, origin = 0.0, nodes[soft.nodes.start].position
    for row in range(soft.links.start, soft.links.stop):
        area += cross(nodes[links[row].a].position - origin, nodes[links[row].b].position - origin)
    share = area / (2 * soft.rest_area)
    soft.rest_area_scale = _next_area_scale(soft.rest_area_scale, share, h)
    compression = clamp(soft.rest_area_scale - share, 0.0, YIELD_STRAIN)
    pressure = softening * (soft.pressure / max(share, 1.0) + BULK * soft.stiffness * compression)
    for row in range(soft.links.start, soft.links.stop):
        a, b = nodes[links[row].a], nodes[links[row].b]
        force = perp(a.position - b.position) * (0.5 * pressure)
        a.force += force
        b.force += force


@kernel
def kick(soft_bodies: SoftBodies, soft: SoftBodyRow, h: float) -> None:
    """Give each node the impulse of all forces on it over a time `h`."""
    softening = 1.0
    if soft.kind == JELLY:
        _find_pressures(soft_bodies, soft, h)
        _add_triangle_forces(soft_bodies, soft, h)
    else:
        softening = min(1.0, 1 / (_link_rate(soft) * h) ** 2)  # if sub-steps are at their limit
        if soft.kind == BALLOON and soft.solid:
            _add_gas_forces(soft_bodies, soft, softening, h)
    _apply_links(soft_bodies, soft, softening * soft.stiffness, h)
    for row in range(soft.nodes.start, soft.nodes.stop):
        node = soft_bodies.nodes[row]
        if node.inverse_mass > 0:
            node.velocity += (node.external_accel + node.force * node.inverse_mass) * h
            node.force = Vec(0.0, 0.0)
        else:
            node.force += node.external_accel * node.mass  # adds up through the step, for its pin


@kernel
def damp_deformation(soft_bodies: SoftBodies, soft: SoftBodyRow, decay: float) -> None:
    """Damp each connected component's motion, but for its rigid part (Müller et al. 2007)."""
    first, components = soft.nodes.start, soft_bodies.components
    components.resize(0)
    for row in range(first, soft.nodes.stop):
        components.add()
        node = soft_bodies.nodes[row]
        component = components[node.component - first]
        component.mass += node.mass
        component.center += (node.position - component.center) * (node.mass / component.mass)
        component.velocity += (node.velocity - component.velocity) * (node.mass / component.mass)
    for row in range(first, soft.nodes.stop):
        node = soft_bodies.nodes[row]
        component = components[node.component - first]
        arm = node.position - component.center
        component.inertia += node.mass * dot(arm, arm)
        component.angular_momentum += node.mass * cross(arm, node.velocity - component.velocity)
    loss = -math.expm1(-decay)
    for row in range(first, soft.nodes.stop):
        node = soft_bodies.nodes[row]
        component = components[node.component - first]
        if node.inverse_mass > 0 and component.inertia > 0:
            angular_velocity = component.angular_momentum / component.inertia
            rigid = component.velocity + perp(node.position - component.center) * angular_velocity
            node.velocity += (rigid - node.velocity) * loss
