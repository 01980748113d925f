"""The helper threads that large steps share. They are started when first wanted."""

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

MOST_BY_DEFAULT = 4


class _Helper(threading.Thread):
    def __init__(self) -> None:
        super().__init__(name="carom helper", daemon=True)
        self.bell = threading.Lock()
        self.bell.acquire()

    def run(self) -> None:
        while self.bell.acquire():
            core = _bookings.get(self)
            if core is not None:
                try:
                    worker_loop(core.state, core.scheduler.handle)
                except BaseException:
                    core.scheduler.fields["status"]["failed"] = 1  # or the step would wait for ever
                    _everyone.remove(self)
                    raise
            del core


_everyone: list[_Helper] = []
_bookings: dict[_Helper, Core] = {}
"""The stepping thread ends a booking: a helper would not get the GIL before the next step."""


def _forget() -> None:
    """A forked child has none of its parent's threads."""
    _everyone.clear()
    _bookings.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget)


def _start_helpers(count: int) -> None:
    with contextlib.suppress(RuntimeError):  # the system has no thread to give, and none is needed
        while len(_everyone) < count:
            helper = _Helper()
            helper.start()
            _everyone.append(helper)


def _call_helpers(core: Core, wanted: int) -> int:
    """Book and wake helpers. Worlds share them, so there may be fewer than asked for."""
    called = 0
    if len(_everyone) < len(_bookings) + wanted:
        _start_helpers(min(len(_bookings) + wanted, max(wanted, processors() - 1)))
    for helper in _everyone:
        if called < wanted and _bookings.setdefault(helper, core) is core:
            called += 1
            if helper.bell.locked():
                helper.bell.release()
    return called


def step_in_parallel(core: Core, dt: float) -> int:
    wanted = (core.threads or min(processors(), MOST_BY_DEFAULT)) - 1
    fields = core.scheduler.fields
    try:
        fields["task"]["keep_running"], fields["status"], fields["taken"] = 1, (0, 0), 0
        fields["workers"] = called = _call_helpers(core, wanted)
        fields["task"]["keep_running"] = called > 0
        return step(core.state, core.scheduler.handle, dt)
    finally:
        fields["task"]["keep_running"] = fields["workers"] = 0
        for helper, booker in _bookings.copy().items():
            if booker is core:
                del _bookings[helper]
