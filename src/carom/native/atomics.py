"""What kernels need from the processor and the operating system: atomics, a pause and a clock."""

import numpy as np

from carom.native.record import Storage


class Counter:
    """A record field that threads share. What is written before it changes is seen after."""

    @staticmethod
    def storage() -> Storage:
        return Storage(np.dtype("i8"), Counter, 8)


def atomic_load(counter: Counter) -> int:  # type: ignore[empty-body]
    """A counter's value."""


def atomic_store(counter: Counter, value: int) -> None:
    """Set a counter."""


def atomic_add(counter: Counter, change: int) -> int:  # type: ignore[empty-body]
    """Add to a counter, and return what it was."""


def yield_thread() -> None:
    """Let another thread have this processor, if one is waiting."""


def seconds() -> float:  # type: ignore[empty-body]
    """The system's finest monotonic clock."""
