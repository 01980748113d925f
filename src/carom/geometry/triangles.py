"""Measures of a triangle mesh, given as points and rows of three indices."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]


def doubled_areas(points: Floats, triangles: Indices) -> Floats:
    ab, ac = (points[triangles[:, corner]] - points[triangles[:, 0]] for corner in (1, 2))
    areas: Floats = ab[:, 0] * ac[:, 1] - ab[:, 1] * ac[:, 0]
    return areas


def sides_of(triangles: Indices) -> Indices:
    """Three rows for each triangle, which lies to their left."""
    return triangles[:, (0, 1, 1, 2, 2, 0)].reshape(-1, 2)
