"""Dragging and throwing bodies."""

from __future__ import annotations

from typing import ClassVar

from carom import Grab, Vec2
from carom.sandbox.tools.base import Tool


class GrabTool(Tool):
    """Pulls the body under the pointer after it. Let go on the move, and it flies on."""

    name = "Grab"
    help: ClassVar[tuple[tuple[str, str], ...]] = (("Drag", "Move or throw"),)
    hand: Grab | None = None  # of this stroke, if it began on a body

    def press(self, point: Vec2) -> None:
        if bodies := self.movable_at(point):
            self.hand = self.session.world.add(Grab(bodies[-1], point))
            self.session.hands.add(self.hand)

    def drag(self, point: Vec2) -> None:
        if self.hand is not None and not self.hand.removed:
            self.hand.target = point

    def release(self, point: Vec2) -> None:
        self.abandon()

    def abandon(self) -> None:
        self.hand = None
        self.session.let_go()
