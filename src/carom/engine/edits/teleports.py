"""Brings along what is jointed to a teleported body, as the next step begins.

It waits until then because a program may go on to place the other bodies itself. An assembly that
is held to something fixed cannot come along, so it is left to position correction.
"""

from carom.engine.edits.motion import teleport
from carom.engine.joints.banded_system import UNSEEN, collect_component
from carom.engine.joints.kinds import HAS_GUIDES, HOLDS_LINE, IS_SOFT, PURE_TORQUE, has_trait
from carom.engine.joints.position_correction import MIN_ERROR, has_error
from carom.engine.joints.prepare import load_one_joint
from carom.engine.state.edges import next_joint
from carom.engine.state.joints import JointBatch
from carom.engine.state.records import DYNAMIC, NONE
from carom.engine.state.world import State
from carom.native.kernel import inline, kernel, optional_kernel
from carom.native.maths import rotate, unrotate


@kernel
def _is_torn(world: State, index: int) -> bool:
    joint, batch = world.joints.rows[index], JointBatch()
    a, b = world.bodies[joint.a], world.bodies[joint.b]
    load_one_joint(world, batch, index, a.pose, b.pose, a.angle, b.angle)
    batch.count = 1
    return has_error(world, batch, MIN_ERROR)


@inline
def _is_free(world: State) -> bool:
    """Whether the queued joints would be just as well off anywhere else."""
    for index in world.joints.queue:
        joint = world.joints.rows[index]
        movable = world.bodies[joint.a].kind == DYNAMIC and world.bodies[joint.b].kind == DYNAMIC
        if not movable or has_trait(joint.kind, HAS_GUIDES | PURE_TORQUE):
            return False
    return True


@inline
def _carry(world: State, slot: int, leader: int) -> None:
    """Move a body as one that was teleported has been moved."""
    joints, body = world.joints, world.bodies[slot]
    before, after = joints.teleports[joints.starts[leader]], world.bodies[leader]
    origin = body.pose.center - rotate(body.pose.rotation, body.local_center)
    local = unrotate(before.pose.rotation, origin - before.pose.center)
    origin = after.pose.center + rotate(after.pose.rotation, local)
    joints.starts[slot] = len(joints.teleports)
    teleport(world, slot, origin.x, origin.y, body.angle + (after.angle - before.angle))


@inline
def _follow(world: State) -> None:
    """The queue is in breadth-first order, so each joint is reached from its moved end."""
    joints = world.joints
    for index in joints.queue:
        joint = joints.rows[index]
        moved_a, moved_b = joints.starts[joint.a] != UNSEEN, joints.starts[joint.b] != UNSEEN
        suspension = has_trait(joint.kind, HOLDS_LINE) and joint.settings.stiffness > 0
        if moved_a != moved_b and (suspension or _is_torn(world, index)):
            _carry(world, joint.b if moved_a else joint.a, joint.a if moved_a else joint.b)


@optional_kernel
def follow_teleports(world: State) -> None:
    joints, count = world.joints, len(world.joints.teleports)
    joints.starts.resize(len(world.bodies))  # here, by body: its first row of `teleports`
    for slot in range(len(world.bodies)):
        joints.starts[slot] = UNSEEN
    for row in range(count - 1, -1, -1):
        joints.starts[joints.teleports[row].body] = row
    for row in range(count):
        slot = joints.teleports[row].body
        index = world.bodies[slot].first_joint
        while index != NONE:
            joint, _, following = next_joint(world, index, slot)
            if not (joint.visited or has_trait(joint.kind, IS_SOFT)):
                collect_component(world, index)
                if _is_free(world):
                    _follow(world)
                for member in joints.queue:
                    joints.rows[member].torn = _is_torn(world, member)
            index = following
    for joint in joints.rows:
        joint.visited = False
