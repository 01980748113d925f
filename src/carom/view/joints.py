"""Joints: ropes, springs and tracks behind the bodies; rods and pins in front."""

from __future__ import annotations

import math
from collections import defaultdict
from typing import Any
from weakref import WeakKeyDictionary, proxy

import numpy as np

from carom import (
    Coupling,
    Gear,
    Grab,
    Hinge,
    Joint,
    Pulley,
    Rod,
    Rope,
    Slider,
    Spring,
    Weld,
    Wheel,
    World,
)
from carom.view.bodies import poses
from carom.view.canvas import Canvas
from carom.view.extent import down_of
from carom.view.raster import Floats

_STEEL = (176, 188, 214, 255)
_FAINT = (176, 188, 214, 90)
_HEMP = (214, 178, 122, 255)
_HAND = (255, 255, 255, 220)
_SOCKET = (19, 23, 34, 255)
_KINDS = (Gear, Grab, Hinge, Pulley, Rod, Rope, Slider, Spring, Weld, Wheel)
_PIN = 0.09  # metres across, within bounds in pixels
_COIL = np.array([0, 0, *(1, -1) * 6, 0, 0])  # a spring's sideways offsets
_COIL_SHARES = np.array([0, 0.12, *np.linspace(0.15, 0.85, 12), 0.88, 1])
_ROPE_SHARES = np.linspace(0, 1, 13)


class JointArrays:
    """The joints of one kind, as arrays. It holds them weakly, or it would keep a world alive."""

    def __init__(self, joints: list[Joint], numbers: dict[Any, int]) -> None:
        self.joints: list[Any] = [proxy(joint) for joint in joints]
        self.owners = np.array([(numbers[j.a], numbers[j.b]) for j in joints]).T
        on_a = [j.a.to_local(j.anchor_a) for j in joints]
        on_b = [j.anchor_b if j.b is None else j.b.to_local(j.anchor_b) for j in joints]
        self._anchors = np.array([on_a, on_b])

    def ends(self, positions: Floats, angles: Floats) -> Floats:
        """The anchors on a, then those on b."""
        turns = angles[self.owners, None]
        sideways = self._anchors[..., ::-1] * (-1, 1)
        arms: Floats = self._anchors * np.cos(turns) + sideways * np.sin(turns)
        origins: Floats = positions[self.owners]
        return origins + arms


_cache: WeakKeyDictionary[World, tuple[int, dict[type, JointArrays]]] = WeakKeyDictionary()


def enabled_joints(world: World) -> list[Joint]:
    return [j for j in world.joints if j.a.enabled and (j.b is None or j.b.enabled)]


def _arrays_by_kind(world: World) -> dict[type, JointArrays]:
    if world not in _cache or _cache[world][0] != world.revision:
        kinds: dict[type, list[Joint]] = defaultdict(list)
        for joint in enabled_joints(world):
            if not isinstance(joint, Coupling):  # which shows in the joints that it couples
                kinds[next(kind for kind in _KINDS if isinstance(joint, kind))].append(joint)
        numbers = {body: i for i, body in enumerate((*world.bodies, None) if kinds else ())}
        _cache[world] = world.revision, {k: JointArrays(own, numbers) for k, own in kinds.items()}
    return _cache[world][1]


def _frames(world: World) -> tuple[Floats, Floats]:
    """The bodies' poses, and last that of the world itself."""
    positions, angles = poses(world)
    return np.vstack([positions, (0, 0)]), np.append(angles, 0)


def _pin_size(canvas: Canvas, world: World) -> float:
    return min(max(_PIN * world.units_per_meter * canvas.camera.scale, 3.0), 9.0)


def _between(starts: Floats, ends: Floats, shares: Floats) -> Floats:
    return starts[:, None] + (ends - starts)[:, None] * shares[:, None]


def paint_coils(canvas: Canvas, starts: Floats, ends: Floats, size: float) -> None:
    """Zigzags that reach `size` pixels to each side, or less if they are short."""
    sideways = (ends - starts)[:, ::-1] * (-1, 1)
    lengths = np.maximum(np.hypot(*sideways.T), 1e-300)
    sideways *= np.minimum(size / canvas.camera.scale / lengths, 0.2)[:, None]
    points = _between(starts, ends, _COIL_SHARES) + sideways[:, None] * _COIL[:, None]
    canvas.lines(points[:, :-1], points[:, 1:], max(size / 7, 1), _STEEL)


