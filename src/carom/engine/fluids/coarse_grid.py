"""Carries pressure across the whole fluid at once, on a coarse grid.

Particles pass pressure only to their neighbours, which alone would leave deep water springy. So
each sub-step first solves for a smooth change of pressure, bilinear in patches of some 25
particles. The grid exists only where particles do, and its equations are sums over them, so it
knows nothing of walls. It only speeds up the particles' own solver, which has the last word.
"""

from carom.engine.fluids.cells import column
from carom.engine.state.fluids import CoarseNode, Fluids
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp

PATCH = 5.0
"""The side of a patch, in spacings."""
MOST_ITERATIONS, TOLERANCE = 60, 0.03
GIVE = 1e-5
"""Every node gives way this much, so that a sealed vessel has an answer too."""


@kernel
def _node_at(fluids: Fluids, x: int, y: int) -> int:
    """The row of a node, which is made if there is none. `directory` is probed linearly."""
    mask = len(fluids.node_hash) - 1
    entry = (x * 0x1_9E37_79B1 + y * 0x85EB_CA6B_C2B2_AE3) >> 20 & mask
    while fluids.node_hash[entry] >= 0:
        node = fluids.coarse_nodes[fluids.node_hash[entry]]
        if node.x == x and node.y == y:
            return fluids.node_hash[entry]
        entry = (entry + 1) & mask
    fluids.node_hash[entry] = row = len(fluids.coarse_nodes)
    node = fluids.coarse_nodes.add()
    node.x, node.y, node.east, node.north, node.cell = x, y, row, row, -1
    return row


@kernel
def _patch_at(fluids: Fluids, x: int, y: int) -> int:
    a = _node_at(fluids, x, y)
    nodes = fluids.coarse_nodes
    if nodes[a].cell < 0:
        b, c = _node_at(fluids, x + 1, y), _node_at(fluids, x, y + 1)
        d = _node_at(fluids, x + 1, y + 1)
        nodes[a].east, nodes[a].north, nodes[b].north, nodes[c].east = b, c, d, d
        nodes[a].cell = len(fluids.coarse_cells)
        cell = fluids.coarse_cells.add()
        cell.a, cell.b, cell.c, cell.d = a, b, c, d
    return nodes[a].cell


@kernel
def build_coarse_grid(fluids: Fluids) -> None:
    """Find each bead's patch, and weigh each edge by how easily the fluid along it moves."""
    nodes, side, size = fluids.coarse_nodes, PATCH * fluids.max_spacing, 64
    while size < 5 * len(fluids.sorted_particles):
        size *= 2
    fluids.node_hash.resize(size)
    for entry in range(size):
        fluids.node_hash[entry] = -1
    nodes.resize(0)
    fluids.coarse_cells.resize(0)
    last_x, last_y, found = 0, 0, -1
    for row in range(len(fluids.sorted_particles)):
        particle, constants, cell = (
            fluids.sorted_particles[row],
            fluids.constants[row],
            fluids.predicted_positions[row] / side,
        )
        x, y = column(cell.x), column(cell.y)
        if found < 0 or x != last_x or y != last_y:
            last_x, last_y, found = x, y, _patch_at(fluids, x, y)
        within = Vec(clamp(cell.x - x, 0.0, 1.0), clamp(cell.y - y, 0.0, 1.0))
        particle.coarse_cell, particle.within, patch = found, within, fluids.coarse_cells[found]
        ease = constants.volume * constants.volume * constants.inverse_mass / (side * side)
        nodes[patch.a].east_weight += ease * (1 - within.y)
        nodes[patch.c].east_weight += ease * within.y
        nodes[patch.a].north_weight += ease * (1 - within.x)
        nodes[patch.b].north_weight += ease * within.x
    for node in nodes:
        node.weight += node.east_weight + node.north_weight
        nodes[node.east].weight += node.east_weight
        nodes[node.north].weight += node.north_weight


@inline
def _deposit(node: CoarseNode, share: float, squeeze: float, leak: float) -> None:
    node.residual += share * squeeze
    node.diagonal += share * leak


@kernel
def _solve(fluids: Fluids) -> None:
    """Conjugate gradients, scaled by the diagonal."""
    nodes, error = fluids.coarse_nodes, 0.0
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
def solve_coarse(fluids: Fluids, h: float) -> None:
    """Set each particle's `push` to the smooth change of pressure that best meets the needs."""
    nodes = fluids.coarse_nodes
    for node in nodes:
        node.residual = node.push = 0.0
        node.diagonal = node.weight * (1 + GIVE) + 1e-100
    for row in range(len(fluids.sorted_particles)):
        particle, source = fluids.sorted_particles[row], fluids.source_terms[row]
        cell, x, y = fluids.coarse_cells[particle.coarse_cell], particle.within.x, particle.within.y
        squeeze, leak = source.compression_rate, source.surface_compliance
        _deposit(nodes[cell.a], (1 - x) * (1 - y), squeeze, leak)
        _deposit(nodes[cell.b], x * (1 - y), squeeze, leak)
        _deposit(nodes[cell.c], (1 - x) * y, squeeze, leak)
        _deposit(nodes[cell.d], x * y, squeeze, leak)
    _solve(fluids)
    for row in range(len(fluids.sorted_particles)):
        particle = fluids.sorted_particles[row]
        cell, x, y = fluids.coarse_cells[particle.coarse_cell], particle.within.x, particle.within.y
        low = nodes[cell.a].push * (1 - x) + nodes[cell.b].push * x
        high = nodes[cell.c].push * (1 - x) + nodes[cell.d].push * x
        fluids.velocities[row].push = (low * (1 - y) + high * y) / h
