"""The sub-stepped solver for what rests: kick, solve, drift, relax.

The first and last kicks are half as long, as in velocity Verlet, so that a steady acceleration
gives exact positions. A kick repeats all that the last sub-step did to a body's velocity. That is
gravity and the warm start of every contact at once, with no pass over the contacts.
"""

from carom.native.gather import read_rows, write_rows
from carom.native.kernel import inline, kernel
from carom.native.machine import WIDTH
from carom.rigid.contact_lanes import Softness, prepare, relax, rescale, soften, solve
from carom.rigid.islands import contact_frequency
from carom.state.scratch import Level
from carom.state.world import State

SEATS_PER_VECTOR = WIDTH // 4


@inline
def _first_kick(world: State, level: Level, h: float) -> None:
    """Half a kick. The other half ended the last step; the next kick will repeat both."""
    gains = world.earlier_speeds  # which holds accelerations until now
    for seat in range(level.seat_start, level.seat_stop, SEATS_PER_VECTOR):
        write_rows(gains, seat, read_rows(gains, seat) * (0.5 * h))
    prepare(world, level, 0.5 * h)
    for seat in range(level.seat_start, level.seat_stop, SEATS_PER_VECTOR):
        speed, gain = read_rows(world.speeds, seat), read_rows(gains, seat)
        write_rows(world.speeds, seat, speed + gain)
        write_rows(world.earlier_speeds, seat, speed - gain)


@inline
def _kick(world: State, level: Level, share: float) -> None:
    for seat in range(level.seat_start, level.seat_stop, SEATS_PER_VECTOR):
        speed = read_rows(world.speeds, seat)
        gain = speed - read_rows(world.earlier_speeds, seat)
        write_rows(world.earlier_speeds, seat, speed)
        write_rows(world.speeds, seat, speed + gain * share)


@inline
def _drift(world: State, level: Level, h: float) -> None:
    for seat in range(level.seat_start, level.seat_stop, SEATS_PER_VECTOR):
        shift = read_rows(world.shifts, seat) + read_rows(world.speeds, seat) * h
        write_rows(world.shifts, seat, shift)


@kernel
def take_substeps(world: State, rank: int) -> float:
    """Step one sub-step class. Returns the time that its last impulses stand for."""
    level, count = world.levels[rank], world.substeps << rank
    h, frequency = world.dt / count, contact_frequency(world, rank)
    loose, anchored = Softness(), Softness()
    for substep in range(count):
        soften(loose, frequency, h)
        soften(anchored, 2 * frequency, h)
        if substep == 0:
            _first_kick(world, level, h)
            loose.give, anchored.give = 2 * loose.give, 2 * anchored.give  # for half an impulse
        else:
            if substep == 1:
                rescale(world, level, 1.0, 1.0)
            _kick(world, level, 1.0)
        solve(world, level, loose, anchored, h)
        _drift(world, level, h)
        if substep == count - 1:
            rescale(world, level, 1.5, 1.5 if substep == 0 else 0.0)
            _kick(world, level, 0.5)
        relax(world, level, h)
    return 1.5 * h
