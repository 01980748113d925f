"""The forces within a soft body.

They are plain forces, integrated in steps short enough for the material. So a body at rest is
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
THICKEST = 0.4
"""The most of its ends' relative speed that a link's viscosity takes in one kick."""
CREEP = 0.04
"""Rope is twice as stiff against a jerk, and relaxes in this time. So a load stops bouncing."""

YIELD = 0.1
RECOVERY = 3.0
"""Squeezed by more than YIELD, a body gives way like a sponge, and swells back by this share of
its area a second. So a crush stores little energy."""
CRUSHED = 0.98
"""A body whose `fill` is below this has been crushed."""

# The most that (frequency * sub-step)² may be, by each term's own bound on its frequency.
LINK_LIMIT, BULK_LIMIT, SHEAR_LIMIT = 1.8, 2.3, 0.1


@inline
def _gas_quickness(soft: SoftBodyRow) -> float:
    """The squared frequency at which a balloon breathes."""
    modulus = BULK * soft.stiffness + soft.pressure * (soft.nodes.stop - soft.nodes.start) / 6
    around = soft.spacing * (soft.nodes.stop - soft.nodes.start)
    return modulus * (around / soft.rest_area) ** 2 / soft.density


@inline
def _link_rate(soft: SoftBodyRow) -> float:
    squared = soft.max_frequency_sq * soft.stiffness
    if soft.kind == ROPE:
        squared *= 2
    elif soft.kind == BALLOON and soft.solid:
        squared += _gas_quickness(soft)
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
            ab, ac = (
                soft_bodies.nodes[triangle.b].position - a,
                soft_bodies.nodes[triangle.c].position - a,
            )
            present += _half_squared_sides(ab, ac) / 2
            rest += triangle.gradient_norm_sq * triangle.area**2
            weight += triangle.area**2
    if weight == 0:
        return 0.0
    sharpness = clamp(present, rest, 6 * rest) / weight
    return sqrt(BULK * soft.stiffness / soft.density * sharpness / BULK_LIMIT)


@inline
def _pull_links(soft_bodies: SoftBodies, soft: SoftBodyRow, stiffness: float, h: float) -> None:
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
        drag /= max(1.0, drag * (a.inverse_mass + b.inverse_mass) / THICKEST) * squared
        impulse = line * (drag * dot(b.velocity - a.velocity, line))
        a.velocity += impulse * a.inverse_mass
        b.velocity -= impulse * b.inverse_mass
        if springs > 0:
            distance = sqrt(squared)
            extension = max(distance - link.length, shortest)
            if soft.kind == ROPE:
                link.creep += (extension - link.creep) * (h / (CREEP + h))
                extension += extension - link.creep
            tension = springs * link.width_ratio * extension
            a.force += line * (tension / distance)
            b.force -= line * (tension / distance)


@inline
def _refill(fill: float, share: float, h: float) -> float:
    """The share of its rest area that matter strives for, which now has `share` of it."""
    return min(max(fill + RECOVERY * h, share), max(share, 0.0) + YIELD, 1.0)


@inline
def _add_to_ring(node: Node, area: float, sharpness: float) -> None:
    node.area += area
    node.gradient_norm_sq += sharpness


@kernel
def _find_pressures(soft_bodies: SoftBodies, soft: SoftBodyRow, h: float) -> None:
    for row in range(soft.triangles.start, soft.triangles.stop):
        triangle = soft_bodies.triangles[row]
        if triangle.intact:
            a, b, c = (
                soft_bodies.nodes[triangle.a],
                soft_bodies.nodes[triangle.b],
                soft_bodies.nodes[triangle.c],
            )
            ab, ac = b.position - a.position, c.position - a.position
            area = cross(ab, ac) / 2
            sharpness = _half_squared_sides(ab, ac) / (2 * triangle.area)
            _add_to_ring(a, area, sharpness)
            _add_to_ring(b, area, sharpness)
            _add_to_ring(c, area, sharpness)
    lost = 0.0
    for row in range(soft.nodes.start, soft.nodes.stop):
        node = soft_bodies.nodes[row]
        if node.rest_area > 0:
            share = node.area / node.rest_area
            node.rest_area_scale = _refill(node.rest_area_scale, share, h)
            # Among slivers and at corners the sub-step cannot follow the full modulus.
            bulk = min(
                BULK * soft.stiffness,
                node.max_bulk_modulus / (h * h * node.gradient_norm_sq + 1e-100),
            )
            node.pressure = bulk * clamp(node.rest_area_scale - share, -YIELD, YIELD)
            node.area = node.gradient_norm_sq = 0.0
            lost += (1 - node.rest_area_scale) * node.mass
    soft.rest_area_scale = 1 - lost / soft.mass


@kernel
def _push_triangles(soft_bodies: SoftBodies, soft: SoftBodyRow, h: float) -> None:
    stiffest = SHEAR_LIMIT * soft.density / (h * h)
    for row in range(soft.triangles.start, soft.triangles.stop):
        triangle = soft_bodies.triangles[row]
        if not triangle.intact:
            continue
        a, b, c = (
            soft_bodies.nodes[triangle.a],
            soft_bodies.nodes[triangle.b],
            soft_bodies.nodes[triangle.c],
        )
        ab, ac = b.position - a.position, c.position - a.position
        shear = SHEAR * soft.stiffness
        if shear * triangle.gradient_norm_sq > stiffest:
            shear = stiffest / triangle.gradient_norm_sq
        pressure = (a.pressure + b.pressure + c.pressure) * (1 / 3)
        # Nodes alone would let one triangle fold flat while its neighbours swell.
        lack = (
            0.5 * min(a.rest_area_scale, b.rest_area_scale, c.rest_area_scale) * triangle.area
            - cross(ab, ac) / 2
        )
        if lack > 0:
            pressure += 8 * shear * min(lack / triangle.area, 0.5)
        # As complex numbers: the part of the deformation that is no turn or scaling, |s1 - s2|.
        skew = rotate(triangle.shape_gradient_b, ab) + rotate(triangle.shape_gradient_c, ac)
        stress = skew * (shear * triangle.area)
        on_b = perp(ac) * (-0.5 * pressure) - unrotate(triangle.shape_gradient_b, stress)
        on_c = perp(ab) * (0.5 * pressure) - unrotate(triangle.shape_gradient_c, stress)
        a.force -= on_b + on_c
        b.force += on_b
        c.force += on_c


@inline
def _inflate(soft_bodies: SoftBodies, soft: SoftBodyRow, softening: float, h: float) -> None:
    """Boyle's law as a balloon grows. Below its rest area it is as hard to squeeze as jelly."""
    area, origin = 0.0, soft_bodies.nodes[soft.nodes.start].position
    for row in range(soft.links.start, soft.links.stop):
        link = soft_bodies.links[row]
        area += cross(
            soft_bodies.nodes[link.a].position - origin, soft_bodies.nodes[link.b].position - origin
        )
    share = area / (2 * soft.rest_area)
    soft.rest_area_scale = _refill(soft.rest_area_scale, share, h)
    squeeze = clamp(soft.rest_area_scale - share, 0.0, YIELD)
    pressure = softening * (soft.pressure / max(share, 1.0) + BULK * soft.stiffness * squeeze)
    for row in range(soft.links.start, soft.links.stop):
        a, b = (
            soft_bodies.nodes[soft_bodies.links[row].a],
            soft_bodies.nodes[soft_bodies.links[row].b],
        )
        push = perp(a.position - b.position) * (0.5 * pressure)
        a.force += push
        b.force += push


