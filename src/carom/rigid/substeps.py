"""The sub-stepped solver for what rests or is joined: kick, solve, drift, relax.

The first and last kicks are half as long, as in velocity Verlet, so that a steady acceleration
gives exact positions.
"""

from carom.native.kernel import inline, kernel
from carom.rigid.crew import (
    DRIFT,
    FIRST_KICK,
    FORCES,
    HALF_KICK,
    KICK,
    PATHS,
    PREPARE,
    RELAX,
    SOLVE,
    WEIGH,
    Crew,
    share,
    share_by_color,
    work,
)
from carom.rigid.harvest import follow_bodies, report_contacts
from carom.rigid.islands import contact_frequency
from carom.rigid.joints.exact import solve_exactly
from carom.rigid.joints.lanes import relax_joints, rescale_joints, solve_joints
from carom.rigid.joints.loading import prepare_joints
from carom.rigid.joints.results import harvest_joints
from carom.rigid.kicks import SEAT_BLOCK
from carom.state.scratch import Level
from carom.state.world import State


@inline
def _move_seats(world: State, crew: Crew, job: int, level: Level) -> None:
    start, stop = level.seat_start // SEAT_BLOCK, (level.seat_stop - 1) // SEAT_BLOCK + 1
    if level.batch_stop - level.batch_start > level.joint_stop - level.joint_start:
        share(world, crew, job, start, stop)
    else:  # joints are not shared, so their seats stay in this thread's cache
        work(world, job, start, stop)


@inline
def _begin(world: State, crew: Crew, level: Level, h: float, hard: bool) -> None:
    _move_seats(world, crew, WEIGH, level)
    if level.joint_stop > level.joint_start:
        prepare_joints(world, level, 0.5 * h, hard)
    share_by_color(world, crew, PREPARE, level)
    if hard and level.joint_stop > level.joint_start:
        solve_exactly(world, level, 0.5 * h)
    _move_seats(world, crew, FIRST_KICK, level)


@inline
def _rescale(world: State, level: Level, factor: float, carried: float) -> None:
    if level.joint_stop > level.joint_start:
        rescale_joints(world, level, factor, carried)
    world.substep.factor, world.substep.carried = factor, carried


@kernel
def take_substeps(world: State, crew: Crew, rank: int) -> None:
    """Step one sub-step class."""
    level, count = world.levels[rank], world.substeps << rank
    h, jointed = world.dt / count, level.joint_stop > level.joint_start
    now = world.substep
    now.h, now.window, now.frequency = h, 0.5 * h, contact_frequency(world, rank)
    _begin(world, crew, level, h, rank > 0)
    for substep in range(count):
        if substep == 1:
            _rescale(world, level, 1.0, 1.0)
            now.window = h
        if substep > 0:
            _move_seats(world, crew, KICK, level)

        if jointed:
            solve_joints(world, level, h, now.window)
        share_by_color(world, crew, SOLVE, level)
        now.factor = 0.0
        _move_seats(world, crew, DRIFT, level)

        if substep == count - 1:
            _rescale(world, level, 1.5, 1.5 if substep == 0 else 0.0)
            _move_seats(world, crew, HALF_KICK, level)
            now.window = 1.5 * h
        if jointed:
            relax_joints(world, level, h, now.window)
        share_by_color(world, crew, RELAX, level)
        now.factor = 0.0

    if jointed:
        harvest_joints(world, level, now.window)
    share_by_color(world, crew, FORCES, level)
    report_contacts(world, level)
    share(world, crew, PATHS, level.seat_start, level.seat_stop)
    follow_bodies(world, level)
