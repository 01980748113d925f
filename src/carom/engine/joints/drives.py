"""What acts on a joint's free coordinate: its motor, its spring and its limits."""

from carom.engine.joints.jacobians import apply_impulse, reduce_row, speed_of
from carom.engine.joints.kinds import IS_ANGULAR, MOTOR_ON_SECOND, has_trait
from carom.engine.joints.solve_pass import SolvePass
from carom.engine.state.joints import JacobianRow, JointBatch, ReducedRow
from carom.engine.state.solver import BodyPairW
from carom.native.formula import splat
from carom.native.kernel import inline, kernel
from carom.native.lanes import Lanes
from carom.native.maths import clamp, if_positive, inverse, maximum, minimum, sqrt

SERVO_STEPS = 2.0
"""Near its target, a servo closes the gap with this time constant."""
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


@kernel
def set_motor_speeds(batch: JointBatch, dt: float) -> None:
    """Set the motors' speeds for a step: towards a servo's target, and never past a limit."""
    if has_trait(batch.kind, MOTOR_ON_SECOND):
        return
    reduced, value = batch.reduced, batch.third.value
    error = clamp(batch.target, batch.lower, batch.upper) - value
    distance = maximum(error, -error)
    braking = sqrt(distance * batch.motor_limit * reduced.inverse_mass)  # it can still stop in time
    speed = minimum(minimum(distance / (SERVO_STEPS * dt), braking), batch.motor_speed)
    wanted = if_positive(batch.is_servo, if_positive(error, speed, -speed), batch.motor_speed)
    batch.motor_speed = clamp(wanted, (batch.lower - value) / dt, (batch.upper - value) / dt)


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
def _limits(batch: JointBatch, speed: Lanes, stage: SolvePass) -> Lanes:
    axis, old, mass = batch.third, batch.impulse.limit, batch.reduced.mass
    free = speed + axis.curvature * stage.lead - old * batch.reduced.inverse_mass
    apart = batch.upper - batch.lower
    up = _limit_impulse(axis.value - batch.lower, free, apart, mass, stage)
    batch.impulse.limit = up - _limit_impulse(batch.upper - axis.value, -free, apart, mass, stage)
    return batch.impulse.limit - old


@inline
def solve_drives(batch: JointBatch, speed: Lanes, stage: SolvePass) -> Lanes:
    """Solve the motor, spring and limits of the third row. Returns the change of impulse."""
    reduced, change = batch.reduced, splat(0.0)
    if not has_trait(batch.kind, MOTOR_ON_SECOND):
        change = _motor(batch, speed, reduced.mass, stage)
    if batch.has_spring and stage.spring_time > 0:
        change += _spring(batch, speed + change * reduced.inverse_mass, stage)
    return change + _limits(batch, speed + change * reduced.inverse_mass, stage)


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
    change = solve_drives(batch, speed_of(batch.third, speed), stage)
    _apply_reduced(speed, batch, batch.third, batch.reduced, change)
