"""`record`: run a world with no display, and write what happens to a file."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

import pygame
from tqdm import tqdm

from carom import World, checks
from carom.api.simulation import steps_between_samples
from carom.view import arguments
from carom.view.camera import Camera
from carom.view.drawing import overlay_names
from carom.view.footage import Footage
from carom.view.writers import FILMS, TRAJECTORIES, gif
from carom.writing import replacing


def record(
    world: World,
    path: str | os.PathLike[str],
    *,
    seconds: float = 5,
    fps: float | None = None,
    size: Sequence[int] | None = None,
    camera: Camera | None = None,
    on_frame: Callable[[float], object] | None = None,
    on_draw: Callable[[pygame.Surface, Camera], object] | None = None,
    progress: bool | None = None,
    overlays: bool | str | Iterable[str] = (),
) -> Path:
    """Run `world` for `seconds` and write it to `path`, which is returned.

    The suffix chooses a film (.gif, .mp4), a picture of the last moment (.png), or the
    trajectories of all but static bodies (.csv, .npz). `fps` is 25 for a GIF, 60 for an MP4 and
    every step for trajectories, unless given. `on_frame(dt)` is called before each frame,
    and `on_draw(surface, camera)` after it is drawn. `progress` shows a bar; by default, on a
    terminal. `overlays` are those of `draw`'s `debug`. With no `camera`, the picture holds the
    walls, or else the whole motion. Memory does not grow with the length.
    """
    checks.instance("world", world, World)
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path must be a string or a Path, not {type(path).__name__}")
    path = Path(path)
    suffix = check_suffix(path)
    seconds = checks.non_negative("seconds", seconds)
    fps = None if fps is None else checks.positive("fps", fps)
    if suffix == ".gif" and fps is not None and not 0.01 <= fps <= gif.MAX_FPS:
        raise ValueError(f"fps must be from 0.01 to {gif.MAX_FPS} for a GIF, got {fps:g}")
    size = None if size is None else arguments.pixel_size("size", size)
    camera = None if camera is None else checks.instance("camera", camera, Camera)
    on_frame = arguments.callback("on_frame", on_frame, "dt")
    on_draw = arguments.callback("on_draw", on_draw, "surface", "camera")
    names = overlay_names("overlays", overlays)
    hidden = not sys.stderr or (None if progress is None else not progress)
    bar = partial(tqdm, desc=path.name, unit="frame", leave=False, disable=hidden)

    with replacing(path) as draft:
        if suffix in TRAJECTORIES:
            with TRAJECTORIES[suffix](draft) as sample:
                sample(world)
                for steps in bar(steps_between_samples(world, seconds, fps)):
                    if on_frame:
                        on_frame(steps * world.dt)
                    for _ in range(steps):
                        world.step()
                    sample(world)
        else:
            fps = fps or (60 if suffix == ".mp4" else 25)
            frames = max(round(seconds * fps), 1)
            footage = Footage(world, seconds, frames, camera, size, on_frame, on_draw, names)
            with FILMS[suffix](draft, footage.surface.get_size(), fps) as add:
                for surface in bar(footage, total=frames):
                    add(surface)
    return path


def check_suffix(path: Path) -> str:
    """The path's suffix in lower case, if it is one that can be recorded."""
    suffix, known = path.suffix.lower(), [*FILMS, *TRAJECTORIES]
    if suffix not in known:
        raise ValueError(f"path must end in one of {', '.join(known)}; got {str(path)!r}")
    return suffix
