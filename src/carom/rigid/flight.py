"""Free flight: a parabola through each step, in float64.

With forces sampled once, this is the drift-kick-drift leapfrog. It is exact under gravity.
"""

import math

from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp, dot, length
from carom.native.prefetch import prefetch
from carom.state.paths import coast, move_on, pace_out
from carom.state.records import DYNAMIC, Body
from carom.state.runaways import halt, is_sane
from carom.state.world import State

REFIT, HALT, WAS_SOLVED = 1, 2, 4
"""What a launch notes of a body for later stages, which then need not read its row."""
AHEAD = 16
"""How many bodies ahead to start fetching from memory."""
STANDSTILL = 1e-9
"""Damping never quite stops a body, so below this speed we do."""


@inline
def _limited(velocity: Vec, max_speed: float) -> Vec:
    if dot(velocity, velocity) > max_speed * max_speed:
        return velocity * (max_speed / length(velocity))
    return velocity


@inline
def _damped(
    speed: float, pull: float, damping: float, dt: float, least: float, held: bool
) -> float:
    """The mean acceleration over a step of dv/dt = pull - damping * v.

    Of a body that is `held`, only the pull that keeps up its speed is taken to move it. The rest
    is what it weighs on its support, and damping must not lessen that.
    """
    if pull == 0 and abs(speed) < least:
        return -speed / dt
    moving = clamp(damping * speed, min(pull, 0.0), max(pull, 0.0)) if held else pull
    return pull - moving + (speed - moving / damping) * math.expm1(-damping * dt) / dt


@inline
def _steer(body: Body, dt: float) -> None:
    if body.arriving:
        body.velocity = (body.target - body.pose.center) / dt
        body.spin = (body.target_angle - body.angle) / dt
    elif body.steered:
        body.velocity, body.spin = Vec(0.0, 0.0), 0.0
    body.steered, body.arriving = body.arriving, False


@inline
def _gather_forces(world: State, body: Body) -> None:
    body.last_center, body.last_angle = body.pose.center, body.angle
    if body.kind != DYNAMIC:
        _steer(body, world.dt)
        return
    body.pull, body.spin_pull = world.gravity * body.gravity_scale, 0.0
    if body.forced:
        body.pull += (body.force + body.brief_force) * body.inverse_mass
        body.spin_pull = (body.torque + body.brief_torque) * body.inverse_inertia
        body.brief_force, body.brief_torque = Vec(0.0, 0.0), 0.0


@inline
def has_other_pulls(world: State) -> bool:
    """Whether fields or fluids add to `pull`. If not, `launch` saves a pass by gathering it."""
    return len(world.fields.rows) > 0 or len(world.fluids.drops) > 0


@kernel
def gather_forces(world: State, start: int, stop: int) -> None:
    """Start each awake body's `pull` from gravity and the user's forces."""
    for position in range(start, stop):
        prefetch(world.bodies[world.awake[min(position + AHEAD, stop - 1)]], 4)
        _gather_forces(world, world.bodies[world.awake[position]])


@kernel
def launch(world: State, start: int, stop: int) -> None:
    """Fold damping and the speed limit into `pull`, and set each awake body on its parabola."""
    dt, least, gathered = world.dt, STANDSTILL * world.unit, has_other_pulls(world)
    for position in range(start, stop):
        prefetch(world.bodies[world.awake[min(position + AHEAD, stop - 1)]], 4)
        body = world.bodies[world.awake[position]]
        if not gathered:
            _gather_forces(world, body)
        if body.kind == DYNAMIC:
            held = body.supported
            if body.damped and body.linear_damping > 0:
                body.pull = Vec(
                    _damped(body.velocity.x, body.pull.x, body.linear_damping, dt, least, held),
                    _damped(body.velocity.y, body.pull.y, body.linear_damping, dt, least, held),
                )
            if body.damped and body.angular_damping > 0:
                damping = body.angular_damping
                body.spin_pull = _damped(body.spin, body.spin_pull, damping, dt, STANDSTILL, held)
            if body.max_speed < math.inf:
                final = _limited(body.velocity + body.pull * dt, body.max_speed)
                body.velocity = _limited(body.velocity, body.max_speed)
                body.pull = (final - body.velocity) / dt
            body.acceleration, body.spin_rate = body.pull, body.spin_pull
        pace_out(body, dt)
        errand = REFIT * (not body.stride < body.leeway) if is_sane(world, body) else HALT
        world.errands[position] = errand + WAS_SOLVED * (body.supported | body.crowded)


@kernel
def run_errands(world: State) -> None:
    """Do what `launch` could not while threads shared it."""
    for position in range(len(world.errands)):
        slot, errand = world.awake[position], world.errands[position]
        if errand & HALT:
            halt(world, slot)
            pace_out(world.bodies[slot], world.dt)
        world.movers.append_if(slot, errand & (REFIT | HALT) != 0)


@kernel
def arrive(world: State, start: int, stop: int) -> None:
    """Bring each awake body to the end of its path."""
    for position in range(start, stop):
        prefetch(world.bodies[world.awake[min(position + AHEAD, stop - 1)]], 4)
        body = world.bodies[world.awake[position]]
        move_on(body, world.dt)
        coast(body)
        body.clock, body.frozen, body.last_hit = 0.0, False, 0
        if body.kind == DYNAMIC and body.max_speed < math.inf:
            body.velocity = _limited(body.velocity, body.max_speed)
        elif body.kind != DYNAMIC and body.steered:
            body.pose.center, body.angle = body.target, body.target_angle
        body.last_turn = turn = body.angle - body.last_angle
        moved = body.pose.center - body.last_center
        body.leeway -= max(abs(moved.x), abs(moved.y)) + abs(turn) * body.reach
