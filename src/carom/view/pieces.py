"""The convex pieces of many shapes, in arrays."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain, pairwise

import numpy as np

from carom import Polygon, Shape, Vec2
from carom.view.raster import Floats, Ints

Entry = tuple[int, Shape, tuple[tuple[Vec2, ...], float]]  # owner, shape, (vertices, radius)

_SENSOR_OPACITY = 0.3


class Pieces:
    """Pieces of one kind, each with the index of the body that owns it."""

    def __init__(self, entries: list[Entry]) -> None:
        self.owners = np.array([owner for owner, _, _ in entries], np.int64)
        self.radii = np.array([piece[1] for _, _, piece in entries], np.float64)
        self.counts = np.array([len(piece[0]) for _, _, piece in entries], np.int64)
        self.partial = np.array([len(shape.pieces) > 1 for _, shape, _ in entries], bool)
        self._sensors = np.flatnonzero([shape.sensor for _, shape, _ in entries])
        vertices = chain.from_iterable(piece[0] for _, _, piece in entries)
        self._local = np.fromiter(chain.from_iterable(vertices), np.float64).reshape(-1, 2)
        self._vertex_owners = np.repeat(self.owners, self.counts)
        self._centered = not self._local.any()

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


def sort_pieces(bodies: Iterable[Iterable[Shape]]) -> tuple[Pieces, ...]:
    """The circles, capsules and convex polygons of some bodies, and the edges of concave ones."""
    kinds: tuple[list[Entry], ...] = ([], [], [], [])
    for owner, shapes in enumerate(bodies):
        for shape in shapes:
            for piece in shape.pieces:
                kinds[min(len(piece.vertices), 3) - 1].append((owner, shape, piece))
            if len(shape.pieces) > 1 and isinstance(shape, Polygon):
                for ring in (shape.vertices, *shape.holes):
                    kinds[3].extend((owner, shape, (e, 0.0)) for e in pairwise((*ring, ring[0])))
    return tuple(map(Pieces, kinds))


def box_around(shapes: Iterable[Shape]) -> tuple[float, float, float, float]:
    """The middle x and y, width and height of the box that holds some shapes."""
    discs = [(*v, r) for shape in shapes for vertices, r in shape.pieces for v in vertices]
    left, right = min(x - r for x, _, r in discs), max(x + r for x, _, r in discs)
    low, high = min(y - r for _, y, r in discs), max(y + r for _, y, r in discs)
    return (left + right) / 2, (low + high) / 2, right - left, high - low
