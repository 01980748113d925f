"""A bounding volume hierarchy (BVH) over the facets of all soft bodies.

Facets are listed along their outlines, so neighbours in the list are neighbours in space and
nothing needs sorting. Box i bounds boxes 2i and 2i + 1, and the second half are the leaves.
"""

import math

from carom.engine.state.soft import AABB, CLOTH, SoftBodies, SoftBodyRow
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import vmax, vmin

SKIN = 0.25
"""How far a node may leave its predicted path before pairs are found again, in spacings."""
CLOTH_RADIUS = 0.3
"""The radius of cloth's nodes among each other, in spacings: too large to slip through a cell."""


@inline
def leaf_of(soft_bodies: SoftBodies, facet: int) -> AABB:
    return soft_bodies.bvh[len(soft_bodies.bvh) // 2 + facet]


@inline
def _margin(soft: SoftBodyRow) -> Vec:
    radius = max(soft.radius, CLOTH_RADIUS * soft.spacing) if soft.kind == CLOTH else soft.radius
    return Vec(1.0, 1.0) * (radius + SKIN * soft.spacing)


@kernel
def refit_bvh(soft_bodies: SoftBodies) -> None:
    """Bound where each facet, and each body, will be until the horizon."""
    leaves, far = 1, Vec(math.inf, math.inf)
    while leaves < len(soft_bodies.facets):
        leaves *= 2
    soft_bodies.bvh.resize(2 * leaves)
    for soft in soft_bodies.bodies:
        soft.low, soft.high, margin = far, -far, _margin(soft)
        for row in range(soft.edges.start, soft.points.stop):
            a = soft_bodies.nodes[soft_bodies.facets[row].a]
            b = soft_bodies.nodes[soft_bodies.facets[row].b]
            a_end = a.predicted_origin + a.predicted_velocity * soft_bodies.horizon
            b_end = b.predicted_origin + b.predicted_velocity * soft_bodies.horizon
            leaf = leaf_of(soft_bodies, row)
            a_start, b_start = a.predicted_origin, b.predicted_origin
            leaf.low = vmin(vmin(a_start, a_end), vmin(b_start, b_end)) - margin
            leaf.high = vmax(vmax(a_start, a_end), vmax(b_start, b_end)) + margin
            soft.low, soft.high = vmin(soft.low, leaf.low), vmax(soft.high, leaf.high)
    for row in range(leaves + len(soft_bodies.facets), 2 * leaves):
        soft_bodies.bvh[row].low, soft_bodies.bvh[row].high = far, -far
    for row in range(leaves - 1, 0, -1):
        box = soft_bodies.bvh[row]
        first = soft_bodies.bvh[2 * row]
        second = soft_bodies.bvh[2 * row + 1]
        box.low, box.high = vmin(first.low, second.low), vmax(first.high, second.high)


@kernel
def find_facets(soft_bodies: SoftBodies, low: Vec, high: Vec, start: int, stop: int) -> None:
    """List in `soft_bodies.found` those facets from `start` to `stop` that may enter a box."""
    soft_bodies.found.resize(0)
    leaves = len(soft_bodies.bvh) // 2
    row, width = 1, leaves  # and the number of leaves under that row
    while True:
        box, first = soft_bodies.bvh[row], row * width - leaves
        if first >= stop:
            return
        across = (box.low.x <= high.x) & (low.x <= box.high.x) & (first + width > start)
        if across & (box.low.y <= high.y) & (low.y <= box.high.y):
            if width > 1:
                row, width = 2 * row, width // 2
                continue
            soft_bodies.found.append(first)
        while row & 1:  # climb out of second children, then go on to the next sibling
            row, width = row // 2, 2 * width
        if row == 0:
            return
        row += 1
