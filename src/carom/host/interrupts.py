"""Keeps Ctrl-C from cutting an edit in two, which would leave handles and rows at odds."""

from __future__ import annotations

# The wrappers in `signal` convert to enums, which takes longer than most edits do.
from _signal import SIGINT, getsignal, signal  # type: ignore[import-not-found]
from types import FrameType
from typing import Any


class Uninterrupted:
    """A block that Ctrl-C waits for. It must not run a user's code, or take long."""

    __slots__ = ("_handler", "_held")

    def __enter__(self) -> None:
        self._held: tuple[int, FrameType | None] | None = None
        self._handler: Any = None
        handler = getsignal(SIGINT)
        if callable(handler) and type(handler) is not Uninterrupted:
            try:
                self._handler = signal(SIGINT, self)
            except ValueError:  # not the main thread, which alone is ever interrupted
                return

    def __call__(self, number: int, frame: FrameType | None) -> None:
        self._held = number, frame

    def __exit__(self, *_error: object) -> None:
        if self._handler is not None:
            signal(SIGINT, self._handler)
            if self._held:
                self._handler(*self._held)
