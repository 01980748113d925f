"""Reading and writing one joint of one copy. The row's b is the user's `a`."""

import math

from carom.engine.batch.properties import (
    DRIVE_SPEED,
    INACTIVE,
    JOINT_ANGLE,
    JOINT_FORCE,
    SPEED,
    TARGET,
    TRANSLATION,
)
from carom.engine.batch.records import Copy
from carom.engine.edits.joints import MOTOR_FORCE, MOTOR_SPEED, SERVO_TARGET, set_joint, steer_motor
from carom.engine.joints.kinds import GRAB, SLIDER
from carom.engine.state.joints import JointRow
from carom.engine.state.records import DYNAMIC, BodyRow
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import dot, perp, rotate

TOP_SPEED = 1e30
"""Of a servo that has been given none."""


@inline
def _to_world(body: BodyRow, point: Vec) -> Vec:
    return body.pose.center + rotate(body.pose.rotation, point - body.local_center)


@inline
def _axis(joint: JointRow, a: BodyRow) -> Vec:
    return rotate(Vec(math.cos(a.angle), math.sin(a.angle)), joint.settings.line_a)


@inline
def _velocity_at(body: BodyRow, point: Vec) -> Vec:
    return body.velocity + perp(point - body.pose.center) * body.angular_velocity


@inline
def read_joint(copy: Copy, slot: int, name: int) -> Vec:
    """A pair, or else a number along x."""
    joint, drive = copy.world.joints.rows[slot], copy.drives[slot]
    a, b, settings = copy.world.bodies[joint.a], copy.world.bodies[joint.b], joint.settings
    if name == JOINT_FORCE:
        waiting = joint.active and a.kind != DYNAMIC and b.kind != DYNAMIC
        return Vec(0.0, 0.0) if waiting else joint.force
    if name == JOINT_ANGLE:
        number = b.angle - a.angle - settings.reference
    elif name == TRANSLATION:
        number = dot(
            _to_world(b, settings.local_b) - _to_world(a, settings.local_a), _axis(joint, a)
        )
    elif name == SPEED and joint.kind == SLIDER:
        anchor = _to_world(b, settings.local_b)
        number = dot(_velocity_at(b, anchor) - _velocity_at(a, anchor), _axis(joint, a))
    elif name == SPEED:
        number = b.angular_velocity - a.angular_velocity
    elif name == INACTIVE:
        number = 0.0 if joint.active else 1.0
    elif name == DRIVE_SPEED:
        number = drive.speed
    elif name == TARGET:
        number = drive.target
    else:
        number = drive.strength
    return Vec(number, 0.0)


@kernel
def write_joint(copy: Copy, slot: int, name: int, value: float) -> None:
    world, drive = copy.world, copy.drives[slot]
    if name == DRIVE_SPEED:
        drive.speed, setting = value, MOTOR_SPEED
    elif name == TARGET:
        drive.target, setting = value, SERVO_TARGET
    else:
        drive.strength, setting = value, MOTOR_FORCE
    joint = world.joints.rows[slot]
    if joint.kind != GRAB and not math.isnan(value) and steer_motor(world, slot, setting, value):
        return
    world.joints.pending_settings = joint.settings
    settings = world.joints.pending_settings
    servo, has_speed = not math.isnan(drive.target), not math.isnan(drive.speed)
    if servo:
        settings.motor_speed = abs(drive.speed) if has_speed else TOP_SPEED
    else:
        settings.motor_speed = drive.speed if has_speed else 0.0
    if name == TARGET:
        settings.target = drive.target if servo else 0.0
    settings.motor_force = drive.strength if servo or has_speed or joint.kind == GRAB else 0.0
    set_joint(world, slot, joint.collide, servo, joint.per_mass and joint.kind != GRAB)
