"""Closes the gaps in joints without giving their bodies any speed.

A gap opens when a hit bends the trajectories of jointed bodies, or the user moves one. Closing it
at once through the velocities would fling them, so a step corrects only so much. In a refined
island it first moves the bodies straight there, by Newton's method.
"""

import math

from carom.engine.joints.banded_system import (
    FIRST,
    LIMIT,
    SECOND,
    add_equation,
    forget_equations,
    next_component,
    push_along,
    solve_band,
    turning,
    update_jacobians,
)
from carom.engine.joints.jacobians import add_impulses, response, speed_of
from carom.engine.joints.kinds import (
    HOLDS_ANGLE,
    HOLDS_LINE,
    IS_ANGULAR,
    IS_SOFT,
    RIGID_POINT,
    has_trait,
)
from carom.engine.joints.solve_pass import CYCLES_PER_SUBSTEP
from carom.engine.state.joints import JacobianRow, JointBatch, JointRow
from carom.engine.state.solver import BodyPairW, SubstepLevel
from carom.engine.state.world import State
from carom.native.formula import VecW, splat
from carom.native.gather import lane_of, positive_mask, with_lane
from carom.native.kernel import inline, kernel, optional_kernel
from carom.native.lanes import Lanes
from carom.native.machine import WIDTH
from carom.native.maths import clamp, if_positive, length, maximum, minimum

MAX_CORRECTION, CORRECTION_RATE = 0.03, 0.05
"""The sub-steps correct this much of an error, in metres or radians, and this share of the rest."""
MIN_ERROR, MIN_CLOSING_SPEED = 0.005, 2.4
"""An error is worth moving the bodies for if it is this large, or a sub-step would need this speed
to close it: the stiffer the joint, the less error it takes to fling them."""
MAX_NEWTON_STEP, MAX_ROTATION = 0.15, 0.4
"""Each round of Newton's method closes at most MAX_NEWTON_STEP of an error."""
SAG_PER_SPEED = 2 / (2 * math.pi * CYCLES_PER_SUBSTEP) ** 2
"""In sub-steps: a joint's sag, over the speed that its impulse gives in half a sub-step."""
LOW_DAMPING, HIGH_DAMPING, MAX_AMPLIFICATION = 1e-3, 0.1, 20.0
"""Levenberg's damping. It rises where the joints pull against each other, and cannot all close."""


@inline
def _tolerance(world: State) -> float:
    return min(MIN_ERROR, MIN_CLOSING_SPEED * world.solver.substep.h)


@inline
def unit_of(world: State, batch: JointBatch, role: int) -> float:
    if role == LIMIT:
        return 1.0 if has_trait(batch.kind, IS_ANGULAR) else world.units_per_meter
    return 1.0 if role == SECOND and has_trait(batch.kind, HOLDS_ANGLE) else world.units_per_meter


@inline
def error_of(batch: JointBatch, role: int) -> tuple[JacobianRow, Lanes]:
    if role == LIMIT:
        return batch.third, batch.third.value - clamp(batch.third.value, batch.lower, batch.upper)
    axis = batch.second if role == SECOND else batch.first
    return axis, axis.value


@inline
def _opening(world: State, batch: JointBatch, role: int) -> Lanes:
    """An error, less the sag with which a soft joint bears the last step's load."""
    axis, error = error_of(batch, role)
    warm = BodyPairW()
    add_impulses(warm, batch, batch.impulse, -SAG_PER_SPEED * world.solver.substep.h)
    sag = speed_of(axis, warm)
    return error - clamp(error, minimum(sag, 0.0), maximum(sag, 0.0))


@kernel
def has_error(world: State, batch: JointBatch, tolerance: float) -> bool:
    lanes = 0
    for role in range(LIMIT + 1 if not has_trait(batch.kind, IS_SOFT) else 0):
        if role < batch.equality_count or (role == LIMIT and not batch.no_third_axis):
            error = _opening(world, batch, role)
            lanes |= positive_mask(maximum(error, -error) - tolerance * unit_of(world, batch, role))
    return lanes & ((1 << batch.count) - 1) != 0


@optional_kernel
def has_open_joints(world: State, level: SubstepLevel) -> bool:
    found = False
    for index in range(level.joint_start, level.joint_stop):
        found = found or has_error(world, world.joints.batches[index], _tolerance(world))
    return found


