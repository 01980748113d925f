"""Whole shapes that belong to no body, and how deeply two of them overlap."""

import math

from carom.geometry.cast import clearance, is_line
from carom.geometry.convex import Convex, Pose, Vertex, bounds
from carom.geometry.escape import Thicket, escape, is_free
from carom.geometry.minkowski import subtract
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import highest, length, lowest
from carom.native.record import Record
from carom.native.table import Table

ROUNDING = 2e-15
"""Of a coordinate, the share that may be noise."""
MOST_WIDENINGS = 200


class Figure(Record):
    pose: Pose
    vertices: Table[Vertex]
    pieces: Table[Convex]
    low: Vec  # the corners of its box, from the pose's centre
    high: Vec


@inline
def noise_at(point: Vec) -> float:
    return ROUNDING * abs(point.x) + ROUNDING * abs(point.y)


@kernel
def place(figure: Figure, x: float, y: float, angle: float) -> None:
    figure.pose.center, figure.pose.rotation = Vec(0.0, 0.0), Vec(math.cos(angle), math.sin(angle))
    figure.low, figure.high = Vec(math.inf, math.inf), Vec(-math.inf, -math.inf)
    for piece in figure.pieces:
        low, high = bounds(figure.vertices, piece, figure.pose)
        figure.low, figure.high = lowest(figure.low, low), highest(figure.high, high)
    figure.pose.center = Vec(x, y)


@kernel
def _gather(thicket: Thicket, a: Figure, b: Figure, reach: float) -> None:
    """Fill a thicket with the moves of b, up to `reach` long, at which it overlaps a."""
    thicket.vertices.resize(0)
    thicket.shapes.resize(0)
    for host in a.pieces:
        host_low, host_high = bounds(a.vertices, host, a.pose)
        for mover in b.pieces:
            low, high = bounds(b.vertices, mover, b.pose)
            gap = highest(low - host_high, host_low - high)
            if max(gap.x, gap.y) <= reach:
                out = thicket.shapes.add()
                subtract(thicket.vertices, out, a.vertices, host, a.pose, b.vertices, mover, b.pose)


@kernel
def separate(thicket: Thicket, a: Figure, b: Figure) -> tuple[float, float, float]:
    """The length and direction of the shortest move that takes b out of a; zero if it is out."""
    size = min(length(a.high - a.low), length(b.high - b.low))
    tolerance = 1e-9 * size + noise_at(a.pose.center) + noise_at(a.high - a.low + b.high - b.low)
    depth, normal = 0.0, Vec(0.0, 0.0)
    _gather(thicket, a, b, tolerance)
    for shape in thicket.shapes:
        gap, outwards = clearance(thicket.vertices, shape, Vec(0.0, 0.0))
        if -gap > max(depth, tolerance):
            depth, normal = -gap, outwards
    thicket.tolerance, thicket.wiry = tolerance, is_line(a.pieces[0]) or is_line(b.pieces[0])
    if len(a.pieces) + len(b.pieces) > 2 and not is_free(thicket, Vec(0.0, 0.0)):
        reach = max(depth, 0.01 * size)
        for _ in range(MOST_WIDENINGS):
            reach *= 1.5
            _gather(thicket, a, b, reach)
            if escape(thicket, reach):
                depth, normal = thicket.distance, thicket.way / thicket.distance
                break
    return depth, normal.x, normal.y
