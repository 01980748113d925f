"""Shapes from PhysicsEditor, whichever of its exporters wrote them."""

import os
import re
import warnings
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from carom import checks
from carom.formats import limits, parsing, strangers
from carom.formats.node import Node, Table
from carom.formats.parsing import Element
from carom.geometry import rings
from carom.geometry.material import ALL, Filter, Material
from carom.geometry.shapes import Capsule, Chain, Circle, Polygon, Shape
from carom.geometry.vec2 import Vec2

_NOT_OURS = "not a PhysicsEditor export in a format that Carom reads"

# What the exporters call each setting, in lower case and without underscores.
_SPELLINGS = {
    "density": ("density",),
    "mass": ("mass",),
    "friction": ("friction",),
    "restitution": ("restitution", "bounce", "elasticity"),
    "sensor": ("issensor", "sensor"),
    "category": (
        *("category", "categorybits", "filtercategorybits", "categorymask"),
        *("collisioncategories", "layers"),
    ),
    "mask": ("mask", "maskbits", "filtermaskbits", "collisionmask", "layers"),
    "group": ("group", "groupindex", "filtergroupindex", "collisiongroup"),
    "rounding": ("cornerradius",),
    "belt": ("surfacevelocity",),
}


class _Fixture(NamedTuple):
    """What all the dialects come down to."""

    node: Node
    settings: dict[str, Node]
    outlines: list[Node]
    circles: list[tuple[Node, Node]]  # radius and centre
    hollow: bool = False


class _Export(NamedTuple):
    bodies: dict[str, list[_Fixture]]
    y_down: bool
    scale: float = 1.0  # of corners and circles, but not of roundings or speeds


def load_shapes(
    path: str | os.PathLike[str], *, y_down: bool = True, scale: float = 1.0
) -> dict[str, tuple[Shape, ...]]:
    """Read a PhysicsEditor export: the shapes of each body, by name.

    They are in pixels about the file's own origin, and carry its materials, sensors and filters.

    Args:
        path: A JSON, XML or plist export. The exporter is told from the content.
        y_down: Whether y grows downwards in the result.
        scale: World units in a pixel.

    Raises:
        FormatError: The file is no such export, or is damaged.
    """
    file = parsing.as_path(path)
    y_down, scale = checks.flag("y_down", y_down), checks.positive("scale", scale)
    export = _parse(parsing.read_text(file), str(file))
    stretch = Vec2(scale, scale if y_down == export.y_down else -scale) * export.scale
    slivers: list[str] = []
    shapes = {
        name: tuple(shape for f in fixtures for shape in _shapes(f, stretch, scale, slivers))
        for name, fixtures in export.bodies.items()
    }
    if slivers:
        more = f", and {len(slivers) - 1} more" if len(slivers) > 1 else ""
        warnings.warn(f"{slivers[0]}: skipped a piece with no area{more}", stacklevel=2)
    return shapes


def _parse(text: str, file: str) -> _Export:
    if not parsing.is_xml(text):
        return _from_json(strangers.parsed(parsing.parse_json, text, file))
    root = strangers.parsed_xml(text, file)
    if root.tag == "plist" and root.children:
        return _from_plist(Node(_plist_value(root.children[0], file), file))
    if root.tag != "bodydef":
        Node(None, file).fail(f"{_NOT_OURS}: its root is <{root.tag}>")
    return _from_xml(root, Node(None, file))


def _settings(*tables: Node) -> dict[str, Node]:
    """The settings in some tables, by our names. A later table overrides an earlier one."""
    given = {key.replace("_", "").lower(): node for t in tables for key, node in t.items()}
    return {
        name: given[word]
        for name, words in _SPELLINGS.items()
        for word in words
        if word in given and given[word].value not in ("", None)
    }


def _from_json(root: Node) -> _Export:
    bodies = {}
    for name, body in root.items():
        if name == "generator_info":
            continue
        if isinstance(body.value, list):
            bodies[name] = [_p2_fixture(piece) for piece in body]
        elif isinstance(body.value, dict) and "fixtures" in body:
            bodies[name] = [_matter_fixture(body, fixture) for fixture in body["fixtures"]]
        else:
            body.fail(f"{_NOT_OURS}: a body has 'fixtures', or is a list of pieces")
    return _Export(bodies, y_down=True)


