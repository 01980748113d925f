"""What a body touches, where and how hard. Asked between steps, and it changes nothing."""

import math

from carom.engine.geometry.manifold import Manifold, collide
from carom.engine.state.edges import next_edge
from carom.engine.state.records import NONE, Contact
from carom.engine.state.tuning import SWEEP_TOLERANCE, TOUCH
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import perp


@kernel
def contact_force(world: State, contact: Contact) -> Vec:
    """The force on b in the last step that it was awake: the load, and the mean of any impacts."""
    push = contact.point1.force + contact.point2.force
    force = contact.normal * push + perp(contact.normal) * contact.friction_force
    for impact in world.impact_forces:
        if impact.shape_a == contact.a.shape and impact.shape_b == contact.b.shape:
            force += impact.force
    return force


@inline
def _center_of_pressure(world: State, contact: Contact, found: Manifold) -> Vec:
    """From the centre of b. With no load, it is the middle of what touches."""
    one, two = contact.point1, contact.point2
    if contact.point_count == 2 and one.force + two.force > 0:
        return one.arm + (two.arm - one.arm) * (two.force / (one.force + two.force))
    level = found.point1.separation + TOUCH * world.units_per_meter
    if found.point_count == 2 and found.point2.separation < level:
        return (found.point1.arm + found.point2.arm) * 0.5
    return found.point1.arm


@kernel
def list_contacts(world: State, slot: int) -> None:
    """Put in `world.contact_reports` each piece that a body touches, as seen from that body."""
    world.contact_reports.resize(0)
    edge, found = world.bodies[slot].first_edge, Manifold()
    tolerance = SWEEP_TOLERANCE * world.units_per_meter
    while edge != NONE:
        sign = -1.0 if edge & 1 else 1.0
        contact, other, edge = next_edge(world, edge)
        if not contact.touching:
            continue
        report = world.contact_reports.add()
        report.a, report.b, report.solid = slot, other.body, not contact.sensor
        report.shape_a, report.shape_b = (
            contact.a.shape + contact.b.shape - other.shape,
            other.shape,
        )
        a, b = world.shapes[contact.a.shape], world.shapes[contact.b.shape]
        pose_a, pose_b = world.bodies[a.body].pose, world.bodies[b.body].pose
        collide(found, world.vertices, a.convex, pose_a, b.convex, pose_b, math.inf, tolerance)
        report.point = pose_b.center + _center_of_pressure(world, contact, found)
        report.normal, report.force = found.normal * sign, contact_force(world, contact) * -sign
