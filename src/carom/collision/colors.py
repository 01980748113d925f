"""Colours for the solver's contacts: no two of one colour move the same body.

A contact keeps its colour for as long as the solver has it. Colours are solved in order, and
those of anchored contacts come last, so that the ground has the last word.
"""

from carom.native.bits import lowest_bit
from carom.native.kernel import inline
from carom.state.records import UNSOLVED, Body, Contact

COLORS = 63
OVERFLOW = 40
"""The colour of contacts for which none was left. They are solved one at a time."""


@inline
def take_color(contact: Contact, a: Body, b: Body) -> None:
    if contact.anchored:
        color = OVERFLOW + 1 + lowest_bit(~b.colors >> (OVERFLOW + 1))
        contact.color = color if color < COLORS else OVERFLOW
    else:
        contact.color = min(lowest_bit(~(a.colors | b.colors)), OVERFLOW)
        a.colors |= 1 << contact.color
    b.colors |= 1 << contact.color


@inline
def release_color(contact: Contact, a: Body, b: Body) -> None:
    """Take a contact out of the solver."""
    if contact.color != UNSOLVED:
        a.colors &= ~(1 << contact.color)
        b.colors &= ~(1 << contact.color)
        contact.color, contact.count = UNSOLVED, 0
        contact.first.force = contact.second.force = 0.0
        contact.friction_force = contact.rolling_torque = 0.0
