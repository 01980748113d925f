"""Gravity, fields and explosions acting on fluids.

Each square metre of fluid counts as one body, so that nothing depends on the spacing.
"""

from carom.engine.forces.drag import drag_accel_supported
from carom.engine.forces.laws import acts_on
from carom.engine.forces.on_particles import total_acceleration
from carom.engine.state.fields import DragModel, FieldFilter
from carom.engine.state.fluids import FluidParticle
from carom.engine.state.random import FOR_FLUIDS, split_key
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, optional_kernel
from carom.native.maths import inverse, length


@inline
def _inverse_density(particle: FluidParticle) -> float:
    return 4 * particle.radius * particle.radius / particle.mass


@inline
def _inverse_mass(world: State, particle: FluidParticle) -> float:
    """That of a square metre of its fluid."""
    return _inverse_density(particle) / (world.units_per_meter * world.units_per_meter)


@optional_kernel
def apply_fields_to_fluids(world: State) -> None:
    """Set each particle's `external_accel` to its mean acceleration over this step."""
    particles, dt, gravity = world.fluids.particles, world.dt, world.gravity
    if len(world.fields.rows) == 0:
        for particle in particles:
            particle.external_accel = gravity
        return
    step_key = split_key(split_key(world.seed, FOR_FLUIDS), world.steps)
    for index in range(len(particles)):
        particle, drag = particles[index], DragModel()
        point, velocity = particle.position + particle.velocity * (0.5 * dt), particle.velocity
        inverse_mass, inverse_density = _inverse_mass(world, particle), _inverse_density(particle)
        own, fluid = FieldFilter(), world.fluids.materials[particle.fluid]
        own.category, own.mask, own.group = fluid.category, fluid.mask, fluid.group
        accel = total_acceleration(
            world,
            point,
            velocity,
            gravity,
            inverse_mass,
            inverse_density,
            step_key,
            index,
            own,
            drag,
        )
        particle.external_accel = drag_accel_supported(drag, velocity, accel, dt)


@optional_kernel
def explode_fluids(world: State, x: float, y: float, radius: float, impulse: float) -> None:
    """Push fluid particles away from a point."""
    for particle in world.fluids.particles:
        offset = particle.position - Vec(x, y)
        distance, inverse_mass = length(offset), _inverse_mass(world, particle)
        fluid, rules = world.fluids.materials[particle.fluid], world.fields.blast_filter
        if distance < radius and acts_on(rules, fluid.category, fluid.mask, fluid.group):
            falloff = 1 - distance / radius
            particle.velocity += offset * (inverse(distance) * inverse_mass * impulse * falloff)
