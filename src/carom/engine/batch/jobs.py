"""The long jobs of a batch, which threads share by copy: stepping, casting rays and painting.

Each thread begins with the same copies every time, which keeps them in its cache, and then helps
the others. Copies share nothing that a job changes, so who does which cannot matter.
"""

from carom.engine.batch.copying import copies_in, prefetch_copies, swap_scratch
from carom.engine.batch.raster import paint_world
from carom.engine.batch.records import Batch, Copy, Workspace
from carom.engine.edits.forces import clear_forces, correct_velocities, forget_forces
from carom.engine.queries.cast import cast_rays
from carom.engine.queries.context import QueryContext
from carom.engine.state.world import State
from carom.engine.step import step
from carom.native.atomics import atomic_add, atomic_store
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel, nogil_kernel

STEP, STEP_HOLDING_FORCES, CAST, PAINT = range(4)
RAY_VALUES = 5
"""In `batch.values`, a ray's start and end give way to its point, normal and fraction."""


@inline
def _take_steps(copy: Copy, workspace: Workspace, dt: float, count: int, hold: bool) -> None:
    world = copy.world
    for number in range(count):
        if len(world.bodies_with_forces):
            correct_velocities(world, dt, number == 0 or not hold)
        copy.failed = world.untimed = True  # failed, in case memory runs out in mid-step
        step(world, workspace.scheduler, dt)
        copy.failed, world.untimed = len(world.runaways) > 0, False
        for slot in world.runaways:
            forget_forces(world, slot)
        if len(world.bodies_with_forces) and (copy.failed or number == count - 1 or not hold):
            clear_forces(world)
        if copy.failed:
            return


@inline
def _cast_from_values(batch: Batch, world: State, query: QueryContext, row: int) -> None:
    values, count = batch.values, len(query.starts)
    for ray in range(count):
        at = (row * count + ray) * RAY_VALUES
        query.starts[ray] = Vec(values[at], values[at + 1])
        query.ends[ray] = Vec(values[at + 2], values[at + 3])
    cast_rays(world, query)
    for ray in range(count):
        at, point, normal = (row * count + ray) * RAY_VALUES, query.points[ray], query.normals[ray]
        values[at], values[at + 1] = point.x, point.y
        values[at + 2], values[at + 3] = normal.x, normal.y
        values[at + 4] = query.fractions[ray]


@kernel
def prepare_rays(workspace: Workspace, rules: QueryContext, count: int) -> None:
    """Make room for `count` rays, which see what `rules` lets a query see."""
    query = workspace.query
    query.filter, query.filtered, query.sensors = rules.filter, rules.filtered, rules.sensors
    query.ignored.resize(0)
    for slot in rules.ignored:
        query.ignored.append(slot)
    query.starts.resize(count)
    query.ends.resize(count)
    query.fractions.resize(count)
    query.points.resize(count)
    query.normals.resize(count)
    query.bodies.resize(count)


@kernel
def share_out(batch: Batch, count: int, threads: int) -> None:
    batch.shares.resize(threads)
    for thread in range(threads):
        atomic_store(batch.shares[thread].next, count * thread // threads)
        batch.shares[thread].stop = count * (thread + 1) // threads


@kernel
def _work_on(batch: Batch, workspace: Workspace, job: int, index: int, argument: int) -> None:
    copy = batch.copies[index]
    if job == PAINT:
        paint_world(workspace.coverage, copy.world, batch.picture, index)
        return
    swap_scratch(batch, workspace, index)
    if job == CAST:
        _cast_from_values(batch, copy.world, workspace.query, index)
    elif not copy.failed:
        _take_steps(copy, workspace, batch.dt, argument, job == STEP_HOLDING_FORCES)
    swap_scratch(batch, workspace, index)


@nogil_kernel
def run_job(
    batch: Batch, workspace: Workspace, thread: int, masked: bool, job: int, argument: int
) -> None:
    """Work until no copy is left. The `argument` of a step is how many to take."""
    copies, threads = copies_in(batch, masked), len(batch.shares)
    for turn in range(threads):
        share = batch.shares[(thread + turn) % threads]
        row, last = atomic_add(share.next, 1), share.stop - 1
        while row <= last:
            if row < last and job < CAST:
                prefetch_copies(batch, copies[row + 1], copies[min(row + 2, last)])
            _work_on(batch, workspace, job, copies[row], argument)
            row = atomic_add(share.next, 1)


@nogil_kernel
def run_alone(batch: Batch, workspace: Workspace, masked: bool, job: int, argument: int) -> None:
    share_out(batch, len(copies_in(batch, masked)), 1)
    run_job(batch, workspace, 0, masked, job, argument)
