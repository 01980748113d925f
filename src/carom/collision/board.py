"""A dense copy of the grid's crowded part, made for one large batch of rays.

The grid is quick to change, but a ray must look into several of its cells for each that it
crosses. The board lists a piece in every cell that it covers, so a ray reads only the cells on its
line (Amanatides and Woo, "A Fast Voxel Traversal Algorithm for Ray Tracing", 1987).
"""

import math

from carom.collision.inquiry import Board, Inquiry, admits
from carom.collision.targets import span_within, try_box
from carom.geometry.cast import cast_at_circle
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp, cross, highest, lowest, sqrt
from carom.state.records import NONE
from carom.state.world import State

COARSEST = 4
"""Cells and boxes are at most this many times as wide as the boxes of the fullest tier."""
MARGIN = 1e-3
"""Of a cell, so that rounding cannot hide a piece from a ray along the edge of one."""


@inline
def _cell_at(board: Board, point: Vec) -> tuple[int, int]:
    x, y = (point.x - board.low.x) * board.density, (point.y - board.low.y) * board.density
    return int(clamp(x, 0.0, board.columns - 1.0)), int(clamp(y, 0.0, board.rows - 1.0))


@inline
def _measure(world: State, inquiry: Inquiry) -> bool:
    """Choose the tiers and the cells. False if the pieces are too scattered for a board."""
    board, fullest = inquiry.board, inquiry.surveys[0]
    size, low, high, count = world.tiers[fullest.rank].widest, fullest.low, fullest.high, 0
    for survey in inquiry.surveys:
        tier = world.tiers[survey.rank]
        survey.boarded = tier.widest <= COARSEST * size
        if survey.boarded:
            low, high, count = (
                lowest(low, survey.low),
                highest(high, survey.high),
                count + tier.count,
            )
    span = high - low
    board.low, board.high = low, high
    board.size = max(size, max(sqrt(span.x * span.y / count), (span.x + span.y) / count) / 2)
    if not board.size <= COARSEST * size:
        return False
    board.density = 1 / board.size
    board.columns, board.rows = int(span.x / board.size) + 1, int(span.y / board.size) + 1
    return True


@kernel
def lay_board(world: State, inquiry: Inquiry) -> bool:
    """Sort the pieces that the query may see into cells, by counting."""
    if not _measure(world, inquiry):
        return False
    board, marks, starts = inquiry.board, inquiry.board.marks, inquiry.board.starts
    marks.resize(0)
    starts.resize(board.columns * board.rows + 1)
    for cell in range(len(starts)):
        starts[cell] = 0
    boarded, margin = 0, Vec(MARGIN, MARGIN) * board.size
    for survey in inquiry.surveys:
        boarded = max(boarded, survey.rank if survey.boarded else 0)
    for index in range(NONE + 1, len(world.proxies)):
        proxy = world.proxies[index]
        if not proxy.placed or proxy.tier > boarded or not admits(inquiry, world.shapes[index]):
            continue
        mark, body = marks.add(), world.bodies[world.shapes[index].body]
        low, high = proxy.low, proxy.high
        mark.shape, mark.center, mark.radius = index, body.pose.center, math.inf
        if body.round:
            mark.radius, corner = body.inner, Vec(body.inner, body.inner)
            low, high = mark.center - corner, mark.center + corner
        mark.left, mark.bottom = _cell_at(board, low - margin)
        mark.right, mark.top = _cell_at(board, high + margin)
        for row in range(mark.bottom, mark.top + 1):
            for column in range(mark.left, mark.right + 1):
                starts[row * board.columns + column] += 1
    for cell in range(1, len(starts)):
        starts[cell] += starts[cell - 1]
    board.entries.resize(starts[len(starts) - 1])
    for number in range(len(marks)):
        mark = marks[number]
        for row in range(mark.bottom, mark.top + 1):
            for cell in range(
                row * board.columns + mark.left, row * board.columns + mark.right + 1
            ):
                starts[cell] -= 1
                board.entries[starts[cell]] = number
    return True


@inline
def cross_board(world: State, inquiry: Inquiry) -> bool:
    """Try the pieces in the cells along a ray. False if it is from too far to tell which."""
    board, origin, direction = inquiry.board, inquiry.origin, inquiry.direction
    if inquiry.tolerance > 0.01 * MARGIN * board.size:
        return False
    near, far = span_within(inquiry, board.low, board.high)
    if near > far:
        return True
    column, row = _cell_at(board, origin + direction * near)
    slowness, corner = inquiry.slowness, board.low - origin
    rightwards, upwards = slowness.x > 0, slowness.y > 0
    # How far along the ray the next column and the next row begin.
    next_column = (corner.x + (column + rightwards) * board.size) * slowness.x
    next_row = (corner.y + (row + upwards) * board.size) * slowness.y
    while 0 <= column < board.columns and 0 <= row < board.rows:
        cell = row * board.columns + column
        for entry in range(board.starts[cell], board.starts[cell + 1]):
            mark = board.marks[board.entries[entry]]
            center = mark.center - origin
            if abs(cross(direction, center)) > mark.radius:
                continue
            if mark.radius == math.inf:
                try_box(world, inquiry, mark.shape)
            elif cast_at_circle(inquiry.best, center, mark.radius, direction, inquiry.tolerance):
                inquiry.shape = mark.shape
        if min(next_column, next_row) > inquiry.best.distance + inquiry.tolerance:
            break
        if next_column < next_row:
            column += 1 if rightwards else -1
            next_column += board.size * abs(slowness.x)
        else:
            row += 1 if upwards else -1
            next_row += board.size * abs(slowness.y)
    return True
