"""Asking what is where: rays, shape casts, points and overlaps."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from carom import checks
from carom.api.body import Body
from carom.engine.geometry.compound import penetration, place
from carom.engine.queries.cast import cast_one, cast_rays
from carom.engine.queries.overlap import list_at_point, list_overlapping
from carom.geometry import ranges
from carom.geometry.material import Filter
from carom.geometry.shapes import Shape
from carom.geometry.vec2 import ZERO, Vec2, VecLike
from carom.host.core import Core
from carom.host.events import frozen
from carom.host.query_buffer import desk
from carom.host.startup import prepare

Ignored = Body | Iterable[Body]
_new = tuple.__new__
_ANSWERS = ("fractions", "points", "normals", "bodies")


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


class RayHits:
    """What many rays hit, as read-only arrays with a row for each.

    Attributes:
        fractions: Shape (n,); inf for a miss.
        points: Shape (n, 2); a ray's own end for a miss.
        normals: Shape (n, 2); zero for a miss.
    """

    __slots__ = ("_owners", "_slots", "fractions", "normals", "points")

    def __init__(self, columns: Iterable[NDArray[Any]], owners: Sequence[Body | None]) -> None:
        self.fractions, self.points, self.normals, self._slots = map(frozen, map(np.copy, columns))
        self._owners = owners

    def __len__(self) -> int:
        return len(self.fractions)

    def __repr__(self) -> str:
        return f"<{len(self)} rays, of which {np.count_nonzero(self._slots)} hit>"

    @property
    def bodies(self) -> list[Body | None]:
        """The body that each ray hit, or None. Each use makes a new list."""
        return [self._owners[slot] for slot in self._slots.tolist()]


class Overlap(NamedTuple):
    """Moving `b` by `normal * depth` is the shortest way to take it out of `a`."""

    normal: Vec2
    depth: float


def overlap(
    a: Shape,
    a_position: VecLike,
    b: Shape,
    b_position: VecLike,
    a_angle: float = 0.0,
    b_angle: float = 0.0,
) -> Overlap | None:
    """How two shapes overlap, with no world; None if they are apart or only touch.

    >>> from carom import Box, Circle
    >>> overlap(Box(2, 2), (0, 0), Circle(1), (1.5, 0)).depth
    0.5
    """
    a, b = checks.instance("a", a, Shape), checks.instance("b", b, Shape)
    a_pose = ranges.point("a_position", a_position), checks.number("a_angle", a_angle)
    b_pose = ranges.point("b_position", b_position), checks.number("b_angle", b_angle)
    prepare((place, penetration))
    figures = desk.pose("compound", a, *a_pose), desk.pose("other", b, *b_pose)
    depth, x, y = penetration(desk.address("depenetration"), *figures)
    return Overlap(Vec2(x + 0.0, y + 0.0), depth) if depth else None


def _points(name: str, value: Any) -> NDArray[np.float64]:
    """Rows of points, or a single point as an array of shape (2,)."""
    plain = type(value) is np.ndarray and value.dtype == np.float64 and value.shape[1:] == (2,)
    if plain and np.isfinite(value).all():
        return cast(NDArray[np.float64], value)  # it is copied anyway, so not here too
    if checks.is_row(value) and not hasattr(value, "__len__"):
        value = list(value)
    if checks.is_row(value) and len(value) == 2 and all(map(checks.is_real, value)):
        return np.array(checks.pair(name, value))
    return checks.pairs(name, value)


class Querying:
    """A base of `World`.

    Every query sees bodies as they are now, even if they were added or moved since the last step.
    Each takes these keywords:

    - `filter`: see only the shapes that a shape with this `Filter` would collide with.
    - `ignore`: a body, or some bodies, to look through.
    - `sensors`: whether to see sensors too.
    """

    __slots__ = ()
    _core: Core

    def _sift(self, filter: Filter | None, ignore: Ignored, sensors: bool) -> None:
        if filter is not None:
            checks.instance("filter", filter, Filter)
        slots: list[int] = []
        if type(ignore) is not tuple or ignore:
            if not isinstance(ignore, Body | Iterable) or isinstance(ignore, str | bytes):
                raise TypeError(f"ignore must be a Body or some bodies, not {checks.shown(ignore)}")
            bodies = [ignore] if isinstance(ignore, Body) else ignore
            slots = sorted([self._core.check_own("each of ignore", b, Body) for b in bodies])
        desk.sift(filter, slots, checks.flag("sensors", sensors))

    def _cast(self, start: VecLike, end: VecLike, casting: bool) -> RayHit | None:
        core, (x, y), (to_x, to_y) = self._core, start, end
        body, row, fraction, x, y, normal_x, normal_y = cast_one(
            core.state, desk.inquiry, x, y, to_x, to_y, casting
        )
        if not body:
            return None
        shape, scale = core.shape_by_row[row], core.scale_by_row[row]
        if scale != 1:  # the body keeps the scaled shapes, so that each is made only once
            makeup = core.handle_by_row[body]._makeup
            shape = makeup.shapes[
                makeup.parts.index(core.memory.capacity_view("shapes")["shape_id"][row])
            ]
        point, normal = _new(Vec2, (x, y)), _new(Vec2, (normal_x + 0.0, normal_y + 0.0))
        return _new(RayHit, (core.handle_by_row[body], shape, point, normal, fraction))

    def _listed(self) -> list[Body]:
        owners = self._core.handle_by_row
        return [owners[slot] for slot in sorted(set(desk.memory.rows("bodies").tolist()))]

    def raycast(
        self,
        start: VecLike,
        end: VecLike,
        *,
        filter: Filter | None = None,
        ignore: Ignored = (),
        sensors: bool = False,
    ) -> RayHit | None:
        """The first thing on the line from `start` to `end`, or None.

        A ray skips a shape that it starts in, so a body can look out from its own centre.

        >>> from carom import Circle, World
        >>> world = World()
        >>> ball = world.add_body(Circle(1), position=(5, 0))
        >>> hit = world.raycast((0, 0), (10, 0))
        >>> hit.body is ball, hit.fraction
        (True, 0.4)
        """
        start, end = checks.pair("start", start), checks.pair("end", end)
        prepare((cast_one,))
        with self._core.lock:
            self._sift(filter, ignore, sensors)
            return self._cast(start, end, False)

    def raycast_many(
        self,
        starts: ArrayLike,
        ends: ArrayLike,
        *,
        filter: Filter | None = None,
        ignore: Ignored = (),
        sensors: bool = False,
    ) -> RayHits:
        """`raycast` for many rays in one call. `starts` or `ends` may be a single point."""
        starts, ends = _points("starts", starts), _points("ends", ends)
        if starts.ndim == ends.ndim and len(starts) != len(ends):
            raise ValueError(f"starts has {len(starts)} points, but ends has {len(ends)}")
        count = len(starts) if starts.ndim == 2 else len(ends) if ends.ndim == 2 else 1
        prepare((cast_rays,))
        core, memory = self._core, desk.memory
        with core.lock:
            self._sift(filter, ignore, sensors)
            memory.resize("starts", count)[:] = starts
            memory.resize("ends", count)[:] = ends
            columns = [memory.resize(name, count) for name in _ANSWERS]
            cast_rays(core.state, desk.inquiry)
            return RayHits(columns, core.share_handle_table())

    def shapecast(
        self,
        shape: Shape,
        start: VecLike,
        end: VecLike,
        angle: float = 0.0,
        *,
        filter: Filter | None = None,
        ignore: Ignored = (),
        sensors: bool = False,
    ) -> RayHit | None:
        """The first thing that a shape would hit as its origin went from `start` to `end`.

        It skips the shapes that it overlaps at the start, and those that it only slides along.
        """
        checks.instance("shape", shape, Shape)
        start, end = ranges.point("start", start), checks.pair("end", end)
        angle = checks.number("angle", angle)
        prepare((place, cast_one))
        with self._core.lock:
            self._sift(filter, ignore, sensors)
            desk.pose("compound", shape, start, angle)
            return self._cast(start, end, True)

    def at_point(
        self,
        point: VecLike,
        *,
        filter: Filter | None = None,
        ignore: Ignored = (),
        sensors: bool = False,
    ) -> list[Body]:
        """The bodies that have a shape at a point. A shape's surface is part of it."""
        x, y = checks.pair("point", point)
        prepare((list_at_point,))
        with self._core.lock:
            self._sift(filter, ignore, sensors)
            list_at_point(self._core.state, desk.inquiry, x, y)
            return self._listed()

    def overlapping(
        self,
        shape: Shape,
        position: VecLike = ZERO,
        angle: float = 0.0,
        *,
        filter: Filter | None = None,
        ignore: Ignored = (),
        sensors: bool = False,
    ) -> list[Body]:
        """The bodies that a shape would overlap, if it were there. Touching does not count."""
        checks.instance("shape", shape, Shape)
        position, angle = ranges.point("position", position), checks.number("angle", angle)
        prepare((place, list_overlapping))
        with self._core.lock:
            self._sift(filter, ignore, sensors)
            desk.pose("compound", shape, position, angle)
            list_overlapping(self._core.state, desk.inquiry)
            return self._listed()
