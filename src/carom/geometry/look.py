"""How a body is drawn. This is plain data, so that a world with looks needs no pygame."""

from __future__ import annotations

import functools
import importlib.util
import os
import re
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from carom import checks
from carom.geometry.value import Value, put

if TYPE_CHECKING:
    from pathlib import Path

    from pygame import Surface

FIXED_COLORS = {"static": (72, 83, 108), "kinematic": (125, 142, 180)}
DYNAMIC_COLORS = (
    (255, 99, 104),
    (64, 196, 255),
    (255, 203, 71),
    (171, 130, 255),
    (62, 219, 164),
    (255, 146, 72),
    (88, 134, 255),
    (255, 120, 190),
)
"""Bodies with no colour of their own take that of their kind, or these in turn."""


class Look(Value):
    """A body's appearance. Only `carom.view` reads it.

    Args:
        color: One of pygame's colour names, "#rrggbb", "#rrggbbaa", or 3 or 4 integers from 0 to
            255. None lets the view choose.
        image: A picture to draw instead: a path, read when first drawn, or a pygame Surface.
        trail: For how many seconds the body's path stays visible.

    >>> Look(color="tomato", trail=2)
    Look(color='tomato', trail=2)
    """

    _arguments = ("color", "image", "trail")
    __slots__ = _arguments

    color: str | tuple[int, ...] | None
    image: str | Path | Surface | None
    trail: float

    def __init__(
        self,
        *,
        color: str | Iterable[int] | None = None,
        image: str | os.PathLike[str] | Surface | None = None,
        trail: float = 0.0,
    ) -> None:
        put(self, "color", None if color is None else _color(color))
        put(self, "image", None if image is None else _image(image))
        put(self, "trail", checks.non_negative("trail", trail))

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        if _is_surface(self.image):
            state["image"] = _Pixels(self.image)
        return state


def recolored(look: Look, color: tuple[int, ...]) -> Look:
    """A look in another colour, which has been checked."""
    new = object.__new__(Look)
    put(new, "color", color)
    put(new, "image", look.image)
    put(new, "trail", look.trail)
    return new


def channels(color: str | tuple[int, ...]) -> tuple[int, ...]:
    """The red, green and blue of a look's colour, and its opacity if it gives one."""
    if not isinstance(color, str):
        return color
    if color.startswith("#"):
        return tuple(bytes.fromhex(color[1:]))
    return _color_names()[color.replace(" ", "").lower()][:3]


class _Pixels:
    """Stands in for a Surface, which cannot be pickled, and unpickles as one."""

    def __init__(self, surface: Any) -> None:
        self.surface = surface

    def __reduce__(self) -> tuple[Any, ...]:
        image = sys.modules["pygame"].image
        pixels = image.tobytes(self.surface, "RGBA")
        return image.frombytes, (pixels, self.surface.get_size(), "RGBA")


def _color(color: Any) -> str | tuple[int, ...]:
    wanted = 'color must be a name, "#rrggbb" or 3 or 4 integers'
    if isinstance(color, str):
        name = color.replace(" ", "").lower()
        if re.fullmatch("#([0-9a-fA-F]{2}){3,4}", color) or name in _color_names():
            return str(color)
        hint = checks.suggestion(name, _color_names())
        raise ValueError(f"{wanted}, not {checks.shown(color)}{hint}")
    if not checks.is_row(color):
        raise TypeError(f"{wanted}, not {checks.shown(color)}")
    channels = tuple(color)
    if len(channels) not in (3, 4):
        raise ValueError(f"{wanted}, not {checks.shown(color)}")
    return tuple(checks.integer(f"color[{i}]", value, 0, 255) for i, value in enumerate(channels))


@functools.cache
def _color_names() -> dict[str, tuple[int, ...]]:
    """pygame's colour names, read alone if possible: all of pygame is slow to load, and prints."""
    import runpy
    from pathlib import Path

    spec = None if "pygame" in sys.modules else importlib.util.find_spec("pygame")
    if spec and spec.origin and (table := Path(spec.origin).with_name("colordict.py")).is_file():
        return dict(runpy.run_path(str(table))["THECOLORS"])
    return dict(importlib.import_module("pygame.colordict").THECOLORS)


def _image(image: object) -> object:
    from pathlib import Path  # it takes a tenth as long to import as Carom

    if isinstance(image, str) and not image:
        raise ValueError("image must be a path or a pygame Surface, not ''")
    if isinstance(image, str | Path) or _is_surface(image):
        return image
    if isinstance(image, os.PathLike):
        return os.fsdecode(image)
    raise TypeError(f"image must be a path or a pygame Surface, not {checks.shown(image)}")


def _is_surface(image: object) -> bool:
    # Whoever holds a Surface has imported pygame.
    return "pygame" in sys.modules and isinstance(image, sys.modules["pygame"].Surface)
