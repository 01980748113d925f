"""Everything that a scene or a save can hold, under the name that files give it.

The keys of each kind are the arguments of what makes it, so files follow the API by themselves.
"""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

from carom.api.character import Character
from carom.api.emitter import Emitter
from carom.api.fields import Attractor, Drag, Jitter, MutualGravity, Pool, Tabletop, Wind
from carom.api.fluid import Fluid
from carom.api.joints.coupled import Coupling, Gear, Pulley
from carom.api.joints.distance import Rod, Rope, Spring
from carom.api.joints.line import Slider, Wheel
from carom.api.joints.pin import Grab, Hinge, Weld
from carom.api.marker import Marker
from carom.api.soft_body import SoftBody
from carom.api.soft_options import Options
from carom.api.walls import Walls
from carom.geometry.look import Look
from carom.geometry.material import Filter, Material
from carom.geometry.shapes import Box, Capsule, Chain, Circle, Polygon, Segment
from carom.host.handle import Handle

Maker = Callable[..., Any]
NO_DEFAULT = inspect.Parameter.empty

SHAPES: dict[str, Maker] = {
    "circle": Circle,
    "box": Box,
    "capsule": Capsule,
    "polygon": Polygon,
    "segment": Segment,
    "chain": Chain,
}

VALUES: dict[str, Maker] = {"material": Material, "filter": Filter, "look": Look}

MEMBERS: dict[str, dict[str, Maker]] = {
    "walls": {"walls": Walls},
    "characters": {"character": Character},
    "joints": {
        "hinge": Hinge,
        "slider": Slider,
        "weld": Weld,
        "wheel": Wheel,
        "rod": Rod,
        "rope": Rope,
        "spring": Spring,
        "gear": Gear,
        "coupling": Coupling,
        "pulley": Pulley,
        "grab": Grab,
    },
    "fields": {
        "wind": Wind,
        "drag": Drag,
        "tabletop": Tabletop,
        "pool": Pool,
        "attractor": Attractor,
        "mutual_gravity": MutualGravity,
        "jitter": Jitter,
    },
    "emitters": {"emitter": Emitter},
    "fluids": {"fluid": Fluid},
    "soft_bodies": {"shape": SoftBody, "rope": SoftBody.rope, "cloth": SoftBody.cloth},
    "markers": {"marker": Marker},
}
"""By the section of a scene that lists them, in the order in which they are made."""


def name_of(thing: Handle) -> tuple[str, str]:
    """Its section and its type."""
    for kind in type(thing).__mro__:
        if kind in _NAMES:
            return _NAMES[kind]
    raise TypeError(f"{thing!r} is of a kind that files cannot hold")


_NAMES = {make: (part, name) for part, makers in MEMBERS.items() for name, make in makers.items()}


class Key(NamedTuple):
    types: tuple[str, ...]  # the alternatives in its annotation, without None
    optional: bool  # it may be None
    default: Any

    @property
    def required(self) -> bool:
        """TOML has no way to write None, so what may be None may be left out."""
        return self.default is NO_DEFAULT and not self.optional


@functools.cache
def keys_of(make: Maker) -> dict[str, Key]:
    keys = {}
    for name, parameter in inspect.signature(make).parameters.items():
        starred = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        if name != "self" and not starred:
            spelled = getattr(parameter.annotation, "__name__", str(parameter.annotation))
            types = spelled.split(" | ")
            kept = tuple(word for word in types if word != "None")
            keys[name] = Key(kept, "None" in types, parameter.default)
    if make in MEMBERS["soft_bodies"].values():
        keys |= {name: key for name, key in _soft_keys().items() if name not in keys}
    return keys


def _soft_keys() -> dict[str, Key]:
    """The **options of soft bodies, which their signatures do not show."""
    # In a file, a filter may also be null.
    return keys_of(Options) | {"filter": Key(("Filter",), optional=True, default=None)}


def arguments_of(thing: object, make: Maker) -> dict[str, Any]:
    return {name: getattr(thing, name) for name in keys_of(make)}
