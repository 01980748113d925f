"""Lays the solver's work out: a solver body for each body and a lane for each contact.

Both are grouped by sub-step level, and contacts then by colour and by number of points. The
order within a colour does not matter, so results are the same at any lane width.
"""

from carom.engine.constraints.solver_bodies import add_solver_body
from carom.engine.contacts.coloring import COLORS, OVERFLOW
from carom.engine.joints.batching import count_joints, fill_joint_batches
from carom.engine.solver.integrate import BODY_BLOCK
from carom.engine.solver.plan_cache import graph_unchanged
from carom.engine.state.records import NONE
from carom.engine.state.solver import LEVELS, ContactStatus
from carom.engine.state.world import State
from carom.native.bits import lowest_bit
from carom.native.kernel import inline, kernel
from carom.native.machine import WIDTH
from carom.native.record import Record

ZONE_BITS = 4
"""A large bin is sorted into up to 16 runs of nearby bodies, so that threads keep to their own."""


class _Bins(Record):
    """How contacts are sorted: by level, then by batch key, then by zone."""

    keys: int
    bits: int  # of the zone
    shift: int  # from a body's slot to its zone


@inline
def _bin_of(world: State, bins: _Bins, contact: ContactStatus) -> int:
    group = world.solver.body_level[contact.b] * bins.keys + contact.batch_key
    return (group << bins.bits) + (contact.b >> bins.shift)


@inline
def _color_overflow(world: State) -> int:
    """Give the contacts that found no colour free as many more as they need. Returns the total."""
    masks, contacts = world.solver.color_masks, world.narrow.solver_contacts
    colors, left = COLORS, 0
    for contact in contacts:
        left += contact.batch_key >> 1 == OVERFLOW
    while left:
        masks.resize(len(world.bodies))
        for slot in world.awake_bodies:
            masks[slot] = 0
        for contact in contacts:
            if contact.batch_key >> 1 == OVERFLOW:
                a = contact.b if contact.a_is_fixed else contact.a
                color = lowest_bit(~(masks[a] | masks[contact.b]))
                if color < COLORS:
                    masks[a] |= 1 << color
                    masks[contact.b] |= 1 << color
                    contact.batch_key += 2 * (colors + color - OVERFLOW)
                    left -= 1
        colors += COLORS
    return colors


@inline
def _assign_levels(world: State) -> bool:
    """Note the sub-step level of each body that is in the solver. False if any has changed."""
    solver = world.solver
    same = graph_unchanged(world)
    solver.body_level.resize(len(world.bodies))
    for slot in world.awake_bodies:
        if solver.index_of_body[slot] != NONE:
            level_index = solver.islands[solver.island_parent[slot]].level
            same = same & (solver.body_level[slot] == level_index)
            solver.body_level[slot] = level_index
    return same


@inline
def _count(world: State, bins: _Bins) -> None:
    solver = world.solver
    levels, bin_counts, finest = solver.levels, solver.bin_counts, 0
    levels.resize(0)
    for _ in range(LEVELS):
        levels.add()
    for slot in world.awake_bodies:
        if solver.index_of_body[slot] != NONE:
            levels[solver.body_level[slot]].body_stop += 1
            finest = max(finest, solver.body_level[slot])
    bin_counts.resize((finest + 1) * bins.keys << bins.bits)
    for index in range(len(bin_counts)):
        bin_counts[index] = 0
    for contact in world.narrow.solver_contacts:
        bin_counts[_bin_of(world, bins, contact)] += 1
        if contact.a_is_fixed:
            levels[solver.body_level[contact.b]].body_stop += 1


@inline
def _open_batches(world: State, bins: _Bins, level_index: int, key: int) -> None:
    """Add the batches of one bin, and leave in each of its counts the first lane of that zone."""
    batches, counts = world.solver.batch_indices, world.solver.bin_counts
    group, left = level_index * bins.keys + key, 0
    for zone in range(group << bins.bits, (group + 1) << bins.bits):
        counts[zone], left = len(batches) * WIDTH + left, left + counts[zone]
    stop = len(batches) + (left + WIDTH - 1) // WIDTH
    while left > 0:
        batch = batches.add()  # spare lanes work on the null contact and the null solver body
        batch.count, batch.color_stop = min(left, WIDTH), stop
        batch.two_points, batch.a_is_fixed = key & 1 == 1, OVERFLOW < key >> 1 < COLORS
        left -= batch.count


@kernel
def build_batches(world: State) -> None:
    solver = world.solver
    if _assign_levels(world):
        return
    solver.graph_hash.resize(0)
    bins = _Bins()
    bins.keys = 2 * _color_overflow(world)
    bins.bits = ZONE_BITS if len(world.narrow.solver_contacts) > 2000 else 0
    while len(world.bodies) >> bins.shift >= 1 << bins.bits:
        bins.shift += 1
    _count(world, bins)
    if world.joints.count:
        count_joints(world)
    solver.batch_indices.resize(0)
    body_count = BODY_BLOCK
    for level_index in range(LEVELS):
        level = solver.levels[level_index]
        count, level.batch_start = level.body_stop, len(solver.batch_indices)
        level.body_start = level.body_stop = body_count
        body_count += count + (-count & (BODY_BLOCK - 1))
        if count > 0 and len(world.narrow.solver_contacts):
            # The extra colours come before those of fixed bodies, which have the last word.
            for start, stop in ((0, OVERFLOW), (COLORS, bins.keys >> 1), (OVERFLOW + 1, COLORS)):
                for key in range(2 * start, 2 * stop):
                    _open_batches(world, bins, level_index, key)
        level.batch_stop = len(solver.batch_indices)

    solver.contact_batches.resize(len(solver.batch_indices))
    solver.body_of_index.resize(body_count)
    solver.inverse_masses.resize(body_count)
    solver.velocities.resize(body_count)
    solver.warm_velocities.resize(body_count)
    solver.deltas.resize(body_count)
    for solver_body in range(body_count):
        solver.body_of_index[solver_body] = NONE
    for slot in world.awake_bodies:
        if solver.index_of_body[slot] != NONE:
            solver.index_of_body[slot] = add_solver_body(
                world, solver.levels[solver.body_level[slot]], slot
            )
    if world.joints.count:
        fill_joint_batches(world)
    for contact in world.narrow.solver_contacts:
        bin_index = _bin_of(world, bins, contact)
        batch_slot = solver.bin_counts[bin_index]
        solver.bin_counts[bin_index] += 1
        batch, lane = solver.batch_indices[batch_slot // WIDTH], batch_slot % WIDTH
        batch.contacts[lane], batch.b[lane] = contact.contact, solver.index_of_body[contact.b]
        if contact.a_is_fixed:
            batch.a[lane] = add_solver_body(
                world, solver.levels[solver.body_level[contact.b]], contact.a
            )
        else:
            batch.a[lane] = solver.index_of_body[contact.a]
        if contact.rolling:
            batch.rolling = True
