"""Free flight: a parabola through each step, in float64.

With forces sampled once, this is the drift-kick-drift leapfrog. It is exact under gravity.
"""

import math

from carom.engine.state.records import DYNAMIC, EXACT, BodyRow
from carom.engine.state.runaways import is_in_range, stop_runaway
from carom.engine.state.trajectory import advance_to, clear_acceleration, update_motion_bound
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp, dot, length
from carom.native.prefetch import prefetch

REFIT, RUNAWAY, WAS_SOLVED = 1, 2, 4
"""What `predict_trajectories` notes of a body so that later stages need not read its row."""
AHEAD = 16
"""How many bodies ahead to start fetching from memory."""
STANDSTILL = 1e-9
"""Damping never quite stops a body, so below this speed we do."""
WHOLE_STEP = 1 + 1e-6
"""Keeps rounding from leaving a sliver of a move for one more step."""


@inline
def _limited(velocity: Vec, max_speed: float) -> Vec:
    if dot(velocity, velocity) > max_speed * max_speed:
        return velocity * (max_speed / length(velocity))
    return velocity


@inline
def _damped(
    speed: float, accel: float, damping: float, dt: float, least: float, supported: bool
) -> float:
    """The mean acceleration over a step of dv/dt = accel - damping * v.

    Of a body that is `supported`, only the part of accel that keeps up its speed is taken to move
    it. The rest is what it weighs on its support, and damping must not lessen that.
    """
    if accel == 0 and abs(speed) < least:
        return -speed / dt
    moving = clamp(damping * speed, min(accel, 0.0), max(accel, 0.0)) if supported else accel
    return accel - moving + (speed - moving / damping) * math.expm1(-damping * dt) / dt


@inline
def _follow_target(body: BodyRow, dt: float) -> None:
    arrives = body.target_time < dt * WHOLE_STEP
    if body.has_target:
        duration = dt if arrives else body.target_time
        body.velocity = (body.target - body.pose.center) / duration
        body.angular_velocity = (body.target_angle - body.angle) / duration
        body.target_time = duration - dt
    elif body.velocity_from_target:
        body.velocity, body.angular_velocity = Vec(0.0, 0.0), 0.0
    body.velocity_from_target, body.has_target = body.has_target, body.has_target and not arrives


@inline
def _gather_forces(world: State, body: BodyRow) -> None:
    body.last_center, body.last_angle = body.pose.center, body.angle
    if body.kind != DYNAMIC:
        _follow_target(body, world.dt)
        return
    body.external_accel, body.external_angular_accel = world.gravity * body.gravity_scale, 0.0
    if body.has_force:
        body.external_accel += (body.force + body.step_force) * body.inverse_mass
        body.external_angular_accel = (body.torque + body.step_torque) * body.inverse_inertia
        body.step_force, body.step_torque = Vec(0.0, 0.0), 0.0


@inline
def has_force_fields(world: State) -> bool:
    """Whether fields or fluids add to `external_accel`, which then takes a pass of its own."""
    return len(world.fields.rows) > 0 or len(world.fluids.particles) > 0


@kernel
def gather_forces(world: State, start: int, stop: int) -> None:
    """Start each awake body's `external_accel` from gravity and the user's forces."""
    for position in range(start, stop):
        prefetch(world.bodies[world.awake_bodies[min(position + AHEAD, stop - 1)]], 4)
        _gather_forces(world, world.bodies[world.awake_bodies[position]])


@kernel
def predict_trajectories(world: State, start: int, stop: int) -> None:
    """Apply damping and the speed limit, and set each awake body on its parabola."""
    dt, least, gathered = world.dt, STANDSTILL * world.units_per_meter, has_force_fields(world)
    for position in range(start, stop):
        prefetch(world.bodies[world.awake_bodies[min(position + AHEAD, stop - 1)]], 4)
        body = world.bodies[world.awake_bodies[position]]
        if not gathered:
            _gather_forces(world, body)
        if body.kind == DYNAMIC:
            supported = body.supported
            if body.has_damping and body.linear_damping > 0:
                body.external_accel = Vec(
                    _damped(
                        body.velocity.x,
                        body.external_accel.x,
                        body.linear_damping,
                        dt,
                        least,
                        supported,
                    ),
                    _damped(
                        body.velocity.y,
                        body.external_accel.y,
                        body.linear_damping,
                        dt,
                        least,
                        supported,
                    ),
                )
            if body.has_damping and body.angular_damping > 0:
                damping = body.angular_damping
                body.external_angular_accel = _damped(
                    body.angular_velocity,
                    body.external_angular_accel,
                    damping,
                    dt,
                    STANDSTILL,
                    supported,
                )
            if body.max_speed < math.inf:
                final = _limited(body.velocity + body.external_accel * dt, body.max_speed)
                body.velocity = _limited(body.velocity, body.max_speed)
                body.external_accel = (final - body.velocity) / dt
            body.acceleration, body.angular_accel = body.external_accel, body.external_angular_accel
        update_motion_bound(body, dt)
        flags = (
            REFIT * (not body.motion_bound < body.aabb_slack)
            if is_in_range(world, body)
            else RUNAWAY
        )
        world.body_flags[position] = flags + WAS_SOLVED * (
            body.supported | (body.impact_mode != EXACT)
        )


@kernel
def collect_moved_bodies(world: State) -> None:
    """Do what `predict_trajectories` could not while threads shared it."""
    for position in range(len(world.body_flags)):
        slot, flags = world.awake_bodies[position], world.body_flags[position]
        if flags & RUNAWAY:
            stop_runaway(world, slot)
            update_motion_bound(world.bodies[slot], world.dt)
        world.broad.moved_bodies.append_if(slot, flags & (REFIT | RUNAWAY) != 0)


@kernel
def finalize_bodies(world: State, start: int, stop: int) -> None:
    """Bring each awake body to the end of its trajectory."""
    for position in range(start, stop):
        prefetch(world.bodies[world.awake_bodies[min(position + AHEAD, stop - 1)]], 4)
        body = world.bodies[world.awake_bodies[position]]
        advance_to(body, world.dt)
        clear_acceleration(body)
        body.local_time, body.toi_frozen, body.last_hit = 0.0, False, 0
        if body.kind == DYNAMIC and body.max_speed < math.inf:
            body.velocity = _limited(body.velocity, body.max_speed)
        elif body.kind != DYNAMIC and body.velocity_from_target and not body.has_target:
            body.pose.center, body.angle = body.target, body.target_angle
        body.delta_angle = turn = body.angle - body.last_angle
        moved = body.pose.center - body.last_center
        body.aabb_slack -= max(abs(moved.x), abs(moved.y)) + abs(turn) * body.max_extent
