"""The rows of the broad phase's sheet, which lasts for one step at most."""

from carom.native.formula import Vec
from carom.native.record import F4, I4, Record
from carom.native.table import Scratch


class Move(Record):
    """A box that a proxy is to have."""

    low: Vec
    high: Vec
    shape: I4


class Filing(Record):
    """Where a proxy is on the sheet."""

    home: Vec  # the low corner of its cell, in cells
    cell: I4
    place: I4


class Filed(Record):
    shape: I4
    cell: I4


class Change(Record):
    """Two shapes whose proxies may have begun or ceased to overlap."""

    a: I4
    b: I4
    strangers: bool  # they surely did not overlap before


class Sheet(Record):
    density: float  # cells to a unit of length
    origin: Vec  # of the float32 edges
    cells: int  # a power of two. Strays are filed in one more cell, after these
    pitch: int  # from a cell to the one above it
    most_strays: int
    stride: int  # from one kind of edge to the next
    starts: Scratch[I4]  # by cell: its first place
    filings: Scratch[Filing]  # by shape
    entries: Scratch[Filed]  # by place. The sheet is open while this has rows
    edges: Scratch[F4]  # by place: all left edges, then bottom, right, top; then as they were
    changes: Scratch[Change]
    leavers: Scratch[I4]  # shapes that have come too far for all their changes to be seen
