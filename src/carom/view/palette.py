"""The colours of things that have none of their own."""

from __future__ import annotations

from functools import lru_cache

import pygame

from carom.geometry.look import DYNAMIC_COLORS, FIXED_COLORS

Color = tuple[int, int, int, int]

BACKGROUND: Color = (19, 23, 34, 255)
SHADOW: Color = (10, 12, 20, 170)
WALL: Color = (29, 35, 51, 255)
STATIC: Color = (*FIXED_COLORS["static"], 255)
KINEMATIC: Color = (*FIXED_COLORS["kinematic"], 255)
DYNAMIC: tuple[Color, ...] = tuple((*color, 255) for color in DYNAMIC_COLORS)


@lru_cache(maxsize=4096)
def rgba(color: str | tuple[int, ...]) -> Color:
    """Read a colour name, "#rrggbb", or three or four integers."""
    parsed = pygame.Color(color)
    return parsed.r, parsed.g, parsed.b, parsed.a


def faded(color: Color, alpha: int) -> Color:
    """The same colour at another opacity."""
    return color[0], color[1], color[2], alpha
