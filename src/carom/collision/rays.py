"""Rays and shape casts through the grid.

Each tier is walked from near to far, a column of cells at a time, until what is left is beyond
the best hit. A walk that has looked into more cells than its tier has boxes reads the boxes
instead, so a ray of any length costs at most twice a pass over the shapes.
"""

import math

from carom.collision.board import cross_board, lay_board
from carom.collision.grid import bucket_of, cell_at, column_of
from carom.collision.inquiry import Inquiry, Sighting, Survey, tolerance_at
from carom.collision.targets import cover_seam, span_within, try_box
from carom.geometry.cast import NO_LEAN
from carom.geometry.figures import noise_at
from carom.geometry.minkowski import touch_point
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel, long_kernel
from carom.native.maths import clamp, highest, length, lowest
from carom.state.records import NONE
from carom.state.world import State

FAR = 1e300
FEW = 8
"""So few boxes are read faster than any cells."""
BOXES_PER_RAY = 16
"""With a ray for this many boxes, it pays to measure a tier and skip the space around it."""
SHAPES_PER_RAY = 4
"""With a ray for this many shapes, it pays to lay a board."""


@inline
def _lengthwise(vector: Vec, steep: bool) -> Vec:
    return Vec(vector.y, vector.x) if steep else vector


@kernel
def _walk(world: State, inquiry: Inquiry, survey: Survey) -> bool:
    """Try the boxes of a tier by their cells. False if that turned out to be the slower way."""
    near, far = span_within(inquiry, survey.low, survey.high)
    if near > far:
        return True
    # Lengths are now in cells, and x is the axis that the ray mostly follows. A box is listed by
    # its low corner, which is from `behind` the ray to `ahead` of it if the two meet.
    rank, tier = survey.rank, world.tiers[survey.rank]
    steep = abs(inquiry.direction.y) > abs(inquiry.direction.x)
    origin = _lengthwise(inquiry.origin, steep) / tier.size
    pace = _lengthwise(inquiry.direction, steep) / tier.size
    ahead = _lengthwise(inquiry.half, steep) / tier.size + Vec(1e-3, 1e-3)
    behind = ahead + Vec(tier.widest, tier.widest) / tier.size
    budget = tier.count
    if not (abs(origin.x) + abs(origin.y) + near / tier.size < 1e12 and behind.y < budget):
        return False

    forwards, slowness = pace.x > 0, 1 / pace.x
    column = column_of(origin.x + pace.x * near + (-behind.x if forwards else ahead.x))
    while budget > 0:
        enter = (column - ahead.x - origin.x) * slowness
        leave = (column + 1 + behind.x - origin.x) * slowness
        enter, leave = max(min(enter, leave), near), min(max(enter, leave), far)
        if enter > far:
            return True
        first, last = origin.y + pace.y * enter, origin.y + pace.y * leave
        low, high = min(first, last) - behind.y, max(first, last) + ahead.y
        budget -= column_of(high - low) + 1
        if budget < 0:
            break
        for row in range(column_of(low), column_of(high) + 1):
            cell = cell_at(world, row, column, rank) if steep else cell_at(world, column, row, rank)
            index = world.buckets[bucket_of(world, cell)]
            while index != NONE:
                if world.proxies[index].cell == cell:
                    try_box(world, inquiry, index)
                index = world.proxies[index].next_in_bucket
        far = min(far, inquiry.best.distance + inquiry.tolerance)
        column += 1 if forwards else -1
    return False


@kernel
def _survey(world: State, inquiry: Inquiry, rays: int) -> None:
    """List the tiers, the fullest first, as that one is the likeliest to cut a ray short."""
    surveys = inquiry.surveys
    surveys.resize(len(world.used_tiers))
    for done in range(len(surveys)):
        rank, place = world.used_tiers[done], done
        tier = world.tiers[rank]
        while place > 0 and world.tiers[surveys[place - 1].rank].count < tier.count:
            surveys[place], place = surveys[place - 1], place - 1
        low, high = Vec(-FAR, -FAR), Vec(FAR, FAR)
        if tier.count <= BOXES_PER_RAY * rays:
            low, high, index = high, low, tier.first
            while index != NONE:
                proxy = world.proxies[index]
                low, high = lowest(low, proxy.low), highest(high, proxy.high)
                index = proxy.next_in_tier
        surveys[place].rank, surveys[place].low, surveys[place].high = rank, low, high


