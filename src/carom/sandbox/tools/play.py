"""Passing clicks to the program."""

from __future__ import annotations

from carom import Vec2
from carom.sandbox.tools.base import Tool


class PlayTool(Tool):
    """Calls the program's `on_click` and `on_hold`."""

    name = "Play"
    help = (("Click, drag", "Play"),)
    edits = False

    def press(self, point: Vec2) -> None:
        if on_click := self.session.program.on_click:
            on_click(point)
        self.drag(point)

    def drag(self, point: Vec2) -> None:
        if on_hold := self.session.program.on_hold:
            on_hold(point)

    def release(self, point: Vec2) -> None:
        self.abandon()

    def abandon(self) -> None:
        if on_hold := self.session.program.on_hold:
            on_hold(None)
