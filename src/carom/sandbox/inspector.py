"""The inspector: the selection's values, each of which can be clicked and typed."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from pygame import Rect

from carom import Body, Joint, Marker, SoftBody
from carom.sandbox.blueprint import Thing
from carom.sandbox.properties import common_rows
from carom.sandbox.rows import Row
from carom.sandbox.widgets import ACCENT, CONTROL, HOVER, MUTED, TEXT, Control

if TYPE_CHECKING:
    from carom.sandbox.app import Sandbox

_LINE, _FIELD_WIDTH = 19, 108
_MOST_COMPARED = 12  # of a large selection, the things that are read for each frame
_TYPED_DIGITS = 8
_TITLES: dict[type, str] = {Marker: "Label", SoftBody: "Soft body"}


def paint(app: Sandbox, claim: Callable[[int], Rect]) -> None:
    """Draw the card, if anything is selected."""
    ui, session = app.ui, app.session
    if not (things := session.selection):
        return
    rows = common_rows(session, things[:_MOST_COMPARED])
    area = claim((len(rows) + 1) * _LINE)
    ui.text(_title(things), ACCENT, topleft=area.topleft)
    if len(things) == 1 and isinstance(things[0], Body) and things[0].asleep:
        ui.text("asleep", MUTED, topright=area.topright)
    for index, row in enumerate(rows, 1):
        field = Rect(area.right + 4 - _FIELD_WIDTH, area.y + index * _LINE, _FIELD_WIDTH, _LINE - 2)
        ui.text(row.label, MUTED, midleft=(area.x, field.centery + 1))
        if row.set is not None:
            ui.controls[_name(row)] = Control(field, partial(_edit, app, row))
            ui.card(field, color=HOVER if field.collidepoint(ui.pointer) else CONTROL, radius=4)
        text = _text(app, row)
        if text is None or not text:
            text, color = "mixed" if text is None else row.blank, MUTED
        else:
            text, color = row.unit.after(text) if row.unit else text, TEXT
        ui.text(
            ui.shortened(text, field.width - 8), color, midright=(area.right, field.centery + 1)
        )
    if (wanted := session.wanted_field) and app.dialog is None:
        session.wanted_field = ""
        for row in rows:
            if row.label == wanted:
                _edit(app, row)


def _name(row: Row) -> str:
    return f"field {row.label}"


def _title(things: list[Thing]) -> str:
    if len(things) > 1:
        return f"{len(things):,} selected"
    if isinstance(things[0], Body):
        kinds = dict.fromkeys(type(shape).__name__ for shape in things[0].shapes)
        return " + ".join(list(kinds)[:2]) or "Point"
    if isinstance(things[0], Joint) and getattr(things[0], "motor_speed", None) is not None:
        return f"{type(things[0]).__name__} with a motor"
    return _TITLES.get(type(things[0]), type(things[0]).__name__)


def _text(app: Sandbox, row: Row, digits: int = 4) -> str | None:
    """None if the selected things differ."""
    session = app.session
    texts = {row.text(session, thing, digits) for thing in session.selection[:_MOST_COMPARED]}
    return texts.pop() if len(texts) == 1 else None


def _edit(app: Sandbox, row: Row) -> None:
    from carom.sandbox.dialogs import Choice, Entry

    session, field = app.session, app.ui.controls[_name(row)].rect
    if not (things := session.selection):
        return
    rows = [row for row in common_rows(session, things) if row.set and not row.choices]
    labels = [row.label for row in rows]
    if row.choices:
        bodies: list[Thing] = [t for t in session.editable(things) if isinstance(t, Body)]
        app.dialog = Choice(app, field, row.choices, partial(row.enter, session, bodies))
    elif row.label not in labels:
        session.notify(f"Not all that is selected has a value for {row.label.lower()}.")
    else:
        before = _text(app, row, _TYPED_DIGITS) or ""

        def move_on(step: int) -> None:
            following = rows[(labels.index(row.label) + step) % len(rows)]
            if _name(following) in app.ui.controls:
                _edit(app, following)

        app.dialog = Entry(app, field, before, partial(row.enter, session, things), move_on)
