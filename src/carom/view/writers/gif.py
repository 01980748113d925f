"""Animated GIF, written a frame at a time; Pillow's own writer holds every frame in memory."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pygame
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image

from carom.view.writers.png import to_image

MAX_FPS = 50  # browsers slow down anything faster
_UNCHANGED = 255  # the transparent index, through which the last frame shows
_KEEP_LAST_FRAME = 1
_POOR_MATCH, _POOR_SHARE = 28, 0.02  # colours are chosen anew if so many pixels are so far off


class GifStream:
    """Writes only the pixels that changed, and keeps its colours for as long as they serve."""

    def __init__(self, file: BinaryIO, colors: int = 255) -> None:
        self._file = file
        self._colors = colors
        self._last: NDArray[np.uint8] | None = None
        self._palette = self._first_palette = Image.new("P", (1, 1))
        self._seconds = 0.0
        self._hundredths = 0

    def add(self, image: Image.Image, seconds: float) -> None:
        """Append an RGB frame that lasts `seconds`."""
        pixels = np.asarray(image)
        if self._last is None:
            self._palette = self._first_palette = _choose_colors(pixels, self._colors)
            changed = np.ones(pixels.shape[:2], bool)
            blank = self._indexed(np.zeros(pixels.shape[:2], np.uint8))
            self._file.writelines(GifImagePlugin.getheader(blank, info={"loop": 0})[0])
        else:
            differs = pixels != self._last
            changed = differs[..., 0] | differs[..., 1] | differs[..., 2]
            changed[0, 0] |= not changed.any()  # a frame cannot be empty
        self._last = pixels

        indices = np.full(changed.shape, _UNCHANGED, np.uint8)
        indices[changed] = self._match(pixels[changed], pixels)
        box = Image.fromarray(changed).getbbox() or (0, 0, 1, 1)
        # Delays are whole hundredths of a second; carrying the remainder keeps the pace true.
        self._seconds += seconds
        delay = min(max(round(self._seconds * 100) - self._hundredths, 2), 65_535)
        self._hundredths += delay
        frame = GifImagePlugin.getdata(
            self._indexed(indices).crop(box),
            box[:2],
            duration=10 * delay,
            transparency=_UNCHANGED,
            disposal=_KEEP_LAST_FRAME,
            include_color_table=self._palette is not self._first_palette,
        )
        self._file.writelines(frame)
        frame.clear()  # Pillow's list lives on until the next garbage collection

    def finish(self) -> None:
        """End the file."""
        self._file.write(b";")

    def _match(self, colors: NDArray[np.uint8], frame: NDArray[np.uint8]) -> NDArray[np.uint8]:
        strip = Image.fromarray(colors[None])
        matched = strip.quantize(palette=self._palette, dither=Image.Dither.NONE)
        errors = np.abs(np.asarray(matched.convert("RGB"))[0, ::7].astype(int) - colors[::7])
        if (errors.max(axis=1) > _POOR_MATCH).mean() > _POOR_SHARE:
            self._palette = _choose_colors(frame, self._colors)
            matched = strip.quantize(palette=self._palette, dither=Image.Dither.NONE)
        return np.asarray(matched).ravel()

    def _indexed(self, indices: NDArray[np.uint8]) -> Image.Image:
        image = Image.fromarray(indices)
        image.putpalette(bytes(self._palette.getpalette() or ()).ljust(768, b"\0"))
        return image


def _choose_colors(pixels: NDArray[np.uint8], count: int) -> Image.Image:
    """A palette in which the background does not crowd out small, bright things."""
    channels = pixels.reshape(-1, 3).astype(np.uint32)
    _, first, uses = np.unique(channels @ (65536, 256, 1), return_index=True, return_counts=True)
    sample = np.repeat(channels[first].astype(np.uint8), np.sqrt(uses).astype(int), axis=0)
    strip = Image.fromarray(sample[None, :: 1 + len(sample) // 10_000])
    return strip.quantize(count, kmeans=strip.width // 50)


@contextmanager
def writing(
    path: Path, size: tuple[int, int], fps: float
) -> Iterator[Callable[[pygame.Surface], None]]:
    """Write frames at a steady rate."""
    with path.open("wb") as file:
        stream = GifStream(file)
        yield lambda surface: stream.add(to_image(surface), 1 / fps)
        stream.finish()
