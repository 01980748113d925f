"""The list of keys, and passing messages. Clicks go through both."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pygame import Rect

from carom.sandbox import commands
from carom.sandbox.widgets import MUTED, TEXT, Ui

if TYPE_CHECKING:
    from carom.sandbox.app import Sandbox

KEYS_WIDTH = 204
_LINE = 17
_WIDEST_NOTICE = 680


def paint_keys(app: Sandbox, left: int, top: int) -> None:
    """List what the mouse and the keys do."""
    rows = [
        *app.tool.help,
        ("Digits", "Choose a tool"),
        ("Right drag", "Pan"),
        ("Wheel", "Zoom"),
        *([] if app.session.lab else [("Drop a file", "Picture or scene")]),
        *((command.keys, command.label) for command in commands.listed(app.session.lab)),
    ]
    app.ui.card(Rect(left, top, KEYS_WIDTH, len(rows) * _LINE + 16))
    for index, (keys, label) in enumerate(rows):
        y = top + 10 + index * _LINE
        app.ui.text(keys, TEXT, topright=(left + 78, y))
        app.ui.text(label, MUTED, topleft=(left + 88, y))


def paint_notice(ui: Ui, text: str, top: int) -> None:
    """Show a message in the middle, under the toolbar."""
    width = ui.size[0]
    wrap = min(max(width - 60, 60), _WIDEST_NOTICE)
    rect = Rect((0, 0), ui.measure(text, 13, wrap)).inflate(28, 16)
    rect.midtop = (width // 2, top)
    ui.card(rect)
    ui.text(text, TEXT, size=13, wrap=wrap, center=rect.center)
