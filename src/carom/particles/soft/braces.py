"""The joints of the rigid bodies that soft bodies touch, as those feel them.

Each coordinate of a joint is a brace, whose direction is fixed for the step.
"""

import math

from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp, cross, dot, inverse, length, perp, rotate
from carom.state.joints import DISTANCE, GEAR, GRAB, PULLEY, SLIDER, WHEEL, Joint
from carom.state.soft import Brace, Softs
from carom.state.world import State


@inline
def _speed(softs: Softs, brace: Brace) -> float:
    a, b = softs.movers[brace.a], softs.movers[brace.b]
    linear = dot(b.velocity, brace.along_b) - dot(a.velocity, brace.along_a)
    return linear + b.spin * brace.lever_b - a.spin * brace.lever_a


@kernel
def _add(softs: Softs, a: int, b: int, arm_a: Vec, arm_b: Vec, along: Vec, turn: float) -> None:
    """A brace that holds two points along a direction, or with a `turn`, the angle."""
    brace = softs.braces.add()
    brace.a, brace.b, brace.along_a, brace.along_b = a, b, along, along
    brace.lever_a, brace.lever_b = cross(arm_a, along) + turn, cross(arm_b, along) + turn


@inline
def _loosen(softs: Softs, brace: Brace, joint: Joint, value: float) -> None:
    """Give a brace a joint's limits, motor and spring."""
    settings = joint.settings
    brace.below = max(value - settings.lower, 0.0) if joint.limited else math.inf
    brace.above = max(settings.upper - value, 0.0) if joint.limited else math.inf
    if joint.limited and settings.lower == settings.upper:
        brace.below = brace.above = 0.0
    brace.motor_force, brace.spring_force = joint.motor_limit, joint.spring_force
    steady = joint.servo or joint.kind == GRAB
    brace.motor_speed = _speed(softs, brace) if steady else settings.motor_speed


@kernel
def add_braces(world: State, joint: Joint, a: int, b: int) -> None:
    """List a joint between two movers."""
    softs, settings, still = world.softs, joint.settings, Vec(0.0, 0.0)
    first, second = softs.movers[a], softs.movers[b]
    body_a, body_b = world.bodies[joint.a], world.bodies[joint.b]
    arm_a = rotate(first.pose.rotation, settings.local_a - body_a.local_center)
    arm_b = rotate(second.pose.rotation, settings.local_b - body_b.local_center)
    gap = second.pose.center - first.pose.center + arm_b - arm_a
    along, turn, ratio = still, 0.0, settings.ratio if joint.kind == GEAR else -1.0
    value = body_b.angle + second.turn + ratio * (body_a.angle + first.turn) - settings.reference
    if joint.kind <= GRAB:
        for axis in range(2):
            _add(softs, a, b, arm_a, arm_b, Vec(1.0 - axis, axis), 0.0)
            if joint.kind == GRAB:
                _loosen(softs, softs.braces[len(softs.braces) - 1], joint, 0.0)
        if joint.plain or joint.kind == GRAB:
            return
        turn = 1.0
    elif joint.kind <= WHEEL:
        along, arm_a = rotate(first.pose.rotation, settings.line_a), arm_a + gap
        _add(softs, a, b, arm_a, arm_b, perp(along), 0.0)
        if joint.kind == SLIDER:
            _add(softs, a, b, arm_a, arm_b, still, 1.0)
        value = dot(gap, along)
    elif joint.kind == GEAR:
        turn = 1.0
    else:
        line = gap if joint.kind == DISTANCE else second.pose.center + arm_b - settings.line_b
        along, value = line * inverse(length(line)), length(line)

    _add(softs, a, b, arm_a, arm_b, along, turn)
    brace = softs.braces[len(softs.braces) - 1]
    if joint.kind == GEAR:
        brace.lever_a = -ratio
    elif joint.kind == PULLEY:
        line = first.pose.center + arm_a - settings.line_a
        brace.along_a = line * (-settings.ratio * inverse(length(line)))
        brace.lever_a, value = cross(arm_a, brace.along_a), value + settings.ratio * length(line)
    _loosen(softs, brace, joint, value)


@inline
def _apply(softs: Softs, brace: Brace, impulse: float) -> None:
    a, b = softs.movers[brace.a], softs.movers[brace.b]
    a.velocity -= brace.along_a * (impulse * a.inverse_mass)
    b.velocity += brace.along_b * (impulse * b.inverse_mass)
    a.spin -= brace.lever_a * impulse * a.inverse_inertia
    b.spin += brace.lever_b * impulse * b.inverse_inertia
    a.leaning = b.leaning = True


@inline
def repeat_braces(softs: Softs) -> None:
    for brace in softs.braces:
        _apply(softs, brace, brace.impulse)


@kernel
def solve_braces(softs: Softs, h: float) -> None:
    for brace in softs.braces:
        a, b = softs.movers[brace.a], softs.movers[brace.b]
        give = a.inverse_mass * dot(brace.along_a, brace.along_a)
        give += b.inverse_mass * dot(brace.along_b, brace.along_b)
        give += a.inverse_inertia * brace.lever_a**2 + b.inverse_inertia * brace.lever_b**2
        before, most = _speed(softs, brace), brace.motor_force * h * give
        speed = before + (brace.spring_force * h - brace.impulse) * give
        speed += clamp(brace.motor_speed - speed, -most, most)
        speed = clamp(speed, -brace.below / h, brace.above / h)
        brace.below, brace.above = brace.below + speed * h, brace.above - speed * h
        brace.impulse += (speed - before) * inverse(give)
        _apply(softs, brace, (speed - before) * inverse(give))
