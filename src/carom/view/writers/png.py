"""A picture of the last frame."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pygame
from PIL import Image


def to_image(surface: pygame.Surface) -> Image.Image:
    """A Pillow copy of a surface."""
    return Image.frombytes("RGB", surface.get_size(), pygame.image.tobytes(surface, "RGB"))


@contextmanager
def writing(
    path: Path, size: tuple[int, int], fps: float
) -> Iterator[Callable[[pygame.Surface], None]]:
    """Keep the latest frame, and save it at the end."""
    latest: deque[pygame.Surface] = deque(maxlen=1)
    yield latest.append
    to_image(latest[0]).save(path, "PNG")
