"""Fields acting on emitters' particles, and the sum of fields that all particles use."""

from carom.engine.forces.drag import accel_between, add_drag, has_drag, integrate_drag
from carom.engine.forces.laws import acts_on, field_acceleration, is_in_field
from carom.engine.forces.n_body import gravity_at
from carom.engine.state.emitters import Particle
from carom.engine.state.fields import (
    DRAG,
    JITTER,
    MUTUAL_GRAVITY,
    POOL,
    TABLETOP,
    WIND,
    DragModel,
    FieldFilter,
)
from carom.engine.state.random import FOR_PARTICLES, split_key
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, optional_kernel
from carom.native.maths import dot, minimum


@inline
def total_acceleration(
    world: State,
    point: Vec,
    velocity: Vec,
    gravity: Vec,
    inverse_mass: float,
    inverse_density: float,
    step_key: int,
    index: int,
    own: FieldFilter,
    drag: DragModel,
) -> Vec:
    """A particle's `gravity`, with what every field adds to it. Drag is added to `drag` instead.

    Particles with the same `step_key` and `index` get the same jitter.
    """
    fields, accel, key, floor = world.fields, gravity, step_key, DragModel()
    for field in fields.rows:
        passes = acts_on(field.filter, own.category, own.mask, own.group)
        if not (passes and is_in_field(fields, field, point)):
            continue
        if field.kind == POOL:
            displaced = field.strength * inverse_density  # for each unit of its mass
            accel -= gravity * displaced
            add_drag(drag, field.drag, displaced, velocity)
        elif field.kind == TABLETOP:
            floor.constant = field.strength
        elif field.kind == MUTUAL_GRAVITY:
            accel += gravity_at(fields, field, point)
        else:
            key = split_key(key, index) if field.kind == JITTER else key
            accel += field_acceleration(field, point, velocity, inverse_mass, world.dt, key, drag)
    if floor.constant > 0:
        add_drag(drag, floor, 1.0, velocity)
    return accel


@inline
def _sample(world: State, particle: Particle, span: float, key: int, drag: DragModel) -> Vec:
    """A particle's acceleration halfway through `span`. Drag is added to `drag` instead."""
    emitter, velocity = world.emitters.rows[particle.emitter], particle.velocity
    gravity = world.gravity * emitter.gravity_scale
    point, drag.linear = particle.position + velocity * (0.5 * span), emitter.linear_damping
    inverse_mass, inverse_density = emitter.inverse_mass, emitter.inverse_density
    own, surface = FieldFilter(), emitter.surface
    own.category, own.mask, own.group = surface.category, surface.mask, surface.group
    return total_acceleration(
        world, point, velocity, gravity, inverse_mass, inverse_density, key, 0, own, drag
    )


@inline
def _is_uniform(world: State) -> bool:
    """Whether a sample of the fields is the same at any place and velocity."""
    uniform, drags, flows = True, 0, False
    for field in world.fields.rows:
        uniform &= (field.kind == WIND or field.kind == DRAG) and field.last_piece == 0
        drags += field.kind == DRAG
        flows |= dot(field.drag.flow, field.drag.flow) > 0
    # Drags with different flows are blended by the particle's own velocity.
    for emitter in world.emitters.rows:
        uniform &= not (flows and drags + (emitter.linear_damping > 0) > 1)
    return uniform


@optional_kernel
def apply_fields_to_particles(world: State) -> None:
    """Set each particle's `external_accel` to its mean acceleration over this step."""
    rows = world.emitters.particles
    step_key = split_key(split_key(world.seed, FOR_PARTICLES), world.steps)
    uniform, index = _is_uniform(world), 0
    while index < len(rows):
        particle, drag = rows[index], DragModel()
        span = world.dt + minimum(particle.age, 0.0)
        accel = _sample(world, particle, span, step_key ^ index, drag)
        emitter, slowed = particle.emitter, has_drag(drag) and span > 0
        while True:  # in uniform fields, one sample serves a run of one emitter's particles
            if slowed:
                final = integrate_drag(drag, particle.velocity, accel, span)
                particle.external_accel = accel_between(particle.velocity, final, span)
            else:
                particle.external_accel = accel
            index += 1
            if not uniform or index == len(rows) or particle.age < 0:
                break
            particle = rows[index]
            if particle.emitter != emitter or particle.age < 0:
                break
