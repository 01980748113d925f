"""The Barnes-Hut tree: each node's box is halved across its longer side, down to a leaf."""

from carom.engine.state.fields import Fields, PointMass, TreeNode
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import length, vmax, vmin
from carom.native.table import Table

LEAF_SIZE = 8
"""A node of no more point masses than this is not split: summing them is cheaper."""
GROUP_SIZE = 64
"""The point masses of a node this small share one traversal of the tree."""


@inline
def _partition(point_masses: Table[PointMass], node: TreeNode) -> int:
    """Put the point masses of one half of a node first. Returns where the other half starts."""
    size, middle = node.high - node.low, (node.low + node.high) * 0.5
    across, split, swapped = size.x > size.y, node.start, PointMass()
    for index in range(node.start, node.stop):
        point_mass = point_masses[index]
        first = point_mass.position.x < middle.x if across else point_mass.position.y < middle.y
        # Swapping every time is faster than a branch that cannot be predicted.
        swapped.position = point_mass.position
        swapped.mass = point_mass.mass
        swapped.softening_radius = point_mass.softening_radius
        swapped.body = point_mass.body
        point_masses[index] = point_masses[split]
        point_masses[split] = swapped
        split += first
    if split == node.start or split == node.stop:  # they are all at one point
        return (node.start + node.stop) // 2
    return split


@kernel
def _add_node(fields: Fields, start: int, stop: int) -> None:
    low = high = fields.point_masses[start].position
    for index in range(start + 1, stop):
        position = fields.point_masses[index].position
        low, high = vmin(low, position), vmax(high, position)
    node = fields.nodes.add()
    node.start, node.stop, node.low, node.high = start, stop, low, high


@inline
def _add_mass(node: TreeNode, position: Vec, mass: float) -> None:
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
    """Sort `fields.point_masses` into `fields.nodes`, and list the groups."""
    nodes, point_masses = fields.nodes, fields.point_masses
    fields.groups.resize(0)
    _add_node(fields, 0, len(point_masses))
    index = 0
    while index < len(nodes):
        start, stop = nodes[index].start, nodes[index].stop
        if stop - start > LEAF_SIZE:
            split, nodes[index].child = _partition(point_masses, nodes[index]), len(nodes)
            for first, last in ((start, split), (split, stop)):
                if last - first <= GROUP_SIZE < stop - start:
                    fields.groups.append(len(nodes))
                _add_node(fields, first, last)
        index += 1

    for index in range(len(nodes) - 1, -1, -1):  # children before their parents
        node = nodes[index]
        if node.child:
            for row in range(node.child, node.child + 2):
                child = nodes[row]
                _add_mass(node, child.center, child.mass)
                node.xx += child.xx
                node.xy += child.xy
                node.yy += child.yy
        else:
            for row in range(node.start, node.stop):
                _add_mass(node, point_masses[row].position, point_masses[row].mass)
        sides = node.high - node.low
        farthest = length(vmax(node.high - node.center, node.center - node.low))
        node.size = max(sides.x, sides.y, farthest)
