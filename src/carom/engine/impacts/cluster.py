"""Who takes part in an impact.

It reaches through whatever is inelastic or under load, so a box on the ground acts as the ground.
It stops at a bouncy contact that merely touches: that one closes afterwards and has an impact of
its own, which is how a Newton's cradle works (Smith et al., "Reflections on Simultaneous
Impact", 2012).
"""

import math

from carom.engine.constraints.impact_rows import add_impact_body, add_row, advance_if_awake
from carom.engine.contacts.classify import (
    approach_speed,
    awaits_decision,
    is_loaded,
    is_stuck,
    manifold_at,
    restitution_of,
    restitution_threshold,
)
from carom.engine.contacts.decisions import meet
from carom.engine.contacts.suppression import suppress_contact
from carom.engine.geometry.manifold import Manifold
from carom.engine.joints.impacts import add_joint_rows
from carom.engine.state.contact_control import LISTENED
from carom.engine.state.edges import next_edge
from carom.engine.state.records import NONE, STILL_PILE, BodyRow
from carom.engine.state.trajectory import center_at
from carom.engine.state.tuning import TOUCH
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import cross, dot, perp

MAX_ROWS = 128
"""An impact reaches no farther. Bodies beyond answer in the next step."""
MAX_PILE_ROWS = 16
"""The same, for one within a pile that would be the solver's if nobody were listening."""


@inline
def _add_weld_rows(world: State, index: int, manifold: Manifold, now: float) -> None:
    """A stuck contact pulls, shears and twists as well as it pushes, until it gets its joint."""
    contact, normal, arm_b = world.contacts[index], manifold.normal, manifold.point1.arm
    slot_a, slot_b, still = contact.a.body, contact.b.body, Vec(0.0, 0.0)
    a, b = world.bodies[slot_a], world.bodies[slot_b]
    arm_a, tangent = arm_b + (b.pose.center - a.pose.center), perp(normal)
    contact.in_impact = True
    add_impact_body(world, slot_a, now)
    add_impact_body(world, slot_b, now)
    add_row(world, slot_a, slot_b, still, still, 1.0, 1.0).min_impulse = -math.inf
    for axis in (tangent, normal):
        row = add_row(world, slot_a, slot_b, axis, axis, cross(arm_a, axis), cross(arm_b, axis))
        row.min_impulse = -math.inf
    row.contact, row.point = index, b.pose.center + arm_b
    row.restitution_threshold = restitution_threshold(world, contact, a, b, normal)


@kernel
def _add_contact_rows(
    world: State, index: int, manifold: Manifold, now: float, first: bool
) -> None:
    """Add a contact's rows, if the impact reaches through it."""
    contact, normal = world.contacts[index], manifold.normal
    slot_a, slot_b = contact.a.body, contact.b.body
    a, b = world.bodies[slot_a], world.bodies[slot_b]
    advance_if_awake(a, now)
    advance_if_awake(b, now)
    if is_stuck(contact):
        _add_weld_rows(world, index, manifold, now)
        return
    reach = max(manifold.point1.separation, 0.0) + TOUCH * world.units_per_meter
    count = 2 if manifold.point_count == 2 and manifold.point2.separation <= reach else 1
    speed = approach_speed(a, b, normal, manifold.point1.arm)
    if count == 2:
        speed = max(speed, approach_speed(a, b, normal, manifold.point2.arm))
    threshold = restitution_threshold(world, contact, a, b, normal)
    restitution = restitution_of(contact)
    if not (first or speed > threshold or restitution == 0 or is_loaded(world, contact, a, b)):
        return

    contact.in_impact = True
    add_impact_body(world, slot_a, now)
    add_impact_body(world, slot_b, now)
    for point in range(count):
        arm_b = manifold.point2.arm if point else manifold.point1.arm
        arm_a = arm_b + (b.pose.center - a.pose.center)
        if contact.friction > 0:
            tangent = perp(normal)
            row = add_row(
                world, slot_a, slot_b, tangent, tangent, dot(arm_a, normal), dot(arm_b, normal)
            )
            row.normal_row, row.friction = len(world.toi.rows), contact.friction
            row.bias = contact.surface_speed
            row.initial_speed += row.bias
        # Or rounding would spin a smooth ball.
        angular_a = 0.0 if a.is_circle else cross(arm_a, normal)
        angular_b = 0.0 if b.is_circle else cross(arm_b, normal)
        row = add_row(world, slot_a, slot_b, normal, normal, angular_a, angular_b)
        row.contact, row.point, row.restitution_threshold = index, b.pose.center + arm_b, threshold
        row.restitution = restitution if restitution * speed > threshold else 0.0


@inline
def _clearly_apart(a: BodyRow, b: BodyRow, now: float, touch: float) -> bool:
    """A quick test, for circles."""
    offset, reach = center_at(a, now) - center_at(b, now), a.min_extent + b.min_extent + 2 * touch
    return a.is_circle and b.is_circle and dot(offset, offset) > reach * reach


@inline
def _max_rows(world: State, index: int) -> int:
    contact = world.contacts[index]
    a, b = world.bodies[contact.a.body], world.bodies[contact.b.body]
    in_pile = min(a.impact_mode, b.impact_mode) >= STILL_PILE
    return MAX_PILE_ROWS if in_pile and contact.control == LISTENED else MAX_ROWS


@kernel
def gather_cluster(world: State, first: int, manifold: Manifold, now: float) -> None:
    """List the bodies hit and their rows, breadth first."""
    toi = world.toi
    toi.rows.resize(0)
    _add_contact_rows(world, first, manifold, now, True)
    touch, max_rows = TOUCH * world.units_per_meter, _max_rows(world, first)
    for slot in toi.bodies:
        if world.bodies[slot].first_joint != NONE:
            add_joint_rows(world, slot, MAX_ROWS, now)
        edge = world.bodies[slot].first_edge
        while edge != NONE and len(toi.rows) < max_rows:
            index = edge >> 1
            contact, other, edge = next_edge(world, edge)
            if contact.in_impact or contact.sensor or world.bodies[other.body].toi_frozen:
                continue
            if _clearly_apart(world.bodies[slot], world.bodies[other.body], now, touch):
                continue
            manifold_at(manifold, world, contact, now, touch)
            if manifold.point1.separation > touch or suppress_contact(
                world, contact, manifold, now
            ):
                continue
            if awaits_decision(contact):
                meet(world, index, manifold, now)
            if not contact.sensor:
                _add_contact_rows(world, index, manifold, now, False)
