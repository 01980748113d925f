"""Keeps each piece's proxy around its trajectory, and the contacts in step with the proxies.

A proxy that moves gains a contact with whatever its new box overlaps and its old box did not, so
no table of known pairs is needed.
"""

import math

from carom.engine.contacts.contact_pool import (
    contact_between,
    create_contact,
    destroy_contact,
    should_collide,
)
from carom.engine.geometry.convex import bounds
from carom.engine.spatial.hash_grid import (
    is_sorted_grid_active,
    move_proxy,
    overlaps,
    query_aabb,
    refresh_hash_grid,
)
from carom.engine.spatial.sorted_grid import build_sorted_grid
from carom.engine.spatial.sorted_grid_pairs import enlarge, find_pair_updates
from carom.engine.state.edges import next_edge
from carom.engine.state.records import FREE, NONE, STATIC, BodyRow
from carom.engine.state.sorted_grid import ProxyMove
from carom.engine.state.trajectory import rotation_bound
from carom.engine.state.tuning import SPECULATION
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import maximum, minimum, vmax, vmin
from carom.native.prefetch import prefetch

AHEAD = 8
"""How many rows ahead to start fetching from memory."""
LOOKAHEAD = 2.0
"""A move in the grid is dear, so it leaves room for this many more steps of motion."""
MIN_SORTED_MOVES, MIN_SORTED_SHARE = 32, 0.08
"""The sorted grid pays when this many of the proxies move, and this share of them."""


@inline
def _fit_proxies(world: State, body: BodyRow, until: float) -> None:
    """Add to the move buffer the proxies that do not fit the rest of a body's trajectory."""
    span, still = until - body.local_time, Vec(0.0, 0.0)
    # A parabola lies within the triangle of its ends and the meeting point of their tangents.
    middle = (body.velocity + body.pseudo_velocity) * (0.5 * span)
    motion = middle * 2.0 + body.acceleration * (0.5 * span * span)
    near = 0.5 * SPECULATION * world.units_per_meter
    margin = near + minimum(rotation_bound(body, until), 2 * body.max_extent)
    back = vmin(still, vmin(middle, motion)) - Vec(margin, margin)
    forth = vmax(still, vmax(middle, motion)) + Vec(margin, margin)
    ahead = body.velocity * (LOOKAHEAD * world.dt)

    # A body in a pile jostles, and has many neighbours. One in flight just goes on.
    padding, overgrowth = (0.1, 1.3) if body.supported else (0.0, 2.5)

    index, aabb_slack, move = body.first_shape, math.inf, ProxyMove()
    while index != NONE:
        proxy, min_extent, following = world.broad.proxies[index], body.min_extent, NONE
        if body.is_circle:  # its shape need not be fetched
            radius = Vec(body.min_extent, body.min_extent)
            now_low, now_high = body.pose.center - radius, body.pose.center + radius
        else:
            shape = world.shapes[index]
            min_extent, following = shape.min_extent, shape.next
            now_low, now_high = bounds(world.vertices, shape.convex, body.pose)
        low, high = now_low + back, now_high + forth
        slack = 0.0 if body.kind == STATIC else near + padding * min_extent
        move.shape, move.low, move.high = index, low - Vec(slack, slack), high + Vec(slack, slack)
        roomy = move.high - move.low + vmax(ahead, -ahead)
        excess = (proxy.high - proxy.low) - roomy * overgrowth
        misfit = vmax(excess, vmax(proxy.low - low, high - proxy.high))
        moves = (maximum(misfit.x, misfit.y) > 0) | (not proxy.in_grid)
        world.broad.move_buffer.append_if(move, moves)
        low, high = (move.low, move.high) if moves else (proxy.low, proxy.high)
        room = vmin(now_low - low, high - now_high)
        aabb_slack = minimum(aabb_slack, minimum(room.x, room.y) - near)
        index = following
    body.aabb_slack = aabb_slack if body.local_time == 0 else 0.0


@kernel
def _destroy_parted_contacts(world: State, slot: int) -> None:
    proxies, edge = world.broad.proxies, world.bodies[slot].first_edge
    while edge != NONE:
        index = edge >> 1
        contact, _, edge = next_edge(world, edge)
        proxy = proxies[contact.a.shape]
        if not overlaps(proxies[contact.b.shape], proxy.low, proxy.high):
            destroy_contact(world, index)


