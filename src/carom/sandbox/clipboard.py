"""Copying, pasting, duplicating and deleting the selection."""

from __future__ import annotations

import re

import numpy as np

from carom import Body, Grab, Marker, Vec2
from carom.sandbox.blueprint import Blueprint, Thing
from carom.sandbox.session import Session

_LABEL_OFFSET = 30  # pixels between a label and its duplicate


def delete(session: Session) -> None:
    """Remove what is selected."""
    with session.editor.change(building=True):
        for thing in session.editable(session.selection):
            if not thing.removed:  # with a body before it
                session.world.remove(thing)


def copy(session: Session) -> None:
    """Remember what is selected."""
    if blueprints := _describe(session):
        session.clipboard = blueprints
        session.notify("Copied. Ctrl+V pastes it at the pointer.", 2)


def cut(session: Session) -> None:
    """Copy, then delete."""
    copy(session)
    delete(session)


def paste(session: Session, point: Vec2) -> None:
    """Add what was copied, with the first of it at a point."""
    if session.clipboard:
        _add(
            session,
            session.clipboard,
            session.snap(point) - session.clipboard[0].settings["position"],
        )
    else:
        session.notify("Nothing has been copied.", 2)


def duplicate(session: Session) -> None:
    """Add a copy of the selection that touches its right side, so that planks make a row."""
    if blueprints := _describe(session):
        bounds = [
            b.source.bounds for b in blueprints if isinstance(b.source, Body) and b.source.shapes
        ]
        width = np.ptp(np.array(bounds)[:, ::2]) if bounds else _LABEL_OFFSET / session.camera.scale
        _add(session, blueprints, Vec2(float(f"{width:.12g}"), 0))


def _describe(session: Session) -> list[Blueprint]:
    """The selected bodies and labels, and the joints that need no other body."""
    things = [t for t in session.editable(session.selection) if isinstance(t, Body | Marker)]
    if not things:
        session.notify("Select a body or a label first.", 2)
    ends = {*things, None}
    joints = [j for j in session.world.joints if j.a in ends and j.b in ends]
    return [Blueprint.of(thing) for thing in (*things, *joints) if not isinstance(thing, Grab)]


def _add(session: Session, blueprints: list[Blueprint], shift: Vec2) -> None:
    copies: dict[Thing, Thing] = {}
    with session.editor.change(building=True):
        for blueprint in blueprints:
            if (made := blueprint.make(session.world, copies.get, shift)) is not None:
                copies[blueprint.source] = made
            if isinstance(made, Body) and made.name:
                made.name = session.unused_name(re.sub(r" \d+$", "", made.name))
    session.selection = [thing for thing in copies.values() if isinstance(thing, Body | Marker)]
