"""What a contact takes from its two shapes, unless the user has decided otherwise."""

import math

from carom.engine.state.contact_control import (
    DECIDES,
    IGNORED,
    LISTENED,
    OWN_FRICTION,
    OWN_RESTITUTION,
    OWN_SURFACE_SPEED,
    Answer,
)
from carom.engine.state.records import DYNAMIC, Contact, ShapeRow
from carom.engine.state.world import State
from carom.native.kernel import inline, kernel
from carom.native.maths import sqrt

WALL_MASS_RATIO = 16.0
"""To a body this many times lighter, another is a wall, and must not be passed through."""

DEFAULT, MEAN, MIN, PRODUCT, MAX = range(5)
"""The rules for mixing two coefficients. Of two rules the higher wins."""
RULE_BITS = 3
FRICTION_RULE = (1 << RULE_BITS) - 1
"""`ShapeRow.mix_rules` has the rule for friction in these bits, and that for restitution above."""


@inline
def _mix(rule: int, a: float, b: float) -> float:
    if rule == MEAN:
        return 0.5 * (a + b)
    if rule == MIN:
        return min(a, b)
    return a * b if rule == PRODUCT else max(a, b)


@inline
def mixed_friction(shape: ShapeRow, friction: float, mix_rules: int) -> float:
    """Between a shape and another surface."""
    rule = max(shape.mix_rules & FRICTION_RULE, mix_rules & FRICTION_RULE)
    if rule == DEFAULT:
        return sqrt(shape.friction * friction)
    return _mix(rule, shape.friction, friction)


@inline
def mix_surfaces(out: Answer, a: ShapeRow, b: ShapeRow) -> None:
    out.friction = mixed_friction(a, b.friction, b.mix_rules)
    out.restitution = _mix(max(a.mix_rules, b.mix_rules) >> RULE_BITS, a.restitution, b.restitution)
    out.surface_speed = a.surface_speed + b.surface_speed


@inline
def callbacks_of(world: State, slot: int) -> int:
    return world.control.by_body[slot] if slot < len(world.control.by_body) else 0


@inline
def is_listened_to(world: State, a: ShapeRow, b: ShapeRow) -> bool:
    """Whether some `on_contact` is to be called when two shapes meet."""
    listened = (callbacks_of(world, a.body) | callbacks_of(world, b.body)) & DECIDES != 0
    for pair in world.control.pairs:
        listened |= pair.first == 0
        listened |= a.category & pair.first != 0 and b.category & pair.second != 0
        listened |= b.category & pair.first != 0 and a.category & pair.second != 0
    return listened and not (a.sensor or b.sensor)


@inline
def mix_materials(world: State, contact: Contact) -> None:
    """Work out what a contact takes from its shapes."""
    a, b, mixed = world.shapes[contact.a.shape], world.shapes[contact.b.shape], Answer()
    contact.control = (contact.control & ~LISTENED) + LISTENED * is_listened_to(world, a, b)
    inert = contact.control & IGNORED != 0 or world.bodies[b.body].kind != DYNAMIC
    contact.sensor, contact.one_way = a.sensor or b.sensor or inert, a.one_way or b.one_way
    contact.may_have_internal_edge = (
        contact.a_is_fixed or world.bodies[a.body].compound or world.bodies[b.body].compound
    )
    light = max(world.bodies[a.body].inverse_mass, world.bodies[b.body].inverse_mass)
    heavy = min(world.bodies[a.body].inverse_mass, world.bodies[b.body].inverse_mass)
    contact.has_wall = contact.a_is_fixed or light > WALL_MASS_RATIO * heavy
    mix_surfaces(mixed, a, b)
    if not contact.control & OWN_FRICTION:
        contact.friction = mixed.friction
    if not contact.control & OWN_RESTITUTION:
        contact.restitution = mixed.restitution
    if not contact.control & OWN_SURFACE_SPEED:
        contact.surface_speed = mixed.surface_speed
    # Against a flat shape the one radius counts; between round ones, the smaller does.
    radius_a, radius_b = a.convex.radius, b.convex.radius
    radius = min(radius_a, radius_b) if radius_a * radius_b > 0 else radius_a + radius_b
    contact.rolling_arm = max(a.rolling_resistance, b.rolling_resistance) * radius
    contact.rolling = contact.rolling_arm > 0


@inline
def read_answer(out: Answer, contact: Contact) -> None:
    out.control, out.friction = contact.control & ~LISTENED, contact.friction
    out.restitution, out.surface_speed = contact.restitution, contact.surface_speed


@kernel
def forget_answer(world: State, contact: Contact) -> None:
    """Call this as a touch ends."""
    ended = world.control.ended.add()
    ended.a, ended.shape_id_a = contact.a.body, world.shapes[contact.a.shape].shape_id
    ended.b, ended.shape_id_b = contact.b.body, world.shapes[contact.b.shape].shape_id
    read_answer(ended.answer, contact)
    contact.control, contact.recycle_drift = 0, math.inf
    mix_materials(world, contact)
