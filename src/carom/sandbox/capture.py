"""Screenshots and GIFs of the window's world, written in the current folder."""

from __future__ import annotations

from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pygame
from PIL import Image, ImageOps

from carom.sandbox.session import Session
from carom.view import palette
from carom.view.writers.gif import GifStream
from carom.view.writers.png import to_image
from carom.writing import replacing, unused_name

_FRAME_SECONDS = 1 / 25
_LONGEST_FRAME = 0.2  # after this, the window waits for the encoder
_WIDEST = 800


class _Film:
    """A GIF in the making. Frames are encoded on a thread, and skipped while that is busy."""

    def __init__(self, path: Path, size: tuple[int, int]) -> None:
        self.path = path
        shrink = min(_WIDEST / size[0], 1)
        self._size = max(round(size[0] * shrink), 1), max(round(size[1] * shrink), 1)
        with ExitStack() as stack:
            draft = stack.enter_context(replacing(path))
            self._stream = GifStream(stack.enter_context(draft.open("wb")))
            self._encoder = stack.enter_context(ThreadPoolExecutor(1))
            self._stack = stack.pop_all()
        self._job: Future[None] | None = None
        self._unwritten = 0.0

    def add(self, surface: pygame.Surface, elapsed: float) -> None:
        self._unwritten += elapsed
        if self._job is not None:
            if self._unwritten < (_FRAME_SECONDS if self._job.done() else _LONGEST_FRAME):
                return
            self._job.result()
        self._job = self._encoder.submit(self._encode, to_image(surface), self._unwritten)
        self._unwritten = 0.0

    def finish(self) -> None:
        """Complete the file; if a frame could not be written, raise that error and leave none."""
        with self._stack:
            if self._job is not None:
                self._job.result()
            self._stream.finish()

    def _encode(self, image: Image.Image, seconds: float) -> None:
        frame = ImageOps.pad(image, self._size, Image.Resampling.BOX, palette.BACKGROUND[:3])
        self._stream.add(frame, seconds)


class Capture:
    """Saves pictures of the world without the controls. A failure is reported in the window."""

    def __init__(self) -> None:
        self._film: _Film | None = None

    @property
    def filming(self) -> bool:
        """Whether a GIF is being recorded."""
        return self._film is not None

    def photograph(self, session: Session, picture: pygame.Surface) -> None:
        """Save a PNG."""
        path = unused_name(session.program.name, ".png")
        try:
            with replacing(path) as draft:
                to_image(picture).save(draft, "PNG")
            _saved(session, path)
        except OSError as error:
            session.notify(f"Could not save {path}: {error.strerror}")

    def start_film(self, session: Session, picture: pygame.Surface) -> None:
        """Begin a GIF with this picture."""
        path = unused_name(session.program.name, ".gif")
        try:
            self._film = _Film(path, picture.get_size())
        except OSError as error:
            session.notify(f"Could not save {path}: {error.strerror}")
        else:
            session.notify(f"Recording {path}. Press V to stop.")
            self.add_frame(session, picture, _FRAME_SECONDS)

    def add_frame(self, session: Session, picture: pygame.Surface, elapsed: float) -> None:
        """Offer a frame to the GIF, if one is being recorded."""
        if self._film is not None:
            try:
                self._film.add(picture, elapsed)
            except OSError:
                self.stop_film(session)  # which meets the same error, and reports it

    def stop_film(self, session: Session) -> None:
        """Finish the GIF, if one is being recorded."""
        film, self._film = self._film, None
        if film is not None:
            try:
                film.finish()
                _saved(session, film.path)
            except OSError as error:
                session.notify(f"Could not save {film.path}: {error.strerror}")


def _saved(session: Session, path: Path) -> None:
    session.notify(f"Saved {path}")
    print(f"Wrote {path.resolve()}")
