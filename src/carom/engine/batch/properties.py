"""The numbers by which Python names a property of the copies to a kernel."""

from carom.native.kernel import inline

# Those of bodies, then those of joints, then those of characters. The pairs of each come first.
POSITION, VELOCITY, CONTACT_FORCE, GRAVITY, FORCE, FORCE_AT, IMPULSE, IMPULSE_AT = range(8)
ANGLE, ANGULAR_VELOCITY, TORQUE, MASS, FRICTION, RESTITUTION, ASLEEP, TOUCHING = range(8, 16)
JOINT_FORCE, JOINT_ANGLE, TRANSLATION, SPEED, BROKEN, MOTOR_SPEED, TARGET, STRENGTH = range(16, 24)
GROUNDED, WALK, JUMP = range(24, 27)


@inline
def is_pair(name: int) -> bool:
    return name < ANGLE or name == JOINT_FORCE


@inline
def needs_scratch(name: int) -> bool:
    """Whether writing it goes through the broad phase."""
    return name in (POSITION, ANGLE, MASS, FRICTION, RESTITUTION, JUMP)