@kernel
def kick(soft_bodies: SoftBodies, soft: SoftBodyRow, h: float) -> None:
    """Give each node the impulse of all forces on it over a time `h`."""
    softening = 1.0
    if soft.kind == JELLY:
        _find_pressures(soft_bodies, soft, h)
        _push_triangles(soft_bodies, soft, h)
    else:
        softening = min(1.0, 1 / (_link_rate(soft) * h) ** 2)  # if sub-steps are at their limit
        if soft.kind == BALLOON and soft.solid:
            _inflate(soft_bodies, soft, softening, h)
    _pull_links(soft_bodies, soft, softening * soft.stiffness, h)
    for row in range(soft.nodes.start, soft.nodes.stop):
        node = soft_bodies.nodes[row]
        if node.inverse_mass > 0:
            node.velocity += (node.external_accel + node.force * node.inverse_mass) * h
            node.force = Vec(0.0, 0.0)
        else:
            node.force += node.external_accel * node.mass  # adds up through the step, for its pin


@kernel
def damp_deformation(soft_bodies: SoftBodies, soft: SoftBodyRow, decay: float) -> None:
    """Damp what each piece does besides moving as a whole (Müller et al. 2007)."""
    first, pieces = soft.nodes.start, soft_bodies.components
    pieces.resize(0)
    for row in range(first, soft.nodes.stop):
        pieces.add()
        node = soft_bodies.nodes[row]
        piece = pieces[node.component - first]
        piece.mass += node.mass
        piece.center += (node.position - piece.center) * (node.mass / piece.mass)
        piece.velocity += (node.velocity - piece.velocity) * (node.mass / piece.mass)
    for row in range(first, soft.nodes.stop):
        node = soft_bodies.nodes[row]
        piece = pieces[node.component - first]
        arm = node.position - piece.center
        piece.inertia += node.mass * dot(arm, arm)
        piece.angular_momentum += node.mass * cross(arm, node.velocity - piece.velocity)
    loss = -math.expm1(-decay)
    for row in range(first, soft.nodes.stop):
        node = soft_bodies.nodes[row]
        piece = pieces[node.component - first]
        if node.inverse_mass > 0 and piece.inertia > 0:
            angular_velocity = piece.angular_momentum / piece.inertia
            rigid = piece.velocity + perp(node.position - piece.center) * angular_velocity
            node.velocity += (rigid - node.velocity) * loss
