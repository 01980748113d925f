"""Joints that hold a character back.

They have acted on its body already, in the solver. The character's move takes over as much of the
body's change of course as they can account for, and leaves the part that contacts made.
"""

from carom.engine.characters.obstacles import SKIN, ground_tangent
from carom.engine.joints.kinds import DISTANCE, HAS_GUIDES, RIGID_POINT, has_trait
from carom.engine.state.characters import CharacterRow
from carom.engine.state.edges import next_joint
from carom.engine.state.joints import JointRow
from carom.engine.state.records import NONE
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import clamp, dot, inverse, length

FORCE_ERROR = 0.05
"""A joint's force is summed along axes that lag by half a sub-step, and is off by up to this."""


@inline
def _limited(vector: Vec, most: float) -> Vec:
    return vector * min(most * inverse(length(vector)), 1.0)


@inline
def _force_on(joint: JointRow, slot: int) -> Vec:
    force = Vec(0.0, 0.0) + joint.force
    if joint.b == slot:
        return force
    if has_trait(joint.kind, HAS_GUIDES):
        rope = Vec(0.0, 0.0) + joint.line_a
        return rope * (-joint.settings.ratio * length(force) * inverse(length(rope)))
    return -force


@inline
def _error(joint: JointRow) -> float:
    """How far open it was as the step began. Position correction closes that with no force."""
    gap = length(joint.gap)
    if joint.kind == DISTANCE:
        return abs(gap - clamp(gap, joint.settings.lower, joint.settings.upper))
    return gap if has_trait(joint.kind, RIGID_POINT) else 0.0


@inline
def _hold_on_ground(
    world: State, character: CharacterRow, deviation: Vec, accel: Vec, error: float
) -> bool:
    """Change its speed along the ground. Returns False if it is lifted off instead."""
    normal, tangent, dt = character.normal, ground_tangent(character.normal), world.dt
    along, up = dot(accel, tangent), dot(accel, normal)
    rise = min(dot(deviation, normal), up * dt * dt + error)
    most = abs(along) * dt * dt + error
    lag, stride = clamp(dot(deviation, tangent), -most, most), character.wanted_speed * dt
    if up > 0 and rise > 0 and along * stride < 0:
        # A rope that slants up would have it hop. To walk less far keeps the rope as short.
        shortened = lag + rise * up / along
        if abs(shortened) <= 2 * abs(stride):
            character.wanted_speed += shortened / dt
            return True
    outweighs = up + dot(world.bodies[character.body].external_accel, normal) > 0
    if outweighs or rise > SKIN * world.units_per_meter:
        return False
    character.wanted_speed += lag / dt
    return True


@kernel
def follow_joints(world: State, character: CharacterRow) -> None:
    """Work what its joints did in this step into the move that it is about to make."""
    body, dt = world.bodies[character.body], world.dt
    accel, error, index = Vec(0.0, 0.0), 0.0, body.first_joint
    while index != NONE:
        joint, _, index = next_joint(world, index, character.body)
        accel += _force_on(joint, character.body) * body.inverse_mass
        error += _error(joint)
    walk = 0.0 if character.blocked else character.wanted_speed
    velocity = character.external_velocity + ground_tangent(character.normal) * walk
    deviation = body.pose.center - body.last_center - velocity * dt
    if character.ground != NONE and _hold_on_ground(world, character, deviation, accel, error):
        return
    character.ground = NONE
    deviation -= body.external_accel * (0.5 * dt * dt)
    mean_change = _limited(deviation, length(accel) * dt * dt + error) / dt
    rest = (body.velocity - velocity) / dt - body.external_accel - accel
    accel += _limited(rest, FORCE_ERROR * length(accel))
    # The parabola whose mean velocity and final velocity both change as they should.
    character.external_velocity += mean_change * 2.0 - accel * dt
    body.external_accel += (accel - mean_change / dt) * 2.0
