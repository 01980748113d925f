"""Shapes from the opaque part of a picture."""

import os
import sys
import warnings
from pathlib import Path
from typing import Any

import contourpy
import numpy as np
import shapely
from numpy.typing import NDArray
from PIL import Image, UnidentifiedImageError

from carom import checks
from carom.errors import FormatError
from carom.formats import limits, parsing
from carom.geometry.shape import OPTIONS
from carom.geometry.shapes import Polygon

_FORMATS = ("PNG", "GIF", "WEBP", "BMP", "JPEG", "TIFF", "ICO", "QOI", "PPM", "TGA")
_AREA_ERROR = 0.1
"""An outline that simplifying changes by more than this share of its area is kept finer."""


def trace(
    image: Any, *, threshold: float = 127, tolerance: float = 1.0, **options: Any
) -> tuple[Polygon, ...]:
    """The outline of each island of opaque pixels, with its holes, largest first.

    The shapes are in pixels about the image's centre, y down.

    Args:
        image: A path, a pygame Surface or Mask, a Pillow image, or an array of rows: RGBA or
            alpha alone, as integers from 0 to 255, floats from 0 to 1, or booleans.
        threshold: A pixel is opaque if its alpha is above this, from 0 to 254.
        tolerance: How many pixels an outline may stray, to save corners.
        options: `material`, `sensor`, `filter` and `one_way`, for every shape.

    >>> import numpy as np
    >>> (crate,) = trace(np.ones((20, 30), bool))
    >>> crate.area, len(crate.vertices)
    (600.0, 4)
    """
    for word in options.keys() - set(OPTIONS):
        raise checks.unknown_keyword("trace", word, ("threshold", "tolerance", *OPTIONS))
    if not checks.non_negative("threshold", threshold) < 255:
        raise ValueError(f"threshold must be from 0 to 254, not {threshold}")
    tolerance = checks.non_negative("tolerance", tolerance)
    path = parsing.as_path(image) if isinstance(image, str | os.PathLike) else None
    alpha = _read(path) if path else _alpha(image)
    try:
        faces = [_simplified(face, tolerance) for face in _outlines(alpha, int(threshold))]
        if shapely.get_num_coordinates(faces).sum() > limits.OUTLINE_POINTS:
            raise ValueError(_too_ragged(limits.OUTLINE_POINTS))
    except ValueError as error:
        raise (FormatError(f"{path}: {error}") if path else error) from None
    faces.sort(key=lambda face: -face.area)
    outlines = [[ring.coords[:-1] for ring in shapely.get_rings(face)] for face in faces]
    return tuple(Polygon(shell, holes, **options) for shell, *holes in outlines)


def _too_ragged(most: int) -> str:
    return f"the image's outline has too many corners: the limit is {most:,}"


def _check_size(width: int, height: int) -> None:
    if width * height > limits.PIXELS:
        raise ValueError(f"image has too many pixels: the limit is {limits.PIXELS:,}")


def _read(path: Path) -> NDArray[np.uint8]:
    parsing.check_file(path, limits.SAVE_BYTES)
    with path.open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # ours is the lower limit
        try:
            return _alpha(Image.open(file, formats=_FORMATS))
        except UnidentifiedImageError:
            raise FormatError(f"{path}: not an image in any of {', '.join(_FORMATS)}") from None
        except Exception as error:  # Pillow's decoders raise all kinds for a damaged file.
            raise FormatError(f"{path}: cannot read the image: {error}") from error


def _alpha(image: Any) -> NDArray[np.uint8]:
    pygame = sys.modules.get("pygame")  # Whoever holds a Surface has imported it.
    if pygame and isinstance(image, pygame.mask.Mask):
        image = image.to_surface(unsetcolor=(0, 0, 0, 0))
    if pygame and isinstance(image, pygame.Surface):
        if 0 in image.get_size():
            return np.zeros((0, 0), np.uint8)
        keyed = image.get_colorkey() is not None
        read = pygame.surfarray.array_colorkey if keyed else pygame.surfarray.array_alpha
        image = read(image).T
    elif isinstance(image, Image.Image):
        _check_size(*image.size)
        image = image.convert("RGBA").getchannel("A")
    array = np.asarray(image)
    if array.dtype.kind not in "biuf" or array.ndim == 0:
        raise TypeError(f"image must be a path, array, Surface or Mask, not {checks.shown(image)}")
    if array.ndim == 3 and array.shape[2] in (1, 2, 4):
        array = array[..., -1]
    elif array.ndim == 3 and array.shape[2] == 3:
        array = np.ones(array.shape[:2], bool)
    if array.ndim != 2:
        raise ValueError(f"image must have shape (h, w) or (h, w, 4), not {array.shape}")
    _check_size(*array.shape)
    full = 255 if array.dtype.kind in "iu" else 1
    if not ((array >= 0) & (array <= full)).all():
        raise ValueError(f"image must hold values from 0 to {full}, as its type is {array.dtype}")
    scaled: NDArray[Any] = array if full == 255 else np.rint(array * np.float32(255))
    return scaled.astype(np.uint8)


def _outlines(alpha: NDArray[np.uint8], threshold: int) -> list[Any]:
    """By marching squares, which follows a soft edge to a fraction of a pixel."""
    solid = np.pad(alpha > threshold, 1)
    if not solid.any():
        raise ValueError(f"the image has no pixel whose alpha is above {threshold}")
    if (solid[1:] != solid[:-1]).sum() + (solid[:, 1:] != solid[:, :-1]).sum() > limits.POINTS / 4:
        raise ValueError(_too_ragged(limits.OUTLINE_POINTS))
    # Clear is -1 and opaque is 1, so that a hard edge lies between its pixels at any threshold.
    levels = np.interp(np.arange(256), (0, threshold + 0.5, 255), (-1, 0, 1))
    height, width = alpha.shape
    contours: Any = contourpy.contour_generator(z=levels[np.pad(alpha, 1)], fill_type="OuterOffset")
    faces = []
    for points, offsets in zip(*contours.filled(0, 2), strict=True):
        centered = points.round(6) - ((width + 1) / 2, (height + 1) / 2)
        shell, *holes = [ring[:-1] for ring in np.split(centered, offsets[1:-1])]
        face = shapely.Polygon(_sharpened(shell), [_sharpened(hole) for hole in holes])
        faces.append(face if face.is_valid else shapely.Polygon(shell, holes))
    return faces


def _sharpened(ring: NDArray[np.float64]) -> NDArray[np.float64]:
    """Put back the square corners that marching squares cuts off, so that a crate is a box."""
    flat = np.roll(ring, -1, axis=0) == ring  # by edge: whether x, and whether y, stays the same
    before, after = np.roll(flat, 1, axis=0), np.roll(flat, -1, axis=0)
    slanted, ring = ~flat.any(axis=1), ring.copy()
    for axis in (0, 1):
        cut = np.flatnonzero(slanted & before[:, axis] & after[:, 1 - axis])
        ring[cut, 1 - axis] = ring[(cut + 1) % len(ring), 1 - axis]
    # Simplifying keeps a ring's first point, so that had better be a corner.
    return np.roll(ring, -np.argmax(((ring - ring.mean(axis=0)) ** 2).sum(axis=1)), axis=0)


def _simplified(face: Any, tolerance: float) -> Any:
    while tolerance > 0.01:
        simple = face.simplify(tolerance)
        if simple.is_valid and abs(simple.area - face.area) <= _AREA_ERROR * face.area:
            return simple
        tolerance = min(tolerance, face.length) / 2
    return face.simplify(0)
