"""Rays and shape casts through the broad phase's hierarchical hash grid.

Each level is traversed from near to far, a column of cells at a time, until what is left is
beyond the best hit. A traversal that has looked into more cells than its level has AABBs reads
the AABBs instead, so a ray of any length costs at most twice a pass over the shapes.
"""

import math

from carom.engine.geometry.compound import noise_at
from carom.engine.geometry.minkowski import touch_point
from carom.engine.geometry.raycast import NO_TIE_BREAK
from carom.engine.queries.cast_shape import fix_internal_edge_hit, span_within, try_box
from carom.engine.queries.context import (
    LevelBounds,
    QueryContext,
    RayResult,
    passes_filter,
    tolerance_at,
)
from carom.engine.queries.ray_grid import build_ray_grid, traverse_ray_grid
from carom.engine.spatial.hash_grid import bucket_of, cell_at, column_of, overlaps
from carom.engine.state.records import NONE
from carom.engine.state.world import State
from carom.native.arrays import FloatArray, IntArray, VecArray, get_vec, set_vec
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel, nogil_kernel
from carom.native.maths import clamp, length, vmax, vmin
from carom.native.table import Table

FAR = 1e300
"""Stands for infinity, where that would give NaN when multiplied by zero."""
FEW_BOXES = 8
"""So few boxes are read faster than any cells."""
BOXES_PER_RAY = 16
"""With a ray for this many boxes, it pays to bound a level and skip the space around it."""
SHAPES_PER_RAY = 4
"""With a ray for this many shapes, it pays to build a ray grid."""
SCANS_PER_RAY, LONGEST_SHORTLIST = 64, 48
"""With a ray for so many shapes, it pays to look whether only a few are near the rays at all."""


@inline
def _lengthwise(vector: Vec, steep: bool) -> Vec:
    return Vec(vector.y, vector.x) if steep else vector


@kernel
def _traverse_level(world: State, query: QueryContext, bounds: LevelBounds) -> bool:
    """Try the boxes of a level by their cells. False if that turned out to be the slower way."""
    near, far = span_within(query, bounds.low, bounds.high)
    if near > far:
        return True
    # Lengths are now in cells, and x is the axis that the ray mostly follows. A box is listed by
    # its low corner, which is from `behind` the ray to `ahead` of it if the two meet.
    level_index, level = bounds.level, world.broad.levels[bounds.level]
    steep = abs(query.direction.y) > abs(query.direction.x)
    origin = _lengthwise(query.origin, steep) / level.cell_size
    direction = _lengthwise(query.direction, steep) / level.cell_size
    ahead = _lengthwise(query.half, steep) / level.cell_size + Vec(1e-3, 1e-3)
    behind = ahead + Vec(level.max_size, level.max_size) / level.cell_size
    budget = level.count
    if not (abs(origin.x) + abs(origin.y) + near / level.cell_size < 1e12 and behind.y < budget):
        return False

    forwards, inverse_direction = direction.x > 0, 1 / direction.x
    column = column_of(origin.x + direction.x * near + (-behind.x if forwards else ahead.x))
    while budget > 0:
        enter = (column - ahead.x - origin.x) * inverse_direction
        leave = (column + 1 + behind.x - origin.x) * inverse_direction
        enter, leave = max(min(enter, leave), near), min(max(enter, leave), far)
        if enter > far:
            return True
        first, last = origin.y + direction.y * enter, origin.y + direction.y * leave
        low, high = min(first, last) - behind.y, max(first, last) + ahead.y
        budget -= column_of(high - low) + 1
        if budget < 0:
            break
        for row in range(column_of(low), column_of(high) + 1):
            x, y = (row, column) if steep else (column, row)
            cell = cell_at(world, x, y, level_index)
            index = world.broad.buckets[bucket_of(world, cell)]
            while index != NONE:
                if world.broad.proxies[index].cell == cell:
                    try_box(world, query, index)
                index = world.broad.proxies[index].next_in_bucket
        far = min(far, query.best.distance + query.tolerance)
        column += 1 if forwards else -1
    return False


@kernel
def _list_levels(world: State, query: QueryContext, rays: int) -> None:
    """List the levels, the fullest first, as that one is the likeliest to cut a ray short."""
    level_bounds = query.level_bounds
    query.shortlist.resize(0)
    level_bounds.resize(len(world.broad.used_levels))
    for done in range(len(level_bounds)):
        level_index, place = world.broad.used_levels[done], done
        level = world.broad.levels[level_index]
        while place > 0 and world.broad.levels[level_bounds[place - 1].level].count < level.count:
            level_bounds[place], place = level_bounds[place - 1], place - 1
        low, high = Vec(-FAR, -FAR), Vec(FAR, FAR)
        if level.count <= BOXES_PER_RAY * rays:
            low, high, index = high, low, level.first
            while index != NONE:
                proxy = world.broad.proxies[index]
                low, high = vmin(low, proxy.low), vmax(high, proxy.high)
                index = proxy.next_in_level
        level_bounds[place].level = level_index
        level_bounds[place].low = low
        level_bounds[place].high = high


