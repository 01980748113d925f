"""The JSON Schema of scenes. `python -m carom.formats.schema` prints it."""

import inspect
import json
import math
from typing import Any

from carom.api.soft_body import SoftBody
from carom.formats import kinds, scene
from carom.formats.kinds import Key, Maker, keys_of
from carom.geometry.material import MIX_RULES

Schema = dict[str, Any]


def _ref(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}


def _list(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def _some(item: Schema) -> Schema:
    return {"anyOf": [_list(item), item]}


_TEXT = {"type": "string"}
_TYPES: dict[str, Schema] = {
    "float": _ref("number"),
    "int": {"type": "integer"},
    "bool": {"type": "boolean"},
    "str": _TEXT,
    "Any": {},
    "dict[str, Any]": {"type": "object"},
    "VecLike": _ref("pair"),
    "tuple[float, float]": _ref("pair"),
    "Iterable[VecLike]": _list(_ref("pair")),
    "Iterable[Iterable[VecLike]]": _list(_list(_ref("pair"))),
    "ArrayLike": {"anyOf": [_ref("number"), _list(_ref("number")), _list(_ref("pair"))]},
    "Body": {"type": "string", "description": "The name of a body."},
    "Hinge": {"type": "string", "description": "The name of a hinge that is listed earlier."},
    "Slider": {"type": "string", "description": "The name of a slider that is listed earlier."},
    "Shape": _ref("shape"),
    "Iterable[Shape]": _some(_ref("shape")),
    "Material": {"anyOf": [_ref("material"), _TEXT]},
    "Filter": {"anyOf": [_ref("filter"), _TEXT]},
    "Look": {"anyOf": [_ref("look"), _TEXT]},
    "Grid": _ref("grid"),
    "Pins": _list({"anyOf": [{"type": "integer"}, _ref("pin")]}),
    "Sequence[float]": _list(_ref("number")),
}
_CHANNELS = _list({"type": "integer", "minimum": 0, "maximum": 255})
_BY_NAME: dict[str, Schema] = {
    "kind": {"enum": ["dynamic", "static", "kinematic"]},
    **{name: {"enum": [*MIX_RULES]} for name in ("friction_mix", "restitution_mix")},
    "color": _ref("color"),
    "image": {"type": "string", "description": "A path, from the scene's folder."},
}


def _key(name: str, key: Key) -> Schema:
    choices = [_BY_NAME[name]] if name in _BY_NAME else [_TYPES[word] for word in key.types]
    if name == "color" and not key.optional:  # An emitter's may fade.
        choices += [_list(_ref("color"))]
    choices += [{"type": "null"}] if key.optional else []
    schema: Schema = dict(choices[0]) if len(choices) == 1 else {"anyOf": choices}
    if isinstance(key.default, int | float | str) and key.default != math.inf:
        schema["default"] = key.default
    return schema


def _table(keys: dict[str, Key], make: Maker | None = None) -> Schema:
    about = (inspect.getdoc(make) or "").partition("\n\n")[0].replace("\n", " ") if make else ""
    required = [name for name, key in keys.items() if key.required]
    return {
        **({"description": about} if about else {}),
        "type": "object",
        "properties": {name: _key(name, key) for name, key in keys.items()},
        **({"required": required} if required else {}),
        "additionalProperties": False,
    }


def _typed(makers: dict[str, Maker]) -> Schema:
    tables = [_table(scene.member_keys(make), make) for make in makers.values()]
    for name, table in zip(makers, tables, strict=True):
        table["properties"] = {"type": {"const": name}, **table["properties"]}
        if len(makers) > 1:
            table["required"] = ["type", *table.get("required", ())]
    return tables[0] if len(tables) == 1 else {"oneOf": tables}


def schema() -> Schema:
    named = {section: make.__name__.lower() for section, make in scene.NAMED.items()}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Carom scene",
        "type": "object",
        "properties": {
            "$schema": _TEXT,
            "version": {"const": scene.VERSION},
            "world": _table(scene.WORLD_KEYS),
            **{s: {"type": "object", "additionalProperties": _ref(n)} for s, n in named.items()},
            **{section: _some(_ref(section)) for section in ("bodies", "groups", *kinds.MEMBERS)},
        },
        "additionalProperties": False,
        "definitions": {
            "number": {"type": ["number", "string"], "pattern": scene.SPELLED_NUMBER},
            "color": {"anyOf": [_TEXT, {**_CHANNELS, "minItems": 3, "maxItems": 4}]},
            "pair": {**_list(_ref("number")), "minItems": 2, "maxItems": 2},
            **{named[s]: _table(keys_of(make), make) for s, make in scene.NAMED.items()},
            "shape": _typed(kinds.SHAPES),
            "pin": _table(keys_of(SoftBody.pin)),
            "grid": _table(scene.GRID_KEYS),
            "bodies": _table(scene.BODY_KEYS),
            "groups": _table(scene.GROUP_KEYS),
            **{section: _typed(makers) for section, makers in kinds.MEMBERS.items()},
        },
    }


if __name__ == "__main__":
    print(json.dumps(schema(), indent=1))
