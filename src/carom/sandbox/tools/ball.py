"""Dropping and throwing balls."""

from __future__ import annotations

from carom import Body, Circle, Vec2
from carom.sandbox import grid
from carom.sandbox.session import Session
from carom.sandbox.tools.grab import GrabTool
from carom.sandbox.widgets import TEXT
from carom.view.canvas import Canvas

_RADIUS = 14  # at least, in pixels, so that zooming chooses the size
_RANDOM_RADII = (12, 32)
_THROW = 5.0  # a thrown ball would cover its drag this many times a second


class BallTool(GrabTool):
    """A click drops a ball; a drag throws it that way.

    A stroke that starts on a body grabs it, unless paused: then a wheel can go on a chassis.
    """

    name = "Ball"
    help = (("Click", "Drop a ball"), ("Drag", "Throw a ball"), ("Drag a body", "Move or throw it"))

    def press(self, point: Vec2) -> None:
        if not self.session.paused:
            super().press(point)
        self._radius = self.round_length(_RADIUS)

    def release(self, point: Vec2) -> None:
        if self.hand is not None:
            super().release(point)
            return
        throw = (point - self.stroke[0]) * (_THROW if self.dragged else 0)
        session, on_body = self.session, self.movable_at(self.stroke[0])
        ball = _add_ball(session, self._radius, session.snap(self.stroke[0]), throw)
        if session.grid and not on_body:
            grid.set_down(ball, session.camera)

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
    with session.editor.change():
        _add_ball(session, uniform(*_RANDOM_RADII) / camera.scale, point, velocity)


def _add_ball(session: Session, radius: float, point: Vec2, velocity: Vec2) -> Body:
    return session.world.add_body(
        Circle(radius),
        position=session.inside(point, radius),
        velocity=velocity,
        material=session.material,
        look=session.new_look(),
        name=session.unused_name("ball"),
    )
