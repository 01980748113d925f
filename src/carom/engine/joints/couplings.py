"""Couplings, which hold first + ratio * second constant, of the coordinates of two other joints.

One spans up to four bodies, so it is solved on its own, in float64. Its lane of a batch only keeps
its impulse, and its two bodies there only tie the others into one island.
"""

from carom.engine.geometry.convex import Pose, turned
from carom.engine.joints.banded_system import push_along, response_between, speed_along
from carom.engine.joints.kinds import HOLDS_LINE, has_trait
from carom.engine.joints.position_correction import CORRECTION_RATE, MAX_CORRECTION
from carom.engine.joints.solve_pass import SolvePass
from carom.engine.state.joints import Equation, JointBatch, JointRow
from carom.engine.state.records import DYNAMIC, NONE
from carom.engine.state.solver import Twist
from carom.engine.state.world import State
from carom.native.formula import Vec, VecW
from carom.native.gather import lane_of, with_lane
from carom.native.kernel import inline, kernel, optional_kernel
from carom.native.machine import WIDTH
from carom.native.maths import clamp, cross, dot, inverse, rotate
from carom.native.table import Table

START = -1.0
"""Stands for the time before anything in the step has moved the bodies."""


@inline
def _has_both_joints(world: State, coupling: JointRow) -> bool:
    rows = world.joints.rows
    return rows[coupling.settings.first].active and rows[coupling.settings.second].active


@inline
def _solver_body(world: State, coupling: JointRow, slot: int) -> int:
    """NONE for a body that it cannot move."""
    solver, body = world.solver, world.bodies[slot]
    if body.kind != DYNAMIC or not body.awake or solver.index_of_body[slot] == NONE:
        return NONE
    own = coupling.b if world.bodies[coupling.b].kind == DYNAMIC else coupling.a
    return solver.index_of_body[slot] if solver.body_level[slot] == solver.body_level[own] else NONE


@kernel
def _place(pose: Pose, world: State, slot: int, solver_body: int, time: float) -> float:
    """A body's pose at the sub-steps' present `time`, or at START. Returns its angle."""
    body, delta = world.bodies[slot], world.solver.deltas[solver_body]
    pose.center, pose.rotation = body.pose.center, body.pose.rotation
    if time == START:
        return body.angle
    turn = body.angular_velocity * time if solver_body == NONE else delta.angular
    pose.center += body.velocity * time if solver_body == NONE else Vec(0.0, 0.0) + delta.linear
    pose.rotation = turned(pose.rotation, turn)
    return body.angle + turn


@kernel
def _measure(row: Equation, world: State, coupling: JointRow, index: int, time: float) -> float:
    """A hinge's angle or a slider's translation. Sets `row` to its Jacobian.

    The row's `speed` is the part of its speed that immovable bodies give it.
    """
    joint, pose_a, pose_b = world.joints.rows[index], Pose(), Pose()
    a, b, settings = world.bodies[joint.a], world.bodies[joint.b], joint.settings
    row.a, row.b = _solver_body(world, coupling, joint.a), _solver_body(world, coupling, joint.b)
    value = _place(pose_b, world, joint.b, row.b, time) - settings.reference
    value -= _place(pose_a, world, joint.a, row.a, time)
    axis, row.angular_a, row.angular_b, row.speed = Vec(0.0, 0.0), 1.0, 1.0, 0.0
    if has_trait(joint.kind, HOLDS_LINE):
        axis = rotate(pose_a.rotation, settings.line_a)
        arm_a = rotate(pose_a.rotation, settings.local_a - a.local_center)
        arm_b = rotate(pose_b.rotation, settings.local_b - b.local_center)
        reach = pose_b.center - pose_a.center + arm_b
        value = dot(reach - arm_a, axis)
        row.angular_a, row.angular_b = cross(reach, axis), cross(arm_b, axis)
    row.linear_a = row.linear_b = axis
    if row.a == NONE:
        row.speed -= dot(a.velocity, axis) + a.angular_velocity * row.angular_a
    if row.b == NONE:
        row.speed += dot(b.velocity, axis) + b.angular_velocity * row.angular_b
    return value


@inline
def _measure_both(
    first: Equation, second: Equation, world: State, coupling: JointRow, time: float
) -> float:
    """Returns the coupling's error."""
    settings = coupling.settings
    value = _measure(first, world, coupling, settings.first, time) - settings.reference
    return value + settings.ratio * _measure(second, world, coupling, settings.second, time)


@kernel
def _push(world: State, row: Equation, table: Table[Twist], impulse: float) -> None:
    push_along(world, row, table, impulse)
    if impulse != 0:
        masses = world.solver.inverse_masses
        masses[row.a].has_impulse = masses[row.b].has_impulse = True


@inline
def _unit(world: State, index: int) -> float:
    return world.units_per_meter if has_trait(world.joints.rows[index].kind, HOLDS_LINE) else 1.0


