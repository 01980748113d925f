"""The code for a table's length, indexing, methods and iteration."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import RefType, iternext_impl, lower_builtin
from numba.extending import models, register_model

from carom.native.frontend.intrinsics import (
    IR_I64,
    POINTER,
    attributes,
    call_c,
    intrinsic,
    template,
)
from carom.native.frontend.records import Cursor, TableType, offset_by, tagged
from carom.native.machine import CHECK_BOUNDS
from carom.native.table import HEADER


def _header(builder: Any, table: Any, name: str) -> Any:
    cell = POINTER if name == "rows" else IR_I64
    offset = 8 * list(HEADER.names or ()).index(name)
    return builder.bitcast(offset_by(builder, table, offset), cell.as_pointer())


def _read_header(builder: Any, table: Any, name: str) -> Any:
    return tagged(builder.load(_header(builder, table, name)), name)


def _write_count(builder: Any, table: Any, count: Any) -> None:
    tagged(builder.store(count, _header(builder, table, "count")), "count")


def count_of(builder: Any, table: Any) -> Any:
    return _read_header(builder, table, "count")


def rows_of(builder: Any, table: Any) -> Any:
    return _read_header(builder, table, "rows")


def _set_count(context: Any, builder: Any, table: Any, count: Any, row_size: int) -> None:
    capacity = _read_header(builder, table, "capacity")
    with cgutils.if_unlikely(builder, builder.icmp_signed(">", count, capacity)):
        grown = call_c(builder, "carom.grow", ir.IntType(1), table, count, IR_I64(row_size))
        grown.callee.attributes.add("cold")
        with cgutils.if_unlikely(builder, builder.not_(grown)):
            context.call_conv.return_user_exc(builder, MemoryError, ("the world is too large",))
    _write_count(builder, table, count)


@register_model(Cursor)
class _CursorModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Cursor) -> None:
        members = [("table", kind.table), ("index", types.EphemeralPointer(types.int64))]
        super().__init__(manager, kind, members)


def check_index(context: Any, builder: Any, index: Any, count: Any, what: object) -> None:
    if CHECK_BOUNDS:
        with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", index, count)):
            context.call_conv.return_user_exc(builder, IndexError, (f"bad index into {what}",))


def address_of(context: Any, builder: Any, kind: TableType, table: Any, index: Any) -> Any:
    check_index(context, builder, index, count_of(builder, table), kind)
    offset = builder.mul(index, IR_I64(kind.row.dtype.itemsize))
    return offset_by(builder, rows_of(builder, table), offset)


def _extend(context: Any, builder: Any, kind: TableType, table: Any) -> Any:
    index = count_of(builder, table)
    _set_count(context, builder, table, builder.add(index, IR_I64(1)), kind.row.dtype.itemsize)
    return address_of(context, builder, kind, table, index)


def _append(context: Any, builder: Any, signature: Any, args: Sequence[Any]) -> Any:
    kind, value_kind = signature.args
    kind.row.store(context, builder, _extend(context, builder, kind, args[0]), value_kind, args[1])
    return context.get_dummy_value()


def _append_if(context: Any, builder: Any, signature: Any, args: Sequence[Any]) -> Any:
    kind, value_kind, _ = signature.args
    count = count_of(builder, args[0])
    kind.row.store(context, builder, _extend(context, builder, kind, args[0]), value_kind, args[1])
    _write_count(builder, args[0], builder.add(count, builder.zext(args[2], IR_I64)))
    return context.get_dummy_value()


def _add(context: Any, builder: Any, signature: Any, args: Sequence[Any]) -> Any:
    row = signature.args[0].row
    address = _extend(context, builder, signature.args[0], args[0])
    cgutils.memset(builder, address, IR_I64(row.dtype.itemsize), 0)
    return row.load(builder, address)


def _pop(context: Any, builder: Any, signature: Any, args: Sequence[Any]) -> Any:
    last = builder.sub(count_of(builder, args[0]), IR_I64(1))
    address = address_of(context, builder, signature.args[0], args[0], last)
    _write_count(builder, args[0], last)
    return signature.args[0].row.load(builder, address)


def _resize(context: Any, builder: Any, signature: Any, args: Sequence[Any]) -> Any:
    _set_count(context, builder, args[0], args[1], signature.args[0].row.dtype.itemsize)
    return context.get_dummy_value()


_METHODS: dict[str, Callable[..., Any]] = {
    "append": _append,
    "append_if": _append_if,
    "add": _add,
    "pop": _pop,
    "resize": _resize,
}
for _name, _emit in _METHODS.items():
    lower_builtin(f"table.{_name}", TableType, types.VarArg(types.Any))(_emit)


def _method(kind: TableType, name: str) -> Any:
    if name not in _METHODS:
        return None
    result = kind.row.kind if name in ("add", "pop") else types.none
    return types.BoundFunction(template(f"table.{name}", lambda *_: result, kind), kind)


attributes(TableType, _method)


def _get(context: Any, builder: Any, signature: Any, args: Sequence[Any]) -> Any:
    kind = signature.args[0]
    return kind.row.load(builder, address_of(context, builder, kind, *args))


def _set(context: Any, builder: Any, signature: Any, args: Sequence[Any]) -> Any:
    kind, _, value_kind = signature.args
    address = address_of(context, builder, kind, args[0], args[1])
    kind.row.store(context, builder, address, value_kind, args[2])
    return context.get_dummy_value()


def _indexed(table: Any, index: Any) -> bool:
    return isinstance(table, TableType) and index == types.int64


intrinsic(
    len,
    lambda table: types.int64 if isinstance(table, TableType) else None,
    lambda _context, builder, _signature, args: count_of(builder, args[0]),
    [(TableType,)],
)
intrinsic(
    operator.getitem,
    lambda table, index: table.row.kind if _indexed(table, index) else None,
    _get,
    [(TableType, types.Integer)],
)
intrinsic(
    operator.setitem,
    lambda table, index, _value: types.none if _indexed(table, index) else None,
    _set,
    [(TableType, types.Integer, types.Any)],
)


@lower_builtin("getiter", TableType)  # type: ignore[untyped-decorator]
def _start(context: Any, builder: Any, signature: Any, args: Sequence[Any]) -> Any:
    cursor = context.make_helper(builder, signature.return_type)
    cursor.table, cursor.index = args[0], cgutils.alloca_once_value(builder, IR_I64(0))
    return cursor._getvalue()


@lower_builtin("iternext", Cursor)  # type: ignore[untyped-decorator]
@iternext_impl(RefType.UNTRACKED)  # type: ignore[untyped-decorator]
def _next(context: Any, builder: Any, signature: Any, args: Sequence[Any], result: Any) -> None:
    kind = signature.args[0].table
    cursor = context.make_helper(builder, signature.args[0], args[0])
    index = builder.load(cursor.index)
    more = builder.icmp_signed("<", index, count_of(builder, cursor.table))
    result.set_valid(more)
    with builder.if_then(more):
        result.yield_(
            kind.row.load(builder, address_of(context, builder, kind, cursor.table, index))
        )
        builder.store(builder.add(index, IR_I64(1)), cursor.index)
