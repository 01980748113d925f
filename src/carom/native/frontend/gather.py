"""The code that moves values between rows of a table and lanes.

Rows are read sixteen bytes at a time and transposed in registers, which is faster than the
gather instructions of the processors that have them, and works on those that have none.
"""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import lower_getattr_generic
from numba.extending import models, register_model

from carom.native.frontend.intrinsics import IR_F32, IR_F64, IR_I64, POINTER, attributes, intrinsic
from carom.native.frontend.records import (
    INDICES,
    Field,
    IndicesType,
    RecordType,
    TableType,
    offset_by,
)
from carom.native.frontend.tables import check_index, count_of, rows_of
from carom.native.frontend.values import LANES, VEC, VECS, WIDE, shuffle
from carom.native.gather import (
    gather,
    gather_four,
    lane_of,
    positive_mask,
    read_rows,
    scatter,
    with_lane,
    write_rows,
)
from carom.native.machine import WIDTH
from carom.native.record import I32, storage_of

_QUAD = ir.VectorType(IR_F32, 4)
_INDEX = Field.of(storage_of(I32))


def _index_cell(context: Any, builder: Any, indices: Any, lane: Any) -> Any:
    check_index(context, builder, lane, IR_I64(WIDTH), "lanes")
    return offset_by(builder, indices, builder.mul(lane, IR_I64(4)))


def _set_index(context: Any, builder: Any, signature: Any, args: Sequence[Any]) -> Any:
    cell = _index_cell(context, builder, args[0], args[1])
    _INDEX.store(context, builder, cell, signature.args[2], args[2])
    return context.get_dummy_value()


def _get_lane(context: Any, builder: Any, _signature: Any, args: Sequence[Any]) -> Any:
    return _INDEX.load(builder, _index_cell(context, builder, *args))


intrinsic(
    operator.getitem,
    lambda indices, _lane: types.int64 if indices == INDICES else None,
    _get_lane,
    [(IndicesType, types.Integer)],
)
intrinsic(
    operator.setitem,
    lambda indices, _lane, _row: types.none if indices == INDICES else None,
    _set_index,
    [(IndicesType, types.Integer, types.Any)],
)


class _Gathered(types.Type):  # type: ignore[misc]
    """One row for each lane, seen from `offset` bytes in."""

    def __init__(self, rows: RecordType, offset: int, lanes: int) -> None:
        self.layout, self.offset, self.lanes = rows.layout, offset, lanes
        super().__init__(f"gathered_{rows}_{offset}_{lanes}")


@register_model(_Gathered)
class _GatheredModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Gathered) -> None:
        super().__init__(manager, kind, ir.ArrayType(POINTER, WIDTH))


def _transpose(builder: Any, rows: list[Any]) -> list[Any]:
    """Transpose each 4 x 4 block of four wide vectors."""

    def mix(first: Any, second: Any, picks: tuple[int, ...]) -> Any:
        order = [g + (p if p < 4 else p - 4 + WIDTH) for g in range(0, WIDTH, 4) for p in picks]
        return shuffle(builder, first, second, order)

    halves = ((0, 4, 1, 5), (2, 6, 3, 7))
    pairs = [(mix(rows[0], rows[1], half), mix(rows[2], rows[3], half)) for half in halves]
    return [mix(*pair, picks) for pair in pairs for picks in ((0, 1, 4, 5), (2, 3, 6, 7))]


def _quads(builder: Any, rows: Any, offset: int) -> list[Any]:
    return [
        builder.bitcast(offset_by(builder, row, offset), _QUAD.as_pointer())
        for row in cgutils.unpack_tuple(builder, rows, WIDTH)
    ]


def _columns(builder: Any, rows: Any, offset: int) -> list[Any]:
    """The four lanes held by the sixteen bytes at `offset` of each row."""
    quads = [builder.load(quad, align=4) for quad in _quads(builder, rows, offset)]
    joined = []
    for parts in (quads[k::4] for k in range(4)):
        while len(parts) > 1:
            both = list(range(2 * parts[0].type.count))
            parts[:] = [
                shuffle(builder, parts[i], parts[i + 1], both) for i in range(0, len(parts), 2)
            ]
        joined.append(parts[0])
    return _transpose(builder, joined)


def _field_type(kind: _Gathered, name: str) -> Any:
    offset, field = kind.layout[name]
    if isinstance(field.kind, RecordType):
        return _Gathered(field.kind, kind.offset + offset, kind.lanes)
    return (VECS if field.kind == VEC else LANES) if field.dtype.base == np.float32 else None


