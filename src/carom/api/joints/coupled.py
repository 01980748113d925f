"""Joints that trade one body's motion for another's, at a ratio."""

from __future__ import annotations

import math
from typing import Any

from carom.api.body import Body
from carom.api.joints.base import Joint, amount, angle_of, limit_row
from carom.api.properties import Property
from carom.engine.joints.kinds import GEAR, PULLEY
from carom.geometry import ranges
from carom.geometry.vec2 import VecLike


def _check_gear_ratio(name: str, value: Any) -> float:
    ratio = amount(name, value)
    if ratio == 0:
        raise ValueError(f"{name} must not be zero")
    return math.copysign(ranges.size(f"the size of {name}", abs(ratio)), ratio)


class Gear(Joint):
    """Holds angle_a + ratio * angle_b constant, so a positive ratio counter-rotates.

    It carries only torque, so its `break_force` is a torque on `a`.
    """

    __slots__ = ()
    _kind = GEAR

    ratio = Property(_check_gear_ratio, "Changing it keeps the bodies at their present angles.")

    def __init__(
        self,
        a: Body,
        b: Body | None,
        ratio: float,
        *,
        collide: bool = False,
        break_force: float | None = None,
    ) -> None:
        self._make(a, b, {}, collide=collide, break_force=break_force)
        self.ratio = ratio

    def _change(self, name: str, value: Any) -> None:
        if name == "ratio":
            reference = self.a.angle + value * angle_of(self.b)
            self._details = self._details._replace(reference=reference)
        super()._change(name, value)

    def _row(self) -> dict[str, Any]:
        return limit_row((0.0, 0.0)) | {"ratio": self.ratio}


class Pulley(Joint):
    """A rope from `anchor_a` over two fixed points to `anchor_b`. It can go slack."""

    __slots__ = ()
    _kind = PULLEY

    over_a = Property(ranges.point, "The world point that a's rope runs over.")
    over_b = Property(ranges.point, "The world point that b's rope runs over.")
    ratio = Property(ranges.size, "Changing it keeps the present slack.")
    length = Property(ranges.size, "The most that length_a + ratio * length_b may be.")

    def __init__(
        self,
        a: Body,
        b: Body | None,
        anchor_a: VecLike,
        anchor_b: VecLike,
        over_a: VecLike,
        over_b: VecLike,
        *,
        ratio: float = 1.0,
        collide: bool = False,
        break_force: float | None = None,
    ) -> None:
        anchors = {"anchor_a": anchor_a, "anchor_b": anchor_b}
        options = {"ratio": ratio, "collide": collide, "break_force": break_force}
        self._make(a, b, anchors, over_a=over_a, over_b=over_b, **options)
        length = self.length_a + self.ratio * self.length_b
        self.length = ranges.size("the rope from anchor_a over over_a and over_b", length)

    def _change(self, name: str, value: Any) -> None:
        if name == "ratio":
            length = self.length + (value - self.ratio) * self.length_b
            self._fix(length=ranges.size(f"the length that a ratio of {value:g} leaves", length))
        super()._change(name, value)

    def _row(self) -> dict[str, Any]:
        ends = {"line_a": self.over_b, "line_b": self.over_a, "ratio": self.ratio}
        return limit_row((-math.inf, self.length)) | ends

    @property
    def length_a(self) -> float:
        """The length of a's rope now."""
        return (self.anchor_a - self.over_a).length

    @property
    def length_b(self) -> float:
        """The length of b's rope now."""
        return (self.anchor_b - self.over_b).length
