"""Colours for the solver's contacts: no two of one colour move the same body.

A contact keeps its colour for as long as the solver has it. Colours are solved in order, and
those of contacts with fixed bodies come last, so that the ground has the last word.
"""

from carom.engine.state.records import UNSOLVED, BodyRow, Contact
from carom.native.bits import lowest_bit
from carom.native.kernel import inline

COLORS = 63
OVERFLOW = 40
"""The colour of contacts for which none was left. They are coloured anew for each step."""


@inline
def take_color(contact: Contact, a: BodyRow, b: BodyRow) -> None:
    if contact.a_is_fixed:
        color = OVERFLOW + 1 + lowest_bit(~b.color_mask >> (OVERFLOW + 1))
        contact.color = color if color < COLORS else OVERFLOW
    else:
        contact.color = min(lowest_bit(~(a.color_mask | b.color_mask)), OVERFLOW)
        a.color_mask |= 1 << contact.color
    b.color_mask |= 1 << contact.color


@inline
def release_color(contact: Contact, a: BodyRow, b: BodyRow) -> None:
    """Take a contact out of the solver."""
    if contact.color != UNSOLVED:
        a.color_mask &= ~(1 << contact.color)
        b.color_mask &= ~(1 << contact.color)
        contact.color, contact.point_count = UNSOLVED, 0
        contact.point1.force = contact.point2.force = 0.0
        contact.friction_force = contact.rolling_torque = 0.0
