"""Dropping and throwing balls."""

from __future__ import annotations

from carom import Circle, Vec2
from carom.sandbox.session import Session
from carom.sandbox.tools.grab import GrabTool
from carom.sandbox.widgets import TEXT
from carom.view.canvas import Canvas

_RADII = (12, 32)  # in pixels, so that zooming chooses the size
_THROW = 5.0  # a thrown ball would cover its drag this many times a second


class BallTool(GrabTool):
    """A click drops a ball; a drag throws it that way. A stroke that starts on a body grabs it."""

    name = "Ball"
    help = (("Click", "Drop a ball"), ("Drag", "Throw a ball"), ("Drag a body", "Move or throw it"))

    def press(self, point: Vec2) -> None:
        super().press(point)
        self._radius = self.session.random.uniform(*_RADII) * self.pixel

    def release(self, point: Vec2) -> None:
        if self.hand is not None:
            super().release(point)
            return
        throw = (point - self.stroke[0]) * (_THROW if self.dragged else 0)
        _add_ball(self.session, self._radius, self.stroke[0], throw)

    def paint(self, canvas: Canvas) -> None:
        if self.hand is not None:
            return
        canvas.rings([self.stroke[0]], self._radius, 1.5, TEXT)
        canvas.arrows([self.stroke[0]], [self.stroke[-1] - self.stroke[0]], TEXT)


def add_random_ball(session: Session) -> None:
    """Toss in a ball somewhere in the upper part of the view."""
    camera, uniform = session.camera, session.random.uniform
    width, height = camera.size
    point = camera.to_world((uniform(0.2, 0.8) * width, uniform(0.15, 0.4) * height))
    velocity = Vec2(uniform(-300, 300), uniform(-200, 200)) / camera.scale
    _add_ball(session, uniform(*_RADII) / camera.scale, point, velocity)


def _add_ball(session: Session, radius: float, point: Vec2, velocity: Vec2) -> None:
    position, material = session.inside(point, radius), session.material
    session.world.add_body(Circle(radius), position=position, velocity=velocity, material=material)
