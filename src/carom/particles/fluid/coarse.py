"""Carries pressure across the whole fluid at once, on a coarse grid.

Particles pass pressure only to their neighbours, which alone would leave deep water springy. So
each sub-step first solves for a smooth change of pressure, bilinear in patches of some 25
particles. The grid exists only where particles do, and its equations are sums over them, so it
knows nothing of walls. It only speeds up the particles' own solver, which has the last word.
"""

from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp
from carom.particles.fluid.cells import column
from carom.state.fluids import Fluids, Node

PATCH = 5.0
"""The side of a patch, in spacings."""
MOST_ITERATIONS, TOLERANCE = 60, 0.03
GIVE = 1e-5
"""Every node gives way this much, so that a sealed vessel has an answer too."""


@kernel
def _node_at(fluids: Fluids, x: int, y: int) -> int:
    """The row of a node, which is made if there is none. `directory` is probed linearly."""
    mask = len(fluids.directory) - 1
    entry = (x * 0x1_9E37_79B1 + y * 0x85EB_CA6B_C2B2_AE3) >> 20 & mask
    while fluids.directory[entry] >= 0:
        node = fluids.nodes[fluids.directory[entry]]
        if node.x == x and node.y == y:
            return fluids.directory[entry]
        entry = (entry + 1) & mask
    fluids.directory[entry] = row = len(fluids.nodes)
    node = fluids.nodes.add()
    node.x, node.y, node.east, node.north, node.patch = x, y, row, row, -1
    return row


@kernel
def _patch_at(fluids: Fluids, x: int, y: int) -> int:
    a = _node_at(fluids, x, y)
    nodes = fluids.nodes
    if nodes[a].patch < 0:
        b, c = _node_at(fluids, x + 1, y), _node_at(fluids, x, y + 1)
        d = _node_at(fluids, x + 1, y + 1)
        nodes[a].east, nodes[a].north, nodes[b].north, nodes[c].east = b, c, d, d
        nodes[a].patch = len(fluids.patches)
        patch = fluids.patches.add()
        patch.a, patch.b, patch.c, patch.d = a, b, c, d
    return nodes[a].patch


@kernel
def lay_grid(fluids: Fluids) -> None:
    """Find each bead's patch, and weigh each edge by how easily the fluid along it moves."""
    nodes, side, size = fluids.nodes, PATCH * fluids.widest, 64
    while size < 5 * len(fluids.beads):
        size *= 2
    fluids.directory.resize(size)
    for entry in range(size):
        fluids.directory[entry] = -1
    nodes.resize(0)
    fluids.patches.resize(0)
    last_x, last_y, found = 0, 0, -1
    for row in range(len(fluids.beads)):
        bead, trait, cell = fluids.beads[row], fluids.traits[row], fluids.guesses[row] / side
        x, y = column(cell.x), column(cell.y)
        if found < 0 or x != last_x or y != last_y:
            last_x, last_y, found = x, y, _patch_at(fluids, x, y)
        within = Vec(clamp(cell.x - x, 0.0, 1.0), clamp(cell.y - y, 0.0, 1.0))
        bead.patch, bead.within, patch = found, within, fluids.patches[found]
        ease = trait.volume * trait.volume * trait.inverse_mass / (side * side)
        nodes[patch.a].east_weight += ease * (1 - within.y)
        nodes[patch.c].east_weight += ease * within.y
        nodes[patch.a].north_weight += ease * (1 - within.x)
        nodes[patch.b].north_weight += ease * within.x
    for node in nodes:
        node.weight += node.east_weight + node.north_weight
        nodes[node.east].weight += node.east_weight
        nodes[node.north].weight += node.north_weight


@inline
def _deposit(node: Node, share: float, squeeze: float, leak: float) -> None:
    node.residual += share * squeeze
    node.diagonal += share * leak


@kernel
def _solve(fluids: Fluids) -> None:
    """Conjugate gradients, scaled by the diagonal."""
    nodes, error = fluids.nodes, 0.0
    for node in nodes:
        node.direction = node.residual / node.diagonal
        node.response = node.residual
        error += node.residual * node.direction
    enough = error * TOLERANCE * TOLERANCE
    for _ in range(MOST_ITERATIONS):
        if not error > enough:
            break
        for node in nodes:
            east, north, direction = nodes[node.east], nodes[node.north], node.direction
            node.response -= node.east_weight * east.direction + node.north_weight * north.direction
            east.response -= node.east_weight * direction
            north.response -= node.north_weight * direction
        curvature = 0.0
        for node in nodes:
            curvature += node.direction * node.response
        step, earlier, error = error / curvature, error, 0.0
        for node in nodes:
            node.push += step * node.direction
            node.residual -= step * node.response
            error += node.residual * node.residual / node.diagonal
        for node in nodes:
            node.direction = node.residual / node.diagonal + node.direction * (error / earlier)
            node.response = node.direction * node.diagonal


@kernel
def spread_pressure(fluids: Fluids, h: float) -> None:
    """Set each particle's `push` to the smooth change of pressure that best meets the needs."""
    nodes = fluids.nodes
    for node in nodes:
        node.residual = node.push = 0.0
        node.diagonal = node.weight * (1 + GIVE) + 1e-100
    for row in range(len(fluids.beads)):
        bead, need = fluids.beads[row], fluids.needs[row]
        patch, x, y = fluids.patches[bead.patch], bead.within.x, bead.within.y
        squeeze, leak = need.squeeze, need.leak
        _deposit(nodes[patch.a], (1 - x) * (1 - y), squeeze, leak)
        _deposit(nodes[patch.b], x * (1 - y), squeeze, leak)
        _deposit(nodes[patch.c], (1 - x) * y, squeeze, leak)
        _deposit(nodes[patch.d], x * y, squeeze, leak)
    _solve(fluids)
    for row in range(len(fluids.beads)):
        bead = fluids.beads[row]
        patch, x, y = fluids.patches[bead.patch], bead.within.x, bead.within.y
        low = nodes[patch.a].push * (1 - x) + nodes[patch.b].push * x
        high = nodes[patch.c].push * (1 - x) + nodes[patch.d].push * x
        fluids.motions[row].push = (low * (1 - y) + high * y) / h
