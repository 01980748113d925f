"""`Table`: a growing array of records or numbers, which lives inside a record.

Growing moves the rows, so a kernel must not keep a row across `add`, `append` or `resize` of
that row's table. Indices are checked only under NUMBA_BOUNDSCHECK=1.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

from carom.native.record import Storage, storage_of

# `heap` is the block that a kernel allocated, or zero while Python owns the rows.
HEADER = np.dtype([("rows", "i8"), ("count", "i8"), ("capacity", "i8"), ("heap", "i8")])
ALIGNMENT = 64
HUGE_PAGE = 2**21
"""Large tables ask for huge pages: jumping about in small ones is much slower."""

Row = TypeVar("Row")


class Table(Generic[Row]):
    """The type of a table field."""

    @staticmethod
    def storage(row: Any) -> Storage:
        return Storage(HEADER, Table, 8, storage_of(row))

    if TYPE_CHECKING:

        def __len__(self) -> int: ...
        def __getitem__(self, index: int) -> Row: ...
        def __setitem__(self, index: int, value: Row) -> None: ...
        def __iter__(self) -> Iterator[Row]:
            """As with a list, rows appended meanwhile are visited too."""

        def append(self, value: Row) -> None: ...
        def append_if(self, value: Row, wanted: bool) -> None:
            """Append or not, with no branch for the processor to guess wrong."""

        def add(self) -> Row:
            """Append a zeroed row."""

        def pop(self) -> Row: ...
        def resize(self, count: int) -> None:
            """Rows that this adds hold anything."""


class Scratch(Table[Row]):
    """A table that is filled before it is read, so that a copy of its record can do without it."""
