"""Silence for the C libraries under pygame."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path


@contextmanager
def quietly() -> Iterator[None]:
    """Discard standard error meanwhile: ALSA and Wayland print there when they find no device."""
    with ExitStack() as stack:
        with suppress(OSError):  # a windowed program may have no standard error
            saved = os.dup(2)
            stack.callback(os.close, saved)
            stack.callback(os.dup2, saved, 2)
            with Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), 2)
        yield