@kernel
def _shoot(out: Sighting, world: State, inquiry: Inquiry, start: Vec, end: Vec) -> None:
    """Cast from `start` to `end`. The point that it notes is where the cast stops."""
    out.fraction, out.point, out.normal = math.inf, end, Vec(0.0, 0.0)
    out.body = out.shape = NONE
    scale, way = 1.0, end - start
    if not abs(way.x) + abs(way.y) < 1e150:  # its square would overflow
        scale = 2.0**-520
        way = end * scale - start * scale
    span, best = length(way), inquiry.best
    if span == 0:
        return
    direction = Vec(way.x / span, way.y / span)
    inquiry.origin, inquiry.direction, inquiry.half = start, direction, Vec(0.0, 0.0)
    inquiry.slowness = Vec(clamp(span / way.x, -FAR, FAR), clamp(span / way.y, -FAR, FAR))
    inquiry.tolerance = tolerance_at(world, start)
    if inquiry.casting:
        figure = inquiry.figure
        inquiry.origin += (figure.low + figure.high) * 0.5
        inquiry.half = (figure.high - figure.low) * 0.5
        inquiry.tolerance += noise_at(inquiry.half)
    best.distance, best.lean = min(span / scale, FAR), NO_LEAN
    inquiry.shape, inquiry.knows_homes = NONE, False

    crossed = inquiry.has_board and cross_board(world, inquiry)
    for survey in inquiry.surveys:
        if crossed and survey.boarded:
            continue
        tier = world.tiers[survey.rank]
        if tier.count <= FEW or not _walk(world, inquiry, survey):
            index = tier.first
            while index != NONE:
                try_box(world, inquiry, index)
                index = world.proxies[index].next_in_tier
    if inquiry.shape != NONE:
        if inquiry.casting:
            cover_seam(world, inquiry)
        out.fraction = min(best.distance / span * scale, 1.0)
        out.point, out.normal = start + direction * best.distance, best.normal
        out.body, out.shape = world.shapes[inquiry.shape].body, inquiry.shape


@kernel
def cast_one(
    world: State, inquiry: Inquiry, x: float, y: float, to_x: float, to_y: float, casting: bool
) -> tuple[int, int, float, float, float, float, float]:
    """Cast a ray, or the figure. Returns the fields of its `Sighting`, body and shape first."""
    out, figure = Sighting(), inquiry.figure
    inquiry.casting, inquiry.has_board = casting, False
    _survey(world, inquiry, 0)
    _shoot(out, world, inquiry, Vec(x, y), Vec(to_x, to_y))
    if casting and out.shape != NONE:
        figure.pose.center, pose = out.point, world.bodies[out.body].pose
        host, piece = world.shapes[out.shape].convex, figure.pieces[inquiry.piece]
        out.point = pose.center + touch_point(
            world.vertices,
            host,
            pose,
            figure.vertices,
            piece,
            figure.pose,
            out.normal,
            inquiry.tolerance,
        )
    return out.body, out.shape, out.fraction, out.point.x, out.point.y, out.normal.x, out.normal.y


@long_kernel
def cast_rays(world: State, inquiry: Inquiry) -> None:
    """Fill in the answers for each of `inquiry.starts` and `inquiry.ends`."""
    out, count = Sighting(), len(inquiry.starts)
    _survey(world, inquiry, count)
    inquiry.casting = False
    inquiry.has_board = (
        len(inquiry.surveys) > 0
        and len(world.proxies) <= SHAPES_PER_RAY * count
        and lay_board(world, inquiry)
    )
    for ray in range(count):
        _shoot(out, world, inquiry, inquiry.starts[ray], inquiry.ends[ray])
        inquiry.fractions[ray], inquiry.bodies[ray] = out.fraction, out.body
        inquiry.points[ray], inquiry.normals[ray] = out.point, out.normal
