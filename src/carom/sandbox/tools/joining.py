"""Joining bodies with hinges and springs."""

from __future__ import annotations

import math

import numpy as np

from carom import Body, Hinge, Spring, Vec2
from carom.sandbox.tools.base import Tool
from carom.sandbox.widgets import TEXT
from carom.view.canvas import Canvas
from carom.view.joints import paint_coils

_HERTZ, _DAMPING_RATIO = 1.2, 0.08


class _JoiningTool(Tool):
    """Joins what is under the start of a stroke to what is under its end, or to the background."""

    def press(self, point: Vec2) -> None:
        # The body may move on while the stroke is made.
        self._held = [(body, body.to_local(point)) for body in self.movable_at(point)[-1:]]

    @property
    def start(self) -> tuple[Body | None, Vec2]:
        """The body that the stroke began on, and where that point is now."""
        for body, local in self._held:
            if not body.removed:
                return body, body.to_world(local)
        return None, self.stroke[0]

    def partner(self, first: Body | None, point: Vec2) -> Body | None:
        """The topmost other body at a point, which may be immovable if `first` is not."""
        under = self.movable_at(point) if first is None else self.session.world.at_point(point)
        return next((body for body in reversed(under) if body is not first), None)


class HingeTool(_JoiningTool):
    """The hinge is where the stroke ends."""

    name = "Hinge"
    help = (("Click", "Pin a body"), ("Drag", "Hinge it elsewhere"))

    def release(self, point: Vec2) -> None:
        first, start = self.start
        if first is None:
            self.session.notify("Start on a body that can move.")
            return
        anchor = point if self.dragged else start
        self.session.world.add(Hinge(first, self.partner(first, anchor), anchor))

    def paint(self, canvas: Canvas) -> None:
        canvas.lines([self.start[1]], [self.stroke[-1]], 1.5, TEXT)
        canvas.dots([self.stroke[-1]], 8, TEXT)


class SpringTool(_JoiningTool):
    """The spring's stiffness suits the masses on it."""

    name = "Spring"
    help = (("Drag", "Add a spring"),)

    def release(self, point: Vec2) -> None:
        (a, start), end = self.start, point
        b = self.partner(a, end)
        if a is None:
            a, b, start, end = b, a, end, start
        if a is None or not self.dragged:
            self.session.notify("Drag from a body to another, or to the background.")
            return
        mass, omega = 1 / (1 / a.mass + (0 if b is None else 1 / b.mass)), math.tau * _HERTZ
        damping = 2 * _DAMPING_RATIO * mass * omega
        spring = Spring(a, b, start, end, mass * omega**2, damping=damping, collide=True)
        self.session.world.add(spring)

    def paint(self, canvas: Canvas) -> None:
        paint_coils(canvas, np.array([self.start[1]]), np.array([self.stroke[-1]]), 8)
