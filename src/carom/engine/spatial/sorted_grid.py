"""The broad phase of a step in which much moves: all boxes, sorted by cell and tested in lanes.

Moving one box in the grid means chasing links. When many move it is cheaper to sort them all
afresh. A box is binned by its centre and may stick out of its cell by half a cell, so all that it
overlaps is in the three by three cells around it, which are three runs of entries. The few boxes
that fit no cell are oversized, and come last.

While it is active it stands in for the hash grid, whose lists are out of date.
"""

from carom.engine.spatial.hash_grid import GRID_LEVELS, column_of
from carom.engine.state.records import NONE
from carom.engine.state.sorted_grid import CellOfProxy, SortedGrid
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.gather import read_rows, write_rows
from carom.native.kernel import inline, kernel
from carom.native.machine import WIDTH
from carom.native.maths import maximum, vmax

OVERHANG = 0.49
"""In cells. Just under a half, so that boxes two cells apart cannot touch."""
CELL_MARGIN = 1.15
"""A cell is this much wider than the boxes, so that they can move and grow in it."""
MIN_OVERSIZED, MAX_OVERSIZED = 128, 1024
"""The room for oversized boxes in a small grid, and in a large one."""
MAX_OCCUPANCY = 64
"""With more boxes than this in the typical box's cell, the grid's finer levels do better."""
MIN_CELLS = 64
"""On a smaller ring, a cell could be both above and below another."""
GOLDEN = 0.618034
"""Rows of cells start this far apart around the ring, which spreads any number of them evenly."""


@inline
def fits_cell(grid: SortedGrid, location: CellOfProxy, low: Vec, high: Vec) -> bool:
    under = location.cell_origin - low * grid.inverse_cell_size
    over = high * grid.inverse_cell_size - location.cell_origin - Vec(1.0, 1.0)
    overhang = vmax(under, over)
    return maximum(overhang.x, overhang.y) < OVERHANG


@inline
def write_box(grid: SortedGrid, entry: int, low: Vec, high: Vec) -> None:
    edges, stride, low, high = grid.edges, grid.stride, low - grid.origin, high - grid.origin
    edges[entry], edges[entry + stride] = low.x, low.y
    edges[entry + 2 * stride], edges[entry + 3 * stride] = high.x, high.y


@inline
def _cell_size(world: State) -> float:
    """The width of the widest box, leaving out a few, or more that are far wider than most."""
    broad = world.broad
    fullest = oversized = 0
    for level_index in broad.used_levels:
        fullest = (
            level_index
            if broad.levels[level_index].count > broad.levels[fullest].count
            else fullest
        )
    for level_index in range(GRID_LEVELS - 1, fullest, -1):
        oversized += broad.levels[level_index].count
        if 2 * oversized > (
            broad.sorted_grid.max_oversized if level_index > fullest + 1 else MIN_OVERSIZED
        ):
            return max(broad.levels[level_index].max_size, broad.levels[fullest].max_size)
    return broad.levels[fullest].max_size


@inline
def _swap_boxes(world: State) -> None:
    """Give the proxies their new boxes, and leave the old ones in `world.broad.move_buffer`."""
    for move in world.broad.move_buffer:
        proxy = world.broad.proxies[move.shape]
        move.low, move.high, proxy.low, proxy.high = proxy.low, proxy.high, move.low, move.high


@kernel
def _count_cells(world: State) -> bool:
    """Find each proxy's cell and where each cell ends. False if they do not suit a sorted grid."""
    broad = world.broad
    grid, starts, cells = broad.sorted_grid, broad.sorted_grid.starts, MIN_CELLS
    while cells < len(broad.proxies):
        cells *= 2
    grid.cells, grid.row_stride = cells, int(GOLDEN * cells)
    grid.cell_of_proxy.resize(len(broad.proxies))
    starts.resize(cells + 1)
    for cell in range(cells + 1):
        starts[cell] = 0
    occupancy = 0
    for index in range(len(broad.proxies)):
        proxy, location = broad.proxies[index], grid.cell_of_proxy[index]
        if proxy.in_grid:
            center = (proxy.low + proxy.high) * (0.5 * grid.inverse_cell_size)
            x, y = column_of(center.x), column_of(center.y)
            location.cell_origin = Vec(x, y)
            fits = fits_cell(grid, location, proxy.low, proxy.high)
            location.cell = cell = (x + y * grid.row_stride) & (cells - 1) if fits else cells
            occupancy += 2 * starts[cell]  # each box counts the others of its cell
            starts[cell] += 1
    oversized, total = starts[cells], 0
    for cell in range(cells + 1):
        starts[cell] = total = total + starts[cell]
    grid.stride = ((total + grid.max_oversized) // WIDTH + 2) * WIDTH  # lanes read past the last
    return oversized <= grid.max_oversized and occupancy <= MAX_OCCUPANCY * total


@kernel
def build_sorted_grid(world: State) -> bool:
    """Make all of `world.broad.move_buffer` at once, or if that is no gain, none of them."""
    broad = world.broad
    grid, starts = broad.sorted_grid, broad.sorted_grid.starts
    grid.max_oversized = min(MIN_OVERSIZED + len(broad.proxies) // 8, MAX_OVERSIZED)
    grid.inverse_cell_size = 1 / (CELL_MARGIN * _cell_size(world))
    grid.origin = broad.move_buffer[len(broad.move_buffer) >> 1].low
    _swap_boxes(world)
    if not _count_cells(world):
        _swap_boxes(world)
        return False

    past = 4 * grid.stride  # where the edges are kept as they were before the moves
    grid.entries.resize(starts[grid.cells])
    grid.edges.resize(2 * past)
    for index in range(len(broad.proxies) - 1, NONE, -1):
        proxy, location = broad.proxies[index], grid.cell_of_proxy[index]
        if proxy.in_grid:
            location.entry = starts[location.cell] = entry = starts[location.cell] - 1
            grid.entries[entry].shape, grid.entries[entry].cell = index, location.cell
            write_box(grid, entry, proxy.low, proxy.high)
    for entry in range(0, past, WIDTH):
        write_rows(grid.edges, past + entry, read_rows(grid.edges, entry))
    grid.far_movers.resize(0)
    for move in broad.move_buffer:
        location = grid.cell_of_proxy[move.shape]
        write_box(grid, past + location.entry, move.low, move.high)
        if location.cell == grid.cells or not fits_cell(grid, location, move.low, move.high):
            grid.far_movers.append(move.shape)
    return True