def _matter_fixture(body: Node, fixture: Node) -> _Fixture:
    settings = _settings(body, body.get("collisionFilter", {}), fixture)
    if "circle" in fixture:
        return _Fixture(fixture, settings, [], [(fixture["circle"]["radius"], fixture["circle"])])
    return _Fixture(fixture, settings, list(fixture["vertices"]), [])


def _p2_fixture(piece: Node) -> _Fixture:
    settings = _settings(piece, piece.get("filter", {}))
    settings.pop("group", None)  # Phaser's P2 goes by the category and mask alone.
    if "circle" in piece:
        circle = piece["circle"]
        return _Fixture(piece, settings, [], [(circle["radius"], circle["position"])])
    outlines = list(piece["polygons"]) if "polygons" in piece else [piece["shape"]]
    return _Fixture(piece, settings, outlines, [])


def _from_xml(root: Element, top: Node) -> _Export:
    """AndEngine wraps its bodies in <bodies> and uses attributes; libGDX uses elements."""
    wrapper, bodies = root.first("bodies"), {}
    for element in (wrapper or root).all("body"):
        name = top.child("body", element.attributes)["name"].text()
        body = top.child(name, element.attributes)
        if name in bodies:
            body.fail("two bodies have this name")
        if element.first("fixtures"):
            body.fail(f"{_NOT_OURS}: its fixtures are wrapped in <fixtures>")
        bodies[name] = [_xml_fixture(fixture, body) for fixture in element.all("fixture")]
    return _Export(bodies, y_down=wrapper is not None)


def _xml_fixture(element: Element, body: Node) -> _Fixture:
    fixture, outlines, circles = body.child("fixture", element.attributes), [], []
    for child in element.children:
        node = fixture.child(child.tag, child.attributes)
        if child.tag == "polygon":
            vertices = [vertex.attributes for vertex in child.all("vertex")]
            outlines.append(node.child("points", vertices or child.text))
        elif child.tag == "circle":
            child.attributes.update({part.tag: part.text for part in child.children})
            circles.append((node["radius" if "radius" in node else "r"], node))
        else:  # A flag is a tag with nothing in it.
            element.attributes[child.tag] = child.text or ("1" if "sensor" in child.tag else "")
    return _Fixture(fixture, _settings(fixture), outlines, circles)


def _plist_value(element: Element, file: str) -> Any:
    """Not plistlib, which refuses the <key> that old exports have in place of a <string>."""
    if element.tag == "array":
        return [_plist_value(child, file) for child in element.children]
    if element.tag != "dict":
        return element.tag if element.tag in ("true", "false") else element.text
    table, keys, values = Table(), element.children[::2], element.children[1::2]
    table.line = element.attributes.line
    if len(keys) != len(values) or any(key.tag != "key" for key in keys):
        Node(None, file).child("dict", table).fail("keys and values must take turns")
    table.update({k.text: _plist_value(v, file) for k, v in zip(keys, values, strict=True)})
    return table


def _from_plist(root: Node) -> _Export:
    if "bodies" not in root:
        root.fail(f"{_NOT_OURS}: it has no 'bodies'")
    factor = root.get("scale_factor", 1)
    if factor.number() <= 0:
        factor.expected("a positive number")
    bodies = {
        name: [_plist_fixture(fixture) for fixture in body["fixtures"]]
        for name, body in root["bodies"].items()
    }
    return _Export(bodies, y_down=False, scale=1 / factor.number())


def _plist_fixture(fixture: Node) -> _Fixture:
    kind = fixture["fixture_type"].choice(("POLYGON", "POLYLINE", "CIRCLE"), "fixture type")
    settings = _settings(fixture)
    for name in "category", "mask":
        given = settings.get(name)
        if given and "collision_categories" in fixture and not given.integer():
            settings[name] = given.child("all", ALL)  # In Cocos2d, to name none is to mean all.
    if kind == "CIRCLE":
        circle = fixture["circle"]
        return _Fixture(fixture, settings, [], [(circle["radius"], circle["position"])])
    outlines = list(fixture["polygons"])
    return _Fixture(fixture, settings, outlines, [], kind == "POLYLINE")


