"""Gravity and fields acting on soft bodies."""

from carom.forces.drag import pull_while_held
from carom.forces.points import pull_at
from carom.native.kernel import optional_kernel
from carom.state.chance import FOR_SOFTS, branch
from carom.state.fields import Medium
from carom.state.world import State


@optional_kernel
def pull_softs(world: State) -> None:
    """Set each node's `pull`. A force on a whole body is shared among its nodes by mass."""
    chance, dt = branch(branch(world.seed, FOR_SOFTS), world.steps), world.dt
    for soft in world.softs.bodies:
        weight, serial = world.gravity * soft.gravity_scale, soft.serial
        inverse_mass, inverse_density = 1 / soft.mass, 1 / soft.density
        for row in range(soft.nodes.start, soft.nodes.stop):
            node, felt = world.softs.nodes[row], Medium()
            point, velocity = node.position + node.velocity * (0.5 * dt), node.velocity
            pull = pull_at(
                world, point, velocity, weight, inverse_mass, inverse_density, chance, serial, felt
            )
            node.pull = pull_while_held(felt, velocity, pull, dt)
