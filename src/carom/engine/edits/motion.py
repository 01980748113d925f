"""Moving bodies between steps. Bulk forms work on `world.io.body_ids`."""

from carom.engine.contacts.broad_phase import update_body_proxies
from carom.engine.edits.bodies import set_pose
from carom.engine.edits.forces import forget_forces, keep_corrections
from carom.engine.state.edges import next_edge
from carom.engine.state.joints import Teleport
from carom.engine.state.records import FREE, NONE
from carom.engine.state.waking import mark_as_placed, wake, wake_neighbors
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import kernel
from carom.native.maths import length

IN_PLACE = 1e-9
"""A teleport of fewer metres than this only rounds the position."""


@kernel
def teleport(world: State, slot: int, x: float, y: float, angle: float) -> None:
    body, before = world.bodies[slot], Teleport()
    wake_neighbors(world, slot)
    before.pose, before.angle, before.body = body.pose, body.angle, slot
    set_pose(body, Vec(x, y), angle)
    distance = length(body.pose.center - before.pose.center)
    if angle != before.angle or distance > IN_PLACE * world.units_per_meter:
        forget_forces(world, slot)
        may_be_jointed = body.first_joint != NONE or body.disabled_kind != FREE
        world.joints.teleports.append_if(before, may_be_jointed)
        edge = body.first_edge
        while edge != NONE:
            contact, _, edge = next_edge(world, edge)
            mark_as_placed(contact)
    body.has_target = False
    update_body_proxies(world, body, 0.0)
    wake_neighbors(world, slot)


@kernel
def set_velocity(world: State, slot: int, x: float, y: float, angular_velocity: float) -> None:
    body = world.bodies[slot]
    body.velocity, body.angular_velocity = Vec(x, y), angular_velocity
    body.velocity_from_target = body.has_target = False
    keep_corrections(world, slot)
    wake(world, slot)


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
def add_velocities(world: State) -> None:
    """A body whose velocity does not change is left asleep."""
    for row in range(len(world.io.body_ids)):
        slot, change = world.io.body_ids[row], world.io.body_edits[row]
        if abs(change.velocity.x) + abs(change.velocity.y) + abs(change.angular_velocity) > 0:
            body = world.bodies[slot]
            velocity = body.velocity + change.velocity
            spin = body.angular_velocity + change.angular_velocity
            set_velocity(world, slot, velocity.x, velocity.y, spin)