@optional_kernel
def start_couplings(world: State, batch: JointBatch) -> None:
    """Warm start, and put in `target` the part of each error that is left for later steps."""
    first, second = Equation(), Equation()
    batch.elapsed = 0.0
    for lane in range(batch.count):
        coupling = world.joints.rows[batch.joints[lane]]
        if not _has_both_joints(world, coupling):
            continue
        settings, impulse = coupling.settings, lane_of(batch.impulse.first, lane)
        error = _measure_both(first, second, world, coupling, 0.0)
        unit = _unit(world, settings.first) + abs(settings.ratio) * _unit(world, settings.second)
        excess = error - clamp(error, -MAX_CORRECTION * unit, MAX_CORRECTION * unit)
        batch.target = with_lane(batch.target, lane, excess * (1 - CORRECTION_RATE))
        _measure_both(first, second, world, coupling, START)
        _push(world, first, world.solver.warm_velocities, impulse)
        _push(world, second, world.solver.warm_velocities, impulse * settings.ratio)


@inline
def _report(batch: JointBatch, lane: int, first: Equation, second: Equation, ratio: float) -> None:
    """Count the torque along its first hinge, and the force along its first slider."""
    impulse, total = lane_of(batch.impulse.first, lane), batch.total_force
    slides = dot(first.linear_b, first.linear_b) > 0
    force = (first.linear_b if slides else second.linear_b * ratio) * impulse
    torque = impulse
    if slides:
        torque = 0.0 if dot(second.linear_b, second.linear_b) > 0 else impulse * ratio
    batch.total_force = VecW(
        with_lane(total.x, lane, lane_of(total.x, lane) + force.x),
        with_lane(total.y, lane, lane_of(total.y, lane) + force.y),
    )
    batch.total_torque = with_lane(
        batch.total_torque, lane, lane_of(batch.total_torque, lane) + torque
    )


@inline
def _load_motor(world: State, index: int, row: Equation, impulse: float, duration: float) -> bool:
    """Have a joint's motor take an impulse along it, if it is strong enough.

    Left to iteration, a light pinion would pass a heavy rack's load to its motor very slowly.
    """
    joint = world.joints.rows[index]
    if joint.settings.motor_force == 0 or (row.a == NONE and row.b == NONE):
        return False
    motors, lane = world.joints.batches[joint.batch_slot // WIDTH].impulse, joint.batch_slot % WIDTH
    total = lane_of(motors.motor, lane) - impulse
    if abs(total) >= joint.motor_limit * duration or lane_of(motors.limit, lane) != 0:
        return False
    motors.motor = with_lane(motors.motor, lane, total)
    return True


@inline
def _change_for(old: float, speed: float, response: float, stage: SolvePass) -> float:
    """The change of impulse that a soft constraint makes."""
    return (old - speed * inverse(response)) / (1 + stage.softness.compliance) - old


@kernel
def _apply(world: State, coupling: JointRow, old: float, speed: float, stage: SolvePass) -> float:
    """Cancel a speed, and return the change of impulse.

    It pushes along the axes that the step began with, as each kick repeats its impulse.
    """
    first, second, settings = Equation(), Equation(), coupling.settings
    _measure_both(first, second, world, coupling, START)
    ratio, velocities, duration = settings.ratio, world.solver.velocities, stage.impulse_duration
    of_first = response_between(world, first, first)
    of_second = ratio * ratio * response_between(world, second, second)
    change = _change_for(old, speed, of_second, stage)
    if of_second > 0 and _load_motor(world, settings.first, first, change, duration):
        _push(world, second, velocities, change * ratio)
        return change
    change = _change_for(old, speed, of_first, stage)
    if of_first > 0 and _load_motor(world, settings.second, second, change * ratio, duration):
        _push(world, first, velocities, change)
        return change
    shared = 2 * ratio * response_between(world, first, second)
    change = _change_for(old, speed, of_first + shared + of_second, stage)
    _push(world, first, velocities, change)
    _push(world, second, velocities, change * ratio)
    return change


@optional_kernel
def solve_couplings(world: State, batch: JointBatch, stage: SolvePass, drifted: bool) -> None:
    """One pass. If the bodies have just `drifted`, it is the relaxing one."""
    first, second = Equation(), Equation()
    velocities, bias_rate = world.solver.velocities, stage.softness.bias_rate
    batch.elapsed += stage.h if drifted else 0.0
    for lane in range(batch.count):
        coupling = world.joints.rows[batch.joints[lane]]
        if not _has_both_joints(world, coupling):
            continue
        ratio, old = coupling.settings.ratio, lane_of(batch.impulse.first, lane)
        error = _measure_both(first, second, world, coupling, batch.elapsed)
        speed = speed_along(first, velocities) + first.speed
        speed += ratio * (speed_along(second, velocities) + second.speed)
        speed += (error - lane_of(batch.target, lane)) * bias_rate
        new = old + _apply(world, coupling, old, speed, stage)
        batch.impulse.first = with_lane(batch.impulse.first, lane, new)
        if drifted:
            _report(batch, lane, first, second, ratio)
