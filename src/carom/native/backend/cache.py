"""Compiled kernels on disk.

A file's name holds a digest of everything that went into its code, so it is never stale: an edit
or an upgrade asks for another name. Files are checksummed and renamed into place, so racing or
killed processes leave nothing half-written. The cache is only an economy: no failure here is an
error.
"""

import contextlib
import functools
import hashlib
import os
import stat
import sys
import tempfile
import time
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from carom.native.backend.widths import inputs_of
from carom.native.kernel import Kernel
from carom.native.machine import CHECK_BOUNDS
from carom.native.sources import sha256

_SUFFIX = ".kernel"
_UNUSED_SECONDS = 30 * 24 * 3600


@functools.cache
def _compiler_digest() -> str:
    versions = sys.version, sys.platform, metadata.version("numba"), metadata.version("llvmlite")
    texts = [path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py"))]
    return sha256(repr((versions, CHECK_BOUNDS)).encode() + b"".join(texts))


def key(kernel: Kernel) -> str:
    """Identify a kernel's portable code."""
    text = repr((_compiler_digest(), kernel.digest, inputs_of(kernel)))
    return f"{kernel.name}-{sha256(text.encode())[:24]}"


def _own_folder() -> Path:
    chosen = os.environ.get("CAROM_CACHE_DIR")
    if not chosen:
        from platformdirs import user_cache_dir

        chosen = user_cache_dir("carom", appauthor=False)
    folder = Path(chosen).expanduser()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def _spare_folder() -> Path:
    """The files are code, so a folder among other users' files must be ours alone."""
    user = os.getuid() if hasattr(os, "getuid") else None
    folder = Path(tempfile.gettempdir(), f"carom-cache-{user}")
    folder.mkdir(mode=0o700, exist_ok=True)  # first, so that nobody can slip one in after the check
    status = folder.lstat()
    if user is not None and (status.st_uid, status.st_mode & ~0o2700) != (user, stat.S_IFDIR):
        raise PermissionError(f"{folder} is not private")
    return folder


def folders() -> Iterator[Path]:
    """The folders where kernels can be kept, best first."""
    for find in (_own_folder, _spare_folder):
        with contextlib.suppress(OSError, RuntimeError):  # the latter if there is no home folder
            yield find()


@contextlib.contextmanager
def _scratch_file(folder: Path, name: str) -> Iterator[Path]:
    path = folder / f"{name}.{os.urandom(6).hex()}.partial{_SUFFIX}"
    try:
        yield path
    finally:
        path.unlink(missing_ok=True)


def _is_writable(folder: Path) -> bool:
    """Only trying will tell: permissions say nothing of a full disk, or of what root can do."""
    try:
        # Not a `TemporaryFile`: on Windows it takes a refusal for a name in use, and tries another.
        with _scratch_file(folder, "carom.probe") as probe:
            probe.write_bytes(b"?")
    except OSError:
        return False
    return True


def read(name: str) -> bytes | None:
    """The payload stored under `name`, if it is there and whole."""
    for folder in folders():
        path = folder / (name + _SUFFIX)
        with contextlib.suppress(OSError):
            stored = path.read_bytes()
            if hashlib.sha256(stored[32:]).digest() == stored[:32]:
                with contextlib.suppress(OSError):
                    os.utime(path)  # in use, so not to be pruned
                return stored[32:]
        if _is_writable(folder):
            break  # `write` would not have gone further either
    return None


def write(name: str, payload: bytes) -> None:
    """Store a payload in the first folder that takes it."""
    for folder in folders():
        with contextlib.suppress(OSError):
            with _scratch_file(folder, name) as partial:
                partial.write_bytes(hashlib.sha256(payload).digest() + payload)
                partial.replace(folder / (name + _SUFFIX))
            _prune(folder)
            return


@functools.cache
def _prune(folder: Path) -> None:
    for path in folder.glob(f"carom.*{_SUFFIX}"):
        with contextlib.suppress(OSError):
            if time.time() - path.stat().st_mtime > _UNUSED_SECONDS:
                path.unlink()
