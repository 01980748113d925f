"""Whole shapes that belong to no body, and how deeply two of them overlap."""

import math

from carom.engine.geometry.convex import Convex, Pose, Vertex, bounds
from carom.engine.geometry.depenetration import Depenetration, check_free, depenetrate
from carom.engine.geometry.minkowski import minkowski_difference
from carom.engine.geometry.raycast import is_line, signed_distance
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import length, vmax, vmin
from carom.native.record import Record
from carom.native.table import Table

ROUNDING = 2e-15
"""Of a coordinate, the share that may be noise."""
MAX_WIDENINGS = 200
"""Of the search for a way out. Each widens it by half, so these cover any range of sizes."""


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
    compound.pose.center = Vec(0.0, 0.0)
    compound.pose.rotation = Vec(math.cos(angle), math.sin(angle))
    compound.low, compound.high = Vec(math.inf, math.inf), Vec(-math.inf, -math.inf)
    for piece in compound.pieces:
        low, high = bounds(compound.vertices, piece, compound.pose)
        compound.low, compound.high = vmin(compound.low, low), vmax(compound.high, high)
    compound.pose.center = Vec(x, y)


@kernel
def _gather(problem: Depenetration, a: Compound, b: Compound, reach: float) -> None:
    """Fill `problem` with the Minkowski differences of the pieces that are within `reach`."""
    problem.vertices.resize(0)
    problem.shapes.resize(0)
    for fixed in a.pieces:
        fixed_low, fixed_high = bounds(a.vertices, fixed, a.pose)
        for moving in b.pieces:
            low, high = bounds(b.vertices, moving, b.pose)
            gap = vmax(low - fixed_high, fixed_low - high)
            if max(gap.x, gap.y) <= reach:
                out = problem.shapes.add()
                minkowski_difference(
                    problem.vertices, out, a.vertices, fixed, a.pose, b.vertices, moving, b.pose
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
    problem.tolerance, problem.has_line = tolerance, is_line(a.pieces[0]) or is_line(b.pieces[0])
    if len(a.pieces) + len(b.pieces) > 2 and not check_free(problem, Vec(0.0, 0.0)):
        reach = max(depth, 0.01 * size)
        for _ in range(MAX_WIDENINGS):
            reach *= 1.5
            _gather(problem, a, b, reach)
            if depenetrate(problem, reach):
                depth, normal = problem.distance, problem.translation / problem.distance
                break
    return depth, normal.x, normal.y
