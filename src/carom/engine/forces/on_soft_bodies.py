"""Gravity and fields acting on soft bodies."""

from carom.engine.forces.drag import drag_accel_supported
from carom.engine.forces.on_particles import total_acceleration
from carom.engine.state.fields import DragModel, FieldFilter
from carom.engine.state.random import FOR_SOFT_BODIES, split_key
from carom.engine.state.world import State
from carom.native.kernel import optional_kernel


@optional_kernel
def apply_fields_to_soft_bodies(world: State) -> None:
    """Set each node's `external_accel`. A force on a whole body is shared by mass."""
    step_key, dt = split_key(split_key(world.seed, FOR_SOFT_BODIES), world.steps), world.dt
    for soft in world.soft.bodies:
        gravity, serial = world.gravity * soft.gravity_scale, soft.serial
        inverse_mass, inverse_density = 1 / soft.mass, 1 / soft.density
        own = FieldFilter()
        own.category, own.mask, own.group = soft.category, soft.mask, soft.group
        for row in range(soft.nodes.start, soft.nodes.stop):
            node, drag = world.soft.nodes[row], DragModel()
            point, velocity = node.position + node.velocity * (0.5 * dt), node.velocity
            accel = total_acceleration(
                world,
                point,
                velocity,
                gravity,
                inverse_mass,
                inverse_density,
                step_key,
                serial,
                own,
                drag,
            )
            node.external_accel = drag_accel_supported(drag, velocity, accel, dt)
