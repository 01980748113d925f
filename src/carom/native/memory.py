"""The Python side of a record that holds tables: allocation, NumPy views and copies."""

import ctypes
import functools
import sys
from typing import Any, Generic, NamedTuple, TypeVar, cast, get_args

import numpy as np
from numpy.typing import NDArray

from carom.native.record import Record
from carom.native.table import ALIGNMENT, HUGE_PAGE, Table

Root = TypeVar("Root", bound=Record)
_ROWS, _COUNT, _CAPACITY, _HEAP = range(4)

C_RUNTIME = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)
"""The library whose `malloc` kernels use."""
_free = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)(("free", C_RUNTIME))


def _as_bytes(rows: NDArray[Any]) -> NDArray[np.uint8]:
    """NumPy copies records field by field, which is slow and skips their padding."""
    return rows.reshape(-1).view(np.uint8)


class _TableInfo(NamedTuple):
    header: int  # in words from the start of the root
    dtype: np.dtype[Any]
    scratch: bool


@functools.cache
def _tables_of(record: Any, start: int = 0) -> dict[str, _TableInfo]:
    """Those of a nested record have names like "fields.regions"."""
    tables = {}
    for name, (offset, field) in record.layout.items():
        if field.kind is Table:
            scratch = "scratch" in get_args(record.__annotations__[name])
            tables[name] = _TableInfo((start + offset) // 8, field.row.dtype, scratch)
        elif issubclass(field.kind, Record):
            inner = _tables_of(cast(Any, field.kind), start + offset)
            tables.update({f"{name}.{key}": info for key, info in inner.items()})
    return tables


@functools.cache
def _row_sizes(record: Any) -> NDArray[np.int64]:
    """For each word of a record that is a table's capacity, the size of its rows; else zero."""
    sizes = np.zeros(record.dtype.itemsize // 8, np.int64)
    for header, dtype, _ in _tables_of(record).values():
        sizes[header + _CAPACITY] = dtype.itemsize
    return sizes


class MemoryCopy(NamedTuple):
    """A copy of a record and its tables, free of addresses."""

    root: bytes
    tables: dict[str, bytes]


class Memory(Generic[Root]):
    """Owns one record, which kernels take as `handle`, and the rows of its tables.

    A view of rows that a kernel allocated is valid only until the next kernel call. Rows that
    `reserve` allocated belong to NumPy, so views of them are always safe to read.
    """

    def __init__(self, root: type[Root]) -> None:
        block = np.zeros(root.dtype.itemsize + ALIGNMENT, np.uint8)
        start = -block.ctypes.data % ALIGNMENT
        self.fields: NDArray[Any] = np.ndarray((), root.dtype, block, start)
        self.handle = cast(Root, self.fields.ctypes.data)
        self._words = self.fields.reshape(1).view(np.int64).data
        self._tables = _tables_of(cast(Any, root))
        self._row_sizes = _row_sizes(cast(Any, root))
        self._views: dict[str, tuple[int, NDArray[Any]]] = {}

    def __del__(self, free: Any = _free, heap: int = _HEAP) -> None:
        for header, _, _ in self._tables.values():
            if self._words[header + heap]:
                free(self._words[header + heap])

    @property
    def nbytes(self) -> int:
        """The memory that its tables hold."""
        return int(self._row_sizes.dot(self._words))

    def count(self, table: str) -> int:
        return self._words[self._tables[table][0] + _COUNT]

    def free_capacity(self, table: str) -> int:
        """How many more rows fit before the table must move."""
        header = self._tables[table][0]
        return self._words[header + _CAPACITY] - self._words[header + _COUNT]

    def capacity_view(self, table: str) -> NDArray[Any]:
        """A view of a table's whole capacity."""
        header, dtype, _ = self._tables[table]
        address, capacity = self._words[header + _ROWS], self._words[header + _CAPACITY]
        cached = self._views.get(table)
        if cached is None or cached[0] != address or len(cached[1]) != capacity:
            block: Any = (ctypes.c_char * (capacity * dtype.itemsize)).from_address(address)
            view = np.frombuffer(block, dtype) if capacity else np.empty(0, dtype)
            cached = self._views[table] = (address, view)
        return cached[1]

    def rows(self, table: str) -> NDArray[Any]:
        """A view of a table's rows."""
        return self.capacity_view(table)[: self.count(table)]

    def reserve(self, table: str, count: int) -> bool:
        """Make room for `count` rows; true if that moved the table."""
        header, dtype, _ = self._tables[table]
        if count <= self._words[header + _CAPACITY]:
            return False
        capacity = count + count // 2 + 16
        alignment = HUGE_PAGE if capacity * dtype.itemsize >= HUGE_PAGE else ALIGNMENT
        block = np.empty(capacity * dtype.itemsize + alignment, np.uint8)
        start = -block.ctypes.data % alignment
        block = block[start : start + capacity * dtype.itemsize]
        old = _as_bytes(self.rows(table))
        block[: len(old)] = old
        address, heap = block.ctypes.data, self._words[header + _HEAP]
        self._views[table] = (address, np.frombuffer(block, dtype))
        self._words[header + _ROWS] = address
        self._words[header + _CAPACITY] = capacity
        self._words[header + _HEAP] = 0
        _free(heap)
        return True

    def resize(self, table: str, count: int) -> NDArray[Any]:
        """Set the number of rows, and return them. New rows are zeroed."""
        self.reserve(table, count)
        before, self._words[self._tables[table][0] + _COUNT] = self.count(table), count
        rows = self.rows(table)
        _as_bytes(rows[before:])[:] = 0
        return rows

    def release(self, table: str) -> None:
        """Empty a table and give its memory back."""
        header = self._tables[table][0]
        heap = self._words[header + _HEAP]
        np.asarray(self._words)[header : header + 4] = 0
        self._views.pop(table, None)
        _free(heap)

    def drain(self, table: str) -> NDArray[Any]:
        """Empty a table, and return a copy of the rows that it had."""
        header, dtype, _ = self._tables[table]
        count, self._words[header + _COUNT] = self._words[header + _COUNT], 0
        copy = ctypes.string_at(self._words[header + _ROWS], count * dtype.itemsize)
        return np.frombuffer(bytearray(copy), dtype)

    def copy_out(self) -> MemoryCopy:
        """Copy everything but scratch tables."""
        root = np.array(self._words)
        for header, _, _ in self._tables.values():
            root[header : header + 4] = 0
        kept = [name for name, info in self._tables.items() if not info.scratch]
        return MemoryCopy(root.tobytes(), {n: _as_bytes(self.rows(n)).tobytes() for n in kept})

    def copy_in(self, image: MemoryCopy) -> None:
        """The reverse of `copy_out`. Tables that it left out become empty."""
        for name, (_, dtype, _) in self._tables.items():
            self.reserve(name, len(image.tables.get(name, b"")) // dtype.itemsize)
        root, present = np.frombuffer(image.root, np.int64).copy(), np.asarray(self._words)
        for name, (header, dtype, _) in self._tables.items():
            data = np.frombuffer(image.tables.get(name, b""), np.uint8)
            _as_bytes(self.capacity_view(name))[: len(data)] = data
            root[header : header + 4] = present[header : header + 4]
            root[header + _COUNT] = len(data) // dtype.itemsize
        present[:] = root
