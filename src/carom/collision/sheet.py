"""The broad phase of a step in which much moves: all boxes, sorted by cell and tested in lanes.

Moving one box in the grid means chasing links. When many move it is cheaper to sort them all
afresh. A box is filed by its centre and may stick out of its cell by half a cell, so all that it
overlaps is in the three by three cells around it, which are three runs of places. The few boxes
that fit no cell are strays, and come last.

While the sheet is open it stands in for the grid, whose lists are out of date.
"""

from carom.collision.grid import TIERS, column_of, refile
from carom.native.formula import Vec
from carom.native.gather import read_rows, write_rows
from carom.native.kernel import inline, kernel
from carom.native.machine import WIDTH
from carom.native.maths import highest, larger
from carom.state.records import NONE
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
FEWEST_CELLS = 64
"""On a smaller ring, a cell could be both above and below another."""
GOLDEN = 0.618034
"""Rows of cells start this far apart around the ring, which spreads any number of them evenly."""


@inline
def is_open(world: State) -> bool:
    return len(world.sheet.entries) > 0


@kernel
def close_sheet(world: State) -> None:
    if is_open(world):
        world.sheet.entries.resize(0)
        refile(world)


@inline
def is_at_home(sheet: Sheet, filing: Filing, low: Vec, high: Vec) -> bool:
    under = filing.home - low * sheet.density
    over = high * sheet.density - filing.home - Vec(1.0, 1.0)
    overhang = highest(under, over)
    return larger(overhang.x, overhang.y) < OVERHANG


@inline
def write_box(sheet: Sheet, place: int, low: Vec, high: Vec) -> None:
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
    sheet, starts, cells = world.sheet, world.sheet.starts, FEWEST_CELLS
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
            at_home = is_at_home(sheet, filing, proxy.low, proxy.high)
            filing.cell = cell = (x + y * sheet.pitch) & (cells - 1) if at_home else cells
            company += 2 * starts[cell]  # each box has the others of its cell for company
            starts[cell] += 1
    strays, total = starts[cells], 0
    for cell in range(cells + 1):
        starts[cell] = total = total + starts[cell]
    sheet.stride = ((total + sheet.most_strays) // WIDTH + 2) * WIDTH  # lanes read past the last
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
        return False

    past = 4 * sheet.stride  # where the edges are kept as they were before the moves
    sheet.entries.resize(starts[sheet.cells])
    sheet.edges.resize(2 * past)
    for index in range(len(world.proxies) - 1, NONE, -1):
        proxy, filing = world.proxies[index], sheet.filings[index]
        if proxy.placed:
            filing.place = starts[filing.cell] = place = starts[filing.cell] - 1
            sheet.entries[place].shape, sheet.entries[place].cell = index, filing.cell
            write_box(sheet, place, proxy.low, proxy.high)
    for place in range(0, past, WIDTH):
        write_rows(sheet.edges, past + place, read_rows(sheet.edges, place))
    sheet.leavers.resize(0)
    for move in world.moves:
        filing = sheet.filings[move.shape]
        write_box(sheet, past + filing.place, move.low, move.high)
        if filing.cell == sheet.cells or not is_at_home(sheet, filing, move.low, move.high):
            sheet.leavers.append(move.shape)
    return True
