"""The panel on the right. To add a section, write a function and list it in `SECTIONS`."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from pygame import Rect

from carom import Vec2
from carom.sandbox import energy
from carom.sandbox.sliders import SLIDERS
from carom.sandbox.widgets import ACCENT, MUTED, TEXT, WARM
from carom.view import Camera
from carom.view.canvas import painting
from carom.view.overlays import OVERLAYS

if TYPE_CHECKING:
    from carom.sandbox.app import Sandbox

WIDTH = 216
_PADDING, _GAP, _LINE = 12, 6, 16
_SLIDER_HEIGHT = 34
_LEGEND_OFFSETS = (0, 50, 110)
_OVERLAY_COLUMNS, _OVERLAY_WIDTH, _OVERLAY_HEIGHT = 3, 68, 26  # with a gap of 4


def paint(app: Sandbox, left: int, top: int) -> None:
    """Stack the sections downwards. The inspector shows even when the rest is hidden."""

    def claim(height: int) -> Rect:
        nonlocal top
        card = Rect(left, top, WIDTH, height + 2 * _PADDING - 4)
        app.ui.card(card, f"panel {top}")
        top = card.bottom + _GAP
        return card.inflate(-2 * _PADDING, 4 - 2 * _PADDING)

    for section in SECTIONS if app.show_panel else (_inspector,):
        section(app, claim)


def _inspector(app: Sandbox, claim: Callable[[int], Rect]) -> None:
    if (body := app.session.selected) is None:
        return
    rows = {
        "Position": _pair(body.position),
        "Velocity": _pair(body.velocity),
        "Angle": f"{math.degrees(body.angle):,.1f}°",
        "Spin": f"{_number(body.angular_velocity)} rad/s",
        "Mass": _number(body.mass),
        "Inertia": _number(body.inertia),
        "Friction, bounce": f"{body.material.friction:.2f},  {body.material.restitution:.2f}",
    }
    area = claim((len(rows) + 1) * _LINE)
    title = (body.name or " + ".join(type(shape).__name__ for shape in body.shapes)) or "Body"
    app.ui.text(" ".join(title.split())[:16], ACCENT, topleft=area.topleft)
    asleep = body.kind == "dynamic" and body.asleep
    app.ui.text("asleep" if asleep else body.kind, MUTED, topright=area.topright)
    for index, (label, value) in enumerate(rows.items(), 1):
        y = area.y + index * _LINE + 2
        app.ui.text(label, MUTED, topleft=(area.x, y))
        app.ui.text(value, TEXT, topright=(area.right, y))


def _sliders(app: Sandbox, claim: Callable[[int], Rect]) -> None:
    area, session = claim(_SLIDER_HEIGHT * len(SLIDERS) - 4), app.session
    for index, slider in enumerate(SLIDERS):
        y = area.y + _SLIDER_HEIGHT * index
        app.ui.text(slider.label, MUTED, topleft=(area.x, y))
        app.ui.text(slider.text.format(slider.get(session)), TEXT, topright=(area.right, y))
        track = Rect(area.x, y + 13, area.width, 18)
        app.ui.slider(slider.label, track, slider.share(session), partial(slider.slide, session))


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
    if len(times):
        joules = (kinetic[-1] + potential[-1]) / app.session.world.units_per_meter**2
        app.ui.text(f"{_number(joules)} J", TEXT, topright=area.topright)
    for offset, (label, (_, color)) in zip(_LEGEND_OFFSETS, curves.items(), strict=True):
        app.ui.text(label, color, size=10, bottomleft=(area.x + offset, area.bottom + 2))
    low = potential.min(initial=0)
    span = max(kinetic.max(initial=0), (kinetic + potential).max(initial=0)) - low
    if not 0 < span < math.inf:
        return
    plot = Rect(area.x, area.y + 19, area.width, area.height - 35)
    xs = plot.right - (now - times) / energy.SECONDS * plot.width
    with painting(app.ui.surface, Camera(app.ui.surface.get_size())) as canvas:
        for values, color in reversed(curves.values()):
            points = np.column_stack([xs, plot.bottom - (values - low) / span * plot.height])
            canvas.lines(points[:-1], points[1:], 2.6 if color is TEXT else 1.3, color)


def _overlays(app: Sandbox, claim: Callable[[int], Rect]) -> None:
    area = claim(_OVERLAY_HEIGHT * math.ceil(len(OVERLAYS) / _OVERLAY_COLUMNS) - 4)
    for index, name in enumerate(OVERLAYS):
        row, column = divmod(index, _OVERLAY_COLUMNS)
        x, y = area.x - 4 + _OVERLAY_WIDTH * column, area.y + _OVERLAY_HEIGHT * row
        rect = Rect(x, y, _OVERLAY_WIDTH - 4, _OVERLAY_HEIGHT - 4)
        flip = partial(app.overlays.symmetric_difference_update, {name})
        app.ui.button(name, rect, flip, ACCENT if name in app.overlays else None)


def _number(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e7 else f"{value:.3g}"


def _pair(vector: Vec2) -> str:
    return ",  ".join(_number(round(value, 3) + 0.0) for value in vector)  # never "-0"


SECTIONS = (_sliders, _inspector, _energy, _overlays)
