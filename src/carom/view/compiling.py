"""How the painting kernels are compiled: as the engine's are, but for plain arrays."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar, cast

import numba
import numpy as np

from carom.host import startup  # whole, so that the engine's source stays out of the digest
from carom.native.kernel import Kernel

Function = TypeVar("Function", bound=Callable[..., Any])

_ARRAYS = {"Pixels": (np.uint32, 2), "Floats": (np.float64, 2), "Ints": (np.int64, 1)}


class _Painter(Kernel):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function, optional=False, nogil=False)
        annotations = function.__annotations__
        self._kinds = [_ARRAYS[kind] for name, kind in annotations.items() if name != "return"]

    @cached_property
    def signature(self) -> Any:
        arrays = [numba.types.Array(numba.from_dtype(t), rank, "C") for t, rank in self._kinds]
        return numba.types.none(*arrays)

    def __call__(self, *arrays: Any) -> None:
        # No dispatcher stands between Python and the machine code to check this.
        for array, kind in zip(arrays, self._kinds, strict=True):
            if (array.dtype, array.ndim) != kind or not array.flags.c_contiguous:
                raise TypeError(f"{self.name} takes {self.signature.args}")
        if self._compiled is None:  # with its fellows, so that a game waits only once
            module = self.function.__module__
            startup.prepare([other for other in _painters if other.function.__module__ == module])
        self.call(*arrays)


_painters: list[_Painter] = []


def kernel(function: Function) -> Function:
    """A function of arrays that Python calls."""
    _painters.append(_Painter(function))
    return cast(Function, _painters[-1])


def helper(function: Function) -> Function:
    """A small function that is copied into the kernels that call it."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return cast(Function, numba.njit(forceinline=True, error_model="numpy", **options)(function))


def compile_painters(progress: Callable[[int, int, str], object] | None = None) -> None:
    """Load every painting kernel, calling `progress(done, total, name)` if any must compile."""
    startup.prepare(_painters, progress)