def _points(node: Node) -> list[Vec2]:
    """From {x, y}, from text such as "{ 1,2 }", from a flat list, or from a list of any of them."""
    if isinstance(node.value, dict):
        return [Vec2(node["x"].number(), node["y"].number())]
    if isinstance(node.value, str):
        node = node.child("numbers", re.findall(r"[^\s,{}]+", node.value))
    elif any(isinstance(item.value, dict | list) or "," in str(item.value) for item in node):
        return [_point(item) for item in node]
    numbers = [item.number() for item in node]
    if len(numbers) % 2:
        node.fail(f"expected pairs of x and y, not {len(numbers)} numbers")
    return list(map(Vec2, numbers[::2], numbers[1::2]))


def _point(node: Node) -> Vec2:
    points = _points(node)
    if len(points) != 1:
        node.expected("one point")
    return points[0]


def _shapes(fixture: _Fixture, stretch: Vec2, scale: float, slivers: list[str]) -> list[Shape]:
    """Made twice, since a density may depend on the area."""
    with fixture.node.blamed():
        outlines = list(_outlines(fixture, stretch, scale, slivers))
        area = sum(kind(*arguments).area for kind, arguments in outlines)
        options = {
            "material": _material(fixture.settings, area, scale),
            "sensor": "sensor" in fixture.settings and fixture.settings["sensor"].flag(),
            "filter": _filter(fixture.settings),
        }
        return [kind(*arguments, **options) for kind, arguments in outlines]


def _loop(points: list[Vec2], **options: Any) -> Chain:
    return Chain(points, loop=len(set(points)) > 2, **options)


def _outlines(
    fixture: _Fixture, stretch: Vec2, scale: float, slivers: list[str]
) -> Iterator[tuple[Any, Any]]:
    def placed(point: Vec2) -> Vec2:
        return Vec2(point.x * stretch.x, point.y * stretch.y + 0.0)  # Adding 0 turns -0 into 0.

    given = fixture.settings.get("rounding")
    rounding = given.number() * scale if given else 0.0
    for radius, center in fixture.circles:
        yield Circle, (radius.number() * stretch.x, placed(_point(center)))
    for outline in fixture.outlines:
        points = [placed(point) for point in _points(outline)]
        outline.limit(len(points), limits.OUTLINE_POINTS, "points")
        if fixture.hollow and not rounding:
            yield _loop, (points,)
        elif fixture.hollow:
            yield from ((Capsule, (points[i - 1], p, rounding)) for i, p in enumerate(points))
        elif not points or not rings.corners(points, rings.noise(points)):
            slivers.append("" if slivers else outline.place)  # Only the first is named.
        elif rounding:
            import shapely

            grown = shapely.MultiPoint(points).convex_hull.buffer(rounding, quad_segs=3)
            yield Polygon, (shapely.get_coordinates(grown)[:-1],)
        else:
            yield Polygon, (points,)


def _material(settings: dict[str, Node], area: float, scale: float) -> Material | None:
    names = ("density", "friction", "restitution")
    values: dict[str, Any] = {name: settings[name].number() for name in names if name in settings}
    if "mass" in settings and area:
        values["density"] = settings["mass"].number() / area
    if values.get("density") == 0:  # Box2D's way to say that the body is static
        del values["density"]
    if "belt" in settings:
        values["surface_speed"] = _point(settings["belt"]).x * scale
    return Material(**values) if values else None


def _filter(settings: dict[str, Node]) -> Filter:
    values: dict[str, int] = {
        n: settings[n].integer() & ALL for n in ("category", "mask") if n in settings
    }
    group = settings.get("group")
    chipmunk = "mass" in settings  # The others give a density.
    if group and not chipmunk:
        values["group"] = group.integer()
    elif group and group.value != "0":  # Chipmunk's groups are names, and never collide.
        values["group"] = -1 - zlib.crc32(str(group.value).encode(errors="replace")) // 2
    return Filter(**values)
