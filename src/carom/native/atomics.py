"""What kernels need from the processor and the operating system: atomics, a pause and a clock."""

import ctypes
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import binding
from numba.core import cgutils, types

from carom.native.intrinsics import call_c, intrinsic
from carom.native.lanes import IR_F64, IR_I32, IR_I64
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


def atomic_load(counter: Counter) -> int:  # type: ignore[empty-body]
    """A counter's value."""


def atomic_store(counter: Counter, value: int) -> None:
    """Set a counter."""


def atomic_add(counter: Counter, change: int) -> int:  # type: ignore[empty-body]
    """Add to a counter, and return what it was."""


def yield_thread() -> None:
    """Let another thread have this processor, if one is waiting."""


def seconds() -> float:  # type: ignore[empty-body]
    """The clock of `time.perf_counter`."""


def _cell(builder: Any, counter: Any) -> Any:
    return builder.bitcast(counter, IR_I64.as_pointer())


def _atomic_load(_context: Any, builder: Any, _signature: Any, args: Sequence[Any]) -> Any:
    return builder.load_atomic(_cell(builder, args[0]), "acquire", 8)


def _atomic_store(context: Any, builder: Any, _signature: Any, args: Sequence[Any]) -> Any:
    builder.store_atomic(args[1], _cell(builder, args[0]), "release", 8)
    return context.get_dummy_value()


def _atomic_add(_context: Any, builder: Any, _signature: Any, args: Sequence[Any]) -> Any:
    return builder.atomic_rmw("add", _cell(builder, args[0]), args[1], "acq_rel")


def _yield_thread(context: Any, builder: Any, _signature: Any, _args: Sequence[Any]) -> Any:
    call_c(builder, "carom.yield_thread", IR_I32)
    return context.get_dummy_value()


def _seconds(_context: Any, builder: Any, _signature: Any, _args: Sequence[Any]) -> Any:
    if sys.version_info >= (3, 13):
        cell = cgutils.alloca_once(builder, IR_I64)
        call_c(builder, "PyTime_PerfCounterRaw", IR_I32, cell)
        nanoseconds = builder.load(cell)
    else:
        nanoseconds = call_c(builder, "_PyTime_GetPerfCounter", IR_I64)
    return builder.fmul(builder.sitofp(nanoseconds, IR_F64), IR_F64(1e-9))


if sys.platform == "win32":
    _yielder = ctypes.windll.kernel32.SwitchToThread
else:
    _yielder = ctypes.CDLL(None).sched_yield
binding.add_symbol("carom.yield_thread", ctypes.cast(_yielder, ctypes.c_void_p).value)

intrinsic(atomic_load, lambda _counter: types.int64, _atomic_load)
intrinsic(atomic_store, lambda _counter, _value: types.none, _atomic_store)
intrinsic(atomic_add, lambda _counter, _change: types.int64, _atomic_add)
intrinsic(yield_thread, lambda: types.none, _yield_thread)
intrinsic(seconds, lambda: types.float64, _seconds)
