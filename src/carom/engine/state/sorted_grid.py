"""The rows of the broad phase's sorted grid, which lasts for one step at most."""

from carom.native.formula import Vec
from carom.native.record import F32, I32, Record
from carom.native.table import Scratch


class ProxyMove(Record):
    """A box that a proxy is to have."""

    low: Vec
    high: Vec
    shape: I32


class CellOfProxy(Record):
    """Where a proxy is in the sorted grid."""

    cell_origin: Vec  # the low corner of its cell, in cells
    cell: I32
    entry: I32


class GridEntry(Record):
    shape: I32
    cell: I32


class PairUpdate(Record):
    """Two shapes whose proxies may have begun or ceased to overlap."""

    a: I32
    b: I32
    surely_new: bool  # they surely did not overlap before


class SortedGrid(Record):
    inverse_cell_size: float  # cells to a unit of length
    origin: Vec  # of the float32 edges
    cells: int  # a power of two. Oversized boxes go in one more cell, after these
    row_stride: int  # from a cell to the one above it
    max_oversized: int
    stride: int  # from one kind of edge to the next
    starts: Scratch[I32]  # by cell: its first entry
    cell_of_proxy: Scratch[CellOfProxy]  # by shape
    entries: Scratch[GridEntry]  # by entry. The grid is active while this has rows
    edges: Scratch[F32]  # by entry: all left edges, then bottom, right, top; then as they were
    pair_updates: Scratch[PairUpdate]
    far_movers: Scratch[I32]  # shapes that have come too far for all their changes to be seen
