"""Pictures, prepared for painting on bodies."""

from __future__ import annotations

import os
from functools import lru_cache
from pathlib import Path

import numpy as np
import pygame
from numpy.typing import NDArray
from PIL import Image, ImageOps

Picture = str | os.PathLike[str] | pygame.Surface


def load_picture(image: Picture) -> pygame.Surface:
    """A new surface with an alpha channel, from a file or another surface. Needs no display."""
    if isinstance(image, str | os.PathLike):
        if not Path(image).is_file():
            raise FileNotFoundError(f"image {os.fspath(image)!r} does not exist")
        try:
            image = pygame.image.load(image)
        except pygame.error as error:
            raise ValueError(f"image {str(image)!r} cannot be read: {error}") from None
    elif not isinstance(image, pygame.Surface):
        raise TypeError(f"image must be a path or a pygame Surface, not {type(image).__name__}")
    picture = pygame.Surface(image.get_size(), pygame.SRCALPHA, 32)
    picture.blit(image, (0, 0))  # turns a colour key into alpha
    return picture


class Texture:
    """The visible part of a picture, at each size that has been needed."""

    def __init__(self, image: Picture, round_off: bool) -> None:
        surface = load_picture(image)
        picture = Image.frombytes("RGBA", surface.get_size(), pygame.image.tobytes(surface, "RGBA"))
        alpha = np.asarray(picture.getchannel("A"))
        if not alpha.any():
            picture = Image.new("RGBA", (1, 1))
        elif round_off and alpha.all():
            picture = _disc(picture)
        else:
            # Half opacity is where an outline is traced, so the picture lands on traced shapes.
            picture = picture.crop(Image.fromarray(alpha > alpha.max() // 2).getbbox())
        self._picture = picture
        self._levels: dict[tuple[int, bool], NDArray[np.uint32]] = {}

    def texels(self, size: NDArray[np.float64], swapped: bool) -> NDArray[np.uint32]:
        """0xAARRGGBB (or with red and blue swapped) to paint at `size`, in a clear border."""
        excess = np.min(np.divide(self._picture.size, np.maximum(size, 1)))
        level = int(np.log2(max(excess, 1)))  # halved this often, it is fine enough not to shimmer
        if (level, swapped) not in self._levels:
            channels = np.asarray(self._picture.reduce(2**level), np.uint32)
            shifts = np.array([0, 8, 16, 24] if swapped else [16, 8, 0, 24], np.uint32)
            self._levels[level, swapped] = np.pad((channels << shifts).sum(2, np.uint32), 1)
        return self._levels[level, swapped]


@lru_cache(maxsize=256)
def texture_of(image: Picture, round_off: bool) -> Texture:
    """The texture of a picture; `round_off` cuts a fully opaque one to a disc."""
    return Texture(image, round_off)


def _disc(picture: Image.Image) -> Image.Image:
    side = max(min(picture.size), 64)
    disc = ImageOps.fit(picture, (side, side))
    offsets = np.arange(side) + 0.5 - side / 2
    cover = np.clip(side / 2 + 0.5 - np.hypot(offsets[:, None], offsets), 0, 1)
    disc.putalpha(Image.fromarray((cover * 255).astype(np.uint8)))
    return disc
