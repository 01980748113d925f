"""The part of a world that is worth looking at."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from carom import Fluid, SoftBody, Vec2, World
from carom.view.raster import Floats

_SMALLEST_VIEW = 10  # in sizes of the largest moving body, so that a lone ball is not huge
_VAST = 4  # scenery this many times the size of the action, such as a long floor, is cropped


def room(world: World) -> tuple[Vec2, Vec2] | None:
    """The least and greatest corners of the world's walls, if it has any."""
    walls = world.walls
    return None if walls is None else (walls.corner, walls.opposite)


def boxes_around(things: Iterable[Fluid | SoftBody]) -> Floats:
    """As `Bodies.bounds`, of each that has particles."""
    clouds = [points for thing in things if len(points := thing.positions)]
    return np.reshape([(*points.min(axis=0), *points.max(axis=0)) for points in clouds], (-1, 4))


def extent(world: World) -> tuple[Vec2, Vec2]:
    """The least and greatest corners of the room, or else of the action and its scenery."""
    if walls := room(world):
        return walls
    shown = world.bodies.enabled
    bounds, moving = world.bodies.bounds[shown], np.isfinite(world.bodies.masses)[shown]
    fluids, soft = boxes_around(world.fluids), boxes_around(world.soft_bodies)
    pivots = np.reshape([(*j.anchor_b, *j.anchor_b) for j in world.joints if j.b is None], (-1, 4))
    bounds = np.vstack([bounds, soft, fluids, pivots])
    # A fluid has no size of its own to keep small.
    sized = np.arange(len(bounds) - len(moving)) < len(soft)
    moving = np.concatenate([moving, sized])
    solid = np.isfinite(bounds).all(axis=1)
    bounds, moving = bounds[solid], moving[solid]
    if not len(bounds):
        half = Vec2(5, 5) * world.units_per_meter
        return -half, half
    action = bounds[moving] if moving.any() else bounds
    low, high = action[:, :2].min(axis=0), action[:, 2:].max(axis=0)
    largest = (action[:, 2:] - action[:, :2]).max() or world.units_per_meter
    least = largest * (_SMALLEST_VIEW if moving.any() else 1)

    lows, highs = bounds[:, :2], bounds[:, 2:]
    vast = (highs - lows).max(axis=1, keepdims=True) > _VAST * max(least, *(high - low))
    nearest = np.clip((low + high) / 2, lows, highs)
    low = np.minimum(low, np.where(vast, nearest, lows).min(axis=0))
    high = np.maximum(high, np.where(vast, nearest, highs).max(axis=0))
    spare = np.maximum((least - (high - low).max()) / 2, 0.04 * (high - low).max())
    return Vec2(*(low - spare).tolist()), Vec2(*(high + spare).tolist())


def down_of(world: World) -> Vec2:
    """The direction of gravity or, with none, down the screen."""
    if any(world.gravity):
        return world.gravity.normalized()
    return Vec2(0.0, 1.0 if world.y_down else -1.0)
