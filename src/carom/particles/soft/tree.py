"""A tree of boxes over the facets of all soft bodies.

Facets are listed along their outlines, so neighbours in the list are neighbours in space and
nothing needs sorting. Box i bounds boxes 2i and 2i + 1, and the second half are the leaves.
"""

import math

from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import highest, lowest
from carom.state.soft import CLOTH, Bounds, Soft, Softs

SKIN = 0.25
"""How far a node may stray from its expected path before a new survey, in spacings."""
BEAD = 0.3
"""The radius of cloth's nodes among each other, in spacings: too large to slip through a cell."""


@inline
def leaf_of(softs: Softs, facet: int) -> Bounds:
    return softs.tree[len(softs.tree) // 2 + facet]


@inline
def _margin(soft: Soft) -> Vec:
    radius = max(soft.radius, BEAD * soft.spacing) if soft.kind == CLOTH else soft.radius
    return Vec(1.0, 1.0) * (radius + SKIN * soft.spacing)


@kernel
def grow_tree(softs: Softs) -> None:
    """Bound where each facet, and each body, will be until the horizon."""
    leaves, far = 1, Vec(math.inf, math.inf)
    while leaves < len(softs.facets):
        leaves *= 2
    softs.tree.resize(2 * leaves)
    for soft in softs.bodies:
        soft.low, soft.high, margin = far, -far, _margin(soft)
        for row in range(soft.edges.start, soft.points.stop):
            a, b = softs.nodes[softs.facets[row].a], softs.nodes[softs.facets[row].b]
            a_end, b_end = a.origin + a.pace * softs.horizon, b.origin + b.pace * softs.horizon
            leaf = leaf_of(softs, row)
            leaf.low = lowest(lowest(a.origin, a_end), lowest(b.origin, b_end)) - margin
            leaf.high = highest(highest(a.origin, a_end), highest(b.origin, b_end)) + margin
            soft.low, soft.high = lowest(soft.low, leaf.low), highest(soft.high, leaf.high)
    for row in range(leaves + len(softs.facets), 2 * leaves):
        softs.tree[row].low, softs.tree[row].high = far, -far
    for row in range(leaves - 1, 0, -1):
        box, first, second = softs.tree[row], softs.tree[2 * row], softs.tree[2 * row + 1]
        box.low, box.high = lowest(first.low, second.low), highest(first.high, second.high)


@kernel
def find_facets(softs: Softs, low: Vec, high: Vec, start: int, stop: int) -> None:
    """List in `softs.found` those facets from `start` to `stop` that may enter a box."""
    softs.found.resize(0)
    leaves = len(softs.tree) // 2
    row, width = 1, leaves  # and the number of leaves under that row
    while True:
        box, first = softs.tree[row], row * width - leaves
        if first >= stop:
            return
        across = (box.low.x <= high.x) & (low.x <= box.high.x) & (first + width > start)
        if across & (box.low.y <= high.y) & (low.y <= box.high.y):
            if width > 1:
                row, width = 2 * row, width // 2
                continue
            softs.found.append(first)
        while row & 1:  # climb out of second children, then go on to the next sibling
            row, width = row // 2, 2 * width
        if row == 0:
            return
        row += 1
