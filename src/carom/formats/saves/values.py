"""Python values as JSON, and back.

Numbers, text and lists stand for themselves. A table stands for anything else: {"body": 3},
{"joint": 1}, {"value": 0} for a shared shape, material, filter or look, {"number": "inf"},
{"path": "a.png"}, or an array that lies in an entry of its own.
"""

import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from carom import checks
from carom.api.body import Body
from carom.api.joints.base import Joint
from carom.formats import kinds, limits, parsing
from carom.formats.node import Node
from carom.geometry import ranges, rings
from carom.geometry.material import Filter
from carom.geometry.shapes import Polygon, polygon_of_pieces
from carom.geometry.value import Value, arguments

_MAKERS = {**kinds.SHAPES, **kinds.VALUES}
_NAMES = {make: name for name, make in _MAKERS.items()}
_DTYPES = {"f": "<f8", "i": "<i8", "b": "|b1", "u": "|u1"}
_JSON = (dict, list, tuple, str, int, float, type(None))
_DATA_DEPTH = limits.DEPTH - 8  # leaves room for the levels of the model around it


def check_data(owner: object, data: Any) -> Any:
    """A user's `data`, if it would come back the same but for tuples, which become lists."""
    level = [data]
    for _ in range(_DATA_DEPTH):
        nests = [item for item in level if isinstance(item, dict | list | tuple)]
        odd = [key for n in nests if isinstance(n, dict) for key in n if not isinstance(key, str)]
        odd += [item for item in level if not isinstance(item, _JSON)]
        odd += [item for item in level if isinstance(item, float) and not math.isfinite(item)]
        if odd:
            raise TypeError(f"the data of {owner!r} is not JSON: it holds {checks.shown(odd[0])}")
        if not nests:
            return data
        distinct = {id(nest): nest for nest in nests}.values()
        level = [
            x for nest in distinct for x in (nest.values() if isinstance(nest, dict) else nest)
        ]
    raise TypeError(f"the data of {owner!r} is not JSON: it holds itself, or is nested too deeply")


class Writer:
    def __init__(self, bodies: Iterable[Body]) -> None:
        self.bodies = {body: number for number, body in enumerate(bodies)}
        self.joints: dict[Joint, int] = {}  # those written so far
        self.values: list[dict[str, Any]] = []
        self.arrays: dict[str, bytes] = {}
        self._seen: dict[int, tuple[int, Value]] = {}  # holding the value keeps its id its own

    def table(self, values: Mapping[str, Any]) -> dict[str, Any]:
        return {name: self.encode(value) for name, value in values.items()}

    def encode(self, value: Any) -> Any:
        if isinstance(value, float):
            return value if math.isfinite(value) else {"number": str(value)}
        if value is None or isinstance(value, str | int):
            return value
        if isinstance(value, tuple | list):
            return [self.encode(item) for item in value]
        if isinstance(value, Body):
            return None if value.removed else {"body": self.bodies[value]}
        if isinstance(value, Joint):
            return {"joint": self.joints[value]}
        if isinstance(value, Value):
            return {"value": self._share(value)}
        if isinstance(value, np.generic):
            return self.encode(value.item())
        if isinstance(value, np.ndarray):
            return self._array(value)
        if isinstance(value, Path):
            return {"path": value.as_posix()}
        import pygame  # Nothing else is left but the Surface of a Look.

        pixels = np.frombuffer(pygame.image.tobytes(value, "RGBA"), np.uint8)
        return {"picture": self._array(pixels.reshape(*value.get_size()[::-1], 4))}

    def _array(self, array: NDArray[Any]) -> dict[str, Any]:
        name, dtype = f"arrays/{len(self.arrays)}", _DTYPES[array.dtype.kind]
        self.arrays[name] = array.astype(dtype).tobytes()
        return {"array": name, "dtype": dtype, "shape": array.shape}

    def _share(self, value: Value) -> int:
        if id(value) not in self._seen:
            name = next(_NAMES[kind] for kind in type(value).__mro__ if kind in _NAMES)
            entry = {"type": name, **self.table(arguments(value))}
            if isinstance(value, Polygon):  # Another release might cut it up differently.
                entry["pieces"] = [piece.vertices for piece in value.pieces]
            self._seen[id(value)] = len(self.values), value
            self.values.append(entry)
        return self._seen[id(value)][0]


class Reader:
    def __init__(self, entries: Mapping[str, bytes], values: Node) -> None:
        self.bodies: list[Body] = []
        self.joints: list[Joint] = []
        self.values: list[Value] = []
        self._entries = dict(entries)
        for node in values:
            with node.blamed():
                self.values.append(self._make(node))

    def table(self, node: Node, *skipped: str) -> dict[str, Any]:
        """Call this where errors are blamed on the node."""
        return {k: self.decode(value) for k, value in node.table().items() if k not in skipped}

    def decode(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.decode(item) for item in value]
        if not isinstance(value, dict):
            return value
        match value:
            case {"value": number}:
                return self.values[checks.integer("value", number, 0, len(self.values) - 1)]
            case {"body": number}:
                return self.bodies[checks.integer("body", number, 0, len(self.bodies) - 1)]
            case {"joint": number}:
                return self.joints[checks.integer("joint", number, 0, len(self.joints) - 1)]
            case {"number": "inf" | "-inf" as text}:
                return float(text)
            case {"path": text}:
                return parsing.as_path(text)
            case {"array": name, "dtype": dtype, "shape": list(shape)}:
                # Each is taken once, so that a small file cannot fill memory with copies of one.
                if name not in self._entries:
                    raise ValueError(f"the array {checks.shown(name)} is missing or used twice")
                dtype = checks.choice("dtype", dtype, _DTYPES.values())
                array = np.frombuffer(self._entries.pop(name), dtype).reshape(shape)
                return array.view(np.uint8) != 0 if dtype == "|b1" else array
            case {"picture": {"dtype": "|u1", "shape": [int(height), int(width), 4]} as pixels}:
                import pygame

                if not (0 <= width < 2**16 and 0 <= height < 2**16):
                    raise ValueError(f"a picture cannot be {width} by {height} pixels")
                if not width * height:
                    return pygame.Surface((width, height), pygame.SRCALPHA)
                return pygame.image.frombytes(
                    self.decode(pixels).tobytes(), (width, height), "RGBA"
                )
        raise ValueError(f"{checks.shown(value)} stands for nothing")

    def _make(self, node: Node) -> Value:
        make = _MAKERS[node["type"].choice(_MAKERS, "type")]
        arguments = self.table(node, "type")
        value: Value = _polygon(**arguments) if make is Polygon else make(**arguments)
        return value


def _polygon(
    vertices: Any, pieces: Any, holes: Any = (), radius: Any = 0.0, **options: Any
) -> Polygon:
    parts = [ranges.points(f"pieces[{index}]", piece) for index, piece in enumerate(pieces)]
    if not parts or not all(len(part) > 2 and rings.is_convex(part) for part in parts):
        raise ValueError("pieces must be convex outlines, wound from +x to +y")
    options = {"material": None, "sensor": False, "filter": Filter(), "one_way": None, **options}
    return polygon_of_pieces(vertices, holes, radius, parts, options)
