"""The sub-stepped solver for what rests or is joined: kick, solve, drift, relax.

The first and last kicks are half as long, as in velocity Verlet, so that a steady acceleration
gives exact positions.
"""

from carom.engine.forces.tabletop import prepare_tabletops, solve_tabletops
from carom.engine.joints.direct_solve import solve_directly
from carom.engine.joints.position_correction import has_open_joints
from carom.engine.joints.prepare import prepare_joints, start_joints
from carom.engine.joints.results import store_joint_forces
from carom.engine.joints.solve import relax_joints, rescale_joints, solve_joints
from carom.engine.joints.solve_pass import COARSE_SUBSTEPS
from carom.engine.solver.depenetration import depenetrate, store_sag
from carom.engine.solver.finalize import flag_fast_bodies, report_contacts
from carom.engine.solver.integrate import BODY_BLOCK
from carom.engine.solver.refinement import contact_frequency, substep_count
from carom.engine.solver.scheduler import (
    DRIFT,
    FIRST_KICK,
    HALF_KICK,
    KICK,
    PREPARE,
    RELAX,
    SCALE_ACCELERATIONS,
    SOLVE,
    STORE_IMPULSES,
    WRITE_BACK,
    Scheduler,
    parallel_for,
    parallel_for_colors,
    run_task,
)
from carom.engine.solver.turning_walls import find_turning_batches, follow_turning_walls
from carom.engine.state.solver import SubstepLevel
from carom.engine.state.world import State
from carom.native.kernel import inline, kernel


@inline
def _for_bodies(world: State, scheduler: Scheduler, job: int, level: SubstepLevel) -> None:
    start, stop = level.body_start // BODY_BLOCK, (level.body_stop - 1) // BODY_BLOCK + 1
    if level.batch_stop - level.batch_start > level.joint_stop - level.joint_start:
        parallel_for(world, scheduler, job, start, stop)
    else:  # joints are not shared, so their solver bodies stay in this thread's cache
        run_task(world, job, start, stop)


@inline
def _begin(world: State, scheduler: Scheduler, level_index: int, h: float) -> bool:
    """Prepare the constraints and give the first half kick. Returns whether bodies were moved."""
    level = world.solver.levels[level_index]
    jointed, moved = level.joint_stop > level.joint_start, False
    direct = jointed and level_index > 0
    _for_bodies(world, scheduler, SCALE_ACCELERATIONS, level)
    if jointed:
        prepare_joints(world, level, 0.5 * h, direct)
    parallel_for_colors(world, scheduler, PREPARE, level)
    if world.fields.has_tabletop:
        prepare_tabletops(world, level)
    if world.solver.displaced_levels >> level_index & 1 or (
        direct and has_open_joints(world, level)
    ):
        depenetrate(world, level, direct)
        moved = True
    world.solver.turning_batches.resize(0)
    if world.solver.turning_levels >> level_index & 1:
        find_turning_batches(world, level)
    if direct:
        start_joints(world, level, 0.5 * h, moved)
        solve_directly(world, level, 0.5 * h)
    _for_bodies(world, scheduler, FIRST_KICK, level)
    return moved


@inline
def _rescale(world: State, level: SubstepLevel, factor: float, warm_scale: float) -> None:
    if level.joint_stop > level.joint_start:
        rescale_joints(world, level, factor, warm_scale)
    world.solver.substep.impulse_scale, world.solver.substep.warm_start_scale = factor, warm_scale


@kernel
def take_substeps(world: State, scheduler: Scheduler, level_index: int) -> None:
    """Step one sub-step level."""
    level, count = world.solver.levels[level_index], substep_count(world, level_index)
    h, jointed = world.dt / count, level.joint_stop > level.joint_start
    now = world.solver.substep
    now.h, now.impulse_duration, now.frequency = h, 0.5 * h, contact_frequency(world, level_index)
    moved = _begin(world, scheduler, level_index, h)
    coarse = level_index == 0 and count <= COARSE_SUBSTEPS
    turning = len(world.solver.turning_batches) > 0
    for substep in range(count):
        if substep == 1:
            _rescale(world, level, 1.0, 1.0)
            now.impulse_duration = h
        if substep > 0:
            _for_bodies(world, scheduler, KICK, level)

        if turning:
            follow_turning_walls(world, h)
        if jointed:
            solve_joints(world, level, h, now.impulse_duration, coarse)
        parallel_for_colors(world, scheduler, SOLVE, level)
        if world.fields.has_tabletop:
            solve_tabletops(world)
        now.impulse_scale = 0.0
        _for_bodies(world, scheduler, DRIFT, level)

        if substep == count - 1:
            _rescale(world, level, 1.5, 1.5 if substep == 0 else 0.0)
            _for_bodies(world, scheduler, HALF_KICK, level)
            now.impulse_duration = 1.5 * h
            if turning:
                follow_turning_walls(world, 0.0)
        if jointed:
            relax_joints(world, level, h, now.impulse_duration)
        parallel_for_colors(world, scheduler, RELAX, level)
        if world.fields.has_tabletop:
            solve_tabletops(world)
        now.impulse_scale = 0.0

    if jointed:
        store_joint_forces(world, level, now.impulse_duration)
    parallel_for_colors(world, scheduler, STORE_IMPULSES, level)
    report_contacts(world, level)
    if moved:
        store_sag(world, level)
    parallel_for(world, scheduler, WRITE_BACK, level.body_start, level.body_stop)
    flag_fast_bodies(world, level)
