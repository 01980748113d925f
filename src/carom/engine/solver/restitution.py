"""Restitution for the impacts that the solver takes, given back once its sub-steps are done.

The sub-steps have stopped the approach, as if it were inelastic. One impulse then makes the contact
part at its restitution times the speed at which it closed (Newton's law), but is never more than
its restitution times the impulse that stopped it (Poisson's), which is what was stored.
"""

from carom.engine.contacts.classify import approach_speed, restitution_of
from carom.engine.state.records import BodyRow, Contact
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import cross, dot, inverse


@inline
def _point_of_impact(world: State, contact: Contact, a: BodyRow, b: BodyRow) -> Vec:
    """The arm from b's centre: the mean of the points, weighted by how far each would have sunk."""
    one, two = contact.point1, contact.point2
    if contact.point_count == 1:
        return one.arm
    sunk_1 = max(approach_speed(a, b, contact.normal, one.arm) * world.dt - one.separation, 0.0)
    sunk_2 = max(approach_speed(a, b, contact.normal, two.arm) * world.dt - two.separation, 0.0)
    return one.arm + (two.arm - one.arm) * (sunk_2 * inverse(sunk_1 + sunk_2))


@kernel
def apply_restitution(
    world: State, contact: Contact, index_a: int, index_b: int, absorbed: float
) -> float:
    """Change two solver bodies' velocities. Returns the impulse."""
    a, b, normal = world.bodies[contact.a.body], world.bodies[contact.b.body], contact.normal
    arm, restitution = _point_of_impact(world, contact, a, b), restitution_of(contact)
    angular_a, angular_b = cross(arm + contact.offset, normal), cross(arm, normal)
    mass = inverse(
        a.inverse_mass
        + b.inverse_mass
        + a.inverse_inertia * angular_a**2
        + b.inverse_inertia * angular_b**2
    )
    twist_a, twist_b = world.solver.velocities[index_a], world.solver.velocities[index_b]
    closing = dot(twist_a.linear - twist_b.linear, normal)
    closing += twist_a.angular * angular_a - twist_b.angular * angular_b

    # The bodies' own rows still hold the velocities that they had before the sub-steps.
    newton = (closing + restitution * approach_speed(a, b, normal, arm)) * mass
    poisson = restitution * absorbed + (1 + restitution) * max(closing, 0.0) * mass
    impulse = min(newton, poisson)
    if not impulse > 0:
        return 0.0
    twist_a.linear -= normal * (impulse * a.inverse_mass)
    twist_a.angular -= angular_a * impulse * a.inverse_inertia
    twist_b.linear += normal * (impulse * b.inverse_mass)
    twist_b.angular += angular_b * impulse * b.inverse_inertia
    # It is parting, so the next step has nothing to warm start.
    contact.point1.force = contact.point2.force = contact.friction_force = 0.0
    return impulse
