"""Drawing shapes freehand."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from carom import Chain, Look, Polygon, Vec2
from carom.sandbox.tools.base import Tool
from carom.sandbox.widgets import ACCENT, TEXT
from carom.view import palette
from carom.view.canvas import Canvas

_SMOOTHING = 1.5  # all in pixels
_CLOSING_GAP = 30
_LEAST_AREA = 100


class OutlineTool(Tool):
    """A loop becomes a body; an open line becomes a fixed ramp."""

    name = "Draw"
    help = (("Loop", "Make a body"), ("Line", "Make a ramp"))

    def release(self, point: Vec2) -> None:
        if self._closed():
            self._add_body()
            return
        points = [self.session.inside(point, 0) for point in self.stroke]
        if _length(points) > _CLOSING_GAP * self.pixel / 2:
            self._add_ramp(points)
        else:
            self.session.notify("Hold the button and draw a loop or a line.")

    def paint(self, canvas: Canvas) -> None:
        color = ACCENT if self._closed() else TEXT
        canvas.lines(self.stroke[:-1], self.stroke[1:], 2, color)
        canvas.rings([self.stroke[0]], _CLOSING_GAP * self.pixel, 1, palette.faded(color, 90))

    def _add_body(self) -> None:
        import shapely  # slow to load

        session, parts = self.session, self._enclosed(_SMOOTHING, _LEAST_AREA)
        if not parts:
            session.notify("That loop is too thin to make a body.")
            return
        center = np.array(shapely.union_all(parts).centroid.coords[0])
        shapes = [Polygon(np.array(part.exterior.coords) - center) for part in parts]
        session.world.add_body(
            *shapes, position=center, material=session.material, look=session.new_look()
        )

    def _add_ramp(self, points: list[Vec2]) -> None:
        import shapely

        path = np.array(shapely.LineString(points).simplify(_SMOOTHING * self.pixel).coords)
        center, look = path.mean(axis=0), Look(color=palette.KINEMATIC)
        self.session.world.add_body(
            Chain(path - center),
            kind="static",
            position=center,
            material=self.session.material,
            look=look,
        )

    def _closed(self) -> bool:
        gap, length = (self.stroke[-1] - self.stroke[0]).length, _length(self.stroke)
        near = gap < max(_CLOSING_GAP * self.pixel, 0.1 * length)
        return near and length > max(3 * gap, _CLOSING_GAP * self.pixel)


def _length(points: list[Vec2]) -> float:
    return sum((b - a).length for a, b in pairwise(points))
