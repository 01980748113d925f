"""How stiff the pressure at each node of a jelly can be without shaking it apart.

Each node's pressure holds the area of the ring of triangles around it. Share each node's mass out
among the rings that it has a part in: then no vibration of the whole is faster than the fastest
of those separate rings (by the Cauchy-Schwarz inequality). That holds for any mesh, torn or not.
"""

from carom.engine.state.soft import NO_ROW, Link, SoftBodies, SoftBodyRow
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import dot

LIMIT = 3.0
"""The most that (frequency * sub-step)² may be. It is 4 with no shear and no viscosity."""


@inline
def _gradient(soft_bodies: SoftBodies, index: int, row: int) -> Vec:
    """That of a triangle's area as one corner moves; zero if it is gone."""
    if index == NO_ROW or not soft_bodies.triangles[index].intact:
        return Vec(0.0, 0.0)
    triangle = soft_bodies.triangles[index]
    if row == triangle.a:
        return (triangle.shape_gradient_b + triangle.shape_gradient_c) * -triangle.area
    gradient = triangle.shape_gradient_b if row == triangle.b else triangle.shape_gradient_c
    return gradient * triangle.area


@kernel
def _ring_inverse_mass(soft_bodies: SoftBodies, link: Link, row: int, first: int) -> float:
    """What one end of a link adds to the inverse effective mass of the ring around the other."""
    gradient = _gradient(soft_bodies, link.left, row) + _gradient(soft_bodies, link.right, row)
    ring_count = soft_bodies.rings[row - first].ring_count
    return dot(gradient, gradient) * ring_count / soft_bodies.nodes[row].mass


@kernel
def bound_moduli(soft_bodies: SoftBodies, soft: SoftBodyRow) -> None:
    """Set `max_bulk_modulus`: the largest stable modulus, times h² and `gradient_norm_sq`."""
    first, rings = soft.nodes.start, soft_bodies.rings
    rings.resize(0)
    for _ in range(first, soft.nodes.stop):
        rings.add().ring_count = 1.0
    for index in range(soft.triangles.start, soft.triangles.stop):
        triangle = soft_bodies.triangles[index]
        if triangle.intact:
            for corner in (triangle.a, triangle.b, triangle.c):
                rings[corner - first].gradient += _gradient(soft_bodies, index, corner)
                rings[corner - first].gradient_norm_sq += triangle.gradient_norm_sq * triangle.area
    for index in range(soft.links.start, soft.links.stop):
        link = soft_bodies.links[index]
        if link.intact:
            rings[link.a - first].ring_count += 1.0
            rings[link.b - first].ring_count += 1.0
    for index in range(soft.links.start, soft.links.stop):
        link = soft_bodies.links[index]
        rings[link.a - first].inverse_mass += _ring_inverse_mass(soft_bodies, link, link.b, first)
        rings[link.b - first].inverse_mass += _ring_inverse_mass(soft_bodies, link, link.a, first)
    for row in range(first, soft.nodes.stop):
        node, ring = soft_bodies.nodes[row], rings[row - first]
        inverse_mass = (
            ring.inverse_mass + dot(ring.gradient, ring.gradient) * ring.ring_count / node.mass
        )
        node.max_bulk_modulus = (
            LIMIT * 3 * node.rest_area * ring.gradient_norm_sq / (inverse_mass + 1e-300)
        )
