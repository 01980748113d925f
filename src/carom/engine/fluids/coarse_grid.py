"""A coarse-grid correction, which carries pressure across the whole fluid at once.

Particles pass pressure only to their neighbours, which alone would leave deep water springy. So
each sub-step first solves for a smooth change of pressure, bilinear in cells of some 25
particles. The grid exists only where particles do, and its equations are sums over them, so it
knows nothing of walls. It only speeds up the Jacobi iterations that follow it.
"""

from carom.engine.fluids.cells import column
from carom.engine.state.fluids import CoarseNode, Fluids
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp

CELL_SIZE = 5.0
"""The side of a coarse cell, in spacings."""
MAX_ITERATIONS, TOLERANCE = 60, 0.03
"""The solve may be rough, as the Jacobi iterations correct what it leaves."""
REGULARIZATION = 1e-5
"""Added to the diagonal, so that the system of a sealed vessel is not singular."""


@kernel
def _node_at(fluids: Fluids, x: int, y: int) -> int:
    """The row of a node, which is made if there is none. `node_hash` is probed linearly."""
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
def _cell_at(fluids: Fluids, x: int, y: int) -> int:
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
    """Find each particle's cell, and weight each edge by the inverse mass of the fluid on it."""
    nodes, side, size = fluids.coarse_nodes, CELL_SIZE * fluids.max_spacing, 64
    while size < 5 * len(fluids.sorted_particles):
        size *= 2
    fluids.node_hash.resize(size)
    for entry in range(size):
        fluids.node_hash[entry] = -1
    nodes.resize(0)
    fluids.coarse_cells.resize(0)
    last_x, last_y, found = 0, 0, -1
    for row in range(len(fluids.sorted_particles)):
        particle = fluids.sorted_particles[row]
        constants = fluids.constants[row]
        scaled = fluids.predicted_positions[row] / side
        x, y = column(scaled.x), column(scaled.y)
        if found < 0 or x != last_x or y != last_y:
            last_x, last_y, found = x, y, _cell_at(fluids, x, y)
        within = Vec(clamp(scaled.x - x, 0.0, 1.0), clamp(scaled.y - y, 0.0, 1.0))
        particle.coarse_cell, particle.cell_offset, cell = found, within, fluids.coarse_cells[found]
        weight = constants.volume * constants.volume * constants.inverse_mass / (side * side)
        nodes[cell.a].east_weight += weight * (1 - within.y)
        nodes[cell.c].east_weight += weight * within.y
        nodes[cell.a].north_weight += weight * (1 - within.x)
        nodes[cell.b].north_weight += weight * within.x
    for node in nodes:
        node.weight += node.east_weight + node.north_weight
        nodes[node.east].weight += node.east_weight
        nodes[node.north].weight += node.north_weight


@inline
def _deposit(node: CoarseNode, share: float, compression: float, compliance: float) -> None:
    node.residual += share * compression
    node.diagonal += share * compliance


@kernel
def _solve(fluids: Fluids) -> None:
    """Conjugate gradients, with the diagonal as preconditioner."""
    nodes, error = fluids.coarse_nodes, 0.0
    for node in nodes:
        node.direction = node.residual / node.diagonal
        node.product = node.residual
        error += node.residual * node.direction
    enough = error * TOLERANCE * TOLERANCE
    for _ in range(MAX_ITERATIONS):
        if not error > enough:
            break
        for node in nodes:
            east, north, direction = nodes[node.east], nodes[node.north], node.direction
            node.product -= node.east_weight * east.direction + node.north_weight * north.direction
            east.product -= node.east_weight * direction
            north.product -= node.north_weight * direction
        curvature = 0.0
        for node in nodes:
            curvature += node.direction * node.product
        step, last_error, error = error / curvature, error, 0.0
        for node in nodes:
            node.delta_pressure += step * node.direction
            node.residual -= step * node.product
            error += node.residual * node.residual / node.diagonal
        for node in nodes:
            node.direction = node.residual / node.diagonal + node.direction * (error / last_error)
            node.product = node.direction * node.diagonal


@kernel
def solve_coarse(fluids: Fluids, h: float) -> None:
    """Set each particle's `delta_pressure` to the smooth change that best stops compression."""
    nodes = fluids.coarse_nodes
    for node in nodes:
        node.residual = node.delta_pressure = 0.0
        node.diagonal = node.weight * (1 + REGULARIZATION) + 1e-100
    for row in range(len(fluids.sorted_particles)):
        particle, source = fluids.sorted_particles[row], fluids.source_terms[row]
        cell = fluids.coarse_cells[particle.coarse_cell]
        x = particle.cell_offset.x
        y = particle.cell_offset.y
        compression, compliance = source.compression_rate, source.surface_compliance
        _deposit(nodes[cell.a], (1 - x) * (1 - y), compression, compliance)
        _deposit(nodes[cell.b], x * (1 - y), compression, compliance)
        _deposit(nodes[cell.c], (1 - x) * y, compression, compliance)
        _deposit(nodes[cell.d], x * y, compression, compliance)
    _solve(fluids)
    for row in range(len(fluids.sorted_particles)):
        particle = fluids.sorted_particles[row]
        cell = fluids.coarse_cells[particle.coarse_cell]
        x = particle.cell_offset.x
        y = particle.cell_offset.y
        low = nodes[cell.a].delta_pressure * (1 - x) + nodes[cell.b].delta_pressure * x
        high = nodes[cell.c].delta_pressure * (1 - x) + nodes[cell.d].delta_pressure * x
        fluids.velocities[row].delta_pressure = (low * (1 - y) + high * y) / h
