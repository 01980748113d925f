"""What `Worlds` holds: the copies' tables, a buffer for arguments, and the threads' workspaces."""

from __future__ import annotations

import functools
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from carom.engine.batch import arrays, copying, jobs
from carom.engine.batch.records import COPY_WORDS, Batch, Copy, Workspace
from carom.host.interrupts import Uninterrupted
from carom.host.memory_array import MemoryArray, padded
from carom.host.startup import prepare
from carom.native.memory import COUNT, Memory, MemoryCopy, tables_of

Chosen = NDArray[np.intp] | None
"""The numbers of some copies, or None for all."""

GEOMETRY = frozenset({"world.shapes", "world.vertices"})
"""No step changes these tables, so the copies share them until an edit does."""
WORTH_A_THREAD = 100e-6
"""In seconds of work. Waking a thread and waiting for it takes about half as long."""
MAX_THREADS = 1024
_KERNELS = (
    *(jobs.run_job, jobs.share_out, jobs.prepare_rays, copying.reset_worlds),
    *(arrays.gather_values, arrays.scatter_values, arrays.scatter_chains, arrays.first_outside),
)


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(MAX_THREADS, "carom batch")  # which starts threads only as needed


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def single_copy(image: MemoryCopy, **tables: NDArray[Any]) -> MemoryArray:
    """An array of one `Copy`, from a world's memory and the rows of the other tables."""
    array, root = MemoryArray(Copy, 1), np.frombuffer(image.root, np.int64)
    contents = {f"world.{name}": rows for name, rows in image.tables.items()}
    contents |= {name: rows.tobytes() for name, rows in tables.items() if len(rows)}
    for name, rows in contents.items():
        header, dtype, _ = tables_of(Copy)[name]
        array.reserve(name, len(rows) // dtype.itemsize)
        array.blocks[name][0, : len(rows)] = np.frombuffer(rows, np.uint8)
        array.words[0, header + COUNT] = len(rows) // dtype.itemsize
    array.words[0, : len(root)] |= root  # in which addresses are zero
    return array


def _check_fits(count: int, size: int) -> None:
    import psutil

    available = psutil.virtual_memory().available
    if count * size > available:
        raise MemoryError(
            f"n={count} copies need {count * size / 1e9:.3g} GB, at {size / 1e3:.0f} kB each, "
            f"and only {available / 1e9:.3g} GB of memory is available"
        )


class BatchCore:
    """Hold `lock` while calling a kernel or using `values`."""

    def __init__(self, original: MemoryArray, count: int, dt: float, threads: int) -> None:
        blocks = [block for name, block in original.blocks.items() if name not in GEOMETRY]
        _check_fits(count, Copy.dtype.itemsize + sum(block.size for block in blocks))
        prepare(_KERNELS)
        self.original, self.count, self.threads = original, count, threads
        self.lock = threading.RLock()
        self.copies = original.empty_like(count, original.capacities, GEOMETRY)
        self.memory = memory = Memory(Batch)
        self.handle, self.values = memory.handle, memory.resize("values", 0)
        self.workspaces: list[Memory[Workspace]] = []
        self.workspace = self.workspaces_for(1)[0].handle
        self._seconds: dict[int, float] = {}  # what a copy last took, by job
        self._describe_layout()
        memory.fields["copies"] = (8 * self.copies.at, count, count, 0)
        memory.fields["at"], memory.fields["dt"] = self.copies.at, dt
        memory.resize("everyone", count)[:] = np.arange(count)
        self.seeds = memory.resize("seeds", count)

    def _describe_layout(self) -> None:
        tables, plain = tables_of(Copy).values(), np.ones(COPY_WORDS, bool)
        for header, _, _ in tables:
            plain[header : header + copying.HEADER_WORDS] = False
        rows: dict[str, list[Any]] = {
            "plain": np.flatnonzero(plain).tolist(),
            "tables": [
                (header, dtype.itemsize) for header, dtype, scratch in tables if not scratch
            ],
            "scratch": [header for header, _, scratch in tables if scratch],
        }
        for name, values in rows.items():
            self.memory.resize(f"plan.{name}", len(values))[:] = values
        self.memory.fields["plan"]["words"] = (0, 2**60, 2**60, 0)

    def workspaces_for(self, threads: int) -> list[Memory[Workspace]]:
        while len(self.workspaces) < threads:
            workspace = Memory(Workspace)
            workspace.fields["at"] = workspace.fields.ctypes.data // 8
            self.workspaces.append(workspace)
        return self.workspaces[:threads]

    def buffer(self, size: int) -> NDArray[np.float64]:
        """The first of `batch.values`. Growing keeps them."""
        if size > len(self.values):
            self.values = self.memory.resize("values", size)
        return self.values[:size]

    def choose(self, chosen: Chosen) -> bool:
        """Name the copies of the next kernel call. Returns its argument `masked`."""
        if chosen is not None:
            self.memory.resize("chosen", len(chosen))[:] = chosen
        return chosen is not None

    def unshare(self, table: str) -> None:
        """Call this before an edit of one of `GEOMETRY`."""
        if table in self.copies.shared:
            _check_fits(self.count, self.copies.blocks[table].size)
            with Uninterrupted():
                self.copies.reserve(table, 0)

    def reset(self, chosen: Chosen) -> None:
        copying.reset_worlds(self.handle, self.choose(chosen), self.original.at)

    def copy_out(self) -> MemoryArray:
        longest, tables = self.copies.longest(), tables_of(Copy)
        shared = self.copies.shared
        sizes = [
            n * tables[name].dtype.itemsize for name, n in longest.items() if name not in shared
        ]
        _check_fits(self.count, Copy.dtype.itemsize + sum(map(padded, sizes)))
        saved = self.copies.empty_like(self.count, longest, shared)
        copying.copy_worlds(self.handle, False, saved.at, self.copies.at, COPY_WORDS)
        return saved

    def copy_in(self, saved: MemoryArray, chosen: Chosen) -> None:
        for table, capacity in saved.capacities.items():
            if table not in saved.shared:
                self.unshare(table)
            if capacity > self.copies.capacities.get(table, 0):
                with Uninterrupted():
                    self.copies.reserve(table, capacity)
        copying.copy_worlds(self.handle, self.choose(chosen), self.copies.at, saved.at, COPY_WORDS)

    def threads_for(self, job: int, count: int, repeat: int = 1) -> int:
        """How many threads a job is worth, going by how long it last took."""
        seconds = self._seconds.get(job, WORTH_A_THREAD) * count * repeat
        return max(1, min(self.threads, count, int(seconds / WORTH_A_THREAD)))

    def run(self, job: int, threads: int, chosen: Chosen = None, repeat: int = 1) -> None:
        count = self.count if chosen is None else len(chosen)
        masked, start = self.choose(chosen), time.perf_counter()
        jobs.share_out(self.handle, count, threads)
        if threads == 1:
            jobs.run_job(self.handle, self.workspace, 0, masked, job, repeat)
        else:
            self._run_in_parallel(threads, masked, job, repeat)
        if count:
            self._seconds[job] = (time.perf_counter() - start) * threads / (count * repeat)

    def _run_in_parallel(self, threads: int, *arguments: Any) -> None:
        def work(thread: int) -> None:
            jobs.run_job(self.handle, workspaces[thread].handle, thread, *arguments)

        workspaces, helpers = self.workspaces_for(threads), []
        with Uninterrupted():  # no thread may outlast the call
            try:
                for thread in range(1, threads):
                    helpers.append(_pool().submit(work, thread))
                work(0)
            finally:
                errors = [helper.exception() for helper in helpers if not helper.cancel()]
        for error in filter(None, errors):
            raise error
