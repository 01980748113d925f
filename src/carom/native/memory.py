"""The Python side of a record that holds tables: allocation, NumPy views and copies."""

import ctypes
import functools
import struct
import sys
from typing import Any, Generic, NamedTuple, TypeVar, cast, get_origin

import numpy as np
from numpy.typing import NDArray

from carom.native.record import Record
from carom.native.table import ALIGNMENT, HUGE_PAGE, Scratch, Table

Root = TypeVar("Root", bound=Record)
ROWS, COUNT, CAPACITY, HEAP = range(4)

C_RUNTIME = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)
"""The library whose `malloc` kernels use."""
free = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)(("free", C_RUNTIME))
_bytes_at = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_ssize_t)(
    ("PyBytes_FromStringAndSize", ctypes.pythonapi)
)
"""As `ctypes.string_at`, which stops at 2 GB."""


def _as_bytes(rows: NDArray[Any]) -> NDArray[np.uint8]:
    """NumPy copies records field by field, which is slow and skips their padding."""
    return rows.reshape(-1).view(np.uint8)


def struct_of(record: type[Record], *names: str) -> struct.Struct:
    """Reads some fields of one row as plain numbers, which NumPy is slow to do."""
    codes, end = "@", 0
    for name in names:
        offset, field = record.layout[name]
        count = field.dtype.itemsize // field.dtype.base.itemsize
        codes += f"{offset - end}x{count}{field.dtype.base.char}"
        end = offset + field.dtype.itemsize
    return struct.Struct(codes)


class TableInfo(NamedTuple):
    header: int  # in words from the start of the root
    dtype: np.dtype[Any]
    scratch: bool


@functools.cache
def tables_of(record: Any, start: int = 0) -> dict[str, TableInfo]:
    """Those of a nested record have names like "fields.regions"."""
    tables = {}
    for name, (offset, field) in record.layout.items():
        if field.kind is Table:
            scratch = get_origin(record.__annotations__[name]) is Scratch
            tables[name] = TableInfo((start + offset) // 8, field.row.dtype, scratch)
        elif issubclass(field.kind, Record):
            inner = tables_of(cast(Any, field.kind), start + offset)
            tables.update({f"{name}.{key}": info for key, info in inner.items()})
    return tables


@functools.cache
def _row_sizes(record: Any) -> NDArray[np.int64]:
    """For each word of a record that is a table's capacity, the size of its rows; else zero."""
    sizes = np.zeros(record.dtype.itemsize // 8, np.int64)
    for header, dtype, _ in tables_of(record).values():
        sizes[header + CAPACITY] = dtype.itemsize
    return sizes


@functools.cache
def _portable_words(record: Any) -> NDArray[np.bool_]:
    """Whether each word of a record means the same in a copy: all but where its tables lie."""
    portable = np.ones(record.dtype.itemsize // 8, bool)
    for header, _, _ in tables_of(record).values():
        portable[[header + ROWS, header + CAPACITY, header + HEAP]] = False
    return portable


class MemoryCopy(NamedTuple):
    """A copy of a record and of those of its tables that have rows, free of addresses."""

    root: bytes
    tables: dict[str, bytes]


def copy_of(words: NDArray[np.int64], record: Any) -> MemoryCopy:
    """Copy the record that lies in `words`, with all but its scratch tables."""
    root, tables, plain = words * _portable_words(record), {}, words.tolist()
    for name, (header, dtype, scratch) in tables_of(record).items():
        if count := plain[header + COUNT]:
            if scratch:
                root[header + COUNT] = 0
            else:
                tables[name] = _bytes_at(plain[header + ROWS], count * dtype.itemsize)
    return MemoryCopy(root.tobytes(), tables)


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
        self._root = root
        self._tables = tables_of(cast(Any, root))
        self._row_sizes = _row_sizes(cast(Any, root))
        self._portable = _portable_words(cast(Any, root))
        self._views: dict[str, tuple[int, NDArray[Any]]] = {}

    def __del__(self, free: Any = free, heap: int = HEAP) -> None:
        for header, _, _ in self._tables.values():
            if self._words[header + heap]:
                free(self._words[header + heap])

    @property
    def nbytes(self) -> int:
        """The memory that its tables hold."""
        return int(self._row_sizes.dot(self._words))

    def count(self, table: str) -> int:
        return self._words[self._tables[table][0] + COUNT]

    def free_capacity(self, table: str) -> int:
        """How many more rows fit before the table must move."""
        header = self._tables[table][0]
        return self._words[header + CAPACITY] - self._words[header + COUNT]

    def capacity_view(self, table: str) -> NDArray[Any]:
        """A view of a table's whole capacity."""
        header, dtype, _ = self._tables[table]
        address, capacity = self._words[header + ROWS], self._words[header + CAPACITY]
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
        if count <= self._words[header + CAPACITY]:
            return False
        capacity = count + count // 2 + 16
        alignment = HUGE_PAGE if capacity * dtype.itemsize >= HUGE_PAGE else ALIGNMENT
        block = np.empty(capacity * dtype.itemsize + alignment, np.uint8)
        start = -block.ctypes.data % alignment
        block = block[start : start + capacity * dtype.itemsize]
        old = _as_bytes(self.rows(table))
        block[: len(old)] = old
        address, heap = block.ctypes.data, self._words[header + HEAP]
        self._views[table] = (address, np.frombuffer(block, dtype))
        self._words[header + ROWS] = address
        self._words[header + CAPACITY] = capacity
        self._words[header + HEAP] = 0
        free(heap)
        return True

    def resize(self, table: str, count: int) -> NDArray[Any]:
        """Set the number of rows, and return them. New rows are zeroed."""
        self.reserve(table, count)
        before, self._words[self._tables[table][0] + COUNT] = self.count(table), count
        rows = self.rows(table)
        _as_bytes(rows[before:])[:] = 0
        return rows

    def release(self, table: str) -> None:
        """Empty a table and give its memory back."""
        header = self._tables[table][0]
        heap = self._words[header + HEAP]
        np.asarray(self._words)[header : header + 4] = 0
        self._views.pop(table, None)
        free(heap)

    def drain(self, table: str) -> tuple[bytearray, np.dtype[Any]]:
        """Empty a table, and return a copy of the rows that it had, and their type."""
        header, dtype, _ = self._tables[table]
        count, self._words[header + COUNT] = self._words[header + COUNT], 0
        return bytearray(_bytes_at(self._words[header + ROWS], count * dtype.itemsize)), dtype

    def copy_out(self) -> MemoryCopy:
        """Copy everything but scratch tables."""
        return copy_of(np.asarray(self._words), self._root)

    def copy_in(self, image: MemoryCopy) -> None:
        """The reverse of `copy_out`. Tables that it left out become empty."""
        words, tables = self._words, self._tables
        for name, data in image.tables.items():
            self.reserve(name, len(data) // tables[name].dtype.itemsize)
        np.copyto(np.asarray(words), np.frombuffer(image.root, np.int64), where=self._portable)
        for name, data in image.tables.items():
            ctypes.memmove(words[tables[name].header + ROWS], data, len(data))
