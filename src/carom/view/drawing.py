"""`draw`, and the order in which a world is painted."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Set
from weakref import WeakKeyDictionary

import pygame

from carom import World, checks
from carom.view import (
    bodies,
    emitters,
    fields,
    fluids,
    joints,
    labels,
    overlays,
    soft,
    trails,
    walls,
)
from carom.view.camera import Camera
from carom.view.canvas import Canvas, painting
from carom.view.framing import default_camera

# Back to front. A new kind of thing is drawn by a module with a `paint` function, listed here.
LAYERS: tuple[Callable[[Canvas, World], None], ...] = (
    fields.paint,
    bodies.paint_backdrop,
    fluids.paint,
    trails.paint,
    joints.paint_links,
    soft.paint,
    bodies.paint,
    joints.paint_pins,
    emitters.paint,
    fields.paint_pools,
    walls.paint,
    labels.paint,
)

_cameras: WeakKeyDictionary[World, Camera] = WeakKeyDictionary()


def draw(
    world: World,
    surface: pygame.Surface,
    camera: Camera | None = None,
    *,
    debug: bool | str | Iterable[str] = False,
) -> None:
    """Paint a world over what is on `surface`, at its interpolated poses.

    Without a camera, a world in pixels is drawn as it is, and any other is fitted to the surface
    as it stands at the first call. `debug` is True, or names from "shapes", "contacts",
    "joints", "velocities", "forces" and "sleep".
    """
    checks.instance("world", world, World)
    checks.instance("surface", surface, pygame.Surface)
    names = overlay_names("debug", debug)
    chosen = [paint for name, paint in overlays.OVERLAYS.items() if name in names]
    if not all(surface.get_size()):
        return
    if camera is None:
        camera = _cameras.get(world)
        if camera is None or camera.size != surface.get_size():
            camera = _cameras[world] = default_camera(world, surface.get_size())
    with painting(surface, checks.instance("camera", camera, Camera)) as canvas:
        for paint in (*LAYERS, *chosen):
            paint(canvas, world)


def overlay_names(argument: str, value: bool | str | Iterable[str]) -> frozenset[str]:
    """Check an argument that is True for all overlays, or names one or some."""
    known = overlays.OVERLAYS
    if isinstance(value, bool):
        return frozenset(known if value else ())
    names = list(value) if checks.is_row(value) or isinstance(value, Set) else [value]
    return frozenset(checks.choice(argument, name, known) for name in names)
