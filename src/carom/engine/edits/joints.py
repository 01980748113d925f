"""Making, changing and removing joints. Python has checked every argument."""

import math

from carom.engine.contacts.contact_pool import refresh_contacts
from carom.engine.joints.kinds import COUPLES_JOINTS, HOLDS_POINT, IS_SOFT, has_trait
from carom.engine.joints.results import deactivate_joint
from carom.engine.state.joints import JointRow
from carom.engine.state.records import DYNAMIC, NONE, SPECULATIVE
from carom.engine.state.waking import wake
from carom.engine.state.world import State
from carom.native.kernel import kernel

MOTOR_SPEED, MOTOR_FORCE, SERVO_TARGET = range(3)
"""What `steer_motor` can change."""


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
    joint.kind, joint.a, joint.b, joint.active, joint.collide = kind, a, b, True, True
    if a != NONE:
        joint.next_a, world.bodies[a].first_joint = world.bodies[a].first_joint, index
    joint.next_b, world.bodies[b].first_joint = world.bodies[b].first_joint, index
    joints.count += 1
    if world.bodies[a].kind == DYNAMIC and world.bodies[b].kind == DYNAMIC:
        # As their first step would find.
        world.bodies[a].impact_mode = world.bodies[b].impact_mode = SPECULATIVE
    return index


@kernel
def set_joint(world: State, index: int, collide: bool, servo: bool, per_mass: bool) -> None:
    """Give a joint the settings in `world.joints.pending_settings`."""
    joint, settings = world.joints.rows[index], world.joints.pending_settings
    if not joint.active:
        return
    joint.settings, joint.servo, joint.per_mass = settings, servo, per_mass
    joint.limited = settings.lower > -math.inf or settings.upper < math.inf
    world.joints.active_is_valid = False
    idle = not joint.limited and settings.motor_force + settings.stiffness + settings.damping == 0
    joint.no_third_axis = has_trait(joint.kind, COUPLES_JOINTS | (HOLDS_POINT if idle else IS_SOFT))
    if joint.no_third_axis:
        joint.limit_force = joint.motor_force = joint.spring_force = 0.0
    wake(world, joint.a)
    wake(world, joint.b)
    if collide != joint.collide:
        joint.collide = collide
        refresh_contacts(world, joint.a, joint.b)


@kernel
def steer_motor(world: State, index: int, setting: int, value: float) -> bool:
    """Change one number of a motor that stays on. If this returns False, use `set_joint`."""
    joint = world.joints.rows[index]
    settings = joint.settings
    if not joint.active or settings.motor_force == 0:
        return False
    if setting == MOTOR_SPEED:
        settings.motor_speed = abs(value) if joint.servo else value
    elif setting == MOTOR_FORCE and value > 0:
        settings.motor_force = value
    elif setting == SERVO_TARGET and joint.servo:
        settings.target = value
    else:
        return False
    wake(world, joint.a)
    wake(world, joint.b)
    return True


@kernel
def remove_joint(world: State, index: int) -> None:
    deactivate_joint(world, index)
    world.joints.rows[index] = JointRow()
    world.joints.free.append(index)
