"""What a soft body is made of: the options that all kinds share."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from carom import checks
from carom.engine.state.soft import BALLOON, CLOTH, JELLY, ROPE
from carom.engine.state.tuning import SLOP
from carom.geometry.look import Look
from carom.geometry.material import Filter
from carom.geometry.triangles import Floats
from carom.geometry.vec2 import VecLike
from carom.host import soft_tables
from carom.host.body_def import check_look, check_mass, check_name, signed
from carom.host.core import Core, Handle
from carom.host.soft_model import Model

T = TypeVar("T")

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


def _modulus(name: str, value: object) -> float:
    if (number := checks.non_negative(name, value)) > 1e60:
        raise ValueError(f"{name} must be at most 1e60, not {number:g}")
    return number


def _stiffness(name: str, value: object) -> float | None:
    return None if value is None else _modulus(name, checks.positive(name, value))


def _tear_strain(name: str, value: object) -> float | None:
    return None if value is None else checks.limit(name, value)


CHECKS: dict[str, Callable[[str, Any], Any]] = {
    "density": check_mass,
    "stiffness": _stiffness,
    "pressure": _modulus,
    "friction": _modulus,
    "damping": checks.non_negative,
    "tear_strain": _tear_strain,
    "gravity_scale": checks.number,
    "self_collision": checks.flag,
    "filter": lambda name, value: checks.instance(name, value, Filter),
    "velocity": checks.pair,
    "look": lambda _name, value: check_look(value),
    "name": lambda _name, value: check_name(value),
    "data": lambda _name, value: value,
}


class Details(NamedTuple):
    kind: str
    settings: Mapping[str, Any]
    layout: Mapping[str, Any]  # the constructor's other arguments
    areas: Floats
    model: Model | None  # until it is added
    pins: tuple[tuple[int, Any], ...] = ()  # likewise: each particle and its body
    anchors: Floats | None = None  # and if they come from a save, x, y and clearance
    made_here: bool = True  # its model is the constructor's, not a save's
    fresh: bool = True  # and its particles have not been moved


def default_stiffness(core: Core, details: Details, model: Model) -> float:
    unit, (parts, least) = core.world.units_per_meter, FIRMNESS[details.kind]
    gravity = min(max(core.world.gravity.length, 9.81 * unit), 1e12 * unit)
    size = np.ptp(model.rest, axis=0).max()
    if details.kind in ("jelly", "balloon"):
        size = math.sqrt(details.layout["shape"].area)
    return float(parts * details.settings["density"] * gravity * max(size, least * unit))


def row_values(core: Core, details: Details) -> dict[str, Any]:
    """The settings as kernels see them."""
    settings, layout = details.settings, details.layout
    names = ("density", "stiffness", "pressure", "friction", "damping", "gravity_scale")
    rules, strain = settings["filter"], settings["tear_strain"]
    skin = min(SLOP * core.world.units_per_meter, layout["spacing"] / 10)
    return {
        **{name: settings[name] for name in (*names, "self_collision")},
        "kind": KINDS[details.kind],
        "radius": layout["thickness"] / 2 if details.kind == "rope" else skin,
        "tear_strain": math.inf if strain is None else strain,
        "category": signed(rules.category),
        "mask": signed(rules.mask),
        "group": rules.group,
    }


class _Setting(Generic[T]):
    """An option that can be changed at any time."""

    def __init__(self, doc: str) -> None:
        self.__doc__ = doc

    def __set_name__(self, _owner: type, name: str) -> None:
        self._name = name

    def __get__(self, body: Settings | None, _owner: type | None = None) -> T:
        value: T = self if body is None else body._details.settings[self._name]  # type: ignore[assignment]
        return value

    def __set__(self, body: Settings, value: T) -> None:
        body._change(self._name, CHECKS[self._name](self._name, value))


class Settings(Handle):
    """A base of `SoftBody`."""

    __slots__ = ()
    _details: Details

    stiffness = _Setting[float | None](
        "Young's modulus: force across a unit width, for each unit of strain. A default is None "
        "until the body is added."
    )
    pressure = _Setting[float]("In a balloon at its rest area: force on a unit length of skin.")
    friction = _Setting[float]("Coulomb's coefficient. Two surfaces use their geometric mean.")
    damping = _Setting[float]("The rate at which wobbling dies away. It slows no flight or spin.")
    tear_strain = _Setting[float | None]("Links break at 1 + this times their length; None: never.")
    gravity_scale = _Setting[float]("The share of gravity that it feels.")
    self_collision = _Setting[bool]("Whether its own parts collide.")
    filter = _Setting[Filter]("What else it collides with.")
    look = _Setting[Look | None]("How it is drawn. Only the colour is used.")
    name = _Setting[str | None]("A label of your own.")
    data = _Setting[Any]("Anything of your own.")

    @property
    def kind(self) -> str:
        """One of "jelly", "balloon", "rope" and "cloth"."""
        return self._details.kind

    @property
    def density(self) -> float:
        """Mass for each unit of rest area."""
        return float(self._details.settings["density"])

    @property
    def mass(self) -> float:
        """That of all its particles."""
        return float(self._details.areas.sum()) * self.density

    def _change(self, name: str, value: Any) -> None:
        if self.removed:
            self._raise_removed()
        if name == "pressure" and value and self.kind != "balloon":
            raise ValueError(f"only a soft body made with a pressure can hold one, not {self!r}")
        details = self._details._replace(settings={**self._details.settings, name: value})
        if not self._slot:
            self._details = details
            return
        if name == "stiffness" and value is None:
            raise TypeError("stiffness must be a number once a soft body is in a world, not None")
        core = self._core
        with core.lock:
            self._details, index = details, soft_tables.find(core, self._slot)
            for field, number in row_values(core, details).items():
                soft_tables.table(core, "bodies")[field][index] = number
            core.revision += name == "look"
