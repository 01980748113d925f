"""The picture size and camera that a world gets when its user names none."""

from __future__ import annotations

import copy

import numpy as np

from carom import Vec2, World
from carom.view.camera import Camera
from carom.view.extent import boxes_around, extent, room
from carom.view.raster import Floats

_LARGEST_SCREEN = 4096


def in_pixels(world: World) -> bool:
    """Whether the world's units look like pixels: y down, and many to the metre."""
    return world.y_down and world.units_per_meter > 1


def screen_size(world: World) -> tuple[int, int] | None:
    """The size of the window whose edges are the world's walls, as from `World.screen`."""
    walls = room(world)
    if walls is None or not in_pixels(world) or any(walls[0]):
        return None
    width, height = round(walls[1].x), round(walls[1].y)
    return (
        (width, height)
        if 1 <= min(width, height) <= max(width, height) <= _LARGEST_SCREEN
        else None
    )


def default_camera(world: World, size: tuple[int, int]) -> Camera:
    """Pixel for pixel if the world is in pixels, and otherwise fitted."""
    return Camera(size) if in_pixels(world) else Camera.fit(world, size)


def resized(camera: Camera, size: tuple[int, int]) -> Camera:
    """A copy of a camera that shows at least as much in a picture of another size."""
    other = copy.copy(camera)
    other.scale *= min(size[0] / camera.size[0], size[1] / camera.size[1])
    other.size = size
    return other


class MotionFraming:
    """Keeps in a camera's view all the places where a world's bodies have moved.

    A body that has fallen far below the scenery is let go while others remain above, or one stray
    would shrink all the rest to a dot.
    """

    def __init__(self, world: World, camera: Camera, margin: float) -> None:
        self._camera, self._margin = camera, margin
        self._low, self._high = map(np.array, extent(world))
        self._down = np.array(world.gravity.normalized() if any(world.gravity) else (0.0, 0.0))
        scenery = _boxes(world)[1]
        depths = np.maximum(scenery[:, :2] * self._down, scenery[:, 2:] * self._down).sum(axis=1)
        self._abyss = depths.max() + (self._high - self._low).max() if len(depths) else np.inf

    def include(self, world: World) -> bool:
        """Take in where the bodies are now. Returns whether any was outside."""
        boxes = _boxes(world)[0]
        fallen = (boxes[:, :2] + boxes[:, 2:]) / 2 @ self._down > self._abyss
        boxes = boxes if fallen.all() else boxes[~fallen]
        low = np.vstack([self._low, boxes[:, :2]]).min(axis=0)
        high = np.vstack([self._high, boxes[:, 2:]]).max(axis=0)
        grew = bool((low < self._low).any() or (high > self._high).any())
        self._low, self._high = low, high
        return grew

    def settle(self) -> None:
        """Point the camera at all that was included. From now on its whole view counts as that."""
        camera = self._camera
        camera.frame(Vec2(*self._low.tolist()), Vec2(*self._high.tolist()), margin=self._margin)
        spare = np.maximum(np.subtract(camera.size, 2 * self._margin), np.divide(camera.size, 2))
        half = spare / (2 * camera.scale)
        self._low = np.minimum(self._low, np.subtract(camera.center, half))
        self._high = np.maximum(self._high, np.add(camera.center, half))

    def hold(self, world: World) -> None:
        """Zoom out, if a body is about to leave the view."""
        if self.include(world):
            self.settle()


def _boxes(world: World) -> tuple[Floats, Floats]:
    """The bounds of what moves, and of the scenery."""
    bodies = world.bodies
    bounds, moving = bodies.bounds, np.isfinite(bodies.masses) | bodies.velocities.any(axis=1)
    solid = np.isfinite(bounds).all(axis=1)
    particles = boxes_around((*world.fluids, *world.soft_bodies))
    return np.vstack([bounds[solid & moving], particles]), bounds[solid & ~moving]
