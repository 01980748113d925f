"""Finds the pairs of boxes on the sheet whose overlap has changed, a run of lanes at a time."""

from carom.collision.grid import column_of
from carom.collision.sheet import GOLDEN, is_at_home, write_box
from carom.native.bits import lowest_bit
from carom.native.formula import Vec, Vecs, spread
from carom.native.gather import positives, read_rows
from carom.native.kernel import inline, kernel
from carom.native.lanes import Lanes
from carom.native.machine import WIDTH
from carom.native.maths import highest, larger, lowest, smaller
from carom.native.prefetch import prefetch, prefetch_row
from carom.native.record import Record
from carom.state.records import Proxy
from carom.state.sheet import Sheet
from carom.state.world import State

CACHED = 20_000
"""A sheet of fewer boxes stays in the cache."""
FAR = 1e38
"""An edge beyond all others, in float32."""


class _Box(Record):
    low: Vecs
    high: Vecs


@inline
def _read(box: _Box, sheet: Sheet, place: int) -> None:
    edges, stride = sheet.edges, sheet.stride
    box.low = Vecs(spread(edges[place]), spread(edges[place + stride]))
    box.high = Vecs(spread(edges[place + 2 * stride]), spread(edges[place + 3 * stride]))


@inline
def _gaps(sheet: Sheet, box: _Box, place: int) -> Lanes:
    """How far each of a run of boxes is from one box; negative if they overlap."""
    edges, stride = sheet.edges, sheet.stride
    low = Vecs(read_rows(edges, place), read_rows(edges, place + stride))
    high = Vecs(read_rows(edges, place + 2 * stride), read_rows(edges, place + 3 * stride))
    gap = highest(low - box.high, box.low - high)
    return larger(gap.x, gap.y)


@inline
def _scan(sheet: Sheet, shape: int, now: _Box, was: _Box, past: int, start: int, stop: int) -> None:
    """Note the boxes at some places that have come to overlap a shape's box, or ceased to.

    Their old edges lie `past` after their new ones, which is zero if they have not moved.
    Rounding keeps the order of two edges or makes them equal, so only a gap of zero is in doubt.
    """
    while start < stop:
        before, after = _gaps(sheet, was, past + start), _gaps(sheet, now, start)
        stayed_apart, stayed_together = smaller(before, after), -larger(before, after)
        same = positives(larger(stayed_apart, stayed_together))
        changed = ~same & ((1 << min(stop - start, WIDTH)) - 1)
        while changed:
            lane, changed = lowest_bit(changed), changed & (changed - 1)
            change = sheet.changes.add()
            change.a, change.b = shape, sheet.entries[start + lane].shape
            change.strangers = positives(before) >> lane & 1 == 1
        start += WIDTH


@inline
def _scan_cells(
    sheet: Sheet, shape: int, now: _Box, was: _Box, past: int, start: int, end: int
) -> None:
    """Scan from a place up to the cell `end`, which may be around the ring."""
    _scan(sheet, shape, now, was, past, start, sheet.starts[min(end, sheet.cells)])
    if end > sheet.cells:
        _scan(sheet, shape, now, was, past, 0, sheet.starts[end - sheet.cells])


@kernel
def _scan_under(sheet: Sheet, shape: int, proxy: Proxy, now: _Box, was: _Box, past: int) -> None:
    """Scan the cells that a stray covers or borders on."""
    low, high = proxy.low * sheet.density, proxy.high * sheet.density
    span = high - low + Vec(4.0, 4.0)
    if not span.y * (span.x + span.y) < (1 - GOLDEN) * sheet.cells:  # its rows might overlap
        _scan(sheet, shape, now, was, past, 0, sheet.starts[sheet.cells])
        return
    x = column_of(low.x) - 1
    for y in range(column_of(low.y) - 1, column_of(high.y) + 2):
        left = (x + y * sheet.pitch) & (sheet.cells - 1)
        end = left + column_of(high.x) + 2 - x
        _scan_cells(sheet, shape, now, was, past, sheet.starts[left], end)


@kernel
def find_changes(world: State) -> None:
    """List the pairs of proxies that the moves of `open_sheet` brought together or took apart.

    To meet each pair once, a box looks only to its right and above. A stray looks at the cells
    under it and at earlier strays.
    """
    sheet, now, was = world.sheet, _Box(), _Box()
    past, starts, cells = 4 * sheet.stride, sheet.starts, sheet.cells
    sheet.changes.resize(0)
    for place in range(len(sheet.entries)):
        shape, cell = sheet.entries[place].shape, sheet.entries[place].cell
        _read(now, sheet, place)
        _read(was, sheet, past + place)
        if cell == cells:
            _scan_under(sheet, shape, world.proxies[shape], now, was, past)
            _scan(sheet, shape, now, was, past, starts[cells], place)
            continue
        above = (cell + sheet.pitch - 1) & (cells - 1)
        _scan_cells(sheet, shape, now, was, past, place + 1, cell + 2)
        _scan_cells(sheet, shape, now, was, past, starts[above], above + 3)


@kernel
def preload_sheet(world: State) -> None:
    """Fetch what `enlarge` will need for the bodies in `world.cursors`."""
    sheet = world.sheet
    for stage in range(3 if len(sheet.entries) > CACHED else 1):  # filings, then starts, then edges
        for slot in world.cursors:
            filing = sheet.filings[world.bodies[slot].first_shape]
            prefetch(filing, 1)
            for row in range(3 if stage > 0 else 0):
                left = (filing.cell + (row - 1) * sheet.pitch - 1) & (sheet.cells - 1)
                prefetch_row(sheet.starts, left)
                for edge in range(4 if stage > 1 else 0):
                    prefetch_row(sheet.edges, sheet.starts[left] + edge * sheet.stride)


@kernel
def enlarge(world: State, shape: int, low: Vec, high: Vec) -> bool:
    """Make a proxy cover a box too, and list its changes. False if the sheet has no room."""
    sheet, proxy, now, was = world.sheet, world.proxies[shape], _Box(), _Box()
    filing, low, high = sheet.filings[shape], lowest(low, proxy.low), highest(high, proxy.high)
    _read(was, sheet, filing.place)
    if filing.cell < sheet.cells and not is_at_home(sheet, filing, low, high):
        if len(sheet.entries) - sheet.starts[sheet.cells] >= sheet.most_strays:
            return False
        write_box(sheet, filing.place, Vec(FAR, FAR), Vec(-FAR, -FAR))
        filing.cell, filing.place = sheet.cells, len(sheet.entries)
        sheet.entries.add().shape = shape
    proxy.low, proxy.high = low, high
    write_box(sheet, filing.place, low, high)
    _read(now, sheet, filing.place)
    sheet.changes.resize(0)
    if filing.cell == sheet.cells:
        _scan_under(sheet, shape, proxy, now, was, 0)
    else:
        for row in range(3):
            left = (filing.cell + (row - 1) * sheet.pitch - 1) & (sheet.cells - 1)
            _scan_cells(sheet, shape, now, was, 0, sheet.starts[left], left + 3)
    _scan(sheet, shape, now, was, 0, sheet.starts[sheet.cells], len(sheet.entries))
    return True
