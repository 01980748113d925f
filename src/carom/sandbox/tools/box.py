"""Dropping boxes."""

from __future__ import annotations

from carom import Box, Vec2
from carom.sandbox import grid, highlight
from carom.sandbox.tools.base import Tool
from carom.sandbox.widgets import TEXT
from carom.view.canvas import Canvas

_SIDE = 30  # at least, in pixels


class BoxTool(Tool):
    """A click drops a box; a drag gives its corners."""

    name = "Box"
    help = (("Click", "Drop a box"), ("Drag", "Size a box"))

    def release(self, point: Vec2) -> None:
        session = self.session
        if self.dragged:
            width, height, center = self._dragged_box()
        else:
            width = height = self.round_length(_SIDE)
            center = session.inside(session.snap(point), width / 2)
        box = session.world.add_body(
            Box(width, height),
            position=center,
            material=session.material,
            look=session.new_look(),
            name=session.unused_name("box"),
        )
        if session.grid and not self.dragged:
            grid.set_down(box, session.camera)

    def paint(self, canvas: Canvas) -> None:
        ends = [self.session.snap(self.stroke[index]) for index in (0, -1)]
        highlight.paint_box(canvas, ends, 1.5, TEXT)
