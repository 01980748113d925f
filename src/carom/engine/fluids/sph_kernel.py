"""The SPH kernel, and the boundary terms that stand in for the particles behind a wall.

Density here is relative: the kernel's sum of the volumes around a particle, which is 1 at rest.
Lengths here are in spacings.
"""

import math

from carom.native.formula import formula
from carom.native.lanes import Real

SUPPORT_RADIUS = 2.1
"""At this radius square and hexagonal packings are equally dense, so neither sets solid."""


def _wendland(q: Real) -> Real:
    """Wendland's C2 kernel. q is the distance over the support radius, and must be at most 1."""
    square = (1.0 - q) * (1.0 - q)
    return square * square * (1.0 + 4.0 * q)


def _wendland_slope(q: Real) -> Real:
    """Minus the kernel's derivative, over q."""
    return 20.0 * (1.0 - q) * (1.0 - q) * (1.0 - q)


_LATTICE = [
    (y, min(math.hypot(x, y) / SUPPORT_RADIUS, 1.0)) for x in range(-3, 4) for y in range(-3, 4)
]
SELF_DENSITY = 1 / sum(_wendland(q) for _, q in _LATTICE)
"""The density of a lone particle."""

# Half a spacing from a wall, the wall gives just the density and gradient of the missing rows.
_MISSING = SELF_DENSITY * sum(_wendland(q) for y, q in _LATTICE if y > 0)
WALL_GRADIENT = (
    2 * SELF_DENSITY * sum(_wendland_slope(q) * y / SUPPORT_RADIUS**2 for y, q in _LATTICE if y > 0)
)
WALL_RANGE = 0.5 + 2 * _MISSING / WALL_GRADIENT
WALL_STIFFNESS = WALL_GRADIENT / (WALL_RANGE - 0.5)
"""A wall adds half of this to the density, times the square of a particle's depth in its range."""

CLEARANCE = 0.3
"""No particle's centre comes nearer to a shape."""

wendland, wendland_slope = formula(_wendland), formula(_wendland_slope)
