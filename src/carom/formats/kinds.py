"""Everything that a scene or a save can hold, under the name that files give it.

The keys of each kind are the arguments of what makes it, so files follow the API by themselves.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

from carom.api.joints.coupled import Gear, Pulley
from carom.api.joints.distance import Rod, Rope, Spring
from carom.api.joints.line import Slider, Wheel
from carom.api.joints.pin import Grab, Hinge, Weld
from carom.api.walls import Walls
from carom.geometry.shapes import Box, Capsule, Chain, Circle, Polygon, Segment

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

MEMBERS: dict[str, dict[str, Maker]] = {
    "walls": {"walls": Walls},
    "joints": {
        "hinge": Hinge,
        "slider": Slider,
        "weld": Weld,
        "wheel": Wheel,
        "rod": Rod,
        "rope": Rope,
        "spring": Spring,
        "gear": Gear,
        "pulley": Pulley,
        "grab": Grab,
    },
}
"""By the section of a scene that lists them, in the order in which they are made."""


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
        if name != "self" and parameter.kind not in (
            parameter.VAR_POSITIONAL,
            parameter.VAR_KEYWORD,
        ):
            spelled = getattr(parameter.annotation, "__name__", str(parameter.annotation))
            types = spelled.split(" | ")
            kept = tuple(word for word in types if word != "None")
            keys[name] = Key(kept, "None" in types, parameter.default)
    return keys
