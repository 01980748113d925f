"""Removing bodies, joints, labels, soft bodies and fluid."""

from __future__ import annotations

import math

from carom import Circle, Vec2
from carom.sandbox import picking
from carom.sandbox.tools.base import Tool
from carom.sandbox.widgets import ALERT
from carom.view.canvas import Canvas

_STRIDE = 6  # pixels between the points tried along a quick stroke
_SPONGE = 4  # spacings around the pointer from which fluid is taken


class EraseTool(Tool):
    """Removes what the pointer passes over, except the walls."""

    name = "Erase"
    help = (("Click", "Remove a thing"), ("Drag", "Remove many"))

    def press(self, point: Vec2) -> None:
        world = self.session.world
        thing = picking.thing_at(world, self.session.camera, point)
        if thing is not None and self.session.editable([thing]):
            world.remove(thing)
        for fluid in world.fluids:
            fluid.drain(Circle(_SPONGE * fluid.spacing, point))
        if (soft := picking.soft_body_at(world, self.session.camera, point)) is not None:
            world.remove(soft)

    def drag(self, point: Vec2) -> None:
        if max((spot - self.stroke[0]).length for spot in self.stroke) < _STRIDE * self.pixel:
            return  # an unsteady click on a hinge must not take its plank too
        last = self.stroke[-2]
        count = math.ceil((point - last).length / (_STRIDE * self.pixel))
        for index in range(1, count + 1):
            self.press(last + (point - last) * (index / count))

    def paint(self, canvas: Canvas) -> None:
        canvas.rings([self.stroke[-1]], _STRIDE * self.pixel, 1.5, ALERT)
