"""Choosing a thing to look into."""

from __future__ import annotations

from carom import Vec2
from carom.sandbox import picking
from carom.sandbox.tools.base import Tool


class InspectTool(Tool):
    """Puts a thing in the inspector; a click on nothing empties it."""

    name = "Inspect"
    help = (("Click", "Inspect a body"),)
    edits = False

    def press(self, point: Vec2) -> None:
        session = self.session
        session.selection = picking.selection_at(session.world, session.camera, point)
