"""Where a batch's anchors are, part way through the step."""

from carom.engine.state.joints import JacobianRow, JointBatch
from carom.engine.state.solver import BodyPairW
from carom.native.formula import VecW, formula, splat
from carom.native.kernel import inline
from carom.native.lanes import Lanes
from carom.native.maths import cross, dot, inverse, length, perp, rotate
from carom.native.record import Record


class Anchor(Record):
    arm: VecW  # from its body's centre
    displacement: VecW  # since the step began
    velocity: VecW
    acceleration: VecW  # from turning alone
    angle: Lanes  # that its body has turned by
    rotation: VecW
    angular_velocity: Lanes


@formula
def rotation_by(angle: Lanes) -> VecW:
    """From the tangent of an eighth of the angle, so its length is one whatever the error."""
    x = angle * 0.125
    t = x * (1 + x * x * (1 / 3 + x * x * (2 / 15)))
    quarter = VecW(1 - t * t, t + t) / (1 + t * t)
    half = rotate(quarter, quarter)
    return rotate(half, half)


@inline
def _place(
    anchor: Anchor, arm: VecW, delta: VecW, angle: Lanes, velocity: VecW, angular_velocity: Lanes
) -> None:
    anchor.angle = angle
    anchor.rotation = rotation_by(angle)
    anchor.angular_velocity = angular_velocity
    anchor.arm = rotate(anchor.rotation, arm)
    anchor.displacement = delta + (anchor.arm - arm)
    anchor.velocity = velocity + perp(anchor.arm) * angular_velocity
    anchor.acceleration = anchor.arm * -(angular_velocity * angular_velocity)


@inline
def place_anchors(
    a: Anchor, b: Anchor, batch: JointBatch, delta: BodyPairW, speed: BodyPairW
) -> None:
    _place(a, batch.arm_a, delta.linear_a, delta.angular_a, speed.linear_a, speed.angular_a)
    _place(b, batch.arm_b, delta.linear_b, delta.angular_b, speed.linear_b, speed.angular_b)


@inline
def set_linear(axis: JacobianRow, a: Anchor, b: Anchor, linear_a: VecW, linear_b: VecW) -> None:
    """Make an axis measure how the anchors move along two directions."""
    axis.linear_a, axis.angular_a = linear_a, cross(a.arm, linear_a)
    axis.linear_b, axis.angular_b = linear_b, cross(b.arm, linear_b)
    axis.curvature = dot(b.acceleration, linear_b) - dot(a.acceleration, linear_a)


@inline
def set_angular(axis: JacobianRow, a: Anchor, b: Anchor, angular_a: Lanes) -> None:
    """Make an axis measure how far b has turned, less a multiple of how far a has."""
    zero = splat(0.0)
    axis.linear_a = axis.linear_b = VecW(zero, zero)
    axis.angular_a, axis.angular_b, axis.curvature = angular_a, splat(1.0), zero
    axis.value = b.angle - a.angle * angular_a


@inline
def stretch(span: VecW, velocity: VecW) -> tuple[VecW, Lanes, Lanes]:
    """A straight line's direction and length, and how sideways motion accelerates its length."""
    distance = length(span)
    direction = span * inverse(distance)
    sideways = cross(direction, velocity)
    return direction, distance, sideways * sideways * inverse(distance)
