"""Bulk painting on a pygame surface, in world coordinates."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pygame
from numpy.typing import ArrayLike, NDArray

from carom.view import metaballs, raster
from carom.view.camera import Camera
from carom.view.palette import SHADOW, Color
from carom.view.raster import Floats, Ints
from carom.view.texture import Texture

_RGB_SHIFTS, _BGR_SHIFTS = (16, 8, 0), (0, 8, 16)


class Canvas:
    """Paints arrays of primitives as a camera sees them. Get one from `painting`.

    Points are arrays of shape (n, 2). Any other argument is one value, or one for each primitive.
    Colours are RGBA.
    """

    def __init__(self, surface: pygame.Surface, camera: Camera) -> None:
        self.camera, self._surface = camera, surface
        self._parent = surface.get_abs_parent()
        self._offset = surface.get_abs_offset()
        clip = surface.get_clip().move(self._offset)
        assumed_alpha = 0 if surface.get_masks()[3] else 0xFF000000
        self._frame = np.array([*clip.topleft, *clip.bottomright, assumed_alpha], np.int64)
        self._shifts = np.array([*surface.get_shifts()[:3], 24], np.int64)
        self._flip = 1.0 if camera.y_down else -1.0

    def balls(
        self,
        centers: ArrayLike,
        radii: ArrayLike,
        colors: ArrayLike,
        angles: ArrayLike = 0.0,
        stripes: ArrayLike = 0.0,
    ) -> None:
        """Shaded spheres, with a stripe (0 to 1 in strength) that shows their angle."""
        points = self._project(centers)
        turns = np.multiply(angles, self._flip)
        rows = _table(points, np.multiply(radii, self.camera.scale), turns, stripes)
        raster.paint_balls(self._pixels(), self._frame, rows, self._pack(colors, len(rows)))

    def lines(
        self, starts: ArrayLike, ends: ArrayLike, widths: ArrayLike, colors: ArrayLike
    ) -> None:
        """Strokes with round ends; `widths` are in pixels."""
        rows = _table(self._project(starts), *self._project(ends).T, np.divide(widths, 2))
        raster.paint_lines(self._pixels(), self._frame, rows, self._pack(colors, len(rows)))

    def dots(self, points: ArrayLike, widths: ArrayLike, colors: ArrayLike) -> None:
        """Flat discs; `widths` are in pixels."""
        self.lines(points, points, widths, colors)

    def rings(self, centers: ArrayLike, radii: ArrayLike, width: float, color: ArrayLike) -> None:
        """Outlines of circles, all in one colour."""
        middle = np.asarray(centers, float).reshape(-1, 1, 2)
        sizes = np.reshape(radii, (-1, 1, 1))
        sides = int(np.clip(5 * math.sqrt(sizes.max(initial=0) * self.camera.scale), 8, 96))
        turns = np.linspace(0, math.tau, sides + 1)
        corners = middle + sizes * np.column_stack([np.cos(turns), np.sin(turns)])
        self.lines(corners[:, :-1], corners[:, 1:], width, color)

    def arrows(
        self, starts: ArrayLike, vectors: ArrayLike, color: ArrayLike, width: float = 1.5
    ) -> None:
        """Arrows, all in one colour, leaving out those too short to see."""
        shafts = np.asarray(vectors, float).reshape(-1, 2)
        pixels = np.hypot(*shafts.T) * self.camera.scale
        seen = pixels > 2
        tails, shafts = np.reshape(starts, (-1, 2))[seen], shafts[seen]
        tips = tails + shafts
        back = -shafts * np.minimum((4 + 2 * width) / pixels[seen], 0.4)[:, None]
        side = back[:, ::-1] * (-0.5, 0.5)
        starts = np.vstack([tails, tips + back + side, tips + back - side])
        self.lines(starts, np.tile(tips, (3, 1)), width + 2, SHADOW)  # to stand out on any colour
        self.lines(starts, np.tile(tips, (3, 1)), width, color)

    def polygons(
        self, vertices: ArrayLike, counts: ArrayLike, colors: ArrayLike, bare: ArrayLike = False
    ) -> None:
        """Convex polygons of `counts` vertices each, wound from +x towards +y.

        A `bare` one has sharp edges and no rim, so that it joins its neighbours unseen.
        """
        points = self._project(vertices)
        sizes = np.asarray(counts, np.int64).reshape(-1)
        if (sizes < 3).any() or sizes.sum() != len(points):
            raise ValueError("counts must each be 3 or more, and add up to the number of vertices")
        ends = np.cumsum(sizes)
        dx, dy = (points[following(ends)] - points).T
        length = np.maximum(np.hypot(dx, dy), 1e-300) * self._flip
        rows = _table(
            points, dy / length, -dx / length, np.broadcast_to(bare, sizes.shape).repeat(sizes)
        )
        colors = self._pack(colors, len(ends))
        raster.paint_polygons(self._pixels(), self._frame, rows, ends, colors)

    def pictures(self, texture: Texture, centers: Floats, sizes: Floats, angles: Floats) -> None:
        """Copies of a picture, its visible part stretched to `sizes` and upright at angle 0."""
        pixels = sizes * self.camera.scale
        texels = texture.texels(pixels.max(axis=0), tuple(self._shifts[:3]) == _BGR_SHIFTS)
        height, width = texels.shape
        pixels *= (width / (width - 2), height / (height - 2))  # the clear border lies outside
        cos, sin = np.cos(angles), np.sin(angles) * self._flip
        across = np.column_stack([cos, sin]) * pixels[:, :1]
        down = np.column_stack([-sin, cos]) * pixels[:, 1:]
        rows = _table(self._project(centers) - (across + down) / 2, *across.T, *down.T)
        raster.paint_pictures(self._pixels(), self._frame, rows, texels)

    def liquid(
        self, points: ArrayLike, spacing: float, color: ArrayLike, whiteness: ArrayLike = 0.0
    ) -> None:
        """One smooth surface around particles that are `spacing` apart."""
        pixels = spacing * self.camera.scale
        cell = int(np.clip(pixels / 2.5, 2, 16))
        radius = max(1.4 * pixels / cell, 1.2)
        height = 3 / math.pi * (pixels / cell / radius) ** 2  # so that they add up to 1
        rows = _table((self._project(points) - self._frame[:2]) / cell, radius, height, whiteness)
        width, tall = (self._frame[2:4] - self._frame[:2]) // cell + 2
        depth, foam = np.zeros((2, tall, width))
        metaballs.add_bumps(depth, foam, rows)
        style = np.array([cell, *self._pack(color, 1)], np.int64)
        metaballs.paint_contour(self._pixels(), self._frame, depth, foam, style)

    def blit(self, picture: pygame.Surface, pixels: pygame.FRect) -> None:
        """A picture, such as some text, unscaled at a place on the surface."""
        if pixels.colliderect(self._surface.get_rect()):
            self._surface.blit(picture, (round(pixels.x), round(pixels.y)))

    def fill(self, pixels: tuple[int, int, int, int], color: Color) -> None:
        """A rectangle of the surface, given as pygame does."""
        self._surface.fill(color, pixels)

    def _project(self, points: ArrayLike) -> Floats:
        return self.camera.to_screen_many(np.reshape(points, (-1, 2))) + self._offset

    def _pack(self, colors: ArrayLike, count: int) -> Ints:
        packed = np.empty(count, np.int64)
        packed[:] = np.asarray(colors, np.int64) @ (1 << self._shifts)
        return packed

    def _pixels(self) -> NDArray[np.uint32]:
        # Taken anew for each call, since a surface cannot be blitted while the array lives.
        flat = np.frombuffer(self._parent.get_buffer(), np.uint32)  # type: ignore[call-overload]
        rows: NDArray[np.uint32] = flat.reshape(self._parent.get_height(), -1)
        return rows


@contextmanager
def painting(surface: pygame.Surface, camera: Camera) -> Iterator[Canvas]:
    """A canvas on any surface; one in an unusual pixel format is painted by way of a copy."""
    usual = surface.get_bytesize() == 4 and surface.get_shifts()[:3] in (_RGB_SHIFTS, _BGR_SHIFTS)
    if usual and all(surface.get_size()):
        yield Canvas(surface, camera)
    else:
        width, height = surface.get_size()
        layer = pygame.Surface((max(width, 1), max(height, 1)), pygame.SRCALPHA, 32)
        yield Canvas(layer, camera)
        surface.blit(layer, (0, 0))


def following(ends: Ints) -> Ints:
    """For polygons stored one after another up to `ends`, the index of each vertex's successor."""
    successors = np.arange(1, ends[-1] + 1 if len(ends) else 1)
    successors[ends - 1] = ends - np.diff(ends, prepend=0)
    return successors


def _table(points: Floats, *columns: ArrayLike) -> Floats:
    rows = np.empty((len(points), 2 + len(columns)))
    rows[:, :2] = points
    for index, column in enumerate(columns, 2):
        rows[:, index] = column
    return rows