@inline
def _add_errors(world: State, joint: JointRow) -> bool:
    """Add a joint's equations, and say whether it is open."""
    batch, found = world.joints.batches[joint.batch_slot // WIDTH], False
    for role in range(LIMIT + 1):
        if role < batch.equality_count or (role == LIMIT and joint.limited):
            axis, errors = error_of(batch, role)[0], _opening(world, batch, role)
            error, unit = lane_of(errors, joint.batch_slot % WIDTH), unit_of(world, batch, role)
            if role != LIMIT or error != 0 or joint.lower == joint.upper:
                row = add_equation(world, joint, axis, role, 0.0)
                row.impulse = clamp(-error, -MAX_NEWTON_STEP * unit, MAX_NEWTON_STEP * unit)
                found |= abs(error) > _tolerance(world) * unit
    return found


@kernel
def _solve_correction(world: State, damping: float) -> float:
    """Solve for the moves. Returns the largest over the largest error, or zero to leave them."""
    joints, found, error, move = world.joints, False, 0.0, 0.0
    forget_equations(world)
    for index in joints.queue:
        found |= _add_errors(world, joints.rows[index])
    for row in joints.equations:
        error = max(error, abs(row.impulse))
    if not (found and solve_band(world, damping)):
        return 0.0
    for row in joints.equations:
        inverse_mass = (
            world.solver.inverse_masses[row.a].inverse_mass
            + world.solver.inverse_masses[row.b].inverse_mass
        )
        move = max(move, abs(row.impulse) * inverse_mass * length(row.linear_b))
    return max(move / error, 1.0)


@inline
def _correct_component(world: State) -> None:
    solver = world.solver
    amplification, turn = _solve_correction(world, LOW_DAMPING), MAX_ROTATION
    if amplification > MAX_AMPLIFICATION:
        amplification = _solve_correction(world, HIGH_DAMPING)
    if amplification > 0:
        for index in world.joints.queue:
            slot = world.joints.rows[index].batch_slot
            world.joints.batches[slot // WIDTH].corrected |= 1 << slot % WIDTH
        for row in world.joints.equations:
            turn = max(turn, abs(row.impulse) * turning(world, row))
        for row in world.joints.equations:
            push_along(world, row, solver.deltas, row.impulse * (MAX_ROTATION / turn))


@optional_kernel
def close_joints(world: State, level: SubstepLevel) -> None:
    """One step of Newton's method, which adds to the solver's `deltas`."""
    update_jacobians(world, level)
    batch_slot = next_component(world, level, 0) if has_open_joints(world, level) else -1
    while batch_slot >= 0:
        _correct_component(world)
        batch_slot = next_component(world, level, batch_slot)


@inline
def _excess(error: Lanes, unit: float, sag: Lanes) -> Lanes:
    """The part of an error that is left for later steps. What its load explains never is."""
    allowed = maximum(sag, -sag) + MAX_CORRECTION * unit
    return (error - clamp(error, -allowed, allowed)) * (1 - CORRECTION_RATE)


@inline
def deferred_gap(world: State, batch: JointBatch, gap: VecW, load: VecW, duration: float) -> VecW:
    """The part of the gap between two pinned points that is left for later steps."""
    size, compliance = length(gap), (batch.inverse_mass_a + batch.inverse_mass_b) * (4 * duration)
    excess = _excess(size, world.units_per_meter, length(load) * compliance)
    return gap * if_positive(excess, excess / size, 0.0)


@inline
def _hidden(world: State, batch: JointBatch, role: int, excess: Lanes) -> Lanes:
    """In a joint whose bodies are being moved to close it, all but the sag is hidden."""
    corrected = splat(0.0)
    if not batch.corrected:
        return excess
    for lane in range(batch.count):
        corrected = with_lane(corrected, lane, float(batch.corrected >> lane & 1))
    return if_positive(corrected, _opening(world, batch, role), excess)


@inline
def limit_position_error(world: State, batch: JointBatch, duration: float) -> None:
    """Hide from the sub-steps the errors that are too large to correct in one step."""
    first, second, impulse, slack = batch.first, batch.second, batch.impulse, 4 * duration
    compliance = (batch.inverse_mass_a + batch.inverse_mass_b) * slack
    if has_trait(batch.kind, RIGID_POINT):
        error = VecW(first.value, second.value)
        hidden = deferred_gap(world, batch, error, VecW(impulse.first, impulse.second), duration)
        hidden = VecW(
            _hidden(world, batch, FIRST, hidden.x), _hidden(world, batch, SECOND, hidden.y)
        )
        batch.gap -= hidden
        first.value, second.value = error.x - hidden.x, error.y - hidden.y
    elif has_trait(batch.kind, HOLDS_LINE):
        excess = _excess(first.value, world.units_per_meter, impulse.first * compliance)
        excess = _hidden(world, batch, FIRST, excess)
        batch.gap -= first.linear_b * excess
        first.value -= excess
        sag = impulse.second * response(batch, second, second) * slack
        excess = _hidden(world, batch, SECOND, _excess(second.value, 1.0, sag))
        batch.angle_error -= excess
        second.value -= excess
    if not batch.no_third_axis:
        sag = impulse.limit * response(batch, batch.third, batch.third) * slack
        excess = _excess(error_of(batch, LIMIT)[1], unit_of(world, batch, LIMIT), sag)
        excess = _hidden(world, batch, LIMIT, excess)
        batch.lower += excess
        batch.upper += excess
