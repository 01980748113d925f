"""Scenes: worlds that a person writes by hand, in TOML or JSON."""

import math
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from carom import checks
from carom.api.body import Body
from carom.api.joints.base import Joint
from carom.api.marker import Marker
from carom.api.soft_body import SoftBody
from carom.api.world import World
from carom.engine.state.tuning import SPECULATION
from carom.formats import kinds, limits
from carom.formats.kinds import Key, Maker, keys_of
from carom.formats.node import Node
from carom.geometry import ranges
from carom.geometry.look import Look
from carom.geometry.material import Filter, Material
from carom.geometry.shapes import Shape

VERSION = 1
SPELLED_NUMBER = r"^(-?inf|[-+]?[0-9]+(\.[0-9]+)? ?(deg|°))$"


def _key(name: str, required: bool = False) -> Key:
    return Key((name,), not required, kinds.NO_DEFAULT if required else None)


WORLD_KEYS = {"screen": _key("VecLike"), **keys_of(World), "speed": _key("float")}
_SHAPE_KEYS = {"shape": _key("Shape"), "shapes": _key("Iterable[Shape]")}
BODY_KEYS = {**_SHAPE_KEYS, **keys_of(World.add_body)}
GRID_KEYS = dict.fromkeys(("corner", "spacing", "counts"), _key("VecLike", required=True))
GROUP_KEYS = {
    **{k: key for k, key in BODY_KEYS.items() if k not in ("position", "angle", "velocity")},
    "grid": _key("Grid"),
    "positions": _key("Iterable[VecLike]"),
    **dict.fromkeys(("scales", "angles", "velocities", "masses"), _key("ArrayLike")),
}
NAMED: dict[str, Maker] = {f"{name}s": make for name, make in kinds.VALUES.items()}
SECTIONS = ("$schema", "version", "world", *NAMED, "bodies", "groups", *kinds.MEMBERS)


def member_keys(make: Maker) -> dict[str, Key]:
    pinned = make in kinds.MEMBERS["soft_bodies"].values()
    return keys_of(make) | ({"pins": _key("Pins")} if pinned else {})


def read_scene(root: Node) -> World:
    return _Scene(root).world


def _numbers(node: Node) -> Any:
    """A number or nested lists of them, where text may spell infinity or degrees."""
    if isinstance(node.value, list):
        return [_numbers(item) for item in node]
    if isinstance(node.value, str) and re.fullmatch(SPELLED_NUMBER, node.value):
        digits = node.value.rstrip("deg° ")
        return float(digits) if digits == node.value else math.radians(float(digits))
    return node.value


