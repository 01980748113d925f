"""What happened in a step. Kernels fill arrays; objects are made only for those who ask."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from carom.engine.state import records
from carom.geometry.shapes import Shape
from carom.geometry.vec2 import Vec2
from carom.native.memory import struct_of

if TYPE_CHECKING:
    from carom.api.body import Body
    from carom.api.joints.base import Joint
    from carom.host.core import Core

_new = tuple.__new__
_PARTIES = struct_of(records.TouchRow, "a", "b", "shape_a", "shape_b")
"""Every table of events begins with these."""
_TOUCH = struct_of(records.TouchRow, "point", "normal")
_HIT = struct_of(records.HitRow, "point", "normal", "speed", "impulse")
_CHANGES = slice(
    records.TouchRow.layout["change"][0] // 4, None, records.TouchRow.dtype.itemsize // 4
)


class _TouchFields(NamedTuple):
    a: Body
    b: Body
    shape_a: Shape
    shape_b: Shape


class Touch(_TouchFields):
    """Two shapes that began or ceased to touch."""

    _where: tuple[float, ...] = (0.0,) * 4  # a `TouchRow`'s point and normal

    @property
    def point(self) -> Vec2 | None:
        """Where solid shapes began to touch. None for an end, and for a sensor."""
        return _new(Vec2, self._where[:2]) if any(self._where[2:]) else None

    @property
    def normal(self) -> Vec2 | None:
        """From `a` to `b`, at `point`."""
        return _new(Vec2, self._where[2:]) if any(self._where[2:]) else None

    def _flipped(self) -> Touch:
        flipped = Touch(self.b, self.a, self.shape_b, self.shape_a)
        x, y, normal_x, normal_y = self._where
        flipped._where = x, y, -normal_x, -normal_y
        return flipped


class Hit(NamedTuple):
    """An impact. `normal` points from `a` to `b`; `speed` and `impulse` are along it."""

    a: Body
    b: Body
    shape_a: Shape
    shape_b: Shape
    point: Vec2
    normal: Vec2
    speed: float
    impulse: float

    def _flipped(self) -> Hit:
        a, b, shape_a, shape_b, point, normal, speed, impulse = self
        return Hit(b, a, shape_b, shape_a, point, -normal, speed, impulse)


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    """Make a copy read-only, since a write to it would be lost."""
    array.setflags(write=False)
    return array


def scaled_shape(shape: Shape, scale: float) -> Shape:
    return shape if scale == 1 else shape.scaled(float(scale))


class EventRows(NamedTuple):
    """Rows of an event table, with the objects that their numbers stood for at the time."""

    data: bytearray  # NumPy is slow to read a few rows, so an array is made only on request
    dtype: np.dtype[Any]
    handles: Any  # these three are looked up by row number
    shapes: Any
    scales: Any

    @classmethod
    def drain(cls, core: Core, table: str) -> EventRows:
        """Take a table's rows, borrowing the core's own lists of objects."""
        (data, dtype), handles = core.memory.drain(table), core.share_handle_table()
        return _new(cls, (data, dtype, handles, core.shape_by_row, core.scale_by_row))

    @classmethod
    def drain_few(cls, core: Core, table: str) -> EventRows:
        """Take a table's rows, with just the objects that they need."""
        data, dtype = core.memory.drain(table)
        handles, shapes, scales = core.handle_by_row, core.shape_by_row, core.scale_by_row
        few = cls(data, dtype, {}, {}, {})
        for at in range(0, len(data), dtype.itemsize):
            a, b, first, second = _PARTIES.unpack_from(data, at)
            for body, shape in ((a, first), (b, second)):
                few.handles[body], few.shapes[shape] = handles[body], shapes[shape]
                few.scales[shape] = scales[shape]
        return few

    @property
    def rows(self) -> NDArray[Any]:
        """A view of the data as records."""
        return np.frombuffer(self.data, self.dtype)

    def change_column(self) -> memoryview:
        """A view of the `change` of each touch."""
        return memoryview(self.data).cast("i")[_CHANGES]

    def parties(self, row: int) -> tuple[Body, Body, Shape, Shape]:
        data, dtype, handles, shapes, scales = self
        a, b, first, second = _PARTIES.unpack_from(data, row * dtype.itemsize)
        shape_a, shape_b = shapes[first], shapes[second]
        if scales[first] != 1.0 or scales[second] != 1.0:
            shape_a = scaled_shape(shape_a, scales[first])
            shape_b = scaled_shape(shape_b, scales[second])
        return handles[a], handles[b], shape_a, shape_b

    def touch(self, row: int) -> Touch:
        touch = _new(Touch, self.parties(row))
        touch._where = _TOUCH.unpack_from(self.data, row * self.dtype.itemsize)
        return touch

    def hit(self, row: int) -> Hit:
        at = row * self.dtype.itemsize
        x, y, normal_x, normal_y, speed, impulse = _HIT.unpack_from(self.data, at)
        point, normal = _new(Vec2, (x, y)), _new(Vec2, (normal_x, normal_y))
        return _new(Hit, (*self.parties(row), point, normal, speed, impulse))

    def changes(self, change: int) -> list[int]:
        return [row for row, found in enumerate(self.change_column()) if found == change]


