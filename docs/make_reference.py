"""Write reference.md from the docstrings and signatures. Run `python docs/make_reference.py`."""

from __future__ import annotations

import ast
import inspect
import re
import textwrap
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import carom
import carom.view
from carom.geometry import material

PAGE = Path(__file__).with_name("reference.md")

TOPICS = {
    "Worlds": "World Walls Snapshot Stats Energy Contacts compile_kernels",
    "Bodies": "Body Bodies Look Vec2",
    "Shapes": "Shape Circle Box Capsule Polygon Segment Chain Material Filter ALL",
    "Events": "Events Touch Hit Hits Contact BodyContact",
    "Queries": "RayHit RayHits Nearest overlap Overlap",
    "Joints": "Joint Hinge Slider Weld Wheel Rod Rope Spring Gear Coupling Pulley Grab",
    "Characters": "Character",
    "Fields": "Field Wind Drag Tabletop Pool Attractor MutualGravity Jitter",
    "Particles": "Emitter Fluid SoftBody",
    "Many worlds": "Worlds BodyCopies JointCopies CharacterCopies BatchRayHits BatchSnapshot",
    "Files": "load load_shapes trace Marker",
    "Measuring": "simulate Run Trajectory",
    "Seeing it": "show record view.draw view.Camera view.BodySprite view.Sounds",
    "Errors": "RemovedError RunawayError FormatError",
}
# Users are handed these, or their subclasses, and never call them.
HANDED_OUT = {"Bodies", "Body", "Events", "Field", "Hits", "Joint", "Shape", "Snapshot", "Walls"}
HANDED_OUT |= {"BodyContact", "Contact", "Run"}
HANDED_OUT |= {"BatchSnapshot", "BodyCopies", "CharacterCopies", "JointCopies"}
CONSTANTS = {"ALL": material}  # with the module that documents each


def public() -> dict[str, Any]:
    """Everything that is exported, under its shortest name."""
    names = {name: getattr(carom, name) for name in carom.__all__}
    kit = (name for name in carom.view.__all__ if name not in names)
    return names | {f"view.{name}": getattr(carom.view, name) for name in kit}


@cache
def _syntax(thing: Any) -> Any:
    tree = ast.parse(textwrap.dedent(inspect.getsource(thing)))
    return tree if inspect.ismodule(thing) else tree.body[0]


def _note(owner: Any, name: str) -> str:
    """The string that follows an assignment in a class or module."""
    for first, second in pairwise(_syntax(owner).body):
        assigns = isinstance(first, ast.Assign | ast.AnnAssign)
        if assigns and re.match(rf"{name}\b", ast.unparse(first)) and isinstance(second, ast.Expr):
            return inspect.cleandoc(ast.literal_eval(second.value))
    return ""


def docstring(name: str, thing: Any) -> str:
    """Its own, never one that it inherits."""
    return _note(CONSTANTS[name], name) if name in CONSTANTS else thing.__doc__ or ""


def members(cls: type) -> Iterator[tuple[str, Any, str]]:
    """The name, value and docstring of each, but for those of a base with its own entry."""
    shown = {up for base in cls.__mro__[1:] if base in public().values() for up in base.__mro__}
    seen = set()
    for base in cls.__mro__:
        if base in shown or not base.__module__.startswith("carom."):
            continue
        for name, member in vars(base).items():
            if name.startswith("_") or name in seen:
                continue
            seen.add(name)
            member = getattr(member, "__func__", member)
            if inspect.isfunction(member) or isinstance(member, property):
                yield name, member, inspect.getdoc(member) or ""
            else:
                yield (
                    name,
                    member,
                    getattr(member, "__dict__", {}).get("__doc__") or _note(base, name),
                )


def _default(value: object, written: ast.expr | None) -> str:
    if isinstance(value, float) and not isinstance(written, ast.Name):
        return ast.unparse(written)  # 1 / 60 reads better than its digits
    return repr(tuple(value) if isinstance(value, carom.Vec2) else value)


