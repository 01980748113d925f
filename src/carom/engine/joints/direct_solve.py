"""Once a step, solves the joints of a refined island all at once.

Iteration passes a load along a chain one link at a time, so a heavy chain would ring for seconds.
This gives the step's first forces exactly and removes any stretching speed; the sub-steps go on
from there.
"""

import math

from carom.engine.joints.banded_system import (
    FIRST,
    LIMIT,
    MOTOR,
    SECOND,
    add_equation,
    next_component,
    push_along,
    solve_band,
    speed_along,
    turning,
    update_jacobians,
)
from carom.engine.joints.kinds import MOTOR_ON_SECOND, RIGID_POINT, has_trait
from carom.engine.joints.results import count_impulse
from carom.engine.state.joints import Equation, Impulses, JointRow
from carom.engine.state.solver import SubstepLevel
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.gather import lane_of, with_lane
from carom.native.kernel import inline, kernel, optional_kernel
from carom.native.machine import WIDTH
from carom.native.maths import clamp, cross, dot

ACTIVE_SET_ROUNDS = 6
MAX_ANGULAR_CHANGE = 10.0
"""A change of angular velocity that makes the centripetal forces worth working out again.

With redundant joints any change does, as their forces would fight over motion that they forbid.
"""
REGULARIZATION = 1e-6
"""Keeps redundant joints, and a bridge pulled dead straight, from asking for endless force."""


@inline
def _add_equations(world: State, joint: JointRow, duration: float) -> None:
    batch, lane = world.joints.batches[joint.batch_slot // WIDTH], joint.batch_slot % WIDTH
    for role in range(batch.equality_count):
        axis = batch.second if role == SECOND else batch.first
        row = add_equation(world, joint, axis, role, duration)
        if has_trait(joint.kind, RIGID_POINT):
            # Both ends act at one point. Across a gap, redundant joints would make a torque.
            gap = Vec(lane_of(batch.first.value, lane), lane_of(batch.second.value, lane))
            row.angular_a += cross(gap, row.linear_a)
            spin = world.solver.velocities[row.a].angular
            row.curvature_bias -= dot(gap, row.linear_a) * spin * spin * duration
    if joint.no_third_axis:
        return
    locked, stopping = joint.lower == joint.upper, lane_of(batch.impulse.limit, lane)
    if locked or stopping != 0:  # a limit counts while it bears a load
        row = add_equation(world, joint, batch.third, LIMIT, duration)
        row.min_impulse = -stopping if stopping > 0 and not locked else -math.inf
        row.max_impulse = -stopping if stopping < 0 and not locked else math.inf
    if joint.motor_limit > 0 and (
        has_trait(joint.kind, MOTOR_ON_SECOND) or not (locked or stopping != 0)
    ):
        axis = batch.second if has_trait(joint.kind, MOTOR_ON_SECOND) else batch.third
        row = add_equation(world, joint, axis, MOTOR, duration)
        row.speed = lane_of(batch.motor_speed, lane)
        most, driving = joint.motor_limit * duration, lane_of(batch.impulse.motor, lane)
        row.min_impulse, row.max_impulse = -most - driving, most - driving


@inline
def _add(impulse: Impulses, role: int, lane: int, change: float) -> None:
    if role == FIRST:
        impulse.first = with_lane(impulse.first, lane, lane_of(impulse.first, lane) + change)
    elif role == SECOND:
        impulse.second = with_lane(impulse.second, lane, lane_of(impulse.second, lane) + change)
    elif role == LIMIT:
        impulse.limit = with_lane(impulse.limit, lane, lane_of(impulse.limit, lane) + change)
    else:
        impulse.motor = with_lane(impulse.motor, lane, lane_of(impulse.motor, lane) + change)


@kernel
def _apply(world: State, row: Equation) -> None:
    batch, lane = world.joints.batches[row.batch_slot // WIDTH], row.batch_slot % WIDTH
    push_along(world, row, world.solver.velocities, row.impulse)
    push_along(world, row, world.solver.warm_velocities, row.force)
    _add(batch.impulse, row.role, lane, row.force)
    _add(batch.warm_impulse, row.role, lane, row.force)
    joint = world.joints.rows[batch.joints[lane]]
    count_impulse(joint, row.linear_b, row.angular_b, row.impulse / world.dt)


@inline
def _clamp_rows(world: State, duration: float) -> bool:
    """Leave at its bound each rope that would push and each motor that would overstrain."""
    found = False
    for row in world.joints.equations:
        needed = row.force + row.impulse * (duration / world.dt)
        if not row.at_bound and (needed < row.min_impulse or needed > row.max_impulse):
            row.force, row.impulse = clamp(needed, row.min_impulse, row.max_impulse), 0.0
            _apply(world, row)
            row.at_bound = found = True
    return found


@inline
def _solve_component(world: State, duration: float, last: bool) -> bool:
    """Returns whether the curvature terms are now stale. If not the `last`, a pass follows."""
    joints, stale = world.joints, False
    for index in joints.queue:
        _add_equations(world, joints.rows[index], duration)
    for _ in range(ACTIVE_SET_ROUNDS):
        for row in joints.equations:
            row.impulse = row.speed - speed_along(row, world.solver.velocities)
            row.force = row.curvature_bias - speed_along(row, world.solver.warm_velocities)
        if not solve_band(world, REGULARIZATION):
            break
        if not _clamp_rows(world, duration):
            angular_change, redundant = 0.0, False
            for row in joints.equations:
                angular_change = max(angular_change, abs(row.impulse) * turning(world, row))
                redundant |= row.redundant
            stale = redundant or angular_change > MAX_ANGULAR_CHANGE
            for row in joints.equations:
                row.force = 0.0 if redundant and not last else row.force
                _apply(world, row)
            break
    return stale


@optional_kernel
def solve_directly(world: State, level: SubstepLevel, duration: float) -> None:
    """Correct the solver's velocities, and their changes over the opening half kick."""
    for again in range(2):
        if again:
            update_jacobians(world, level)
        batch_slot, stale = next_component(world, level, 0), False
        while batch_slot >= 0:
            if len(world.joints.queue) > 1:  # the sub-steps solve a lone joint exactly
                stale |= _solve_component(world, duration, again == 1)
            batch_slot = next_component(world, level, batch_slot)
        if not stale:
            break
