"""The header of a table, and the code that moves its rows to a larger block."""

import sys
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils

from carom.native.intrinsics import call_c
from carom.native.lanes import IR_I32, IR_I64
from carom.native.record import POINTER, offset_by, tagged

# `heap` is the block that a kernel allocated, or zero while Python owns the rows.
HEADER = np.dtype([("rows", "i8"), ("count", "i8"), ("capacity", "i8"), ("heap", "i8")])
ALIGNMENT = 64
HUGE_PAGE = 2**21
"""Large tables ask for huge pages: jumping about in small ones is much slower."""
_MADV_DONTNEED, _MADV_HUGEPAGE = 4, 14


def _header(builder: Any, table: Any, name: str) -> Any:
    cell = POINTER if name in ("rows", "heap") else IR_I64
    offset = 8 * list(HEADER.names or ()).index(name)
    return builder.bitcast(offset_by(builder, table, offset), cell.as_pointer())


def _read_header(builder: Any, table: Any, name: str) -> Any:
    return tagged(builder.load(_header(builder, table, name)), name)


def write_header(builder: Any, table: Any, name: str, value: Any) -> None:
    tagged(builder.store(value, _header(builder, table, name)), name)


def count_of(builder: Any, table: Any) -> Any:
    return _read_header(builder, table, "count")


def rows_of(builder: Any, table: Any) -> Any:
    return _read_header(builder, table, "rows")


def _grower(module: Any) -> Any:
    """`grow(table, count, row size)`, which is false if there is no memory."""
    if "carom.grow" in module.globals:
        return module.globals["carom.grow"]
    grow = ir.Function(
        module, ir.FunctionType(ir.IntType(1), [POINTER, IR_I64, IR_I64]), "carom.grow"
    )
    grow.linkage = "linkonce_odr"
    grow.attributes.add("noinline")
    grow.attributes.add("cold")
    table, count, size = grow.args
    builder = ir.IRBuilder(grow.append_basic_block())

    def advise(rows: Any, length: Any, advice: int) -> None:
        """Tell Linux about the whole huge pages of a large table."""
        whole = builder.and_(length, IR_I64(-HUGE_PAGE))
        if sys.platform == "linux":
            with builder.if_then(cgutils.is_not_null(builder, whole)):
                call_c(builder, "madvise", IR_I32, rows, whole, IR_I32(advice))

    capacity = builder.add(builder.add(count, builder.lshr(count, IR_I64(1))), IR_I64(16))
    length = builder.mul(capacity, size)
    huge = builder.icmp_unsigned(">=", length, IR_I64(HUGE_PAGE))
    alignment = builder.select(huge, IR_I64(HUGE_PAGE), IR_I64(ALIGNMENT))
    block = call_c(builder, "PyMem_RawMalloc", POINTER, builder.add(length, alignment))
    with builder.if_then(cgutils.is_null(builder, block)):
        builder.ret(cgutils.false_bit)
    padding = builder.and_(
        builder.neg(builder.ptrtoint(block, IR_I64)), builder.sub(alignment, IR_I64(1))
    )
    rows, old = offset_by(builder, block, padding), _read_header(builder, table, "heap")
    advise(rows, length, _MADV_HUGEPAGE)
    used = builder.mul(count_of(builder, table), size)
    cgutils.raw_memcpy(builder, rows, rows_of(builder, table), used, 1)
    with builder.if_then(cgutils.is_not_null(builder, old)):
        room = builder.mul(_read_header(builder, table, "capacity"), size)
        advise(rows_of(builder, table), room, _MADV_DONTNEED)  # `free` alone would keep them
        call_c(builder, "PyMem_RawFree", ir.VoidType(), old)
    for name, value in (("rows", rows), ("capacity", capacity), ("heap", block)):
        write_header(builder, table, name, value)
    builder.ret(cgutils.true_bit)
    return grow


def set_count(context: Any, builder: Any, table: Any, count: Any, row_size: int) -> None:
    capacity = _read_header(builder, table, "capacity")
    with cgutils.if_unlikely(builder, builder.icmp_signed(">", count, capacity)):
        grown = builder.call(_grower(builder.module), [table, count, IR_I64(row_size)])
        with cgutils.if_unlikely(builder, builder.not_(grown)):
            context.call_conv.return_user_exc(builder, MemoryError, ("the world is too large",))
    write_header(builder, table, "count", count)
