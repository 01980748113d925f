"""How the painting kernels are compiled: on first use, and once for each machine.

They live in one file and take plain arrays, so Numba's own cache suits them: it goes stale only
when a kernel calls into another file.
"""

from __future__ import annotations

import os
import shutil
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
_TYPES = {"Pixels": "uint32[:, ::1]", "Floats": "float64[:, ::1]", "Ints": "int64[::1]"}
_lock = threading.Lock()


class _Kernel:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self._compiled: Callable[..., Any] | None = None

    def __call__(self, *arrays: object) -> None:
        (self._compiled or self.load())(*arrays)

    def load(self) -> Callable[..., Any]:
        with _lock:
            if self._compiled is None:
                self._compiled = _compile(self.function)
            return self._compiled


_kernels: list[_Kernel] = []


def kernel(function: Function) -> Function:
    """A function of arrays that Python calls."""
    _kernels.append(_Kernel(function))
    return cast(Function, _kernels[-1])


def helper(function: Function) -> Function:
    """A small function that is copied into the kernels that call it."""
    decorate = numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)
    return cast(Function, decorate(function))


def compile_painters(progress: Callable[[int, int, str], object] | None = None) -> None:
    """Load or compile every painting kernel, calling `progress(done, total, name)` before each."""
    for done, item in enumerate(_kernels):
        if progress:
            progress(done, len(_kernels), item.function.__name__)
        item.load()


def _compile(function: Callable[..., Any]) -> Any:
    kinds = [_TYPES[kind] for name, kind in function.__annotations__.items() if name != "return"]
    signature = f"void({', '.join(kinds)})"
    root = os.environ.get("CAROM_CACHE_DIR") or user_cache_path("carom", appauthor=False)
    config: Any = numba.config
    folder = Path(root).expanduser() / ("painters-checked" if config.BOUNDSCHECK else "painters")
    usual, config.CACHE_DIR = config.CACHE_DIR, str(folder)
    try:
        return numba.njit(signature, cache=True, **_OPTIONS)(function)
    except Exception:  # noqa: BLE001 - a damaged or full cache fails in many ways; others recur
        shutil.rmtree(folder, ignore_errors=True)
        return numba.njit(signature, **_OPTIONS)(function)
    finally:
        config.CACHE_DIR = usual
