"""The coordinates of each kind of joint."""

from carom.engine.joints.anchors import Anchor, set_angular, set_linear, stretch
from carom.engine.state.joints import JacobianRow, JointBatch
from carom.native.formula import VecW, splat
from carom.native.kernel import inline
from carom.native.maths import cross, dot, perp, rotate


@inline
def pin_jacobian(batch: JointBatch, a: Anchor, b: Anchor) -> None:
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
def line_jacobian(batch: JointBatch, a: Anchor, b: Anchor) -> None:
    """Slider and Wheel: across the line, the angle, then along the line."""
    gap, direction = batch.gap + b.displacement - a.displacement, rotate(a.rotation, batch.line_a)
    _along_line(batch.first, a, b, gap, perp(direction))
    set_angular(batch.second, a, b, splat(1.0))
    batch.second.value += batch.angle_error
    _along_line(batch.third, a, b, gap, direction)


@inline
def distance_jacobian(batch: JointBatch, a: Anchor, b: Anchor) -> None:
    """Rod, Rope and Spring."""
    direction, distance, curve = stretch(
        batch.gap + b.displacement - a.displacement, b.velocity - a.velocity
    )
    set_linear(batch.third, a, b, direction, direction)
    batch.third.value = distance
    batch.third.curvature += curve


@inline
def gear_jacobian(batch: JointBatch, a: Anchor, b: Anchor) -> None:
    set_angular(batch.third, a, b, -batch.ratio)


@inline
def pulley_jacobian(batch: JointBatch, a: Anchor, b: Anchor) -> None:
    """The length of b's rope, plus ratio times that of a's."""
    down_a, length_a, curve_a = stretch(batch.line_a + a.displacement, a.velocity)
    down_b, length_b, curve_b = stretch(batch.line_b + b.displacement, b.velocity)
    set_linear(batch.third, a, b, down_a * -batch.ratio, down_b)
    batch.third.value = length_b + batch.ratio * length_a
    batch.third.curvature += curve_b + batch.ratio * curve_a
