"""The code for atomics, the clock, callbacks, bit scans and prefetches."""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types

from carom.native.atomics import atomic_add, atomic_load, atomic_store, seconds, yield_thread
from carom.native.bits import lowest_bit
from carom.native.callback import call_back
from carom.native.frontend.intrinsics import IR_F64, IR_I32, IR_I64, POINTER, call_c, intrinsic
from carom.native.frontend.tables import address_of
from carom.native.prefetch import prefetch, prefetch_row
from carom.native.table import ALIGNMENT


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
    call_c(builder, "carom.yield_thread", ir.VoidType())
    return context.get_dummy_value()


def _seconds(_context: Any, builder: Any, _signature: Any, _args: Sequence[Any]) -> Any:
    return call_c(builder, "carom.seconds", IR_F64)


def _call_back(context: Any, builder: Any, _signature: Any, args: Sequence[Any]) -> Any:
    builder.call(builder.inttoptr(args[0], ir.FunctionType(ir.VoidType(), []).as_pointer()), [])
    return context.get_dummy_value()


def _lowest_bit(_context: Any, builder: Any, _signature: Any, args: Sequence[Any]) -> Any:
    return builder.cttz(args[0], cgutils.false_bit)


def _prefetch(context: Any, builder: Any, _signature: Any, args: Sequence[Any]) -> Any:
    kind = ir.FunctionType(ir.VoidType(), [POINTER, IR_I32, IR_I32, IR_I32])
    fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    with cgutils.for_range(builder, args[1]) as loop:
        address = builder.gep(args[0], [builder.mul(loop.index, IR_I64(ALIGNMENT))])
        builder.call(fetch, [address, IR_I32(0), IR_I32(3), IR_I32(1)])  # to read, to keep, as data
    return context.get_dummy_value()


def _prefetch_row(context: Any, builder: Any, signature: Any, args: Sequence[Any]) -> Any:
    address = address_of(context, builder, signature.args[0], *args)
    return _prefetch(context, builder, signature, [address, IR_I64(1)])


intrinsic(atomic_load, lambda _counter: types.int64, _atomic_load)
intrinsic(atomic_store, lambda _counter, _value: types.none, _atomic_store)
intrinsic(atomic_add, lambda _counter, _change: types.int64, _atomic_add)
intrinsic(yield_thread, lambda: types.none, _yield_thread)
intrinsic(seconds, lambda: types.float64, _seconds)
intrinsic(call_back, lambda _address: types.none, _call_back)
intrinsic(lowest_bit, lambda _word: types.int64, _lowest_bit)
intrinsic(prefetch, lambda _row, _lines: types.none, _prefetch)
intrinsic(prefetch_row, lambda _table, _index: types.none, _prefetch_row)
