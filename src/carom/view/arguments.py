"""Checks of the arguments that only the view and the sandbox take."""

from __future__ import annotations

import inspect
from collections.abc import Callable

from carom import Vec2, checks

_LARGEST_SIDE = 16_384


def vector(name: str, value: object) -> Vec2:
    """A pair of finite numbers."""
    return Vec2(*checks.pair(name, value))


def pixel_size(name: str, value: object) -> tuple[int, int]:
    """A width and height in whole pixels."""
    width, height = checks.pair(name, value)
    if not all(side.is_integer() and 1 <= side <= _LARGEST_SIDE for side in (width, height)):
        raise ValueError(
            f"{name} must be two whole numbers from 1 to {_LARGEST_SIDE}, not {checks.shown(value)}"
        )
    return int(width), int(height)


def callback(name: str, value: object, *parameters: str) -> Callable[..., object] | None:
    """None, or a function that can be called with so many arguments."""
    if value is None:
        return None
    if not callable(value):
        raise TypeError(f"{name} must be a function, not {checks.shown(value)}")
    try:
        inspect.signature(value).bind(*parameters)
    except TypeError:
        count = "one argument" if len(parameters) == 1 else f"{len(parameters)} arguments"
        raise TypeError(f"{name} must take {count}: {name}({', '.join(parameters)})") from None
    except ValueError:
        pass  # some built-in functions have no signature to check
    return value
