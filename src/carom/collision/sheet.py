"""The broad phase of a step in which much moves: all boxes, sorted by cell and tested in lanes.

Moving one box in the grid means chasing links. When many move it is cheaper to sort them all
afresh. A box is filed by its centre and may stick out of its cell by half a cell, so all that it
overlaps is in the three by three cells around it, which are three runs of places. The few boxes
that fit no cell are strays, and come last.

While the sheet is open it stands in for the grid, whose lists are out of date.
"""

from carom.collision.grid import TIERS, column_of, refile
from carom.native.bits import lowest_bit
from carom.native.formula import Vec, Vecs, spread
from carom.native.gather import positives, read_rows, write_rows
from carom.native.kernel import inline, kernel
from carom.native.lanes import Lanes
from carom.native.machine import WIDTH
from carom.native.maths import highest, larger, lowest, smaller
from carom.native.record import Record
from carom.native.table import prefetch, prefetch_row
from carom.state.records import NONE, Proxy
from carom.state.sheet import Filing, Sheet
from carom.state.world import State

OVERHANG = 0.49
"""In cells. Just under a half, so that boxes two cells apart cannot touch."""
ROOM = 1.15
"""A cell is this much wider than the boxes, so that they can move and grow in it."""
FEW_STRAYS, MOST_STRAYS = 128, 1024
"""The room for strays on a small sheet, and on a large one."""
MOST_COMPANY = 64
"""With more boxes than this in the typical box's cell, the grid's finer tiers do better."""
GOLDEN = 0.618034
"""Rows of cells start this far apart around the ring, which spreads any number of them evenly."""
CACHED = 20_000
"""A sheet of fewer boxes stays in the cache."""
FAR = 1e38
"""An edge beyond all others, in float32."""


@inline
def is_open(world: State) -> bool:
    return len(world.sheet.entries) > 0


@kernel
def close_sheet(world: State) -> None:
    if is_open(world):
        world.sheet.entries.resize(0)
        refile(world)


@inline
def _is_at_home(sheet: Sheet, filing: Filing, low: Vec, high: Vec) -> bool:
    under = filing.home - low * sheet.density
    over = high * sheet.density - filing.home - Vec(1.0, 1.0)
    overhang = highest(under, over)
    return larger(overhang.x, overhang.y) < OVERHANG


@inline
def _write(sheet: Sheet, place: int, low: Vec, high: Vec) -> None:
    edges, stride, low, high = sheet.edges, sheet.stride, low - sheet.origin, high - sheet.origin
    edges[place], edges[place + stride] = low.x, low.y
    edges[place + 2 * stride], edges[place + 3 * stride] = high.x, high.y


@inline
def _cell_size(world: State) -> float:
    """The width of the widest box, leaving out a few, or more that are far wider than most."""
    fullest = strays = 0
    for rank in world.used_tiers:
        fullest = rank if world.tiers[rank].count > world.tiers[fullest].count else fullest
    for rank in range(TIERS - 1, fullest, -1):
        strays += world.tiers[rank].count
        if 2 * strays > (world.sheet.most_strays if rank > fullest + 1 else FEW_STRAYS):
            return max(world.tiers[rank].widest, world.tiers[fullest].widest)
    return world.tiers[fullest].widest


@inline
def _swap_boxes(world: State) -> None:
    """Give the proxies their new boxes, and leave the old ones in `world.moves`."""
    for move in world.moves:
        proxy = world.proxies[move.shape]
        move.low, move.high, proxy.low, proxy.high = proxy.low, proxy.high, move.low, move.high


@kernel
def _count_cells(world: State) -> bool:
    """Find each proxy's cell and where each cell ends. False if they do not suit a sheet."""
    sheet, starts, cells = world.sheet, world.sheet.starts, 16
    while cells < len(world.proxies):
        cells *= 2
    sheet.cells, sheet.pitch = cells, int(GOLDEN * cells)
    sheet.filings.resize(len(world.proxies))
    starts.resize(cells + 1)
    for cell in range(cells + 1):
        starts[cell] = 0
    company = 0
    for index in range(len(world.proxies)):
        proxy, filing = world.proxies[index], sheet.filings[index]
        if proxy.placed:
            center = (proxy.low + proxy.high) * (0.5 * sheet.density)
            x, y = column_of(center.x), column_of(center.y)
            filing.home = Vec(x, y)
            at_home = _is_at_home(sheet, filing, proxy.low, proxy.high)
            filing.cell = cell = (x + y * sheet.pitch) & (cells - 1) if at_home else cells
            company += 2 * starts[cell]
            starts[cell] += 1
    strays, total = starts[cells], 0
    for cell in range(cells + 1):
        starts[cell] = total = total + starts[cell]
    sheet.stride = total + sheet.most_strays + WIDTH
    return strays <= sheet.most_strays and company <= MOST_COMPANY * total


@kernel
def open_sheet(world: State) -> bool:
    """Make all of `world.moves` at once, or if that is no gain, none of them."""
    sheet, starts = world.sheet, world.sheet.starts
    sheet.most_strays = min(FEW_STRAYS + len(world.proxies) // 8, MOST_STRAYS)
    sheet.density = 1 / (ROOM * _cell_size(world))
    sheet.origin = world.moves[len(world.moves) >> 1].low
    _swap_boxes(world)
    if not _count_cells(world):
        _swap_boxes(world)
        close_sheet(world)
        return False

    past = 4 * sheet.stride
    sheet.entries.resize(starts[sheet.cells])
    sheet.edges.resize(2 * past)
    for index in range(len(world.proxies) - 1, NONE, -1):
        proxy, filing = world.proxies[index], sheet.filings[index]
        if proxy.placed:
            filing.place = starts[filing.cell] = place = starts[filing.cell] - 1
            sheet.entries[place].shape, sheet.entries[place].cell = index, filing.cell
            _write(sheet, place, proxy.low, proxy.high)
    for place in range(0, past, WIDTH):
        write_rows(sheet.edges, past + place, read_rows(sheet.edges, place))
    sheet.leavers.resize(0)
    for move in world.moves:
        filing = sheet.filings[move.shape]
        _write(sheet, past + filing.place, move.low, move.high)
        if filing.cell == sheet.cells or not _is_at_home(sheet, filing, move.low, move.high):
            sheet.leavers.append(move.shape)
    return True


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
    """Note the boxes whose overlap with `now` is not as it was with `was`, as they were at `past`.

    Rounding keeps the order of two edges or makes them equal, so only a gap of zero is in doubt.
    """
    while start < stop:
        before, after = _gaps(sheet, was, past + start), _gaps(sheet, now, start)
        same = positives(larger(smaller(before, after), -larger(before, after)))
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

    To meet each pair once, a box looks only to its right and above, and a stray only at
    the cells and at earlier strays.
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
    """Fetch what `enlarge` will need for the bodies in `world.cursors`, if the sheet is large."""
    sheet = world.sheet
    for stage in range(3 if len(sheet.entries) > CACHED else 1):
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
    if filing.cell < sheet.cells and not _is_at_home(sheet, filing, low, high):
        if len(sheet.entries) - sheet.starts[sheet.cells] >= sheet.most_strays:
            return False
        _write(sheet, filing.place, Vec(FAR, FAR), Vec(-FAR, -FAR))
        filing.cell, filing.place = sheet.cells, len(sheet.entries)
        sheet.entries.add().shape = shape
    proxy.low, proxy.high = low, high
    _write(sheet, filing.place, low, high)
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