@kernel
def _cast(out: RayResult, world: State, query: QueryContext, start: Vec, end: Vec) -> None:
    """Cast from `start` to `end`. The point in `out` is where the cast stops."""
    out.fraction, out.point, out.normal = math.inf, end, Vec(0.0, 0.0)
    out.body = out.shape = NONE
    scale, translation = 1.0, end - start
    if not abs(translation.x) + abs(translation.y) < 1e150:  # its square would overflow
        scale = 2.0**-520
        translation = end * scale - start * scale
    span, best = length(translation), query.best
    if span == 0:
        return
    direction = Vec(translation.x / span, translation.y / span)
    query.origin, query.direction, query.half = start, direction, Vec(0.0, 0.0)
    query.inverse_direction = Vec(
        clamp(span / translation.x, -FAR, FAR), clamp(span / translation.y, -FAR, FAR)
    )
    query.tolerance = tolerance_at(world, start)
    if query.casting:
        compound = query.compound
        query.origin += (compound.low + compound.high) * 0.5
        query.half = (compound.high - compound.low) * 0.5
        query.tolerance += noise_at(query.half)
    best.distance, best.tie_break = min(span / scale, FAR), NO_TIE_BREAK
    query.shape, query.knows_start_shapes = NONE, False

    for index in query.shortlist:
        try_box(world, query, index)
    crossed = query.has_ray_grid and traverse_ray_grid(world, query)
    for bounds in query.level_bounds:
        if crossed and bounds.in_ray_grid:
            continue
        level = world.broad.levels[bounds.level]
        if level.count <= FEW_BOXES or not _traverse_level(world, query, bounds):
            index = level.first
            while index != NONE:
                try_box(world, query, index)
                index = world.broad.proxies[index].next_in_level
    if query.shape != NONE:
        if query.casting:
            fix_internal_edge_hit(world, query)
        out.fraction = min(best.distance / span * scale, 1.0)
        out.point, out.normal = start + direction * best.distance, best.normal
        out.body, out.shape = world.shapes[query.shape].body, query.shape


@kernel
def cast_one(
    world: State, query: QueryContext, start: Vec, end: Vec, casting: bool
) -> tuple[int, int, Vec, Vec, float]:
    """Cast a ray, or `query.compound`. Returns the body, shape, point, normal and fraction."""
    out, compound = RayResult(), query.compound
    query.casting, query.has_ray_grid, query.collecting = casting, False, False
    _list_levels(world, query, 0)
    _cast(out, world, query, start, end)
    if casting and out.shape != NONE:
        compound.pose.center, pose = out.point, world.bodies[out.body].pose
        fixed, piece = world.shapes[out.shape].convex, compound.pieces[query.piece]
        out.point = pose.center + touch_point(
            world.vertices,
            fixed,
            pose,
            compound.vertices,
            piece,
            compound.pose,
            out.normal,
            query.tolerance,
        )
    return out.body, out.shape, out.point, out.normal + Vec(0.0, 0.0), out.fraction  # no -0


@kernel
def cast_through(
    world: State, query: QueryContext, x: float, y: float, to_x: float, to_y: float
) -> None:
    """List in `query.hits` the pieces that a ray enters, in no order and perhaps twice."""
    query.casting, query.has_ray_grid, query.collecting = False, False, True
    query.hits.resize(0)
    _list_levels(world, query, 0)
    _cast(RayResult(), world, query, Vec(x, y), Vec(to_x, to_y))


@inline
def _make_shortlist(world: State, query: QueryContext) -> bool:
    """List the pieces in a box around all the rays, as of a lidar. False if they are many."""
    proxies, low, high = world.broad.proxies, Vec(FAR, FAR), Vec(-FAR, -FAR)
    if len(proxies) > SCANS_PER_RAY * len(query.starts):
        return False
    for ray in range(len(query.starts)):
        low = vmin(low, vmin(query.starts[ray], query.ends[ray]))
        high = vmax(high, vmax(query.starts[ray], query.ends[ray]))
    margin = tolerance_at(world, vmax(high, -low))
    low, high = low - Vec(margin, margin), high + Vec(margin, margin)
    query.level_bounds.resize(0)
    query.shortlist.resize(0)
    for index in range(len(proxies)):
        near = overlaps(proxies[index], low, high) & proxies[index].in_grid
        if near and passes_filter(query, world.shapes[index]):
            if len(query.shortlist) == LONGEST_SHORTLIST:
                return False
            query.shortlist.append(index)
    return True


@kernel
def cast_rays(world: State, query: QueryContext) -> None:
    """Fill in the results for each of `query.starts` and `query.ends`."""
    out, count = RayResult(), len(query.starts)
    if not _make_shortlist(world, query):
        _list_levels(world, query, count)
    query.casting = query.collecting = False
    query.has_ray_grid = (
        len(query.level_bounds) > 0
        and len(world.broad.proxies) <= SHAPES_PER_RAY * count
        and build_ray_grid(world, query)
    )
    for ray in range(count):
        _cast(out, world, query, query.starts[ray], query.ends[ray])
        query.fractions[ray], query.bodies[ray] = out.fraction, out.body
        query.points[ray], query.normals[ray] = out.point, out.normal


@inline
def _load_points(table: Table[Vec], points: VecArray, count: int) -> bool:
    """Returns whether they are all finite. A single point serves every ray."""
    table.resize(count)
    zero = Vec(0.0, 0.0)  # or else NaN
    for ray in range(count):
        table[ray] = get_vec(points, min(ray, len(points) - 1))
        zero += table[ray] * 0.0
    return zero.x + zero.y == 0


@nogil_kernel
def cast_ray_arrays(
    world: State,
    query: QueryContext,
    starts: VecArray,
    ends: VecArray,
    fractions: FloatArray,
    points: VecArray,
    normals: VecArray,
    bodies: IntArray,
) -> bool:
    """`cast_rays`, from and into Python's arrays. False if a start or an end is not finite."""
    count = len(fractions)
    if not (_load_points(query.starts, starts, count) and _load_points(query.ends, ends, count)):
        return False
    query.fractions.resize(count)
    query.points.resize(count)
    query.normals.resize(count)
    query.bodies.resize(count)
    cast_rays(world, query)
    for ray in range(count):
        fractions[ray], bodies[ray] = query.fractions[ray], query.bodies[ray]
        set_vec(points, ray, query.points[ray])
        set_vec(normals, ray, query.normals[ray])
    return True
