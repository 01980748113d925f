"""Making, changing and removing joints. Python has checked every argument."""

import math

from carom.collision.pairs import pair_again
from carom.native.kernel import kernel
from carom.rigid.joints.results import undo_joint
from carom.state.joints import GRAB, Joint
from carom.state.records import DYNAMIC, NONE
from carom.state.waking import wake
from carom.state.world import State


@kernel
def new_joint(world: State, kind: int, a: int, b: int) -> int:
    """Link two bodies by a joint that lets them collide, and has no settings yet."""
    joints = world.joints
    while len(joints.free) == 0:
        if len(joints.rows) != NONE:
            joints.free.append(len(joints.rows))
        joints.rows.add()
    index = joints.free.pop()
    joint = joints.rows[index]
    joint.kind, joint.a, joint.b, joint.linked, joint.collide = kind, a, b, True, True
    if a != NONE:
        joint.next_a, world.bodies[a].first_joint = world.bodies[a].first_joint, index
    joint.next_b, world.bodies[b].first_joint = world.bodies[b].first_joint, index
    joints.count += 1
    if world.bodies[a].kind == DYNAMIC and world.bodies[b].kind == DYNAMIC:
        world.bodies[a].crowded = world.bodies[b].crowded = True  # as their first step would find
    return index


@kernel
def set_joint(world: State, index: int, collide: bool, servo: bool, per_mass: bool) -> None:
    """Give a joint the settings in `world.joints.draft`."""
    joint, settings = world.joints.rows[index], world.joints.draft
    if not joint.linked:
        return
    joint.settings, joint.servo, joint.per_mass = settings, servo, per_mass
    joint.limited = settings.lower > -math.inf or settings.upper < math.inf
    world.joints.listed = False
    idle = not joint.limited and settings.motor_force == 0
    joint.plain = joint.kind == GRAB or (joint.kind < GRAB and idle)
    if joint.plain:
        joint.limit_force = joint.motor_force = 0.0
    wake(world, joint.a)
    wake(world, joint.b)
    if collide != joint.collide:
        joint.collide = collide
        pair_again(world, joint.a, joint.b)


@kernel
def remove_joint(world: State, index: int) -> None:
    undo_joint(world, index)
    world.joints.rows[index] = Joint()
    world.joints.free.append(index)
