"""What kernels need from the processor and the operating system: atomics, a pause and a clock."""

import ctypes
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import binding
from numba.core import cgutils, types

from carom.native.lanes import F64, I32, I64
from carom.native.primitive import call_c, define
from carom.native.record import Reference, Storage, by_address


class _CounterType(Reference):
    pass


_COUNTER = _CounterType("Counter")
by_address(_CounterType)


class Counter:
    """A record field that threads share. What is written before it changes is seen after."""

    @staticmethod
    def storage() -> Storage:
        return Storage(np.dtype("i8"), _COUNTER, 8)


def peek(counter: Counter) -> int:  # type: ignore[empty-body]
    """A counter's value."""


def publish(counter: Counter, value: int) -> None:
    """Set a counter."""


def bump(counter: Counter, change: int) -> int:  # type: ignore[empty-body]
    """Add to a counter, and return what it was."""


def give_way() -> None:
    """Let another thread have this processor, if one is waiting."""


def seconds() -> float:  # type: ignore[empty-body]
    """The clock of `time.perf_counter`."""


def _cell(builder: Any, counter: Any) -> Any:
    return builder.bitcast(counter, I64.as_pointer())


def _peek(_context: Any, builder: Any, _signature: Any, args: Sequence[Any]) -> Any:
    return builder.load_atomic(_cell(builder, args[0]), "acquire", 8)


def _publish(context: Any, builder: Any, _signature: Any, args: Sequence[Any]) -> Any:
    builder.store_atomic(args[1], _cell(builder, args[0]), "release", 8)
    return context.get_dummy_value()


def _bump(_context: Any, builder: Any, _signature: Any, args: Sequence[Any]) -> Any:
    return builder.atomic_rmw("add", _cell(builder, args[0]), args[1], "acq_rel")


def _give_way(context: Any, builder: Any, _signature: Any, _args: Sequence[Any]) -> Any:
    call_c(builder, "carom.give_way", I32)
    return context.get_dummy_value()


def _seconds(_context: Any, builder: Any, _signature: Any, _args: Sequence[Any]) -> Any:
    if sys.version_info >= (3, 13):
        cell = cgutils.alloca_once(builder, I64)
        call_c(builder, "PyTime_PerfCounterRaw", I32, cell)
        nanoseconds = builder.load(cell)
    else:
        nanoseconds = call_c(builder, "_PyTime_GetPerfCounter", I64)
    return builder.fmul(builder.sitofp(nanoseconds, F64), F64(1e-9))


if sys.platform == "win32":
    _yielder = ctypes.windll.kernel32.SwitchToThread
else:
    _yielder = ctypes.CDLL(None).sched_yield
binding.add_symbol("carom.give_way", ctypes.cast(_yielder, ctypes.c_void_p).value)

define(peek, lambda _counter: types.int64, _peek)
define(publish, lambda _counter, _value: types.none, _publish)
define(bump, lambda _counter, _change: types.int64, _bump)
define(give_way, lambda: types.none, _give_way)
define(seconds, lambda: types.float64, _seconds)
