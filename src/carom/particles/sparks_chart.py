"""A coarse map of where shapes are, which spares most sparks a search of the grid."""

import math

from carom.geometry.convex import covers
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp, highest, length, lowest
from carom.state.sparks import Sparks
from carom.state.world import State

CELLS = 64
"""Along each side, so that a row of cells is the bits of one word."""
SAMPLES = 256
"""The map spans this many of the sparks. Its outermost cells stand for all that lies beyond."""


@inline
def _cell(sparks: Sparks, point: Vec) -> tuple[int, int]:
    offset, last = point - sparks.chart_low, CELLS - 1.0
    x = clamp(offset.x * sparks.chart_scale.x, 0.0, last)
    return int(x), int(clamp(offset.y * sparks.chart_scale.y, 0.0, last))


@inline
def _columns(first: int, last: int) -> int:
    """A word with the bits from `first` to `last` set, both included."""
    return (-1 << first) & ~(-2 << last)


@inline
def may_hit(sparks: Sparks, start: Vec, end: Vec) -> bool:
    """False only if no shape came near the line between two points in this step."""
    if len(sparks.chart) == 0:
        return True
    left, bottom = _cell(sparks, lowest(start, end))
    right, top = _cell(sparks, highest(start, end))
    marks = sparks.chart[bottom] | sparks.chart[top]
    for row in range(bottom + 1, top):
        marks |= sparks.chart[row]
    return marks & _columns(left, right) != 0


@kernel
def _mark(world: State, index: int) -> None:
    sparks, shape, proxy = world.sparks, world.shapes[index], world.proxies[index]
    body, size = world.bodies[shape.body], Vec(1 / sparks.chart_scale.x, 1 / sparks.chart_scale.y)
    left, bottom = _cell(sparks, proxy.low)
    right, top = _cell(sparks, proxy.high)
    moved = length(body.pose.center - body.last_center)
    # Just over half a cell's diagonal, and as far as any of the shape went in this step.
    margin = 0.51 * length(size) + moved + abs(body.angle - body.last_angle) * body.reach
    slim = min(right - left, top - bottom) < 3  # then its box is as good as its outline
    for row in range(bottom, top + 1):
        if slim:
            sparks.chart[row] |= _columns(left, right)
            continue
        for column in range(left, right + 1):
            middle = sparks.chart_low + Vec((column + 0.5) * size.x, (row + 0.5) * size.y)
            rim = min(row, column) == 0 or max(row, column) == CELLS - 1
            arm = middle - body.pose.center
            if rim or covers(world.vertices, shape.convex, body.pose, arm, margin):
                sparks.chart[row] |= 1 << column


@kernel
def draw_chart(world: State) -> None:
    """Map the shapes, if there are enough bouncing sparks to repay that."""
    sparks, count = world.sparks, 0
    sparks.chart.resize(0)
    for source in sparks.sources:
        count += source.alive if source.bounces else 0
    if count < max(SAMPLES, len(world.shapes)):
        return
    low, high = Vec(math.inf, math.inf), Vec(-math.inf, -math.inf)
    for index in range(0, len(sparks.rows), count // SAMPLES):
        spark = sparks.rows[index]
        if sparks.sources[spark.source].bounces:
            low, high = lowest(low, spark.position), highest(high, spark.position)
    if not length(high - low) < math.inf:
        return
    border = (high - low) * 0.1 + Vec(world.unit, world.unit)
    size = high - low + border * 2.0
    sparks.chart_low, sparks.chart_scale = low - border, Vec(CELLS / size.x, CELLS / size.y)
    for _ in range(CELLS):
        sparks.chart.append(0)
    for index in range(len(world.proxies)):
        if world.proxies[index].placed and not world.shapes[index].sensor:
            _mark(world, index)
