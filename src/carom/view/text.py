"""Text as pictures."""

from __future__ import annotations

from functools import lru_cache

import pygame

from carom.view.palette import Color

_OVERSAMPLING = 3  # how many times too large text is drawn


@lru_cache(512)
def rendered(text: str, color: Color, size: int, wrap: int = 0) -> pygame.Surface:
    """Text `size` pixels high, drawn large and shrunk, since small letters are unevenly spaced."""
    pygame.font.init()
    # The font is not kept, since it must not outlive `pygame.quit`.
    font = pygame.font.Font(pygame.font.get_default_font(), size * _OVERSAMPLING)
    large = font.render(
        text.replace("\0", "") + " " * (not text), True, color, None, wrap * _OVERSAMPLING
    )
    width, height = (max(-(-side // _OVERSAMPLING), 1) for side in large.get_size())
    padded = pygame.Surface((width * _OVERSAMPLING, height * _OVERSAMPLING), pygame.SRCALPHA, 32)
    padded.fill((*color[:3], 0))
    padded.blit(large, (0, 0), special_flags=pygame.BLEND_RGBA_MAX)
    return pygame.transform.smoothscale(padded, (width, height))
