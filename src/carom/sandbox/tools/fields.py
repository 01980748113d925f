"""Drawing pools and wind."""

from __future__ import annotations

import math

import numpy as np

from carom import Box, Pool, Shape, Vec2, Wind
from carom.sandbox import picking
from carom.sandbox.tools.base import Tool
from carom.sandbox.widgets import TEXT
from carom.view.canvas import Canvas

_WIND_WIDTH = 140  # both in pixels
_TYPICAL_RADIUS = 22
_WIND_GAIN = 6.0  # a typical body's acceleration, in lengths of the drag per second squared


class _FieldTool(Tool):
    """A drag adds a field; a click removes one."""

    kind: type[Pool | Wind]

    def region(self) -> Shape:
        """Where the present stroke would put it."""
        raise NotImplementedError

    def make(self) -> Pool | Wind:
        """The field of the finished stroke."""
        raise NotImplementedError

    def release(self, point: Vec2) -> None:
        world = self.session.world
        if self.dragged:
            world.add(self.make())
            return
        for field in picking.fields_at(world, point):
            if isinstance(field, self.kind):
                world.remove(field)
                return
        self.session.notify("Hold the button and drag.")

    def paint(self, canvas: Canvas) -> None:
        if self.dragged:
            corners = np.array(self.region().pieces[0].vertices)
            canvas.lines(corners, np.roll(corners, 1, axis=0), 1.5, TEXT)


class PoolTool(_FieldTool):
    """A drag gives the corners of a pool in which new bodies float half under."""

    name = "Pool"
    help = (("Drag", "Fill a pool"), ("Click", "Drain a pool"))
    kind = Pool

    def region(self) -> Shape:
        return Box(*self._dragged_box())

    def make(self) -> Pool:
        return Pool(self.region(), density=2 * self.session.material.density)


class WindTool(_FieldTool):
    """Wind blows along a drag, harder for a longer one."""

    name = "Wind"
    help = (("Drag", "Blow that way"), ("Click", "Remove a wind"))
    kind = Wind

    def region(self) -> Shape:
        start, end = self.stroke[0], self.stroke[-1]
        span = end - start
        return Box(span.length, _WIND_WIDTH * self.pixel, (start + end) / 2, span.angle)

    def make(self) -> Wind:
        masses = self.session.world.bodies.dynamic.masses
        ball = math.pi * (_TYPICAL_RADIUS * self.pixel) ** 2 * self.session.material.density
        mass = float(np.median(masses)) if len(masses) else ball
        return Wind((self.stroke[-1] - self.stroke[0]) * (_WIND_GAIN * mass), region=self.region())

    def paint(self, canvas: Canvas) -> None:
        super().paint(canvas)
        canvas.arrows([self.stroke[0]], [self.stroke[-1] - self.stroke[0]], TEXT)
