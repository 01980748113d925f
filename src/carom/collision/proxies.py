"""Keeps each piece's proxy around its path, and the contacts in step with the proxies.

A proxy that moves gains a contact with whatever its new box overlaps and its old box did not, so
no table of known pairs is needed.
"""

import math

from carom.collision.grid import overlaps, put, search
from carom.collision.pairs import contact_between, may_pair, pair, unpair
from carom.collision.scanning import enlarge, find_changes
from carom.collision.sheet import close_sheet, is_open, open_sheet
from carom.geometry.convex import bounds
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import highest, larger, lowest, smaller
from carom.native.prefetch import prefetch
from carom.state.links import follow_link, own_end
from carom.state.paths import swing
from carom.state.records import NONE, STATIC, Body
from carom.state.sheet import Move
from carom.state.tuning import SPECULATION
from carom.state.world import State

AHEAD = 8
"""How many rows ahead to start fetching from memory."""
LOOKAHEAD = 2.0
"""A move in the grid is dear, so it leaves room for this many more steps of motion."""
FEWEST_FOR_SHEET, SHARE_FOR_SHEET = 32, 0.08
"""The sheet pays when this many of the proxies move, and this share of them."""


@inline
def _fit(world: State, body: Body, until: float) -> None:
    """Add to `world.moves` the proxies of a body that do not suit its path from its clock on."""
    span, still = until - body.clock, Vec(0.0, 0.0)
    # A parabola lies within the triangle of its ends and the meeting point of their tangents.
    middle = (body.velocity + body.glide) * (0.5 * span)
    motion = middle * 2.0 + body.acceleration * (0.5 * span * span)
    near = 0.5 * SPECULATION * world.unit
    margin = near + smaller(swing(body, until), 2 * body.reach)
    back = lowest(still, lowest(middle, motion)) - Vec(margin, margin)
    forth = highest(still, highest(middle, motion)) + Vec(margin, margin)
    ahead = body.velocity * (LOOKAHEAD * world.dt)

    # A body in a pile jostles, and has many neighbours. One in flight just goes on.
    padding, overgrowth = (0.2, 1.5) if body.supported else (0.0, 2.5)

    index, leeway, move = body.first_shape, math.inf, Move()
    while index != NONE:
        proxy, inner, following = world.proxies[index], body.inner, NONE
        if body.round:  # its shape need not be fetched
            radius = Vec(body.inner, body.inner)
            now_low, now_high = body.pose.center - radius, body.pose.center + radius
        else:
            shape = world.shapes[index]
            inner, following = shape.inner, shape.next
            now_low, now_high = bounds(world.vertices, shape.convex, body.pose)
        low, high = now_low + back, now_high + forth
        slack = 0.0 if body.kind == STATIC else near + padding * inner
        move.shape, move.low, move.high = index, low - Vec(slack, slack), high + Vec(slack, slack)
        roomy = move.high - move.low + highest(ahead, -ahead)
        excess = (proxy.high - proxy.low) - roomy * overgrowth
        misfit = highest(excess, highest(proxy.low - low, high - proxy.high))
        moves = (larger(misfit.x, misfit.y) > 0) | (not proxy.placed)
        world.moves.append_if(move, moves)
        low, high = (move.low, move.high) if moves else (proxy.low, proxy.high)
        room = lowest(now_low - low, high - now_high)
        leeway = smaller(leeway, smaller(room.x, room.y) - near)
        index = following
    body.leeway = leeway if body.clock == 0 else 0.0


@kernel
def _unpair_parted(world: State, index: int) -> None:
    proxy, link = world.proxies[index], world.bodies[world.shapes[index].body].first_link
    while link != NONE:
        ours, contact = own_end(world, link).shape == index, link >> 1
        _, other, link = follow_link(world, link)
        if ours and not overlaps(world.proxies[other.shape], proxy.low, proxy.high):
            unpair(world, contact)


@kernel
def _move_in_grid(world: State, index: int, low: Vec, high: Vec) -> None:
    shape, proxy = world.shapes[index], world.proxies[index]
    old_low, old_high, placed = proxy.low, proxy.high, proxy.placed
    put(world, index, low, high)
    if placed:
        _unpair_parted(world, index)
    if (shape.mask == 0 or shape.category == 0) and shape.group <= 0:
        return
    search(world, low, high)
    for found in world.found:
        known = placed & overlaps(world.proxies[found], old_low, old_high)
        if not known and may_pair(world, shape, world.shapes[found]):
            pair(world, index, found)


@inline
def _preload_changes(world: State, position: int) -> None:
    changes, last = world.sheet.changes, len(world.sheet.changes) - 1
    later, sooner = changes[min(position + 2 * AHEAD, last)], changes[min(position + AHEAD, last)]
    for side in range(2):
        prefetch(world.shapes[later.b if side else later.a], 2)
        prefetch(world.proxies[later.b if side else later.a], 1)
        prefetch(world.bodies[world.shapes[sooner.b if side else sooner.a].body], 2)
    soonest = world.shapes[changes[min(position + AHEAD // 2, last)].a]
    prefetch(world.contacts[world.bodies[soonest.body].first_link >> 1], 1)


@kernel
def _follow_changes(world: State) -> None:
    """Make or end a contact for each change that a scan of the sheet has found."""
    changes = world.sheet.changes
    for position in range(len(changes)):
        _preload_changes(world, position)
        a, b = changes[position].a, changes[position].b
        if not may_pair(world, world.shapes[a], world.shapes[b]):
            continue
        contact = NONE if changes[position].strangers else contact_between(world, a, b)
        if not overlaps(world.proxies[a], world.proxies[b].low, world.proxies[b].high):
            if contact != NONE:
                unpair(world, contact)
        elif contact == NONE:
            pair(world, a, b)


@inline
def _move_one_by_one(world: State, lookahead: float) -> None:
    for move in world.moves:
        if is_open(world) and enlarge(world, move.shape, move.low, move.high):
            if len(world.sheet.changes):
                _follow_changes(world)
        else:
            close_sheet(world)
            ahead = world.bodies[world.shapes[move.shape].body].velocity * (lookahead * world.dt)
            low, high = lowest(move.low, move.low + ahead), highest(move.high, move.high + ahead)
            _move_in_grid(world, move.shape, low, high)


@kernel
def refit(world: State, body: Body, until: float) -> None:
    """See that a body's proxies cover its path from its clock until a time within the step."""
    if until == 0:  # an edit, which may bring a shape that an open sheet lacks
        close_sheet(world)
    world.moves.resize(0)
    _fit(world, body, until)
    _move_one_by_one(world, LOOKAHEAD if until > 0 else 0.0)


@kernel
def refit_listed(world: State) -> None:
    """Refit the bodies in `world.movers` for the whole step."""
    movers, last = world.movers, len(world.movers) - 1
    enough = max(FEWEST_FOR_SHEET, SHARE_FOR_SHEET * len(world.proxies))
    world.moves.resize(0)
    for position in range(len(movers)):
        prefetch(world.bodies[movers[min(position + 2 * AHEAD, last)]], 4)
        prefetch(world.proxies[world.bodies[movers[min(position + AHEAD, last)]].first_shape], 1)
        _fit(world, world.bodies[movers[position]], world.dt)
    movers.resize(0)
    if len(world.moves) > enough and not is_open(world) and open_sheet(world):
        for index in world.sheet.leavers:
            _unpair_parted(world, index)
        find_changes(world)
        _follow_changes(world)
    else:
        _move_one_by_one(world, LOOKAHEAD)
