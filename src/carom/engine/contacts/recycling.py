"""Moves a contact's last measurement along with its bodies, which is cheaper than a new one.

After Catto's contact recycling. `recycle_drift` adds up how far b's surface can have moved as a
sees it. While it is small a speculative contact's manifold is good enough, and it always bounds how
far a gap has shrunk.
"""

from carom.engine.state.records import UNSOLVED, BodyRow, Contact, ContactPoint
from carom.native.formula import Vec
from carom.native.kernel import inline
from carom.native.maths import cross, dot, minimum, rotate

RECYCLE_TOLERANCE = 0.2
"""The drift, as a share of b's `min_extent`, at which a manifold must be made anew."""


@inline
def _small_turn(angle: float) -> Vec:
    return Vec(1 - 0.5 * angle * angle, angle)


@inline
def _advance_point(
    point: ContactPoint, normal: Vec, slip: Vec, relative_angle: float, turn: Vec
) -> None:
    point.arm = rotate(turn, point.arm)
    point.separation += dot(normal, slip) + relative_angle * cross(point.arm, normal)


@inline
def recycle_manifold(contact: Contact, a: BodyRow, b: BodyRow) -> None:
    turn, relative_angle = _small_turn(a.delta_angle), b.delta_angle - a.delta_angle
    expected = rotate(turn, contact.offset)
    contact.offset = b.pose.center - a.pose.center
    slip = contact.offset - expected
    rounding = (abs(expected.x) + abs(expected.y)) * (abs(turn.y * turn.y * turn.y) + 2e-7)
    drift = abs(slip.x) + abs(slip.y) + abs(relative_angle) * b.max_extent + rounding
    contact.recycle_drift += drift
    if contact.color == UNSOLVED:
        contact.separation_bound -= drift
        return
    contact.normal = normal = rotate(turn, contact.normal)
    own_turn = _small_turn(b.delta_angle if b.max_extent > 0 else a.delta_angle)
    _advance_point(contact.point1, normal, slip, relative_angle, own_turn)
    _advance_point(contact.point2, normal, slip, relative_angle, own_turn)
    # `minimum` does not branch: which point of a level face is the deeper cannot be predicted.
    last = contact.point2.separation if contact.point_count == 2 else contact.point1.separation
    contact.separation_bound = minimum(contact.point1.separation, last) - contact.allowed_overlap
