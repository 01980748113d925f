"""The worker threads that large steps share. They are started when first wanted."""

from __future__ import annotations

import contextlib
import os
import threading
from typing import TYPE_CHECKING

from carom.engine.solver.scheduler import worker_loop
from carom.engine.step import step
from carom.native.machine import processors

if TYPE_CHECKING:
    from carom.host.core import Core

MAX_DEFAULT_THREADS = 4


class _Worker(threading.Thread):
    def __init__(self) -> None:
        super().__init__(name="carom worker", daemon=True)
        self.wakeup = threading.Lock()
        self.wakeup.acquire()

    def run(self) -> None:
        while self.wakeup.acquire():
            core = _assignments.get(self)
            if core is not None:
                try:
                    worker_loop(core.state, core.scheduler.handle)
                except BaseException:
                    core.scheduler.fields["status"]["failed"] = 1  # or the step would wait for ever
                    _pool.remove(self)
                    raise
            del core


_pool: list[_Worker] = []
_assignments: dict[_Worker, Core] = {}
"""The stepping thread ends an assignment: a worker would not get the GIL before the next step."""


def _forget() -> None:
    """A forked child has none of its parent's threads."""
    _pool.clear()
    _assignments.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget)


def _start_workers(count: int) -> None:
    with contextlib.suppress(RuntimeError):  # the system has no thread to give, and none is needed
        while len(_pool) < count:
            worker = _Worker()
            worker.start()
            _pool.append(worker)


def _wake_workers(core: Core, wanted: int) -> int:
    """Assign and wake workers. Worlds share them, so there may be fewer than asked for."""
    woken = 0
    if len(_pool) < len(_assignments) + wanted:
        _start_workers(min(len(_assignments) + wanted, max(wanted, processors() - 1)))
    for worker in _pool:
        if woken < wanted and _assignments.setdefault(worker, core) is core:
            woken += 1
            if worker.wakeup.locked():
                worker.wakeup.release()
    return woken


def step_in_parallel(core: Core, dt: float) -> int:
    wanted = (core.threads or min(processors(), MAX_DEFAULT_THREADS)) - 1
    fields = core.scheduler.fields
    try:
        fields["task"]["keep_running"], fields["status"], fields["taken"] = 1, (0, 0), 0
        fields["workers"] = woken = _wake_workers(core, wanted)
        fields["task"]["keep_running"] = woken > 0
        return step(core.state, core.scheduler.handle, dt)
    finally:
        fields["task"]["keep_running"] = fields["workers"] = 0
        for worker, assigned in _assignments.copy().items():
            if assigned is core:
                del _assignments[worker]
