"""Moves a contact's last measurement along with its bodies, which is cheaper than a new one.

After Catto's contact recycling. `wear` adds up how far b's surface can have moved as a sees it.
While it is small a crowd's manifold is good enough, and it always bounds how far a gap has shrunk.
"""

from carom.engine.state.records import UNSOLVED, BodyRow, Contact, ContactPoint
from carom.native.formula import Vec
from carom.native.kernel import inline
from carom.native.maths import cross, dot, rotate

RECYCLE_TOLERANCE = 0.08
"""The wear, as a share of b's inner radius, at which a manifold must be made anew."""


@inline
def _small_turn(angle: float) -> Vec:
    return Vec(1 - 0.5 * angle * angle, angle)


@inline
def _carry_point(point: ContactPoint, normal: Vec, slip: Vec, twist: float, turn: Vec) -> None:
    point.arm = rotate(turn, point.arm)
    point.separation += dot(normal, slip) + twist * cross(point.arm, normal)


@inline
def recycle_manifold(contact: Contact, a: BodyRow, b: BodyRow) -> None:
    turn, twist = _small_turn(a.delta_angle), b.delta_angle - a.delta_angle
    expected = rotate(turn, contact.offset)
    contact.offset = b.pose.center - a.pose.center
    slip = contact.offset - expected
    doubt = (abs(expected.x) + abs(expected.y)) * (abs(turn.y * turn.y * turn.y) + 2e-7)
    wear = abs(slip.x) + abs(slip.y) + abs(twist) * b.max_extent + doubt
    contact.recycle_drift += wear
    if contact.color == UNSOLVED:
        contact.separation_bound -= wear
        return
    contact.normal = normal = rotate(turn, contact.normal)
    own_turn = _small_turn(b.delta_angle if b.max_extent > 0 else a.delta_angle)
    _carry_point(contact.point1, normal, slip, twist, own_turn)
    _carry_point(contact.point2, normal, slip, twist, own_turn)
    contact.separation_bound = contact.point1.separation - contact.allowed_overlap
    if contact.point_count == 2:
        contact.separation_bound = min(
            contact.separation_bound, contact.point2.separation - contact.allowed_overlap
        )
