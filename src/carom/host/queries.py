"""Runs the query kernels, and turns the rows that they find into handles.

Callers hold the lock, and have set the buffer's filter.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from carom import checks
from carom.engine.queries.cast import cast_one, cast_ray_arrays, cast_through
from carom.engine.queries.nearest import find_nearest
from carom.engine.queries.overlap import list_at_point, list_overlapping
from carom.geometry.shapes import Shape
from carom.geometry.vec2 import Vec2, VecLike
from carom.host.body_rows import own_details
from carom.host.core import Core
from carom.host.events import frozen
from carom.host.query_buffer import buffer

if TYPE_CHECKING:
    from carom.api.body import Body

_new = tuple.__new__
_cast_one: Callable[..., Any] = cast_one  # Python gives and gets a `Vec` as a pair


class RayHit(NamedTuple):
    """Where a ray or a shape cast first hit.

    `point` is on the surface of `shape`, and `normal` points out of it. `fraction` is how much of
    the way from start to end was free.
    """

    body: Body
    shape: Shape
    point: Vec2
    normal: Vec2
    fraction: float


class Nearest(NamedTuple):
    """The nearest surface to a point.

    `point` is on the surface of `shape`, and `normal` points out of it. `distance` is negative
    from inside the shape.
    """

    body: Body
    shape: Shape
    point: Vec2
    normal: Vec2
    distance: float


class RayHits:
    """What many rays hit, as read-only arrays with a row for each.

    Attributes:
        fractions: Shape (n,); inf for a miss.
        points: Shape (n, 2); a ray's own end for a miss.
        normals: Shape (n, 2); zero for a miss.
    """

    __slots__ = ("_handles", "_slots", "fractions", "normals", "points")

    def __init__(self, columns: Iterable[NDArray[Any]], owners: Sequence[Body | None]) -> None:
        self.fractions, self.points, self.normals, self._slots = map(frozen, columns)
        self._handles = owners

    def __len__(self) -> int:
        return len(self.fractions)

    def __repr__(self) -> str:
        return f"<{len(self)} rays, of which {np.count_nonzero(self._slots)} hit>"

    @property
    def bodies(self) -> list[Body | None]:
        """The body that each ray hit, or None. Each use makes a new list."""
        return [self._handles[slot] for slot in self._slots.tolist()]


def _shape_at(core: Core, body: int, row: int) -> Shape:
    """The user's shape that a row is a piece of."""
    shape: Shape = core.shape_by_row[row]
    if core.scale_by_row.item(row) != 1:  # the body keeps the scaled shapes, so each is made once
        details = own_details(core.handle_by_row[body])
        shape_id = core.memory.capacity_view("shapes")["shape_id"][row]
        shape = details.shapes[details.shape_ids.index(shape_id)]
    return shape


def cast(core: Core, start: VecLike, end: VecLike, casting: bool) -> RayHit | None:
    """Cast a ray, or if `casting` the buffer's compound. The kernel checks `start` and `end`."""
    body, row, point, normal, fraction = _cast_one(core.state, buffer.context, start, end, casting)
    if not body:
        return None
    return _new(
        RayHit, (core.handle_by_row[body], _shape_at(core, body, row), point, normal, fraction)
    )


def cast_shape(core: Core, shape: Shape, start: Vec2, end: VecLike, angle: float) -> RayHit | None:
    buffer.pose("compound", shape, start, angle)
    return cast(core, start, end, True)


def cast_all(core: Core, start: VecLike, end: VecLike) -> list[RayHit]:
    """Where a ray first enters each shape."""
    cast_through(core.state, buffer.context, *start, *end)
    pieces = buffer.memory.rows("hits")
    pieces = pieces[np.argsort(pieces["order"], kind="stable")]
    names = ("body", "shape", "shape_id", "point", "normal", "fraction")
    first: dict[tuple[int, int], RayHit] = {}
    for body, row, shape_id, point, (x, y), fraction in zip(
        *(pieces[name].tolist() for name in names), strict=True
    ):
        if (body, shape_id) not in first:
            owners = core.handle_by_row[body], _shape_at(core, body, row)
            first[body, shape_id] = RayHit(*owners, Vec2(*point), Vec2(x + 0.0, y + 0.0), fraction)
    return sorted(first.values(), key=lambda hit: hit.fraction)


def nearest(core: Core, point: Vec2, max_distance: float) -> Nearest | None:
    body, row, distance, x, y = find_nearest(core.state, buffer.context, *point, max_distance)
    if not body:
        return None
    normal, shape = Vec2(x + 0.0, y + 0.0), _shape_at(core, body, row)
    return Nearest(core.handle_by_row[body], shape, point - normal * distance, normal, distance)


def cast_many(core: Core, starts: NDArray[np.float64], ends: NDArray[np.float64]) -> RayHits:
    """`starts` or `ends` may be a single point."""
    count = len(starts) if starts.ndim == 2 else len(ends) if ends.ndim == 2 else 1
    columns = np.empty(count), np.empty((count, 2)), np.empty((count, 2)), np.empty(count, np.int64)
    first, last = starts.reshape(-1, 2), ends.reshape(-1, 2)
    if not cast_ray_arrays(core.state, buffer.context, first, last, *columns):
        checks.all_finite("starts", starts)
        checks.all_finite("ends", ends)
        raise ValueError("starts or ends changed while they were being read")
    return RayHits(columns, core.share_handle_table())


def at_point(core: Core, x: float, y: float) -> list[Body]:
    list_at_point(core.state, buffer.context, x, y)
    return _found_bodies(core)


def overlapping(core: Core, shape: Shape, position: Vec2, angle: float) -> list[Body]:
    buffer.pose("compound", shape, position, angle)
    list_overlapping(core.state, buffer.context)
    return _found_bodies(core)


def _found_bodies(core: Core) -> list[Body]:
    handles = core.handle_by_row
    return [handles[slot] for slot in sorted(set(buffer.memory.rows("bodies").tolist()))]
