"""The helper threads that large steps share. They are started when first wanted."""

from __future__ import annotations

import os
import threading
from collections import deque
from typing import TYPE_CHECKING

from carom.native.machine import processors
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
            if self.core is not None:
                try:
                    assist(self.core.state, self.core.crew.handle)
                except BaseException:
                    self.core.crew.fields["failed"] = 1  # or the step would wait for ever
                    _everyone.remove(self)
                    raise
            self.core = None
            _idle.append(self)


_idle: deque[_Helper] = deque()
_everyone: list[_Helper] = []


def _forget() -> None:
    """A forked child has none of its parent's threads."""
    _idle.clear()
    _everyone.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget)


def call_helpers(core: Core) -> None:
    """Set helpers going for a step. Worlds share them, so there may be fewer than asked for."""
    wanted = (core.world.threads or min(processors(), MOST_BY_DEFAULT)) - 1
    if wanted == 0:
        return
    fields = core.crew.fields
    fields["on_duty"], fields["failed"], fields["helped"] = 1, 0, True
    for _ in range(wanted):
        try:
            helper = _idle.pop()
        except IndexError:
            if len(_everyone) >= max(wanted, processors() - 1):
                return
            helper = _Helper()
            try:
                helper.start()
            except RuntimeError:  # the system has no thread to give, and the step needs none
                return
            _everyone.append(helper)
        helper.core = core
        helper.bell.release()


def dismiss_helpers(core: Core) -> None:
    core.crew.fields["on_duty"], core.crew.fields["helped"] = 0, False
