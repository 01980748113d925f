"""The compiled engine that a wheel carries, and that a source tree or editable install lacks."""

import importlib
import importlib.util
from typing import Any

PACKAGE = "carom.native.compiled"
"""The build writes it. It holds an extension module for each lane width."""

MANIFEST: Any = importlib.import_module(PACKAGE) if importlib.util.find_spec(PACKAGE) else None
"""None, or a module with the `DIGESTS` of the source that was compiled."""


def library_name(width: int) -> str:
    return f"lanes{width}"


def library(width: int) -> Any:
    """A module with a function for each kernel, under the kernel's dotted name."""
    return importlib.import_module(f"{PACKAGE}.{library_name(width)}")
