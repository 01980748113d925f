"""What joints mean for islands: who belongs together, how finely to step, and who may sleep."""

import math

from carom.engine.constraints.solver_bodies import CONTACT_CYCLES, IN_SOLVER, may_refine, union
from carom.engine.joints.kinds import HOLDS_LINE, IS_ANGULAR, IS_SOFT, has_trait
from carom.engine.joints.solve_pass import CYCLES_PER_SUBSTEP
from carom.engine.state.joints import JointRow
from carom.engine.state.records import BodyRow
from carom.engine.state.solver import Island
from carom.engine.state.tuning import TOUCH, VISIBLE_ERROR
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, optional_kernel
from carom.native.maths import dot, inverse, length, maximum, rotate

SPRING_PHASE = 0.15
"""The radians of a spring's cycle that a sub-step should take at most."""
LEVERAGE_DEMAND = 1000.0
"""Times the square of the leverage. A rod has 3 at its end, and needs no refinement for it."""
CENTRIPETAL_MARGIN = 8.0
"""Whirling links may pull this many times harder within a step, before any force has shown it."""
EXACT_ANGLE, VISIBLE_ANGLE = 0.0005, 0.03
"""The radians by which a torque may bend a joint of a mechanism, and any other."""


@inline
def stretch_demand(acceleration: float, error: float) -> float:
    """The squared contact frequency at which a joint under a load gives by so much."""
    return acceleration / error * (CONTACT_CYCLES / CYCLES_PER_SUBSTEP) ** 2


@optional_kernel
def union_joints(world: State) -> None:
    index_of_body, parents = world.solver.index_of_body, world.solver.island_parent
    for entry in world.joints.active:
        if entry.has_fixed_body:
            index_of_body[entry.island_body] = IN_SOLVER
        else:
            index_of_body[entry.a] = index_of_body[entry.b] = IN_SOLVER
            union(parents, entry.a, entry.b)


@inline
def _leverage(body: BodyRow, arm: Vec) -> float:
    """How many times lighter a body seems across the end of an arm, as it is so easily turned."""
    return dot(arm, arm) * body.inverse_inertia * inverse(body.inverse_mass)


@inline
def spring_inverse_mass(joint: JointRow, a: BodyRow, b: BodyRow) -> float:
    """About what its spring moves: the bodies' masses, or their inertias about the anchor."""
    if has_trait(joint.kind, IS_ANGULAR):
        turning_a = a.inverse_inertia / (1 + _leverage(a, joint.offset_a))
        return turning_a + b.inverse_inertia / (1 + _leverage(b, joint.offset_b))
    return a.inverse_mass + b.inverse_mass


@inline
def _landing_demand(world: State, joint: JointRow, a: BodyRow, b: BodyRow) -> float:
    """For a limit that must stop one body, if a contact stops the other.

    Its spring is tuned to the lighter, so it gives by speed · √(mass ratio) / frequency.
    """
    axis = rotate(a.pose.rotation, joint.settings.line_a)
    speed = maximum(abs(dot(a.velocity, axis)), abs(dot(b.velocity, axis)))
    ratio = maximum(
        a.inverse_mass * inverse(b.inverse_mass), b.inverse_mass * inverse(a.inverse_mass)
    )
    error = VISIBLE_ERROR * world.units_per_meter
    return stretch_demand(speed * speed * ratio / error, error)


@inline
def _add_demands(world: State, island: Island, joint: JointRow) -> None:
    a, b, unit = world.bodies[joint.a], world.bodies[joint.b], world.units_per_meter
    settings, inverse_mass = joint.settings, a.inverse_mass + b.inverse_mass
    scale, load = 1.0 if joint.per_mass else inverse_mass, length(joint.force) * inverse_mass
    bending = abs(joint.torque) * (a.inverse_inertia + b.inverse_inertia)
    centripetal = a.angular_velocity**2 * length(joint.offset_a)
    centripetal += b.angular_velocity**2 * length(joint.offset_b)
    load = maximum(load, CENTRIPETAL_MARGIN * centripetal)
    if has_trait(joint.kind, IS_SOFT) and island.size > 1:
        load = 4 * settings.motor_force * scale  # it may pull with all its force at any moment
    rate_sq = settings.stiffness
    if rate_sq > 0 and not joint.per_mass:
        rate_sq *= spring_inverse_mass(joint, a, b)
    strict = rate_sq * (2 * math.pi * CONTACT_CYCLES / SPRING_PHASE) ** 2
    if island.size > 1:
        arm_a = joint.arm_a + joint.gap if has_trait(joint.kind, HOLDS_LINE) else joint.offset_a
        leverage = maximum(_leverage(a, arm_a), _leverage(b, joint.offset_b))
        strict = maximum(strict, LEVERAGE_DEMAND * leverage * leverage)
    if island.jointed_to_fixed or island.joint_count >= island.size:  # a mechanism
        strict = maximum(strict, stretch_demand(load, TOUCH * unit))
        strict = maximum(strict, stretch_demand(bending, EXACT_ANGLE))
    island.strict_demand = maximum(island.strict_demand, strict)
    visible = maximum(
        stretch_demand(load, VISIBLE_ERROR * unit), stretch_demand(bending, VISIBLE_ANGLE)
    )
    island.tolerant_demand = maximum(island.tolerant_demand, visible)
    island.displaced |= joint.torn
    if has_trait(joint.kind, HOLDS_LINE) and joint.limited and a.color_mask | b.color_mask:
        island.foreseen_demand = maximum(
            island.foreseen_demand, _landing_demand(world, joint, a, b)
        )


@optional_kernel
def count_island_joints(world: State) -> None:
    """Tell each island how it is jointed."""
    solver, rows = world.solver, world.joints.rows
    for entry in world.joints.active:
        island = solver.islands[solver.island_parent[entry.island_body]]
        island.joint_count += 1
        island.constraints += not entry.has_fixed_body
        if entry.has_fixed_body:
            joint = rows[entry.joint]
            island.jointed_to_fixed = True
            island.grounded |= length(joint.force) + abs(joint.torque) > 0
            island.cannot_sleep |= world.bodies[entry.a + entry.b - entry.island_body].awake


@optional_kernel
def add_joint_demands(world: State) -> None:
    solver, rows = world.solver, world.joints.rows
    for entry in world.joints.active:
        island = solver.islands[solver.island_parent[entry.island_body]]
        if may_refine(island):
            _add_demands(world, island, rows[entry.joint])
