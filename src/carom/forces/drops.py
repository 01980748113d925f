"""Gravity, fields and explosions acting on fluids.

Each square metre of fluid counts as one body, so that nothing depends on the spacing.
"""

from carom.forces.drag import dragged, dragged_while_held, pull_between, resists
from carom.forces.points import pull_at
from carom.native.formula import Vec
from carom.native.kernel import inline, optional_kernel
from carom.native.maths import inverse, length
from carom.state.chance import branch
from carom.state.fields import Medium
from carom.state.fluids import Drop
from carom.state.world import State


@inline
def _inverse_density(drop: Drop) -> float:
    return 4 * drop.radius * drop.radius / drop.mass


@optional_kernel
def pull_drops(world: State) -> None:
    """Set each drop's `pull` to its mean acceleration over this step."""
    drops, dt, weight = world.fluids.drops, world.dt, world.gravity
    if len(world.fields.rows) == 0:
        for drop in drops:
            drop.pull = weight
        return
    chance = branch(branch(world.seed, 4), world.steps)
    for index in range(len(drops)):
        drop, felt = drops[index], Medium()
        point, velocity = drop.position + drop.velocity * (0.5 * dt), drop.velocity
        thin = _inverse_density(drop)
        light = thin / (world.unit * world.unit)
        pull = pull_at(world, point, velocity, weight, light, thin, chance, index, felt)
        if felt.constant > 0:
            pull = pull_between(velocity, dragged(felt, velocity, pull, dt), dt)
        elif resists(felt):
            pull = pull_between(velocity, dragged_while_held(felt, velocity, pull, dt), dt)
        drop.pull = pull


@optional_kernel
def blast_drops(world: State, x: float, y: float, radius: float, impulse: float) -> None:
    """Push drops away from a point."""
    for drop in world.fluids.drops:
        offset = drop.position - Vec(x, y)
        distance, light = length(offset), _inverse_density(drop) / (world.unit * world.unit)
        if distance < radius:
            drop.velocity += offset * (
                inverse(distance) * light * impulse * (1 - distance / radius)
            )
