"""Joints that govern the distance between two points."""

from __future__ import annotations

import math
from typing import Any

from carom.api.body import Body
from carom.api.joints.base import Joint, common_settings, limit_row, size
from carom.api.properties import Property, Values
from carom.engine.joints.kinds import DISTANCE
from carom.geometry import ranges
from carom.geometry.vec2 import VecLike


class _Span(Joint):
    __slots__ = ()
    _kind = DISTANCE

    def _set_length(self, name: str, length: float | None) -> None:
        if length is None and self.distance < ranges.MIN_SIZE and name == "length":
            raise ValueError("anchor_a and anchor_b are the same point; a Hinge joins bodies there")
        setattr(self, name, self.distance if length is None else length)

    @property
    def distance(self) -> float:
        """How far apart its anchors are now."""
        return (self.anchor_a - self.anchor_b).length


class _Tether(_Span):
    __slots__ = ()

    length = Property(ranges.size, "By default, the distance between its anchors as it is made.")


class Rod(_Tether):
    """Keeps two points `length` apart."""

    __slots__ = ()

    def __init__(
        self,
        a: Body,
        b: Body | None,
        anchor_a: VecLike,
        anchor_b: VecLike,
        *,
        length: float | None = None,
        collide: bool = False,
        break_force: float | None = None,
        break_torque: float | None = None,
        name: str | None = None,
        data: Any = None,
    ) -> None:
        common = common_settings(collide, break_force, break_torque, name, data)
        anchors = {"anchor_a": anchor_a, "anchor_b": anchor_b}
        self._make(a, b, anchors, **common)
        self._set_length("length", length)

    def _row(self) -> dict[str, Any]:
        return limit_row((self.length, self.length))


class Rope(_Tether):
    """Keeps two points at most `length` apart, and can go slack."""

    __slots__ = ()

    min_length = Property(size, "The nearest that its ends may come.")

    def __init__(
        self,
        a: Body,
        b: Body | None,
        anchor_a: VecLike,
        anchor_b: VecLike,
        *,
        length: float | None = None,
        min_length: float = 0.0,
        collide: bool = False,
        break_force: float | None = None,
        break_torque: float | None = None,
        name: str | None = None,
        data: Any = None,
    ) -> None:
        common = common_settings(collide, break_force, break_torque, name, data)
        anchors = {"anchor_a": anchor_a, "anchor_b": anchor_b}
        self._make(a, b, anchors, min_length=min_length, **common)
        self._set_length("length", length)

    def _check(self, settings: Values) -> None:
        least, most = settings["min_length"], settings["length"]
        if least > most:
            raise ValueError(f"min_length, {least:g}, must not be more than length, {most:g}")

    def _row(self) -> dict[str, Any]:
        return limit_row((self.min_length or -math.inf, self.length))


class Spring(_Span):
    """Pulls with `stiffness` times its stretch, less `damping` times the speed of stretching."""

    __slots__ = ()

    stiffness = Property(size, "Force per length.")
    damping = Property(size, "Force per speed.")
    rest_length = Property(size, "The length at which it has no force.")

    def __init__(
        self,
        a: Body,
        b: Body | None,
        anchor_a: VecLike,
        anchor_b: VecLike,
        stiffness: float,
        *,
        damping: float = 0.0,
        rest_length: float | None = None,
        collide: bool = False,
        break_force: float | None = None,
        break_torque: float | None = None,
        name: str | None = None,
        data: Any = None,
    ) -> None:
        common = common_settings(collide, break_force, break_torque, name, data)
        anchors = {"anchor_a": anchor_a, "anchor_b": anchor_b}
        self._make(a, b, anchors, stiffness=stiffness, damping=damping, **common)
        self._set_length("rest_length", rest_length)

    def _row(self) -> dict[str, Any]:
        return {"stiffness": self.stiffness, "damping": self.damping, "target": self.rest_length}
