"""The colours of many bodies at once."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from carom import checks
from carom.api.body import Body
from carom.geometry.look import DYNAMIC_COLORS, FIXED_COLORS, Look, channels, recolored
from carom.host.body_def import BodyDetails
from carom.host.core import Core

_LOOK = BodyDetails._fields.index("look")
_PLAIN = Look()


def read_colors(core: Core, bodies: Sequence[Body]) -> NDArray[np.uint8]:
    """Hold the lock."""
    places: dict[Body, int] = {}
    colors = []
    for body in bodies:
        color = (body._details.look or _PLAIN).color or FIXED_COLORS.get(body._details.kind)
        if color is None:
            places = places or {other: place for place, other in enumerate(core.bodies)}
            color = DYNAMIC_COLORS[places[body] % len(DYNAMIC_COLORS)]
        colors.append(channels(color)[:3])
    return np.array(colors, np.uint8).reshape(-1, 3)


def _check_colors(value: Any, count: int) -> NDArray[np.uint8]:
    if isinstance(value, str):
        value = channels(Look(color=value).color or ())[:3]
    wanted = f"colors must be one colour or have shape ({count}, 3)"
    try:
        array = np.asarray(value)
    except ValueError:
        raise ValueError(f"{wanted}, not {checks.shown(value)}") from None
    if array.dtype.kind not in "fiu":
        raise TypeError(f"{wanted}, in numbers, not {checks.shown(value)}")
    if array.shape not in ((3,), (count, 3)):
        raise ValueError(f"{wanted}, not {array.shape}")
    checks.all_within("colors", array, 0, 255)
    if (fractions := array[array % 1 != 0]).size:
        raise ValueError(f"colors must be whole numbers from 0 to 255, not {fractions[0]:g}")
    return np.broadcast_to(array.astype(np.uint8), (count, 3))


def write_colors(core: Core, bodies: Sequence[Body], value: Any) -> None:
    """Each body keeps the rest of its look, and its opacity. Hold the lock."""
    colors = map(tuple, _check_colors(value, len(bodies)).tolist())
    olds = [body._details.look or _PLAIN for body in bodies]  # held, so that their ids stay theirs
    shared: dict[tuple[Any, ...], Look] = {}
    for body, old, color in zip(bodies, olds, colors, strict=True):
        if old.color is not None:
            color += channels(old.color)[3:]
        if color != old.color:
            key, details = (id(old), color), body._details
            look = shared.get(key) or shared.setdefault(key, recolored(old, color))
            fields = (*details[:_LOOK], look, *details[_LOOK + 1 :])
            body._details = tuple.__new__(BodyDetails, fields)  # quicker than `_replace`
    core.revision += bool(shared)
