"""Writing files without harming the ones that exist."""

from __future__ import annotations

import errno
import itertools
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft file beside `path`, which takes its place only if the block succeeds."""
    target = path.resolve()  # write through a link, not over it
    if target.is_dir():
        raise IsADirectoryError(errno.EISDIR, "Is a folder", str(path))
    if target.exists() and not target.is_file():
        raise OSError(errno.EINVAL, "Not a file", str(path))
    draft = target.with_name(f".carom-{secrets.token_hex(4)}{path.suffix}")
    try:
        draft.touch(exist_ok=False)
    except OSError as error:
        reason = error.strerror if target.parent.is_dir() else "No such folder"
        raise OSError(error.errno, reason, str(path)) from None
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def unused_name(stem: str, suffix: str) -> Path:
    """`stem.suffix` in the current folder, numbered if that is taken."""
    names = (f"{stem}{f'-{n}' if n > 1 else ''}{suffix}" for n in itertools.count(1))
    return Path(next(name for name in names if not os.path.lexists(name)))
