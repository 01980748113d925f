"""`show`, and the choice between a window, a notebook and a file."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from dataclasses import replace

from pygame import Surface

from carom import Vec2, World, checks
from carom.sandbox import display, documents, notebook, splash
from carom.sandbox.app import Sandbox
from carom.sandbox.display import NoDisplayError, window, window_size
from carom.sandbox.session import Program
from carom.scenes import Scene
from carom.view import Camera, arguments
from carom.view.drawing import overlay_names
from carom.writing import unused_name

_FALLBACK_SECONDS = 4


def show(
    world: World,
    *,
    camera: Camera | None = None,
    on_frame: Callable[[float], object] | None = None,
    on_key: Callable[[str], object] | None = None,
    on_key_up: Callable[[str], object] | None = None,
    on_click: Callable[[Vec2], object] | None = None,
    on_hold: Callable[[Vec2 | None], object] | None = None,
    on_draw: Callable[[Surface, Camera], object] | None = None,
    seconds: float = 5,
    overlays: bool | str | Iterable[str] = (),
) -> None:
    """Run `world` in the sandbox until its window is closed.

    In a notebook, show a player instead. With no display, say so and record a GIF.

    Args:
        camera: What to look at, and the size of the window. By default, the whole world.
        on_frame: Called with the elapsed seconds before the world advances.
        on_key: Called with the name of each key pressed, such as "a", "space" or "left".
            If it returns True, the sandbox's own use of that key is skipped.
        on_key_up: Called with the name of each key released.
        on_click: Called with the world point of each click.
        on_hold: Called with the pointer's world point as the button goes down and as it moves,
            and with None as it comes up.
        on_draw: Called with the surface and the camera after the world is drawn, to draw over it.
        seconds: How long the world runs for a notebook's player or for that GIF.
        overlays: What to draw over the world, such as "forces"; as `draw`'s `debug`.
    """
    seconds = checks.non_negative("seconds", seconds)
    program = Program(
        checks.instance("world", world, World),
        camera=None if camera is None else checks.instance("camera", camera, Camera),
        on_frame=arguments.callback("on_frame", on_frame, "dt"),
        on_key=arguments.callback("on_key", on_key, "key"),
        on_click=arguments.callback("on_click", on_click, "point"),
        on_key_up=arguments.callback("on_key_up", on_key_up, "key"),
        on_hold=arguments.callback("on_hold", on_hold, "point"),
        on_draw=arguments.callback("on_draw", on_draw, "surface", "camera"),
        overlays=overlay_names("overlays", overlays),
    )
    if notebook.is_running():
        notebook.animate(program, seconds)
    else:
        # A world too large for the desktop is scaled to fit, rather than squeezed by its walls.
        _run(lambda fits: replace(program, elastic=fits), window_size(program), True, seconds)


def play(scene: Scene, *, invisible_ok: bool = True) -> None:
    """Open a scene. The window comes first, to show progress while kernels compile.

    `invisible_ok` accepts SDL's dummy display if the user has asked for it.
    """

    def build(fits: bool) -> Program:
        return Program.of(scene) if scene.file is None else documents.program_in(scene.file)

    _run(build, display.default_size(), invisible_ok)


def play_new() -> None:
    """Open an empty scene. With no display there would be nothing to record."""
    try:
        _open(lambda fits: documents.empty_program(), display.default_size(), invisible_ok=True)
    except NoDisplayError:
        raise OSError("no display was found, and building a scene needs one") from None


def _open(build: Callable[[bool], Program], size: tuple[int, int], invisible_ok: bool) -> None:
    with window(size, invisible_ok) as surface:
        fits = surface.get_size() == size
        if splash.compile_with_progress(surface):
            with splash.interludes():
                Sandbox(build(fits)).run()


def _run(
    build: Callable[[bool], Program],
    size: tuple[int, int],
    invisible_ok: bool,
    seconds: float = _FALLBACK_SECONDS,
) -> None:
    try:
        _open(build, size, invisible_ok)
    except NoDisplayError:
        print("No display was found, so Carom is recording a GIF instead.", file=sys.stderr)
    else:
        return
    program = build(True)
    path = unused_name(program.name, ".gif")
    program.record(path, seconds)
    print(f"Wrote {path}")
