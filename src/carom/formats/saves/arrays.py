"""Checking the arrays that a save holds."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray


def checked_array(
    arrays: Mapping[str, Any], name: str, kind: str, *shape: int | None
) -> NDArray[Any]:
    """A checked copy of one named array of floats ("f"), integers ("i") or flags ("b")."""
    if name not in arrays:
        raise ValueError(f"the array {name!r} is missing")
    array = np.asarray(arrays[name])
    if array.size == 0 and shape[0] in (0, None):
        array = np.empty((0, *(size or 0 for size in shape[1:])), kind)
    sizes = zip(shape, array.shape, strict=False)
    if array.ndim != len(shape) or any(wanted not in (None, size) for wanted, size in sizes):
        raise ValueError(f"{name} must have shape {shape}, not {array.shape}".replace("None", "n"))
    allowed, dtype = {"f": ("fiu", np.float64), "i": ("iu", np.int64), "b": ("biu", bool)}[kind]
    if array.dtype.kind not in allowed:
        raise ValueError(f"{name} cannot be an array of {array.dtype}")
    return np.array(array, dtype)
