"""Gives each joint a lane in a batch, by sub-step level, colour and kind."""

from carom.engine.constraints.solver_bodies import add_solver_body
from carom.engine.joints.active import OVERFLOW, SORTS
from carom.engine.joints.kinds import IS_SOFT, has_trait
from carom.engine.joints.prepare import compute_anchors, open_batch, prepare_free_axis
from carom.engine.state.joints import ActiveJoint
from carom.engine.state.solver import LEVELS
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, optional_kernel
from carom.native.machine import WIDTH
from carom.native.prefetch import prefetch

AHEAD = 16
"""How many joints ahead to start fetching from memory."""


@optional_kernel
def count_joints(world: State) -> None:
    """Lay out the batches, and count the solver bodies for the joints' immovable ends."""
    solver = world.solver
    joints, bin_counts = world.joints, world.joints.bin_counts
    bin_counts.resize(0)
    for entry in joints.active:
        entry.level = level_index = solver.body_level[entry.island_body]
        if entry.has_fixed_body:
            solver.levels[level_index].body_stop += 1
        group = entry.batch_key * LEVELS + level_index
        while len(bin_counts) <= group:
            bin_counts.append(0)
        bin_counts[group] += 1

    joints.batches.resize(0)
    for level_index in range(LEVELS):
        solver.levels[level_index].joint_start = len(joints.batches)
        for group in range(level_index, len(bin_counts), LEVELS):
            left, bin_counts[group] = bin_counts[group], len(joints.batches) * WIDTH
            color, sort = divmod(group // LEVELS, SORTS)
            while left > 0:
                joints.batches.resize(len(joints.batches) + 1)
                batch = joints.batches[len(joints.batches) - 1]
                open_batch(batch, sort >> 1, sort & 1 == 1)
                batch.count = 1 if color == OVERFLOW else min(left, WIDTH)
                left -= batch.count
        solver.levels[level_index].joint_stop = len(joints.batches)


@inline
def _solver_body(world: State, entry: ActiveJoint, slot: int) -> int:
    if entry.has_fixed_body and slot != entry.island_body:
        return add_solver_body(world, world.solver.levels[entry.level], slot)
    return world.solver.index_of_body[slot]


@optional_kernel
def fill_joint_batches(world: State) -> None:
    joints, bin_counts = world.joints, world.joints.bin_counts
    for entry in joints.active:
        group = entry.batch_key * LEVELS + entry.level
        entry.batch_slot = bin_counts[group]
        bin_counts[group] += WIDTH if entry.batch_key >= OVERFLOW * SORTS else 1
        batch, lane = joints.batches[entry.batch_slot // WIDTH], entry.batch_slot % WIDTH
        batch.joints[lane] = entry.joint
        batch.a[lane] = _solver_body(world, entry, entry.a)
        batch.b[lane] = _solver_body(world, entry, entry.b)


@optional_kernel
def update_joint_anchors(world: State) -> None:
    """Work out what the solver will gather from each joint."""
    joints, last = world.joints, len(world.joints.active) - 1
    for position in range(len(joints.active)):
        entry, later = joints.active[position], joints.active[min(position + AHEAD, last)]
        prefetch(joints.rows[later.joint], 2)
        prefetch(world.bodies[later.island_body], 1)
        joint, a, b = joints.rows[entry.joint], world.bodies[entry.a], world.bodies[entry.b]
        compute_anchors(joint, a.pose, b.pose)
        if not entry.no_third_axis or has_trait(joint.kind, IS_SOFT):
            prepare_free_axis(joint, a, b, a.pose, b.pose, a.angle, b.angle)
        joint.force, joint.torque, joint.batch_slot = Vec(0.0, 0.0), 0.0, entry.batch_slot
