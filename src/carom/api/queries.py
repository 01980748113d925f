"""`overlap`, which needs no world, and the checks of the arguments of a world's queries."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from carom import checks
from carom.api.body import Body
from carom.engine.geometry.compound import penetration
from carom.geometry import ranges
from carom.geometry.material import Filter
from carom.geometry.shapes import Shape
from carom.geometry.vec2 import Vec2, VecLike
from carom.host.core import Core
from carom.host.query_buffer import buffer

Ignored = Body | Iterable[Body]
_NOTHING = ()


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
    compounds = buffer.pose("compound", a, *a_pose), buffer.pose("other", b, *b_pose)
    depth, x, y = penetration(buffer.address("depenetration"), *compounds)
    return Overlap(Vec2(x + 0.0, y + 0.0), depth) if depth else None


def ray_ends(name: str, value: Any) -> NDArray[np.float64]:
    """Rows of points, or a single point as an array of shape (2,).

    An array is taken as it is, and the kernel finds any number in it that is not finite.
    """
    if type(value) is np.ndarray and value.dtype == np.float64 and value.shape[1:] == (2,):
        return np.ascontiguousarray(value)
    if checks.is_row(value) and not hasattr(value, "__len__"):
        value = list(value)
    if checks.is_row(value) and len(value) == 2 and all(map(checks.is_real, value)):
        return np.array(checks.pair(name, value))
    return checks.pairs(name, value)


def set_filter(core: Core, filter: Filter | None, ignore: Ignored, sensors: bool) -> None:
    """Check the keywords that all queries take, and set them for the next. Hold the lock."""
    if filter is None and ignore is _NOTHING and sensors is False and buffer.is_unfiltered:
        return
    if filter is not None:
        checks.instance("filter", filter, Filter)
    slots: list[int] = []
    if type(ignore) is not tuple or ignore:
        if not isinstance(ignore, Body | Iterable) or isinstance(ignore, str | bytes):
            raise TypeError(f"ignore must be a Body or some bodies, not {checks.shown(ignore)}")
        bodies = [ignore] if isinstance(ignore, Body) else ignore
        slots = sorted([core.check_own("each of ignore", b, Body) for b in bodies])
    buffer.set_filter(filter, slots, checks.flag("sensors", sensors))
