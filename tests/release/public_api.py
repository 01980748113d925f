"""Describe the public API as tables of text, and record it for a release.

`python tests/release/public_api.py` writes `VERSION.toml` beside this file, from the `carom` that
Python imports. Run it when a version is released, and keep the earlier files.
"""

import argparse
import contextlib
import dataclasses
import inspect
import json
import re
from importlib import import_module, resources
from pathlib import Path
from unittest import mock

import carom
import carom.cli
import carom.scenes

FOLDER = Path(__file__).parent

# What the docs offer. A module's names are its `__all__`, unless they are listed here.
MODULES = {
    "carom": [*carom.__all__, "__version__", "view"],
    "carom.view": None,
    "carom.scenes": [*carom.scenes.__all__, "DEFAULT"],
    "carom.geometry.shapes": ["Circle"],
}
PROGRAMS = ("carom.__main__", "carom.formats.schema")  # for `python -m`
FILES = ("formats/scene.schema.json", "py.typed")

# Users are handed these, or their subclasses, and never call them.
HANDED_OUT = "Bodies Body Events Field Hits Joint Shape Snapshot Walls"
PROTOCOLS = re.compile(
    r"__(len|iter|reversed|contains|[gs]etitem|bool|call|enter|exit|eq|hash|abs|neg|pos"
    r"|r?(add|sub|mul|matmul|truediv))__"
)


def _is_ours(cls):
    return cls.__module__.partition(".")[0] == "carom"


def _literal(value):
    """An expression that is the same in every process. A private sentinel is `...`."""
    if isinstance(value, tuple):
        return f"({', '.join(map(_literal, value))}{',' * (len(value) == 1)})"
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "..." if repr(value).startswith("<") else repr(value)


class _Verbatim(str):
    __repr__ = str.__str__


def _signature(function, skip=0):
    kept = [
        p.replace(
            annotation=p.empty,
            default=p.empty if p.default is p.empty else _Verbatim(_literal(p.default)),
        )
        for p in list(inspect.signature(function).parameters.values())[skip:]
        if p.annotation != "Never"  # `**unknown: Never` only improves an error message
    ]
    return str(inspect.Signature(kept))


def _attributes(cls):
    """The public attributes that instances keep in their `__dict__`."""
    if dataclasses.is_dataclass(cls):
        return [field.name for field in dataclasses.fields(cls)]
    inits = [vars(base).get("__init__") for base in cls.__mro__ if _is_ours(base)]
    source = "".join(inspect.getsource(init) for init in inits if init)
    return re.findall(r"^\s*self\.([a-z]\w*)(?::[^=\n]+)? = ", source, re.M)


def _member(cls, name):
    member = inspect.getattr_static(cls, name, None)
    if isinstance(member, classmethod | staticmethod):
        return f"classmethod{_signature(getattr(cls, name))}"
    if name.startswith("__"):
        return "defined" if member else "None"
    if inspect.isfunction(member):
        return f"method{_signature(member, skip=1)}"
    if isinstance(member, property):
        return "writable" if member.fset else "read-only"
    immutable = inspect.isfunction(cls.__setattr__)  # only values override it
    settable = hasattr(member, "__set__") or not hasattr(member, "__get__")
    return "writable" if settable and not immutable else "read-only"


def describe_class(cls, public):
    """Its table. `public` maps each exported class to its name."""
    table = {}
    bases = [
        public.get(base, base.__name__)
        for base in cls.__mro__[1:-1]
        if base in public or not (_is_ours(base) or base.__module__ == "typing")
    ]
    if bases:
        table["__bases__"] = bases
    fields = getattr(cls, "_fields", ())
    if fields:
        table["_fields"] = list(fields)
    if cls in public and cls.__name__ not in HANDED_OUT.split():
        with contextlib.suppress(ValueError):  # a built-in constructor has no signature
            table["__init__"] = f"method{_signature(cls)}"
    names = {name for base in cls.__mro__ if _is_ours(base) for name in vars(base)}
    for name in sorted(names.union(_attributes(cls)).difference(fields)):
        if not name.startswith("_") or PROTOCOLS.fullmatch(name):
            table[name] = _member(cls, name)
    return table


