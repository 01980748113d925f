"""Bodies that turn non-finite or absurdly fast."""

from carom.engine.state.records import BodyRow
from carom.engine.state.trajectory import clear_acceleration
from carom.engine.state.tuning import RUNAWAY_DISTANCE, RUNAWAY_SPEED
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel


@inline
def is_in_range(world: State, body: BodyRow) -> bool:
    """Whether a body's trajectory is finite and of a speed that the step can work with."""
    velocity = body.velocity + body.pseudo_velocity + body.acceleration * world.dt
    angular_velocity = (
        body.angular_velocity + body.pseudo_angular_velocity + body.angular_accel * world.dt
    )
    speed = abs(velocity.x) + abs(velocity.y) + abs(body.velocity.x) + abs(body.velocity.y)
    distance = abs(body.pose.center.x) + abs(body.pose.center.y) + speed * world.dt
    fast = (
        not speed + (abs(angular_velocity) + abs(body.angular_velocity)) * world.units_per_meter
        < RUNAWAY_SPEED * world.units_per_meter
    )
    return not fast and distance < RUNAWAY_DISTANCE


@kernel
def stop_runaway(world: State, slot: int) -> None:
    """Stop a runaway where it is, before it harms anything else, and note it for the user."""
    body = world.bodies[slot]
    clear_acceleration(body)
    body.velocity = body.external_accel = body.force = Vec(0.0, 0.0)
    body.angular_velocity = body.external_angular_accel = body.torque = 0.0
    body.velocity_from_target = False
    world.runaways.append(slot)
