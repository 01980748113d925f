"""What a soft body is made of: the options that all kinds share."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from carom import checks
from carom.api.properties import optional
from carom.engine.state.soft import BALLOON, CLOTH, JELLY, ROPE
from carom.engine.state.tuning import SLOP
from carom.geometry.look import Look
from carom.geometry.material import Filter
from carom.geometry.triangles import Floats
from carom.geometry.vec2 import VecLike
from carom.host.body_def import check_look, check_mass, check_name, signed
from carom.host.core import Core
from carom.host.soft_model import Model

KINDS = {"jelly": JELLY, "balloon": BALLOON, "rope": ROPE, "cloth": CLOTH}
FIRMNESS = {"jelly": (30, 1), "balloon": (30, 1), "rope": (700, 10), "cloth": (200, 3)}
"""By default a body's own weight strains it by one part in the first number. Bodies of fewer
metres than the second are as stiff as one of that size, to bear loads too."""
_NO_FILTER = Filter()


@dataclass
class Options:
    """What every kind takes as **options. Files read their keys and defaults from here too."""

    density: float = 1.0
    stiffness: float | None = None
    friction: float = 0.6
    damping: float = 2.0
    tear_strain: float | None = None
    gravity_scale: float = 1.0
    self_collision: bool = True
    filter: Filter = _NO_FILTER
    velocity: VecLike = (0.0, 0.0)
    look: Look | None = None
    name: str | None = None
    data: Any = None


_DEFAULTS = vars(Options())


def _modulus(name: str, value: object) -> float:
    if (number := checks.non_negative(name, value)) > 1e60:
        raise ValueError(f"{name} must be at most 1e60, not {number:g}")
    return number


def _stiffness(name: str, value: object) -> float | None:
    return None if value is None else _modulus(name, checks.positive(name, value))


CHECKS: dict[str, Callable[[str, Any], Any]] = {
    "density": check_mass,
    "stiffness": _stiffness,
    "pressure": _modulus,
    "friction": _modulus,
    "damping": checks.non_negative,
    "tear_strain": optional(checks.limit),
    "gravity_scale": checks.number,
    "self_collision": checks.flag,
    "filter": lambda name, value: checks.instance(name, value, Filter),
    "velocity": checks.pair,
    "look": lambda _name, value: check_look(value),
    "name": lambda _name, value: check_name(value),
    "data": lambda _name, value: value,
}


class SoftBodyDef(NamedTuple):
    kind: str
    settings: Mapping[str, Any]
    layout: Mapping[str, Any]  # the constructor's other arguments
    areas: Floats
    model: Model | None  # until it is added
    pins: tuple[tuple[int, Any], ...] = ()  # likewise: each particle and its body
    anchors: Floats | None = None  # and if they come from a save, x, y and clearance
    from_constructor: bool = True  # its model is the constructor's, not a save's
    unmoved: bool = True  # and its particles have not been moved


def default_stiffness(core: Core, details: SoftBodyDef, model: Model) -> float:
    unit, (ratio, least) = core.units_per_meter, FIRMNESS[details.kind]
    gravity = min(max(core.world.gravity.length, 9.81 * unit), 1e12 * unit)
    size = np.ptp(model.rest, axis=0).max()
    if details.kind in ("jelly", "balloon"):
        size = math.sqrt(details.layout["shape"].area)
    return float(ratio * details.settings["density"] * gravity * max(size, least * unit))


def row_values(core: Core, details: SoftBodyDef) -> dict[str, Any]:
    """The settings as kernels see them."""
    settings, layout = details.settings, details.layout
    names = ("density", "stiffness", "pressure", "friction", "damping", "gravity_scale")
    rules, strain = settings["filter"], settings["tear_strain"]
    skin = min(SLOP * core.units_per_meter, layout["spacing"] / 10)
    return {
        **{name: settings[name] for name in (*names, "self_collision")},
        "kind": KINDS[details.kind],
        "radius": layout["thickness"] / 2 if details.kind == "rope" else skin,
        "tear_strain": math.inf if strain is None else strain,
        "category": signed(rules.category),
        "mask": signed(rules.mask),
        "group": rules.group,
    }


def check_options(where: str, options: dict[str, Any], pressure: float = 0.0) -> dict[str, Any]:
    for word in options:
        if word not in _DEFAULTS:
            raise checks.unknown_keyword(where, word, _DEFAULTS)
    given = {**_DEFAULTS, **options, "pressure": pressure}
    return {name: CHECKS[name](name, value) for name, value in given.items()}
