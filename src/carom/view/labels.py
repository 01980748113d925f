"""Text in the world: a `Marker` of type "label" shows its name."""

from __future__ import annotations

import pygame

from carom import Marker, World
from carom.view.camera import Camera
from carom.view.canvas import Canvas
from carom.view.text import rendered

LABEL = "label"
_COLOR = (230, 235, 246, 255)
_SIZE, _WRAP = 16, 420  # in pixels
_LONGEST = 1000  # characters


def labels_of(world: World) -> list[Marker]:
    """The markers that are drawn."""
    return [marker for marker in world.markers if marker.type == LABEL]


def outline(label: Marker, camera: Camera) -> pygame.FRect:
    """The pixels that a label covers."""
    return _picture(label).get_frect(center=camera.to_screen(label.position))


def paint(canvas: Canvas, world: World) -> None:
    """Paint every label."""
    for label in labels_of(world):
        canvas.blit(_picture(label), outline(label, canvas.camera))


def _picture(label: Marker) -> pygame.Surface:
    return rendered((label.name or "")[:_LONGEST], _COLOR, _SIZE, _WRAP)
