"""The file formats of `record`, by suffix.

Each is a context manager that yields a function to call once for every frame, and writes as
it goes.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

import pygame

from carom import World
from carom.view.writers import gif, mp4, png, trajectories

Film = AbstractContextManager[Callable[[pygame.Surface], None]]

FILMS: dict[str, Callable[[Path, tuple[int, int], float], Film]] = {
    ".gif": gif.writing,
    ".mp4": mp4.writing,
    ".png": png.writing,
}
TRAJECTORIES: dict[str, Callable[[Path], AbstractContextManager[Callable[[World], None]]]] = {
    ".csv": trajectories.writing_csv,
    ".npz": trajectories.writing_npz,
}
