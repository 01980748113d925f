"""The types of records, and the loads and stores of their fields."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import lower_getattr_generic, lower_setattr_generic
from numba.extending import models, register_model

from carom.native.atomics import Counter
from carom.native.formula import Vec, VecW
from carom.native.frontend.intrinsics import IR_F32, IR_F64, IR_I64, POINTER, attributes, intrinsic
from carom.native.frontend.values import LANES, PACKED, VEC, VECS, WIDE
from carom.native.gather import Indices
from carom.native.lanes import Lanes
from carom.native.record import Record, Storage
from carom.native.table import Table


class Reference(types.Type):  # type: ignore[misc]
    """The Numba type of anything that kernels hold by its address."""


class RecordType(Reference):
    def __init__(self, record: type[Record]) -> None:
        self.record = record
        super().__init__(f"{record.__module__}.{record.__name__}".replace(".", "_"))

    @functools.cached_property
    def layout(self) -> dict[str, tuple[int, "Field"]]:
        return {
            name: (offset, Field.of(storage, f"{self.record.__name__}.{name}"))
            for name, (offset, storage) in self.record.layout.items()
        }


class TableType(Reference, types.IterableType):  # type: ignore[misc]
    def __init__(self, row: "Field") -> None:
        self.row = row
        super().__init__(f"Table_{row.kind}_{row.dtype.itemsize}")

    @property
    def iterator_type(self) -> "Cursor":
        return Cursor(self)


class Cursor(types.SimpleIteratorType):  # type: ignore[misc]
    def __init__(self, table: TableType) -> None:
        self.table = table
        super().__init__(f"iter_{table}", table.row.kind)


class IndicesType(Reference):
    pass


class _CounterType(Reference):
    pass


for _kind in (RecordType, TableType, IndicesType, _CounterType):
    register_model(_kind)(models.OpaqueModel)

INDICES = IndicesType("Indices")
_TYPES = {
    float: types.float64,
    int: types.int64,
    bool: types.boolean,
    Vec: VEC,
    VecW: VECS,
    Lanes: LANES,
    Indices: INDICES,
    Counter: _CounterType("Counter"),
}


def type_of(storage: Storage) -> Any:
    """The Numba type that a stored value reads as."""
    if storage.kind is Table:
        return TableType(Field.of(storage.row))
    return RecordType(storage.kind) if issubclass(storage.kind, Record) else _TYPES[storage.kind]


def tagged(access: Any, name: str) -> Any:
    """Tell LLVM that a load or store meets none that is tagged with another name.

    Otherwise any store might change any table's address or length, and loops would reload them.
    """
    module = access.module
    kind = module.add_metadata([name, module.add_metadata(["carom"]), IR_I64(0)])
    access.set_metadata("tbaa", module.add_metadata([kind, kind, IR_I64(0)]))
    return access


class Field(NamedTuple):
    """A `Storage` in Numba's terms: a field of a record, or a row of a table."""

    dtype: np.dtype[Any]
    kind: Any
    alignment: int
    name: str

    @staticmethod
    def of(storage: Storage, name: str = "number") -> "Field":
        return Field(storage.dtype, type_of(storage), storage.alignment, name)

    def _cells(self, builder: Any, address: Any) -> list[Any]:
        base = self.dtype.base
        if self.kind in (LANES, VECS):
            cell = WIDE
        elif base.kind == "f":
            cell = IR_F32 if base.itemsize == 4 else IR_F64
            cell = ir.VectorType(cell, 2) if self.kind == VEC else cell
        else:
            cell = ir.IntType(8 * base.itemsize)
        first = builder.bitcast(address, cell.as_pointer())
        return [first, builder.gep(first, [IR_I64(1)])] if self.kind == VECS else [first]

    def load(self, builder: Any, address: Any) -> Any:
        if isinstance(self.kind, Reference):
            return address
        cells, align = self._cells(builder, address), 4 if self.alignment > 1 else 1
        values = [tagged(builder.load(cell, align=align), self.name) for cell in cells]
        if self.kind == types.boolean:
            return builder.trunc(values[0], ir.IntType(1))
        if self.kind == types.int64:
            return builder.sext(values[0], IR_I64)
        if self.kind in (VEC, types.float64):
            return builder.fpext(values[0], PACKED if self.kind == VEC else IR_F64)
        return cgutils.pack_array(builder, values) if self.kind == VECS else values[0]

    def store(self, context: Any, builder: Any, address: Any, kind: Any, value: Any) -> None:
        value = context.cast(builder, value, kind, self.kind)
        if isinstance(self.kind, Reference):
            cgutils.raw_memcpy(builder, address, value, IR_I64(self.dtype.itemsize), 1)
            return
        values = cgutils.unpack_tuple(builder, value, 2) if self.kind == VECS else [value]
        for cell, part in zip(self._cells(builder, address), values, strict=True):
            narrow = cell.type.pointee
            if self.kind == types.boolean:
                part = builder.zext(part, narrow)
            elif narrow != part.type:
                shrink = builder.trunc if self.kind == types.int64 else builder.fptrunc
                part = shrink(part, narrow)
            tagged(builder.store(part, cell, align=4 if self.alignment > 1 else 1), self.name)


def offset_by(builder: Any, address: Any, offset: Any) -> Any:
    """An address plus a number of bytes."""
    return builder.gep(
        address, [IR_I64(offset) if isinstance(offset, int) else offset], inbounds=True
    )


@functools.cache
def teach_record(record: type[Record]) -> None:
    """Let kernels call a record's class."""
    size = record.dtype.itemsize

    def allocate(_context: Any, builder: Any, _signature: Any, _args: Sequence[Any]) -> Any:
        room = cgutils.alloca_once(builder, ir.ArrayType(IR_I64, (size + 7) // 8))
        address = builder.bitcast(room, POINTER)
        cgutils.memset(builder, address, IR_I64(size), 0)
        return address

    intrinsic(record, lambda: RecordType(record), allocate)


def _field_type(kind: RecordType, name: str) -> Any:
    return kind.layout[name][1].kind if name in kind.layout else None


attributes(RecordType, _field_type)


@lower_getattr_generic(RecordType)  # type: ignore[untyped-decorator]
def _read(_context: Any, builder: Any, kind: RecordType, address: Any, name: str) -> Any:
    offset, field = kind.layout[name]
    return field.load(builder, offset_by(builder, address, offset))


@lower_setattr_generic(RecordType)  # type: ignore[untyped-decorator]
def _write(context: Any, builder: Any, signature: Any, args: Sequence[Any], name: str) -> None:
    offset, field = signature.args[0].layout[name]
    field.store(context, builder, offset_by(builder, args[0], offset), signature.args[1], args[1])
