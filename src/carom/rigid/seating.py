"""Lays the solver's work out: a seat for each body and a lane for each contact.

Both are grouped by sub-step class, and contacts then by colour and by number of points. The
order within a colour does not matter, so results are the same at any lane width.
"""

from carom.collision.colors import COLORS, OVERFLOW
from carom.native.kernel import inline, kernel
from carom.native.machine import WIDTH
from carom.native.record import Record
from carom.rigid.joints.seating import count_joints, seat_joints
from carom.rigid.kicks import SEAT_BLOCK
from carom.rigid.plans import has_plan
from carom.rigid.roots import seat_body
from carom.state.records import NONE
from carom.state.scratch import LEVELS, Verdict
from carom.state.world import State

BINS = 2 * COLORS
ZONE_BITS = 4
"""A large bin is sorted into up to 16 runs of nearby bodies, so that threads keep to their own."""


class _Zoning(Record):
    bits: int
    shift: int  # from a body's slot to its zone


@inline
def _tally_of(world: State, zoning: _Zoning, contact: Verdict) -> int:
    group = world.ranks[contact.b] * BINS + contact.group
    zone = 0 if contact.group >> 1 == OVERFLOW else contact.b >> zoning.shift
    return (group << zoning.bits) + zone


@inline
def _rank_bodies(world: State) -> bool:
    """Note the sub-step class of each body that needs a seat. False if any has changed."""
    same = has_plan(world)
    world.ranks.resize(len(world.bodies))
    for slot in world.awake:
        if world.seats[slot] != NONE:
            rank = world.islands[world.roots[slot]].level
            same, world.ranks[slot] = same & (world.ranks[slot] == rank), rank
    return same


@inline
def _count(world: State, zoning: _Zoning) -> None:
    levels, tallies, finest = world.levels, world.tallies, 0
    levels.resize(0)
    for _ in range(LEVELS):
        levels.add()
    for slot in world.awake:
        if world.seats[slot] != NONE:
            levels[world.ranks[slot]].seat_stop += 1
            finest = max(finest, world.ranks[slot])
    tallies.resize((finest + 1) * BINS << zoning.bits)
    for index in range(len(tallies)):
        tallies[index] = 0
    for contact in world.solved:
        tallies[_tally_of(world, zoning, contact)] += 1
        if contact.anchored:
            levels[world.ranks[contact.b]].seat_stop += 1


@inline
def _open_batches(world: State, zoning: _Zoning, group: int) -> None:
    """Add the batches of one bin, and leave in each of its tallies the first lane of that zone."""
    left, color, tallies = 0, group % BINS >> 1, world.tallies
    for zone in range(group << zoning.bits, (group + 1) << zoning.bits):
        tallies[zone], left = len(world.lineups) * WIDTH + left, left + tallies[zone]
    stop = len(world.lineups) + (left + WIDTH - 1) // WIDTH
    while left > 0:
        batch = world.lineups.add()  # spare lanes work on the empty contact and the empty seat
        batch.count, batch.double = 1 if color == OVERFLOW else min(left, WIDTH), group & 1 == 1
        batch.anchored = color > OVERFLOW
        batch.color_stop = len(world.lineups) if color == OVERFLOW else stop
        left -= batch.count


@kernel
def seat_everything(world: State) -> None:
    if _rank_bodies(world):
        return
    world.plan.resize(0)
    zoning = _Zoning()
    zoning.bits = ZONE_BITS if len(world.solved) > 2000 else 0
    while len(world.bodies) >> zoning.shift >= 1 << zoning.bits:
        zoning.shift += 1
    _count(world, zoning)
    if world.joints.count:
        count_joints(world)
    world.lineups.resize(0)
    seats = SEAT_BLOCK
    for rank in range(LEVELS):
        level = world.levels[rank]
        count, level.batch_start = level.seat_stop, len(world.lineups)
        level.seat_start = level.seat_stop = seats
        seats += count + (-count & (SEAT_BLOCK - 1))
        if count > 0:
            for group in range(rank * BINS, (rank + 1) * BINS):
                _open_batches(world, zoning, group)
        level.batch_stop = len(world.lineups)

    world.batches.resize(len(world.lineups))
    world.sitters.resize(seats)
    world.weights.resize(seats)
    world.speeds.resize(seats)
    world.earlier_speeds.resize(seats)
    world.shifts.resize(seats)
    for seat in range(seats):
        world.sitters[seat] = NONE
    for slot in world.awake:
        if world.seats[slot] != NONE:
            world.seats[slot] = seat_body(world, world.levels[world.ranks[slot]], slot)
    if world.joints.count:
        seat_joints(world)
    for contact in world.solved:
        tally = _tally_of(world, zoning, contact)
        place = world.tallies[tally]
        world.tallies[tally] += WIDTH if contact.group >> 1 == OVERFLOW else 1
        batch, lane = world.lineups[place // WIDTH], place % WIDTH
        batch.contacts[lane], batch.b[lane] = contact.contact, world.seats[contact.b]
        if contact.anchored:
            batch.a[lane] = seat_body(world, world.levels[world.ranks[contact.b]], contact.a)
        else:
            batch.a[lane] = world.seats[contact.a]
        if contact.rolling:
            batch.rolling = True
