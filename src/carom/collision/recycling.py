"""Moves a contact's last measurement along with its bodies, which is cheaper than a new one.

After Catto's contact recycling. `wear` adds up how far b's surface can have moved as a sees it.
While it is small a crowd's manifold is good enough, and it always bounds how far a gap has shrunk.
"""

from carom.native.formula import Vec
from carom.native.kernel import inline
from carom.native.maths import cross, dot, rotate
from carom.state.records import UNSOLVED, Body, Contact, Point

WORN = 0.08
"""The wear, as a share of b's inner radius, at which a manifold must be made anew."""


@inline
def _small_turn(angle: float) -> Vec:
    return Vec(1 - 0.5 * angle * angle, angle)


@inline
def _carry_point(point: Point, normal: Vec, slip: Vec, twist: float, turn: Vec) -> None:
    point.arm = rotate(turn, point.arm)
    point.separation += dot(normal, slip) + twist * cross(point.arm, normal)


@inline
def carry_over(contact: Contact, a: Body, b: Body) -> None:
    turn, twist = _small_turn(a.last_turn), b.last_turn - a.last_turn
    expected = rotate(turn, contact.offset)
    contact.offset = b.pose.center - a.pose.center
    slip = contact.offset - expected
    doubt = (abs(expected.x) + abs(expected.y)) * (abs(turn.y * turn.y * turn.y) + 2e-7)
    wear = abs(slip.x) + abs(slip.y) + abs(twist) * b.reach + doubt
    contact.wear += wear
    if contact.color == UNSOLVED:
        contact.gap -= wear
        return
    contact.normal = normal = rotate(turn, contact.normal)
    own_turn = _small_turn(b.last_turn if b.reach > 0 else a.last_turn)
    _carry_point(contact.first, normal, slip, twist, own_turn)
    _carry_point(contact.second, normal, slip, twist, own_turn)
    contact.gap = contact.first.separation - contact.inset
    if contact.count == 2:
        contact.gap = min(contact.gap, contact.second.separation - contact.inset)
