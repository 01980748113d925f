"""Bodies that turn non-finite or absurdly fast."""

from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.state.paths import coast
from carom.state.records import Body
from carom.state.tuning import RUNAWAY_DISTANCE, RUNAWAY_SPEED
from carom.state.world import State


@inline
def is_sane(world: State, body: Body) -> bool:
    """Whether a body's path is finite and of a speed that the step can work with."""
    velocity = body.velocity + body.glide + body.acceleration * world.dt
    spin = body.spin + body.spin_glide + body.spin_rate * world.dt
    speed = abs(velocity.x) + abs(velocity.y) + abs(body.velocity.x) + abs(body.velocity.y)
    distance = abs(body.pose.center.x) + abs(body.pose.center.y) + speed * world.dt
    fast = not speed + (abs(spin) + abs(body.spin)) * world.unit < RUNAWAY_SPEED * world.unit
    return not fast and distance < RUNAWAY_DISTANCE


@kernel
def halt(world: State, slot: int) -> None:
    """Stop a runaway where it is, before it harms anything else, and note it for the user."""
    body = world.bodies[slot]
    coast(body)
    body.velocity = body.pull = body.force = Vec(0.0, 0.0)
    body.spin = body.spin_pull = body.torque = 0.0
    body.steered = False
    world.runaways.append(slot)
