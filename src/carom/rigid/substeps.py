"""The sub-stepped solver for what rests or is joined: kick, solve, drift, relax.

The first and last kicks are half as long, as in velocity Verlet, so that a steady acceleration
gives exact positions. A kick repeats all that the last sub-step did to a body's velocity. That is
gravity and the warm start of every constraint at once, with no pass over the constraints.
"""

from carom.native.gather import read_rows, write_rows
from carom.native.kernel import inline, kernel
from carom.native.machine import WIDTH
from carom.rigid.crew import (
    FORCES,
    PATHS,
    PREPARE,
    RELAX,
    RESCALE,
    SOLVE,
    Crew,
    share,
    share_by_color,
)
from carom.rigid.harvest import follow_bodies, report_contacts
from carom.rigid.islands import contact_frequency
from carom.rigid.joints.exact import solve_exactly
from carom.rigid.joints.lanes import relax_joints, rescale_joints, solve_joints
from carom.rigid.joints.loading import prepare_joints
from carom.rigid.joints.results import harvest_joints
from carom.state.scratch import Level
from carom.state.world import State

SEATS_PER_VECTOR = WIDTH // 4


@inline
def _first_kick(world: State, crew: Crew, level: Level, h: float, hard: bool) -> None:
    """Half a kick. The other half ended the last step; the next kick will repeat both."""
    gains = world.earlier_speeds  # which holds accelerations until now
    for seat in range(level.seat_start, level.seat_stop, SEATS_PER_VECTOR):
        write_rows(gains, seat, read_rows(gains, seat) * (0.5 * h))
    if level.joint_stop > level.joint_start:
        prepare_joints(world, level, 0.5 * h, hard)
    share_by_color(world, crew, PREPARE, level)
    if hard and level.joint_stop > level.joint_start:
        solve_exactly(world, level, 0.5 * h)
    for seat in range(level.seat_start, level.seat_stop, SEATS_PER_VECTOR):
        speed, gain = read_rows(world.speeds, seat), read_rows(gains, seat)
        write_rows(world.speeds, seat, speed + gain)
        write_rows(world.earlier_speeds, seat, speed - gain)


@inline
def _kick(world: State, level: Level, part: float) -> None:
    for seat in range(level.seat_start, level.seat_stop, SEATS_PER_VECTOR):
        speed = read_rows(world.speeds, seat)
        gain = speed - read_rows(world.earlier_speeds, seat)
        write_rows(world.earlier_speeds, seat, speed)
        write_rows(world.speeds, seat, speed + gain * part)


@inline
def _drift(world: State, level: Level, h: float) -> None:
    for seat in range(level.seat_start, level.seat_stop, SEATS_PER_VECTOR):
        shift = read_rows(world.shifts, seat) + read_rows(world.speeds, seat) * h
        write_rows(world.shifts, seat, shift)


@inline
def _rescale(world: State, crew: Crew, level: Level, factor: float, carried: float) -> None:
    if level.joint_stop > level.joint_start:
        rescale_joints(world, level, factor, carried)
    world.substep.factor, world.substep.carried = factor, carried
    share(world, crew, RESCALE, level.batch_start, level.batch_stop)


@kernel
def take_substeps(world: State, crew: Crew, rank: int) -> None:
    """Step one sub-step class."""
    level, count = world.levels[rank], world.substeps << rank
    h, jointed = world.dt / count, level.joint_stop > level.joint_start
    now = world.substep
    now.h, now.window, now.frequency = h, 0.5 * h, contact_frequency(world, rank)
    _first_kick(world, crew, level, h, rank > 0)
    for substep in range(count):
        if substep == 1:
            _rescale(world, crew, level, 1.0, 1.0)
            now.window = h
        if substep > 0:
            _kick(world, level, 1.0)

        if jointed:
            solve_joints(world, level, h, now.window)
        share_by_color(world, crew, SOLVE, level)
        _drift(world, level, h)

        if substep == count - 1:
            _rescale(world, crew, level, 1.5, 1.5 if substep == 0 else 0.0)
            _kick(world, level, 0.5)
            now.window = 1.5 * h
        if jointed:
            relax_joints(world, level, h, now.window)
        share_by_color(world, crew, RELAX, level)

    if jointed:
        harvest_joints(world, level, now.window)
    share(world, crew, FORCES, level.batch_start, level.batch_stop)
    report_contacts(world, level)
    share(world, crew, PATHS, level.seat_start, level.seat_stop)
    follow_bodies(world, level)
