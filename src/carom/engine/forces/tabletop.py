"""The dry friction of a floor that is seen from above.

Force and torque share one limit, an ellipsoid (Howe and Cutkosky 1996), so a body that slides and
spins stops doing both at once. In free flight friction is an acceleration. In the solver it is a
constraint, which that acceleration starts warm, so it also holds against contacts and joints.
"""

import math

from carom.engine.forces.drag import REST_SPEED, UNDERSHOOT
from carom.engine.forces.laws import acts_on_body, is_in_field
from carom.engine.state.fields import TABLETOP, FloorFriction, FloorImpulse
from carom.engine.state.records import DYNAMIC, NONE, BodyRow
from carom.engine.state.solver import SubstepLevel, Twist
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel, optional_kernel
from carom.native.maths import dot, inverse, length, sqrt

MEAN_RADIUS = 2 * math.sqrt(2) / 3
"""A disc's mean distance from its centre, over its radius of gyration. A square's is 0.6% less."""


@kernel
def _deceleration(world: State, body: BodyRow) -> float:
    """Friction times gravity, of the last tabletop that a body is on."""
    fields, found = world.fields, 0.0
    point = body.pose.center + body.velocity * (0.5 * (world.dt - body.local_time))
    for field in fields.rows:
        is_floor = field.kind == TABLETOP and is_in_field(fields, field, point)
        if is_floor and acts_on_body(world, field.filter, body):
            found = field.strength
    return found


@inline
def _spin_radius(body: BodyRow) -> float:
    """A spin times this is the speed that is as hard to stop."""
    return sqrt(body.inverse_mass * inverse(body.inverse_inertia)) / MEAN_RADIUS


@inline
def _share_stopped(velocity: Vec, rim_speed: float, most: float) -> float:
    """How much of a motion is stopped by friction that can take away a speed of `most`."""
    speed = sqrt(dot(velocity, velocity) + rim_speed * rim_speed)
    return 1.0 if speed <= most else most / speed


@optional_kernel
def brake_body(world: State, slot: int) -> None:
    """Put into a body's external acceleration the mean friction over the rest of the step."""
    body, friction = world.bodies[slot], world.fields.floor_friction[slot]
    span, radius = world.dt - body.local_time, _spin_radius(body)
    deceleration = _deceleration(world, body)
    if deceleration == 0 or span <= 0:
        return
    accel = body.external_accel - friction.linear
    angular_accel = body.external_angular_accel - friction.angular
    velocity, spin = body.velocity + accel * span, body.angular_velocity + angular_accel * span
    share = _share_stopped(velocity, spin * radius, deceleration * span)
    speed = length(body.velocity) + abs(body.angular_velocity) * radius
    if share == 1 and speed < REST_SPEED * world.units_per_meter:
        body.velocity, body.angular_velocity = Vec(0.0, 0.0), 0.0
        friction.linear, friction.angular = -accel, -angular_accel
    else:
        rate = -share * UNDERSHOOT / span
        friction.linear, friction.angular = velocity * rate, spin * rate
    body.external_accel = accel + friction.linear
    body.external_angular_accel = angular_accel + friction.angular


@optional_kernel
def apply_tabletops(world: State) -> None:
    """Brake the awake bodies, once all their other forces are known."""
    frictions = world.fields.floor_friction
    frictions.resize(len(world.bodies))
    for slot in range(len(world.bodies)):
        frictions[slot] = FloorFriction()
    for slot in world.awake_bodies:
        body = world.bodies[slot]
        if body.kind == DYNAMIC:
            brake_body(world, slot)
            body.acceleration, body.angular_accel = body.external_accel, body.external_angular_accel


@inline
def _solve(impulse: FloorImpulse, speed: Twist, velocity: Vec, spin: float, time: float) -> None:
    """Renew an impulse to stop a velocity and a spin, and add its change to `speed`."""
    linear, angular = impulse.linear - velocity, impulse.angular - spin
    share = _share_stopped(linear, angular * impulse.radius, impulse.deceleration * time)
    # Summed so that a body that is held is left with exactly no speed.
    speed.linear = (speed.linear - velocity) - linear * (1 - share)
    speed.angular = (speed.angular - spin) - angular * (1 - share)
    impulse.linear, impulse.angular = linear * share, angular * share


@optional_kernel
def prepare_tabletops(world: State, level: SubstepLevel) -> None:
    """Warm start friction against all that the other constraints' warm starts do."""
    solver, impulses = world.solver, world.fields.floor_impulses
    duration = solver.substep.impulse_duration
    impulses.resize(0)
    for solver_body in range(level.body_start, level.body_stop):
        slot = solver.inverse_masses[solver_body].body
        deceleration = 0.0 if slot == NONE else _deceleration(world, world.bodies[slot])
        if deceleration == 0:
            continue
        impulse, friction = impulses.add(), world.fields.floor_friction[slot]
        impulse.solver_body, impulse.deceleration = solver_body, deceleration
        impulse.radius = _spin_radius(world.bodies[slot])
        impulse.linear, impulse.angular = friction.linear * duration, friction.angular * duration
        speed, kick = solver.velocities[solver_body], solver.warm_velocities[solver_body]
        _solve(impulse, kick, speed.linear + kick.linear, speed.angular + kick.angular, duration)
        impulse.warm_linear, impulse.warm_angular = impulse.linear, impulse.angular


@optional_kernel
def solve_tabletops(world: State) -> None:
    """One pass over the bodies of the present sub-step level."""
    now = world.solver.substep
    for impulse in world.fields.floor_impulses:
        if now.impulse_scale != 0:
            scale, warm_scale = now.impulse_scale, now.warm_start_scale
            impulse.linear = impulse.linear * scale + impulse.warm_linear * warm_scale
            impulse.angular = impulse.angular * scale + impulse.warm_angular * warm_scale
        speed = world.solver.velocities[impulse.solver_body]
        _solve(impulse, speed, speed.linear, speed.angular, now.impulse_duration)
