"""Random numbers with no state: each is a hash of the world's seed and of what it is for.

So a replay draws the same numbers, in any order. The mixer is that of SplitMix64.
"""

import math

from carom.native.formula import Vec
from carom.native.kernel import inline

_GOLDEN, _FIRST, _SECOND = (
    word - 2**64 for word in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB)
)
FOR_BODIES, FOR_PARTICLES, FOR_EMISSION, FOR_SOFT_BODIES, FOR_FLUIDS = range(5)
"""Each use splits its own key from the world's seed."""


@inline
def split_key(key: int, number: int) -> int:
    """A new key for each number."""
    bits = key ^ ((number + 1) * _GOLDEN)
    bits = (bits ^ (bits >> 30 & (1 << 34) - 1)) * _FIRST  # the masks make the shifts unsigned
    bits = (bits ^ (bits >> 27 & (1 << 37) - 1)) * _SECOND
    return bits ^ (bits >> 31 & (1 << 33) - 1)


@inline
def uniform(key: int, low: float, high: float) -> float:
    return low + (high - low) * ((key & (1 << 53) - 1) / (1 << 53))


@inline
def any_direction(key: int) -> Vec:
    angle = uniform(key, -math.pi, math.pi)
    return Vec(math.cos(angle), math.sin(angle))
