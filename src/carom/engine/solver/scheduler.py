"""Shares the step's loops among threads.

A shared loop is cut into chunks that touch no common row, so the result does not depend on who
does which. The stepping thread takes chunks from the front and workers from the back, and it
waits only for chunks that a worker has begun: a worker that never shows up costs nothing.

There is one chunk to a thread, so each has the same rows in every loop, in its own cache.
"""

import math

from carom.engine.constraints.solver_bodies import load_solver_bodies
from carom.engine.contacts.narrow_phase import collide_contacts
from carom.engine.solver.contact_solver import prepare, relax, solve
from carom.engine.solver.finalize import store_impulses, write_back_bodies
from carom.engine.solver.free_flight import finalize_bodies, gather_forces, predict_trajectories
from carom.engine.solver.integrate import drift, first_kick, kick, scale_accelerations
from carom.engine.state.solver import SubstepLevel
from carom.engine.state.world import State
from carom.native.atomics import (
    Counter,
    atomic_add,
    atomic_load,
    atomic_store,
    seconds,
    yield_thread,
)
from carom.native.kernel import inline, kernel, nogil_kernel
from carom.native.record import Record

GATHER_FORCES, PREDICT, COLLIDE, LOAD_BODIES, WRITE_BACK, FINALIZE = range(6)  # over rows
SCALE_ACCELERATIONS, FIRST_KICK, KICK, HALF_KICK, DRIFT = range(
    6, 11
)  # over blocks of solver bodies
PREPARE, SOLVE, RELAX, STORE_IMPULSES = range(11, 15)  # over batches
MIN_ROWS, MIN_BATCHES = 128, 8
"""In a chunk."""
SPINS_BEFORE_YIELD = 4000
"""After so many polls, a waiting thread lets others have its processor."""
IDLE_SECONDS = 0.0003
"""The seconds that a worker waits for another step. Waking it again would take nearly as long."""
CHUNK = 1 << 32


class Task(Record, align=64):
    """A job. It fills one cache line, as each line that passes between threads is a long wait."""

    claims: Counter  # the chunks left, times CHUNK, plus those taken from the back
    keep_running: Counter  # whether workers should stay
    job: int
    start: int
    stop: int
    chunks: int


class TaskStatus(Record, align=64):
    finished: Counter  # the chunks that workers have done in this step
    failed: Counter


class Scheduler(Record):
    task: Task
    status: TaskStatus
    workers: int  # how many have been called for this step
    taken: int  # the chunks that workers have begun in this step


@kernel
def run_task(world: State, job: int, start: int, stop: int) -> None:
    if job == SOLVE:
        solve(world, start, stop)
    elif job == RELAX:
        relax(world, start, stop)
    elif job == DRIFT:
        drift(world, start, stop)
    elif job == KICK:
        kick(world, start, stop, 1.0)
    elif job == HALF_KICK:
        kick(world, start, stop, 0.5)
    elif job == SCALE_ACCELERATIONS:
        scale_accelerations(world, start, stop)
    elif job == FIRST_KICK:
        first_kick(world, start, stop)
    elif job == PREPARE:
        prepare(world, start, stop)
    elif job == COLLIDE:
        collide_contacts(world, start, stop, False)
    elif job == GATHER_FORCES:
        gather_forces(world, start, stop)
    elif job == PREDICT:
        predict_trajectories(world, start, stop)
    elif job == LOAD_BODIES:
        load_solver_bodies(world, start, stop)
    elif job == STORE_IMPULSES:
        store_impulses(world, start, stop)
    elif job == WRITE_BACK:
        write_back_bodies(world, start, stop)
    else:
        finalize_bodies(world, start, stop)


@inline
def _do_chunk(world: State, task: Task, chunk: int) -> None:
    size = task.stop - task.start
    start = task.start + size * chunk // task.chunks
    run_task(world, task.job, start, task.start + size * (chunk + 1) // task.chunks)


@kernel
def parallel_for(world: State, scheduler: Scheduler, job: int, start: int, stop: int) -> None:
    """Do a job for a range of rows."""
    fewest = MIN_BATCHES if job >= PREPARE else MIN_ROWS
    chunks = min(scheduler.workers + 1, (stop - start) // fewest)
    if chunks < 2:
        run_task(world, job, start, stop)
        return
    task, own, spins = scheduler.task, 1, 0
    task.job, task.start, task.stop, task.chunks = job, start, stop, chunks
    atomic_store(task.claims, (chunks - 1) * CHUNK)
    run_task(world, job, start, start + (stop - start) // chunks)
    while atomic_load(task.claims) >= CHUNK and atomic_add(task.claims, -CHUNK) >= CHUNK:
        _do_chunk(world, task, own)
        own += 1
    scheduler.taken += chunks - own
    while atomic_load(scheduler.status.finished) < scheduler.taken:
        spins += 1
        if spins > SPINS_BEFORE_YIELD:
            yield_thread()
        if atomic_load(scheduler.status.failed):
            raise RuntimeError("a helper thread failed")


@kernel
def parallel_for_colors(world: State, scheduler: Scheduler, job: int, level: SubstepLevel) -> None:
    """Do a job for a level's batches, a colour at a time.

    Most jobs need that. The others gain by it, as each thread then always has the same batches.
    """
    if scheduler.workers == 0:
        run_task(world, job, level.batch_start, level.batch_stop)
        return
    start = level.batch_start
    while start < level.batch_stop:
        stop = world.solver.batch_indices[start].color_stop
        parallel_for(world, scheduler, job, start, stop)
        start = stop


@nogil_kernel
def worker_loop(world: State, scheduler: Scheduler) -> None:
    """Help until no step has run for a moment. The world is touched only while a chunk is held."""
    task, spins, leaving = scheduler.task, 0, math.inf
    while True:
        if atomic_load(task.keep_running):
            leaving = math.inf
        else:
            leaving = min(leaving, seconds() + IDLE_SECONDS)
            if seconds() > leaving:
                return
        claims = atomic_add(task.claims, 1 - CHUNK) if atomic_load(task.claims) >= CHUNK else 0
        if claims >= CHUNK:
            _do_chunk(world, task, task.chunks - 1 - claims % CHUNK)
            atomic_add(scheduler.status.finished, 1)
            spins = 0
        elif spins > SPINS_BEFORE_YIELD:
            yield_thread()
        spins += 1
