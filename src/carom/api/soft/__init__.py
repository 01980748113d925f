"""`SoftBody`: jelly, balloons, rope and cloth."""

from carom.api.soft.body import SoftBody

__all__ = ["SoftBody"]