def _paint_ropes(canvas: Canvas, world: World, ropes: list[Any], a: Floats, b: Floats) -> None:
    """A slack rope hangs as a parabola of about its length."""
    lengths, spans = np.array([rope.length for rope in ropes]), np.hypot(*(b - a).T)
    slack = np.maximum(lengths - spans, 0)
    # A shallow arc is longer than its span by 8 sag² / (3 span); with no span, sag = slack / 2.
    sags = np.sqrt(slack * (3 * spans / 8 + slack / 4))
    bow = np.outer(4 * _ROPE_SHARES * (1 - _ROPE_SHARES), down_of(world))
    points = _between(a, b, _ROPE_SHARES) + sags[:, None, None] * bow
    canvas.lines(points[:, :-1], points[:, 1:], 2, _HEMP)


def _paint_pulleys(canvas: Canvas, pulleys: list[Any], a: Floats, b: Floats, size: float) -> None:
    over_a, over_b = np.array([(p.over_a, p.over_b) for p in pulleys]).transpose(1, 0, 2)
    canvas.lines(np.vstack([a, over_a, over_b]), np.vstack([over_a, over_b, b]), 2, _HEMP)
    canvas.dots(np.vstack([over_a, over_b]), 1.8 * size, _STEEL)
    canvas.dots(np.vstack([over_a, over_b]), 0.6 * size, _SOCKET)


def _paint_tracks(canvas: Canvas, sliders: list[Any], a: Floats, b: Floats, size: float) -> None:
    """A slider's line runs between its limits, or else as far as it has gone."""
    for slider, end, start in zip(sliders, a, b, strict=True):
        axis, limits = np.array(slider.axis), slider.limits or (-math.inf, math.inf)
        gone = (end - start) @ axis
        low = limits[0] if math.isfinite(limits[0]) else min(gone, 0)
        high = limits[1] if math.isfinite(limits[1]) else max(gone, 0)
        canvas.lines([start + low * axis], [start + high * axis], size / 2, _FAINT)


def paint_links(canvas: Canvas, world: World) -> None:
    """Paint what goes behind the bodies."""
    if not (by_kind := _arrays_by_kind(world)):
        return
    (positions, angles), size = _frames(world), _pin_size(canvas, world)
    for kind, own in by_kind.items():
        a, b = own.ends(positions, angles)
        if kind is Rope:
            _paint_ropes(canvas, world, own.joints, a, b)
        elif kind is Spring:
            paint_coils(canvas, a, b, 1.5 * size)
        elif kind is Pulley:
            _paint_pulleys(canvas, own.joints, a, b, size)
        elif kind is Slider:
            _paint_tracks(canvas, own.joints, a, b, size)
        elif kind not in (Grab, Rod):  # an arm shows where an anchor lies outside its body
            moving = np.append(np.isfinite(world.bodies.masses), False)[own.owners]
            tips = np.array([a, b])
            if kind is Gear:  # its anchors are its bodies' origins, so join each to the other's
                tips, moving = tips[::-1], moving & moving.all(axis=0)
            canvas.lines(positions[own.owners][moving], tips[moving], max(size / 4, 1), _FAINT)


def paint_pins(canvas: Canvas, world: World) -> None:
    """Paint rods, anchors, and the pull of each grab."""
    if not (by_kind := _arrays_by_kind(world)):
        return
    frames, size = _frames(world), _pin_size(canvas, world)
    for kind, own in by_kind.items():
        a, b = own.ends(*frames)
        if kind is Rod:
            canvas.lines(a, b, max(size / 3, 1.5), _STEEL)
        if kind is Grab:
            canvas.lines(a, [grab.target for grab in own.joints], 1.5, _HAND)
            canvas.dots(a, 7, _HAND)
        elif kind is not Gear:
            points = a if kind in (Hinge, Weld, Wheel, Slider) else np.vstack([a, b])
            canvas.dots(points, size, _SOCKET)
            if kind is not Weld:
                canvas.dots(points, size / 2, _STEEL)
