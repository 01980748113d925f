"""The joint solver, a batch at a time.

Each sub-step aims the velocities at where the joint will be after the drift, curvature included,
and relaxes them along the new axes. That is RATTLE (Andersen 1983), so pendulums keep swinging.
"""

import math

from carom.engine.constraints.softness import gather_bodies, make_softness, scatter_bodies
from carom.engine.joints.couplings import solve_couplings
from carom.engine.joints.drives import softened, solve_free_axis
from carom.engine.joints.jacobians import (
    add_impulses,
    add_to,
    apply_impulse,
    clear,
    compute_jacobian,
    equality_impulses,
    speed_of,
)
from carom.engine.joints.kinds import (
    COUPLES_JOINTS,
    HOLDS_ANGLE,
    IS_ANGULAR,
    IS_SOFT,
    MOTOR_ON_SECOND,
    RIGID_POINT,
    has_trait,
)
from carom.engine.joints.solve_hinges import relax_hinges, solve_hinges
from carom.engine.joints.solve_pass import (
    COARSE_CYCLES,
    CYCLES_PER_SUBSTEP,
    DAMPING_RATIO,
    SolvePass,
)
from carom.engine.state.joints import Impulses, JointBatch
from carom.engine.state.solver import BodyPairW, SubstepLevel
from carom.engine.state.world import State
from carom.native.formula import VecW
from carom.native.kernel import inline, optional_kernel
from carom.native.maths import if_positive, sqrt

GRAB_HERTZ, GRAB_DAMPING_RATIO = 6.0, 0.8


@inline
def _solve_equalities(speed: BodyPairW, batch: JointBatch, stage: SolvePass) -> None:
    first, second, impulse, soft = batch.first, batch.second, batch.impulse, stage.softness
    one, two = equality_impulses(
        batch,
        speed_of(first, speed) + first.value * soft.bias_rate + first.curvature * stage.lead,
        speed_of(second, speed) + second.value * soft.bias_rate + second.curvature * stage.lead,
    )
    change = softened(batch, VecW(one, two), stage)
    one, two = impulse.first + change.x, impulse.second + change.y
    if has_trait(batch.kind, IS_SOFT):
        size, most = sqrt(one * one + two * two), batch.motor_limit * stage.impulse_duration
        share = if_positive(size - most, most / size, 1.0)
        one, two = one * share, two * share
    apply_impulse(speed, batch, first, one - impulse.first)
    apply_impulse(speed, batch, second, two - impulse.second)
    impulse.first, impulse.second = one, two


@inline
def _solve(
    world: State, speed: BodyPairW, batch: JointBatch, stage: SolvePass, grab: SolvePass
) -> None:
    if batch.equality_count:
        _solve_equalities(speed, batch, grab if has_trait(batch.kind, IS_SOFT) else stage)
    if not batch.no_third_axis:
        solve_free_axis(speed, batch, stage)
    scatter_bodies(speed, world.solver.velocities, batch.a, batch.b)


@inline
def _prepare_pass(stage: SolvePass, grab: SolvePass, h: float, impulse_duration: float) -> None:
    stage.h, stage.impulse_duration = h, impulse_duration
    grab.impulse_duration = impulse_duration
    make_softness(grab.softness, 2 * math.pi * GRAB_HERTZ, GRAB_DAMPING_RATIO, h, impulse_duration)


@optional_kernel
def solve_joints(
    world: State, level: SubstepLevel, h: float, impulse_duration: float, coarse: bool
) -> None:
    speed, stage, grab = BodyPairW(), SolvePass(), SolvePass()
    _prepare_pass(stage, grab, h, impulse_duration)
    cycles = COARSE_CYCLES if coarse else CYCLES_PER_SUBSTEP
    make_softness(stage.softness, 2 * math.pi * cycles / h, DAMPING_RATIO, h, impulse_duration)
    stage.lead, stage.spring_time = 0.5 * h, impulse_duration
    for index in range(level.joint_start, level.joint_stop):
        batch = world.joints.batches[index]
        if has_trait(batch.kind, RIGID_POINT):
            solve_hinges(world, batch, stage)
            continue
        if has_trait(batch.kind, COUPLES_JOINTS):
            solve_couplings(world, batch, stage, False)
            continue
        gather_bodies(speed, world.solver.velocities, batch.a, batch.b)
        add_to(speed, batch.pending, 1.0)
        _solve(world, speed, batch, stage, grab)


@inline
def _blend(out: Impulses, batch: JointBatch, factor: float, warm_scale: float) -> None:
    now, old = batch.impulse, batch.warm_impulse
    out.first = now.first * factor + old.first * warm_scale
    out.second = now.second * factor + old.second * warm_scale
    if not batch.no_third_axis:
        out.limit = now.limit * factor + old.limit * warm_scale
        out.motor = now.motor * factor + old.motor * warm_scale
        out.spring = now.spring * factor + old.spring * warm_scale


@optional_kernel
def rescale_joints(world: State, level: SubstepLevel, factor: float, warm_scale: float) -> None:
    for index in range(level.joint_start, level.joint_stop):
        batch = world.joints.batches[index]
        _blend(batch.impulse, batch, factor, warm_scale)


@inline
def _accumulate_forces(batch: JointBatch) -> None:
    impulse = batch.impulse
    if batch.equality_count:
        batch.total_force += batch.first.linear_b * impulse.first
        batch.total_force += batch.second.linear_b * impulse.second
    if not batch.no_third_axis:
        third = impulse.limit + impulse.spring
        if has_trait(batch.kind, MOTOR_ON_SECOND):
            batch.total_torque += impulse.motor
        else:
            third += impulse.motor
        batch.total_force += batch.third.linear_b * third
        if has_trait(batch.kind, HOLDS_ANGLE):
            batch.total_torque += impulse.second
        elif has_trait(batch.kind, IS_ANGULAR):
            batch.total_torque += third


@optional_kernel
def relax_joints(world: State, level: SubstepLevel, h: float, impulse_duration: float) -> None:
    """Turn the axes to where the bodies have drifted, and solve rigidly along them."""
    speed = BodyPairW()
    delta = BodyPairW()
    repeated = Impulses()
    stage = SolvePass()
    grab = SolvePass()
    _prepare_pass(stage, grab, h, impulse_duration)
    stage.spring_time = max(impulse_duration - h, 0.0)
    for index in range(level.joint_start, level.joint_stop):
        batch = world.joints.batches[index]
        if has_trait(batch.kind, RIGID_POINT):
            relax_hinges(world, batch, stage)
            continue
        if has_trait(batch.kind, COUPLES_JOINTS):
            solve_couplings(world, batch, stage, True)
            continue
        gather_bodies(delta, world.solver.deltas, batch.a, batch.b)
        gather_bodies(speed, world.solver.velocities, batch.a, batch.b)
        # A kick repeats these impulses along the old axes, where they belong along the new.
        _blend(repeated, batch, 1.0, 1.0 if impulse_duration < h else 0.0)
        clear(batch.pending)
        add_impulses(batch.pending, batch, repeated, -1.0)
        compute_jacobian(batch, delta, speed)
        add_impulses(batch.pending, batch, repeated, 1.0)
        if impulse_duration > h:  # the closing half kick has been given already
            add_to(speed, batch.pending, 1 - h / impulse_duration)
        _solve(world, speed, batch, stage, grab)
        _accumulate_forces(batch)
