"""The numbers by which Python names a property of the copies to a kernel."""

from carom.native.kernel import inline

# Those of bodies and of the world, then of joints, then of characters. Each begins with its pairs.
POSITION, VELOCITY, CONTACT_FORCE, GRAVITY, FORCE, FORCE_AT, IMPULSE, IMPULSE_AT = range(8)
ANGLE, ANGULAR_VELOCITY, TORQUE, MASS, FRICTION, RESTITUTION, ASLEEP, TOUCHING = range(8, 16)
SUBSTEP_LIMIT = 16
JOINT_FORCE, JOINT_ANGLE, TRANSLATION, SPEED, INACTIVE, DRIVE_SPEED, TARGET, STRENGTH = range(
    17, 25
)
GROUNDED, WALK, JUMP = range(25, 28)


@inline
def is_pair(name: int) -> bool:
    return name < ANGLE or name == JOINT_FORCE


@inline
def needs_scratch(name: int) -> bool:
    """Whether writing it goes through the broad phase."""
    return name in (POSITION, ANGLE, MASS, FRICTION, RESTITUTION, JUMP)