attributes(_Gathered, _field_type)


@lower_getattr_generic(_Gathered)  # type: ignore[untyped-decorator]
def _read(_context: Any, builder: Any, kind: _Gathered, rows: Any, name: str) -> Any:
    offset, field = kind.layout[name]
    if isinstance(field.kind, RecordType):
        return rows
    start = kind.offset + offset
    cells = range(start, start + field.dtype.itemsize, 4)
    columns = {quad: _columns(builder, rows, 16 * quad) for quad in {c // 16 for c in cells}}
    lanes = [columns[cell // 16][cell % 16 // 4] for cell in cells]
    return cgutils.pack_array(builder, lanes) if len(lanes) == 2 else lanes[0]


def _gather_type(lanes: int, table: TableType, _indices: Any) -> Any:
    return None if table.row.dtype.itemsize % 16 else _Gathered(table.row.kind, 0, lanes)


def _gather(context: Any, builder: Any, signature: Any, args: Sequence[Any]) -> Any:
    table, indices = args
    base, size = rows_of(builder, table), signature.args[0].row.dtype.itemsize
    rows = []
    for lane in range(signature.return_type.lanes):
        index = _INDEX.load(builder, offset_by(builder, indices, 4 * lane))
        check_index(context, builder, index, count_of(builder, table), signature.args[0])
        rows.append(offset_by(builder, base, builder.mul(index, IR_I64(size))))
    return cgutils.pack_array(builder, rows * (WIDTH // len(rows)))


def _scatter(context: Any, builder: Any, signature: Any, args: Sequence[Any]) -> Any:
    blocks = _transpose(builder, [*cgutils.unpack_tuple(builder, args[1], 2), args[2], args[3]])
    kind = signature.args[0]
    for lane, quad in enumerate(_quads(builder, args[0], kind.offset)[: kind.lanes]):
        block, start = blocks[lane % 4], lane // 4 * 4
        builder.store(shuffle(builder, block, block, list(range(start, start + 4))), quad, align=4)
    return context.get_dummy_value()


def _scatter_type(rows: Any, *values: Any) -> Any:
    return types.none if rows.offset % 16 == 0 and values == (VECS, LANES, LANES) else None


def _run_of_rows(context: Any, builder: Any, kind: TableType, table: Any, start: Any) -> Any:
    size = kind.row.dtype.itemsize
    last = builder.add(start, IR_I64(4 * WIDTH // size - 1))
    check_index(context, builder, last, count_of(builder, table), kind)
    address = offset_by(builder, rows_of(builder, table), builder.mul(start, IR_I64(size)))
    return builder.bitcast(address, WIDE.as_pointer())


def _read_rows(context: Any, builder: Any, signature: Any, args: Sequence[Any]) -> Any:
    return builder.load(_run_of_rows(context, builder, signature.args[0], *args), align=4)


def _write_rows(context: Any, builder: Any, signature: Any, args: Sequence[Any]) -> Any:
    builder.store(args[2], _run_of_rows(context, builder, signature.args[0], *args[:2]), align=4)
    return context.get_dummy_value()


def _lane_of(context: Any, builder: Any, _signature: Any, args: Sequence[Any]) -> Any:
    check_index(context, builder, args[1], IR_I64(WIDTH), "lanes")
    return builder.fpext(builder.extract_element(*args), IR_F64)


def _positive_mask(_context: Any, builder: Any, _signature: Any, args: Sequence[Any]) -> Any:
    above = builder.fcmp_ordered(">", args[0], WIDE([0.0] * WIDTH))
    return builder.zext(builder.bitcast(above, ir.IntType(WIDTH)), IR_I64)


def _with_lane(context: Any, builder: Any, _signature: Any, args: Sequence[Any]) -> Any:
    check_index(context, builder, args[1], IR_I64(WIDTH), "lanes")
    return builder.insert_element(args[0], builder.fptrunc(args[2], IR_F32), args[1])


intrinsic(
    with_lane, lambda _values, _lane, value: LANES if value == types.float64 else None, _with_lane
)
intrinsic(lane_of, lambda *_: types.float64, _lane_of)
intrinsic(positive_mask, lambda _values: types.int64, _positive_mask)
intrinsic(gather, lambda table, indices: _gather_type(WIDTH, table, indices), _gather)
intrinsic(gather_four, lambda table, indices: _gather_type(4, table, indices), _gather)
intrinsic(scatter, _scatter_type, _scatter)
intrinsic(read_rows, lambda *_: LANES, _read_rows)
intrinsic(write_rows, lambda *_: types.none, _write_rows)
