"""How the painting kernels are compiled: as the engine's are, but for plain arrays."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

from carom.host import startup  # whole, so that the engine's source stays out of the digest
from carom.native.kernel import Array, array_kernel, while_compiling
from carom.native.kernel import generic_inline as helper

__all__ = ["compile_painters", "helper", "kernel", "while_compiling"]

Function = TypeVar("Function", bound=Callable[..., Any])

_ARRAYS = {
    "Pixels": Array(np.uint32, 2),
    "Floats": Array(np.float64, 2),
    "Ints": Array(np.int64, 1),
}
_painters: dict[str, list[Any]] = {}
"""By module."""


def kernel(function: Function) -> Function:
    """A function of arrays that Python calls."""
    kinds = [_ARRAYS[kind] for name, kind in function.__annotations__.items() if name != "return"]
    painter, fellows = array_kernel(function, kinds), _painters.setdefault(function.__module__, [])
    fellows.append(painter)

    def paint(*arrays: Any) -> None:
        for array, kind in zip(arrays, kinds, strict=True):
            if (array.dtype, array.ndim) != kind or not array.flags.c_contiguous:
                raise TypeError(f"{function.__name__} takes contiguous arrays like {kinds}")
        startup.prepare(fellows)  # all at once, so that a game waits only once
        painter(*arrays)

    return cast(Function, paint)


def compile_painters(progress: Callable[[int, int, str], object] | None = None) -> None:
    """Load every painting kernel, calling `progress(done, total, name)` if any must compile."""
    startup.prepare([painter for group in _painters.values() for painter in group], progress)
