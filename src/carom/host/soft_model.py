"""A soft body's particles and what joins them, as plain arrays."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from carom.geometry.shapes import Polygon, Shape
from carom.geometry.triangles import Floats, Indices, doubled_areas, sides_of
from carom.geometry.vec2 import Vec2

MAX_PARTICLES = 50_000
DASHPOT = 1 / math.sqrt(3)
"""The width ratio of jelly's links, at which a lattice of them is as viscous as the material."""


class Model(NamedTuple):
    positions: Floats
    velocities: Floats
    rest: Floats  # where each particle is in the unstrained body
    areas: Floats  # that each stands for
    rest_area_scales: Floats  # the share of that area which a crush has left it
    links: Indices
    width_ratios: Floats  # the width that each link stands for, over its length
    intact: NDArray[np.bool_]  # false for a torn link
    triangles: Indices


def _new(positions: Floats, rest: Floats, areas: Floats, links: Any, width_ratios: Any) -> Model:
    count, none = len(links), np.empty((0, 3), np.int64)
    width_ratios, still = np.full(count, width_ratios), np.zeros_like(rest)
    intact = np.ones(count, bool)
    return Model(
        positions, still, rest, areas, np.ones(len(rest)), links, width_ratios, intact, none
    )


def lengths_of(points: Floats, links: Indices) -> Floats:
    lengths: Floats = np.hypot(*(points[links[:, 1]] - points[links[:, 0]]).T)
    return lengths


def _keys(sides: Indices) -> Indices:
    """A number for each side, the same whichever way it runs."""
    keys: Indices = np.sort(sides, axis=1) @ (MAX_PARTICLES, 1)
    return keys


def boundary_of(triangles: Indices) -> Indices:
    """The sides that no two triangles share."""
    sides = sides_of(triangles)
    _, which, uses = np.unique(_keys(sides), return_inverse=True, return_counts=True)
    boundary: Indices = sides[uses[which] == 1]
    return boundary


def ring_area(points: Floats) -> float:
    x, y = (points - points[0]).T
    return float(x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


def _refuse_if_many(count: float, spacing: float) -> None:
    if count > MAX_PARTICLES:
        raise ValueError(
            f"spacing {spacing:g} would make about {count:.3g} particles, "
            f"and a soft body may have {MAX_PARTICLES:,}"
        )


def _perimeter(shape: Shape) -> float:
    corners, radius = shape.pieces[0]
    rings = [shape.vertices, *shape.holes] if isinstance(shape, Polygon) else [corners]
    around = sum(math.dist(ring[i - 1], ring[i]) for ring in rings for i in range(len(ring)))
    return around + math.tau * radius


def jelly(shape: Shape, position: Vec2, spacing: float) -> Model:
    # Rows of equilateral triangles are 0.866 spacings apart, and the outline adds half a row.
    _refuse_if_many((shape.area / spacing / 0.866 + _perimeter(shape) / 2) / spacing, spacing)
    from carom.geometry import meshing  # which loads shapely

    scale = min(spacing, _perimeter(shape))
    points, triangles = meshing.fill(meshing.outlines(shape, scale))
    rest = points * scale + shape.centroid
    shares = doubled_areas(rest, triangles) / 6  # a third of each triangle, for each corner
    if not (len(shares) and shares.min() > 0 and shares.sum() > 0.3 * shape.area):
        raise ValueError(f"shape is too thin to fill at a spacing of {spacing:g}")
    _refuse_if_many(len(rest), spacing)
    areas = np.bincount(triangles.ravel(), shares.repeat(3)).astype(np.float64)
    sides = sides_of(triangles)
    # Asked for values alone, `np.unique` would first import `numpy.ma`, which takes half a frame.
    links = np.sort(sides[np.unique(_keys(sides), return_index=True)[1]], axis=1)
    return _new(rest + position, rest, areas, links, DASHPOT)._replace(triangles=triangles)


def balloon(shape: Shape, position: Vec2, spacing: float) -> Model:
    """A skin that carries all the mass, and is as stiff as a strip as wide as the radius."""
    _refuse_if_many(_perimeter(shape) / spacing, spacing)
    from carom.geometry import meshing

    scale = min(spacing, _perimeter(shape) / meshing.MIN_CIRCLE_POINTS)
    ring, *others = meshing.outlines(shape, scale)
    if others:
        raise ValueError("a shape under pressure must have one outline and no holes")
    rest, order = ring * scale + shape.centroid, np.arange(len(ring))
    _refuse_if_many(len(rest), spacing)
    links = np.column_stack([order, np.roll(order, -1)])
    lengths, area = lengths_of(rest, links), ring_area(rest)
    areas = (lengths + np.roll(lengths, 1)) * (area / 2 / lengths.sum())
    return _new(rest + position, rest, areas, links, math.sqrt(area / math.pi) / lengths)


def rope(start: Vec2, end: Vec2, length: float, segments: int, width: float, down: Vec2) -> Model:
    """A slack rope starts as the arc that bulges towards `down`."""
    line, piece, order = end - start, length / segments, np.arange(segments + 1)
    low, high = 0.0, math.tau / segments  # the turn at each joint, by bisection
    for _ in range(60 if line.length < length * (1 - 1e-12) else 0):
        turn = (low + high) / 2
        too_long = piece * math.sin(segments * turn / 2) / math.sin(turn / 2) > line.length
        low, high = (turn, high) if too_long else (low, turn)
    turn = low if (line if line.length else Vec2(1, 0)).cross(down) <= 0 else -low
    angles = line.angle + turn * (order[:-1] - (segments - 1) / 2)
    steps = piece * np.column_stack([np.cos(angles), np.sin(angles)])
    positions = np.concatenate([[start], start + np.cumsum(steps, axis=0)[:-1], [end]])
    areas = np.where(order % segments, piece * width, piece * width / 2)
    rest = np.column_stack([order * piece, np.zeros(len(order))])
    return _new(positions, rest, areas, np.column_stack([order[:-1], order[1:]]), width / piece)


def cloth_size(corner: Vec2, opposite: Vec2, spacing: float) -> tuple[int, int]:
    """Its rows and columns of particles."""
    width, height = (max(round(abs(side) / spacing), 1) + 1 for side in opposite - corner)
    return height, width


def cloth(corner: Vec2, opposite: Vec2, spacing: float) -> Model:
    """Rows of particles along x, the first of which starts at `corner`."""
    rows, columns = cloth_size(corner, opposite, spacing)
    _refuse_if_many(rows * columns, spacing)
    lines = np.linspace(corner.x, opposite.x, columns), np.linspace(corner.y, opposite.y, rows)
    positions = np.stack(np.meshgrid(*lines), axis=-1).reshape(-1, 2)
    grid, rest = np.arange(rows * columns).reshape(rows, columns), positions - corner
    widths, heights = (np.full(len(x), abs(x[-1] - x[0]) / (len(x) - 1)) for x in lines)
    widths[[0, -1]] /= 2
    heights[[0, -1]] /= 2
    weft = np.column_stack([grid[:, :-1].ravel(), grid[:, 1:].ravel()])
    warp = np.column_stack([grid[:-1].ravel(), grid[1:].ravel()])
    links = np.concatenate([weft, warp])
    strips = np.concatenate([heights.repeat(columns - 1), np.tile(widths, rows - 1)])
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    triangles = np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
    if doubled_areas(rest, triangles[:1])[0] < 0:
        triangles = triangles[:, ::-1].copy()
    areas, width_ratios = np.outer(heights, widths).ravel(), strips / lengths_of(rest, links)
    return _new(positions, rest, areas, links, width_ratios)._replace(triangles=triangles)
