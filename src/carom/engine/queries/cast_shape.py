"""A ray, or a moving compound, against one piece in the world."""

import math

from carom.engine.geometry.convex import Convex, support
from carom.engine.geometry.raycast import (
    NO_TIE_BREAK,
    CastOutput,
    cast,
    cast_at_circle,
    is_line,
    ray_overlap_depth,
)
from carom.engine.queries.context import QueryContext, passes_filter
from carom.engine.queries.overlap import overlaps_compound, shape_contains, subtract_piece
from carom.engine.spatial.hash_grid import query_aabb
from carom.engine.state.records import NONE, ShapeRow
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import perp, rotate, unrotate, vmax, vmin


@inline
def _same_shape(a: ShapeRow, b: ShapeRow) -> bool:
    return a.body == b.body and a.shape_id == b.shape_id


@kernel
def _find_start_shapes(world: State, query: QueryContext) -> None:
    """A ray starts in a shape that is both just behind and just ahead, as on an internal edge."""
    origin, half, tolerance = query.origin, query.half, query.tolerance
    nudge = query.direction * tolerance
    query.knows_start_shapes = True
    query.start_shapes.resize(0)
    query_aabb(world, origin - half, origin + half)
    for index in world.broad.query_results:
        shape = world.shapes[index]
        if query.casting:
            if overlaps_compound(world, query, shape):
                query.start_shapes.append(index)
        elif shape.min_extent > 0 and shape_contains(world, shape, origin - nudge, 0.1 * tolerance):
            for other in world.broad.query_results:
                candidate, ahead = world.shapes[other], origin + nudge
                same = _same_shape(shape, candidate)
                if same and shape_contains(world, candidate, ahead, 0.1 * tolerance):
                    query.start_shapes.append(index)


@kernel
def _starts_in(world: State, query: QueryContext, shape: ShapeRow) -> bool:
    """Whether the cast starts in the user's shape that this is a piece of."""
    if not query.knows_start_shapes:
        _find_start_shapes(world, query)
    for index in query.start_shapes:  # noqa: SIM110 (a kernel cannot use a generator)
        if _same_shape(world.shapes[index], shape):
            return True
    return False


@kernel
def _cast_compound(world: State, query: QueryContext, index: int, graze_from: float) -> None:
    """Merely grazing a piece counts only from the distance `graze_from` on."""
    shape, compound, vertices = world.shapes[index], query.compound, query.depenetration.vertices
    if _starts_in(world, query, shape):
        return
    direction, tolerance, difference = query.direction, query.tolerance, Convex()
    start, side = Vec(0.0, 0.0), perp(direction)
    for number in range(len(compound.pieces)):
        piece = compound.pieces[number]
        subtract_piece(difference, world, query, shape, piece)
        # Sliding flush along a floor is no hit; but a needle must not slip between two pieces.
        width = support(compound.vertices, piece, compound.pose, side)
        width += support(compound.vertices, piece, compound.pose, -side)
        least_depth = min(tolerance, 0.5 * width - tolerance)
        grazes = ray_overlap_depth(vertices, difference, start, direction) < least_depth
        found = CastOutput()
        found.distance, found.tie_break = query.best.distance, query.best.tie_break
        hits = cast(found, vertices, difference, start, direction, tolerance)
        if hits and (not grazes or found.distance >= graze_from):
            query.best, query.shape, query.piece = found, index, number


@kernel
def fix_internal_edge_hit(world: State, query: QueryContext) -> None:
    """If the cast stopped at an internal edge, the piece in front is one that it only grazes."""
    center, half = query.origin + query.direction * query.best.distance, query.half
    query_aabb(world, center - half, center + half)
    for index in world.broad.query_results:
        if passes_filter(query, world.shapes[index]):
            _cast_compound(world, query, index, query.best.distance - query.tolerance)


@kernel
def _cast_ray(world: State, query: QueryContext, index: int) -> None:
    shape, found, tolerance = world.shapes[index], CastOutput(), query.tolerance
    pose, convex = world.bodies[shape.body].pose, shape.convex
    origin = unrotate(pose.rotation, query.origin - pose.center)
    found.distance, found.tie_break = query.best.distance, query.best.tie_break
    direction = unrotate(pose.rotation, query.direction)
    if not cast(found, world.vertices, convex, origin, direction, tolerance):
        return
    if is_line(convex):
        if found.distance <= tolerance:
            return  # it starts on a line, which has no inside to tell arriving from leaving
    elif shape.is_piece and _starts_in(world, query, shape):
        return
    found.normal = rotate(pose.rotation, found.normal)
    query.best, query.shape = found, index


@kernel
def _try_piece(world: State, query: QueryContext, index: int) -> None:
    """Make a piece the answer if it is hit before the best so far."""
    shape = world.shapes[index]
    if not passes_filter(query, shape):
        return
    body = world.bodies[shape.body]
    if query.casting:
        _cast_compound(world, query, index, math.inf)
    elif not body.is_circle:
        _cast_ray(world, query, index)
    else:
        center = body.pose.center - query.origin
        if cast_at_circle(query.best, center, body.min_extent, query.direction, query.tolerance):
            query.shape = index


@kernel
def _collect_piece(world: State, query: QueryContext, index: int) -> None:
    """List a piece if the ray hits it, and leave the ray its whole length."""
    best, span = query.best, query.best.distance
    _try_piece(world, query, index)
    if query.shape != NONE:
        hit, shape = query.hits.add(), world.shapes[index]
        hit.fraction = min(best.distance / span, 1.0)
        hit.order = best.distance - query.tolerance * best.tie_break
        hit.point, hit.normal = query.origin + query.direction * best.distance, best.normal
        hit.body, hit.shape, hit.shape_id = shape.body, index, shape.shape_id
        best.distance, best.tie_break, query.shape = span, NO_TIE_BREAK, NONE


@inline
def span_within(query: QueryContext, low: Vec, high: Vec) -> tuple[float, float]:
    """The slab test: from how far to how far the cast overlaps a box, before its best hit."""
    low, high = low - query.half - query.origin, high + query.half - query.origin
    inverse_direction = query.inverse_direction
    first = Vec(low.x * inverse_direction.x, low.y * inverse_direction.y)
    second = Vec(high.x * inverse_direction.x, high.y * inverse_direction.y)
    near, far = vmin(first, second), vmax(first, second)
    limit = query.best.distance + query.tolerance
    return max(max(near.x, near.y), 0.0), min(min(far.x, far.y), limit)


@inline
def try_box(world: State, query: QueryContext, index: int) -> None:
    near, far = span_within(query, world.broad.proxies[index].low, world.broad.proxies[index].high)
    if near <= far:
        if query.collecting:
            _collect_piece(world, query, index)
        else:
            _try_piece(world, query, index)