class Hits(Sequence[Hit]):
    """A sequence of `Hit`, whose numbers also come as arrays."""

    __slots__ = ("_batches", "_built")

    def __init__(self, batches: Sequence[EventRows]) -> None:
        self._batches = batches
        self._built: list[Hit] | None = None

    @property
    def _hits(self) -> list[Hit]:
        if self._built is None:
            self._built = [b.hit(row) for b in self._batches for row in range(len(b.rows))]
        return self._built

    def __len__(self) -> int:
        return sum(len(batch.rows) for batch in self._batches)

    @overload
    def __getitem__(self, index: int) -> Hit: ...
    @overload
    def __getitem__(self, index: slice) -> list[Hit]: ...
    def __getitem__(self, index: int | slice) -> Hit | list[Hit]:
        if isinstance(index, slice):
            return self._hits[index]
        row = range(len(self))[index]
        for batch in self._batches:
            if row < len(batch.rows):
                break
            row -= len(batch.rows)
        return batch.hit(row)

    def __iter__(self) -> Iterator[Hit]:
        return iter(self._hits)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self._hits == list(other)

    def __repr__(self) -> str:
        return f"<{len(self)} hits>"

    def _column(self, name: str) -> NDArray[np.float64]:
        empty = np.empty(0, records.HitRow.dtype)[name]
        return frozen(np.concatenate([empty, *(batch.rows[name] for batch in self._batches)]))

    @property
    def points(self) -> NDArray[np.float64]:
        """Shape (n, 2)."""
        return self._column("point")

    @property
    def normals(self) -> NDArray[np.float64]:
        """Shape (n, 2)."""
        return self._column("normal")

    @property
    def speeds(self) -> NDArray[np.float64]:
        """Shape (n,)."""
        return self._column("speed")

    @property
    def impulses(self) -> NDArray[np.float64]:
        """Shape (n,)."""
        return self._column("impulse")


class Events:
    """What happened in the last call of `step` or `advance`."""

    __slots__ = ("_broken", "_hits", "_touches")

    def __init__(self) -> None:
        self._hits: list[EventRows] = []
        self._touches: list[EventRows] = []
        self._broken: tuple[Joint, ...] = ()

    def _changed(self, change: int) -> list[Touch]:
        return [batch.touch(row) for batch in self._touches for row in batch.changes(change)]

    @property
    def hits(self) -> Hits:
        """The impacts. Bodies that rest, roll or slide on each other make none."""
        return Hits(tuple(self._hits))

    @property
    def began(self) -> list[Touch]:
        """The shapes that began to touch or, for sensors, to overlap."""
        return self._changed(records.BEGAN)

    @property
    def ended(self) -> list[Touch]:
        """The shapes that parted. Each begin gets one end, even if a shape is removed."""
        return self._changed(records.ENDED)

    @property
    def broken(self) -> list[Joint]:
        """The joints that broke."""
        return list(self._broken)
