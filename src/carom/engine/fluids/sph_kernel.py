"""How a particle's volume is spread around it, and what stands in for particles behind a wall.

A particle's fullness is the volume that it and its neighbours spread onto its centre: 1 at rest.
Lengths here are in spacings.
"""

import math

from carom.native.formula import formula
from carom.native.lanes import Real

REACH = 2.1
"""At this reach square and hexagonal packings are equally full, so neither sets like a solid."""


def _bump(q: Real) -> Real:
    """Wendland's C2 function of the distance over the reach, which must be at most 1."""
    square = (1.0 - q) * (1.0 - q)
    return square * square * (1.0 + 4.0 * q)


def _steepness(q: Real) -> Real:
    """The bump's downward slope, over q."""
    return 20.0 * (1.0 - q) * (1.0 - q) * (1.0 - q)


_LATTICE = [(y, min(math.hypot(x, y) / REACH, 1.0)) for x in range(-3, 4) for y in range(-3, 4)]
OWN_SHARE = 1 / sum(_bump(q) for _, q in _LATTICE)
"""The fullness of a lone particle."""

# Half a spacing from a wall, the wall gives just the fullness and the push of the missing rows.
_MISSING = OWN_SHARE * sum(_bump(q) for y, q in _LATTICE if y > 0)
WALL_PUSH = 2 * OWN_SHARE * sum(_steepness(q) * y / REACH**2 for y, q in _LATTICE if y > 0)
WALL_REACH = 0.5 + 2 * _MISSING / WALL_PUSH
WALL_STIFFNESS = WALL_PUSH / (WALL_REACH - 0.5)
"""A wall adds half of this, times the square of a particle's depth into its reach."""

CLEARANCE = 0.3
"""No particle's centre comes nearer to a solid."""

bump, steepness = formula(_bump), formula(_steepness)
