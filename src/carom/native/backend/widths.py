"""Tells how a kernel depends on the lane width. Most do not, so all widths share their code."""

import functools
import inspect
from collections.abc import Iterator
from types import CodeType, ModuleType
from typing import Annotated, Any, NamedTuple, get_args, get_origin

import numpy as np

from carom.native.formula import VecW
from carom.native.gather import Indices
from carom.native.kernel import Compiled, Kernel
from carom.native.lanes import Lanes
from carom.native.machine import WIDTH
from carom.native.record import Record, Storage, storage_of
from carom.native.table import Scratch, Table


class Inputs(NamedTuple):
    """What goes into a kernel's code besides source text, and so could differ between widths."""

    has_lanes: bool
    values: list[object]  # of its constants, and the layouts of the fields that it names


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _storages(annotation: Any) -> Iterator[Storage]:
    origin = get_origin(annotation) or annotation
    if origin in (tuple, Annotated, Table, Scratch):
        for item in get_args(annotation):
            yield from _storages(item)
    elif origin in (Lanes, VecW, Indices, *Record.__subclasses__()):
        yield storage_of(origin)


@functools.cache
def inputs_of(kernel: Kernel) -> Inputs:
    functions, names = [kernel.function], set[str]()
    types: list[Any] = []
    values: list[object] = []
    for function in functions:
        types += function.__annotations__.values()
        for name in _names(function.__code__):
            names.add(name)
            found = function.__globals__.get(name)
            if isinstance(found, Kernel):  # only its signature matters to a caller
                types += found.function.__annotations__.values()
            elif isinstance(found, Compiled) or inspect.isfunction(found):
                callee = found.function if isinstance(found, Compiled) else found
                functions += [callee] * (callee not in functions)
            elif inspect.isclass(found):
                types.append(found)
            elif isinstance(found, np.ndarray):
                values.append(found.tolist())
            elif isinstance(found, ModuleType):
                values.append(WIDTH if found.__name__.startswith("carom") else None)
            elif isinstance(found, int | float | tuple | np.generic):
                values.append(found)
    storages, records = [storage for kind in types for storage in _storages(kind)], set[type]()
    for storage in storages:
        values.append((storage.dtype.itemsize, storage.alignment))
        if storage.row:
            storages.append(storage.row)
        elif issubclass(storage.kind, Record) and storage.kind not in records:
            records.add(storage.kind)
            for name, (offset, field) in storage.kind.layout.items():
                if name in names:
                    values.append(offset)
                    storages.append(field)
    return Inputs(any(storage.kind in (Lanes, VecW, Indices) for storage in storages), values)
