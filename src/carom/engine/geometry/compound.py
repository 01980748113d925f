"""Whole shapes that belong to no body, and how deeply two of them overlap."""

import math

from carom.engine.geometry.convex import Convex, Pose, Vertex, bounds
from carom.engine.geometry.depenetration import Depenetration, depenetrate, is_free
from carom.engine.geometry.minkowski import minkowski_difference
from carom.engine.geometry.raycast import is_line, signed_distance
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import length, vmax, vmin
from carom.native.record import Record
from carom.native.table import Table

ROUNDING = 2e-15
"""Of a coordinate, the share that may be noise."""
MOST_WIDENINGS = 200


class Compound(Record):
    pose: Pose
    vertices: Table[Vertex]
    pieces: Table[Convex]
    low: Vec  # the corners of its box, from the pose's centre
    high: Vec


@inline
def noise_at(point: Vec) -> float:
    return ROUNDING * abs(point.x) + ROUNDING * abs(point.y)


@kernel
def place(compound: Compound, x: float, y: float, angle: float) -> None:
    compound.pose.center, compound.pose.rotation = (
        Vec(0.0, 0.0),
        Vec(math.cos(angle), math.sin(angle)),
    )
    compound.low, compound.high = Vec(math.inf, math.inf), Vec(-math.inf, -math.inf)
    for piece in compound.pieces:
        low, high = bounds(compound.vertices, piece, compound.pose)
        compound.low, compound.high = vmin(compound.low, low), vmax(compound.high, high)
    compound.pose.center = Vec(x, y)


@kernel
def _gather(problem: Depenetration, a: Compound, b: Compound, reach: float) -> None:
    """Fill a thicket with the moves of b, up to `reach` long, at which it overlaps a."""
    problem.vertices.resize(0)
    problem.shapes.resize(0)
    for host in a.pieces:
        host_low, host_high = bounds(a.vertices, host, a.pose)
        for mover in b.pieces:
            low, high = bounds(b.vertices, mover, b.pose)
            gap = vmax(low - host_high, host_low - high)
            if max(gap.x, gap.y) <= reach:
                out = problem.shapes.add()
                minkowski_difference(
                    problem.vertices, out, a.vertices, host, a.pose, b.vertices, mover, b.pose
                )


@kernel
def penetration(problem: Depenetration, a: Compound, b: Compound) -> tuple[float, float, float]:
    """The length and direction of the shortest move that takes b out of a; zero if it is out."""
    size = min(length(a.high - a.low), length(b.high - b.low))
    tolerance = 1e-9 * size + noise_at(a.pose.center) + noise_at(a.high - a.low + b.high - b.low)
    depth, normal = 0.0, Vec(0.0, 0.0)
    _gather(problem, a, b, tolerance)
    for shape in problem.shapes:
        gap, outwards = signed_distance(problem.vertices, shape, Vec(0.0, 0.0))
        if -gap > max(depth, tolerance):
            depth, normal = -gap, outwards
    problem.tolerance, problem.wiry = tolerance, is_line(a.pieces[0]) or is_line(b.pieces[0])
    if len(a.pieces) + len(b.pieces) > 2 and not is_free(problem, Vec(0.0, 0.0)):
        reach = max(depth, 0.01 * size)
        for _ in range(MOST_WIDENINGS):
            reach *= 1.5
            _gather(problem, a, b, reach)
            if depenetrate(problem, reach):
                depth, normal = problem.distance, problem.way / problem.distance
                break
    return depth, normal.x, normal.y
