"""The forces within a soft body.

They are plain forces, integrated in steps short enough for the material. So a body at rest is
strained just as Hooke's law says, whatever the spacing and the time step.

Jelly has the energy density mu/2 (s1 - s2)² + K/2 (s1 s2 - 1)² for principal stretches s1 and s2,
which is the stable neo-Hookean material (Smith, de Goes and Kim 2018) in two dimensions. Its
pressure lives at the nodes (Bonet and Burton 1998): one for each triangle would lock the mesh.
"""

import math

from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp, cross, dot, perp, rotate, sqrt, unrotate
from carom.state.soft import BALLOON, CLOTH, JELLY, ROPE, Node, Soft, Softs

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
def _gas_quickness(soft: Soft) -> float:
    """The squared frequency at which a balloon breathes."""
    modulus = BULK * soft.stiffness + soft.pressure * (soft.nodes.stop - soft.nodes.start) / 6
    around = soft.spacing * (soft.nodes.stop - soft.nodes.start)
    return modulus * (around / soft.rest_area) ** 2 / soft.density


@inline
def _link_rate(soft: Soft) -> float:
    squared = soft.quickness * soft.stiffness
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
def needed_rate(softs: Softs, soft: Soft) -> float:
    """The kicks a second that a body needs. Stretched jelly needs more."""
    if soft.kind != JELLY:
        return _link_rate(soft)
    present = rest = weight = 0.0
    for row in range(soft.triangles.start, soft.triangles.stop):
        triangle = softs.triangles[row]
        if triangle.whole:
            a = softs.nodes[triangle.a].position
            ab, ac = softs.nodes[triangle.b].position - a, softs.nodes[triangle.c].position - a
            present += _half_squared_sides(ab, ac) / 2
            rest += triangle.sharpness * triangle.area**2
            weight += triangle.area**2
    if weight == 0:
        return 0.0
    sharpness = clamp(present, rest, 6 * rest) / weight
    return sqrt(BULK * soft.stiffness / soft.density * sharpness / BULK_LIMIT)


@inline
def _pull_links(softs: Softs, soft: Soft, stiffness: float, h: float) -> None:
    """Each link is a dashpot, and but in jelly a spring too. Cloth folds rather than push."""
    springs = 0.0 if soft.kind == JELLY else stiffness
    slack = 0.9 if soft.kind == CLOTH else 0.0
    shortest = 0.0 if soft.kind == CLOTH else -math.inf
    for row in range(soft.links.start, soft.links.stop):
        link = softs.links[row]
        if not link.whole:
            continue
        a, b = softs.nodes[link.a], softs.nodes[link.b]
        line = b.position - a.position
        squared = dot(line, line) + 1e-12 * link.length * link.length
        if squared < slack * link.length * link.length:
            continue
        drag = RELAXATION * stiffness * link.aspect * h
        drag /= max(1.0, drag * (a.inverse_mass + b.inverse_mass) / THICKEST) * squared
        impulse = line * (drag * dot(b.velocity - a.velocity, line))
        a.velocity += impulse * a.inverse_mass
        b.velocity -= impulse * b.inverse_mass
        if springs > 0:
            distance = sqrt(squared)
            extension = max(distance - link.length, shortest)
            if soft.kind == ROPE:
                link.crept += (extension - link.crept) * (h / (CREEP + h))
                extension += extension - link.crept
            tension = springs * link.aspect * extension
            a.force += line * (tension / distance)
            b.force -= line * (tension / distance)


@inline
def _refill(fill: float, share: float, h: float) -> float:
    """The share of its rest area that matter strives for, which now has `share` of it."""
    return min(max(fill + RECOVERY * h, share), max(share, 0.0) + YIELD, 1.0)


@inline
def _add_to_ring(node: Node, area: float, sharpness: float) -> None:
    node.area += area
    node.sharpness += sharpness


@kernel
def _find_pressures(softs: Softs, soft: Soft, h: float) -> None:
    for row in range(soft.triangles.start, soft.triangles.stop):
        triangle = softs.triangles[row]
        if triangle.whole:
            a, b, c = softs.nodes[triangle.a], softs.nodes[triangle.b], softs.nodes[triangle.c]
            ab, ac = b.position - a.position, c.position - a.position
            area = cross(ab, ac) / 2
            sharpness = _half_squared_sides(ab, ac) / (2 * triangle.area)
            _add_to_ring(a, area, sharpness)
            _add_to_ring(b, area, sharpness)
            _add_to_ring(c, area, sharpness)
    lost = 0.0
    for row in range(soft.nodes.start, soft.nodes.stop):
        node = softs.nodes[row]
        if node.rest_area > 0:
            share = node.area / node.rest_area
            node.fill = _refill(node.fill, share, h)
            # Among slivers and at corners the sub-step cannot follow the full modulus.
            bulk = min(BULK * soft.stiffness, node.firmest / (h * h * node.sharpness + 1e-100))
            node.pressure = bulk * clamp(node.fill - share, -YIELD, YIELD)
            node.area = node.sharpness = 0.0
            lost += (1 - node.fill) * node.mass
    soft.fill = 1 - lost / soft.mass


