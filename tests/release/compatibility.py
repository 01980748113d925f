"""Find what would break a caller, between two of `public_api`'s descriptions."""

import ast
import re
from typing import NamedTuple

from public_api import inherited

# Changes that only allow more.
WIDENINGS = {("read-only", "writable"), ("required", "optional"), ("None", "defined")}


class Parameters(NamedTuple):
    positional: list[str]
    keywords: set[str]  # those that may be given by name
    defaults: dict[str, str | None]  # of every named parameter; None if it is required
    varargs: bool
    kwargs: bool


def _parse(signature):
    args = ast.parse(f"def f{signature}: ...").body[0].args
    positional = [arg.arg for arg in args.posonlyargs + args.args]
    names = positional + [arg.arg for arg in args.kwonlyargs]
    nodes = [None] * (len(positional) - len(args.defaults)) + args.defaults + args.kw_defaults
    defaults = {name: node and ast.unparse(node) for name, node in zip(names, nodes, strict=True)}
    keywords = set(names[len(args.posonlyargs) :])
    return Parameters(positional, keywords, defaults, bool(args.vararg), bool(args.kwarg))


def _accepts_every_call(old, new):
    if len(new.positional) < len(old.positional) or old.kwargs > new.kwargs:
        return False
    if old.varargs and not (new.varargs and len(new.positional) == len(old.positional)):
        return False
    # What each parameter is now called. Only a positional-only one may have another name.
    now = {name: name for name in old.keywords}
    now |= zip(old.positional, new.positional, strict=False)
    return (
        all(now[name] == name and name in new.keywords for name in old.keywords)
        and len(set(now.values())) == len(now)
        and all(old.defaults[name] in (None, new.defaults[now[name]]) for name in now)
        and all(new.defaults[name] is not None for name in new.defaults.keys() - now.values())
    )


def _is_compatible(key, old, new):
    if old == new:
        return True
    if isinstance(old, list):  # a tuple is unpacked, so its fields cannot even grow
        return key != "_fields" and set(old) <= set(new)
    before, after = (re.fullmatch(r"(\w+)(\(.*\))", text) for text in (old, new))
    if before and after and before[1] == after[1]:
        return _accepts_every_call(_parse(before[2]), _parse(after[2]))
    return (old, new) in WIDENINGS


def breaks(released, present):
    """One line for each thing of the release that is gone, or changed so as to break a caller."""
    found = []
    for title, table in released.items():
        if title not in present:
            found.append(f"{title} is gone")
            continue
        for key, old in (inherited(released, title) | table).items():
            new = present[title].get(key)
            if new is None:
                found.append(f"{title}: {key} is gone")
            elif not _is_compatible(key, old, new):
                found.append(f"{title}: {key} was {old}, and is {new}")
    return found
