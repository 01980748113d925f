"""Blowing things apart."""

from __future__ import annotations

import statistics
import time

from carom import Circle, Vec2
from carom.sandbox.session import Session
from carom.sandbox.tools.base import Tool
from carom.sandbox.widgets import WARM
from carom.view import palette
from carom.view.canvas import Canvas

_RADIUS = 160  # in pixels
_SPEED = 7.0  # a typical body at the centre would cross the radius this many times a second
_FLASH_SECONDS = 0.35


class ExplodeTool(Tool):
    """A click sets off a blast; a drag gives its reach."""

    name = "Explode"
    help = (("Click", "Explode"), ("Drag", "Size a blast"))

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._flash: tuple[Vec2, float, float] | None = None

    def release(self, point: Vec2) -> None:
        world, center, radius = self.session.world, self.stroke[0], self._radius()
        reached = world.overlapping(Circle(radius), center)
        masses = [body.mass for body in reached if body.kind == "dynamic"]
        if masses:
            world.explode(center, radius, statistics.median_low(masses) * _SPEED * radius)
        self._flash = center, radius, time.monotonic()

    def paint(self, canvas: Canvas) -> None:
        canvas.rings([self.stroke[0]], self._radius(), 1.5, WARM)

    def linger(self, canvas: Canvas) -> None:
        if self._flash is not None:
            center, radius, start = self._flash
            if (left := 1 - (time.monotonic() - start) / _FLASH_SECONDS) > 0:
                reach = radius * (1 - left**3)
                canvas.dots([center], 2 * reach / self.pixel, palette.faded(WARM, int(110 * left)))
                canvas.rings([center], reach, 3, palette.faded(WARM, int(255 * left)))

    def _radius(self) -> float:
        return (self.stroke[-1] - self.stroke[0]).length if self.dragged else _RADIUS * self.pixel
