"""Writing bodies and their shapes into the tables."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from carom.engine.contacts.materials import RULE_BITS
from carom.engine.edits import bodies
from carom.engine.state.records import BodyRow
from carom.geometry.material import MIX_RULES, Material
from carom.geometry.shapes import Shape
from carom.host.body_def import KINDS, BodyDef, BodyDetails, Copies, compute_mass, signed
from carom.host.core import Core
from carom.host.interrupts import Uninterrupted

if TYPE_CHECKING:
    from carom.api.body import Body

# A body's row, read as a run of `Core.floats`: its length, and where each field starts.
STRIDE = BodyRow.dtype.itemsize // 8
AT = {name: offset // 8 for name, (offset, _) in BodyRow.layout.items()}
_RULES = {name: rule for rule, name in enumerate((None, *MIX_RULES))}


def write_surface(core: Core, slot: int, shape_id: int, material: Material) -> None:
    speed = -material.surface_speed if core.y_down else material.surface_speed
    friction, rolling = material.friction, material.rolling_resistance
    rules = _RULES[material.friction_mix] + (_RULES[material.restitution_mix] << RULE_BITS)
    bodies.set_surface(
        core.state, slot, shape_id, friction, material.restitution, rolling, speed, rules
    )


def write_shape(
    core: Core, slot: int, shape_id: int, shape: Shape, material: Material, start: int = 0
) -> list[int]:
    """Give a body a shape's pieces from `start` on, and return their rows. There must be room."""
    rules, one_way, is_piece = shape.filter, shape.one_way or (0.0, 0.0), len(shape.pieces) > 1
    category, mask, rows = signed(rules.category), signed(rules.mask), []
    for vertices, radius in shape.pieces[start:]:
        for corner, (x, y) in enumerate(vertices):
            bodies.set_corner(core.state, corner, x, y)
        row = bodies.new_piece(
            core.state,
            slot,
            shape_id,
            is_piece,
            radius,
            category,
            mask,
            rules.group,
            shape.sensor,
            *one_way,
        )
        core.shape_by_row[row], core.scale_by_row[row] = shape, 1.0
        rows.append(row)
    write_surface(core, slot, shape_id, shape.material or material)
    return rows


def write_body(
    core: Core, body: BodyDef, details: BodyDetails, copies: int
) -> tuple[int, list[int]]:
    """Write a checked body, with room for copies of it. Returns its slot and its pieces' rows."""
    mass, limit = compute_mass(details, core.units_per_meter), body["max_speed"]
    (x, y), (velocity_x, velocity_y) = body["position"], body["velocity"]
    count = 0
    for shape in details.shapes:  # quicker than `sum`, for the usual single shape
        count += len(shape.pieces)
    core.make_room(1 + copies, (1 + copies) * count)
    slot = bodies.new_body(
        core.state,
        KINDS[details.kind],
        x,
        y,
        body["angle"],
        velocity_x,
        velocity_y,
        body["angular_velocity"],
        body["linear_damping"],
        body["angular_damping"],
        body["gravity_scale"],
        math.inf if limit is None else limit,
    )
    pieces: list[int] = []
    for shape_id, shape in enumerate(details.shapes, 1):
        pieces += write_shape(core, slot, shape_id, shape, details.material)
    bodies.set_mass(core.state, slot, *mass)
    core.revision += 1
    return slot, pieces


def insert_body(
    core: Core,
    body: BodyDef,
    details: BodyDetails,
    make_handle: Callable[[Core, int, BodyDetails], Body],
) -> Body:
    """Add a checked body, and return its handle."""
    with core.lock:
        try:
            slot, _ = write_body(core, body, details, 0)
            bodies.insert_body(core.state, slot)
            handle = core.handle_by_row[slot] = make_handle(core, slot, details)
            core.handles[handle] = None
        except KeyboardInterrupt:  # holding it off would take a fifth of the whole call
            _remove_unfinished(core)
            raise
    return handle


def _remove_unfinished(core: Core) -> None:
    with Uninterrupted():
        for slot in np.flatnonzero(core.memory.rows("bodies")["kind"]).tolist():
            if core.handle_by_row[slot] not in core.bodies:
                bodies.remove_body(core.state, slot)
                core.handle_by_row[slot] = None


def insert_copies(core: Core, body: BodyDef, copies: Copies) -> NDArray[np.intp]:
    """Add many bodies, with no handles, and return their slots. Hold the lock."""
    memory, edits = core.memory, copies.edits
    original, pieces = write_body(core, body, copies.details, len(edits))
    shapes = core.shape_by_row[pieces[::-1]]
    memory.reserve("broad.proxies", memory.count("shapes") + len(edits) * len(pieces))
    memory.resize("io.body_edits", len(edits)).view(np.uint8)[:] = edits.view(np.uint8)
    bodies.clone_bodies(core.state, original)
    memory.release("io.body_edits")
    new_shapes = memory.rows("io.new_shapes")
    core.shape_by_row[new_shapes] = np.tile(shapes, len(edits))
    core.scale_by_row[new_shapes] = edits["scale"].repeat(len(pieces))
    return memory.rows("io.body_ids").astype(np.intp)


def scaled_details(body: Body) -> BodyDetails:
    """A body's details, with shapes of their true size."""
    core = body._core
    with core.read_lock:
        details = body._live_details
        if not details.unscaled:
            return details
        scale = float(core.scale_by_row[core.rows["first_shape"][body._slot]])
        shapes = details.shapes if scale == 1 else (s.scaled(scale) for s in details.shapes)
        return details._replace(shapes=tuple(shapes), unscaled=False)


def own_details(body: Body) -> BodyDetails:
    """As `scaled_details`, but the body keeps them, so its shapes are the same every time."""
    if body._live_details.unscaled:
        with body._core.read_lock:
            body._details = scaled_details(body)
    return body._details


def rebuild(body: Body, edit: Callable[[Core, int], object] | None = None, **changes: Any) -> None:
    """Change a body's details. `edit` changes the rows to match, once all is known to be valid."""
    core = body._core
    with core.lock, Uninterrupted():
        details = own_details(body)._replace(**changes)
        mass = compute_mass(details, core.units_per_meter)
        if edit:
            edit(core, body._slot)
            core.events.note_edit(core)
        body._details = details
        bodies.set_mass(core.state, body._slot, *mass)
        bodies.insert_body(core.state, body._slot)
        core.events.note_edit(core)
        core.revision += 1
