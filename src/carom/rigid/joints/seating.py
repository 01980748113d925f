"""Gives each joint a lane in a batch, by sub-step class, colour and kind."""

from carom.native.formula import Vec
from carom.native.kernel import inline, optional_kernel
from carom.native.machine import WIDTH
from carom.native.prefetch import prefetch
from carom.rigid.joints.loading import describe_third, open_batch, place_ends
from carom.rigid.joints.roster import OVERFLOW, SORTS
from carom.rigid.roots import seat_body
from carom.state.joints import GRAB, Entry
from carom.state.scratch import LEVELS
from carom.state.world import State

AHEAD = 16
"""How many joints ahead to start fetching from memory."""


@optional_kernel
def count_joints(world: State) -> None:
    """Lay out the batches, and count the seats of the joints' immovable ends."""
    joints, tallies = world.joints, world.joints.tallies
    tallies.resize(0)
    for entry in joints.active:
        entry.level = rank = world.ranks[entry.mover]
        if entry.anchored:
            world.levels[rank].seat_stop += 1
        group = entry.group * LEVELS + rank
        while len(tallies) <= group:
            tallies.append(0)
        tallies[group] += 1

    joints.batches.resize(0)
    for rank in range(LEVELS):
        world.levels[rank].joint_start = len(joints.batches)
        for group in range(rank, len(tallies), LEVELS):
            left, tallies[group] = tallies[group], len(joints.batches) * WIDTH
            color, sort = divmod(group // LEVELS, SORTS)
            while left > 0:
                joints.batches.resize(len(joints.batches) + 1)
                batch = joints.batches[len(joints.batches) - 1]
                open_batch(batch, sort >> 1, sort & 1 == 1)
                batch.count = 1 if color == OVERFLOW else min(left, WIDTH)
                left -= batch.count
        world.levels[rank].joint_stop = len(joints.batches)


@inline
def _seat(world: State, entry: Entry, slot: int) -> int:
    if entry.anchored and slot != entry.mover:
        return seat_body(world, world.levels[entry.level], slot)
    return world.seats[slot]


@optional_kernel
def seat_joints(world: State) -> None:
    joints, tallies = world.joints, world.joints.tallies
    for entry in joints.active:
        group = entry.group * LEVELS + entry.level
        entry.place = tallies[group]
        tallies[group] += WIDTH if entry.group >= OVERFLOW * SORTS else 1
        batch, lane = joints.batches[entry.place // WIDTH], entry.place % WIDTH
        batch.joints[lane] = entry.joint
        batch.a[lane], batch.b[lane] = _seat(world, entry, entry.a), _seat(world, entry, entry.b)


@optional_kernel
def pose_joints(world: State) -> None:
    """Work out what the solver will gather from each joint."""
    joints, last = world.joints, len(world.joints.active) - 1
    for position in range(len(joints.active)):
        entry, later = joints.active[position], joints.active[min(position + AHEAD, last)]
        prefetch(joints.rows[later.joint], 2)
        prefetch(world.bodies[later.mover], 1)
        joint, a, b = joints.rows[entry.joint], world.bodies[entry.a], world.bodies[entry.b]
        place_ends(joint, a.pose, b.pose)
        if not entry.plain or joint.kind == GRAB:
            describe_third(joint, a, b, a.pose, b.pose, a.angle, b.angle)
        joint.force, joint.torque, joint.place = Vec(0.0, 0.0), 0.0, entry.place
