"""Where a batch's anchors are, part way through the step."""

from carom.native.formula import Vecs, formula, spread
from carom.native.kernel import inline
from carom.native.lanes import Lanes
from carom.native.maths import cross, dot, inverse, length, perp, rotate
from carom.native.record import Record
from carom.state.joints import Axis, JointBatch
from carom.state.scratch import Pair


class Anchor(Record):
    arm: Vecs  # from its body's centre
    moved: Vecs  # since the step began
    velocity: Vecs
    acceleration: Vecs  # from turning alone
    angle: Lanes  # that its body has turned by
    rotation: Vecs
    spin: Lanes


@formula
def rotation_by(angle: Lanes) -> Vecs:
    """From the tangent of an eighth of the angle, so its length is one whatever the error."""
    x = angle * 0.125
    t = x * (1 + x * x * (1 / 3 + x * x * (2 / 15)))
    quarter = Vecs(1 - t * t, t + t) / (1 + t * t)
    half = rotate(quarter, quarter)
    return rotate(half, half)


@inline
def _place(
    anchor: Anchor, arm: Vecs, shift: Vecs, angle: Lanes, velocity: Vecs, spin: Lanes
) -> None:
    anchor.angle, anchor.rotation, anchor.spin = angle, rotation_by(angle), spin
    anchor.arm = rotate(anchor.rotation, arm)
    anchor.moved = shift + (anchor.arm - arm)
    anchor.velocity = velocity + perp(anchor.arm) * spin
    anchor.acceleration = anchor.arm * -(spin * spin)


@inline
def place_anchors(a: Anchor, b: Anchor, batch: JointBatch, shift: Pair, speed: Pair) -> None:
    _place(a, batch.arm_a, shift.linear_a, shift.angular_a, speed.linear_a, speed.angular_a)
    _place(b, batch.arm_b, shift.linear_b, shift.angular_b, speed.linear_b, speed.angular_b)


@inline
def set_linear(axis: Axis, a: Anchor, b: Anchor, along_a: Vecs, along_b: Vecs) -> None:
    """Make an axis measure how the anchors move along two directions."""
    axis.along_a, axis.lever_a = along_a, cross(a.arm, along_a)
    axis.along_b, axis.lever_b = along_b, cross(b.arm, along_b)
    axis.curve = dot(b.acceleration, along_b) - dot(a.acceleration, along_a)


@inline
def set_angular(axis: Axis, a: Anchor, b: Anchor, lever_a: Lanes) -> None:
    """Make an axis measure how far b has turned, less a multiple of how far a has."""
    zero = spread(0.0)
    axis.along_a = axis.along_b = Vecs(zero, zero)
    axis.lever_a, axis.lever_b, axis.curve = lever_a, spread(1.0), zero
    axis.value = b.angle - a.angle * lever_a


@inline
def stretch(span: Vecs, velocity: Vecs) -> tuple[Vecs, Lanes, Lanes]:
    """A straight line's direction and length, and how sideways motion accelerates its length."""
    distance = length(span)
    direction = span * inverse(distance)
    sideways = cross(direction, velocity)
    return direction, distance, sideways * sideways * inverse(distance)
