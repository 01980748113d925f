"""Replacing, carving and refiltering a body's shapes. A touch that lasts gets no end or begin."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import count
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from carom import checks
from carom.engine.edits import reshaping
from carom.engine.state.records import CANCELLED
from carom.geometry.material import Filter
from carom.geometry.shape import Replacement, Shape, with_option
from carom.geometry.vec2 import Vec2
from carom.host.body_def import signed
from carom.host.body_rows import own_details, rebuild, write_shape
from carom.host.core import Core
from carom.host.events import EventRows
from carom.host.interrupts import Uninterrupted
from carom.host.row_order import is_listed_forwards
from carom.host.startup import prepare

if TYPE_CHECKING:
    from carom.api.body import Body

_KERNELS = (
    *(reshaping.list_pieces, reshaping.remove_pieces),
    *(reshaping.resume_touch, reshaping.set_filter),
)


def index_of(body: Body, name: str, shape: Shape) -> int:
    """Where a shape is among a body's: the very object, or else an equal one."""
    shapes = own_details(body).shapes
    checks.instance(name, shape, Shape)
    for index, own in enumerate(shapes):
        if own is shape:
            return index
    if shape not in shapes:
        raise ValueError(f"{name} {checks.shown(shape)} is not one of {body!r}")
    return shapes.index(shape)


def _remove_pieces(body: Body, index: int, kept: NDArray[np.bool_] | None) -> NDArray[np.int32]:
    """Returns the rows that are left of a shape. New pieces go before them, so need their order."""
    core, details = body._core, body._details
    reshaping.list_pieces(core.state, body._slot, details.shape_ids[index])
    rows: NDArray[np.int32] = core.memory.rows("io.new_shapes")[::-1].copy()
    if kept is None or is_listed_forwards(core, body._slot, details.shapes[index], rows[::-1]):
        kept = np.zeros(len(rows), bool)
    core.memory.resize("io.new_shapes", len(rows) - int(kept.sum()))[:] = rows[~kept]
    reshaping.remove_pieces(core.state, body._slot)
    return rows[kept]


def _resume_touches(body: Body, ends: EventRows, old_id: int, new_ids: list[int]) -> None:
    state, slot = body._core.state, body._slot
    for row, (a, _, shape_a, shape_b, *_) in enumerate(ends.rows.tolist()):
        other = shape_b if a == slot else shape_a
        if any(reshaping.resume_touch(state, slot, old_id, new, other) for new in new_ids):
            ends.rows["change"][row] = CANCELLED


def replace_shapes(body: Body, replacements: Mapping[int, Replacement]) -> None:
    """By the index of each old shape. The first new one takes its place, and the rest go last."""
    core = body._core
    prepare(_KERNELS)
    with core.lock, Uninterrupted():
        old = own_details(body)
        by_id = dict(zip(old.shape_ids, old.shapes, strict=True))
        fresh, new_ids = count(max(old.shape_ids) + 1), {}
        for index, (shapes, _) in replacements.items():
            ids = [old.shape_ids[index], *(next(fresh) for _ in shapes[1:])]
            new_ids[index] = ids[: len(shapes)]
            del by_id[ids[0]]
            by_id.update(zip(ids, shapes, strict=False))
        ends: dict[int, list[EventRows]] = {}

        def edit(core: Core, slot: int) -> None:
            core.copy_on_write()
            core.memory.resize("control.ended", 0)
            for index, (shapes, kept) in replacements.items():
                rows, known = _remove_pieces(body, index, kept), len(core.events.pending)
                core.events.note_edit(core)
                ends[index] = core.events.pending[known:]
                for shape_id, shape in zip(new_ids[index], shapes, strict=True):
                    core.make_room(0, len(shape.pieces) - len(rows))
                    core.shape_by_row[rows], core.scale_by_row[rows] = shape, 1.0
                    core.memory.rows("shapes")["is_piece"][rows] = len(shape.pieces) > 1
                    write_shape(core, slot, shape_id, shape, old.material, len(rows))
                    rows = rows[:0]

        shape_ids = tuple(sorted(by_id))
        center, spin = body.center_of_mass, body.angular_velocity
        rebuild(body, edit, shapes=tuple(map(by_id.get, shape_ids)), shape_ids=shape_ids)
        if spin and body.center_of_mass != center:  # what is left goes on moving as it did
            x, y = body.center_of_mass - center
            body.velocity += Vec2(-y, x) * spin
        for index, batches in ends.items():
            for batch in batches:
                _resume_touches(body, batch, old.shape_ids[index], new_ids[index])


def carve(body: Body, cutter: Shape, position: Vec2, angle: float) -> bool:
    from carom.geometry import carving  # which loads shapely

    with body._core.lock:
        region = carving.placed(cutter, body.to_local(position), angle - body.angle)
        cuts = (carving.cut(shape, region) for shape in own_details(body).shapes)
        replacements = {index: cut for index, cut in enumerate(cuts) if cut is not None}
        if replacements:
            replace_shapes(body, replacements)
    return bool(replacements)


def set_filter(body: Body, rules: Filter) -> None:
    core = body._core
    prepare(_KERNELS)
    with core.lock, Uninterrupted():
        old = own_details(body)
        if all(shape.filter == rules for shape in old.shapes):
            return
        shapes = tuple(with_option(shape, "filter", rules) for shape in old.shapes)

        def edit(core: Core, slot: int) -> None:
            core.copy_on_write()
            bits = signed(rules.category), signed(rules.mask), rules.group
            reshaping.set_filter(core.state, slot, *bits)
            core.events.note_edit(core)  # its ends are those of the old shapes
            rows, by_id = (
                core.memory.rows("io.new_shapes"),
                dict(zip(old.shape_ids, shapes, strict=True)),
            )
            ids = core.memory.rows("shapes")["shape_id"][rows].tolist()
            core.shape_by_row[rows], core.scale_by_row[rows] = [by_id[i] for i in ids], 1.0

        rebuild(body, edit, shapes=shapes)
        for thing in core.dependents.get(body, ()):
            thing._follow_filter(rules)
