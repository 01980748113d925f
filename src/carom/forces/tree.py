"""A tree of stars: each node's box is halved across its longer side, down to a few stars."""

from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import highest, length, lowest
from carom.native.table import Table
from carom.state.fields import Fields, Node, Star

LEAF = 8
"""A node of no more stars than this is not halved."""
GROUP = 64
"""The stars of a node this small share one walk of the tree."""


@inline
def _halve(stars: Table[Star], node: Node) -> int:
    """Put the stars of one half of a node first. Returns where the other half starts."""
    size, middle = node.high - node.low, (node.low + node.high) * 0.5
    across, split, held = size.x > size.y, node.start, Star()
    for index in range(node.start, node.stop):
        star = stars[index]
        first = star.position.x < middle.x if across else star.position.y < middle.y
        # Swapping every time is faster than a branch that cannot be predicted.
        held.position, held.mass, held.core = star.position, star.mass, star.core
        held.body = star.body
        stars[index] = stars[split]
        stars[split] = held
        split += first
    if split == node.start or split == node.stop:  # they are all at one point
        return (node.start + node.stop) // 2
    return split


@kernel
def _add_node(fields: Fields, start: int, stop: int) -> None:
    low = high = fields.stars[start].position
    for index in range(start + 1, stop):
        position = fields.stars[index].position
        low, high = lowest(low, position), highest(high, position)
    node = fields.nodes.add()
    node.start, node.stop, node.low, node.high = start, stop, low, high


@inline
def _absorb(node: Node, position: Vec, mass: float) -> None:
    """Add a point mass, keeping the second moments about the moving centre (Welford 1962)."""
    offset, share = position - node.center, mass / (node.mass + mass)
    reduced = node.mass * share
    node.center = node.center + offset * share if node.mass > 0 else position
    node.mass += mass
    node.xx += reduced * offset.x * offset.x
    node.xy += reduced * offset.x * offset.y
    node.yy += reduced * offset.y * offset.y


@kernel
def build_tree(fields: Fields) -> None:
    """Sort `fields.stars` into `fields.nodes`, and list the groups."""
    nodes, stars = fields.nodes, fields.stars
    fields.groups.resize(0)
    _add_node(fields, 0, len(stars))
    index = 0
    while index < len(nodes):
        start, stop = nodes[index].start, nodes[index].stop
        if stop - start > LEAF:
            split, nodes[index].child = _halve(stars, nodes[index]), len(nodes)
            for first, last in ((start, split), (split, stop)):
                if last - first <= GROUP < stop - start:
                    fields.groups.append(len(nodes))
                _add_node(fields, first, last)
        index += 1

    for index in range(len(nodes) - 1, -1, -1):  # children before their parents
        node = nodes[index]
        if node.child:
            for row in range(node.child, node.child + 2):
                child = nodes[row]
                _absorb(node, child.center, child.mass)
                node.xx += child.xx
                node.xy += child.xy
                node.yy += child.yy
        else:
            for row in range(node.start, node.stop):
                _absorb(node, stars[row].position, stars[row].mass)
        sides = node.high - node.low
        farthest = length(highest(node.high - node.center, node.center - node.low))
        node.size = max(sides.x, sides.y, farthest)
