"""Shapes as the regions of fields."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from carom import checks
from carom.geometry.shape import outline_of
from carom.geometry.shapes import Shape
from carom.host.core import Core

ARC_EDGES = 128
"""In half a turn. A pool's round side is then within 0.005% of its radius of the true curve."""


def region(name: str, value: object) -> Shape:
    shape = checks.instance(name, value, Shape)
    if not shape.area:
        raise ValueError(f"{name} must have an area, and {checks.shown(shape)} has none")
    return shape


def optional_region(name: str, value: object) -> Shape | None:
    return None if value is None else region(name, value)


def add_rows(core: Core, table: str, count: int) -> NDArray[Any]:
    """Append zeroed rows to a table, and return them."""
    start = core.memory.count(table)
    return core.memory.resize(table, start + count)[start:]


def _add_convex(core: Core, points: NDArray[np.float64], radius: float) -> tuple[int, int, float]:
    start = core.memory.count("fields.vertices")
    rows = add_rows(core, "fields.vertices", len(points))
    edges = np.roll(points, -1, axis=0) - points
    lengths = np.maximum(np.hypot(*edges.T), 1e-300)
    rows["point"], rows["normal"] = points, edges[:, ::-1] * (1, -1) / lengths[:, None]
    return start, start + len(points), radius


def write_region(core: Core, row: Any, shape: Shape | None) -> None:
    """Append the pieces of a region, and point a field's row at them."""
    if shape is None:
        return
    row["first_piece"] = core.memory.count("fields.region_pieces")
    rows = add_rows(core, "fields.region_pieces", len(shape.pieces))
    row["last_piece"] = core.memory.count("fields.region_pieces")
    for piece_row, piece in zip(rows, shape.pieces, strict=True):
        points = np.array(piece.vertices)
        piece_row["convex"] = convex = _add_convex(core, points, piece.radius)
        piece_row["polygon"] = (
            _add_convex(core, np.array(outline_of(piece, ARC_EDGES)), 0.0)
            if piece.radius
            else convex
        )
        piece_row["low"] = points.min(axis=0) - piece.radius
        piece_row["high"] = points.max(axis=0) + piece.radius
    row["low"], row["high"] = rows["low"].min(axis=0), rows["high"].max(axis=0)
