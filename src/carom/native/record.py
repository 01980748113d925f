"""Records: one annotated class gives the NumPy dtype, the Numba type and what mypy checks.

In a kernel a record is a reference to memory. Its fields read as float, int, bool, `Vec` or
lanes, however narrowly they are stored. Calling the class gives a zeroed record that lasts until
the function returns.
"""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, NamedTuple, get_args, get_origin

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import lower_getattr_generic, lower_setattr_generic
from numba.extending import NativeValue, models, register_model, unbox

from carom.native.formula import LANES, PACKED, VEC, VECS, Vec, VecW
from carom.native.intrinsics import attributes, intrinsic
from carom.native.lanes import IR_F32, IR_F64, IR_I64, WIDE, Lanes
from carom.native.machine import WIDTH

F32 = Annotated[float, "f4"]
I8 = Annotated[int, "i1"]
I32 = Annotated[int, "i4"]
Vec2f = Annotated[Vec, "f4"]

BYTE = ir.IntType(8)
POINTER = BYTE.as_pointer()


class Reference(types.Type):  # type: ignore[misc]
    """The Numba type of anything that kernels hold by its address."""


class RecordType(Reference):
    def __init__(self, record: type["Record"]) -> None:
        self.record = record
        super().__init__(f"{record.__module__}.{record.__name__}".replace(".", "_"))


def by_address(kind: type) -> None:
    """Represent a Numba type as a bare pointer."""
    register_model(kind)(models.OpaqueModel)


by_address(RecordType)


def tagged(access: Any, name: str) -> Any:
    """Tell LLVM that a load or store meets none that is tagged with another name.

    Otherwise any store might change any table's address or length, and loops would reload them.
    """
    module = access.module
    kind = module.add_metadata([name, module.add_metadata(["carom"]), IR_I64(0)])
    access.set_metadata("tbaa", module.add_metadata([kind, kind, IR_I64(0)]))
    return access


class Storage(NamedTuple):
    """How a value lies in memory, and the type that kernels see."""

    dtype: np.dtype[Any]
    kind: Any
    alignment: int
    name: str = "number"  # of the field, if it is one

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


def storage_of(annotation: Any) -> Storage:
    """The storage that a field's annotation asks for."""
    code = None
    if get_origin(annotation) is Annotated:
        annotation, code = get_args(annotation)
    if annotation is Lanes:
        return Storage(np.dtype(("f4", (WIDTH,))), LANES, 4 * WIDTH)
    if annotation is VecW:
        return Storage(np.dtype(("f4", (2, WIDTH))), VECS, 4 * WIDTH)
    if annotation is Vec:
        return Storage(np.dtype((code or "f8", (2,))), VEC, np.dtype(code or "f8").itemsize)
    plain = {float: ("f8", types.float64), int: ("i8", types.int64), bool: ("?", types.boolean)}
    if annotation in plain:
        dtype = np.dtype(code or plain[annotation][0])
        return Storage(dtype, plain[annotation][1], dtype.itemsize)
    found: Storage = (get_origin(annotation) or annotation).storage(*get_args(annotation))
    return found


def offset_by(builder: Any, address: Any, offset: Any) -> Any:
    """An address plus a number of bytes."""
    return builder.gep(
        address, [IR_I64(offset) if isinstance(offset, int) else offset], inbounds=True
    )


class Record:
    """Subclass this and annotate the fields. `align` pads each row, as to a cache line."""

    layout: ClassVar[dict[str, tuple[int, Storage]]]
    dtype: ClassVar[np.dtype[Any]]
    _storage: ClassVar[Storage]

    def __init_subclass__(cls, align: int = 4) -> None:
        cls.layout, size = {}, 0
        for name, annotation in cls.__annotations__.items():
            field = storage_of(annotation)._replace(name=f"{cls.__name__}.{name}")
            size += -size % field.alignment
            cls.layout[name] = (size, field)
            size += field.dtype.itemsize
            align = max(align, field.alignment)
        size += -size % align
        cls.dtype = np.dtype(
            {
                "names": list(cls.layout),
                "formats": [field.dtype for _, field in cls.layout.values()],
                "offsets": [offset for offset, _ in cls.layout.values()],
                "itemsize": size,
            }
        )
        cls._storage = Storage(cls.dtype, RecordType(cls), align)

        def allocate(_context: Any, builder: Any, _signature: Any, _args: Sequence[Any]) -> Any:
            room = cgutils.alloca_once(builder, ir.ArrayType(IR_I64, (size + 7) // 8))
            address = builder.bitcast(room, POINTER)
            cgutils.memset(builder, address, IR_I64(size), 0)
            return address

        intrinsic(cls, lambda: cls._storage.kind, allocate)

    @classmethod
    def storage(cls) -> Storage:
        return cls._storage


def _field_type(kind: RecordType, name: str) -> Any:
    return kind.record.layout[name][1].kind if name in kind.record.layout else None


attributes(RecordType, _field_type)


@lower_getattr_generic(RecordType)  # type: ignore[untyped-decorator]
def _read(_context: Any, builder: Any, kind: RecordType, address: Any, name: str) -> Any:
    offset, field = kind.record.layout[name]
    return field.load(builder, offset_by(builder, address, offset))


@lower_setattr_generic(RecordType)  # type: ignore[untyped-decorator]
def _write(context: Any, builder: Any, signature: Any, args: Sequence[Any], name: str) -> None:
    offset, field = signature.args[0].record.layout[name]
    field.store(context, builder, offset_by(builder, args[0], offset), signature.args[1], args[1])


@unbox(RecordType)  # type: ignore[untyped-decorator]
def _from_python(_kind: RecordType, address: Any, call: Any) -> Any:
    """Python passes a record as its address."""
    return NativeValue(call.pyapi.long_as_voidptr(address))
