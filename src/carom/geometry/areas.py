"""The area that a shape covers, as shapely sees it."""

from collections.abc import Iterable
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import shapely

from carom.geometry.rings import Ring
from carom.geometry.shape import Shape
from carom.geometry.triangles import Floats
from carom.geometry.vec2 import Vec2

QUARTER_EDGES = 8
"""For a quarter turn of a round side, which then lies within 0.5% of its radius of the curve."""

_vec2 = partial(tuple.__new__, Vec2)


def array_of(points: Iterable[Vec2]) -> Floats:
    return np.fromiter(chain.from_iterable(points), float).reshape(-1, 2)


def _core_of(shape: Shape) -> Any:
    """What a shape is before it is grown by its radius: a point, a line or an area."""
    if len(shape.pieces) == 1:
        return shapely.convex_hull(shapely.multipoints(shape.pieces[0].vertices))
    polygon: Any = shape
    holes = [shapely.linearrings(array_of(hole)) for hole in polygon.holes]
    core = shapely.polygons(array_of(polygon.vertices), holes or None)
    return (
        core
        if core.is_valid
        else shapely.make_valid(core, method="structure", keep_collapsed=False)
    )


def area_of(shape: Shape, quarter_edges: int = QUARTER_EDGES) -> Any:
    """Of a shape that has one."""
    core, radius = _core_of(shape), shape.pieces[0].radius
    return core.buffer(radius, quad_segs=quarter_edges) if radius else core


def points_of(geometry: Any) -> Ring:
    return tuple(map(_vec2, zip(*shapely.get_coordinates(geometry).T.tolist(), strict=True)))


def rings_of(area: Any) -> list[Ring]:
    """Each outline, followed by its holes."""
    return [points_of(ring)[:-1] for ring in shapely.get_rings(shapely.get_parts(area))]
