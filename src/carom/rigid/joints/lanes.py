"""The joint solver, a batch at a time.

Each sub-step aims the velocities at where the joint will be after the drift, curvature included,
and relaxes them along the new axes. That is RATTLE (Andersen 1983), so pendulums keep swinging.
"""

import math

from carom.native.kernel import inline, optional_kernel
from carom.native.maths import if_positive, sqrt
from carom.rigid.joints.axes import (
    add_impulses,
    add_to,
    clear,
    held_impulses,
    measure,
    push,
    speed_of,
)
from carom.rigid.joints.drives import solve_third
from carom.rigid.joints.pivots import relax_pivots, solve_pivots
from carom.rigid.joints.stages import CYCLES_PER_SUBSTEP, DAMPING_RATIO, Pass
from carom.rigid.pairs import commit, fetch, soften
from carom.state.joints import GEAR, GRAB, PIN, SLIDER, WHEEL, Impulses, JointBatch
from carom.state.scratch import Level, Pair
from carom.state.world import State

GRAB_HERTZ, GRAB_DAMPING_RATIO = 6.0, 0.8


@inline
def _hold(speed: Pair, batch: JointBatch, stage: Pass) -> None:
    first, second, impulse, soft = batch.first, batch.second, batch.impulse, stage.softness
    one, two = held_impulses(
        batch,
        speed_of(first, speed) + first.value * soft.rate + first.curve * stage.lead,
        speed_of(second, speed) + second.value * soft.rate + second.curve * stage.lead,
    )
    firm = 1 / (1 + soft.give)
    one, two = (impulse.first - one) * firm, (impulse.second - two) * firm
    if batch.kind == GRAB:
        size, most = sqrt(one * one + two * two), batch.motor_limit * stage.window
        share = if_positive(size - most, most / size, 1.0)
        one, two = one * share, two * share
    push(speed, batch, first, one - impulse.first)
    push(speed, batch, second, two - impulse.second)
    impulse.first, impulse.second = one, two


@inline
def _solve(world: State, speed: Pair, batch: JointBatch, stage: Pass, grab: Pass) -> None:
    if batch.held:
        _hold(speed, batch, grab if batch.kind == GRAB else stage)
    if not batch.plain:
        solve_third(speed, batch, stage)
    commit(speed, world.speeds, batch.a, batch.b)


@inline
def _plan(stage: Pass, grab: Pass, h: float, window: float) -> None:
    stage.h, stage.window = h, window
    grab.window = window
    soften(grab.softness, 2 * math.pi * GRAB_HERTZ, GRAB_DAMPING_RATIO, h, window)


@optional_kernel
def solve_joints(world: State, level: Level, h: float, window: float) -> None:
    speed, stage, grab = Pair(), Pass(), Pass()
    _plan(stage, grab, h, window)
    soften(stage.softness, 2 * math.pi * CYCLES_PER_SUBSTEP / h, DAMPING_RATIO, h, window)
    stage.lead, stage.spring_time = 0.5 * h, window
    for index in range(level.joint_start, level.joint_stop):
        batch = world.joints.batches[index]
        if batch.plain and batch.kind == PIN:
            solve_pivots(world, batch, stage)
            continue
        fetch(speed, world.speeds, batch.a, batch.b)
        add_to(speed, batch.pending, 1.0)
        _solve(world, speed, batch, stage, grab)


@inline
def _blend(out: Impulses, batch: JointBatch, factor: float, carried: float) -> None:
    now, old = batch.impulse, batch.carried
    out.first = now.first * factor + old.first * carried
    out.second = now.second * factor + old.second * carried
    if not batch.plain:
        out.limit = now.limit * factor + old.limit * carried
        out.motor = now.motor * factor + old.motor * carried
        out.spring = now.spring * factor + old.spring * carried


@optional_kernel
def rescale_joints(world: State, level: Level, factor: float, carried: float) -> None:
    for index in range(level.joint_start, level.joint_stop):
        batch = world.joints.batches[index]
        _blend(batch.impulse, batch, factor, carried)


@inline
def _tally(batch: JointBatch) -> None:
    impulse = batch.impulse
    if batch.held:
        batch.total_force += batch.first.along_b * impulse.first
        batch.total_force += batch.second.along_b * impulse.second
    if not batch.plain:
        third = impulse.limit + impulse.spring
        if batch.kind == WHEEL:
            batch.total_torque += impulse.motor
        else:
            third += impulse.motor
        batch.total_force += batch.third.along_b * third
        if batch.kind == SLIDER:
            batch.total_torque += impulse.second
        elif batch.kind == PIN or batch.kind == GEAR:
            batch.total_torque += third


@optional_kernel
def relax_joints(world: State, level: Level, h: float, window: float) -> None:
    """Turn the axes to where the bodies have drifted, and solve rigidly along them."""
    speed, shift, repeated, stage, grab = Pair(), Pair(), Impulses(), Pass(), Pass()
    _plan(stage, grab, h, window)
    stage.spring_time = max(window - h, 0.0)
    for index in range(level.joint_start, level.joint_stop):
        batch = world.joints.batches[index]
        if batch.plain and batch.kind == PIN:
            relax_pivots(world, batch, stage)
            continue
        fetch(shift, world.shifts, batch.a, batch.b)
        fetch(speed, world.speeds, batch.a, batch.b)
        # A kick repeats these impulses along the old axes, where they belong along the new.
        _blend(repeated, batch, 1.0, 1.0 if window < h else 0.0)
        clear(batch.pending)
        add_impulses(batch.pending, batch, repeated, -1.0)
        measure(batch, shift, speed)
        add_impulses(batch.pending, batch, repeated, 1.0)
        if window > h:  # the closing half kick has been given already
            add_to(speed, batch.pending, 1 - h / window)
        _solve(world, speed, batch, stage, grab)
        _tally(batch)
