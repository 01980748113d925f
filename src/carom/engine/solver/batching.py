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
from carom.native.kernel import inline, kernel
from carom.native.machine import WIDTH
from carom.native.record import Record

BINS = 2 * COLORS
ZONE_BITS = 4
"""A large bin is sorted into up to 16 runs of nearby bodies, so that threads keep to their own."""


class _Zoning(Record):
    bits: int
    shift: int  # from a body's slot to its zone


@inline
def _bin_of(world: State, zoning: _Zoning, contact: ContactStatus) -> int:
    group = world.solver.body_level[contact.b] * BINS + contact.batch_key
    zone = 0 if contact.batch_key >> 1 == OVERFLOW else contact.b >> zoning.shift
    return (group << zoning.bits) + zone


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
def _count(world: State, zoning: _Zoning) -> None:
    solver = world.solver
    levels, bin_counts, finest = solver.levels, solver.bin_counts, 0
    levels.resize(0)
    for _ in range(LEVELS):
        levels.add()
    for slot in world.awake_bodies:
        if solver.index_of_body[slot] != NONE:
            levels[solver.body_level[slot]].body_stop += 1
            finest = max(finest, solver.body_level[slot])
    bin_counts.resize((finest + 1) * BINS << zoning.bits)
    for index in range(len(bin_counts)):
        bin_counts[index] = 0
    for contact in world.narrow.solver_contacts:
        bin_counts[_bin_of(world, zoning, contact)] += 1
        if contact.a_is_fixed:
            levels[solver.body_level[contact.b]].body_stop += 1


@inline
def _open_batches(world: State, zoning: _Zoning, group: int) -> None:
    """Add the batches of one bin, and leave in each of its counts the first lane of that zone."""
    solver = world.solver
    left, color, bin_counts = 0, group % BINS >> 1, solver.bin_counts
    for zone in range(group << zoning.bits, (group + 1) << zoning.bits):
        bin_counts[zone], left = (len(solver.batch_indices) * WIDTH + left, left + bin_counts[zone])
    stop = len(solver.batch_indices) + (left + WIDTH - 1) // WIDTH
    while left > 0:
        # Spare lanes work on the empty contact and the null solver body.
        batch = solver.batch_indices.add()
        batch.count, batch.two_points = 1 if color == OVERFLOW else min(left, WIDTH), group & 1 == 1
        batch.a_is_fixed = color > OVERFLOW
        batch.color_stop = len(solver.batch_indices) if color == OVERFLOW else stop
        left -= batch.count


@kernel
def build_batches(world: State) -> None:
    solver = world.solver
    if _assign_levels(world):
        return
    solver.graph_hash.resize(0)
    zoning = _Zoning()
    zoning.bits = ZONE_BITS if len(world.narrow.solver_contacts) > 2000 else 0
    while len(world.bodies) >> zoning.shift >= 1 << zoning.bits:
        zoning.shift += 1
    _count(world, zoning)
    if world.joints.count:
        count_joints(world)
    solver.batch_indices.resize(0)
    body_count = BODY_BLOCK
    for level_index in range(LEVELS):
        level = solver.levels[level_index]
        count, level.batch_start = level.body_stop, len(solver.batch_indices)
        level.body_start = level.body_stop = body_count
        body_count += count + (-count & (BODY_BLOCK - 1))
        if count > 0:
            for group in range(level_index * BINS, (level_index + 1) * BINS):
                _open_batches(world, zoning, group)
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
        bin_index = _bin_of(world, zoning, contact)
        batch_slot = solver.bin_counts[bin_index]
        solver.bin_counts[bin_index] += WIDTH if contact.batch_key >> 1 == OVERFLOW else 1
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
