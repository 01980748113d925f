"""Pouring water."""

from __future__ import annotations

from carom import Circle, Fluid, Vec2
from carom.sandbox.tools.base import Tool
from carom.sandbox.widgets import TEXT
from carom.view.canvas import Canvas

_SPACING = 7  # in pixels, so that zooming chooses how fine the first water is
_SPOUT = 3.6  # its radius, in spacings
_SPEED = 45  # in spacings a second
_MAX_PARTICLES = 30_000


class PourTool(Tool):
    """Pours the world's first fluid, or else new water, for as long as the button is down."""

    name = "Pour"
    help = (("Hold", "Pour water"),)

    def press(self, point: Vec2) -> None:
        self._pour(0.0)
        self._tap = self.session.world.on_step(self._pour)

    def release(self, point: Vec2) -> None:
        self.abandon()

    def abandon(self) -> None:
        self.session.world.off(self._tap)

    def paint(self, canvas: Canvas) -> None:
        if fluids := self.session.world.fluids:
            canvas.rings([self.stroke[-1]], _SPOUT * fluids[0].spacing, 1.5, TEXT)

    def _pour(self, _dt: float) -> None:
        session, world = self.session, self.session.world
        try:
            if not world.fluids:  # dense enough that the world's bodies float
                world.add(Fluid(None, _SPACING * self.pixel, density=2 * session.material.density))
            fluid = world.fluids[0]
            if len(fluid) >= _MAX_PARTICLES:
                session.notify("That is all the water there is. Erase some to pour more.")
                return
            radius = _SPOUT * fluid.spacing
            spout = Circle(radius, session.inside(self.stroke[-1], radius))
            fluid.pour(spout, session.down * (_SPEED * fluid.spacing))
        except ValueError as error:  # the view is zoomed beyond what a fluid can be
            session.notify(f"Cannot pour here: {error}")
