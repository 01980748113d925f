"""Fields acting on particles."""

from carom.engine.forces.drag import accel_between, add_drag, integrate_drag, resists
from carom.engine.forces.laws import field_acceleration, reaches
from carom.engine.forces.n_body import gravity_at
from carom.engine.state.emitters import Particle
from carom.engine.state.fields import DRAG, JITTER, MUTUAL_GRAVITY, POOL, WIND, DragModel
from carom.engine.state.random import FOR_SPARKS, split_key
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, optional_kernel
from carom.native.maths import dot, minimum


@inline
def total_acceleration(
    world: State,
    point: Vec,
    velocity: Vec,
    weight: Vec,
    inverse_mass: float,
    inverse_density: float,
    chance: int,
    index: int,
    felt: DragModel,
) -> Vec:
    """A particle's `weight`, with what every field adds to it. Drag is added to `felt` instead.

    Particles with the same `chance` and `index` get the same jitter.
    """
    fields, accel, key = world.fields, weight, chance
    for field in fields.rows:
        if not reaches(fields, field, point):
            continue
        if field.kind == POOL:
            displaced = field.strength * inverse_density  # for each unit of its mass
            accel -= weight * displaced
            add_drag(felt, field.drag, displaced, velocity)
        elif field.kind == MUTUAL_GRAVITY:
            accel += gravity_at(fields, field, point)
        else:
            key = split_key(key, index) if field.kind == JITTER else key
            accel += field_acceleration(field, point, velocity, inverse_mass, world.dt, key, felt)
    return accel


@inline
def _sample(world: State, particle: Particle, span: float, key: int, felt: DragModel) -> Vec:
    """The pull on a spark halfway through its flight. Its drag is added to `felt` instead."""
    emitter, velocity = world.emitters.rows[particle.emitter], particle.velocity
    weight = world.gravity * emitter.gravity_scale
    point, felt.linear = particle.position + velocity * (0.5 * span), emitter.linear_damping
    inverse_mass, inverse_density = emitter.inverse_mass, emitter.inverse_density
    return total_acceleration(
        world, point, velocity, weight, inverse_mass, inverse_density, key, 0, felt
    )


@inline
def _is_uniform(world: State) -> bool:
    """Whether a sample of the fields is the same at any place and velocity."""
    uniform, drags, flows = True, 0, False
    for field in world.fields.rows:
        uniform &= (field.kind == WIND or field.kind == DRAG) and field.last_piece == 0
        drags += field.kind == DRAG
        flows |= dot(field.drag.flow, field.drag.flow) > 0
    # Media that flow differently are blended by the spark's own velocity.
    for emitter in world.emitters.rows:
        uniform &= not (flows and drags + (emitter.linear_damping > 0) > 1)
    return uniform


@optional_kernel
def apply_fields_to_particles(world: State) -> None:
    """Set each spark's `pull` to its mean acceleration over this step."""
    rows, chance = (
        world.emitters.particles,
        split_key(split_key(world.seed, FOR_SPARKS), world.steps),
    )
    uniform, index = _is_uniform(world), 0
    while index < len(rows):
        particle, felt = rows[index], DragModel()
        span = world.dt + minimum(particle.age, 0.0)
        accel = _sample(world, particle, span, chance ^ index, felt)
        emitter, slowed = particle.emitter, resists(felt) and span > 0
        while True:  # in uniform fields, one sample serves a run of sparks from one emitter
            final = (
                integrate_drag(felt, particle.velocity, accel, span)
                if slowed
                else particle.velocity
            )
            particle.external_accel = (
                accel_between(particle.velocity, final, span) if slowed else accel
            )
            index += 1
            if not uniform or index == len(rows) or particle.age < 0:
                break
            particle = rows[index]
            if particle.emitter != emitter or particle.age < 0:
                break
