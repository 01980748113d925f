"""Taking a body and its joints out of play, and putting them back."""

from carom.engine.edits.bodies import insert_body, set_kind
from carom.engine.joints.results import deactivate_joint, forget_forces
from carom.engine.state.records import FREE, NONE
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import kernel


@kernel
def disable_body(world: State, slot: int) -> None:
    """Suspend its joints first. It keeps its velocity, unless that was only for a `move_to`."""
    body = world.bodies[slot]
    if body.velocity_from_target:
        body.velocity, body.angular_velocity = Vec(0.0, 0.0), 0.0
    body.disabled_kind = body.kind
    set_kind(world, slot, body.kind)


@kernel
def enable_body(world: State, slot: int) -> None:
    body = world.bodies[slot]
    kind, body.disabled_kind = body.disabled_kind, FREE
    set_kind(world, slot, kind)
    insert_body(world, slot)


@kernel
def suspend_joint(world: State, index: int) -> None:
    joint = world.joints.rows[index]
    deactivate_joint(world, index)
    forget_forces(joint)
    joint.force, joint.torque = Vec(0.0, 0.0), 0.0


@kernel
def resume_joint(world: State, index: int) -> None:
    """Then `relink_joints` of both its bodies, and `set_joint`, as for a new one."""
    joint = world.joints.rows[index]
    joint.active = joint.collide = True
    world.joints.count += 1


@kernel
def relink_joints(world: State, slot: int) -> None:
    """Make a body's list of the active ones of the joints in `world.io.body_ids`, oldest first."""
    body = world.bodies[slot]
    body.first_joint = NONE
    for index in world.io.body_ids:
        joint = world.joints.rows[index]
        if joint.active and joint.a == slot:
            joint.next_a, body.first_joint = body.first_joint, index
        elif joint.active and joint.b == slot:
            joint.next_b, body.first_joint = body.first_joint, index
