"""Joints that trade one body's motion for another's, at a ratio."""

from __future__ import annotations

import math
from itertools import product
from typing import Any, cast

from carom import checks
from carom.api.body import Body
from carom.api.joints.base import Joint, amount, angle_of, common_settings, limit_row
from carom.api.joints.line import Slider
from carom.api.joints.pin import Hinge
from carom.api.properties import Property, Values
from carom.engine.joints.couplings import solve_couplings, start_couplings
from carom.engine.joints.kinds import COUPLING, GEAR, PULLEY
from carom.geometry import ranges
from carom.geometry.vec2 import VecLike
from carom.host.core import Core
from carom.host.handle import Handle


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
        break_torque: float | None = None,
        name: str | None = None,
        data: Any = None,
    ) -> None:
        common = common_settings(collide, break_force, break_torque, name, data)
        self._make(a, b, {}, **common)
        self.ratio = ratio

    def _prepare_for(self, name: str, value: Any) -> None:
        if name == "ratio":
            reference = self.a.angle + value * angle_of(self.b)
            self._details = self._details._replace(reference=reference)

    def _row(self) -> dict[str, Any]:
        return limit_row((0.0, 0.0)) | {"ratio": self.ratio}


def _check_coupled(first: object, second: object) -> None:
    for name, joint in ("first", first), ("second", second):
        if not isinstance(joint, Hinge | Slider):
            raise TypeError(f"{name} must be a Hinge or a Slider, not {checks.shown(joint)}")
    if first is second:
        raise ValueError(f"first and second are both {first!r}; a coupling needs two joints")


def _coordinate(joint: Hinge | Slider) -> float:
    return joint.angle if isinstance(joint, Hinge) else joint.translation


def _linked_bodies(first: Joint, second: Joint) -> tuple[Body, Body | None]:
    """Two different bodies, one of each joint: the first that are dynamic, if any are."""
    pairs = [pair for pair in product((first.a, first.b), (second.a, second.b)) if len({*pair}) > 1]
    a, b = max(pairs, key=lambda pair: sum(x is not None and x.kind == "dynamic" for x in pair))
    return (a, b) if a is not None else (cast(Body, b), None)


class Coupling(Joint):
    """Holds first + ratio * second constant, of two hinges' angles or sliders' translations.

    Each is relative to its joint's own `b`, so a rack and pinion, or gears, can ride on a carrier.
    `torque` is that along its first hinge, and `force` that along its first slider. It breaks, or
    is removed, with either joint. Its `a` and `b` are a moving body of each.

    >>> from carom import Box, Circle, World
    >>> world = World((0, 0))
    >>> pinion, rack = world.add_body(Circle(0.5)), world.add_body(Box(9, 1), position=(0, -1))
    >>> axle = world.add(Hinge(pinion, None, (0, 0), motor_speed=2))
    >>> track = world.add(Slider(rack, None, (0, -1), (1, 0)))
    >>> teeth = world.add(Coupling(track, axle, -0.5))
    >>> for _ in range(60):
    ...     world.step()
    >>> round(track.speed, 3)
    1.0
    """

    __slots__ = ()
    _kind = COUPLING
    _kernels = (*Joint._kernels, start_couplings, solve_couplings)

    ratio = Property(_check_gear_ratio, "Changing it keeps both joints where they are.")

    def __init__(
        self,
        first: Hinge | Slider,
        second: Hinge | Slider,
        ratio: float,
        *,
        collide: bool = False,
        break_force: float | None = None,
        break_torque: float | None = None,
        name: str | None = None,
        data: Any = None,
    ) -> None:
        common = common_settings(collide, break_force, break_torque, name, data)
        _check_coupled(first, second)
        if first.a._core is not second.a._core:
            raise ValueError(f"second is {second!r}, which belongs to another world")
        self._make(*_linked_bodies(first, second), {}, **common)
        self._fix(first=first, second=second)
        self.ratio = ratio

    def _prepare_for(self, name: str, value: Any) -> None:
        if name == "ratio":
            reference = _coordinate(self.first) + value * _coordinate(self.second)
            self._details = self._details._replace(reference=reference)

    def _check(self, settings: Values) -> None:
        _check_coupled(settings["first"], settings["second"])

    def _enter(self, core: Core) -> int:
        for name in ("first", "second"):
            core.check_own(name, self._details.settings[name], Joint)
        return super()._enter(core)

    def _needs(self) -> tuple[Handle, ...]:
        settings = self._details.settings
        return (*super()._needs(), settings["first"], settings["second"])

    def _row(self) -> dict[str, Any]:
        return {"ratio": self.ratio, "first": self.first._slot, "second": self.second._slot}

    @property
    def first(self) -> Hinge | Slider:
        """The first joint."""
        return cast(Hinge | Slider, self._settings["first"])

    @property
    def second(self) -> Hinge | Slider:
        """The joint whose angle or translation is multiplied by `ratio`."""
        return cast(Hinge | Slider, self._settings["second"])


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
        break_torque: float | None = None,
        name: str | None = None,
        data: Any = None,
    ) -> None:
        common = common_settings(collide, break_force, break_torque, name, data)
        anchors = {"anchor_a": anchor_a, "anchor_b": anchor_b}
        self._make(a, b, anchors, over_a=over_a, over_b=over_b, ratio=ratio, **common)
        length = self.length_a + self.ratio * self.length_b
        self.length = ranges.size("the rope from anchor_a over over_a and over_b", length)

    def _prepare_for(self, name: str, value: Any) -> None:
        if name == "ratio":
            length = self.length + (value - self.ratio) * self.length_b
            self._fix(length=ranges.size(f"the length that a ratio of {value:g} leaves", length))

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
