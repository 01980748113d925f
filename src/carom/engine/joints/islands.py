"""What joints mean for islands: who belongs together, how finely to step, and who may sleep."""

import math

from carom.engine.constraints.solver_bodies import CONTACT_CYCLES, IN_SOLVER, union
from carom.engine.joints.kinds import IS_SOFT, has_trait
from carom.engine.joints.solve_pass import CYCLES_PER_SUBSTEP
from carom.engine.state.joints import JointRow
from carom.engine.state.records import DYNAMIC, BodyRow
from carom.engine.state.tuning import TOUCH
from carom.engine.state.world import State
from carom.native.kernel import inline, optional_kernel
from carom.native.maths import length

SPRING_PHASE = 0.15
"""The radians of a spring's cycle that a sub-step should take at most."""
CENTRIPETAL_MARGIN = 8.0
"""Whirling links may pull this many times harder within a step, before any force has shown it."""
MAX_ANGLE_ERROR = 0.0005
"""The radians by which a torque may bend a joint."""


@inline
def _demand(acceleration: float, error: float) -> float:
    """A demand is a squared contact frequency, and joints run at a multiple of that."""
    return acceleration / error * (CONTACT_CYCLES / CYCLES_PER_SUBSTEP) ** 2


@inline
def stretch_demand(world: State, load: float) -> float:
    return _demand(load, TOUCH * world.units_per_meter)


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
def _joint_demand(world: State, joint: JointRow, a: BodyRow, b: BodyRow, alone: bool) -> float:
    settings, inverse_mass = joint.settings, a.inverse_mass + b.inverse_mass
    scale, load = 1.0 if joint.per_mass else inverse_mass, length(joint.force) * inverse_mass
    centripetal = a.angular_velocity * a.angular_velocity * length(
        joint.offset_a
    ) + b.angular_velocity * b.angular_velocity * length(joint.offset_b)
    load = max(load, CENTRIPETAL_MARGIN * centripetal)
    if has_trait(joint.kind, IS_SOFT) and not alone:  # it may pull with all its force at any moment
        load = 4 * settings.motor_force * scale
    bending = _demand(abs(joint.torque) * (a.inverse_inertia + b.inverse_inertia), MAX_ANGLE_ERROR)
    ringing = settings.stiffness * scale * (2 * math.pi * CONTACT_CYCLES / SPRING_PHASE) ** 2
    return max(stretch_demand(world, load), max(bending, ringing))


@optional_kernel
def add_joint_demands(world: State, largest: int) -> None:
    """Tell each island what its joints ask of it."""
    for entry in world.joints.active:
        island = world.solver.islands[world.solver.island_parent[entry.island_body]]
        island.jointed = True
        if island.size > largest and not entry.has_fixed_body:
            continue
        joint, a, b = world.joints.rows[entry.joint], world.bodies[entry.a], world.bodies[entry.b]
        if entry.has_fixed_body:
            island.jointed_to_fixed = True
            island.grounded |= length(joint.force) + abs(joint.torque) > 0
            island.cannot_sleep |= (a if a.kind != DYNAMIC else b).awake
        if island.size <= largest:
            island.required_frequency_sq = max(
                island.required_frequency_sq, _joint_demand(world, joint, a, b, island.size == 1)
            )
