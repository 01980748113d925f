"""The convex pieces of many shapes, in arrays."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from carom import Polygon, Shape, Vec2
from carom.geometry.shape import outline_of
from carom.view.raster import Floats, Ints

Entry = tuple[int, Shape, tuple[tuple[Vec2, ...], float]]  # owner, shape, (vertices, radius)

_SENSOR_OPACITY = 0.3
_ARC_EDGES = 16  # for a half turn of a rounded polygon's corners
_ROW = np.dtype(
    [("owner", "i8"), ("radius", "f8"), ("count", "i8"), ("partial", "?"), ("sensor", "?")],
    align=True,
)


class Pieces:
    """Pieces of one kind, each with the index of the body that owns it, in order of owner."""

    def __init__(self, rows: NDArray[np.void], local: Floats) -> None:
        self._rows, self._local = rows, local
        self.owners: Ints = rows["owner"].copy()
        self.radii: Floats = rows["radius"].copy()
        self.counts: Ints = rows["count"].copy()
        self.partial: NDArray[np.bool_] = rows["partial"].copy()
        self._sensors = np.flatnonzero(rows["sensor"])
        self._vertex_owners = np.repeat(self.owners, self.counts)
        self._centered = not local.any()

    @classmethod
    def of(cls, entries: list[Entry]) -> Pieces:
        """Read some pieces."""
        rows = [
            (owner, radius, len(vertices), len(shape.pieces) > 1, shape.sensor)
            for owner, shape, (vertices, radius) in entries
        ]
        vertices = chain.from_iterable(piece[0] for _, _, piece in entries)
        local = np.fromiter(chain.from_iterable(vertices), np.float64).reshape(-1, 2)
        return cls(np.array(rows, _ROW), local)

    def merged(self, moves: Ints, others: Pieces) -> Pieces:
        """With other pieces, after body i has become body `moves[i]`, or left if that is -1."""
        rows = np.concatenate([self._rows, others._rows])
        rows["owner"][: len(self)] = moves[self.owners]
        local = np.concatenate([self._local, others._local])
        by_vertex = _present_in_order(np.repeat(rows["owner"], rows["count"]))
        return Pieces(rows.take(_present_in_order(rows["owner"])), local.take(by_vertex, axis=0))

    def __len__(self) -> int:
        return len(self.owners)

    def place(self, positions: Floats, angles: Floats) -> Floats:
        """Every vertex in world coordinates, given the poses of all bodies."""
        placed = positions.take(self._vertex_owners, axis=0)
        if not self._centered:
            turns = angles[self._vertex_owners]
            (x, y), cos, sin = self._local.T, np.cos(turns), np.sin(turns)
            placed[:, 0] += x * cos - y * sin
            placed[:, 1] += x * sin + y * cos
        return placed

    def pick(self, colors: Ints) -> Ints:
        """Each piece's colour, given those of all bodies. Sensors are see-through."""
        picked = colors.take(self.owners, axis=0)
        picked[self._sensors, 3] = picked[self._sensors, 3] * _SENSOR_OPACITY
        return picked


def _present_in_order(owners: Ints) -> Ints:
    return np.argsort(owners, kind="stable")[np.count_nonzero(owners < 0) :]


def _rings_of(polygon: Polygon) -> Iterable[tuple[Vec2, ...]]:
    if not polygon.radius:
        return polygon.vertices, *polygon.holes
    from carom.geometry import areas  # which loads shapely

    return areas.rings_of(areas.area_of(polygon))


def sort_pieces(bodies: Iterable[tuple[int, Iterable[Shape]]]) -> tuple[Pieces, ...]:
    """The circles, capsules, convex polygons and edges of concave ones, of numbered bodies."""
    kinds: tuple[list[Entry], ...] = ([], [], [])  # by vertices: one, two, more
    rims: list[Entry] = []
    for owner, shapes in bodies:
        for shape in shapes:
            for piece in shape.pieces:
                if piece.radius and len(piece.vertices) > 2:
                    kinds[2].append((owner, shape, (tuple(outline_of(piece, _ARC_EDGES)), 0.0)))
                else:
                    kinds[min(len(piece.vertices), 3) - 1].append((owner, shape, piece))
            if len(shape.pieces) > 1 and isinstance(shape, Polygon):
                for ring in _rings_of(shape):
                    rims.extend((owner, shape, (e, 0.0)) for e in pairwise((*ring, ring[0])))
    return tuple(map(Pieces.of, (*kinds, rims)))


def box_around(shapes: Iterable[Shape]) -> tuple[float, float, float, float]:
    """The middle x and y, width and height of the box that holds some shapes."""
    discs = [(*v, r) for shape in shapes for vertices, r in shape.pieces for v in vertices]
    left, right = min(x - r for x, _, r in discs), max(x + r for x, _, r in discs)
    low, high = min(y - r for _, y, r in discs), max(y + r for _, y, r in discs)
    return (left + right) / 2, (low + high) / 2, right - left, high - low
