"""Digests of source code, which tell one version of a module from another."""

import functools
import os
import re
import sys

from carom.native.prebuilt import MANIFEST

_IMPORT = rb"(?m)^from (carom[\w.]*) import"


def sha256(data: bytes) -> str:
    import hashlib  # it loads OpenSSL, which a wheel's start can do without

    return hashlib.sha256(data).hexdigest()


@functools.cache
def _source(module: str) -> tuple[str, list[str]]:
    """A module's digest, and the modules of Carom that it imports from."""
    spec = sys.modules[module].__spec__
    try:
        text = spec.loader.get_data(spec.origin)  # type: ignore[union-attr]
    except (AttributeError, OSError):
        text = os.urandom(16)  # unknown source can match no file
    imports = [name.decode() for name in re.findall(_IMPORT, text)]
    return sha256(text), [name for name in imports if name in sys.modules]


def sources(module: str) -> list[str]:
    """A module, and all of Carom's that it imports from, however indirectly."""
    modules = [module]
    for name in modules:
        modules.extend(found for found in _source(name)[1] if found not in modules)
    return modules


@functools.cache
def source_digest(module: str) -> str:
    """Identify the text of a module's `sources`."""
    if MANIFEST:  # a frozen program has no source to read
        return str(MANIFEST.DIGESTS[module])
    return sha256("".join(_source(name)[0] for name in sources(module)).encode())
