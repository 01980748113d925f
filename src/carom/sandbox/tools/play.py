"""Passing clicks to the program."""

from __future__ import annotations

from carom import Vec2
from carom.sandbox.tools.base import Tool


class PlayTool(Tool):
    """Calls the program's `on_click`."""

    name = "Play"
    help = (("Click", "Play"),)

    def press(self, point: Vec2) -> None:
        if on_click := self.session.program.on_click:
            on_click(point)
