"""Hints that ask for memory before it is needed. They change nothing but the time taken."""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types

from carom.native.intrinsics import intrinsic
from carom.native.lanes import IR_I32, IR_I64
from carom.native.record import POINTER, Record
from carom.native.table import Table, address_of
from carom.native.table_header import ALIGNMENT


def prefetch(row: Record, lines: int) -> None:
    """Start to bring the first cache lines of a row in from memory."""


def _prefetch(context: Any, builder: Any, _signature: Any, args: Sequence[Any]) -> Any:
    kind = ir.FunctionType(ir.VoidType(), [POINTER, IR_I32, IR_I32, IR_I32])
    fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    with cgutils.for_range(builder, args[1]) as loop:
        address = builder.gep(args[0], [builder.mul(loop.index, IR_I64(ALIGNMENT))])
        builder.call(fetch, [address, IR_I32(0), IR_I32(3), IR_I32(1)])  # to read, to keep, as data
    return context.get_dummy_value()


intrinsic(prefetch, lambda _row, _lines: types.none, _prefetch)


def prefetch_row(table: Table[Any], index: int) -> None:
    """As `prefetch`, for a table of numbers."""


def _prefetch_row(context: Any, builder: Any, signature: Any, args: Sequence[Any]) -> Any:
    address = address_of(context, builder, signature.args[0], *args)
    return _prefetch(context, builder, signature, [address, IR_I64(1)])


intrinsic(prefetch_row, lambda _table, _index: types.none, _prefetch_row)
