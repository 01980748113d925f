"""Shares the step's loops among threads.

A shared loop is cut into chunks that touch no common row, so the result does not depend on who
does which. The stepping thread takes chunks from the front and helpers from the back, and it
waits only for chunks that a helper has begun: a helper that never shows up costs nothing.
"""

from carom.collision.narrow import examine
from carom.native.kernel import inline, kernel, long_kernel
from carom.native.record import Record
from carom.native.system import Counter, bump, give_way, peek, publish
from carom.rigid.contact_lanes import prepare, relax, rescale, solve
from carom.rigid.flight import arrive, gather_forces, launch
from carom.rigid.harvest import harvest_bodies, harvest_contacts
from carom.rigid.roots import fill_seats
from carom.state.scratch import Level
from carom.state.world import State

PULL, LAUNCH, EXAMINE, SEAT, PREPARE, RESCALE, SOLVE, RELAX, FORCES, PATHS, ARRIVE = range(11)
ROWS_A_CHUNK, BATCHES_A_CHUNK = 256, 24
PATIENT_SPINS = 4000


class Crew(Record):
    unclaimed: Counter
    taken_from_back: Counter
    finished: Counter
    on_duty: Counter  # whether helpers should stay
    failed: Counter
    helped: bool  # whether helpers have been called for this step
    job: int
    start: int
    stop: int
    chunks: int


@kernel
def _work(world: State, job: int, start: int, stop: int) -> None:
    if job == SOLVE:
        solve(world, start, stop)
    elif job == RELAX:
        relax(world, start, stop)
    elif job == RESCALE:
        rescale(world, start, stop)
    elif job == PREPARE:
        prepare(world, start, stop)
    elif job == EXAMINE:
        examine(world, start, stop, False)
    elif job == PULL:
        gather_forces(world, start, stop)
    elif job == LAUNCH:
        launch(world, start, stop)
    elif job == SEAT:
        fill_seats(world, start, stop)
    elif job == FORCES:
        harvest_contacts(world, start, stop)
    elif job == PATHS:
        harvest_bodies(world, start, stop)
    else:
        arrive(world, start, stop)


@inline
def _do_chunk(world: State, crew: Crew, chunk: int) -> None:
    size = crew.stop - crew.start
    start = crew.start + size * chunk // crew.chunks
    _work(world, crew.job, start, crew.start + size * (chunk + 1) // crew.chunks)


@kernel
def share(world: State, crew: Crew, job: int, start: int, stop: int) -> None:
    """Do a job for a range of rows."""
    grain = BATCHES_A_CHUNK if PREPARE <= job <= FORCES else ROWS_A_CHUNK
    if not crew.helped or stop - start < 2 * grain:
        _work(world, job, start, stop)
        return
    crew.job, crew.start, crew.stop, crew.chunks = job, start, stop, (stop - start) // grain
    publish(crew.taken_from_back, 0)
    publish(crew.finished, 0)
    publish(crew.unclaimed, crew.chunks)
    own = spins = 0
    while bump(crew.unclaimed, -1) > 0:
        _do_chunk(world, crew, own)
        own += 1
    while peek(crew.finished) < crew.chunks - own:
        spins += 1
        if spins > PATIENT_SPINS:
            give_way()
        if peek(crew.failed):
            raise RuntimeError("a helper thread failed")


@kernel
def share_by_color(world: State, crew: Crew, job: int, level: Level) -> None:
    """Do a job for a level's batches. Only those of one colour may be done at once."""
    if not crew.helped:
        _work(world, job, level.batch_start, level.batch_stop)
        return
    start = level.batch_start
    while start < level.batch_stop:
        stop = world.lineups[start].color_stop
        share(world, crew, job, start, stop)
        start = stop


@long_kernel
def assist(world: State, crew: Crew) -> None:
    """Help until the step ends. The world is touched only while a chunk is held."""
    spins = 0
    while peek(crew.on_duty):
        if peek(crew.unclaimed) > 0 and bump(crew.unclaimed, -1) > 0:
            _do_chunk(world, crew, crew.chunks - 1 - bump(crew.taken_from_back, 1))
            bump(crew.finished, 1)
            spins = 0
        elif spins > PATIENT_SPINS:
            give_way()
        spins += 1