def _returned(owner, name):
    """Our classes that the annotation of a function's result, or of an attribute, names."""
    member = inspect.getattr_static(owner, name, None) or getattr(owner, name, None)
    function = getattr(member, "fget", None) or getattr(member, "__func__", member)
    if inspect.isfunction(function):
        hints = [(function.__annotations__.get("return"), function.__globals__)]
    else:
        hints = [
            (inspect.get_annotations(base).get(name), vars(inspect.getmodule(base)))
            for base in getattr(owner, "__mro__", ())
        ]
    for hint, scope in hints:
        for thing in map(scope.get, re.findall(r"\w+", str(hint))):
            if inspect.isclass(thing) and _is_ours(thing) and not hasattr(thing, "__get__"):
                yield thing


def _describe_modules():
    api, public, owners = {}, {}, {}
    for path, names in MODULES.items():
        module = owners[path] = import_module(path)
        table = api[path] = {}
        for name in names or module.__all__:
            thing = getattr(module, name)
            if thing in list(public):
                table[name] = f"is {public[thing]}"
            elif inspect.isclass(thing):
                public[thing] = f"{path}.{name}"
            elif inspect.ismodule(thing) or name == "__version__":
                table[name] = "defined"
            else:
                table[name] = f"function{_signature(thing)}" if callable(thing) else repr(thing)
    for cls, title in public.items():
        api[title], owners[title] = describe_class(cls, public), cls

    # A class that is returned but not exported may be renamed, so it goes by what returns it.
    queue = [(title, owner, ()) for title, owner in owners.items()]
    for title, owner, route in queue:
        for name in sorted(api[title].keys() - inherited(api, title).keys()):
            for cls in _returned(owner, name):
                if cls not in public and cls not in route:
                    api[f"{title}.{name} result"] = describe_class(cls, public)
                    queue.append((f"{title}.{name} result", cls, (*route, cls)))
    return api


def describe_command(parser, title):
    """A table for it and for each subcommand. `arguments` has the positional and the required."""
    api, table, positional, required = {}, {}, [], []
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            table["subcommand"] = "required" if action.required else "optional"
            for name, subparser in action.choices.items():
                api |= describe_command(subparser, f"{title} {name}")
        elif not action.option_strings:
            positional.append(action.dest + "=None" * (action.nargs in ("?", "*")))
        else:
            kind = "flag" if action.nargs == 0 else f"value, default {_literal(action.default)}"
            table |= dict.fromkeys(action.option_strings, kind)
            required += [action.dest] * action.required
    words = positional + ["/"] * bool(positional) + ["*"] * bool(required) + required
    return {title: {"arguments": f"command({', '.join(words)})", **table}, **api}


def _parser():
    with (
        mock.patch.object(
            argparse.ArgumentParser, "parse_args", autospec=True, side_effect=SystemExit
        ) as parse,
        contextlib.suppress(SystemExit),
    ):
        carom.cli.main([])
    return parse.call_args.args[0]


def describe():
    """The API of the `carom` that is imported: a table for each module, class and command."""
    api = _describe_modules() | describe_command(_parser(), "$ carom")
    sources = {name: inspect.getsource(import_module(name)) for name in PROGRAMS}
    api["names"] = {
        "Stats.seconds": list(carom.World().stats.seconds),
        "scenes": [scene.name for scene in carom.scenes.gallery()],
        "python -m": [name for name in PROGRAMS if '__name__ == "__main__"' in sources[name]],
        "files": [name for name in FILES if (resources.files(carom) / name).is_file()],
    }
    return api


def inherited(api, title):
    """The members that a class has from its public bases."""
    members = {}
    for base in reversed(api[title].get("__bases__", [])):
        members |= api.get(base, {})
    return {key: members[key] for key in members if key not in ("__bases__", "__init__")}


def as_toml(api):
    """A subclass lists only what differs from its bases."""
    lines = ["# The released API, as public_api.py recorded it. Never edit it to make a test pass."]
    for title, table in api.items():
        lines.append(f"\n[{json.dumps(title)}]")
        known = inherited(api, title)
        for key, value in table.items():
            if known.get(key) != value:
                name = key if re.fullmatch(r"[\w-]+", key) else json.dumps(key)
                lines.append(f"{name} = {json.dumps(value, ensure_ascii=False)}")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    path = FOLDER / f"{carom.__version__}.toml"
    if path.exists():
        raise SystemExit(f"{path} exists: a release is recorded once")
    path.write_text(as_toml(describe()), encoding="utf-8", newline="\n")
    print(f"Wrote {path}")