@kernel
def _move_in_grid(world: State, index: int, low: Vec, high: Vec, by_edit: bool) -> None:
    broad = world.broad
    shape, proxy = world.shapes[index], broad.proxies[index]
    old_low, old_high, placed = proxy.low, proxy.high, proxy.in_grid
    move_proxy(world, index, low, high)
    if (shape.mask == 0 or shape.category == 0) and shape.group <= 0:
        return
    query_aabb(world, low, high)
    for found in broad.query_results:
        known = placed & overlaps(broad.proxies[found], old_low, old_high)
        if not known and should_collide(world, shape, world.shapes[found]):
            create_contact(world, index, found, by_edit)


@inline
def _prefetch_pair_updates(world: State, position: int) -> None:
    broad = world.broad
    changes, last = (broad.sorted_grid.pair_updates, len(broad.sorted_grid.pair_updates) - 1)
    later, sooner = changes[min(position + 2 * AHEAD, last)], changes[min(position + AHEAD, last)]
    for side in range(2):
        prefetch(world.shapes[later.b if side else later.a], 2)
        prefetch(broad.proxies[later.b if side else later.a], 1)
        prefetch(world.bodies[world.shapes[sooner.b if side else sooner.a].body], 2)
    soonest = world.shapes[changes[min(position + AHEAD // 2, last)].a]
    prefetch(world.contacts[world.bodies[soonest.body].first_edge >> 1], 1)


@kernel
def _apply_pair_updates(world: State) -> None:
    """Make or end a contact for each change that a scan of the sorted grid has found."""
    broad = world.broad
    changes = broad.sorted_grid.pair_updates
    for position in range(len(changes)):
        _prefetch_pair_updates(world, position)
        a, b = changes[position].a, changes[position].b
        if not should_collide(world, world.shapes[a], world.shapes[b]):
            continue
        contact = NONE if changes[position].surely_new else contact_between(world, a, b)
        if not overlaps(broad.proxies[a], broad.proxies[b].low, broad.proxies[b].high):
            if contact != NONE:
                destroy_contact(world, contact)
        elif contact == NONE:
            create_contact(world, a, b, False)


@inline
def _move_one_by_one(world: State, lookahead: float) -> None:
    moves = world.broad.move_buffer
    for position in range(len(moves)):
        move = moves[position]
        if is_sorted_grid_active(world) and enlarge(world, move.shape, move.low, move.high):
            if len(world.broad.sorted_grid.pair_updates):
                _apply_pair_updates(world)
            continue
        refresh_hash_grid(world)
        slot = world.shapes[move.shape].body
        ahead = world.bodies[slot].velocity * (lookahead * world.dt)
        low, high = vmin(move.low, move.low + ahead), vmax(move.high, move.high + ahead)
        _move_in_grid(world, move.shape, low, high, lookahead == 0)
        if position + 1 == len(moves) or world.shapes[moves[position + 1].shape].body != slot:
            _destroy_parted_contacts(world, slot)  # once, after the last of its proxies


@kernel
def update_body_proxies(world: State, body: BodyRow, until: float) -> None:
    """See that a body's proxies cover the rest of its trajectory, until a time within the step."""
    if until == 0 and body.disabled_kind != FREE:
        return
    if until == 0:  # an edit, which may bring a shape that an active sorted grid lacks
        refresh_hash_grid(world)
    world.broad.move_buffer.resize(0)
    _fit_proxies(world, body, until)
    _move_one_by_one(world, LOOKAHEAD if until > 0 else 0.0)


@kernel
def update_broad_phase(world: State) -> None:
    """Refit the bodies in `world.broad.moved_bodies` for the whole step."""
    broad = world.broad
    moved, last = broad.moved_bodies, len(broad.moved_bodies) - 1
    enough = max(MIN_SORTED_MOVES, MIN_SORTED_SHARE * len(broad.proxies))
    broad.move_buffer.resize(0)
    for position in range(len(moved)):
        prefetch(world.bodies[moved[min(position + 2 * AHEAD, last)]], 4)
        prefetch(broad.proxies[world.bodies[moved[min(position + AHEAD, last)]].first_shape], 1)
        _fit_proxies(world, world.bodies[moved[position]], world.dt)
    moved.resize(0)
    if (
        len(broad.move_buffer) > enough
        and not is_sorted_grid_active(world)
        and build_sorted_grid(world)
    ):
        done = NONE  # a body's proxies are listed together
        for index in broad.sorted_grid.far_movers:
            if world.shapes[index].body != done:
                done = world.shapes[index].body
                _destroy_parted_contacts(world, done)
        find_pair_updates(world)
        _apply_pair_updates(world)
    else:
        _move_one_by_one(world, LOOKAHEAD)


@kernel
def finish_broad_phase(world: State) -> None:
    """Leave the hash grid up to date, so that queries between steps only read it."""
    refresh_hash_grid(world)
