"""The gallery. Each public module here is a scene, and a short use of Carom to copy from.

A scene has `build()`, which returns its world, and may have any of the `HOOKS`: the callbacks of
`show`, each with the world as a first argument. The first line of its docstring describes it, and
the rest is shown as a hint when it opens. `PREVIEW` is how many seconds it runs for its picture,
and `OVERLAYS` are those that it opens with.
"""

from __future__ import annotations

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from carom import Vec2, World, checks

if TYPE_CHECKING:
    from pygame import Surface

    from carom.view import Camera

__all__ = ["Scene", "find", "gallery"]

DEFAULT = "balls"
HOOKS = ("on_frame", "on_key", "on_key_up", "on_click", "on_hold", "on_draw")
_PREVIEW = 1.5


@dataclass(frozen=True)
class Scene:
    """A world that can be built afresh, and what the keys and the mouse do to it."""

    name: str
    description: str
    build: Callable[[], World]
    hint: str = ""
    on_key: Callable[[World, str], object] | None = None
    on_click: Callable[[World, Vec2], object] | None = None
    preview: float = _PREVIEW
    on_hold: Callable[[World, Vec2 | None], object] | None = None
    on_key_up: Callable[[World, str], object] | None = None
    on_frame: Callable[[World, float], object] | None = None
    on_draw: Callable[[World, Surface, Camera], object] | None = None
    overlays: frozenset[str] = frozenset()
    file: Path | None = None  # that it is read from, if it is not of the gallery

    def callbacks(self, world: World) -> dict[str, Any]:
        """Its hooks as keywords for `show`, acting on a world that it has built."""
        return {name: partial(hook, world) for name in HOOKS if (hook := getattr(self, name))}


@cache
def gallery() -> tuple[Scene, ...]:
    """Every scene: the default, then the others by name."""
    import carom.view  # noqa: F401 - before a scene imports pygame, to silence its banner

    names = [module.name for module in pkgutil.iter_modules(__path__) if module.name[0] != "_"]
    return tuple(map(_read, sorted(names, key=lambda name: (name != DEFAULT, name))))


def find(name: str) -> Scene:
    """The scene of a name, in any letter case and with dashes for underscores if you like."""
    scenes = {scene.name: scene for scene in gallery()}
    wanted = name.strip().casefold().replace("-", "_").replace(" ", "_")
    if wanted in scenes:
        return scenes[wanted]
    near = checks.nearest(wanted, scenes)
    hint = f"did you mean {' or '.join(near)}?" if near else f"choose from {', '.join(scenes)}"
    raise ValueError(f"there is no scene {name!r}; {hint}")


def _read(name: str) -> Scene:
    module = importlib.import_module(f"{__name__}.{name}")
    description, _, hint = (module.__doc__ or "").partition("\n")
    hint, preview = " ".join(hint.split()), getattr(module, "PREVIEW", _PREVIEW)
    hooks = {hook: getattr(module, hook, None) for hook in HOOKS}
    overlays = frozenset(getattr(module, "OVERLAYS", ()))
    return Scene(name, description, module.build, hint, preview=preview, overlays=overlays, **hooks)
