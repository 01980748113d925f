"""What `Worlds` holds: the copies' tables, a buffer for arguments, and the threads' workspaces."""

from __future__ import annotations

import functools
import math
import os
import threading
import time
from collections.abc import Mapping, Set
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from carom.engine.batch import arrays, copying, jobs
from carom.engine.batch.records import COPY_WORDS, Batch, Copy, Workspace
from carom.host.interrupts import Uninterrupted
from carom.host.memory_array import MemoryArray, padded
from carom.host.startup import prepare
from carom.native.memory import COUNT, HEAP, Memory, MemoryCopy, tables_of

Chosen = NDArray[np.intp] | None
"""The numbers of some copies, or None for all."""

GEOMETRY = frozenset({"world.shapes", "world.vertices"})
"""No step changes these tables, so the copies share them until an edit does."""
LEAST_ROOM = {
    "world.contacts": 8,
    "world.free_contacts": 8,
    "world.awake_contact_set": 1,
    "world.impact_forces": 4,
    "world.joints.active": 4,
}
"""In rows, for tables that a first step fills. A kernel would give each far more than it needs."""
WORTH_A_THREAD = 100e-6
"""In seconds of work. Waking a thread and waiting for it takes about half as long."""
MAX_THREADS, MAX_CACHED_VIEWS = 1024, 256
_KERNELS = (
    *(jobs.run_alone, jobs.prepare_rays, copying.reset_worlds),
    *(
        arrays.gather_values,
        arrays.gather_states,
        arrays.scatter_values,
        arrays.scatter_chains,
        arrays.first_bad_segment,
        arrays.first_outside,
    ),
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


def _idle_features(original: MemoryArray) -> tuple[str, ...]:
    """How the names of tables begin that no copy can need, as it has no fluid, say."""
    lasting = [name for name, table in tables_of(Copy).items() if not table.scratch]
    features = {".".join(name.split(".")[:2]) + "." for name in lasting if name.count(".") > 1}
    return tuple(f for f in features if not any(name.startswith(f) for name in original.blocks))


def _copy_size(capacities: Mapping[str, int], shared: Set[str]) -> int:
    """In bytes."""
    tables, own = tables_of(Copy), capacities.keys() - shared
    sizes = [padded(capacities[name] * tables[name].dtype.itemsize) for name in own]
    return Copy.dtype.itemsize + sum(sizes)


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
        room = dict(original.capacities)
        for name, rows in LEAST_ROOM.items():
            room[name] = max(rows, room.get(name, 0))
        _check_fits(count, _copy_size(room, GEOMETRY))
        prepare(_KERNELS)
        self.original, self.count, self.threads = original, count, min(threads, count)
        self.lock = threading.RLock()
        self.copies = original.empty_like(count, room, GEOMETRY)
        self.failed = self.copies.records["failed"]
        self.memory = memory = Memory(Batch)
        self.handle, self.values = memory.handle, memory.resize("values", 0)
        self._views: dict[Any, NDArray[np.float64]] = {}
        self.workspaces = [Memory(Workspace) for _ in range(self.threads)]
        for workspace in self.workspaces:
            workspace.fields["at"] = workspace.fields.ctypes.data // 8
        self.workspace = self.workspaces[0].handle
        self._seconds: dict[int, float] = {}  # what a copy last took, by job
        self._describe_layout()
        memory.fields["copies"] = (8 * self.copies.at, count, count, 0)
        memory.fields["at"], memory.fields["dt"] = self.copies.at, dt
        memory.resize("everyone", count)[:] = np.arange(count)
        self._chosen, self._chosen_count = (
            memory.resize("chosen", count),
            memory.fields["chosen"]["count"],
        )
        self.seeds = memory.resize("seeds", count)

    def _describe_layout(self) -> None:
        tables, plain = tables_of(Copy), np.ones(COPY_WORDS, bool)
        hot, idle = plain.copy(), _idle_features(self.original)
        rows: dict[str, list[Any]] = {"tables": [], "scratch": [], "hot_tables": []}
        for name, (header, dtype, scratch) in tables.items():
            used = not name.startswith(idle)
            plain[header : header + HEAP + 1], hot[header : header + HEAP + 1] = False, used
            if not scratch:
                rows["tables"].append((header, dtype.itemsize))
            if used:
                rows["scratch" if scratch else "hot_tables"].append(
                    header if scratch else (header, dtype.itemsize)
                )
        rows["plain"] = np.flatnonzero(plain).tolist()
        rows["hot_lines"] = np.unique(np.flatnonzero(hot) & -copying.LINE_WORDS).tolist()
        for name, values in rows.items():
            self.memory.resize(f"plan.{name}", len(values))[:] = values
        self.memory.fields["plan"]["words"] = (0, 2**60, 2**60, 0)

    def buffer(self, shape: tuple[int, ...], start: int = 0) -> NDArray[np.float64]:
        """A view of some of `batch.values`. Growing keeps those before it."""
        view = self._views.get((shape, start))
        if view is None:
            stop = start + math.prod(shape)
            if stop > len(self.values) or len(self._views) > MAX_CACHED_VIEWS:
                self.values, self._views = (
                    self.memory.resize("values", max(stop, len(self.values))),
                    {},
                )
            view = self._views[shape, start] = self.values[start:stop].reshape(shape)
        return view

    def release_buffer(self) -> None:
        """Call this after a rare call with a large argument."""
        self.memory.release("values")
        self.values, self._views = self.memory.rows("values"), {}

    def choose(self, chosen: Chosen) -> bool:
        """Name the copies of the next kernel call. Returns its argument `masked`."""
        if chosen is not None:
            self._chosen[: len(chosen)], self._chosen_count[...] = chosen, len(chosen)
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
        longest, shared = self.copies.longest(), self.copies.shared
        _check_fits(self.count, _copy_size(longest, shared))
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

    def run(self, job: int, chosen: Chosen = None, repeat: int = 1) -> None:
        """Share a job among as many threads as it is worth, going by how long it last took."""
        masked = chosen is not None and self.choose(chosen)
        if self.threads == 1:
            jobs.run_alone(self.handle, self.workspace, masked, job, repeat)
        elif count := self.count if chosen is None else len(chosen):
            work, start = count * repeat, time.perf_counter()
            worth = int(self._seconds.get(job, WORTH_A_THREAD) * work / WORTH_A_THREAD)
            threads = max(1, min(self.threads, count, worth))
            jobs.share_out(self.handle, count, threads)
            self._run_in_parallel(threads, masked, job, repeat)
            self._seconds[job] = (time.perf_counter() - start) * threads / work

    def _run_in_parallel(self, threads: int, *arguments: Any) -> None:
        def work(thread: int) -> None:
            jobs.run_job(self.handle, self.workspaces[thread].handle, thread, *arguments)

        helpers: list[Future[None]] = []
        with Uninterrupted():  # no thread may outlast the call
            try:
                helpers.extend(_pool().submit(work, thread) for thread in range(1, threads))
                work(0)
            finally:
                errors = [helper.exception() for helper in helpers if not helper.cancel()]
        for error in filter(None, errors):
            raise error
