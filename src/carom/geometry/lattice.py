"""Evenly spaced points in a shape, and which of many points a shape holds."""

import numpy as np
from numpy.typing import NDArray

from carom.geometry.shape import Piece, Shape

Floats = NDArray[np.float64]


def corners(shape: Shape) -> tuple[Floats, Floats]:
    """The low and high corners of the box around a shape."""
    low = [np.min(piece.vertices, axis=0) - piece.radius for piece in shape.pieces]
    high = [np.max(piece.vertices, axis=0) + piece.radius for piece in shape.pieces]
    return np.min(low, axis=0), np.max(high, axis=0)


def _chords(piece: Piece, heights: Floats) -> tuple[Floats, Floats]:
    """The least and greatest x of a piece at each height; inf and -inf where it has none."""
    left, right = np.full(len(heights), np.inf), np.full(len(heights), -np.inf)

    def widen(where: NDArray[np.bool_], least: Floats, most: Floats) -> None:
        np.minimum(left, least, out=left, where=where)
        np.maximum(right, most, out=right, where=where)

    vertices = np.array(piece.vertices)
    for start, end in zip(vertices, np.roll(vertices, -1, axis=0), strict=True):
        if piece.radius:
            square = piece.radius**2 - (heights - start[1]) ** 2
            half = np.sqrt(np.abs(square))
            widen(square >= 0, start[0] - half, start[0] + half)
        dx, dy = end - start
        if dy:
            x, y = start + np.array([dy, -dx]) * (piece.radius / np.hypot(dx, dy))
            along = (heights - y) / dy
            widen((along >= 0) & (along <= 1), x + along * dx, x + along * dx)
    return left, right


def holds(shape: Shape, points: Floats) -> NDArray[np.bool_]:
    """Which of the points are in a shape."""
    inside = np.zeros(len(points), bool)
    for piece in shape.pieces:
        left, right = _chords(piece, points[:, 1])
        inside |= (left <= points[:, 0]) & (points[:, 0] <= right)
    return inside


def lattice(shape: Shape, spacing: float, y_down: bool) -> Floats:
    """Points in a shape, one to each `spacing` squared, in rows from the bottom up.

    A wide lattice is stretched a little to fit from side to side, so that it fills a tank evenly.
    """
    low, high = corners(shape)
    (width, height), middle = high - low, (low + high) / 2
    columns = max(round(width / spacing), 1)
    across = width / columns if columns >= 8 else spacing
    rise = spacing**2 / across
    levels = (np.arange(max(round(height / rise), 1)) + 0.5) * min(rise, height)
    heights = high[1] - levels if y_down else low[1] + levels
    first = middle[0] - across * (columns - 1) / 2

    sites = []
    for piece in shape.pieces:
        left, right = _chords(piece, heights)
        rows = np.flatnonzero(left <= right)
        # A site on the seam of two pieces must not slip between them.
        starts = np.maximum(np.ceil((left[rows] - first) / across - 1e-9), 0).astype(int)
        stops = np.minimum(np.floor((right[rows] - first) / across + 1e-9) + 1, columns)
        counts = np.maximum(stops.astype(int) - starts, 0)
        firsts = rows * columns + starts - (np.cumsum(counts) - counts)
        sites.append(np.repeat(firsts, counts) + np.arange(counts.sum()))
    # Not `np.unique`, whose first use imports `numpy.ma`: a game would drop a frame.
    ordered = np.sort(np.concatenate(sites))
    row, column = np.divmod(ordered[np.diff(ordered, prepend=-1) > 0], columns)
    return np.column_stack([first + across * column, heights[row]])
