"""Calling Python from a kernel."""

import ctypes
from collections.abc import Callable, Iterator

_FUNCTION = ctypes.CFUNCTYPE(None)


def call_back(address: int) -> None:
    """Run the `Callback` at an address. It may change any row, but must not grow a table in use."""


class Callback:
    """A function for kernels to call. No exception can pass them, so it is kept in `errors`."""

    def __init__(self, function: Callable[[], None]) -> None:
        self.errors: list[BaseException] = []
        calls = _serve(function, self.errors)
        next(calls)
        self._pointer = _FUNCTION(calls.__next__)
        self.address = ctypes.cast(self._pointer, ctypes.c_void_p).value


def _serve(function: Callable[[], None], errors: list[BaseException]) -> Iterator[None]:
    """A generator resumes inside its `try`. A function could meet a Ctrl-C before it got there."""
    while True:
        try:
            while True:
                yield
                function()
        except BaseException as error:  # noqa: BLE001
            if isinstance(error, GeneratorExit) and not error.__traceback__.tb_next:  # type: ignore[union-attr]
                return
            errors.append(error)
