"""What acts on a joint's free coordinate: its motor, its spring and its limits."""

from carom.engine.joints.jacobians import apply_impulse, equality_impulses, response, speed_of
from carom.engine.joints.kinds import MOTOR_ON_SECOND, has_trait
from carom.engine.joints.solve_pass import SolvePass
from carom.engine.state.joints import JacobianRow, JointBatch
from carom.engine.state.solver import BodyPairW
from carom.native.kernel import inline, kernel
from carom.native.lanes import Lanes
from carom.native.maths import clamp, if_positive, inverse, maximum, minimum, sqrt
from carom.native.record import Record

SERVO_STEPS = 2.0
"""Near its target, a servo closes the gap with this time constant."""
STIFF, STIFFEST = 0.1, 0.4
"""A spring's squared radians per sub-step from which it is damped, and at which it is capped.

Springs that share bodies are solved one after another, and a mesh of them is stable only below 1.
"""


class _ReducedRow(Record):
    """An axis, and the equality impulses that keep the joint whole under one along it."""

    first: Lanes
    second: Lanes
    inverse_mass: Lanes


@inline
def _reduce(reduced: _ReducedRow, batch: JointBatch, axis: JacobianRow) -> None:
    reduced.inverse_mass = own = response(batch, axis, axis)
    if batch.equality_count:
        one, two = response(batch, axis, batch.first), response(batch, axis, batch.second)
        reduced.first, reduced.second = equality_impulses(batch, -one, -two)
        reduced.inverse_mass = maximum(own + reduced.first * one + reduced.second * two, own * 1e-6)


@kernel
def _drive(
    speed: BodyPairW, batch: JointBatch, axis: JacobianRow, reduced: _ReducedRow, change: Lanes
) -> None:
    apply_impulse(speed, batch, axis, change)
    if batch.equality_count:
        apply_impulse(speed, batch, batch.first, reduced.first * change)
        apply_impulse(speed, batch, batch.second, reduced.second * change)
        batch.impulse.first += reduced.first * change
        batch.impulse.second += reduced.second * change


@inline
def _spring(speed: BodyPairW, batch: JointBatch, reduced: _ReducedRow, stage: SolvePass) -> None:
    """Hooke's force, which keeps energy, and damping, which is implicit."""
    old, time, h = batch.impulse.spring, stage.spring_time, stage.h
    kept = old * (1 - time / stage.impulse_duration)
    response_to_stretch = reduced.inverse_mass * (h * h)
    stiffness = minimum(batch.stiffness, inverse(response_to_stretch) * STIFFEST)
    stiff = clamp(stiffness * response_to_stretch * (1 / STIFF) - 1, 0.0, 2.0)
    damping = batch.damping + stiffness * stiff * h
    unsprung = speed_of(batch.third, speed) - (old - kept) * reduced.inverse_mass
    force = stiffness * (batch.target - batch.third.value) - damping * unsprung
    batch.impulse.spring = kept + force * time / (1 + damping * reduced.inverse_mass * time)
    _drive(speed, batch, batch.third, reduced, batch.impulse.spring - old)


@kernel
def set_motor_speeds(batch: JointBatch, dt: float) -> None:
    """Set the motors' speeds for a step: towards a servo's target, and never past a limit."""
    if has_trait(batch.kind, MOTOR_ON_SECOND):
        return
    reduced, value = _ReducedRow(), batch.third.value
    _reduce(reduced, batch, batch.third)
    error = clamp(batch.target, batch.lower, batch.upper) - value
    distance = maximum(error, -error)
    braking = sqrt(distance * batch.motor_limit * reduced.inverse_mass)  # it can still stop in time
    speed = minimum(minimum(distance / (SERVO_STEPS * dt), braking), batch.motor_speed)
    wanted = if_positive(batch.is_servo, if_positive(error, speed, -speed), batch.motor_speed)
    batch.motor_speed = clamp(wanted, (batch.lower - value) / dt, (batch.upper - value) / dt)


@inline
def _motor(
    speed: BodyPairW, batch: JointBatch, axis: JacobianRow, reduced: _ReducedRow, stage: SolvePass
) -> None:
    old, most = batch.impulse.motor, batch.motor_limit * stage.impulse_duration
    change = (batch.motor_speed - speed_of(axis, speed)) * inverse(reduced.inverse_mass)
    batch.impulse.motor = clamp(old + change, -most, most)
    _drive(speed, batch, axis, reduced, batch.impulse.motor - old)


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
def _limits(speed: BodyPairW, batch: JointBatch, reduced: _ReducedRow, stage: SolvePass) -> None:
    axis, old, mass = batch.third, batch.impulse.limit, inverse(reduced.inverse_mass)
    free = speed_of(axis, speed) + axis.curvature * stage.lead - old * reduced.inverse_mass
    apart = batch.upper - batch.lower
    up = _limit_impulse(axis.value - batch.lower, free, apart, mass, stage)
    batch.impulse.limit = up - _limit_impulse(batch.upper - axis.value, -free, apart, mass, stage)
    _drive(speed, batch, axis, reduced, batch.impulse.limit - old)


@kernel
def solve_free_axis(speed: BodyPairW, batch: JointBatch, stage: SolvePass) -> None:
    reduced = _ReducedRow()
    driven = batch.second if has_trait(batch.kind, MOTOR_ON_SECOND) else batch.third
    _reduce(reduced, batch, driven)
    _motor(speed, batch, driven, reduced, stage)
    if has_trait(batch.kind, MOTOR_ON_SECOND):
        _reduce(reduced, batch, batch.third)
    if stage.spring_time > 0:
        _spring(speed, batch, reduced, stage)
    _limits(speed, batch, reduced, stage)
