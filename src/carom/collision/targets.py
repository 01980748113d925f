"""A ray, or a moving figure, against one piece in the world."""

import math

from carom.collision.grid import search
from carom.collision.inquiry import Inquiry, admits
from carom.collision.queries import holds, overlaps_figure, subtract_piece
from carom.geometry.cast import Crossing, bite, cast, cast_at_circle, is_line
from carom.geometry.convex import Convex, extent
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import highest, lowest, perp, rotate, unrotate
from carom.state.records import Shape
from carom.state.world import State


@inline
def _same_shape(a: Shape, b: Shape) -> bool:
    return a.body == b.body and a.part == b.part


@kernel
def _find_homes(world: State, inquiry: Inquiry) -> None:
    """A ray starts in a shape that is both just behind and just ahead, as it is on a seam."""
    origin, half, tolerance = inquiry.origin, inquiry.half, inquiry.tolerance
    nudge = inquiry.direction * tolerance
    inquiry.knows_homes = True
    inquiry.homes.resize(0)
    search(world, origin - half, origin + half)
    for index in world.found:
        shape = world.shapes[index]
        if inquiry.casting:
            if overlaps_figure(world, inquiry, shape):
                inquiry.homes.append(index)
        elif shape.inner > 0 and holds(world, shape, origin - nudge, 0.1 * tolerance):
            for other in world.found:
                ahead = world.shapes[other]
                if _same_shape(shape, ahead) and holds(
                    world, ahead, origin + nudge, 0.1 * tolerance
                ):
                    inquiry.homes.append(index)


@kernel
def _starts_in(world: State, inquiry: Inquiry, shape: Shape) -> bool:
    """Whether the cast starts in the user's shape that this is a piece of."""
    if not inquiry.knows_homes:
        _find_homes(world, inquiry)
    for index in inquiry.homes:  # noqa: SIM110 (a kernel has no generators)
        if _same_shape(world.shapes[index], shape):
            return True
    return False


@kernel
def _cast_figure(world: State, inquiry: Inquiry, index: int, graze_from: float) -> None:
    """Merely grazing a piece counts only from the distance `graze_from` on."""
    shape, figure, room = world.shapes[index], inquiry.figure, inquiry.thicket.vertices
    if _starts_in(world, inquiry, shape):
        return
    direction, tolerance, moves = inquiry.direction, inquiry.tolerance, Convex()
    start, side = Vec(0.0, 0.0), perp(direction)
    for number in range(len(figure.pieces)):
        piece = figure.pieces[number]
        subtract_piece(moves, world, inquiry, shape, piece)
        # What slides flush along a floor hits none of it; but a needle must not slip down a seam.
        width = extent(figure.vertices, piece, figure.pose, side)
        width += extent(figure.vertices, piece, figure.pose, -side)
        grazes = bite(room, moves, start, direction) < min(tolerance, 0.5 * width - tolerance)
        found = Crossing()
        found.distance, found.lean = inquiry.best.distance, inquiry.best.lean
        hits = cast(found, room, moves, start, direction, tolerance)
        if hits and (not grazes or found.distance >= graze_from):
            inquiry.best, inquiry.shape, inquiry.piece = found, index, number


@kernel
def cover_seam(world: State, inquiry: Inquiry) -> None:
    """If the figure stopped at a seam, the piece in front of that is one that it only grazes."""
    center, half = inquiry.origin + inquiry.direction * inquiry.best.distance, inquiry.half
    search(world, center - half, center + half)
    for index in world.found:
        if admits(inquiry, world.shapes[index]):
            _cast_figure(world, inquiry, index, inquiry.best.distance - inquiry.tolerance)


@kernel
def _cast_ray(world: State, inquiry: Inquiry, index: int) -> None:
    shape, found, tolerance = world.shapes[index], Crossing(), inquiry.tolerance
    pose, convex = world.bodies[shape.body].pose, shape.convex
    origin = unrotate(pose.rotation, inquiry.origin - pose.center)
    found.distance, found.lean = inquiry.best.distance, inquiry.best.lean
    direction = unrotate(pose.rotation, inquiry.direction)
    if not cast(found, world.vertices, convex, origin, direction, tolerance):
        return
    if is_line(convex):
        if found.distance <= tolerance:
            return  # it starts on a line, which has no inside to tell arriving from leaving
    elif shape.split and _starts_in(world, inquiry, shape):
        return
    found.normal = rotate(pose.rotation, found.normal)
    inquiry.best, inquiry.shape = found, index


@kernel
def _try_piece(world: State, inquiry: Inquiry, index: int) -> None:
    """Make a piece the answer if it is hit before the best so far."""
    shape = world.shapes[index]
    if not admits(inquiry, shape):
        return
    body = world.bodies[shape.body]
    if inquiry.casting:
        _cast_figure(world, inquiry, index, math.inf)
    elif not body.round:
        _cast_ray(world, inquiry, index)
    else:
        center = body.pose.center - inquiry.origin
        if cast_at_circle(inquiry.best, center, body.inner, inquiry.direction, inquiry.tolerance):
            inquiry.shape = index


@inline
def span_within(inquiry: Inquiry, low: Vec, high: Vec) -> tuple[float, float]:
    """From how far to how far the cast overlaps a box, before its best hit."""
    low, high = low - inquiry.half - inquiry.origin, high + inquiry.half - inquiry.origin
    slowness = inquiry.slowness
    first = Vec(low.x * slowness.x, low.y * slowness.y)
    second = Vec(high.x * slowness.x, high.y * slowness.y)
    near, far = lowest(first, second), highest(first, second)
    limit = inquiry.best.distance + inquiry.tolerance
    return max(max(near.x, near.y), 0.0), min(min(far.x, far.y), limit)


@inline
def try_box(world: State, inquiry: Inquiry, index: int) -> None:
    near, far = span_within(inquiry, world.proxies[index].low, world.proxies[index].high)
    if near <= far:
        _try_piece(world, inquiry, index)
