"""Lays the solver's work out: a seat for each body and a lane for each contact.

Both are grouped by sub-step class, and contacts then by colour and by number of points. The
order within a colour does not matter, so results are the same at any lane width.
"""

from carom.collision.colors import COLORS, OVERFLOW
from carom.native.kernel import inline, kernel
from carom.native.machine import WIDTH
from carom.rigid.joints.seating import count_joints, seat_joints
from carom.rigid.roots import SEATED, seat_body
from carom.state.records import NONE
from carom.state.scratch import LEVELS
from carom.state.world import State

SEAT_BLOCK = 4
"""Classes start on multiples of this, the most seats that one vector holds."""
BINS = 2 * COLORS


@inline
def _count(world: State) -> None:
    levels, tallies = world.levels, world.tallies
    levels.resize(0)
    for _ in range(LEVELS):
        levels.add()
    tallies.resize(LEVELS * BINS)
    for index in range(LEVELS * BINS):
        tallies[index] = 0
    for slot in world.awake:
        if world.seats[slot] == SEATED:
            levels[world.islands[world.roots[slot]].level].seat_stop += 1
    for contact in world.solved:
        rank = world.islands[world.roots[contact.b]].level
        tallies[rank * BINS + contact.group] += 1
        if contact.anchored:
            levels[rank].seat_stop += 1


@inline
def _open_batches(world: State, group: int) -> None:
    """Add the batches of one bin, and leave in its tally the first of them."""
    left, color = world.tallies[group], group % BINS >> 1
    world.tallies[group] = len(world.lineups)
    stop = len(world.lineups) + (left + WIDTH - 1) // WIDTH
    while left > 0:
        world.lineups.resize(len(world.lineups) + 1)
        batch = world.lineups[len(world.lineups) - 1]
        batch.count, batch.double = 0, group & 1 == 1
        batch.anchored, batch.rolling = color > OVERFLOW, False
        batch.color_stop, batch.noted = len(world.lineups) if color == OVERFLOW else stop, 0
        for lane in range(WIDTH):  # spare lanes work on the empty contact and the empty seat
            batch.a[lane] = batch.b[lane] = batch.contacts[lane] = NONE
        left -= 1 if color == OVERFLOW else WIDTH


@kernel
def seat_everything(world: State) -> None:
    _count(world)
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
                _open_batches(world, group)
        level.batch_stop = len(world.lineups)

    world.batches.resize(len(world.lineups))
    world.weights.resize(seats)
    world.speeds.resize(seats)
    world.earlier_speeds.resize(seats)
    world.shifts.resize(seats)
    for seat in range(seats):
        world.weights[seat].body = NONE
    for slot in world.awake:
        if world.seats[slot] == SEATED:
            level = world.levels[world.islands[world.roots[slot]].level]
            world.seats[slot] = seat_body(world, level, slot)
    if world.joints.count:
        seat_joints(world)
    for contact in world.solved:
        rank = world.islands[world.roots[contact.b]].level
        group = rank * BINS + contact.group
        batch = world.lineups[world.tallies[group]]
        lane = batch.count
        batch.contacts[lane], batch.b[lane] = contact.contact, world.seats[contact.b]
        if contact.anchored:
            batch.a[lane] = seat_body(world, world.levels[rank], contact.a)
        else:
            batch.a[lane] = world.seats[contact.a]
        batch.rolling |= contact.rolling
        batch.count += 1
        world.tallies[group] += (batch.count == WIDTH) | (contact.group >> 1 == OVERFLOW)
