"""Writing files without harming the ones that exist."""

from __future__ import annotations

import errno
import itertools
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft file beside `path`, which takes its place only if the block succeeds.

    If `path` cannot be replaced then, the draft is kept under a name that the error gives.
    """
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
    except BaseException as error:
        draft.unlink(missing_ok=True)
        if isinstance(error, OSError) and error.filename in (draft, str(draft)):
            error.filename = str(path)
        raise
    with suppress(OSError):  # it is new, or its file system has no modes
        shutil.copymode(target, draft)
    try:
        draft.replace(target)
    except OSError as error:  # as on Windows, when another program has it open
        with suppress(OSError):
            draft = draft.rename(unused_name(str(target.with_suffix("")), target.suffix))
        reason = f"{error.strerror}. It may be open elsewhere, so the new file is {draft.name}"
        raise OSError(error.errno, reason, str(path)) from None


def unused_name(stem: str, suffix: str) -> Path:
    """`stem.suffix`, numbered if that is taken."""
    names = (f"{stem}{f'-{n}' if n > 1 else ''}{suffix}" for n in itertools.count(1))
    return Path(next(name for name in names if not os.path.lexists(name)))
