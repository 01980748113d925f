"""Writing on the scene, and measuring it."""

from __future__ import annotations

import math

from carom import Marker, Vec2
from carom.sandbox.session import Session
from carom.sandbox.tools.base import Tool
from carom.sandbox.widgets import WARM
from carom.view import labels
from carom.view.canvas import Canvas
from carom.view.text import rendered
from carom.view.units import DEGREE, METER


class LabelTool(Tool):
    """A click puts a label there, and opens its text for typing."""

    name = "Label"
    help = (("Click", "Write a label"),)
    holds_world = True

    def release(self, point: Vec2) -> None:
        session = self.session
        label = session.world.add(Marker(session.snap(point), name="Label", type=labels.LABEL))
        session.selection, session.wanted_field = [label], "Text"


class RulerTool(Tool):
    """A drag leaves a ruler on the scene; a click takes it away."""

    name = "Ruler"
    help = (("Drag", "Measure"), ("Click", "Put it away"))
    edits = False

    def drag(self, point: Vec2) -> None:
        start, end = self.anchor_at(self.stroke[0]), self.anchor_at(point)
        self.session.ruler = (start, end) if self.dragged and start != end else None

    release = drag


def ruler_reading(session: Session, span: Vec2) -> str:
    """Its length, its parts along the axes, and its angle."""
    length, x, y = (METER.text(value, session.world) for value in (span.length, *span))
    return f"{length}   (x {x},  y {y},  {DEGREE.text(span.angle, session.world)})"


def paint_ruler(canvas: Canvas, session: Session) -> None:
    """Paint the ruler, if there is one, with a tick at each end."""
    if session.ruler is None:
        return
    (start, end), camera = session.ruler, canvas.camera
    tick = (end - start).normalized().rotated(math.pi / 2) * (6 / camera.scale)
    canvas.lines([start, start - tick, end - tick], [end, start + tick, end + tick], 1.5, WARM)
    text = rendered(ruler_reading(session, end - start), WARM, 13)
    canvas.blit(text, text.get_frect(bottomleft=camera.to_screen((start + end) / 2) + Vec2(10, -8)))
