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
from carom.state.scratch import LEVELS, Twist, Weight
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
    world.bins.resize(len(world.solved))
    for position in range(len(world.solved)):
        contact = world.contacts[world.solved[position]]
        rank = world.islands[world.roots[contact.b.body]].level
        group = rank * BINS + 2 * contact.color + contact.count - 1
        world.bins[position] = group
        tallies[group] += 1
        if contact.anchored:
            levels[rank].seat_stop += 1


@inline
def _open_batches(world: State, group: int) -> None:
    """Add the batches of one bin, and leave in its tally the first of them."""
    left, color = world.tallies[group], group % BINS >> 1
    world.tallies[group] = len(world.batches)
    while left > 0:
        world.batches.resize(len(world.batches) + 1)
        batch = world.batches[len(world.batches) - 1]
        batch.count, batch.double = 0, group & 1 == 1
        batch.anchored, batch.rolling = color > OVERFLOW, False
        for lane in range(WIDTH):  # spare lanes work on the empty contact and the empty seat
            batch.a[lane] = batch.b[lane] = batch.contacts[lane] = NONE
        left -= 1 if color == OVERFLOW else WIDTH


@kernel
def seat_everything(world: State) -> None:
    _count(world)
    if world.joints.count:
        count_joints(world)
    world.batches.resize(0)
    seats = SEAT_BLOCK
    for rank in range(LEVELS):
        level = world.levels[rank]
        count, level.batch_start = level.seat_stop, len(world.batches)
        level.seat_start = level.seat_stop = seats
        seats += count + (-count & (SEAT_BLOCK - 1))
        if count > 0:
            for group in range(rank * BINS, (rank + 1) * BINS):
                _open_batches(world, group)
        level.batch_stop = len(world.batches)

    world.weights.resize(seats)
    world.speeds.resize(seats)
    world.earlier_speeds.resize(seats)
    world.shifts.resize(seats)
    for seat in range(seats):
        world.weights[seat] = Weight()
        world.speeds[seat] = world.earlier_speeds[seat] = world.shifts[seat] = Twist()

    for slot in world.awake:
        if world.seats[slot] == SEATED:
            body = world.bodies[slot]
            world.seats[slot] = seat_body(world, world.levels[body.level], body, slot)
    if world.joints.count:
        seat_joints(world)
    for position in range(len(world.solved)):
        index, group = world.solved[position], world.bins[position]
        contact, batch = world.contacts[index], world.batches[world.tallies[group]]
        lane = batch.count
        batch.contacts[lane], batch.b[lane] = index, world.seats[contact.b.body]
        if contact.anchored:
            level = world.levels[group // BINS]
            batch.a[lane] = seat_body(world, level, world.bodies[contact.a.body], NONE)
        else:
            batch.a[lane] = world.seats[contact.a.body]
        batch.rolling |= contact.rolling_arm > 0
        batch.count += 1
        if batch.count == WIDTH or contact.color == OVERFLOW:
            world.tallies[group] += 1
