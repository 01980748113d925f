"""The panel on the right. To add a section, write a function and list it in `SECTIONS`."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from pygame import Rect

from carom.sandbox import energy, inspector
from carom.sandbox.sliders import SLIDERS, Slider
from carom.sandbox.widgets import ACCENT, MUTED, TEXT, WARM, Control
from carom.view.overlays import OVERLAYS
from carom.view.units import JOULE

if TYPE_CHECKING:
    from carom.sandbox.app import Sandbox

WIDTH = 216
_PADDING, _GAP = 12, 6
_SLIDER_HEIGHT = 34
_LEGEND_OFFSETS = (0, 50, 110)
_OVERLAY_COLUMNS, _OVERLAY_WIDTH, _OVERLAY_HEIGHT = 3, 68, 26  # with a gap of 4


class Panel:
    """The sections, stacked downwards. The inspector shows even when the rest is hidden."""

    def __init__(self) -> None:
        self.area = Rect(0, 0, 0, 0)
        self.scroll = 0.0  # when it is taller than the window

    def paint(self, app: Sandbox, left: int, top: int) -> None:
        """Draw it. Whatever scrolls above `top` is left to be covered."""
        ui, room = app.ui, app.ui.size[1] - top
        self.scroll = min(max(self.scroll, 0), max(self.area.height - room, 0))
        self.area = Rect(left, top - round(self.scroll), WIDTH, 0)

        def claim(height: int) -> Rect:
            card = Rect(left, self.area.bottom, WIDTH, height + 2 * _PADDING - 4)
            ui.card(card, f"panel {card.y}")
            self.area.height += card.height + _GAP
            return card.inflate(-2 * _PADDING, 4 - 2 * _PADDING)

        ui.surface.set_clip(ui.to_pixels(Rect(left, top, WIDTH, max(room, 0))))
        for section in SECTIONS if app.show_panel else (inspector.paint,):
            section(app, claim)
        ui.surface.set_clip(None)


def _sliders(app: Sandbox, claim: Callable[[int], Rect]) -> None:
    area, session = claim(_SLIDER_HEIGHT * len(SLIDERS) - 4), app.session
    for index, slider in enumerate(SLIDERS):
        y = area.y + _SLIDER_HEIGHT * index
        app.ui.text(slider.label, MUTED, topleft=(area.x, y))
        app.ui.text(slider.text(session), TEXT, topright=(area.right, y))
        field = Rect(area.right - 80, y - 3, 84, 16)
        app.ui.controls[f"value {slider.label}"] = Control(
            field, partial(_type, app, slider, field)
        )
        track = Rect(area.x, y + 13, area.width, 18)
        app.ui.slider(slider.label, track, slider.share(session), partial(slider.slide, session))


def _type(app: Sandbox, slider: Slider, field: Rect) -> None:
    from carom.sandbox.dialogs import Entry

    app.dialog = Entry(
        app, field, f"{slider.get(app.session):g}", partial(slider.enter, app.session)
    )


def _energy(app: Sandbox, claim: Callable[[int], Rect]) -> None:
    area, now = claim(82), app.session.world.time
    samples = np.reshape(app.session.energy.samples, (-1, 3))
    shown = (now - energy.SECONDS < samples[:, 0]) & (samples[:, 0] <= now)
    times, kinetic, potential = samples[shown].T
    curves = {
        "Kinetic": (kinetic, WARM),
        "Potential": (potential, ACCENT),
        "Total": (kinetic + potential, TEXT),
    }
    app.ui.text("Energy", MUTED, topleft=area.topleft)
    world, is_current = app.session.world, len(times) and not app.session.paused
    total = kinetic[-1] + potential[-1] if is_current else sum(energy.measure(world))
    app.ui.text(JOULE.text(total, world), TEXT, topright=area.topright)
    for offset, (label, (_, color)) in zip(_LEGEND_OFFSETS, curves.items(), strict=True):
        app.ui.text(label, color, size=10, bottomleft=(area.x + offset, area.bottom + 2))
    low = potential.min(initial=0)
    span = max(kinetic.max(initial=0), (kinetic + potential).max(initial=0)) - low
    if not 0 < span < math.inf:
        return
    plot = Rect(area.x, area.y + 19, area.width, area.height - 35)
    xs = plot.right - (now - times) / energy.SECONDS * plot.width
    for values, color in reversed(curves.values()):
        points = np.column_stack([xs, plot.bottom - (values - low) / span * plot.height])
        app.ui.curve(points, 2.6 if color is TEXT else 1.3, color)


def _overlays(app: Sandbox, claim: Callable[[int], Rect]) -> None:
    area = claim(_OVERLAY_HEIGHT * math.ceil(len(OVERLAYS) / _OVERLAY_COLUMNS) - 4)
    for index, name in enumerate(OVERLAYS):
        row, column = divmod(index, _OVERLAY_COLUMNS)
        x, y = area.x - 4 + _OVERLAY_WIDTH * column, area.y + _OVERLAY_HEIGHT * row
        rect = Rect(x, y, _OVERLAY_WIDTH - 4, _OVERLAY_HEIGHT - 4)
        flip = partial(app.overlays.symmetric_difference_update, {name})
        app.ui.button(name, rect, flip, ACCENT if name in app.overlays else None)


SECTIONS = (inspector.paint, _sliders, _energy, _overlays)
