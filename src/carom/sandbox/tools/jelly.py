"""Making soft bodies, and pulling them about."""

from __future__ import annotations

import math

from carom import Box, Circle, Polygon, Shape, SoftBody, Vec2
from carom.sandbox.tools.base import Tool
from carom.sandbox.widgets import TEXT
from carom.view.canvas import Canvas

_RADII = (32, 56)  # all in pixels
_SPACING = 14
_SMOOTHING = 2
_LEAST_AREA = 600
_LEAST_REACH = 8
_MAX_ACROSS = 20  # particles; a large jelly gets a wider spacing, to stay quick
_FIRMNESS = 15  # its own weight strains it by one part in this many


class JellyTool(Tool):
    """A click drops a jelly and a loop becomes one. A drag that starts on one pulls it."""

    name = "Jelly"
    help = (("Click", "Drop a jelly"), ("Loop", "Make a jelly"), ("Drag one", "Pull it"))

    _held: tuple[SoftBody, int] | None = None

    def press(self, point: Vec2) -> None:
        for body in reversed(self.session.world.soft_bodies):
            index = body.nearest(point)
            near = math.dist(body.positions[index], point) < max(
                body.spacing, _LEAST_REACH * self.pixel
            )
            if near and index not in body.pins:
                body.pin(index)
                self._held = body, index
                return

    def drag(self, point: Vec2) -> None:
        if grip := self._grip():
            body, index = grip
            body.move_pin(index, self.session.inside(point, 0))

    def release(self, point: Vec2) -> None:
        if self._held:
            self.abandon()
        elif max((spot - point).length for spot in self.stroke) > _SPACING * self.pixel:
            self._fill_loop()
        else:
            random = self.session.random
            radius = random.uniform(*_RADII) * self.pixel
            shape = random.choice([Circle(radius), Box(1.6 * radius, 1.2 * radius)])
            self._add(shape, self.session.inside(point, radius))

    def abandon(self) -> None:
        if grip := self._grip():
            body, index = grip
            body.unpin(index)
        self._held = None

    def paint(self, canvas: Canvas) -> None:
        if not self._held:
            canvas.lines(self.stroke[:-1], self.stroke[1:], 2, TEXT)

    def _grip(self) -> tuple[SoftBody, int] | None:
        """The program or the timeline may have taken the body or its pin away."""
        if self._held is None:
            return None
        body, index = self._held
        pins = {} if body.removed else body.pins
        return self._held if index in pins and pins[index] is None else None

    def _fill_loop(self) -> None:
        parts = self._enclosed(_SMOOTHING, _LEAST_AREA)
        if not parts:
            self.session.notify("Draw a larger loop to make a jelly.")
        for part in parts:
            center = Vec2(*part.centroid.coords[0])
            self._add(Polygon([Vec2(*xy) - center for xy in part.exterior.coords]), center)

    def _add(self, shape: Shape, position: Vec2) -> None:
        world, material, size = self.session.world, self.session.material, math.sqrt(shape.area)
        gravity = max(world.gravity.length, 9.81 * world.units_per_meter)
        jelly = SoftBody(
            shape,
            position,
            max(_SPACING * self.pixel, size / _MAX_ACROSS),
            density=material.density,
            stiffness=_FIRMNESS * material.density * gravity * size,
            friction=material.friction,
        )
        world.add(jelly)
