"""A film as a piece of HTML that plays it and can be scrubbed. It needs no video encoder."""

from __future__ import annotations

import base64
import io
import json
from importlib import resources
from string import Template
from typing import NamedTuple

from PIL import Image, ImageChops, ImageOps

MAX_BYTES = 5_000_000
"""Of all its pictures, as text. Notebooks that are much larger are slow to open and save."""
_WIDEST = 800  # pixels, about a notebook's column
_LARGEST_PATCH = 0.25  # as a share of the picture; past it, a new keyframe makes later ones small
_BLOCK = 16  # WebP's; a patch on the same grid as its keyframe shows no seam


class _Frame(NamedTuple):
    """A keyframe, and a patch to draw over it. Any frame can so be dropped, or sought at once."""

    time: float
    keyframe: str
    patch: str = ""
    x: int = 0
    y: int = 0


class Player:
    """Takes frames at a steady rate. Whenever they outgrow `MAX_BYTES`, it halves that rate."""

    def __init__(self, fps: float) -> None:
        self._fps = fps
        self._frames: list[_Frame] = []
        self._offered, self._stride, self._bytes = 0, 1, 0
        self._key_image: Image.Image | None = None
        self._keyframe = ""

    def add(self, image: Image.Image, time: float, *, last: bool = False) -> None:
        """Append an RGB frame, to be labelled with `time`. The `last` is never left out."""
        due, self._offered = self._offered % self._stride == 0, self._offered + 1
        if not (due or last):
            return
        if image.width > _WIDEST:
            image = ImageOps.contain(image, (_WIDEST, image.height), Image.Resampling.HAMMING)
        self._frames.append(self._encode(image, time))
        while self._bytes > MAX_BYTES and len(self._frames) > 2 and not last:
            self._frames, self._stride = self._frames[::2], 2 * self._stride
            self._bytes = sum(map(len, self._pictures()))

    def html(self) -> str:
        """The player. Where scripts are not run, it shows the latest keyframe."""
        assert self._key_image is not None
        numbers = {picture: number for number, picture in enumerate(self._pictures())}
        frames = [
            (round(f.time, 6), numbers[f.keyframe], numbers[f.patch], f.x, f.y)
            for f in self._frames
        ]
        film = {"fps": self._fps / self._stride, "pictures": list(numbers), "frames": frames}
        page = resources.files(__package__).joinpath("player.html").read_text(encoding="utf-8")
        return Template(page).substitute(
            film=json.dumps(film, separators=(",", ":")),
            poster=self._keyframe,
            width=self._key_image.width,
            height=self._key_image.height,
        )

    def _pictures(self) -> list[str]:
        """Each once."""
        return list(
            dict.fromkeys(p for frame in self._frames for p in (frame.keyframe, frame.patch))
        )

    def _encode(self, image: Image.Image, time: float) -> _Frame:
        if self._key_image is not None:
            changed = ImageChops.difference(image, self._key_image).getbbox()
            if changed is None:
                return _Frame(time, self._keyframe)
            left, top = (edge - edge % _BLOCK for edge in changed[:2])
            right, bottom = (edge + -edge % _BLOCK for edge in changed[2:])
            patch = image.crop((left, top, min(right, image.width), min(bottom, image.height)))
            if patch.width * patch.height <= _LARGEST_PATCH * image.width * image.height:
                return _Frame(time, self._keyframe, self._compress(patch), left, top)
        self._key_image, self._keyframe = image, self._compress(image)
        return _Frame(time, self._keyframe)

    def _compress(self, image: Image.Image) -> str:
        file = io.BytesIO()
        image.save(file, "WEBP", quality=70, method=3)
        text = base64.b64encode(file.getvalue()).decode()
        self._bytes += len(text)
        return text
