"""Choosing a body to look into."""

from __future__ import annotations

from carom import Vec2
from carom.sandbox.tools.base import Tool


class InspectTool(Tool):
    """Puts a body in the inspector; a click on nothing empties it."""

    name = "Inspect"
    help = (("Click", "Inspect a body"),)

    def press(self, point: Vec2) -> None:
        self.session.selected = self.body_at(point)
