"""`record`: run a world with no display, and write what happens to a file."""

from __future__ import annotations

import math
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import pygame
from tqdm import tqdm

from carom import World, checks
from carom.view import arguments, palette
from carom.view.camera import Camera
from carom.view.drawing import draw
from carom.view.framing import resized, screen_size
from carom.view.writers import FILMS, TRAJECTORIES, gif
from carom.writing import replacing

_SIZE = (800, 500)
_LONGEST_ADVANCE = 0.2  # `advance` drops time beyond a quarter of a second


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
) -> Path:
    """Run `world` for `seconds` and write it to `path`, which is returned.

    The suffix chooses a film (.gif, .mp4), a picture of the last moment (.png), or the
    trajectories of all but static bodies (.csv, .npz). `fps` is 25 for a GIF, 60 for an MP4 and
    every step for trajectories, unless given. `on_frame(dt)` is called before each frame,
    and `on_draw(surface, camera)` after it is drawn. `progress` shows a bar; by default, on a
    terminal. Memory does not grow with the length.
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
    camera = _camera(world, size, camera)
    on_frame = arguments.callback("on_frame", on_frame, "dt") or (lambda dt: None)
    if on_draw := arguments.callback("on_draw", on_draw, "surface", "camera"):
        pygame.font.init()  # as in the sandbox, so that the same callback can write text

    def counted(count: int) -> Iterator[int]:
        hidden = not sys.stderr or (None if progress is None else not progress)
        yield from tqdm(range(count), path.name, unit="frame", leave=False, disable=hidden)

    with replacing(path) as draft:
        if suffix in TRAJECTORIES:
            stride = 1 if fps is None else max(round(1 / (fps * world.dt)), 1)
            steps = round(seconds / world.dt)
            with TRAJECTORIES[suffix](draft) as sample:
                sample(world)
                for index in counted(math.ceil(steps / stride)):
                    batch = min(stride, steps - index * stride)
                    on_frame(batch * world.dt)
                    for _ in range(batch):
                        world.step()
                    sample(world)
        else:
            fps = fps or (60 if suffix == ".mp4" else 25)
            frames = max(round(seconds * fps), 1)
            surface = pygame.Surface(camera.size, depth=32)
            with FILMS[suffix](draft, camera.size, fps) as add:
                for _ in counted(frames):
                    on_frame(seconds / frames)
                    _advance(world, seconds / frames)
                    surface.fill(palette.BACKGROUND)
                    draw(world, surface, camera)
                    if on_draw:
                        on_draw(surface, camera)
                    add(surface)
    return path


def check_suffix(path: Path) -> str:
    """The path's suffix in lower case, if it is one that can be recorded."""
    suffix, known = path.suffix.lower(), [*FILMS, *TRAJECTORIES]
    if suffix not in known:
        raise ValueError(f"path must end in one of {', '.join(known)}; got {str(path)!r}")
    return suffix


def _camera(world: World, size: Sequence[int] | None, camera: Camera | None) -> Camera:
    wanted = None if size is None else arguments.pixel_size("size", size)
    if camera is not None:
        checks.instance("camera", camera, Camera)
    elif screen := screen_size(world):
        camera = Camera(screen)
    else:
        camera = Camera.fit(world, wanted or _SIZE)
    return camera if wanted in (None, camera.size) else resized(camera, wanted or camera.size)


def _advance(world: World, elapsed: float) -> None:
    parts = math.ceil(elapsed / _LONGEST_ADVANCE)
    for _ in range(parts):
        world.advance(elapsed / parts)
