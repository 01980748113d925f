"""What each kind of field does at a point."""

from carom.engine.forces.drag import add_drag
from carom.engine.geometry.convex import Pose, contains_point
from carom.engine.state.fields import (
    ATTRACTOR,
    DRAG,
    JITTER,
    WIND,
    DragModel,
    FieldFilter,
    FieldRow,
    Fields,
)
from carom.engine.state.filters import may_collide
from carom.engine.state.random import any_direction
from carom.engine.state.records import NONE, BodyRow
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import dot, inverse, sqrt


@inline
def aabbs_overlap(low: Vec, high: Vec, other_low: Vec, other_high: Vec) -> bool:
    across = (low.x <= other_high.x) & (other_low.x <= high.x)
    return across & (low.y <= other_high.y) & (other_low.y <= high.y)


@kernel
def _in_region(fields: Fields, field: FieldRow, point: Vec) -> bool:
    unmoved = Pose()
    unmoved.rotation = Vec(1.0, 0.0)
    for index in range(field.first_piece, field.last_piece):
        piece = fields.region_pieces[index]
        near = aabbs_overlap(piece.low, piece.high, point, point)
        if near and contains_point(fields.vertices, piece.convex, unmoved, point, 0.0):
            return True
    return False


@inline
def is_in_field(fields: Fields, field: FieldRow, point: Vec) -> bool:
    if field.first_piece == field.last_piece:
        return True
    return aabbs_overlap(field.low, field.high, point, point) and _in_region(fields, field, point)


@inline
def acts_on(rules: FieldFilter, category: int, mask: int, group: int) -> bool:
    return not rules.enabled or may_collide(
        rules.category, rules.mask, rules.group, category, mask, group
    )


@kernel
def _acts_on_shapes(world: State, rules: FieldFilter, body: BodyRow) -> bool:
    """Sensors count only on a body with no solid shape. One with no shape has `Filter()`."""
    index, has_solid, sensed = body.first_shape, False, False
    if index == NONE:
        return acts_on(rules, 1, -1, 0)
    while index != NONE:
        shape = world.shapes[index]
        passes = acts_on(rules, shape.category, shape.mask, shape.group)
        if passes and not shape.sensor:
            return True
        index, has_solid, sensed = shape.next, has_solid or not shape.sensor, sensed or passes
    return sensed and not has_solid


@inline
def acts_on_body(world: State, rules: FieldFilter, body: BodyRow) -> bool:
    return not rules.enabled or _acts_on_shapes(world, rules, body)


@inline
def _attraction(field: FieldRow, point: Vec, dt: float) -> Vec:
    offset = field.vector - point
    squared = dot(offset, offset) + field.softening * field.softening
    # Any nearer, an orbit would take under six steps, and a passing body would be flung away.
    cubed = max(squared * sqrt(squared), abs(field.strength) * dt * dt)
    return offset * (field.strength * inverse(cubed))


@inline
def field_acceleration(
    field: FieldRow,
    point: Vec,
    velocity: Vec,
    inverse_mass: float,
    dt: float,
    key: int,
    drag: DragModel,
) -> Vec:
    """A field's acceleration of a point mass. Drag is added to `drag` instead."""
    if field.kind == WIND:
        return field.vector * inverse_mass
    if field.kind == ATTRACTOR:
        return _attraction(field, point, dt)
    if field.kind == JITTER:
        return any_direction(key) * field.strength
    if field.kind == DRAG:
        add_drag(drag, field.drag, inverse_mass, velocity)
    return Vec(0.0, 0.0)
