"""Touches that edits have ended, and that the next step is to report."""

from typing import Any

from carom import checks
from carom.api import persistence
from carom.api.body import Body
from carom.api.world import World
from carom.formats.node import Node
from carom.formats.saves.values import Reader, Writer, check_data
from carom.geometry.shapes import Shape
from carom.host.body_def import check_name
from carom.host.events import Touch


def _write_removed(body: Body) -> dict[str, Any]:
    try:
        return {"name": body.name, "data": check_data(body, body.data)}
    except TypeError:  # It has left the world, so it must not keep the world from being saved.
        return {"name": body.name}


def write_touches(world: World, writer: Writer) -> dict[str, Any]:
    """Bodies go by number. Those that were removed are numbered on from the last live one."""
    pending = persistence.pending_touches(world)
    removed = [*dict.fromkeys(b for touch, _ in pending for b in touch[:2] if b.removed)]
    numbers = writer.bodies | {body: n for n, body in enumerate(removed, len(writer.bodies))}
    touches = [
        writer.table(
            {**touch._asdict(), "a": numbers[touch.a], "b": numbers[touch.b], "began": new}
        )
        for touch, new in pending
    ]
    return {"touches": touches, "removed": [*map(_write_removed, removed)]} if touches else {}


def read_touches(root: Node, reader: Reader, world: World) -> None:
    """Replaces those that rebuilding the world has ended, which its user never saw begin."""
    bodies, pending = list(reader.bodies), []
    for node in root.get("removed", []):
        with node.blamed():
            name, data = check_name(node.table().get("name")), node.table().get("data")
            bodies.append(persistence.removed_body(world, name, data))
    for node in root.get("touches", []):
        with node.blamed():
            a, b = (bodies[node[key].integer(0, len(bodies) - 1)] for key in "ab")
            shape_a, shape_b = (
                checks.instance(key, reader.decode(node[key].value), Shape)
                for key in ("shape_a", "shape_b")
            )
            pending.append((Touch(a, b, shape_a, shape_b), node["began"].flag()))
    persistence.restore_touches(world, pending)
