"""Choosing a body to look into."""

from __future__ import annotations

from carom import Vec2
from carom.sandbox import picking
from carom.sandbox.tools.base import Tool


class InspectTool(Tool):
    """Puts a body or a joint in the inspector; a click on nothing empties it."""

    name = "Inspect"
    help = (("Click", "Inspect a body"),)
    edits = False

    def press(self, point: Vec2) -> None:
        thing = picking.thing_at(self.session.world, self.session.camera, point)
        self.session.selection = [] if thing is None else [thing]
