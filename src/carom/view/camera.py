"""The map between world units and pixels."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from carom import Body, Vec2, World, checks
from carom.geometry.vec2 import VecLike
from carom.view import arguments
from carom.view.extent import extent


def _clamped(point: Vec2, low: Vec2, high: Vec2) -> Vec2:
    """The nearest point in a box. Along an axis where the box has no room, its middle."""
    x, y = (
        min(max(value, least), most) if least <= most else (least + most) / 2
        for value, least, most in zip(point, low, high, strict=True)
    )
    return Vec2(x, y)


class Camera:
    """Shows the world point `center` in the middle of a picture of `size` pixels.

    `scale` is pixels per world unit. By default world coordinates are pixel coordinates; pass
    `y_down=False` for a world whose y points up.
    """

    __slots__ = ("_center", "_limits", "_scale", "_size", "_slack", "_target", "_y_down")
    _center: Vec2

    def __init__(
        self,
        size: Sequence[int],
        *,
        center: VecLike | None = None,
        scale: float = 1.0,
        y_down: bool = True,
    ) -> None:
        self._target: Body | None = None
        self._slack = Vec2(0, 0)
        self._limits: tuple[Vec2, Vec2] | None = None
        self._y_down = checks.flag("y_down", y_down)
        self.size = size
        self.scale = scale
        self.center = Vec2(*self.size) / (2 * self.scale) if center is None else center

    @classmethod
    def fit(cls, world: World, size: Sequence[int], *, margin: float = 20) -> Camera:
        """A camera on the world's walls, or else on its bodies, with `margin` pixels to spare."""
        camera = cls(size, y_down=checks.instance("world", world, World).y_down)
        camera.frame(*extent(world), margin=margin)
        return camera

    @property
    def size(self) -> tuple[int, int]:
        """Width and height of the picture, in pixels. Set it when the window is resized."""
        return self._size

    @size.setter
    def size(self, size: Sequence[int]) -> None:
        self._size = arguments.pixel_size("size", size)

    @property
    def scale(self) -> float:
        """Pixels per world unit."""
        return self._scale

    @scale.setter
    def scale(self, scale: float) -> None:
        self._scale = checks.positive("scale", scale)

    @property
    def y_down(self) -> bool:
        """Whether the world's y grows down the screen."""
        return self._y_down

    @property
    def center(self) -> Vec2:
        """The world point in the middle of the picture. Setting it ends `follow`."""
        target = self.following
        if target is not None:
            position, reach = target.interpolated_position, self._slack / self._scale
            self._center = _clamped(self._center, position - reach, position + reach)
        if self._limits is not None:
            (low, high), half = self._limits, Vec2(*self._size) / (2 * self._scale)
            self._center = _clamped(self._center, low + half, high - half)
        return self._center

    @center.setter
    def center(self, center: VecLike) -> None:
        self._center = arguments.vector("center", center)
        self._target = None

    @property
    def limits(self) -> tuple[Vec2, Vec2] | None:
        """Opposite corners of a world rectangle, such as a level, that the view stays in; or None.

        Where the rectangle is smaller than the view, it is centred.
        """
        return self._limits

    @limits.setter
    def limits(self, corners: tuple[VecLike, VecLike] | None) -> None:
        if corners is None:
            self._limits = None
            return
        if not checks.is_row(corners) or len(corners) != 2 or checks.is_real(corners[0]):
            raise TypeError(
                "limits must be None or two corners, such as ((0, 0), (3000, 800)), "
                f"not {checks.shown(corners)}"
            )
        a, b = (arguments.vector("each corner of limits", corner) for corner in corners)
        self._limits = Vec2(*map(min, a, b)), Vec2(*map(max, a, b))

    @property
    def following(self) -> Body | None:
        """The body that the camera follows, if it is still in its world."""
        return None if self._target is None or self._target.removed else self._target

    def follow(self, body: Body | None, *, slack: VecLike = (0, 0)) -> None:
        """Keep a body within `slack` pixels of the middle, across and down; None stops."""
        reach = arguments.vector("slack", slack)
        if min(reach) < 0:
            raise ValueError(f"slack must not be negative, got {tuple(reach)}")
        self._target = None if body is None else checks.instance("body", body, Body)
        self._slack = reach

    def frame(self, corner: VecLike, opposite: VecLike, *, margin: float = 0) -> None:
        """Show the whole of a world rectangle, with at least `margin` pixels around it."""
        a, b = arguments.vector("corner", corner), arguments.vector("opposite", opposite)
        margin = checks.non_negative("margin", margin)
        if a == b:
            raise ValueError(f"corner and opposite must differ, got {tuple(a)} for both")
        self.scale = min(
            max(pixels - 2 * margin, pixels / 2) / abs(length)
            for pixels, length in zip(self._size, b - a, strict=True)
            if length
        )
        self.center = (a + b) / 2

    def pan(self, pixels: VecLike) -> None:
        """Slide the picture by so many pixels, as a drag of the mouse does."""
        self.center = self.to_world(Vec2(*self._size) / 2 - arguments.vector("pixels", pixels))

    def zoom(self, factor: float, *, about: VecLike | None = None) -> None:
        """Magnify by `factor`, keeping still the pixel `about`, or else the middle."""
        factor = checks.positive("factor", factor)
        center = self.center
        pivot = center if about is None or self.following else self.to_world(about)
        self.scale *= factor
        self._center = pivot + (center - pivot) / factor

    def to_screen(self, point: VecLike) -> Vec2:
        """The pixel at which a world point appears."""
        x, y = (arguments.vector("point", point) - self.center) * self._scale
        return Vec2(self._size[0] / 2 + x, self._size[1] / 2 + (y if self._y_down else -y))

    def to_screen_many(self, points: ArrayLike) -> NDArray[np.float64]:
        """`to_screen` for an array of shape (n, 2)."""
        given = np.asarray(points, np.float64)
        if given.ndim != 2 or given.shape[1] != 2:
            raise ValueError(f"points must have shape (n, 2), not {given.shape}")
        (x, y), (width, height), pixels = self.center, self._size, np.empty(given.shape)
        pixels[:, 0] = width / 2 + (given[:, 0] - x) * self._scale
        pixels[:, 1] = height / 2 + (given[:, 1] - y) * (self._scale * (1 if self._y_down else -1))
        return pixels

    def to_world(self, pixel: VecLike) -> Vec2:
        """The world point that a pixel shows, such as the one under the mouse."""
        x, y = (arguments.vector("pixel", pixel) - Vec2(*self._size) / 2) / self._scale
        return self.center + Vec2(x, y if self._y_down else -y)

    def __repr__(self) -> str:
        return (
            f"Camera({self._size}, center={tuple(self.center)}, scale={self._scale}, "
            f"y_down={self._y_down})"
        )
