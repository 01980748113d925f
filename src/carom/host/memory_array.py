"""`MemoryArray`: many records of one kind that hold tables, with one block for each table."""

from __future__ import annotations

import ctypes
from collections.abc import Mapping, Set
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from carom.native.memory import CAPACITY, COUNT, HEAP, ROWS, free, tables_of
from carom.native.record import Record
from carom.native.table import ALIGNMENT


def padded(size: int) -> int:
    """A number of bytes, in whole cache lines."""
    return size + -size % ALIGNMENT


def _aligned(count: int, size: int) -> NDArray[np.uint8]:
    block = np.zeros(count * size + ALIGNMENT, np.uint8)
    start = -block.ctypes.data % ALIGNMENT
    return block[start : start + count * size].reshape(count, size)


class MemoryArray:
    """A table that outgrows its place in the block is moved by a kernel, as in any world.

    Attributes:
        words: The records, as a row of words each.
        blocks: For each table, a row of bytes for each record.
        shared: The tables whose block has one row, which is borrowed and serves them all.
        capacities: For each table, how many rows every record has room for at least.
    """

    def __init__(self, root: type[Record], count: int) -> None:
        self._root, self._tables = root, tables_of(cast(Any, root))
        self.words = _aligned(count, root.dtype.itemsize).view(np.int64)
        self.records = self.words.view(root.dtype)[:, 0]
        self.at: int = self.words.ctypes.data // 8
        self.blocks: dict[str, NDArray[np.uint8]] = {}
        self.shared: set[str] = set()
        self.capacities: dict[str, int] = {}

    def __del__(self, free: Any = free, heap: int = HEAP) -> None:
        for header, _, _ in self._tables.values() if hasattr(self, "words") else ():
            blocks = self.words[:, header + heap]
            for address in blocks[blocks != 0].tolist():
                free(address)

    def longest(self) -> dict[str, int]:
        """The most rows that any record has, for each table that outlasts a step and has any."""
        kept = {name: header for name, (header, _, scratch) in self._tables.items() if not scratch}
        counts = self.words[:, [header + COUNT for header in kept.values()]].max(axis=0)
        return {name: count for name, count in zip(kept, counts.tolist(), strict=True) if count}

    def place(self, table: str, block: NDArray[np.uint8]) -> None:
        """Say that a table's rows are in a block."""
        header, dtype, _ = self._tables[table]
        heap, stride = self.words[:, header + HEAP], 0 if table in self.shared else block.shape[1]
        moved, heap[:] = heap[heap != 0].tolist(), 0
        self.blocks[table], self.capacities[table] = block, block.shape[1] // dtype.itemsize
        self.words[:, header + ROWS] = block.ctypes.data + stride * np.arange(len(self.words))
        self.words[:, header + CAPACITY] = self.capacities[table]
        for address in moved:
            free(address)

    def reserve(self, table: str, capacity: int) -> None:
        """Give each record rows of its own in a new block, and room for at least so many."""
        header, dtype, _ = self._tables[table]
        counts = self.words[:, header + COUNT]
        size = padded(max(capacity, int(counts.max())) * dtype.itemsize)
        block, filled = _aligned(len(self.words), size), np.flatnonzero(counts)
        targets, sources = block.ctypes.data + size * filled, self.words[filled, header + ROWS]
        for move in np.column_stack([targets, sources, counts[filled] * dtype.itemsize]).tolist():
            ctypes.memmove(*move)
        self.shared.discard(table)
        self.place(table, block)

    def empty_like(
        self, count: int, capacities: Mapping[str, int], shared: Set[str]
    ) -> MemoryArray:
        """An array with so much room, which uses this one's rows for the tables in `shared`."""
        other = MemoryArray(self._root, count)
        for table, capacity in capacities.items():
            if table in shared:
                other.shared.add(table)
                other.place(table, self.blocks[table])
            else:
                other.reserve(table, capacity)
        return other

    def __getstate__(self) -> tuple[Any, ...]:
        """Only an array that no kernel has grown is all in its blocks."""
        return self._root, self.words, self.blocks, self.shared

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        root, words, blocks, shared = state
        MemoryArray.__init__(self, root, len(words))
        self.words[:], self.shared = words, set(shared)
        for table, saved in blocks.items():
            block = _aligned(*saved.shape)
            block[:] = saved
            self.place(table, block)
