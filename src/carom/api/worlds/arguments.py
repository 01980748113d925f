"""Checks of the arrays that `Worlds` takes. Each is whole before any copy is changed."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from carom import checks
from carom.engine.batch.arrays import first_outside
from carom.geometry.ranges import MAX_COORDINATE
from carom.host.batch import BatchCore, Chosen

Range = tuple[float, float]
FINITE: Range = (-sys.float_info.max, sys.float_info.max)
COORDINATE: Range = (-MAX_COORDINATE, MAX_COORDINATE)


def as_array(name: str, value: Any, kinds: str = "fiu", wanted: str = "numbers") -> NDArray[Any]:
    """`kinds` are those of NumPy's dtypes."""
    if type(value) is np.ndarray:
        array = value
    elif hasattr(value, "mask") and np.ma.is_masked(value):
        raise ValueError(f"{name} must have no masked values")
    else:
        try:
            array = np.asarray(value)
        except ValueError:
            raise ValueError(f"{name} has rows of unequal length: {checks.shown(value)}") from None
    if array.dtype.kind not in kinds:
        raise TypeError(f"{name} must hold {wanted}, not {checks.shown(value)}")
    return array


def check_mask(name: str, value: Any, count: int) -> Chosen:
    if value is None:
        return None
    mask = as_array(name, value, "b", "True or False for each copy")
    if mask.shape != (count,):
        raise ValueError(f"{name} must have shape ({count},), not {mask.shape}")
    return mask.nonzero()[0]


def check_seeds(value: Any, count: int) -> NDArray[Any]:
    seeds = as_array("seeds", value, "iu", "integers")
    if seeds.shape != (count,):
        raise ValueError(f"seeds must have shape ({count},), not {seeds.shape}")
    for index in (seeds.argmin(), seeds.argmax()):
        checks.integer(f"seeds[{index}]", seeds[index], 0, 2**63 - 1)
    return seeds


def refuse_value(name: str, value: float, place: Any, limits: Range) -> ValueError:
    where = f"{name}[{', '.join(map(str, place))}]" if len(place) else name
    wanted = "finite" if limits == FINITE else "from {:g} to {:g}".format(*limits)
    return ValueError(f"{where} must be {wanted}, not {value}")


def load_values(
    core: BatchCore,
    name: str,
    value: Any,
    chosen: Chosen,
    shape: tuple[int, ...],
    least_axes: int,
    limits: Range,
    start: int = 0,
) -> NDArray[np.float64]:
    """Check an argument, and put it in the batch's buffer with `shape`: a row for each chosen copy.

    It may leave out leading axes, down to `least_axes`, or have a row for every copy.
    """
    rows = array = as_array(name, value)
    if array.shape != shape:
        whole = (core.count, *shape[1:])
        if array.shape == whole:
            rows = array[chosen]
        elif array.shape != shape[len(shape) - array.ndim :] or array.ndim < least_axes:
            shapes = [shape[axis:] for axis in range(len(shape) - least_axes + 1)]
            wanted = " or ".join(map(str, dict.fromkeys([whole, *shapes])))
            wanted = wanted.replace("or ()", "or be one number")
            raise ValueError(f"{name} must have shape {wanted}, not {array.shape}")
    loaded = core.buffer(shape, start)
    loaded[...] = rows
    bad = first_outside(core.handle, start, start + loaded.size, limits[0], limits[1])
    if bad >= 0:
        place = [int(index) for index in np.unravel_index(bad - start, shape)]
        if chosen is not None and rows is not array:
            place[0] = int(chosen[place[0]])
        raise refuse_value(name, core.values[bad], place[len(shape) - array.ndim :], limits)
    return loaded
