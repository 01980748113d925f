"""The types of the NumPy arrays that Python may pass to a kernel, to be read or filled in place.

The kernel takes their dtype and shape on trust, so its caller must make or check them.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from carom.native.formula import Vec
from carom.native.kernel import Array, inline

FloatArray = Annotated[NDArray[np.float64], Array(np.float64, 1)]
IntArray = Annotated[NDArray[np.int64], Array(np.int64, 1)]
VecArray = Annotated[NDArray[np.float64], Array(np.float64, 2)]
"""Of shape (n, 2)."""


@inline
def get_vec(array: VecArray, row: int) -> Vec:
    return Vec(array[row, 0], array[row, 1])


@inline
def set_vec(array: VecArray, row: int, value: Vec) -> None:
    array[row, 0], array[row, 1] = value.x, value.y
