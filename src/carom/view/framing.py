"""The picture size and camera that a world gets when its user names none."""

from __future__ import annotations

import copy

from carom import World
from carom.view.camera import Camera
from carom.view.extent import room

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
