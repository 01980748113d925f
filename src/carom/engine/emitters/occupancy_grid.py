"""A coarse bitmap of where shapes are, which spares most particles a broad-phase query."""

import math

from carom.engine.geometry.convex import contains_point
from carom.engine.state.emitters import Emitters
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp, length, vmax, vmin

CELLS = 64
"""Along each side, so that a row of cells is the bits of one word."""
SAMPLES = 256
"""The bitmap spans a sample of this many particles. Its border cells stand for all beyond."""


@inline
def _cell(emitters: Emitters, point: Vec) -> tuple[int, int]:
    offset, last = point - emitters.occupancy_low, CELLS - 1.0
    x = clamp(offset.x * emitters.occupancy_scale.x, 0.0, last)
    return int(x), int(clamp(offset.y * emitters.occupancy_scale.y, 0.0, last))


@inline
def _columns(first: int, last: int) -> int:
    """A word with the bits from `first` to `last` set, both included."""
    return (-1 << first) & ~(-2 << last)


@inline
def may_hit(emitters: Emitters, start: Vec, end: Vec) -> bool:
    """False only if no shape came near the line between two points in this step."""
    if len(emitters.occupancy) == 0:
        return True
    left, bottom = _cell(emitters, vmin(start, end))
    right, top = _cell(emitters, vmax(start, end))
    marks = emitters.occupancy[bottom] | emitters.occupancy[top]
    for row in range(bottom + 1, top):
        marks |= emitters.occupancy[row]
    return marks & _columns(left, right) != 0


@kernel
def _mark(world: State, index: int) -> None:
    emitters, shape, proxy = world.emitters, world.shapes[index], world.broad.proxies[index]
    body = world.bodies[shape.body]
    size = Vec(1 / emitters.occupancy_scale.x, 1 / emitters.occupancy_scale.y)
    left, bottom = _cell(emitters, proxy.low)
    right, top = _cell(emitters, proxy.high)
    moved = length(body.pose.center - body.last_center)
    # Just over half a cell's diagonal, and as far as any of the shape went in this step.
    margin = 0.51 * length(size) + moved + abs(body.angle - body.last_angle) * body.max_extent
    slim = min(right - left, top - bottom) < 3  # then its box is as good as its outline
    for row in range(bottom, top + 1):
        if slim:
            emitters.occupancy[row] |= _columns(left, right)
            continue
        for column in range(left, right + 1):
            middle = emitters.occupancy_low + Vec((column + 0.5) * size.x, (row + 0.5) * size.y)
            on_border = min(row, column) == 0 or max(row, column) == CELLS - 1
            arm = middle - body.pose.center
            if on_border or contains_point(world.vertices, shape.convex, body.pose, arm, margin):
                emitters.occupancy[row] |= 1 << column


@kernel
def build_occupancy_grid(world: State) -> None:
    """Mark the shapes' cells, if there are enough bouncing particles to repay that."""
    emitters, count = world.emitters, 0
    emitters.occupancy.resize(0)
    for emitter in emitters.rows:
        count += emitter.alive if emitter.bounces else 0
    if count < max(SAMPLES, len(world.shapes)):
        return
    low, high = Vec(math.inf, math.inf), Vec(-math.inf, -math.inf)
    for index in range(0, len(emitters.particles), count // SAMPLES):
        particle = emitters.particles[index]
        if emitters.rows[particle.emitter].bounces:
            low, high = vmin(low, particle.position), vmax(high, particle.position)
    if not length(high - low) < math.inf:
        return
    border = (high - low) * 0.1 + Vec(world.units_per_meter, world.units_per_meter)
    size = high - low + border * 2.0
    emitters.occupancy_low = low - border
    emitters.occupancy_scale = Vec(CELLS / size.x, CELLS / size.y)
    for _ in range(CELLS):
        emitters.occupancy.append(0)
    for index in range(len(world.broad.proxies)):
        if world.broad.proxies[index].in_grid and not world.shapes[index].sensor:
            _mark(world, index)
