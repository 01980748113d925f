"""From a path to parsed JSON, TOML or XML, within the limits."""

import codecs
import json
import os
import re
import stat
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn
from xml.parsers import expat

from carom import checks
from carom.errors import FormatError
from carom.formats import limits
from carom.formats.node import Node, Table

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_TOO_DEEP = f"nested too deeply: the limit is {limits.DEPTH} levels"
_KEY_PART = r"""(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')"""  # in TOML: bare, or in either quotes
_DEEP_KEY = rf"\.(?:\s*+{_KEY_PART}\s*+\.){{{limits.DEPTH}}}"


def as_path(path: Any) -> Path:
    if not isinstance(path, str | bytes | os.PathLike):
        raise TypeError(f"path must be a file's path, not {checks.shown(path)}")
    return Path(os.fsdecode(path))


def check_file(path: Path, most: int) -> None:
    """Refuse what would take for ever to read: a device, a pipe or a huge file."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise FormatError(f"{path}: not an ordinary file")
    if status.st_size > most:
        raise FormatError(f"{path}: too large: the limit is {most >> 20:,} MiB")


def read_text(path: Path) -> str:
    """A file's text, whichever way an editor saved it."""
    check_file(path, limits.TEXT_BYTES)
    data = path.read_bytes()
    encodings = [name for mark, name in _MARKS if data.startswith(mark)][:1]
    if not encodings and data[:2].count(0) == 1:
        encodings = ["utf-16-le" if data[0] else "utf-16-be"]
    declared = re.match(rb"""\s*<\?xml[^>]{0,80}encoding=["']([\w-]{1,20})["']""", data)
    legacy = [declared[1].decode()] if declared else []
    for encoding in encodings or ["utf-8-sig", *legacy, "cp1252"]:
        try:
            text = data.decode(encoding)
        except (ValueError, LookupError):
            continue
        text = text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").rstrip("\x1a")
        if not text.strip():
            raise FormatError(f"{path}: the file is empty")
        if "\0" not in text:
            return text
    raise FormatError(f"{path}: not a text file")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table = dict(pairs)
    if len(table) < len(pairs):
        seen = set()
        for key, _ in pairs:
            if key in seen:
                raise ValueError(f"the key {checks.shown(key)} is given twice in one table")
            seen.add(key)
    return table


def check_depth(value: Any, most: int = limits.DEPTH) -> None:
    level = [value]
    for _ in range(most + 1):
        nests = [item for item in level if isinstance(item, dict | list)]
        if not nests:
            return
        level = [x for nest in nests for x in (nest.values() if isinstance(nest, dict) else nest)]
    raise ValueError(_TOO_DEEP)


def parse_json(text: str, file: str) -> Node:
    try:
        value = json.loads(text, object_pairs_hook=_without_repeats)
        check_depth(value)
    except json.JSONDecodeError as error:
        place = f"{file}, line {error.lineno}, column {error.colno}"
        raise FormatError(f"{place}: not valid JSON: {error.msg}{_json_hint(error)}") from None
    except RecursionError:
        raise FormatError(f"{file}: {_TOO_DEEP}") from None
    except ValueError as error:
        raise FormatError(f"{file}: {error}") from None
    return Node(value, file, text)


def _json_hint(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos : error.pos + 2]
    if after in ("//", "/*") or after.startswith("#"):
        return " (JSON has no comments)"
    if after == "``":
        return " (remove the ``` lines of the code fence)"
    if before.endswith(",") and after.startswith(("]", "}")):
        return " (JSON allows no comma before a closing bracket)"
    return ""


def parse_toml(text: str, file: str) -> Node:
    try:
        # The parser takes quadratic time over a key of very many dotted parts.
        if re.search(_DEEP_KEY, text):
            raise RecursionError
        value = tomllib.loads(text)
        check_depth(value)
    except RecursionError:
        raise FormatError(f"{file}: {_TOO_DEEP}") from None
    except ValueError as error:
        raise FormatError(f"{file}: not valid TOML: {error}") from None
    return Node(value, file, text)


class Element:
    """An XML element, with its line."""

    __slots__ = ("attributes", "children", "tag", "texts")

    def __init__(self, tag: str, attributes: dict[str, str], line: int) -> None:
        self.tag, self.attributes = tag, Table(attributes)
        self.attributes.line = line
        self.children: list[Element] = []
        self.texts: list[str] = []

    @property
    def text(self) -> str:
        return "".join(self.texts).strip()

    def all(self, tag: str) -> Iterator["Element"]:
        return (child for child in self.children if child.tag == tag)

    def first(self, tag: str) -> "Element | None":
        return next(self.all(tag), None)


def parse_xml(text: str, file: str) -> Element:
    """Entities are refused, so nothing expands and nothing is fetched."""
    parser, top = expat.ParserCreate("utf-8"), Element("", {}, 0)
    trimmed = text.lstrip()  # XML allows nothing before its declaration
    skipped = text.count("\n", 0, len(text) - len(trimmed))
    path, count = [top], 0

    def fail(problem: str) -> NoReturn:
        raise FormatError(f"{file}, line {parser.CurrentLineNumber + skipped}: {problem}") from None

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal count
        count += 1
        if len(path) > limits.DEPTH:
            fail(_TOO_DEEP)
        if count > limits.ELEMENTS:
            fail(f"too many elements: the limit is {limits.ELEMENTS:,}")
        element = Element(tag.rpartition(":")[2], attributes, parser.CurrentLineNumber + skipped)
        path[-1].children.append(element)
        path.append(element)

    parser.buffer_text = True
    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _tag: path.pop()
    parser.CharacterDataHandler = lambda data: path[-1].texts.append(data)
    parser.EntityDeclHandler = lambda *_: fail("XML entities are not allowed")
    parser.AttlistDeclHandler = lambda *_: fail("XML attribute declarations are not allowed")
    try:
        parser.Parse(trimmed.encode(errors="replace"), True)
    except expat.ExpatError as error:
        fail(f"not valid XML: {expat.ErrorString(error.code)}")
    return top.children[0]


def is_xml(text: str) -> bool:
    return text.lstrip().startswith("<")
