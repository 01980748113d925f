"""The decorators that make machine code of Python, each for its annotated signature only.

A `kernel` is compiled and cached by itself. Other kernels call it through a pointer, so a caller
never compiles its callees again. An `inline` function is copied into its callers instead.

In a wheel everything is compiled already, and `kernel` gives the library's function of that name.
"""

import contextlib
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar, cast

from carom.native.machine import WIDTH
from carom.native.prebuilt import MANIFEST, library
from carom.native.sources import source_digest

Function = TypeVar("Function", bound=Callable[..., Any])
Progress = Callable[[int, int, str], object]

_LIBRARY = library(WIDTH) if MANIFEST else None


class Array(NamedTuple):
    """The type of an argument that is a C-contiguous NumPy array."""

    dtype: Any
    ndim: int


def _name_of(function: Callable[..., Any]) -> str:
    return f"{function.__module__}.{function.__name__}"


class Compiled:
    """What kernels and inline functions share."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self.name, self.__doc__ = function, _name_of(function), function.__doc__

    def callees(self) -> Iterator["Compiled"]:
        for name in self.function.__code__.co_names:
            found = self.function.__globals__.get(name)
            if isinstance(found, Compiled):
                yield found


class Inline(Compiled):
    pass


class GenericInline(Inline):
    """Compiled for whatever types it is called with, not for its annotations."""


class Kernel(Compiled):
    """A compiled function.

    Python passes it numbers, arrays, and records by their address. For a `Vec` it may pass what a
    user gave: that is checked as by `checks.pair`, under the parameter's name. A kernel may return
    numbers, a `Vec`, which Python gets as a `Vec2`, or a tuple of these.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        *,
        optional: bool = False,
        nogil: bool = False,
        arrays: Sequence[Array] = (),
    ) -> None:
        super().__init__(function)
        self.optional, self.nogil, self.arrays = optional, nogil, arrays
        # Taken now, while the files on disk are still the ones that were imported.
        self.digest = source_digest(function.__module__)
        self.call: Callable[..., Any] = self._first_call
        KERNELS.append(self)

    __call__ = property(operator.attrgetter("call"))  # a method would cost a Python frame

    def _first_call(self, *args: Any) -> Any:
        load([self])
        return self.call(*args)


KERNELS: list[Kernel] = []
"""Those that have been imported. In a wheel there are none."""
WATCHERS: list[Callable[[], object]] = []


def load(roots: Sequence[Any], progress: Progress | None = None) -> None:
    """Make kernels ready to run, with all that they call but for optional ones.

    `progress(done, total, name)` counts those that have to be compiled; by default, on stderr.
    """
    if _LIBRARY:
        return
    from carom.native.backend import jit

    needed: list[Compiled] = list(roots)
    for caller in needed:
        for callee in caller.callees():
            if callee not in needed and not (isinstance(callee, Kernel) and callee.optional):
                needed.append(callee)
    jit.load([item for item in needed if isinstance(item, Kernel)], progress)


@contextlib.contextmanager
def while_compiling(callback: Callable[[], object]) -> Iterator[None]:
    """Within the block, call back many times a second whenever a kernel is being compiled."""
    WATCHERS.append(callback)
    try:
        yield
    finally:
        WATCHERS.remove(callback)


def _kernel(function: Function, **options: Any) -> Function:
    if not _LIBRARY:
        return cast(Function, Kernel(function, **options))
    try:
        return cast(Function, getattr(_LIBRARY, _name_of(function)))
    except AttributeError:
        raise ImportError(
            f"the kernel {_name_of(function)} is not part of this build of Carom; "
            "to write kernels, install Carom with `pip install -e`"
        ) from None


def inline(function: Function) -> Function:
    """A small function that only kernels call."""
    return cast(Function, Inline(function))


def generic_inline(function: Function) -> Function:
    """As `inline`, but the types are those of each call's arguments."""
    return cast(Function, GenericInline(function))


def kernel(function: Function) -> Function:
    """A function that kernels or Python call."""
    return _kernel(function)


def nogil_kernel(function: Function) -> Function:
    """A kernel that lets other Python threads run meanwhile."""
    return _kernel(function, nogil=True)


def optional_kernel(function: Function) -> Function:
    """A feature's kernel, which is not loaded with its callers: the feature must `load` it."""
    return _kernel(function, optional=True)


def array_kernel(function: Function, arrays: Sequence[Array]) -> Function:
    """A kernel that takes arrays and returns nothing. Its caller must check their types."""
    return _kernel(function, arrays=arrays)
