"""Moving and pushing bodies between steps. Bulk forms work on `world.chosen`."""

from carom.collision.proxies import refit
from carom.native.formula import Vec
from carom.native.kernel import kernel
from carom.native.maths import dot
from carom.pipeline.build import set_pose
from carom.state.records import DYNAMIC
from carom.state.waking import wake, wake_neighbors
from carom.state.world import State


@kernel
def teleport(world: State, slot: int, x: float, y: float, angle: float) -> None:
    body = world.bodies[slot]
    wake_neighbors(world, slot)
    set_pose(body, Vec(x, y), angle)
    body.arriving = False
    refit(world, body, 0.0)
    wake_neighbors(world, slot)


@kernel
def set_velocity(world: State, slot: int, x: float, y: float, spin: float) -> None:
    body = world.bodies[slot]
    body.velocity, body.spin = Vec(x, y), spin
    body.steered = body.arriving = False
    wake(world, slot)


@kernel
def add_force(world: State, slot: int, x: float, y: float, torque: float, brief: bool) -> None:
    """A `brief` force acts for one step; any other, until `clear_forces`."""
    body = world.bodies[slot]
    if body.kind != DYNAMIC or (x == 0 and y == 0 and torque == 0):
        return
    if brief:
        body.brief_force += Vec(x, y)
        body.brief_torque += torque
    else:
        body.force += Vec(x, y)
        body.torque += torque
    if not body.forced:
        body.forced = True
        world.forced.append(slot)
    wake(world, slot)


@kernel
def clear_forces(world: State) -> bool:
    """Returns whether any brief force is still waiting for its step."""
    kept = 0
    for slot in world.forced:
        body = world.bodies[slot]
        body.force, body.torque = Vec(0.0, 0.0), 0.0
        body.forced = dot(body.brief_force, body.brief_force) > 0 or body.brief_torque != 0
        if body.forced:
            world.forced[kept] = slot
            kept += 1
    world.forced.resize(kept)
    return kept > 0


@kernel
def wake_all(world: State) -> None:
    for slot in range(len(world.bodies)):
        wake(world, slot)


@kernel
def teleport_chosen(world: State) -> None:
    for row in range(len(world.chosen)):
        to = world.placements[row]
        teleport(world, world.chosen[row], to.position.x, to.position.y, to.angle)


@kernel
def set_chosen_velocities(world: State) -> None:
    for row in range(len(world.chosen)):
        to = world.placements[row]
        set_velocity(world, world.chosen[row], to.velocity.x, to.velocity.y, to.spin)


@kernel
def add_chosen_forces(world: State, brief: bool) -> None:
    """The forces are in `world.outline`."""
    for row in range(len(world.chosen)):
        add_force(world, world.chosen[row], world.outline[row].x, world.outline[row].y, 0.0, brief)
