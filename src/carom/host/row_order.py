"""Which row each thing had. Sums go by rows, so another order would round differently."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from carom.engine.state.records import NONE
from carom.geometry.shape import Shape
from carom.host.core import Core
from carom.host.soft_pins import PinOwner
from carom.host.warm_state_checks import Rows, check_all_once, require

FREE_LISTS = {"bodies": "free_bodies", "shapes": "free_shapes", "joints.rows": "joints.free"}
"""Tables whose rows are pointed at. Their things are rebuilt in place, by stacking these lists."""
MEMBERS = ("characters.rows", "emitters.rows", "fluids.materials")
"""Tables with a row for each handle, whose slot is one more. A removal leaves a free row."""
PARTICLES = {
    "emitters.particles": ("emitter", "emitters.rows"),
    "fluids.particles": ("fluid", "fluids.materials"),
}
"""Tables that are rebuilt an owner at a time: the column that names the owner, and its table."""
MOVED = (*MEMBERS, *PARTICLES, "soft.pins")
"""Tables whose rows are moved once they are rebuilt."""


def record_order(core: Core) -> dict[str, Any]:
    """For each table, its rows in the order that they will be rebuilt in."""
    rows = core.memory.rows
    taken = {
        "bodies": [body._slot for body in core.bodies],
        "shapes": _piece_rows(core),
        "joints.rows": [joint._slot for joint in core.handles_in("joints.rows")],
    }
    pin_owners = rows("soft.nodes")["owner"][rows("soft.pins")["node"]]
    orders: dict[str, Any] = {"soft.pins": np.argsort(pin_owners, kind="stable")}
    for table, free in FREE_LISTS.items():
        orders[table] = [*rows(free).tolist(), *taken[table][::-1]]
    for table in MEMBERS:
        used = [thing._slot - 1 for thing in core.handles_in(table)]
        orders[table] = [*used, *sorted({*range(len(rows(table)))} - {*used})]
    for table, (field, owners) in PARTICLES.items():
        ranks = np.argsort(orders[owners])
        orders[table] = np.argsort(ranks[rows(table)[field]], kind="stable")
    return orders


def is_listed_forwards(core: Core, slot: int, shape: Shape, rows: Any, scale: float = 1.0) -> bool:
    """`add_body` lists the rows of a shape's pieces backwards, and `add_bodies` forwards."""
    if len(rows) < 2:
        return False
    shapes, points = core.memory.rows("shapes"), core.memory.rows("vertices")["point"]
    origin = complex(*core.rows["local_center"][slot].tolist())
    wanted = _middle(shape.pieces[0].vertices) * scale - origin
    runs = [shapes["convex"][rows[end]].item()[:2] for end in (0, -1)]
    head, tail = (abs(_middle(points[a:b].tolist()) - wanted) for a, b in runs)
    return head < tail


def _middle(points: Sequence[Sequence[float]]) -> complex:
    return sum(complex(x, y) for x, y in points) / len(points)


def _piece_rows(core: Core) -> list[int]:
    """The row of each piece of each shape of each body, in the order that they will be rebuilt."""
    shapes = core.memory.rows("shapes")
    nexts, shape_ids, found = shapes["next"].tolist(), shapes["shape_id"].tolist(), []
    firsts = core.rows["first_shape"].tolist()
    for body in core.bodies:
        listed, row = [], firsts[body._slot]
        while row != NONE:
            listed.append(row)
            row = nexts[row]
        listed.sort(key=shape_ids.__getitem__)
        details = body._details
        scale = core.scale_by_row[listed[0]] if details.unscaled else 1.0
        for shape, (_, group) in zip(
            details.shapes, groupby(listed, shape_ids.__getitem__), strict=True
        ):
            rows = list(group)
            forwards = is_listed_forwards(core, body._slot, shape, rows, scale)
            found += rows if forwards else rows[::-1]
    return found


def reserve_in_order(core: Core, orders: Mapping[str, Rows], max_rows: int) -> None:
    """In an empty world, list every row as free, with those that are wanted first on top."""
    for order in orders.values():
        require(len(order) <= max_rows, "rows")
        check_all_once(order, np.arange(len(order) + 1) != NONE, "rows")
    for table, order in orders.items():
        if len(order):
            kept = core.memory.count(table)
            core.memory.resize(table, len(order) + 1)[kept:].view(np.uint8)[:] = 0
            core.memory.resize(FREE_LISTS[table], len(order))[:] = order
    core.refresh_views()


def reordered(rows: Rows, places: Rows, table: str, max_members: int) -> Rows:
    """A table with each row in its old place. Any further places are free, and zeroed."""
    what = f"the rows of {table}"
    require(len(rows) <= len(places) <= (max_members if table in MEMBERS else len(rows)), what)
    check_all_once(places, np.ones(len(places), bool), what)
    result = np.zeros(len(places), rows.dtype)
    result[places[: len(rows)]] = rows
    return result


def renumber(core: Core, orders: Mapping[str, Rows], serials: Mapping[int, int]) -> None:
    """Tell handles and particles where their rows have gone, and soft bodies their old serials."""
    for table in MEMBERS:
        for thing, place in zip(core.handles_in(table), orders[table].tolist(), strict=False):
            thing._slot = place + 1
    for table, (field, owners) in PARTICLES.items():
        particles = core.memory.rows(table)
        particles[field] = orders[owners][particles[field]]
    for thing in core.non_bodies:
        if isinstance(thing, PinOwner):
            thing._details = serials[thing._details[0]], thing._details[1]
        elif thing._table == "soft.bodies":
            thing._slot = serials[thing._slot]
