"""Files of other tools, told by their marks so that an error can say what they are."""

import re
from collections.abc import Callable
from typing import NoReturn

from carom.errors import FormatError
from carom.formats.node import Node
from carom.formats.parsing import Element, parse_xml

_WE_READ = (
    "`load` reads Carom's scenes and saves and Tiled maps (.tmx, .tmj, .json), "
    "and `load_shapes` reads PhysicsEditor's JSON, XML and plist exports"
)
# The keys that mark a JSON file, what it then is, and what to do about it.
_BY_KEYS = (
    ({"jsonVersion", "defs"}, "an LDtk project", "Turn on LDtk's export of Tiled files"),
    ({"layerInstances"}, "an LDtk level", "Turn on LDtk's export of Tiled files"),
    ({"gravity", "stepsPerSecond"}, "a R.U.B.E. scene", ""),
    ({"gravity", "body"}, "a R.U.B.E. scene", ""),
    ({"metaworld"}, "a R.U.B.E. scene", ""),
    ({"maps"}, "a Tiled world", "Load each of the maps that it lists"),
    ({"patterns"}, "a Tiled world", "Load each of the maps that it lists"),
    ({"folders"}, "a Tiled project", "Load one of its maps"),
)
_LUA = re.compile(r"^\s*(return\s*\{|local\s+\w+\s*=|(local\s+)?function\s+[\w.:]+\s*\()", re.M)


def _refuse(file: str, what: str, advice: str) -> NoReturn:
    sentences = f"{file}: this is {what}, which Carom does not read", advice, _WE_READ
    raise FormatError(". ".join(filter(None, sentences))) from None


def _has_shapes(root: Node) -> bool:
    """Whether it is PhysicsEditor's, in which the keys are the user's names for bodies."""
    firsts = [v[0] if isinstance(v, list) and v else v for v in root.value.values()]
    return any(isinstance(v, dict) and v.keys() & {"fixtures", "filter"} for v in firsts)


def parsed(parse: Callable[[str, str], Node], text: str, file: str) -> Node:
    """Parse JSON or TOML, unless it proves to be a stranger."""
    try:
        root = parse(text, file)
    except FormatError:
        if _LUA.search(text[:10_000]):
            _refuse(file, "a Lua file", "Export from Tiled or PhysicsEditor as JSON or XML instead")
        raise
    for keys, what, advice in _BY_KEYS:
        if isinstance(root.value, dict) and keys <= root.value.keys() and not _has_shapes(root):
            _refuse(file, what, advice)
    return root


def parsed_xml(text: str, file: str) -> Element:
    """Parse XML, unless it is SVG, which often declares entities and so might not parse."""
    if re.search(r"<(\w+:)?svg[\s>/]", text[:10_000]) and "<map" not in text[:10_000]:
        _refuse(file, "an SVG drawing", "Export it as a PNG, and `trace` gives its shapes")
    return parse_xml(text, file)
