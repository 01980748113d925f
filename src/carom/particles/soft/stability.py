"""How stiff the pressure at each node of a jelly can be without shaking it apart.

Each node's pressure holds the area of the ring of triangles around it. Share each node's mass out
among the rings that it has a part in: then no vibration of the whole is faster than the fastest
of those separate rings (by the Cauchy-Schwarz inequality). That holds for any mesh, torn or not.
"""

from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import dot
from carom.state.soft import NO_ROW, Link, Soft, Softs

LIMIT = 3.0
"""The most that (frequency * sub-step)² may be. It is 4 with no shear and no viscosity."""


@inline
def _gradient(softs: Softs, index: int, row: int) -> Vec:
    """That of a triangle's area as one corner moves; zero if it is gone."""
    if index == NO_ROW or not softs.triangles[index].whole:
        return Vec(0.0, 0.0)
    triangle = softs.triangles[index]
    if row == triangle.a:
        return (triangle.slope_b + triangle.slope_c) * -triangle.area
    return (triangle.slope_b if row == triangle.b else triangle.slope_c) * triangle.area


@kernel
def _response(softs: Softs, link: Link, row: int, first: int) -> float:
    """How readily one end of a link changes the ring around the other."""
    gradient = _gradient(softs, link.left, row) + _gradient(softs, link.right, row)
    return dot(gradient, gradient) * softs.rings[row - first].sharers / softs.nodes[row].mass


@kernel
def bound_moduli(softs: Softs, soft: Soft) -> None:
    """Set `firmest`: the largest modulus times the squared sub-step times the ring's sharpness."""
    first, rings = soft.nodes.start, softs.rings
    rings.resize(0)
    for _ in range(first, soft.nodes.stop):
        rings.add().sharers = 1.0
    for index in range(soft.triangles.start, soft.triangles.stop):
        triangle = softs.triangles[index]
        if triangle.whole:
            for corner in (triangle.a, triangle.b, triangle.c):
                rings[corner - first].gradient += _gradient(softs, index, corner)
                rings[corner - first].sharpness += triangle.sharpness * triangle.area
    for index in range(soft.links.start, soft.links.stop):
        link = softs.links[index]
        if link.whole:
            rings[link.a - first].sharers += 1.0
            rings[link.b - first].sharers += 1.0
    for index in range(soft.links.start, soft.links.stop):
        link = softs.links[index]
        rings[link.a - first].response += _response(softs, link, link.b, first)
        rings[link.b - first].response += _response(softs, link, link.a, first)
    for row in range(first, soft.nodes.stop):
        node, ring = softs.nodes[row], rings[row - first]
        response = ring.response + dot(ring.gradient, ring.gradient) * ring.sharers / node.mass
        node.firmest = LIMIT * 3 * node.rest_area * ring.sharpness / (response + 1e-300)
