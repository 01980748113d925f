"""A pygame sprite that follows a body."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import pygame

from carom import Body, RemovedError, checks
from carom.view import arguments
from carom.view.bodies import reach_of
from carom.view.camera import Camera
from carom.view.texture import Picture, load_picture


class BodySprite(pygame.sprite.Sprite):
    """A sprite whose `image`, `rect`, `mask` and `radius` follow a body.

    It works with groups, `spritecollide`, `collide_circle` and `collide_mask`. The middle of
    `image` (a Surface or a path) sits on the body's origin. `size` stretches it to a width and
    height in world units, so that it zooms with `camera`; otherwise it keeps its pixels.
    Once the body is removed, `update` takes the sprite out of its groups. While it is not
    enabled, the picture is empty.
    """

    def __init__(
        self,
        body: Body,
        image: Picture,
        *groups: Any,
        camera: Camera | None = None,
        size: Sequence[float] | None = None,
    ) -> None:
        if checks.instance("body", body, Body).removed:
            raise RemovedError("body has been removed from its world")
        self.body = body
        self._mask: pygame.Mask | None = None
        self.camera = None if camera is None else checks.instance("camera", camera, Camera)
        self._size = None if size is None else arguments.vector("size", size)
        if self._size is not None and min(self._size) <= 0:
            raise ValueError(f"size must be positive, got {tuple(self._size)}")
        self._reach = max(map(reach_of, body.shapes), default=0.0)
        self.image = image
        self._follow()
        super().__init__(*groups)

    @property
    def image(self) -> pygame.Surface:
        """The picture, turned as the body is. Assign an upright one to change it."""
        self._follow()
        return self._turned

    @image.setter  # type: ignore[override]
    def image(self, image: Picture) -> None:
        self._upright = load_picture(image)
        self._drawn_as: tuple[float, float] | None = None

    @property
    def rect(self) -> pygame.Rect:
        """Where the picture is on the screen. Move the body to move it."""
        self._follow()
        width, height = self._turned.get_size()
        x, y = (min(max(value, -1e9), 1e9) for value in self._center)  # a Rect holds 32 bits
        return pygame.Rect(round(x - width / 2), round(y - height / 2), width, height)

    @rect.setter
    def rect(self, rect: object) -> None:
        raise AttributeError("a BodySprite's rect follows its body: set body.position instead")

    @property
    def mask(self) -> pygame.Mask:
        """The opaque pixels of `image`."""
        self._follow()
        if self._mask is None:
            self._mask = pygame.mask.from_surface(self._turned)
        return self._mask

    @property
    def radius(self) -> float:
        """The radius in pixels of the circle about the body's origin that holds its shapes."""
        if not self.body.removed:
            self._reach = max(map(reach_of, self.body.shapes), default=0.0)
        return self._reach * (self.camera.scale if self.camera else 1)

    def update(self, *args: Any, **kwargs: Any) -> None:
        """Leave every group if the body has been removed."""
        if self.body.removed:
            self.kill()

    def _follow(self) -> None:
        if not self.body.removed:
            self._pose = self.body.interpolated_position, self.body.interpolated_angle
        (position, angle), camera = self._pose, self.camera
        self._center = camera.to_screen(position) if camera else position
        # pygame turns pictures anticlockwise. Rounding spares a resting body a redraw each frame.
        degrees = math.degrees(angle if camera and not camera.y_down else -angle)
        wanted = round(degrees * 4) / 4 % 360, camera.scale if camera else 1.0
        if not (self.body.removed or self.body.enabled):
            self._drawn_as, self._turned, self._mask = None, pygame.Surface((0, 0)), None
        elif wanted != self._drawn_as:
            self._drawn_as = wanted
            self._turned = self._render(*wanted)
            self._mask = None

    def _render(self, degrees: float, scale: float) -> pygame.Surface:
        picture = self._upright
        if self._size is not None:
            pixels = [max(round(length * scale), 1) for length in self._size]
            picture = pygame.transform.smoothscale(picture, pixels)
        if degrees % 90 == 0:  # exact, where smoothing would blur and pad the picture
            return pygame.transform.rotate(picture, degrees)
        return pygame.transform.rotozoom(picture, degrees, 1)
