"""What joints mean for islands: who belongs together, how finely to step, and who may sleep."""

import math

from carom.native.kernel import inline, optional_kernel
from carom.native.maths import length
from carom.rigid.joints.stages import CYCLES_PER_SUBSTEP
from carom.rigid.roots import CONTACT_CYCLES, SEATED, unite
from carom.state.joints import GRAB, Joint
from carom.state.records import DYNAMIC, Body
from carom.state.tuning import TOUCH
from carom.state.world import State

SPRING_PHASE = 0.15
"""The radians of a spring's cycle that a sub-step should take at most."""
WHIP = 8.0
"""Whirling links may pull this many times harder within a step, before any force has shown it."""
BEND = 0.0005
"""The radians by which a torque may bend a joint."""


@inline
def _demand(acceleration: float, error: float) -> float:
    """A demand is a squared contact frequency, and joints run at a multiple of that."""
    return acceleration / error * (CONTACT_CYCLES / CYCLES_PER_SUBSTEP) ** 2


@inline
def stretch_demand(world: State, load: float) -> float:
    return _demand(load, TOUCH * world.unit)


@optional_kernel
def unite_joints(world: State) -> None:
    seats, roots = world.seats, world.roots
    for entry in world.joints.active:
        if entry.anchored:
            seats[entry.mover] = SEATED
        else:
            seats[entry.a] = seats[entry.b] = SEATED
            unite(roots, entry.a, entry.b)


@inline
def _joint_demand(world: State, joint: Joint, a: Body, b: Body, alone: bool) -> float:
    settings, mobility = joint.settings, a.inverse_mass + b.inverse_mass
    scale, load = 1.0 if joint.per_mass else mobility, length(joint.force) * mobility
    whirl = a.spin * a.spin * length(joint.offset_a) + b.spin * b.spin * length(joint.offset_b)
    load = max(load, WHIP * whirl)
    if joint.kind == GRAB and not alone:  # it may pull with all its force at any moment
        load = 4 * settings.motor_force * scale
    bending = _demand(abs(joint.torque) * (a.inverse_inertia + b.inverse_inertia), BEND)
    ringing = settings.stiffness * scale * (2 * math.pi * CONTACT_CYCLES / SPRING_PHASE) ** 2
    return max(stretch_demand(world, load), max(bending, ringing))


@optional_kernel
def weigh_joints(world: State, largest: int) -> None:
    """Tell each island what its joints ask of it."""
    for entry in world.joints.active:
        island = world.islands[world.roots[entry.mover]]
        island.jointed = True
        if island.size > largest and not entry.anchored:
            continue
        joint, a, b = world.joints.rows[entry.joint], world.bodies[entry.a], world.bodies[entry.b]
        if entry.anchored:
            island.hung = True
            island.grounded |= length(joint.force) + abs(joint.torque) > 0
            island.restless |= (a if a.kind != DYNAMIC else b).awake
        if island.size <= largest:
            island.demand = max(island.demand, _joint_demand(world, joint, a, b, island.size == 1))
