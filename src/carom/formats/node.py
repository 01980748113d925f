"""`Node`: a value from a file that knows its place there, so that every error can name it."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

from carom import checks
from carom.errors import FormatError
from carom.formats import limits

_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def folded(word: str) -> str:
    """The same for words that look alike: in any letter case, and with accents stored any way."""
    return unicodedata.normalize("NFKC", word).strip().casefold()


class Table(dict[str, Any]):
    """A table that was read from an XML element, and so knows its line."""

    line = 0


class Node:
    """A value in a parsed file. XML holds only text, so numbers and flags may be spelled out."""

    __slots__ = ("file", "key", "parent", "source", "value")

    def __init__(self, value: Any, file: str, source: str = "") -> None:
        self.value, self.file, self.source = value, file, source
        self.parent: Node | None = None
        self.key: str | int = ""

    def child(self, key: str | int, value: Any) -> Node:
        node = Node(value, self.file, self.source)
        node.parent, node.key = self, key
        return node

    @property
    def place(self) -> str:
        """The file, the line if it is known, and the path to this value."""
        path, line, node = "", self._line(), self
        while node.parent is not None:
            path = (f"[{node.key}]" if isinstance(node.key, int) else f".{node.key[:60]}") + path
            line, node = line or getattr(node.value, "line", 0), node.parent
        parts = self.file, f"line {line}" if line else "", path.removeprefix(".")
        return ", ".join(filter(None, parts))

    def _line(self) -> int:
        # The JSON and TOML parsers keep no positions, but a misspelt key is usually unique.
        if not isinstance(self.key, str) or not 0 < len(self.key) < 100:
            return 0
        found = re.finditer(rf"""(?<![\w-]){re.escape(self.key)}["']?\s*[=:\]]""", self.source)
        first, second = next(found, None), next(found, None)
        return self.source.count("\n", 0, first.start()) + 1 if first and not second else 0

    def fail(self, problem: str) -> NoReturn:
        raise FormatError(f"{self.place}: {problem}") from None

    def expected(self, what: str) -> NoReturn:
        self.fail(f"expected {what}, not {checks.shown(self.value)}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Report an argument that the public API refuses as a fault at this place."""
        try:
            yield
        except FormatError:
            raise
        except (ValueError, TypeError, ArithmeticError) as error:
            self.fail(str(error))

    def limit(self, count: float, most: int, what: str) -> None:
        if not count <= most:
            with self.blamed():
                limits.check_count(count, most, what)

    def table(self) -> dict[str, Any]:
        if not isinstance(self.value, dict):
            self.expected("a table of keys and values")
        return self.value

    def __contains__(self, key: str) -> bool:
        return self.table().get(key) is not None

    def __getitem__(self, key: str) -> Node:
        if key not in self:
            self.fail(f"{key!r} is missing")
        return self.child(key, self.value[key])

    def get(self, key: str, default: Any = None) -> Node:
        return self.child(key, self.value[key] if key in self else default)

    def items(self) -> list[tuple[str, Node]]:
        return [(key, self.child(key, value)) for key, value in self.table().items()]

    def known(self, keys: Iterable[str]) -> dict[str, Node]:
        """The entries of a table that may hold only some keys, in any letter case."""
        spellings, found = {folded(key): key for key in keys}, {}
        for word, node in self.items():
            key = spellings.get(folded(word))
            if key is None:
                node.fail(f"unknown key {checks.shown(word)}{_hint(word, spellings.values())}")
            if key in found:
                node.fail(f"{key!r} is given twice")
            found[key] = node
        return found

    def choice(self, words: Iterable[str], what: str) -> str:
        """One of some words, in any letter case."""
        options, word = list(words), self.text()
        if word in options:
            return word
        alike = [option for option in options if folded(option) == folded(word)]
        if not alike:
            self.fail(f"unknown {what} {checks.shown(word)}{_hint(word, options)}")
        return alike[0]

    def __iter__(self) -> Iterator[Node]:
        if not isinstance(self.value, list):
            self.expected("a list")
        return (self.child(index, value) for index, value in enumerate(self.value))

    def text(self) -> str:
        if not isinstance(self.value, str):
            self.expected("text")
        return self.value

    def number(self) -> float:
        try:
            result = float(self.value)
        except (ValueError, TypeError, OverflowError):
            result = math.nan
        if isinstance(self.value, bool) or not math.isfinite(result):
            self.expected("a finite number")
        return result

    def integer(self, low: int = -(2**63), high: int = 2**64 - 1) -> int:
        value = self.value
        if isinstance(value, str) and re.fullmatch(r"\s*[-+]?[0-9]{1,20}\s*", value):
            value = int(value)
        elif type(value) is not int and self.number().is_integer():
            value = int(self.number())
        if type(value) is not int or not low <= value <= high:
            self.expected(f"a whole number from {low} to {high}")
        return value

    def flag(self) -> bool:
        truth = _TRUTHS.get(str(self.value).strip().lower())
        if truth is None:
            self.expected("true or false")
        return truth


def _hint(word: str, options: Iterable[str]) -> str:
    words = list(options)
    listed = ", ".join(words[:30]) + (", ..." if len(words) > 30 else "")
    return checks.suggestion(word[:100], words) or f"; the choices are: {listed or 'none'}"
