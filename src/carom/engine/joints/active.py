"""The list of the joints that have work to do, and their colours.

It is kept from step to step. Whatever wakes, stops or reshapes a jointed body, or edits a joint,
clears `world.joints.active_is_valid`.
"""

import math

from carom.engine.joints.kinds import COUPLES_JOINTS, KINDS, has_trait
from carom.engine.state.edges import next_joint
from carom.engine.state.joints import JointRow, NoCollideCache
from carom.engine.state.records import DYNAMIC, NONE, BodyRow
from carom.engine.state.waking import wake_during_step
from carom.engine.state.world import State
from carom.native.bits import bitset_to_list, lowest_bit
from carom.native.kernel import inline, optional_kernel

OVERFLOW = 15
"""The colour of joints for which none was left. They are solved one at a time."""
SORTS = 2 * KINDS
"""Each kind, with a third axis or without. A batch key is a colour times this, plus a sort."""


@inline
def find_offsets(joint: JointRow, a: BodyRow, b: BodyRow) -> None:
    joint.offset_a = joint.settings.local_a - a.local_center
    joint.offset_b = joint.settings.local_b - b.local_center


@inline
def _note_partner(world: State, slot: int, partner: int) -> None:
    if world.bodies[slot].kind == DYNAMIC:  # others have joints that are not listed
        known = world.joints.no_collide_cache[slot]
        known.fourth, known.third, known.second = known.third, known.second, known.first
        known.first, known.count = partner, known.count + 1


@inline
def _add_active(world: State, index: int, island_body: int) -> None:
    joint, colors = world.joints.rows[index], world.joints.color_masks
    a, b = world.bodies[joint.a], world.bodies[joint.b]
    find_offsets(joint, a, b)
    color = min(lowest_bit(~(colors[joint.a] | colors[joint.b])), OVERFLOW)
    colors[joint.a] |= 1 << color if a.kind == DYNAMIC else 0
    colors[joint.b] |= 1 << color if b.kind == DYNAMIC else 0
    if not joint.collide:
        _note_partner(world, joint.a, joint.b)
        _note_partner(world, joint.b, joint.a)
    entry = world.joints.active.add()
    entry.joint, entry.a, entry.b, entry.island_body = index, joint.a, joint.b, island_body
    entry.batch_key = color * SORTS + 2 * joint.kind + (1 if joint.no_third_axis else 0)
    entry.has_fixed_body = a.kind != DYNAMIC or b.kind != DYNAMIC
    entry.no_third_axis = joint.no_third_axis
    entry.breakable = min(joint.settings.break_force, joint.settings.break_torque) < math.inf
    entry.breakable |= has_trait(joint.kind, COUPLES_JOINTS)


@optional_kernel
def update_active_joints(world: State) -> None:
    """List the joints of the awake bodies, waking their partners."""
    joints = world.joints
    if joints.active_is_valid:
        return
    for slot in world.awake_bodies:  # which grows as partners wake
        index = world.bodies[slot].first_joint
        while index != NONE:
            _, other, index = next_joint(world, index, slot)
            if world.bodies[other].kind == DYNAMIC and not world.bodies[other].awake:
                wake_during_step(world, other)

    world.solver.graph_hash.resize(0)
    joints.active.resize(0)
    joints.color_masks.resize(len(world.bodies))
    joints.no_collide_cache.resize(len(world.bodies))
    for slot in range(len(world.bodies)):
        joints.color_masks[slot], joints.no_collide_cache[slot] = 0, NoCollideCache()
    bitset_to_list(world.awake_set, joints.queue)  # in an order that owes nothing to the past
    for slot in joints.queue:
        index = world.bodies[slot].first_joint if world.bodies[slot].kind == DYNAMIC else NONE
        while index != NONE:
            joint, other, following = next_joint(world, index, slot)
            if slot == joint.b or world.bodies[other].kind != DYNAMIC:
                _add_active(world, index, slot)
            index = following
    joints.active_is_valid = True
