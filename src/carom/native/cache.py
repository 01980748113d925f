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
import re
import stat
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import llvmlite
import numba

from carom.native.machine import CHECK_BOUNDS, CPU_FEATURES, CPU_NAME, WIDTH

_SUFFIX = ".kernel"
_UNUSED_SECONDS = 30 * 24 * 3600
_IMPORT = re.compile(rb"^from (carom[\w.]*) import", re.MULTILINE)
_PLATFORM = repr(
    (
        (sys.version, sys.platform, numba.__version__, llvmlite.__version__, numba.config.OPT),
        (CPU_NAME, CPU_FEATURES, WIDTH, CHECK_BOUNDS),
    )
).encode()


@functools.cache
def _source(module: str) -> tuple[bytes, list[str]]:
    """A module's digest, and the modules of Carom that it imports from."""
    spec = sys.modules[module].__spec__
    try:
        text = spec.loader.get_data(spec.origin)  # type: ignore[union-attr]
    except (AttributeError, OSError):
        text = os.urandom(16)  # unknown source can match no file
    imports = [name.decode() for name in _IMPORT.findall(text)]
    return hashlib.sha256(text).digest(), [name for name in imports if name in sys.modules]


def sources(module: str) -> list[str]:
    """A module, and all of Carom's that it imports from, however indirectly."""
    modules = [module]
    for name in modules:
        modules.extend(found for found in _source(name)[1] if found not in modules)
    return modules


@functools.cache
def source_digest(module: str) -> str:
    """Identify the text of a module's `sources`."""
    return hashlib.sha256(b"".join(_source(name)[0] for name in sources(module))).hexdigest()


def digest(module: str) -> str:
    """Identify the machine code that a module compiles to here."""
    return hashlib.sha256(_PLATFORM + source_digest(module).encode()).hexdigest()[:24]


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


def _is_writable(folder: Path) -> bool:
    """Only trying will tell: permissions say nothing of a full disk, or of what root can do."""
    try:
        with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
            return probe.write(b"?") == 1
    except OSError:
        return False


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
            partial = folder / f"{name}.{os.urandom(6).hex()}.partial{_SUFFIX}"
            try:
                partial.write_bytes(hashlib.sha256(payload).digest() + payload)
                partial.replace(folder / (name + _SUFFIX))
            finally:
                partial.unlink(missing_ok=True)
            _prune(folder)
            return


@functools.cache
def _prune(folder: Path) -> None:
    for path in folder.glob(f"carom.*{_SUFFIX}"):
        with contextlib.suppress(OSError):
            if time.time() - path.stat().st_mtime > _UNUSED_SECONDS:
                path.unlink()