def _signature(name: str, function: Any) -> str:
    """Annotations are taken as written, since their reprs differ between Python versions."""
    node = _syntax(function)
    hints = {arg.arg: arg.annotation for arg in ast.walk(node.args) if isinstance(arg, ast.arg)}
    written = filter(None, [*node.args.defaults, *node.args.kw_defaults])
    words, starred = [], False
    for parameter in inspect.signature(function).parameters.values():
        hint = ast.unparse(hints[parameter.name]) if hints[parameter.name] else ""
        if parameter.name in ("self", "cls") or hint == "Never":
            continue
        if parameter.kind is parameter.KEYWORD_ONLY and not starred:
            words.append("*")
        starred |= parameter.kind in (parameter.VAR_POSITIONAL, parameter.KEYWORD_ONLY)
        stars = {parameter.VAR_POSITIONAL: "*", parameter.VAR_KEYWORD: "**"}.get(parameter.kind, "")
        word = f"{stars}{parameter.name}{hint and ': '}{hint}"
        if parameter.default is not parameter.empty:
            word += f" = {_default(parameter.default, next(written))}"
        words.append(word.replace(str(carom.ALL), "ALL"))
    result = f" -> {ast.unparse(node.returns)}".removesuffix(" -> None")
    line = f"{name}({', '.join(words)}){result}"
    if len(line) > 100:
        line = f"{name}(\n" + "".join(f"    {word},\n" for word in words) + f"){result}"
    return f"```python\n{line}\n```"


def _prose(text: str) -> Iterator[str]:
    """The paragraphs of a docstring, as Markdown."""
    for paragraph in inspect.cleandoc(text).split("\n\n"):
        title, _, rest = paragraph.partition("\n")
        if title.startswith(">>>"):
            yield f"```pycon\n{paragraph}\n```"
        elif re.fullmatch(r"\w+:", title):
            items = re.sub(r"\n +", " ", textwrap.dedent(rest)).splitlines()
            yield title
            yield "\n".join("- " + re.sub(r"^([\w*, ]+):", r"`\1`:", item) for item in items)
        else:
            yield paragraph


def _attribute(name: str, member: Any, text: str) -> str:
    if isinstance(member, property):
        hint = getattr(_syntax(member.fget), "returns", None)  # a lambda has none
        notes, settable = [f"`{ast.unparse(hint)}`"] if hint else [], bool(member.fset)
    else:
        notes, settable = [], type(member).__module__.startswith("carom.")
    label = ", ".join(notes + ["settable"] * settable)
    return f"- `{name}`{label and f' ({label})'}: {' '.join(text.split())}"


def _link(name: str) -> str:
    return f"[`{name}`](#{_title(name).lower().replace('.', '').replace(' ', '-')})"


def _title(name: str) -> str:
    # `overlap` and `Overlap` would share an anchor.
    return f"{name} function" if name.islower() and name.title() in carom.__all__ else name


def _entry(name: str, thing: Any) -> Iterator[str]:
    yield f"### {_title(name)}"
    if inspect.isfunction(thing):
        yield _signature(name, thing)
    elif name not in HANDED_OUT and inspect.isfunction(thing.__init__):
        yield _signature(name, thing.__init__)
    yield from _prose(docstring(name, thing))
    if not inspect.isclass(thing):
        return
    for base in thing.__mro__[1:]:
        if base in public().values():
            yield f"It has all that a {_link(base.__name__)} has."
        elif issubclass(base, Exception) and base is thing.__base__:
            yield f"It is a `{base.__name__}`."
    methods = [entry for entry in members(thing) if inspect.isfunction(entry[1])]
    attributes = [entry for entry in members(thing) if not inspect.isfunction(entry[1])]
    plain = [key for key, _, text in attributes if not text]
    if keys := getattr(thing, "_fields", plain):
        kind = "A named tuple of" if issubclass(thing, tuple) else "Its attributes include"
        yield f"{kind} {', '.join(f'`{key}`' for key in keys)}."
    if described := [_attribute(*entry) for entry in attributes if entry[2]]:
        yield "\n".join(described)
    for key, method, text in methods:
        yield f"#### {name}.{key}"
        yield _signature(key, method)
        yield from _prose(text)


def render() -> str:
    things, topics = public(), {title: names.split() for title, names in TOPICS.items()}
    if odd := things.keys() ^ {name for names in topics.values() for name in names}:
        raise ValueError(f"TOPICS and the exported names differ in {', '.join(sorted(odd))}")
    contents = (f"| {title} | {', '.join(map(_link, names))} |" for title, names in topics.items())
    blocks = [
        "# Reference",
        (
            "Every public name, as reached from `carom`. `VecLike` is any pair of numbers. The"
            "\n[guide](guide.md) explains the core. `python docs/make_reference.py` writes"
            "\nthis page from the docstrings."
        ),
        "\n".join(["| Topic | Names |", "|---|---|", *contents]),
    ]
    for title, names in topics.items():
        blocks.append(f"## {title}")
        blocks.extend(block for name in names for block in _entry(name, things[name]))
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    draft = PAGE.with_suffix(".part")
    draft.write_text(render(), encoding="utf-8", newline="\n")
    draft.replace(PAGE)