@kernel
def _push_triangles(softs: Softs, soft: Soft, h: float) -> None:
    stiffest = SHEAR_LIMIT * soft.density / (h * h)
    for row in range(soft.triangles.start, soft.triangles.stop):
        triangle = softs.triangles[row]
        if not triangle.whole:
            continue
        a, b, c = softs.nodes[triangle.a], softs.nodes[triangle.b], softs.nodes[triangle.c]
        ab, ac = b.position - a.position, c.position - a.position
        shear = SHEAR * soft.stiffness
        if shear * triangle.sharpness > stiffest:
            shear = stiffest / triangle.sharpness
        pressure = (a.pressure + b.pressure + c.pressure) * (1 / 3)
        # Nodes alone would let one triangle fold flat while its neighbours swell.
        lack = 0.5 * min(a.fill, b.fill, c.fill) * triangle.area - cross(ab, ac) / 2
        if lack > 0:
            pressure += 8 * shear * min(lack / triangle.area, 0.5)
        # As complex numbers: the part of the deformation that is no turn or scaling, |s1 - s2|.
        skew = rotate(triangle.slope_b, ab) + rotate(triangle.slope_c, ac)
        stress = skew * (shear * triangle.area)
        on_b = perp(ac) * (-0.5 * pressure) - unrotate(triangle.slope_b, stress)
        on_c = perp(ab) * (0.5 * pressure) - unrotate(triangle.slope_c, stress)
        a.force -= on_b + on_c
        b.force += on_b
        c.force += on_c


@inline
def _inflate(softs: Softs, soft: Soft, softening: float, h: float) -> None:
    """Boyle's law as a balloon grows. Below its rest area it is as hard to squeeze as jelly."""
    area, origin = 0.0, softs.nodes[soft.nodes.start].position
    for row in range(soft.links.start, soft.links.stop):
        link = softs.links[row]
        area += cross(softs.nodes[link.a].position - origin, softs.nodes[link.b].position - origin)
    share = area / (2 * soft.rest_area)
    soft.fill = _refill(soft.fill, share, h)
    squeeze = clamp(soft.fill - share, 0.0, YIELD)
    pressure = softening * (soft.pressure / max(share, 1.0) + BULK * soft.stiffness * squeeze)
    for row in range(soft.links.start, soft.links.stop):
        a, b = softs.nodes[softs.links[row].a], softs.nodes[softs.links[row].b]
        push = perp(a.position - b.position) * (0.5 * pressure)
        a.force += push
        b.force += push


@kernel
def kick(softs: Softs, soft: Soft, h: float) -> None:
    """Give each node the impulse of all forces on it over a time `h`."""
    softening = 1.0
    if soft.kind == JELLY:
        _find_pressures(softs, soft, h)
        _push_triangles(softs, soft, h)
    else:
        softening = min(1.0, 1 / (_link_rate(soft) * h) ** 2)  # if sub-steps are at their limit
        if soft.kind == BALLOON and soft.solid:
            _inflate(softs, soft, softening, h)
    _pull_links(softs, soft, softening * soft.stiffness, h)
    for row in range(soft.nodes.start, soft.nodes.stop):
        node = softs.nodes[row]
        if node.inverse_mass > 0:
            node.velocity += (node.pull + node.force * node.inverse_mass) * h
            node.force = Vec(0.0, 0.0)
        else:
            node.force += node.pull * node.mass  # adds up through the step, for its pin


@kernel
def calm(softs: Softs, soft: Soft, decay: float) -> None:
    """Damp what each piece does besides moving as a whole (Müller et al. 2007)."""
    first, pieces = soft.nodes.start, softs.pieces
    pieces.resize(0)
    for row in range(first, soft.nodes.stop):
        pieces.add()
        node = softs.nodes[row]
        piece = pieces[node.piece - first]
        piece.mass += node.mass
        piece.center += (node.position - piece.center) * (node.mass / piece.mass)
        piece.velocity += (node.velocity - piece.velocity) * (node.mass / piece.mass)
    for row in range(first, soft.nodes.stop):
        node = softs.nodes[row]
        piece = pieces[node.piece - first]
        arm = node.position - piece.center
        piece.inertia += node.mass * dot(arm, arm)
        piece.angular_momentum += node.mass * cross(arm, node.velocity - piece.velocity)
    loss = -math.expm1(-decay)
    for row in range(first, soft.nodes.stop):
        node = softs.nodes[row]
        piece = pieces[node.piece - first]
        if node.inverse_mass > 0 and piece.inertia > 0:
            spin = piece.angular_momentum / piece.inertia
            rigid = piece.velocity + perp(node.position - piece.center) * spin
            node.velocity += (rigid - node.velocity) * loss
