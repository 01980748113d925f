"""The bar along the top: the gallery, tools, clock, capture and timeline."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from pygame import Rect

from carom.sandbox import commands
from carom.sandbox.tools import LAB_TOOLS
from carom.sandbox.widgets import ACCENT, ALERT, BUTTON_HEIGHT, MUTED, WARM
from carom.view.palette import Color

if TYPE_CHECKING:
    from carom.sandbox.app import Sandbox

Button = tuple[str, Callable[[], object], Color | None]

_MARGIN, _TOP, _GAP, _GROUP_GAP = 10, 7, 4, 14
_TOOL_GROUPS = 2  # the groups up to and including the tools
_FIRST_GROUPS = 5  # those before the lab's row
_TIMELINE_HEIGHT = 18


def paint(app: Sandbox) -> int:
    """Draw the bar, in as many rows as it needs, and return its height."""
    ui, session, width = app.ui, app.session, app.ui.size[0]
    placed: list[tuple[Button, Rect]] = []
    x, y = _MARGIN, _TOP
    groups = _groups(app)
    widths = {label: ui.measure(label)[0] + 18 for group in groups for label, _, _ in group}
    needed = sum(widths.values()) + _GAP * len(widths) + _GROUP_GAP * len(groups)
    for index, group in enumerate(groups):
        if index == _FIRST_GROUPS:
            x, y = _MARGIN, y + BUTTON_HEIGHT + _GAP
        if index == _TOOL_GROUPS and needed > width and y == _TOP:
            x, y = _MARGIN, y + BUTTON_HEIGHT + _GAP  # the tools keep a row to themselves
        for button in group:
            size = widths[button[0]], BUTTON_HEIGHT
            if x + size[0] > width - _MARGIN and x > _MARGIN:
                x, y = _MARGIN, y + BUTTON_HEIGHT + _GAP
            placed.append((button, Rect((x, y), size)))
            x += size[0] + _GAP
        x += _GROUP_GAP

    start, now = session.timeline.times[0], session.world.time
    length, count = session.timeline.end - start, len(session.world.bodies.dynamic)
    status = "1 body" if count == 1 else f"{count:,} bodies"
    track = Rect(_MARGIN + 4, y + BUTTON_HEIGHT + 1, max(width - 84, 1), _TIMELINE_HEIGHT)
    ui.card(Rect(0, 0, width, track.bottom + 1), "toolbar", radius=0)
    for (label, press, lit), rect in placed:
        ui.button(label, rect, press, lit)
    if x + ui.measure(status)[0] < width:
        ui.text(status, MUTED, midright=(width - _MARGIN, y + BUTTON_HEIGHT // 2))
    share = (now - start) / length if length > 0 else 1.0
    ui.slider("timeline", track, share, lambda to: session.seek(start + to * length))
    ui.text(f"{now:.2f} s", MUTED, midright=(width - _MARGIN, track.centery))
    return track.bottom + 1


def _groups(app: Sandbox) -> list[list[Button]]:
    session = app.session

    def button(label: str, key: str, on: bool = False, color: Color = WARM) -> Button:
        return label, partial(commands.run, app, key), color if on else None

    def tools(in_lab: bool) -> list[Button]:
        return [
            (tool.name, partial(app.choose, tool), ACCENT if tool is app.tool else None)
            for tool in app.tools
            if (type(tool) in LAB_TOOLS) == in_lab
        ]

    def flip_stopwatch() -> None:
        session.stopwatch.shown = not session.stopwatch.shown

    lab = [
        tools(in_lab=True),
        [button("Undo", "ctrl+z"), button("Redo", "ctrl+y")],
        [
            button("Grid", "ctrl+g", session.grid, MUTED),
            button("Forces", "ctrl+f", "forces" in app.overlays, MUTED),
            button("Graph", "ctrl+p"),
            ("Stopwatch", flip_stopwatch, MUTED if session.stopwatch.shown else None),
        ],
        [
            button("New", "ctrl+n"),
            button("Open", "ctrl+o"),
            button("Save as", "ctrl+shift+s"),
            button("Export", "ctrl+e"),
        ],
    ]
    return [
        [button("Scenes", "g"), button("Lab", "ctrl+l", session.lab, MUTED)],
        tools(in_lab=False),
        [
            button("Pause", "space", session.paused),
            button("Step", "."),
            button("Slow", "s", session.slow),
            button("Reset", "r"),
        ],
        [
            button("Save", "ctrl+s"),
            button("Photo", "p"),
            button("Record", "v", app.capture.filming, ALERT),
        ],
        [button("Keys", "h", app.show_keys, MUTED), button("Panel", "tab", app.show_panel, MUTED)],
        *(lab if session.lab else ()),
    ]
