"""The helper threads that large steps share. They are started when first wanted."""

from __future__ import annotations

import contextlib
import os
import threading
from collections import deque
from typing import TYPE_CHECKING

from carom.native.machine import processors
from carom.pipeline.step import step
from carom.rigid.crew import assist

if TYPE_CHECKING:
    from carom.api.core import Core

MOST_BY_DEFAULT = 4


class _Helper(threading.Thread):
    def __init__(self) -> None:
        super().__init__(name="carom helper", daemon=True)
        self.core: Core | None = None
        self.bell = threading.Lock()
        self.bell.acquire()

    def run(self) -> None:
        while self.bell.acquire():
            core = self.core
            if core is not None:
                try:
                    assist(core.state, core.crew.handle)
                except BaseException:
                    core.crew.fields["reply"]["failed"] = 1  # or the step would wait for ever
                    _everyone.remove(self)
                    raise
            del core


_idle: deque[_Helper] = deque()
_everyone: list[_Helper] = []


def _forget() -> None:
    """A forked child has none of its parent's threads."""
    _idle.clear()
    _everyone.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget)


def _free_helper(wanted: int) -> _Helper | None:
    with contextlib.suppress(IndexError):
        return _idle.pop()
    if len(_everyone) >= max(wanted, processors() - 1):
        return None
    helper = _Helper()
    try:
        helper.start()
    except RuntimeError:  # the system has no thread to give, and the step needs none
        return None
    _everyone.append(helper)
    return helper


def step_with_help(core: Core, dt: float) -> int:
    """Take a step. Worlds share the helpers, so there may be fewer than asked for."""
    wanted = (core.world.threads or min(processors(), MOST_BY_DEFAULT)) - 1
    fields, called = core.crew.fields, list[_Helper]()
    try:
        fields["offer"]["on_duty"], fields["reply"], fields["taken"] = 1, (0, 0), 0
        while len(called) < wanted and (helper := _free_helper(wanted)):
            called.append(helper)
            helper.core = core
            if helper.bell.locked():
                helper.bell.release()
        fields["helpers"] = len(called)
        return step(core.state, core.crew.handle, dt)
    finally:
        fields["offer"]["on_duty"] = fields["helpers"] = 0
        # A helper cannot list itself as idle: it would not get the GIL before the next step.
        for helper in called:
            helper.core = None
            if helper in _everyone:
                _idle.append(helper)
