"""The joint solver, a batch at a time.

Each sub-step aims the velocities at where the joint will be after the drift, curvature included,
and relaxes them along the new axes. That is RATTLE (Andersen 1983), so pendulums keep swinging.
"""

import math

from carom.native.kernel import inline, kernel, optional_kernel
from carom.native.lanes import Lanes
from carom.native.maths import clamp, if_positive, inverse, larger, smaller, sqrt
from carom.native.record import Record
from carom.rigid.joints.axes import (
    add_impulses,
    add_to,
    clear,
    held_impulses,
    measure,
    push,
    response,
    speed_of,
)
from carom.rigid.pairs import Softness, commit, fetch, soften
from carom.state.joints import GEAR, GRAB, PIN, SLIDER, WHEEL, Axis, Impulses, JointBatch
from carom.state.scratch import Level, Pair
from carom.state.world import State

CYCLES_PER_SUBSTEP, DAMPING_RATIO = 0.3, 2.0
GRAB_HERTZ, GRAB_DAMPING_RATIO = 6.0, 0.8
SERVO_STEPS = 2.0
"""Near its target, a servo closes the gap with this time constant."""


class Pass(Record):
    softness: Softness
    h: float
    window: float  # the time that the impulses stand for
    lead: float  # how far ahead to allow for curvature
    spring_time: float  # the part of the window for which springs are yet to act
    servo_rate: float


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


class _Freedom(Record):
    """An axis, with the held impulses that must go with one along it to keep the joint whole."""

    first: Lanes
    second: Lanes
    mobility: Lanes


@inline
def _free(freedom: _Freedom, batch: JointBatch, axis: Axis) -> None:
    freedom.mobility = own = response(batch, axis, axis)
    if batch.held:
        one, two = response(batch, axis, batch.first), response(batch, axis, batch.second)
        freedom.first, freedom.second = held_impulses(batch, -one, -two)
        freedom.mobility = larger(own + freedom.first * one + freedom.second * two, own * 1e-6)


@kernel
def _drive(speed: Pair, batch: JointBatch, axis: Axis, freedom: _Freedom, change: Lanes) -> None:
    push(speed, batch, axis, change)
    if batch.held:
        push(speed, batch, batch.first, freedom.first * change)
        push(speed, batch, batch.second, freedom.second * change)
        batch.impulse.first += freedom.first * change
        batch.impulse.second += freedom.second * change


@inline
def _spring(speed: Pair, batch: JointBatch, freedom: _Freedom, stage: Pass) -> None:
    """Hooke's force, which keeps energy. One too stiff for the sub-step turns implicit."""
    old, time, h = batch.impulse.spring, stage.spring_time, stage.h
    kept = old * (1 - time / stage.window)
    implicit = clamp(batch.stiffness * freedom.mobility * (10 * h * h) - 1, 0.0, 1.0)
    damping = batch.damping + batch.stiffness * implicit * h
    unsprung = speed_of(batch.third, speed) - (old - kept) * freedom.mobility
    force = batch.stiffness * (batch.target - batch.third.value) - damping * unsprung
    batch.impulse.spring = kept + force * time / (1 + damping * freedom.mobility * time)
    _drive(speed, batch, batch.third, freedom, batch.impulse.spring - old)


@inline
def _motor(speed: Pair, batch: JointBatch, axis: Axis, freedom: _Freedom, stage: Pass) -> None:
    error = batch.target - axis.value
    distance = larger(error, -error)
    braking = sqrt(distance * batch.motor_limit * freedom.mobility)  # it can still stop in time
    pace = smaller(smaller(distance * stage.servo_rate, braking), batch.motor_speed)
    wanted = if_positive(batch.is_servo, if_positive(error, pace, -pace), batch.motor_speed)
    old, most = batch.impulse.motor, batch.motor_limit * stage.window
    change = (wanted - speed_of(axis, speed)) * inverse(freedom.mobility)
    batch.impulse.motor = clamp(old + change, -most, most)
    _drive(speed, batch, axis, freedom, batch.impulse.motor - old)


@inline
def _stop(gap: Lanes, opening: Lanes, apart: Lanes, mass: Lanes, stage: Pass) -> Lanes:
    """The impulse of one limit. `opening` is how its gap would grow with no impulse."""
    clear_of_it = smaller(gap, apart)
    wanted = if_positive(clear_of_it, gap * (-1 / stage.h), gap * -stage.softness.rate)
    firm = if_positive(clear_of_it, 1.0, 1 / (1 + stage.softness.give))
    return larger((wanted - opening) * mass * firm, 0.0)


@inline
def _limits(speed: Pair, batch: JointBatch, freedom: _Freedom, stage: Pass) -> None:
    axis, old, mass = batch.third, batch.impulse.limit, inverse(freedom.mobility)
    free = speed_of(axis, speed) + axis.curve * stage.lead - old * freedom.mobility
    apart = batch.upper - batch.lower
    up = _stop(axis.value - batch.lower, free, apart, mass, stage)
    batch.impulse.limit = up - _stop(batch.upper - axis.value, -free, apart, mass, stage)
    _drive(speed, batch, axis, freedom, batch.impulse.limit - old)


@kernel
def _solve_third(speed: Pair, batch: JointBatch, stage: Pass) -> None:
    freedom = _Freedom()
    driven = batch.second if batch.kind == WHEEL else batch.third
    _free(freedom, batch, driven)
    _motor(speed, batch, driven, freedom, stage)
    if batch.kind == WHEEL:
        _free(freedom, batch, batch.third)
    if stage.spring_time > 0:
        _spring(speed, batch, freedom, stage)
    _limits(speed, batch, freedom, stage)


@inline
def _solve(world: State, speed: Pair, batch: JointBatch, stage: Pass, grab: Pass) -> None:
    if batch.held:
        _hold(speed, batch, grab if batch.kind == GRAB else stage)
    if not batch.plain:
        _solve_third(speed, batch, stage)
    commit(speed, world.speeds, batch.a, batch.b)


@inline
def _plan(world: State, stage: Pass, grab: Pass, h: float, window: float) -> None:
    stage.h, stage.window, stage.servo_rate = h, window, 1 / (SERVO_STEPS * world.dt)
    grab.window = window
    soften(grab.softness, 2 * math.pi * GRAB_HERTZ, GRAB_DAMPING_RATIO, h, window)


@optional_kernel
def solve_joints(world: State, level: Level, h: float, window: float) -> None:
    speed, stage, grab = Pair(), Pass(), Pass()
    _plan(world, stage, grab, h, window)
    soften(stage.softness, 2 * math.pi * CYCLES_PER_SUBSTEP / h, DAMPING_RATIO, h, window)
    stage.lead, stage.spring_time = 0.5 * h, window
    for index in range(level.joint_start, level.joint_stop):
        batch = world.joints.batches[index]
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
    _plan(world, stage, grab, h, window)
    stage.spring_time = max(window - h, 0.0)
    for index in range(level.joint_start, level.joint_stop):
        batch = world.joints.batches[index]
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
