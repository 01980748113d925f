"""The colours of things that have none of their own."""

from __future__ import annotations

from functools import lru_cache

import pygame

Color = tuple[int, int, int, int]

BACKGROUND: Color = (19, 23, 34, 255)
SHADOW: Color = (10, 12, 20, 170)
WALL: Color = (29, 35, 51, 255)
STATIC: Color = (72, 83, 108, 255)
KINEMATIC: Color = (125, 142, 180, 255)
DYNAMIC: tuple[Color, ...] = (
    (255, 99, 104, 255),
    (64, 196, 255, 255),
    (255, 203, 71, 255),
    (171, 130, 255, 255),
    (62, 219, 164, 255),
    (255, 146, 72, 255),
    (88, 134, 255, 255),
    (255, 120, 190, 255),
)


@lru_cache(maxsize=4096)
def rgba(color: str | tuple[int, ...]) -> Color:
    """Read a colour name, "#rrggbb", or three or four integers."""
    parsed = pygame.Color(color)
    return parsed.r, parsed.g, parsed.b, parsed.a


def faded(color: Color, alpha: int) -> Color:
    """The same colour at another opacity."""
    return color[0], color[1], color[2], alpha
