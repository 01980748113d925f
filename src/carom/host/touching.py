"""What one body touches."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from carom.engine.contacts.reports import list_contacts
from carom.geometry.shapes import Shape
from carom.geometry.vec2 import Vec2
from carom.host.events import EventRows
from carom.host.startup import prepare

if TYPE_CHECKING:
    from carom.api.body import Body


@dataclass(frozen=True, slots=True)
class BodyContact:
    """A place where body `a` touches body `b`, as `Body.contacts` lists them.

    `point` is the centre of pressure, and `normal` points from `a` to `b`. `force` is that on `a`
    in the last step that it was awake, with friction, and with any impact spread over the step.
    """

    a: Body
    b: Body
    shape_a: Shape
    shape_b: Shape
    point: Vec2
    normal: Vec2
    force: Vec2


def _reports(body: Body) -> EventRows:
    core = body._core
    prepare((list_contacts,))
    with core.read_lock:
        list_contacts(core.state, body._slot or body._raise_removed())
        return EventRows.drain_few(core, "contact_reports")


def touching(body: Body) -> list[Body]:
    others = _reports(body)
    return [others.handles[slot] for slot in sorted(set(others.rows["b"].tolist()))]


def contacts(body: Body) -> list[BodyContact]:
    reports = _reports(body)
    return [
        BodyContact(
            *reports.parties(row),
            *(Vec2(x + 0.0, y + 0.0) for x, y in (point.tolist(), normal.tolist(), force.tolist())),
        )
        for row, (*_, point, normal, force, solid) in enumerate(reports.rows.tolist())
        if solid
    ]
