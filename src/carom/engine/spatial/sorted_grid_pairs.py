"""Finds the pairs of boxes in the sorted grid whose overlap has changed, in SIMD lanes."""

from carom.engine.spatial.hash_grid import column_of
from carom.engine.spatial.sorted_grid import GOLDEN, fits_cell, write_box
from carom.engine.state.records import Proxy
from carom.engine.state.sorted_grid import SortedGrid
from carom.engine.state.world import State
from carom.native.bits import lowest_bit
from carom.native.formula import Vec, VecW, splat
from carom.native.gather import positive_mask, read_rows
from carom.native.kernel import inline, kernel
from carom.native.lanes import Lanes
from carom.native.machine import WIDTH
from carom.native.maths import maximum, minimum, vmax, vmin
from carom.native.prefetch import prefetch, prefetch_row
from carom.native.record import Record

CACHED = 20_000
"""A sorted grid of fewer boxes stays in the cache."""
FAR = 1e38
"""An edge beyond all others, in float32."""


class _Box(Record):
    low: VecW
    high: VecW


@inline
def _read(box: _Box, grid: SortedGrid, entry: int) -> None:
    edges, stride = grid.edges, grid.stride
    box.low = VecW(splat(edges[entry]), splat(edges[entry + stride]))
    box.high = VecW(splat(edges[entry + 2 * stride]), splat(edges[entry + 3 * stride]))


@inline
def _gaps(grid: SortedGrid, box: _Box, entry: int) -> Lanes:
    """How far each of a run of boxes is from one box; negative if they overlap."""
    edges, stride = grid.edges, grid.stride
    low = VecW(read_rows(edges, entry), read_rows(edges, entry + stride))
    high = VecW(read_rows(edges, entry + 2 * stride), read_rows(edges, entry + 3 * stride))
    gap = vmax(low - box.high, box.low - high)
    return maximum(gap.x, gap.y)


@inline
def _scan(
    grid: SortedGrid, shape: int, now: _Box, was: _Box, past: int, start: int, stop: int
) -> None:
    """Note the boxes at some entries that have come to overlap a shape's box, or ceased to.

    Their old edges lie `past` after their new ones, which is zero if they have not moved.
    Rounding keeps the order of two edges or makes them equal, so only a gap of zero is in doubt.
    """
    while start < stop:
        before, after = _gaps(grid, was, past + start), _gaps(grid, now, start)
        stayed_apart, stayed_together = minimum(before, after), -maximum(before, after)
        same = positive_mask(maximum(stayed_apart, stayed_together))
        changed = ~same & ((1 << min(stop - start, WIDTH)) - 1)
        while changed:
            lane, changed = lowest_bit(changed), changed & (changed - 1)
            change = grid.pair_updates.add()
            change.a, change.b = shape, grid.entries[start + lane].shape
            change.surely_new = positive_mask(before) >> lane & 1 == 1
        start += WIDTH


@inline
def _scan_cells(
    grid: SortedGrid, shape: int, now: _Box, was: _Box, past: int, start: int, end: int
) -> None:
    """Scan from an entry up to the cell `end`, which may be around the ring."""
    _scan(grid, shape, now, was, past, start, grid.starts[min(end, grid.cells)])
    if end > grid.cells:
        _scan(grid, shape, now, was, past, 0, grid.starts[end - grid.cells])


@kernel
def _scan_under(
    grid: SortedGrid, shape: int, proxy: Proxy, now: _Box, was: _Box, past: int
) -> None:
    """Scan the cells that an oversized box covers or borders on."""
    low, high = proxy.low * grid.inverse_cell_size, proxy.high * grid.inverse_cell_size
    span = high - low + Vec(4.0, 4.0)
    if not span.y * (span.x + span.y) < (1 - GOLDEN) * grid.cells:  # its rows might overlap
        _scan(grid, shape, now, was, past, 0, grid.starts[grid.cells])
        return
    x = column_of(low.x) - 1
    for y in range(column_of(low.y) - 1, column_of(high.y) + 2):
        left = (x + y * grid.row_stride) & (grid.cells - 1)
        end = left + column_of(high.x) + 2 - x
        _scan_cells(grid, shape, now, was, past, grid.starts[left], end)


@kernel
def find_pair_updates(world: State) -> None:
    """List the pairs of proxies that `build_sorted_grid` brought together or took apart.

    To meet each pair once, a box looks only to its right and above. An oversized one looks at the
    cells under it and at earlier oversized ones.
    """
    grid, now, was = world.broad.sorted_grid, _Box(), _Box()
    past, starts, cells = 4 * grid.stride, grid.starts, grid.cells
    grid.pair_updates.resize(0)
    for entry in range(len(grid.entries)):
        shape, cell = grid.entries[entry].shape, grid.entries[entry].cell
        _read(now, grid, entry)
        _read(was, grid, past + entry)
        if cell == cells:
            _scan_under(grid, shape, world.broad.proxies[shape], now, was, past)
            _scan(grid, shape, now, was, past, starts[cells], entry)
            continue
        above = (cell + grid.row_stride - 1) & (cells - 1)
        _scan_cells(grid, shape, now, was, past, entry + 1, cell + 2)
        _scan_cells(grid, shape, now, was, past, starts[above], above + 3)


@kernel
def prefetch_sorted_grid(world: State) -> None:
    """Fetch what `enlarge` will need for the bodies in `world.broad.prefetch_queue`."""
    grid = world.broad.sorted_grid
    for stage in range(3 if len(grid.entries) > CACHED else 1):  # cells, then starts, then edges
        for slot in world.broad.prefetch_queue:
            location = grid.cell_of_proxy[world.bodies[slot].first_shape]
            prefetch(location, 1)
            for row in range(3 if stage > 0 else 0):
                left = (location.cell + (row - 1) * grid.row_stride - 1) & (grid.cells - 1)
                prefetch_row(grid.starts, left)
                for edge in range(4 if stage > 1 else 0):
                    prefetch_row(grid.edges, grid.starts[left] + edge * grid.stride)


@kernel
def enlarge(world: State, shape: int, low: Vec, high: Vec) -> bool:
    """Make a proxy cover a box too, and list its changes. False if the sorted grid has no room."""
    grid, proxy, now, was = world.broad.sorted_grid, world.broad.proxies[shape], _Box(), _Box()
    location, low, high = grid.cell_of_proxy[shape], vmin(low, proxy.low), vmax(high, proxy.high)
    _read(was, grid, location.entry)
    if location.cell < grid.cells and not fits_cell(grid, location, low, high):
        if len(grid.entries) - grid.starts[grid.cells] >= grid.max_oversized:
            return False
        write_box(grid, location.entry, Vec(FAR, FAR), Vec(-FAR, -FAR))
        location.cell, location.entry = grid.cells, len(grid.entries)
        grid.entries.add().shape = shape
    proxy.low, proxy.high = low, high
    write_box(grid, location.entry, low, high)
    _read(now, grid, location.entry)
    grid.pair_updates.resize(0)
    if location.cell == grid.cells:
        _scan_under(grid, shape, proxy, now, was, 0)
    else:
        for row in range(3):
            left = (location.cell + (row - 1) * grid.row_stride - 1) & (grid.cells - 1)
            _scan_cells(grid, shape, now, was, 0, grid.starts[left], left + 3)
    _scan(grid, shape, now, was, 0, grid.starts[grid.cells], len(grid.entries))
    return True
