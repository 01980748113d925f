"""Moving and pushing bodies between steps. Bulk forms work on `world.io.body_ids`."""

from carom.engine.contacts.broad_phase import update_body_proxies
from carom.engine.edits.bodies import set_pose
from carom.engine.state.records import DYNAMIC
from carom.engine.state.waking import wake, wake_neighbors
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import kernel
from carom.native.maths import dot


@kernel
def teleport(world: State, slot: int, x: float, y: float, angle: float) -> None:
    body = world.bodies[slot]
    wake_neighbors(world, slot)
    set_pose(body, Vec(x, y), angle)
    body.has_target = False
    update_body_proxies(world, body, 0.0)
    wake_neighbors(world, slot)


@kernel
def set_velocity(world: State, slot: int, x: float, y: float, angular_velocity: float) -> None:
    body = world.bodies[slot]
    body.velocity, body.angular_velocity = Vec(x, y), angular_velocity
    body.velocity_from_target = body.has_target = False
    wake(world, slot)


@kernel
def add_force(world: State, slot: int, x: float, y: float, torque: float, one_step: bool) -> None:
    """A `brief` force acts for one step; any other, until `clear_forces`."""
    body = world.bodies[slot]
    if body.kind != DYNAMIC or (x == 0 and y == 0 and torque == 0):
        return
    if one_step:
        body.step_force += Vec(x, y)
        body.step_torque += torque
    else:
        body.force += Vec(x, y)
        body.torque += torque
    if not body.has_force:
        body.has_force = True
        world.bodies_with_forces.append(slot)
    wake(world, slot)


@kernel
def clear_forces(world: State) -> bool:
    """Returns whether any brief force is still waiting for its step."""
    kept = 0
    for slot in world.bodies_with_forces:
        body = world.bodies[slot]
        body.force, body.torque = Vec(0.0, 0.0), 0.0
        body.has_force = dot(body.step_force, body.step_force) > 0 or body.step_torque != 0
        if body.has_force:
            world.bodies_with_forces[kept] = slot
            kept += 1
    world.bodies_with_forces.resize(kept)
    return kept > 0


@kernel
def wake_all(world: State) -> None:
    for slot in range(len(world.bodies)):
        wake(world, slot)


@kernel
def teleport_many(world: State) -> None:
    for row in range(len(world.io.body_ids)):
        to = world.io.body_edits[row]
        teleport(world, world.io.body_ids[row], to.position.x, to.position.y, to.angle)


@kernel
def set_velocities(world: State) -> None:
    for row in range(len(world.io.body_ids)):
        to = world.io.body_edits[row]
        set_velocity(
            world, world.io.body_ids[row], to.velocity.x, to.velocity.y, to.angular_velocity
        )


@kernel
def add_forces(world: State, one_step: bool) -> None:
    """The forces are in `world.io.vectors`."""
    for row in range(len(world.io.body_ids)):
        add_force(
            world,
            world.io.body_ids[row],
            world.io.vectors[row].x,
            world.io.vectors[row].y,
            0.0,
            one_step,
        )
