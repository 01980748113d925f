"""Lets one piece of code work on a number of one copy, or on an array of that number in many.

NumPy takes about a microsecond a call, which is most of the step of a single environment.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Arrays:
    """A quantity is an array with a row for each copy."""

    where: Any = staticmethod(np.where)
    sqrt: Any = staticmethod(np.sqrt)
    sin: Any = staticmethod(np.sin)
    cos: Any = staticmethod(np.cos)
    any: Any = staticmethod(np.count_nonzero)

    @staticmethod
    def split(rows: NDArray[Any]) -> Any:
        """The quantity in an array of shape (n,), or those in one of shape (n, k)."""
        return np.ascontiguousarray(rows.T)

    @staticmethod
    def join(*quantities: Any, dtype: Any = float) -> NDArray[Any]:
        """The reverse: an array of shape (n, k)."""
        return np.array(quantities, dtype).T.copy()

    @staticmethod
    def clip(quantity: Any, low: float, high: float) -> Any:
        return np.minimum(np.maximum(quantity, low), high)


class Numbers(Arrays):
    """A quantity is a Python number, with the bits that it would have in an array."""

    where = staticmethod(lambda test, then, otherwise: then if test else otherwise)
    sqrt = staticmethod(math.sqrt)
    sin = staticmethod(lambda angle: float(np.sin(angle)))
    cos = staticmethod(lambda angle: float(np.cos(angle)))
    any = staticmethod(bool)

    @staticmethod
    def split(rows: NDArray[Any]) -> Any:
        return rows.tolist()[0]

    @staticmethod
    def join(*quantities: Any, dtype: Any = float) -> NDArray[Any]:
        return np.array(quantities, dtype)[None]

    @staticmethod
    def clip(quantity: Any, low: float, high: float) -> Any:
        return min(max(quantity, low), high)
