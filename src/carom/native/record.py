"""Records: one annotated class gives the NumPy dtype, the kernels' type and what mypy checks.

In a kernel a record is a reference to memory. Its fields read as float, int, bool, `Vec` or
lanes, however narrowly they are stored. Calling the class gives a zeroed record that lasts until
the function returns.
"""

import functools
from typing import Annotated, Any, ClassVar, NamedTuple, get_args, get_origin

import numpy as np

from carom.native.formula import Vec, VecW
from carom.native.lanes import Lanes
from carom.native.machine import WIDTH

F32 = Annotated[float, "f4"]
I8 = Annotated[int, "i1"]
I32 = Annotated[int, "i4"]
Vec2f = Annotated[Vec, "f4"]

_PLAIN = {float: "f8", int: "i8", bool: "?"}


class Storage(NamedTuple):
    """How a value lies in memory, and the class that kernels see it as."""

    dtype: np.dtype[Any]
    kind: type
    alignment: int
    row: Any = None  # the storage of a table's rows


@functools.cache
def storage_of(annotation: Any) -> Storage:
    """The storage that a field's annotation asks for."""
    code = None
    if get_origin(annotation) is Annotated:
        annotation, code = get_args(annotation)
    if annotation is Lanes:
        return Storage(np.dtype(("f4", (WIDTH,))), Lanes, 4 * WIDTH)
    if annotation is VecW:
        return Storage(np.dtype(("f4", (2, WIDTH))), VecW, 4 * WIDTH)
    if annotation is Vec:
        return Storage(np.dtype((code or "f8", (2,))), Vec, np.dtype(code or "f8").itemsize)
    if annotation in _PLAIN:
        dtype = np.dtype(code or _PLAIN[annotation])
        return Storage(dtype, annotation, dtype.itemsize)
    found: Storage = (get_origin(annotation) or annotation).storage(*get_args(annotation))
    return found


class Record:
    """Subclass this and annotate the fields. `align` pads each row, as to a cache line."""

    layout: ClassVar[dict[str, tuple[int, Storage]]]
    dtype: ClassVar[np.dtype[Any]]
    _storage: ClassVar[Storage]

    def __init_subclass__(cls, align: int = 4) -> None:
        cls.layout, size = {}, 0
        for name, annotation in cls.__annotations__.items():
            field = storage_of(annotation)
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
        cls._storage = Storage(cls.dtype, cls, align)

    @classmethod
    def storage(cls) -> Storage:
        return cls._storage
