"""The coordinates of each kind of joint."""

from carom.native.formula import Vecs, spread
from carom.native.kernel import inline
from carom.native.maths import cross, dot, perp, rotate
from carom.rigid.joints.frame import Anchor, set_angular, set_linear, stretch
from carom.state.joints import Axis, JointBatch


@inline
def measure_pin(batch: JointBatch, a: Anchor, b: Anchor) -> None:
    """Hinge, Weld and Grab: x and y between the anchors, then the angle."""
    gap, zero, one = batch.gap + b.moved - a.moved, spread(0.0), spread(1.0)
    set_linear(batch.first, a, b, Vecs(one, zero), Vecs(one, zero))
    set_linear(batch.second, a, b, Vecs(zero, one), Vecs(zero, one))
    batch.first.value, batch.second.value = gap.x, gap.y
    if not batch.plain:
        set_angular(batch.third, a, b, one)


@inline
def _along_line(axis: Axis, a: Anchor, b: Anchor, gap: Vecs, direction: Vecs) -> None:
    """The gap along a direction that turns with a."""
    set_linear(axis, a, b, direction, direction)
    axis.value = dot(gap, direction)
    axis.lever_a += cross(gap, direction)
    coriolis = cross(direction, b.velocity - a.velocity) * 2.0
    axis.curve += a.spin * (coriolis - a.spin * axis.value)


@inline
def measure_line(batch: JointBatch, a: Anchor, b: Anchor) -> None:
    """Slider and Wheel: across the line, the angle, then along the line."""
    gap, direction = batch.gap + b.moved - a.moved, rotate(a.rotation, batch.line_a)
    _along_line(batch.first, a, b, gap, perp(direction))
    set_angular(batch.second, a, b, spread(1.0))
    batch.second.value += batch.twist
    _along_line(batch.third, a, b, gap, direction)


@inline
def measure_distance(batch: JointBatch, a: Anchor, b: Anchor) -> None:
    """Rod, Rope and Spring."""
    direction, distance, curve = stretch(batch.gap + b.moved - a.moved, b.velocity - a.velocity)
    set_linear(batch.third, a, b, direction, direction)
    batch.third.value = distance
    batch.third.curve += curve


@inline
def measure_gear(batch: JointBatch, a: Anchor, b: Anchor) -> None:
    set_angular(batch.third, a, b, -batch.ratio)


@inline
def measure_pulley(batch: JointBatch, a: Anchor, b: Anchor) -> None:
    """The length of b's rope, plus ratio times that of a's."""
    down_a, length_a, curve_a = stretch(batch.line_a + a.moved, a.velocity)
    down_b, length_b, curve_b = stretch(batch.line_b + b.moved, b.velocity)
    set_linear(batch.third, a, b, down_a * -batch.ratio, down_b)
    batch.third.value = length_b + batch.ratio * length_a
    batch.third.curve += curve_b + batch.ratio * curve_a
