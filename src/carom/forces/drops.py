"""Gravity, fields and explosions acting on fluids.

Each square metre of fluid counts as one body, so that nothing depends on the spacing.
"""

from carom.forces.drag import pull_while_held
from carom.forces.points import pull_at
from carom.native.formula import Vec
from carom.native.kernel import inline, optional_kernel
from carom.native.maths import inverse, length
from carom.state.chance import FOR_DROPS, branch
from carom.state.fields import Medium
from carom.state.fluids import Drop
from carom.state.world import State


@inline
def _inverse_density(drop: Drop) -> float:
    return 4 * drop.radius * drop.radius / drop.mass


@inline
def _inverse_mass(world: State, drop: Drop) -> float:
    """That of a square metre of its fluid."""
    return _inverse_density(drop) / (world.unit * world.unit)


@optional_kernel
def pull_drops(world: State) -> None:
    """Set each drop's `pull` to its mean acceleration over this step."""
    drops, dt, weight = world.fluids.drops, world.dt, world.gravity
    if len(world.fields.rows) == 0:
        for drop in drops:
            drop.pull = weight
        return
    chance = branch(branch(world.seed, FOR_DROPS), world.steps)
    for index in range(len(drops)):
        drop, felt = drops[index], Medium()
        point, velocity = drop.position + drop.velocity * (0.5 * dt), drop.velocity
        inverse_mass, inverse_density = _inverse_mass(world, drop), _inverse_density(drop)
        pull = pull_at(
            world, point, velocity, weight, inverse_mass, inverse_density, chance, index, felt
        )
        drop.pull = pull_while_held(felt, velocity, pull, dt)


@optional_kernel
def blast_drops(world: State, x: float, y: float, radius: float, impulse: float) -> None:
    """Push drops away from a point."""
    for drop in world.fluids.drops:
        offset = drop.position - Vec(x, y)
        distance, inverse_mass = length(offset), _inverse_mass(world, drop)
        if distance < radius:
            falloff = 1 - distance / radius
            drop.velocity += offset * (inverse(distance) * inverse_mass * impulse * falloff)
