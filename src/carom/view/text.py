"""Text as pictures."""

from __future__ import annotations

from functools import lru_cache

import pygame

from carom.view.palette import Color

_OVERSAMPLING = 3  # how many times too large text is drawn


@lru_cache(16)
def _font(size: int) -> pygame.font.Font:
    pygame.font.init()
    return pygame.font.Font(pygame.font.get_default_font(), size * _OVERSAMPLING)


@lru_cache(512)
def rendered(text: str, color: Color, size: int, wrap: int = 0) -> pygame.Surface:
    """Text `size` pixels high, drawn large and shrunk, since small letters are unevenly spaced."""
    arguments = text.replace("\0", "") or " ", True, color, None, wrap * _OVERSAMPLING
    try:
        large = _font(size).render(*arguments)
    except pygame.error:  # a font does not outlive `pygame.quit`
        _font.cache_clear()
        large = _font(size).render(*arguments)
    width, height = (max(-(-side // _OVERSAMPLING), 1) for side in large.get_size())
    padded = pygame.Surface((width * _OVERSAMPLING, height * _OVERSAMPLING), pygame.SRCALPHA, 32)
    padded.fill((*color[:3], 0))
    padded.blit(large, (0, 0), special_flags=pygame.BLEND_RGBA_MAX)
    return pygame.transform.smoothscale(padded, (width, height))
