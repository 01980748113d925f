"""H.264 video, through the optional imageio-ffmpeg."""

from __future__ import annotations

import importlib
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pygame


@contextmanager
def writing(
    path: Path, size: tuple[int, int], fps: float
) -> Iterator[Callable[[pygame.Surface], None]]:
    """Pipe frames to ffmpeg. Its exit status is checked, which the package's writer omits."""
    try:
        ffmpeg = importlib.import_module("imageio_ffmpeg").get_ffmpeg_exe()
    except ImportError:
        raise ImportError(
            "recording MP4 needs imageio-ffmpeg: run `python -m pip install imageio-ffmpeg`"
        ) from None
    source = f"-f rawvideo -pix_fmt rgb24 -s {size[0]}x{size[1]} -r {fps} -i -"
    # Players want 4:2:0 colour, which needs an even width and height.
    encoding = "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2 -c:v libx264 -pix_fmt yuv420p -crf 20 -f mp4"
    command = [ffmpeg, "-y", "-v", "error", *source.split(), *encoding.split(), str(path)]
    with tempfile.TemporaryFile() as log:
        with (
            suppress(BrokenPipeError),
            subprocess.Popen(command, stdin=subprocess.PIPE, stderr=log) as encoder,
        ):

            def add(surface: pygame.Surface) -> None:
                assert encoder.stdin is not None
                encoder.stdin.write(pygame.image.tobytes(surface, "RGB"))

            yield add
        if encoder.wait():
            log.seek(0)
            raise OSError(f"ffmpeg failed: {log.read().decode(errors='replace').strip()}")