def _whole(value: Any) -> Any:
    """Some JSON writers put a point on every number."""
    if isinstance(value, list):
        return [_whole(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _data(node: Node) -> Any:
    """Dates, which TOML has and JSON lacks, become text, so that the world can be saved."""
    if isinstance(node.value, dict):
        return {key: _data(item) for key, item in node.items()}
    if isinstance(node.value, list):
        return [_data(item) for item in node]
    return node.value.isoformat() if hasattr(node.value, "isoformat") else node.value


def _entries(section: Node | None) -> list[Node]:
    """A single table will do for a list of one."""
    return [] if section is None else [section] if isinstance(section.value, dict) else [*section]


def _estimate_pairs(shapes: list[Shape], places: Any, scales: Any, margin: float) -> float:
    """About how many pairs of a group overlap: those that share a cell of one body's size."""
    pieces = [piece for shape in shapes for piece in shape.pieces]
    if not pieces or not len(places):
        return 0.0
    size = np.max([np.ptp(p.vertices, axis=0) + 2 * p.radius for p in pieces], axis=0)
    with np.errstate(all="ignore"):
        cells = np.floor(places / (size * np.median(scales) + margin)) @ (1, 1j)  # x, y as one
    counts = np.unique(cells, return_counts=True)[1]
    return float((counts * (counts - 1.0)).sum() / 2 * len(pieces))


class _Scene:
    def __init__(self, root: Node) -> None:
        version = root.get("version", VERSION)
        if version.integer(1) > VERSION:
            version.fail(f"this scene needs a newer Carom: this one reads version {VERSION}")
        sections = root.known(SECTIONS)
        if not sections.keys() - {"$schema", "version"}:
            root.fail(f"this scene is empty; its sections are {', '.join(SECTIONS[2:])}")
        self.named: dict[Maker, dict[str, Any]] = {}
        self.bodies: dict[str, list[Body]] = {}
        self.joints: dict[str, list[Joint]] = {}
        self.indexed = self.points = 0
        for section, make in NAMED.items():
            entries = sections[section].items() if section in sections else []
            self.named[make] = {name: self._value(node, make) for name, node in entries}
        self.world = self._world(sections.get("world") or root.get("world", {}))
        for section in dict.fromkeys(("walls", "bodies", "groups", *kinds.MEMBERS)):
            for node in _entries(sections.get(section)):
                if section in kinds.MEMBERS:
                    self._add_member(node, kinds.MEMBERS[section])
                else:
                    (self._add_body if section == "bodies" else self._add_group)(node)
                with node.blamed():
                    limits.check_load(self.world)

    def _arguments(self, node: Node, keys: dict[str, Key], *others: str) -> dict[str, Any]:
        given, arguments = node.known((*keys, *others)), {}
        for name, key in keys.items():
            if name in given and given[name].value is not None:
                arguments[name] = self._argument(given[name], name, key)
            elif key.required:
                node.fail(f"{name!r} is missing")
            elif key.optional and key.default is kinds.NO_DEFAULT:
                arguments[name] = None
        return arguments

    def _argument(self, node: Node, name: str, key: Key) -> Any:
        """Only what refers to something needs reading: the API checks the rest."""
        if name == "image":
            picture = Path(node.file).absolute().parent / node.text().replace("\\", "/")
            if not os.path.isfile(picture):  # noqa: PTH113 (Path's raises for an overlong name)
                node.fail(f"there is no file {picture}")
            return str(picture)
        if name == "color":
            return _whole(node.value)
        if name == "kind":
            return node.choice(("dynamic", "static", "kinematic"), "kind")
        if "Body" in key.types and (isinstance(node.value, str) or len(key.types) == 1):
            return self._body(node)
        readers: dict[str, Callable[[Node], Any]] = {
            "Shape": self._shape,
            "Iterable[Shape]": lambda shapes: [self._shape(shape) for shape in _entries(shapes)],
            "Material": lambda value: self._value(value, Material),
            "Filter": lambda value: self._value(value, Filter),
            "Look": lambda value: self._value(value, Look),
            "Hinge": self._joint,
            "Grid": self._grid,
            "Pins": lambda pins: [self._pin(pin) for pin in pins],
            "Any": _data,
            "dict[str, Any]": _data,
            "int": Node.integer,
            "str": lambda text: text.value,
        }
        return readers.get(key.types[0], _numbers)(node)

    def _value(self, node: Node, make: Maker) -> Any:
        if isinstance(node.value, str) and make in self.named:
            return self.named[make][node.choice(self.named[make], make.__name__.lower())]
        with node.blamed():
            return make(**self._arguments(node, keys_of(make)))

    def _typed(self, node: Node, makers: dict[str, Maker]) -> Maker:
        given = [value for key, value in node.items() if key.casefold() == "type"]
        if given and Marker not in makers.values():  # whose `type` is an argument
            return makers[given[0].choice(makers, "type")]
        if len(makers) > 1:
            keys = [key for make in makers.values() for key in member_keys(make)]
            node.known(["type", *keys])  # a misspelt key is the likelier fault, so it comes first
            node.fail(f"'type' is missing; it is one of {', '.join(makers)}")
        return next(iter(makers.values()))

    def _shape(self, node: Node) -> Shape:
        make = self._typed(node, kinds.SHAPES)
        arguments = self._arguments(node, keys_of(make), "type")
        with node.blamed():
            outlines = [arguments.get("vertices", ()), arguments.get("points", ())]
            outlines += arguments["holes"] if checks.is_row(arguments.get("holes")) else []
            corners = sum(len(outline) for outline in outlines if checks.is_row(outline))
            node.limit(corners, limits.OUTLINE_POINTS, "points")
            shape: Shape = make(**arguments)
        return shape

    def _body(self, node: Node) -> Body:
        bodies = self.world.bodies
        if self.indexed < len(bodies):
            for body in list(bodies)[self.indexed :]:
                if body.name is not None:
                    self.bodies.setdefault(body.name, []).append(body)
            self.indexed = len(bodies)
        name = node.value if node.text() in self.bodies else node.choice(self.bodies, "body")
        if len(self.bodies[name]) > 1:
            node.fail(f"{len(self.bodies[name])} bodies are named {name!r}")
        return self.bodies[name][0]

    def _joint(self, node: Node) -> Joint:
        name = node.value if node.text() in self.joints else node.choice(self.joints, "joint")
        if len(self.joints[name]) > 1:
            node.fail(f"{len(self.joints[name])} joints are named {name!r}")
        return self.joints[name][0]

    def _world(self, node: Node) -> World:
        options = self._arguments(node, WORLD_KEYS)
        screen, speed = options.pop("screen", None), options.pop("speed", 1.0)
        with node.blamed():
            size = () if screen is None else checks.pair("screen", screen)
            world = World.screen(size[0], size[1], **options) if size else World(**options)
            world.speed = speed
        return world

    def _shapes(self, node: Node, options: dict[str, Any], copies: int) -> list[Shape]:
        shapes: list[Shape] = options.pop("shapes", [])
        shapes += [options.pop("shape")] if "shape" in options else []
        self.points += copies * sum(len(p.vertices) for shape in shapes for p in shape.pieces)
        node.limit(len(self.world.bodies) + copies, limits.BODIES, "bodies")
        node.limit(self.points, limits.POINTS, "corners of shapes")
        return shapes

    def _add_body(self, node: Node) -> None:
        options = self._arguments(node, BODY_KEYS)
        with node.blamed():
            self.world.add_body(*self._shapes(node, options, 1), **options)

    def _add_group(self, node: Node) -> None:
        options = self._arguments(node, GROUP_KEYS)
        if ("grid" in options) == ("positions" in options):
            node.fail("a group needs either 'positions' or 'grid'")
        with node.blamed():
            places = checks.pairs("positions", options.pop("grid", options.pop("positions", None)))
            shapes = self._shapes(node, options, len(places))
            scales = checks.numbers("scales", options.get("scales", 1), len(places))
            pairs = _estimate_pairs(
                shapes, places, scales, SPECULATION * self.world.units_per_meter
            )
            node.limit(pairs, limits.PAIRS, "pairs of overlapping shapes")
            self.world.add_bodies(shapes, places, **options)

    def _grid(self, node: Node) -> Any:
        grid = self._arguments(node, GRID_KEYS)
        with node.blamed():
            counts = checks.pair("counts", grid["counts"])
            columns, rows = (node.child("counts", count).integer(1) for count in counts)
            node.limit(columns * rows, limits.BODIES, "bodies")
            cells = np.mgrid[:rows, :columns].reshape(2, -1).T[:, ::-1]
            corner, spacing = (ranges.point(name, grid[name]) for name in ("corner", "spacing"))
        return cells * np.array(spacing) + np.array(corner)

    def _pin(self, node: Node) -> dict[str, Any]:
        if isinstance(node.value, dict):
            return self._arguments(node, keys_of(SoftBody.pin))
        return {"index": node.integer()}

    def _add_member(self, node: Node, makers: dict[str, Maker]) -> None:
        make = self._typed(node, makers)
        arguments = self._arguments(node, member_keys(make), "type")
        pins = arguments.pop("pins", ())
        with node.blamed():
            thing = self.world.add(make(**arguments))
            for pin in pins:
                thing.pin(**pin)
        if isinstance(thing, Joint) and thing.name is not None:
            self.joints.setdefault(thing.name, []).append(thing)
