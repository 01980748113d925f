"""The potential energy of mutual gravity, by a dual-tree walk (Dehnen 2002).

Two nodes that are far apart count as one pair, so the work grows only as the number of bodies does.
"""

from carom.engine.forces.barnes_hut import build_tree
from carom.engine.forces.n_body import MAX_DIRECT_SUM, MIN_SQUARED, list_point_masses
from carom.engine.state.fields import Fields, TreeNode
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel, optional_kernel
from carom.native.maths import dot, sqrt


@kernel
def _between_leaves(fields: Fields, a: TreeNode, b: TreeNode, softening: float) -> float:
    """The sum of m₁m₂/r over their pairs of point masses."""
    total = 0.0
    for first in range(a.start, a.stop):
        one = fields.point_masses[first]
        for second in range(first + 1 if a.start == b.start else b.start, b.stop):
            other = fields.point_masses[second]
            offset = other.position - one.position
            squared = dot(offset, offset) + softening * softening
            radius = float(max(one.softening_radius, other.softening_radius))
            floor = max(squared, radius * radius + MIN_SQUARED)
            # Within that radius the pull falls to zero as it does inside a uniform ball.
            total += one.mass * other.mass * (1.5 - 0.5 * squared / floor) / sqrt(floor)
    return total


@inline
def _quadrupole(node: TreeNode, offset: Vec, squared: float) -> float:
    """What a node's spread adds to its mass, as seen from `offset`."""
    along = node.xx * offset.x**2 + 2 * node.xy * offset.x * offset.y + node.yy * offset.y**2
    return (1.5 * along / squared - 0.5 * (node.xx + node.yy)) / squared


@inline
def _push(fields: Fields, first: int, second: int) -> None:
    fields.pending.append(first)
    fields.pending.append(second)


@optional_kernel
def binding_energy(world: State, row: int) -> float:
    """The work that it would take to part all dynamic bodies against one `MutualGravity`."""
    fields, gravity = world.fields, world.fields.rows[row]
    list_point_masses(world, gravity, 0.0)
    if len(fields.point_masses) == 0:
        return 0.0
    build_tree(fields)
    theta = gravity.theta if len(fields.point_masses) > MAX_DIRECT_SUM else 0.0
    total = 0.0
    fields.pending.resize(0)
    _push(fields, 0, 0)
    while len(fields.pending):
        second, first = fields.pending.pop(), fields.pending.pop()
        a, b = fields.nodes[first], fields.nodes[second]
        offset = b.center - a.center
        if (a.size + b.size) ** 2 < theta * theta * dot(offset, offset):
            squared = dot(offset, offset) + gravity.softening**2
            spread = b.mass * _quadrupole(a, offset, squared)
            spread += a.mass * _quadrupole(b, offset, squared)
            total += (a.mass * b.mass + spread) / sqrt(squared)
        elif a.child == 0 and b.child == 0:
            total += _between_leaves(fields, a, b, gravity.softening)
        elif first == second:
            _push(fields, a.child, a.child)
            _push(fields, a.child, a.child + 1)
            _push(fields, a.child + 1, a.child + 1)
        elif a.child and (b.child == 0 or a.size > b.size):
            _push(fields, a.child, second)
            _push(fields, a.child + 1, second)
        else:
            _push(fields, first, b.child)
            _push(fields, first, b.child + 1)
    return total * gravity.strength
