"""What acts on a joint's free coordinate: its motor, its spring and its limits."""

from carom.engine.joints.jacobians import apply_impulse, reduce_row, speed_of
from carom.engine.joints.kinds import IS_ANGULAR, MOTOR_ON_SECOND, has_trait
from carom.engine.joints.solve_pass import SolvePass
from carom.engine.state.joints import JacobianRow, JointBatch, ReducedRow
from carom.engine.state.solver import BodyPairW
from carom.native.formula import VecW, splat
from carom.native.kernel import inline, kernel
from carom.native.lanes import Lanes
from carom.native.maths import clamp, if_positive, inverse, maximum, minimum, sqrt

SERVO_STEPS = 2.0
"""Near its target, a servo closes the gap with this time constant."""
RETREAT_RATE = 0.1
"""The share of an overshoot of its limit that a motor takes back in a step. More would ring."""
STIFF, STIFFEST = 0.1, 0.4
"""A spring's squared radians per sub-step from which it is damped, and at which it is capped.

Springs that share bodies are solved one after another, and a mesh of them is stable only below 1.
"""


@inline
def _spring(batch: JointBatch, speed: Lanes, stage: SolvePass) -> Lanes:
    """Hooke's force, which keeps energy, and damping, which is implicit."""
    old, time, h = batch.impulse.spring, stage.spring_time, stage.h
    kept, inverse_mass = old * (1 - time / stage.impulse_duration), batch.reduced.inverse_mass
    response_to_stretch = inverse_mass * (h * h)
    stiffness = minimum(batch.stiffness, inverse(response_to_stretch) * STIFFEST)
    stiff = clamp(stiffness * response_to_stretch * (1 / STIFF) - 1, 0.0, 2.0)
    damping = batch.damping + stiffness * stiff * h
    unsprung = speed - (old - kept) * inverse_mass
    rest = -batch.angle_error if has_trait(batch.kind, IS_ANGULAR) else batch.target
    force = stiffness * (rest - batch.third.value) - damping * unsprung
    batch.impulse.spring = kept + force * time / (1 + damping * inverse_mass * time)
    return batch.impulse.spring - old


@inline
def _closed_value(batch: JointBatch) -> Lanes:
    """The third coordinate, as it would be if the equality rows did not sag."""
    reduced, value = batch.reduced, batch.third.value
    if batch.equality_count:
        value += reduced.first * batch.first.value + reduced.second * batch.second.value
    return value


@kernel
def set_motor_speeds(batch: JointBatch, dt: float) -> None:
    """Set the motors' speeds for a step: towards a servo's target, and never past a limit."""
    if has_trait(batch.kind, MOTOR_ON_SECOND):
        return
    reduced, value = batch.reduced, _closed_value(batch)
    error = clamp(batch.target, batch.lower, batch.upper) - batch.third.value
    distance = maximum(error, -error)
    braking = sqrt(distance * batch.motor_limit * reduced.inverse_mass)  # it can still stop in time
    speed = minimum(minimum(distance / (SERVO_STEPS * dt), braking), batch.motor_speed)
    wanted = if_positive(batch.is_servo, if_positive(error, speed, -speed), batch.motor_speed)
    down, up = batch.lower - value, batch.upper - value
    down, up = minimum(down, down * RETREAT_RATE), maximum(up, up * RETREAT_RATE)
    batch.motor_speed = clamp(wanted, down / dt, up / dt)


@inline
def _motor(batch: JointBatch, speed: Lanes, mass: Lanes, stage: SolvePass) -> Lanes:
    old, most = batch.impulse.motor, batch.motor_limit * stage.impulse_duration
    batch.impulse.motor = clamp(old + (batch.motor_speed - speed) * mass, -most, most)
    return batch.impulse.motor - old


