"""The kinds of joint: the traits of each, and its Jacobian. No other stage tests the kind."""

from typing import NamedTuple

from carom.engine.joints.anchors import Anchor, set_angular, set_linear, stretch
from carom.engine.state.joints import JacobianRow, JointBatch
from carom.native.formula import VecW, splat
from carom.native.kernel import inline
from carom.native.maths import cross, dot, perp, rotate


class Traits(NamedTuple):
    """All that the solvers ask of a kind. None has a default, so none can be forgotten."""

    holds_point: bool  # its first two rows hold the anchors together
    holds_line: bool  # its first row holds b's anchor on a line
    holds_angle: bool  # and its second row holds the angle
    is_angular: bool  # its third row is an angle, not a length
    is_soft: bool  # it holds by a spring of limited force, and has no third row
    motor_on_second: bool  # its motor drives the second row, not the third
    has_guides: bool  # its lines are points in the world that its ropes run over
    couples_joints: bool  # it has no rows in its batch; see couplings.py


PIN, GRAB, SLIDER, WHEEL, DISTANCE, GEAR, PULLEY, COUPLING = range(8)
# fmt: off
TRAITS = {
    #                point  line   angle  angular soft  motor  guides couples
    PIN:      Traits(True,  False, False, True,  False, False, False, False),
    GRAB:     Traits(True,  False, False, True,  True,  False, False, False),
    SLIDER:   Traits(False, True,  True,  False, False, False, False, False),
    WHEEL:    Traits(False, True,  False, False, False, True,  False, False),
    DISTANCE: Traits(False, False, False, False, False, False, False, False),
    GEAR:     Traits(False, False, False, True,  False, False, False, False),
    PULLEY:   Traits(False, False, False, False, False, False, True,  False),
    COUPLING: Traits(False, False, False, False, False, False, False, True),
}
# fmt: on
KINDS = len(TRAITS)

# Kernels cannot read a dictionary, so each trait becomes a mask with a bit for each kind.
_MASKS = [
    sum(TRAITS[kind][trait] << kind for kind in range(KINDS))
    for trait in range(len(Traits._fields))
]
HOLDS_POINT, HOLDS_LINE, HOLDS_ANGLE, IS_ANGULAR = _MASKS[:4]
IS_SOFT, MOTOR_ON_SECOND, HAS_GUIDES, COUPLES_JOINTS = _MASKS[4:]
RIGID_POINT = HOLDS_POINT & ~IS_SOFT
PURE_TORQUE = IS_ANGULAR & ~HOLDS_POINT
"""It only couples two angles, by its ratio, and so exerts no force."""


@inline
def has_trait(kind: int, trait: int) -> bool:
    return trait >> kind & 1 != 0


@inline
def equality_count(kind: int) -> int:
    """How many of its rows are held at zero."""
    return (
        2 * has_trait(kind, HOLDS_POINT)
        + has_trait(kind, HOLDS_LINE)
        + has_trait(kind, HOLDS_ANGLE)
    )


@inline
def _pin_jacobian(batch: JointBatch, a: Anchor, b: Anchor) -> None:
    """Hinge, Weld and Grab: x and y between the anchors, then the angle."""
    gap, zero, one = batch.gap + b.displacement - a.displacement, splat(0.0), splat(1.0)
    set_linear(batch.first, a, b, VecW(one, zero), VecW(one, zero))
    set_linear(batch.second, a, b, VecW(zero, one), VecW(zero, one))
    batch.first.value, batch.second.value = gap.x, gap.y
    if not batch.no_third_axis:
        set_angular(batch.third, a, b, one)


@inline
def _along_line(axis: JacobianRow, a: Anchor, b: Anchor, gap: VecW, direction: VecW) -> None:
    """The gap along a direction that turns with a."""
    set_linear(axis, a, b, direction, direction)
    axis.value = dot(gap, direction)
    axis.angular_a += cross(gap, direction)
    coriolis = cross(direction, b.velocity - a.velocity) * 2.0
    axis.curvature += a.angular_velocity * (coriolis - a.angular_velocity * axis.value)


@inline
def _line_jacobian(batch: JointBatch, a: Anchor, b: Anchor) -> None:
    """Slider and Wheel: across the line, the angle, then along the line."""
    gap, direction = batch.gap + b.displacement - a.displacement, rotate(a.rotation, batch.line_a)
    _along_line(batch.first, a, b, gap, perp(direction))
    set_angular(batch.second, a, b, splat(1.0))
    batch.second.value += batch.angle_error
    _along_line(batch.third, a, b, gap, direction)


@inline
def _distance_jacobian(batch: JointBatch, a: Anchor, b: Anchor) -> None:
    """Rod, Rope and Spring."""
    direction, distance, curvature = stretch(
        batch.gap + b.displacement - a.displacement, b.velocity - a.velocity
    )
    set_linear(batch.third, a, b, direction, direction)
    batch.third.value = distance
    batch.third.curvature += curvature


@inline
def _gear_jacobian(batch: JointBatch, a: Anchor, b: Anchor) -> None:
    set_angular(batch.third, a, b, -batch.ratio)


@inline
def _pulley_jacobian(batch: JointBatch, a: Anchor, b: Anchor) -> None:
    """The length of b's rope, plus ratio times that of a's."""
    down_a, length_a, curvature_a = stretch(batch.line_a + a.displacement, a.velocity)
    down_b, length_b, curvature_b = stretch(batch.line_b + b.displacement, b.velocity)
    set_linear(batch.third, a, b, down_a * -batch.ratio, down_b)
    batch.third.value = length_b + batch.ratio * length_a
    batch.third.curvature += curvature_b + batch.ratio * curvature_a


@inline
def set_jacobian_rows(batch: JointBatch, a: Anchor, b: Anchor) -> None:
    kind = batch.kind
    if has_trait(kind, HOLDS_POINT):
        _pin_jacobian(batch, a, b)
    elif has_trait(kind, HOLDS_LINE):
        _line_jacobian(batch, a, b)
    elif kind == DISTANCE:
        _distance_jacobian(batch, a, b)
    elif kind == GEAR:
        _gear_jacobian(batch, a, b)
    elif kind == PULLEY:
        _pulley_jacobian(batch, a, b)
    elif kind != COUPLING:
        raise NotImplementedError("a kind of joint has no Jacobian")
