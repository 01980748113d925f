"""Laying floors and slopes."""

from __future__ import annotations

from carom import Box, Vec2
from carom.sandbox.tools.base import Tool
from carom.sandbox.widgets import TEXT
from carom.view.canvas import Canvas

_THICKNESS = 20  # in pixels
_FLOOR_LENGTH = 4000


class GroundTool(Tool):
    """A fixed slab whose top is the stroke. Its origin is on its top, so it turns about that."""

    name = "Ground"
    help = (("Click", "Lay a long floor"), ("Drag", "Lay a slope"))

    def release(self, point: Vec2) -> None:
        session = self.session
        start, end = sorted(map(session.snap, (self.stroke[0], point)))
        span = end - start
        length = span.length if self.dragged and any(span) else self.round_length(_FLOOR_LENGTH)
        depth = self.round_length(_THICKNESS)
        session.world.add_body(
            Box(length, depth, (0, depth / 2 if session.camera.y_down else -depth / 2)),
            kind="static",
            position=(start + end) / 2,
            angle=span.angle if self.dragged else 0,
            material=session.material,
            name=session.unused_name("ground"),
        )

    def paint(self, canvas: Canvas) -> None:
        canvas.lines(
            [self.session.snap(self.stroke[0])], [self.session.snap(self.stroke[-1])], 2, TEXT
        )