@inline
def _limit_impulse(
    gap: Lanes, opening: Lanes, apart: Lanes, mass: Lanes, stage: SolvePass
) -> Lanes:
    """The impulse of one limit. `opening` is how its gap would grow with no impulse."""
    clear_of_it = minimum(gap, apart)
    wanted = if_positive(clear_of_it, gap * (-1 / stage.h), gap * -stage.softness.bias_rate)
    mass_scale = if_positive(clear_of_it, 1.0, 1 / (1 + stage.softness.compliance))
    return maximum((wanted - opening) * mass * mass_scale, 0.0)


@inline
def _limits(batch: JointBatch, speed: Lanes, opening: VecW, stage: SolvePass) -> Lanes:
    """`opening` is the speed of the equality rows, which is left out as their sag is."""
    axis, old, reduced, value = (
        batch.third,
        batch.impulse.limit,
        batch.reduced,
        _closed_value(batch),
    )
    free = speed + axis.curvature * stage.lead - old * reduced.inverse_mass
    if batch.equality_count:
        free += reduced.first * opening.x + reduced.second * opening.y
    apart, mass = batch.upper - batch.lower, reduced.mass
    up = _limit_impulse(value - batch.lower, free, apart, mass, stage)
    batch.impulse.limit = up - _limit_impulse(batch.upper - value, -free, apart, mass, stage)
    return batch.impulse.limit - old


@inline
def softened(batch: JointBatch, excess: VecW, stage: SolvePass) -> VecW:
    """The change of the equality rows' impulses, where a rigid joint would take `excess` away.

    The joint does not yield to the part of them that only balances the third row. If it did, a
    light limb on a long arm would be far too soft, and would shake under a load.
    """
    impulse, compliance = batch.impulse, stage.softness.compliance
    load = VecW(impulse.first, impulse.second)
    if not batch.no_third_axis:
        third = impulse.limit + impulse.spring
        if not has_trait(batch.kind, MOTOR_ON_SECOND):
            third += impulse.motor
        load -= VecW(batch.reduced.first, batch.reduced.second) * third
    return (excess + load * compliance) * (-1 / (1 + compliance))


@inline
def solve_drives(batch: JointBatch, speed: Lanes, opening: VecW, stage: SolvePass) -> Lanes:
    """Solve the motor, spring and limits of the third row. Returns the change of impulse."""
    reduced, change = batch.reduced, splat(0.0)
    if not has_trait(batch.kind, MOTOR_ON_SECOND):
        change = _motor(batch, speed, reduced.mass, stage)
    if batch.has_spring and stage.spring_time > 0:
        change += _spring(batch, speed + change * reduced.inverse_mass, stage)
    return change + _limits(batch, speed + change * reduced.inverse_mass, opening, stage)


@inline
def _apply_reduced(
    speed: BodyPairW, batch: JointBatch, axis: JacobianRow, reduced: ReducedRow, change: Lanes
) -> None:
    apply_impulse(speed, batch, axis, change)
    if batch.equality_count:
        apply_impulse(speed, batch, batch.first, reduced.first * change)
        apply_impulse(speed, batch, batch.second, reduced.second * change)
        batch.impulse.first += reduced.first * change
        batch.impulse.second += reduced.second * change


@kernel
def solve_free_axis(speed: BodyPairW, batch: JointBatch, stage: SolvePass) -> None:
    if has_trait(batch.kind, MOTOR_ON_SECOND):
        reduced = ReducedRow()
        reduce_row(reduced, batch, batch.second)
        change = _motor(batch, speed_of(batch.second, speed), reduced.mass, stage)
        _apply_reduced(speed, batch, batch.second, reduced, change)
    opening = VecW(splat(0.0), splat(0.0))
    if batch.equality_count:
        opening = VecW(speed_of(batch.first, speed), speed_of(batch.second, speed))
        opening += VecW(batch.first.curvature, batch.second.curvature) * stage.lead
    change = solve_drives(batch, speed_of(batch.third, speed), opening, stage)
    _apply_reduced(speed, batch, batch.third, batch.reduced, change)
