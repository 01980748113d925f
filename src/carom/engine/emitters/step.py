"""Emitters' particles: points that are emitted, move, bounce and expire, and push nothing."""

import math

from carom.engine.emitters.bounce import bounce
from carom.engine.emitters.occupancy_grid import build_occupancy_grid, may_hit
from carom.engine.geometry.convex import turned
from carom.engine.state.random import FOR_EMISSION, any_direction, split_key, uniform
from carom.engine.state.records import FREE, NONE
from carom.engine.state.tuning import RUNAWAY_DISTANCE
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import kernel, optional_kernel
from carom.native.maths import minimum, perp, rotate, sqrt

POSITIONS, VELOCITIES, LIVES = range(3)
"""What `list_particles` can list."""
_ANGLE, _SPEED, _DISTANCE, _BEARING, _LIFETIME = range(5)
"""The random numbers that a particle draws when it is emitted."""


@kernel
def _emit_one(world: State, slot: int, share: float, wait: float) -> None:
    """Add a particle where its emitter was `share` of the way through the last step.

    It starts to move after the time `wait`.
    """
    emitter, particle = world.emitters.rows[slot], world.emitters.particles.add()
    stream = split_key(split_key(world.seed, FOR_EMISSION), emitter.rng_stream)
    key = split_key(stream, emitter.emitted_count)
    emitter.emitted_count, emitter.alive = emitter.emitted_count + 1, emitter.alive + 1
    angle = emitter.direction + emitter.spread * uniform(split_key(key, _ANGLE), -0.5, 0.5)
    speed = uniform(split_key(key, _SPEED), emitter.least_speed, emitter.most_speed)
    position, velocity = emitter.position, Vec(math.cos(angle), math.sin(angle)) * speed
    if emitter.radius > 0:
        distance = emitter.radius * sqrt(uniform(split_key(key, _DISTANCE), 0.0, 1.0))
        position += any_direction(split_key(key, _BEARING)) * distance
    if emitter.body != NONE:
        body = world.bodies[emitter.body]
        rotation = turned(body.pose.rotation, (body.last_angle - body.angle) * (1 - share))
        arm = rotate(rotation, position - body.local_center)
        position = body.pose.center + (body.last_center - body.pose.center) * (1 - share) + arm
        inherited = (body.velocity + perp(arm) * body.angular_velocity) * emitter.inherit_velocity
        velocity = rotate(rotation, velocity) + inherited
    particle.position = position
    particle.velocity = velocity
    particle.age = -wait
    particle.emitter = slot
    particle.lifetime = uniform(
        split_key(key, _LIFETIME), emitter.shortest_life, emitter.longest_life
    )


@kernel
def burst(world: State, slot: int, count: int) -> None:
    for _ in range(count):
        _emit_one(world, slot, 1.0, 0.0)


@optional_kernel
def emit_particles(world: State) -> None:
    """Add this step's particles, each at its own moment, so that a stream has no clumps."""
    dt = world.dt
    for slot in range(len(world.emitters.rows)):
        emitter = world.emitters.rows[slot]
        if emitter.rate == 0 or world.bodies[emitter.body].disabled_kind != FREE:
            continue
        due = emitter.emit_accumulator + emitter.rate * dt
        emitter.emit_accumulator = (due + 1e-9) % 1.0 - 1e-9  # the allowance is for rounding
        # Of a very long step, only the end can leave any alive.
        count = min(due - emitter.emit_accumulator + 0.5, emitter.rate * emitter.longest_life + 1)
        for later in range(int(count) - 1, -1, -1):
            age = min(max((later + emitter.emit_accumulator) / emitter.rate, 0.0), dt)
            _emit_one(world, slot, 1 - age / dt, dt - age)


@optional_kernel
def move_particles(world: State) -> None:
    """Move each particle through the step, and compact the table over those that expire."""
    emitters, dt, kept = world.emitters, world.dt, 0
    build_occupancy_grid(world)
    for index in range(len(emitters.particles)):
        particle = emitters.particles[kept]
        emitters.particles[kept] = emitters.particles[index]
        emitter, span = emitters.rows[particle.emitter], dt + minimum(particle.age, 0.0)
        mean_velocity = particle.velocity + particle.external_accel * (0.5 * span)
        end = particle.position + mean_velocity * span
        particle.age += dt
        lost = not abs(end.x) + abs(end.y) < RUNAWAY_DISTANCE
        if lost or particle.age >= particle.lifetime * (1 - 1e-6):
            emitter.alive -= 1
            continue
        if emitter.bounces and may_hit(emitters, particle.position, end):
            bounce(world, particle, emitter.surface, end, span)
        else:
            particle.position = end
            particle.velocity = particle.velocity + particle.external_accel * span
        kept += 1
    emitters.particles.resize(kept)


@kernel
def clear_particles(world: State, slot: int) -> None:
    emitters, kept = world.emitters, 0
    for particle in emitters.particles:
        if particle.emitter != slot:
            emitters.particles[kept] = particle
            kept += 1
    emitters.particles.resize(kept)
    emitters.rows[slot].alive = 0


@kernel
def list_particles(world: State, slot: int, field: int) -> None:
    """List in `world.io.vectors` an emitter's positions, velocities, or ages and lifetimes."""
    world.io.vectors.resize(0)
    for particle in world.emitters.particles:
        if particle.emitter == slot:
            motion = particle.position if field == POSITIONS else particle.velocity
            world.io.vectors.append(
                Vec(particle.age, particle.lifetime) if field == LIVES else motion
            )
