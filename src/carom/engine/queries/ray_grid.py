"""A dense copy of the grid's crowded part, made for one large batch of rays.

The grid is quick to change, but a ray must look into several of its cells for each that it
crosses. The board lists a piece in every cell that it covers, so a ray reads only the cells on its
line (Amanatides and Woo, "A Fast Voxel Traversal Algorithm for Ray Tracing", 1987).
"""

import math

from carom.engine.geometry.raycast import cast_at_circle
from carom.engine.queries.cast_shape import span_within, try_box
from carom.engine.queries.context import QueryContext, RayGrid, passes_filter
from carom.engine.state.records import NONE
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp, cross, sqrt, vmax, vmin

COARSEST = 4
"""Cells and boxes are at most this many times as wide as the boxes of the fullest tier."""
MARGIN = 1e-3
"""Of a cell, so that rounding cannot hide a piece from a ray along the edge of one."""


@inline
def _cell_at(grid: RayGrid, point: Vec) -> tuple[int, int]:
    x, y = (
        (point.x - grid.low.x) * grid.inverse_cell_size,
        (point.y - grid.low.y) * grid.inverse_cell_size,
    )
    return int(clamp(x, 0.0, grid.columns - 1.0)), int(clamp(y, 0.0, grid.rows - 1.0))


@inline
def _measure(world: State, query: QueryContext) -> bool:
    """Choose the tiers and the cells. False if the pieces are too scattered for a board."""
    grid, fullest = query.ray_grid, query.level_bounds[0]
    size, low, high, count = (
        world.broad.levels[fullest.level].max_size,
        fullest.low,
        fullest.high,
        0,
    )
    for bounds in query.level_bounds:
        tier = world.broad.levels[bounds.level]
        bounds.in_ray_grid = tier.max_size <= COARSEST * size
        if bounds.in_ray_grid:
            low, high, count = (
                vmin(low, bounds.low),
                vmax(high, bounds.high),
                count + tier.count,
            )
    span = high - low
    grid.low, grid.high = low, high
    grid.cell_size = max(size, max(sqrt(span.x * span.y / count), (span.x + span.y) / count) / 2)
    if not grid.cell_size <= COARSEST * size:
        return False
    grid.inverse_cell_size = 1 / grid.cell_size
    grid.columns, grid.rows = int(span.x / grid.cell_size) + 1, int(span.y / grid.cell_size) + 1
    return True


@kernel
def build_ray_grid(world: State, query: QueryContext) -> bool:
    """Sort the pieces that the query may see into cells, by counting."""
    if not _measure(world, query):
        return False
    grid, marks, starts = query.ray_grid, query.ray_grid.items, query.ray_grid.starts
    marks.resize(0)
    starts.resize(grid.columns * grid.rows + 1)
    for cell in range(len(starts)):
        starts[cell] = 0
    boarded, margin = 0, Vec(MARGIN, MARGIN) * grid.cell_size
    for bounds in query.level_bounds:
        boarded = max(boarded, bounds.level if bounds.in_ray_grid else 0)
    for index in range(NONE + 1, len(world.broad.proxies)):
        proxy = world.broad.proxies[index]
        if (
            not proxy.in_grid
            or proxy.level > boarded
            or not passes_filter(query, world.shapes[index])
        ):
            continue
        graph_hash, body = marks.add(), world.bodies[world.shapes[index].body]
        low, high = proxy.low, proxy.high
        graph_hash.shape, graph_hash.center, graph_hash.radius = index, body.pose.center, math.inf
        if body.is_circle:
            graph_hash.radius, corner = body.min_extent, Vec(body.min_extent, body.min_extent)
            low, high = graph_hash.center - corner, graph_hash.center + corner
        graph_hash.left, graph_hash.bottom = _cell_at(grid, low - margin)
        graph_hash.right, graph_hash.top = _cell_at(grid, high + margin)
        for row in range(graph_hash.bottom, graph_hash.top + 1):
            for column in range(graph_hash.left, graph_hash.right + 1):
                starts[row * grid.columns + column] += 1
    for cell in range(1, len(starts)):
        starts[cell] += starts[cell - 1]
    grid.entries.resize(starts[len(starts) - 1])
    for number in range(len(marks)):
        graph_hash = marks[number]
        for row in range(graph_hash.bottom, graph_hash.top + 1):
            for cell in range(
                row * grid.columns + graph_hash.left, row * grid.columns + graph_hash.right + 1
            ):
                starts[cell] -= 1
                grid.entries[starts[cell]] = number
    return True


@inline
def traverse_ray_grid(world: State, query: QueryContext) -> bool:
    """Try the pieces in the cells along a ray. False if it is from too far to tell which."""
    grid, origin, direction = query.ray_grid, query.origin, query.direction
    if query.tolerance > 0.01 * MARGIN * grid.cell_size:
        return False
    near, far = span_within(query, grid.low, grid.high)
    if near > far:
        return True
    column, row = _cell_at(grid, origin + direction * near)
    slowness, corner = query.inverse_direction, grid.low - origin
    rightwards, upwards = slowness.x > 0, slowness.y > 0
    # How far along the ray the next column and the next row begin.
    next_column = (corner.x + (column + rightwards) * grid.cell_size) * slowness.x
    next_row = (corner.y + (row + upwards) * grid.cell_size) * slowness.y
    while 0 <= column < grid.columns and 0 <= row < grid.rows:
        cell = row * grid.columns + column
        for entry in range(grid.starts[cell], grid.starts[cell + 1]):
            graph_hash = grid.items[grid.entries[entry]]
            center = graph_hash.center - origin
            if abs(cross(direction, center)) > graph_hash.radius:
                continue
            if graph_hash.radius == math.inf:
                try_box(world, query, graph_hash.shape)
            elif cast_at_circle(query.best, center, graph_hash.radius, direction, query.tolerance):
                query.shape = graph_hash.shape
        if min(next_column, next_row) > query.best.distance + query.tolerance:
            break
        if next_column < next_row:
            column += 1 if rightwards else -1
            next_column += grid.cell_size * abs(slowness.x)
        else:
            row += 1 if upwards else -1
            next_row += grid.cell_size * abs(slowness.y)
    return True
