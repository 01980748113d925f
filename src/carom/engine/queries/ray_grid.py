"""A dense copy of the hash grid's crowded part, made for one large batch of rays.

The hash grid is quick to change, but a ray must look into several of its cells for each that it
crosses. The ray grid lists a piece in every cell that it covers, so a ray reads only the cells on
its line (Amanatides and Woo, "A Fast Voxel Traversal Algorithm for Ray Tracing", 1987).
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
"""Cells and boxes are at most this many times as wide as the boxes of the fullest level."""
MARGIN = 1e-3
"""Of a cell, so that rounding cannot hide a piece from a ray along the edge of one."""


@inline
def _cell_at(grid: RayGrid, point: Vec) -> tuple[int, int]:
    x = (point.x - grid.low.x) * grid.inverse_cell_size
    y = (point.y - grid.low.y) * grid.inverse_cell_size
    return int(clamp(x, 0.0, grid.columns - 1.0)), int(clamp(y, 0.0, grid.rows - 1.0))


@inline
def _choose_cells(world: State, query: QueryContext) -> bool:
    """Choose the levels and the cells. False if the pieces are too scattered for a dense grid."""
    grid, fullest = query.ray_grid, query.level_bounds[0]
    size = world.broad.levels[fullest.level].max_size
    low = fullest.low
    high = fullest.high
    count = 0
    for bounds in query.level_bounds:
        level = world.broad.levels[bounds.level]
        bounds.in_ray_grid = level.max_size <= COARSEST * size
        if bounds.in_ray_grid:
            low, high, count = (vmin(low, bounds.low), vmax(high, bounds.high), count + level.count)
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
    if not _choose_cells(world, query):
        return False
    grid, items, starts = query.ray_grid, query.ray_grid.items, query.ray_grid.starts
    items.resize(0)
    starts.resize(grid.columns * grid.rows + 1)
    for cell in range(len(starts)):
        starts[cell] = 0
    top_level, margin = 0, Vec(MARGIN, MARGIN) * grid.cell_size
    for bounds in query.level_bounds:
        top_level = max(top_level, bounds.level if bounds.in_ray_grid else 0)
    for index in range(NONE + 1, len(world.broad.proxies)):
        proxy = world.broad.proxies[index]
        listed = proxy.in_grid and proxy.level <= top_level
        if not (listed and passes_filter(query, world.shapes[index])):
            continue
        item, body = items.add(), world.bodies[world.shapes[index].body]
        low, high = proxy.low, proxy.high
        item.shape, item.center, item.radius = index, body.pose.center, math.inf
        if body.is_circle:
            item.radius, corner = body.min_extent, Vec(body.min_extent, body.min_extent)
            low, high = item.center - corner, item.center + corner
        item.left, item.bottom = _cell_at(grid, low - margin)
        item.right, item.top = _cell_at(grid, high + margin)
        for row in range(item.bottom, item.top + 1):
            for column in range(item.left, item.right + 1):
                starts[row * grid.columns + column] += 1
    for cell in range(1, len(starts)):
        starts[cell] += starts[cell - 1]
    grid.entries.resize(starts[len(starts) - 1])
    for number in range(len(items)):
        item = items[number]
        for row in range(item.bottom, item.top + 1):
            for cell in range(row * grid.columns + item.left, row * grid.columns + item.right + 1):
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
    inverse_direction, corner = query.inverse_direction, grid.low - origin
    rightwards, upwards = inverse_direction.x > 0, inverse_direction.y > 0
    # How far along the ray the next column and the next row begin.
    next_column = (corner.x + (column + rightwards) * grid.cell_size) * inverse_direction.x
    next_row = (corner.y + (row + upwards) * grid.cell_size) * inverse_direction.y
    while 0 <= column < grid.columns and 0 <= row < grid.rows:
        cell = row * grid.columns + column
        for entry in range(grid.starts[cell], grid.starts[cell + 1]):
            item = grid.items[grid.entries[entry]]
            center = item.center - origin
            if abs(cross(direction, center)) > item.radius:
                continue
            if item.radius == math.inf:
                try_box(world, query, item.shape)
            elif cast_at_circle(query.best, center, item.radius, direction, query.tolerance):
                query.shape = item.shape
        if min(next_column, next_row) > query.best.distance + query.tolerance:
            break
        if next_column < next_row:
            column += 1 if rightwards else -1
            next_column += grid.cell_size * abs(inverse_direction.x)
        else:
            row += 1 if upwards else -1
            next_row += grid.cell_size * abs(inverse_direction.y)
    return True
