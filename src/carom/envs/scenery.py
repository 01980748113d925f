"""The pictures of the lander and the walker. It loads pygame, so is imported when first needed."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from carom import Chain, World
from carom.geometry.vec2 import VecLike
from carom.view import Camera, draw, palette

import pygame  # isort: skip (carom.view keeps its banner quiet)

SIZE, PIXELS_PER_METER = (600, 400), 30
GROUND, POLE, FLAG = (44, 52, 72), (200, 206, 220), (255, 203, 71)
FLAME, RAY = (255, 146, 72), (70, 52, 66)


def picture(
    world: World,
    left: float,
    flags: Iterable[VecLike],
    flames: Iterable[Sequence[VecLike]] = (),
    rays: Iterable[Sequence[VecLike]] = (),
) -> NDArray[np.uint8]:
    """A world whose first body is its terrain, seen from x = `left` on."""
    middle = np.divide(SIZE, 2 * PIXELS_PER_METER) + np.array([left, 0])
    camera = Camera(SIZE, center=middle.tolist(), scale=PIXELS_PER_METER, y_down=False)
    surface = pygame.Surface(SIZE)
    surface.fill(palette.BACKGROUND)

    def pixels(points: Any) -> Any:
        return camera.to_screen_many(points).tolist()

    (terrain,) = world.bodies[0].shapes
    assert isinstance(terrain, Chain)
    corners = (terrain.points[-1].x, -1), (terrain.points[0].x, -1)
    pygame.draw.polygon(surface, GROUND, pixels([*terrain.points, *corners]))
    for x, y in flags:
        pygame.draw.line(surface, POLE, *pixels([(x, y), (x, y + 1.6)]))
        pygame.draw.polygon(surface, FLAG, pixels([(x, y + 1.6), (x + 0.8, y + 1.4), (x, y + 1.2)]))
    for flame in flames:
        pygame.draw.polygon(surface, FLAME, pixels(flame))
    for ray in rays:
        pygame.draw.aaline(surface, RAY, *pixels(ray))
    draw(world, surface, camera)
    return np.ascontiguousarray(pygame.surfarray.array3d(surface).swapaxes(0, 1))
