"""Overlays that show what the engine sees. To add one, write a function and list it below."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from carom import World
from carom.view import force_arrows
from carom.view.bodies import arrays_of, poses
from carom.view.canvas import Canvas, following
from carom.view.joints import enabled_joints
from carom.view.palette import SHADOW

_OUTLINE = (235, 241, 255, 220)
_CONTACT = (255, 236, 92, 255)
_JOINT = (110, 225, 255, 255)
_VELOCITY = (108, 255, 176, 255)
_ASLEEP = (24, 30, 52, 200)

_LOOK_AHEAD = 0.15  # a velocity arrow ends where the body would be after this many seconds


def shapes(canvas: Canvas, world: World) -> None:
    """The convex pieces that collide, and each body's origin."""
    arrays, (positions, angles) = arrays_of(world), poses(world)
    circles, capsules, polygons = arrays.circles, arrays.capsules, arrays.polygons
    canvas.rings(circles.place(positions, angles), circles.radii, 1, _OUTLINE)
    tips = capsules.place(positions, angles)
    canvas.rings(tips, np.repeat(capsules.radii, 2), 1, _OUTLINE)
    side = (tips[1::2] - tips[::2])[:, ::-1] * (-1, 1)
    side *= (capsules.radii / np.maximum(np.hypot(*side.T), 1e-300))[:, None]
    for offset in (side, -side):
        canvas.lines(tips[::2] + offset, tips[1::2] + offset, 1, _OUTLINE)
    corners = polygons.place(positions, angles)
    canvas.lines(corners, corners[following(np.cumsum(polygons.counts))], 1, _OUTLINE)
    canvas.dots(positions[world.bodies.enabled], 3, _OUTLINE)


def contacts(canvas: Canvas, world: World) -> None:
    """Each touching point and its normal."""
    touching = world.contacts
    tips = touching.points + touching.normals * (9 / canvas.camera.scale)
    canvas.lines(touching.points, tips, 1, _CONTACT)
    canvas.dots(touching.points, 6, SHADOW)
    canvas.dots(touching.points, 4, _CONTACT)


def joints(canvas: Canvas, world: World) -> None:
    """Each joint's anchors, joined to each other and to the centres of their bodies."""
    paths = [
        (j.a.center_of_mass, j.anchor_a, j.anchor_b, j.b.center_of_mass if j.b else j.anchor_b)
        for j in enabled_joints(world)
    ]
    points = np.reshape(paths, (-1, 4, 2))
    canvas.lines(points[:, :-1], points[:, 1:], 3.5, SHADOW)
    canvas.lines(points[:, :-1], points[:, 1:], 1.5, _JOINT)
    canvas.dots(points[:, 1:3], 6, _JOINT)


def velocities(canvas: Canvas, world: World) -> None:
    """An arrow along each body's velocity."""
    shown = world.bodies.enabled
    canvas.arrows(poses(world)[0][shown], world.bodies.velocities[shown] * _LOOK_AHEAD, _VELOCITY)


def sleep(canvas: Canvas, world: World) -> None:
    """A shadow over each sleeping body."""
    arrays = arrays_of(world)
    shadows = np.zeros((len(arrays.dynamic), 4), np.int64)
    shadows[world.bodies.asleep & arrays.dynamic] = _ASLEEP
    arrays.tint(canvas, *poses(world), shadows)


OVERLAYS: dict[str, Callable[[Canvas, World], None]] = {
    "sleep": sleep,
    "shapes": shapes,
    "joints": joints,
    "velocities": velocities,
    "forces": force_arrows.paint,
    "contacts": contacts,
}
