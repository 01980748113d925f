"""Shares the step's loops among threads.

A shared loop is cut into chunks that touch no common row, so the result does not depend on who
does which. The stepping thread takes chunks from the front and helpers from the back, and it
waits only for chunks that a helper has begun: a helper that never shows up costs nothing.

There is one chunk to a thread, so each has the same rows in every loop, in its own cache.
"""

import math

from carom.collision.narrow import examine
from carom.native.kernel import inline, kernel, long_kernel
from carom.native.record import Record
from carom.native.system import Counter, bump, give_way, peek, publish, seconds
from carom.rigid.contact_lanes import prepare, relax, solve
from carom.rigid.flight import arrive, gather_forces, launch
from carom.rigid.harvest import harvest_bodies, harvest_contacts
from carom.rigid.kicks import drift, first_kick, kick, weigh_pulls
from carom.rigid.roots import fill_seats
from carom.state.scratch import Level
from carom.state.world import State

PULL, LAUNCH, EXAMINE, SEAT, PATHS, ARRIVE = range(6)  # over rows
WEIGH, FIRST_KICK, KICK, HALF_KICK, DRIFT = range(6, 11)  # over blocks of seats
PREPARE, SOLVE, RELAX, FORCES = range(11, 15)  # over batches
FEWEST_ROWS, FEWEST_BATCHES = 128, 8
"""In a chunk."""
PATIENT_SPINS = 4000
"""After so many looks, a waiting thread lets others have its processor."""
LINGERING = 0.0003
"""The seconds that a helper waits for another step. Waking it again would take nearly as long."""
CHUNK = 1 << 32


class Offer(Record, align=64):
    """A job. It fills one cache line, as each line that passes between threads is a long wait."""

    claims: Counter  # the chunks left, times CHUNK, plus those taken from the back
    on_duty: Counter  # whether helpers should stay
    job: int
    start: int
    stop: int
    chunks: int


class Reply(Record, align=64):
    finished: Counter  # the chunks that helpers have done in this step
    failed: Counter


class Crew(Record):
    offer: Offer
    reply: Reply
    helpers: int  # how many have been called for this step
    taken: int  # the chunks that helpers have begun in this step


@kernel
def work(world: State, job: int, start: int, stop: int) -> None:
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
    elif job == WEIGH:
        weigh_pulls(world, start, stop)
    elif job == FIRST_KICK:
        first_kick(world, start, stop)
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
def _do_chunk(world: State, offer: Offer, chunk: int) -> None:
    size = offer.stop - offer.start
    start = offer.start + size * chunk // offer.chunks
    work(world, offer.job, start, offer.start + size * (chunk + 1) // offer.chunks)


@kernel
def share(world: State, crew: Crew, job: int, start: int, stop: int) -> None:
    """Do a job for a range of rows."""
    fewest = FEWEST_BATCHES if job >= PREPARE else FEWEST_ROWS
    chunks = min(crew.helpers + 1, (stop - start) // fewest)
    if chunks < 2:
        work(world, job, start, stop)
        return
    offer, own, spins = crew.offer, 1, 0
    offer.job, offer.start, offer.stop, offer.chunks = job, start, stop, chunks
    publish(offer.claims, (chunks - 1) * CHUNK)
    work(world, job, start, start + (stop - start) // chunks)
    while peek(offer.claims) >= CHUNK and bump(offer.claims, -CHUNK) >= CHUNK:
        _do_chunk(world, offer, own)
        own += 1
    crew.taken += chunks - own
    while peek(crew.reply.finished) < crew.taken:
        spins += 1
        if spins > PATIENT_SPINS:
            give_way()
        if peek(crew.reply.failed):
            raise RuntimeError("a helper thread failed")


@kernel
def share_by_color(world: State, crew: Crew, job: int, level: Level) -> None:
    """Do a job for a level's batches, a colour at a time.

    Most jobs need that. The others gain by it, as each thread then always has the same batches.
    """
    if crew.helpers == 0:
        work(world, job, level.batch_start, level.batch_stop)
        return
    start = level.batch_start
    while start < level.batch_stop:
        stop = world.lineups[start].color_stop
        share(world, crew, job, start, stop)
        start = stop


@long_kernel
def assist(world: State, crew: Crew) -> None:
    """Help until no step has run for a moment. The world is touched only while a chunk is held."""
    offer, spins, leaving = crew.offer, 0, math.inf
    while True:
        if peek(offer.on_duty):
            leaving = math.inf
        else:
            leaving = min(leaving, seconds() + LINGERING)
            if seconds() > leaving:
                return
        claims = bump(offer.claims, 1 - CHUNK) if peek(offer.claims) >= CHUNK else 0
        if claims >= CHUNK:
            _do_chunk(world, offer, offer.chunks - 1 - claims % CHUNK)
            bump(crew.reply.finished, 1)
            spins = 0
        elif spins > PATIENT_SPINS:
            give_way()
        spins += 1
