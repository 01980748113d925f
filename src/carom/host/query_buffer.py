"""A thread-local buffer for a query's arguments and results."""

from __future__ import annotations

import math
import threading
from collections.abc import Sequence
from typing import Any

from carom.engine.geometry.compound import place
from carom.engine.queries.context import QueryContext
from carom.geometry.material import Filter
from carom.geometry.shapes import Shape
from carom.geometry.vec2 import Vec2
from carom.host.body_def import signed
from carom.native.memory import Memory


def _outward_normal(start: Vec2, end: Vec2) -> tuple[float, float]:
    span = math.dist(start, end) or 1.0
    return (end.y - start.y) / span, (start.x - end.x) / span


class QueryBuffer(threading.local):
    """It remembers what it holds, as a game asks much the same thing again and again."""

    def __init__(self) -> None:
        self.memory = Memory(QueryContext)
        self.context = self.memory.handle
        self._filter: tuple[Any, ...] = ()
        self.is_unfiltered = False  # whether it is set as a query with no keywords sets it
        self._shapes: dict[str, Shape] = {}

    def address(self, field: str) -> Any:
        """What a kernel takes for a record within the context."""
        start: Any = self.context
        return start + QueryContext.layout[field][0]

    def set_filter(self, filter: Filter | None, ignored: Sequence[int], sensors: bool) -> None:
        """Say which shapes a query may see. `ignored` holds bodies' rows, in ascending order."""
        if (filter, ignored, sensors) == self._filter:
            return
        self._filter, self.is_unfiltered, fields = (), False, self.memory.fields
        fields["filtered"], fields["sensors"] = filter is not None, sensors
        if filter is not None:
            row = fields["filter"]
            row["category"], row["mask"] = signed(filter.category), signed(filter.mask)
            row["group"] = filter.group
        self.memory.resize("ignored", len(ignored))[:] = ignored
        self._filter = (filter, ignored, sensors)
        self.is_unfiltered = filter is None and not ignored and not sensors

    def pose(self, field: str, shape: Shape, position: Vec2, angle: float) -> Any:
        """Lay a shape out as one of the context's compounds, and return that compound's address."""
        if self._shapes.pop(field, None) is not shape:
            vertices: list[tuple[Vec2, tuple[float, float]]] = []
            pieces = []
            for corners, radius in shape.pieces:
                pieces.append((len(vertices), len(vertices) + len(corners), radius))
                edges = zip(corners, (*corners[1:], corners[0]), strict=True)
                vertices += [(start, _outward_normal(start, end)) for start, end in edges]
            self.memory.resize(f"{field}.vertices", len(vertices))[:] = vertices
            self.memory.resize(f"{field}.pieces", len(pieces))[:] = pieces
        self._shapes[field] = shape
        compound = self.address(field)
        place(compound, *position, angle)
        return compound


buffer = QueryBuffer()
