"""Solid tiles as outlines with no seams."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from carom.formats.tiled import objects
from carom.formats.tiled.collision_properties import CollisionProperties
from carom.formats.tiled.objects import Geometry
from carom.geometry.shapes import Shape
from carom.geometry.vec2 import Vec2

Stamp = tuple[Geometry, NDArray[np.int64]]
"""A geometry within its cell, and the column and row of each cell that holds it."""


def merged(
    members: list[Stamp], cell: Vec2, collision: CollisionProperties, count: Callable[[int], None]
) -> Iterator[Shape]:
    """`count` is told how many corners there are before the work begins, and may refuse."""
    options = {**collision.options, "material": collision.material}
    whole = set(map(tuple, objects.rectangle(*cell).points.tolist()))
    full, stamps = [], []
    for geometry, places in members:
        is_full = len(geometry.points) == 4 and set(map(tuple, geometry.points.tolist())) == whole
        if geometry.kind == "area" and is_full:
            full.append(places)
        else:
            stamps.append((geometry, places))
    starts, lengths = _runs(np.concatenate(full or [np.empty((0, 2), np.int64)]))
    points = 4 * len(starts) + sum(len(f.points) * len(places) for f, places in stamps)
    count(points)
    low, size = starts * cell, np.column_stack([lengths, np.ones_like(lengths)])
    areas, rows = [shapely.box(*low.T, *(low + size * cell).T)], [starts[:, 1]]
    for geometry, places in stamps:
        if geometry.kind == "area":
            areas.append(shapely.polygons(geometry.points + (places * cell)[:, None]))
            rows.append(places[:, 1])
        else:
            for corner in places * cell:
                yield from objects.shapes(geometry.mapped(shift=corner), **options)
    # Each row of one-way tiles is a floor of its own.
    floors: Any = np.concatenate(rows) * collision.one_way
    order = np.argsort(floors, kind="stable")
    breaks = np.flatnonzero(np.diff(floors[order])) + 1
    for floor in np.split(np.concatenate(areas)[order], breaks):
        yield from objects.outlines(floor, **options)


def _runs(places: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The first cell and the length of each unbroken row of cells."""
    places = places[np.lexsort(places.T)]
    follows = np.zeros(len(places), bool)
    follows[1:] = (np.diff(places, axis=0) == (1, 0)).all(axis=1)
    firsts = np.flatnonzero(~follows)
    return places[firsts], np.diff(firsts, append=len(places))
