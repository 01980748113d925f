"""Closes the gaps in joints without giving their bodies any speed.

A gap opens when a hit bends the trajectories of jointed bodies, or the user moves one. Closing it
at once through the velocities would fling them, so a step corrects only so much. In a refined
island it first moves the bodies straight there, by Newton's method.
"""

from carom.engine.joints.banded_system import (
    LIMIT,
    SECOND,
    UNSEEN,
    add_equation,
    next_component,
    push_along,
    solve_band,
    turning,
    update_jacobians,
)
from carom.engine.joints.jacobians import response
from carom.engine.joints.kinds import (
    HOLDS_ANGLE,
    HOLDS_LINE,
    IS_ANGULAR,
    IS_SOFT,
    RIGID_POINT,
    has_trait,
)
from carom.engine.state.joints import JacobianRow, JointBatch, JointRow
from carom.engine.state.solver import SubstepLevel
from carom.engine.state.world import State
from carom.native.formula import VecW
from carom.native.gather import lane_of
from carom.native.kernel import inline, kernel
from carom.native.lanes import Lanes
from carom.native.machine import WIDTH
from carom.native.maths import clamp, if_positive, length, maximum

MAX_CORRECTION, CORRECTION_RATE = 0.03, 0.05
"""The sub-steps correct this much of an error, in metres or radians, and this share of the rest."""
MIN_ERROR = 0.005
"""An error that is worth moving the bodies for."""
ROUNDS, MAX_NEWTON_STEP, MAX_ROTATION = 5, 0.15, 0.4
"""Each round of Newton's method closes at most MAX_NEWTON_STEP of an error."""
LOW_DAMPING, HIGH_DAMPING, MAX_AMPLIFICATION = 1e-3, 0.1, 20.0
"""Levenberg's damping. It rises where the joints pull against each other, and cannot all close."""


@inline
def _unit_of(world: State, batch: JointBatch, role: int) -> float:
    if role == LIMIT:
        return 1.0 if has_trait(batch.kind, IS_ANGULAR) else world.units_per_meter
    return 1.0 if role == SECOND and has_trait(batch.kind, HOLDS_ANGLE) else world.units_per_meter


@inline
def _error(batch: JointBatch, role: int) -> tuple[JacobianRow, Lanes]:
    if role == LIMIT:
        return batch.third, batch.third.value - clamp(batch.third.value, batch.lower, batch.upper)
    axis = batch.second if role == SECOND else batch.first
    return axis, axis.value


@inline
def _has_error(world: State, level: SubstepLevel) -> bool:
    for index in range(level.joint_start, level.joint_stop):
        batch = world.joints.batches[index]
        for role in range(LIMIT + 1 if not has_trait(batch.kind, IS_SOFT) else 0):
            if role < batch.equality_count or (role == LIMIT and not batch.no_third_axis):
                error, least = _error(batch, role)[1], MIN_ERROR * _unit_of(world, batch, role)
                for lane in range(batch.count):
                    if abs(lane_of(error, lane)) > least:
                        return True
    return False


@inline
def _add_errors(world: State, joint: JointRow) -> bool:
    """Add a joint's equations, and say whether it is open."""
    batch, found = world.joints.batches[joint.batch_slot // WIDTH], False
    for role in range(LIMIT + 1):
        if role < batch.equality_count or (role == LIMIT and joint.limited):
            axis, errors = _error(batch, role)
            error, unit = lane_of(errors, joint.batch_slot % WIDTH), _unit_of(world, batch, role)
            if role != LIMIT or error != 0 or joint.lower == joint.upper:
                row = add_equation(world, joint, axis, role, 0.0)
                row.impulse = clamp(-error, -MAX_NEWTON_STEP * unit, MAX_NEWTON_STEP * unit)
                found |= abs(error) > MIN_ERROR * unit
    return found


@kernel
def _solve_correction(world: State, damping: float) -> float:
    """Solve for the moves. Returns the largest over the largest error, or zero to leave them."""
    joints, found, error, move = world.joints, False, 0.0, 0.0
    joints.equations.resize(0)
    for index in joints.queue:
        joints.starts[joints.rows[index].a] = joints.starts[joints.rows[index].b] = UNSEEN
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
        for row in world.joints.equations:
            turn = max(turn, abs(row.impulse) * turning(world, row))
        for row in world.joints.equations:
            push_along(world, row, solver.deltas, row.impulse * (MAX_ROTATION / turn))
            solver.inverse_masses[row.a].has_impulse = solver.inverse_masses[row.b].has_impulse = (
                True
            )


@kernel
def correct_positions(world: State, level: SubstepLevel) -> None:
    """Start the solver's `deltas` off with what closes the joints."""
    for _ in range(ROUNDS):
        if not _has_error(world, level):
            break
        batch_slot = next_component(world, level, 0)
        while batch_slot >= 0:
            _correct_component(world)
            batch_slot = next_component(world, level, batch_slot)
        update_jacobians(world, level)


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
def limit_position_error(world: State, batch: JointBatch, duration: float) -> None:
    """Hide from the sub-steps the errors that are too large to correct in one step."""
    first, second, impulse, slack = batch.first, batch.second, batch.impulse, 4 * duration
    compliance = (batch.inverse_mass_a + batch.inverse_mass_b) * slack
    if has_trait(batch.kind, RIGID_POINT):
        error = VecW(first.value, second.value)
        hidden = deferred_gap(world, batch, error, VecW(impulse.first, impulse.second), duration)
        batch.gap -= hidden
        first.value, second.value = error.x - hidden.x, error.y - hidden.y
    elif has_trait(batch.kind, HOLDS_LINE):
        excess = _excess(first.value, world.units_per_meter, impulse.first * compliance)
        batch.gap -= first.linear_b * excess
        first.value -= excess
        excess = _excess(
            second.value, 1.0, impulse.second * response(batch, second, second) * slack
        )
        batch.angle_error -= excess
        second.value -= excess
    if not batch.no_third_axis:
        sag = impulse.limit * response(batch, batch.third, batch.third) * slack
        excess = _excess(_error(batch, LIMIT)[1], _unit_of(world, batch, LIMIT), sag)
        batch.lower += excess
        batch.upper += excess
