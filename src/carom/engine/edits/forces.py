"""The user's forces: applying them, integrating them by velocity Verlet, and clearing them.

A step holds each force at the value that it had when the step began. That lags by half a step,
which feeds energy into a spring or an orbit. The next sample shows how much the force changed,
and adding half of that change times the step to the velocity makes the method velocity Verlet.
A force that jumps, as a controller's does, was meant to be held, and is not corrected.
"""

from carom.engine.state.applied_forces import ForceHistory, ForceSamples
from carom.engine.state.records import DYNAMIC
from carom.engine.state.waking import wake
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import dot

SMOOTH_RUN = 8
"""Fewer changes in a row than this were jumps after all, and their correction is taken back."""
ROUNDING = 1e-12
"""A force that changes by less than this share of itself is constant."""


@kernel
def forget_forces(world: State, slot: int) -> None:
    """Take the next force on a body for its first."""
    if slot < len(world.force_history):
        fresh = ForceHistory()
        fresh.listed = world.force_history[slot].listed
        world.force_history[slot] = fresh


@inline
def keep_corrections(world: State, slot: int) -> None:
    """A velocity that the user has set holds no correction to take back."""
    if slot < len(world.force_history):
        history, zero = world.force_history[slot], Vec(0.0, 0.0)
        history.force.correction = history.step_force.correction = zero
        history.torque.correction = history.step_torque.correction = zero


@kernel
def add_force(world: State, slot: int, x: float, y: float, torque: float, one_step: bool) -> None:
    """A force acts for `one_step`, or else until `clear_forces`."""
    body = world.bodies[slot]
    if body.kind != DYNAMIC or (x == 0 and y == 0 and torque == 0):
        return
    if not body.has_force:
        while len(world.force_history) <= slot:
            world.force_history.append(ForceHistory())
        forget_forces(world, slot)
        if not world.force_history[slot].listed:
            world.bodies_with_forces.append(slot)
        body.has_force = world.force_history[slot].listed = True
    if one_step:
        body.step_force += Vec(x, y)
        body.step_torque += torque
    else:
        body.force += Vec(x, y)
        body.torque += torque
    wake(world, slot)


@kernel
def add_central_force(world: State, slot: int, force: Vec, one_step: bool) -> None:
    add_force(world, slot, force.x, force.y, 0.0, one_step)


@kernel
def add_forces(world: State, one_step: bool) -> None:
    """Push each of `world.io.body_ids` with its force in `world.io.vectors`."""
    for row in range(len(world.io.body_ids)):
        force = world.io.vectors[row]
        add_force(world, world.io.body_ids[row], force.x, force.y, 0.0, one_step)


@kernel
def add_torques(world: State, one_step: bool) -> None:
    """Twist each of `world.io.body_ids` with the x of its row in `world.io.vectors`."""
    for row in range(len(world.io.body_ids)):
        add_force(world, world.io.body_ids[row], 0.0, 0.0, world.io.vectors[row].x, one_step)


@inline
def _take_sample(samples: ForceSamples, value: Vec) -> Vec:
    """Note a force's new value, and return the correction to the velocity."""
    change, last, kick = value - samples.value, samples.change, Vec(0.0, 0.0)
    size_sq, change_sq, last_sq = dot(value, value), dot(change, change), dot(last, last)
    continues, reverses = 2 * dot(change, last) > last_sq, 2 * dot(change, last) < -last_sq
    constant = change_sq <= ROUNDING * ROUNDING * size_sq
    cut_off = size_sq == 0 and change_sq > 4 * last_sq  # it was not on its way to zero
    # Correcting a zigzag would halve the gain at which a feedback loop turns unstable.
    if constant or cut_off or (reverses and samples.reversed):
        if samples.changes < SMOOTH_RUN:
            kick = -samples.correction
        samples.changes, samples.correction = 0, Vec(0.0, 0.0)
    else:
        # Only the second change can tell whether the first was a jump or the start of a slope.
        if samples.changes > 0:
            late = last if samples.changes == 1 and continues else Vec(0.0, 0.0)
            kick = (change + late) * (samples.duration / 2)
        samples.correction += kick
        samples.changes = min(samples.changes + 1, SMOOTH_RUN)
    samples.reversed = reverses or samples.changes == 1
    samples.value, samples.change, samples.duration = value, change, 0.0
    return kick


@kernel
def correct_velocities(world: State, dt: float, first: bool) -> None:
    """Call this before each step. Only the `first` of an `advance` has new lasting forces."""
    for slot in world.bodies_with_forces:
        body, history = world.bodies[slot], world.force_history[slot]
        if not (body.has_force and body.awake and body.kind == DYNAMIC):
            forget_forces(world, slot)
            continue
        linear = _take_sample(history.step_force, body.step_force * body.inverse_mass)
        angular = _take_sample(
            history.step_torque, Vec(body.step_torque * body.inverse_inertia, 0.0)
        )
        if first:
            linear += _take_sample(history.force, body.force * body.inverse_mass)
            angular += _take_sample(history.torque, Vec(body.torque * body.inverse_inertia, 0.0))
        history.step_force.duration = history.step_torque.duration = dt
        history.force.duration = history.torque.duration = history.force.duration + dt
        body.velocity += linear
        if body.inverse_inertia > 0:
            body.angular_velocity += angular.x


@inline
def _is_idle(samples: ForceSamples) -> bool:
    return dot(samples.value, samples.value) + dot(samples.change, samples.change) == 0


@kernel
def clear_forces(world: State) -> bool:
    """Returns whether the next step has a force waiting for it, or one to correct for."""
    kept = 0
    for slot in world.bodies_with_forces:
        body, history = world.bodies[slot], world.force_history[slot]
        body.force, body.torque = Vec(0.0, 0.0), 0.0
        waiting = dot(body.step_force, body.step_force) > 0 or body.step_torque != 0
        idle = _is_idle(history.force) and _is_idle(history.step_force)
        idle = idle and _is_idle(history.torque) and _is_idle(history.step_torque)
        body.has_force = history.listed = body.has_force and (waiting or not idle)
        if body.has_force:
            world.bodies_with_forces[kept] = slot
            kept += 1
    world.bodies_with_forces.resize(kept)
    return kept > 0
