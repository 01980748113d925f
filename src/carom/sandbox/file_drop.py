"""Files dropped on the window: a picture becomes a body, and anything else opens as a world."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pygame
from PIL import Image, ImageOps, UnidentifiedImageError

import carom
from carom import Look, Polygon
from carom.formats import limits
from carom.sandbox import documents
from carom.sandbox.session import Session

if TYPE_CHECKING:
    from carom.sandbox.app import Sandbox

_PICTURES = (".png", ".gif", ".webp", ".jpg", ".jpeg", ".bmp")
_FINEST = 512  # the most pixels that a picture keeps along a side
_SMALLEST, _LARGEST_SHARE = 40, 0.3  # its size on screen: in pixels, and as part of the window


def drop(app: Sandbox, path: Path, pixel: tuple[float, float]) -> None:
    """Take in a file. One that cannot be used is reported in the window, and changes nothing."""
    try:
        if path.suffix.lower() in _PICTURES:
            with app.session.editor.change():
                _add_picture(app.session, path, pixel)
        else:
            documents.open_path(app, path)
    except (ValueError, OSError) as error:
        reason = getattr(error, "strerror", None) or str(error).replace(f"{path}: ", "")
        app.session.notify(f"Could not open {path.name}: {reason}", 10)
    else:
        app.picker.open = False


def _add_picture(session: Session, path: Path, pixel: tuple[float, float]) -> None:
    picture, camera = _read(path), session.camera
    longest = max(picture.size)
    shown = max(min(longest, _LARGEST_SHARE * min(camera.size)), _SMALLEST)
    size = shown / longest / camera.scale  # of one of its pixels, in the world
    scale = (size, size if camera.y_down else -size)
    shapes = [
        Polygon(np.multiply(shape.vertices, scale), [np.multiply(h, scale) for h in shape.holes])
        for shape in carom.trace(picture, tolerance=longest / shown)
    ]
    # The pixels rather than the path, so that the body, and a save of it, outlive the file.
    look = Look(image=pygame.image.frombytes(picture.tobytes(), picture.size, "RGBA"))
    position = session.inside(camera.to_world(pixel), longest * size / 2)
    session.world.add_body(
        *shapes, position=position, material=session.material, look=look, name=path.stem
    )


def _read(path: Path) -> Image.Image:
    """The visible part of a picture, upright and of modest size."""
    try:
        with Image.open(path, formats=("PNG", "GIF", "WEBP", "JPEG", "BMP")) as file:
            if file.width * file.height > limits.PIXELS:
                raise Image.DecompressionBombError
            picture = ImageOps.exif_transpose(file).convert("RGBA")
    except Image.DecompressionBombError:
        raise ValueError(f"it has too many pixels: the limit is {limits.PIXELS:,}") from None
    except (UnidentifiedImageError, SyntaxError):  # the second is Pillow's for a damaged PNG
        raise ValueError("it is damaged, or is not a picture") from None
    picture = picture.crop(picture.getbbox())
    picture.thumbnail((_FINEST, _FINEST))
    return picture
