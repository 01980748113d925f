"""The solver's cache: what a world holds beyond its model, and needs to go on bit for bit.

It has two parts. `row_order` gives each rebuilt thing the row that it had. Columns then override
some of what was rebuilt, as `warm_state_columns` and `warm_state_checks` allow.
"""

import functools
import hashlib
import sys
from collections.abc import Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from carom.engine.spatial.hash_grid import reserve_proxies
from carom.engine.state.records import FREE, NONE
from carom.host.core import Core
from carom.host.row_order import (
    FREE_LISTS,
    MEMBERS,
    MOVED,
    record_order,
    renumber,
    reordered,
    reserve_in_order,
)
from carom.host.warm_state_checks import CacheError, Rows, require, verify
from carom.host.warm_state_columns import (
    REBUILT,
    REPLACED,
    RULES,
    SCALARS,
    columns,
    obeys,
    rule_of,
)
from carom.native.sources import source_digest

DIGEST = "cache/engine"


@functools.cache
def engine_digest() -> bytes:
    """Differs between any two releases whose steps or caches might."""
    sources = source_digest(__name__) + source_digest("carom.engine.step") + sys.byteorder
    return hashlib.sha256(sources.encode()).hexdigest().encode()


def _cached_rows(core: Core, table: str) -> NDArray[np.intp] | slice:
    """The rows of a rebuilt table that the cache speaks of."""
    memory = core.memory
    if table == "bodies":
        return np.flatnonzero(memory.rows(table)["kind"] != FREE)
    if table == "shapes":
        return np.flatnonzero(memory.rows(table)["body"] != NONE)
    if table == "vertices":  # Where they lie changes no result, so they go by their shapes.
        runs = memory.rows("shapes")["convex"]
        counts = runs["stop"] - runs["start"]
        rows: NDArray[np.intp] = np.arange(counts.sum())
        rows += np.repeat(runs["start"] - (counts.cumsum() - counts), counts)
        return rows
    return slice(None)


def _scalar(core: Core, name: str) -> NDArray[Any]:
    return functools.reduce(lambda record, part: record[part], name.split("."), core.memory.fields)


def write(core: Core) -> dict[str, bytes]:
    memory = core.memory
    arrays = {
        f"order/{name}": np.array(rows, np.int32) for name, rows in record_order(core).items()
    }
    for table in RULES:
        for name, column in columns(memory.rows(table)):
            if rule_of(table, name, column.dtype) not in (REBUILT, None):
                arrays[f"{table}/{name}"] = column[_cached_rows(core, table)]
    arrays |= {name: _scalar(core, name).astype(float) for name in SCALARS}
    arrays["interpolation_alpha"] = np.array(core.interpolation_alpha)
    return {DIGEST: engine_digest(), **{f"cache/{k}": v.tobytes() for k, v in arrays.items()}}


class Limits(NamedTuple):
    """The most that a cache may ask for."""

    rows: int  # of bodies, shapes or joints
    members: int  # rows of characters, emitters or fluids
    replaced_rows: int  # of each table in `REPLACED`


class CacheReader:
    """Call `reserve_rows` on an empty world, build the model in it, and call `apply`."""

    def __init__(self, entries: Mapping[str, bytes], core: Core, limits: Limits) -> None:
        self._entries, self._core, self._limits = entries, core, limits
        self._usable, self._fault = entries.get(DIGEST) == engine_digest(), ""

    def _read(self, name: str, like: NDArray[Any]) -> NDArray[Any]:
        data, shape = self._entries.get(f"cache/{name}"), like.shape[1:]
        if data is None or len(data) % (like.itemsize * int(np.prod(shape))):
            raise CacheError(f"{name} is missing or cut short")
        if like.dtype.kind == "b":
            return np.frombuffer(data, np.uint8).astype(bool)
        return np.frombuffer(data, like.dtype).reshape(-1, *shape)

    def _order(self, table: str) -> Rows:
        return self._read(f"order/{table}", np.zeros(0, np.int32))

    def reserve_rows(self) -> None:
        try:
            if self._usable:
                reserve_in_order(
                    self._core, {name: self._order(name) for name in FREE_LISTS}, self._limits.rows
                )
        except CacheError as error:
            self._usable, self._fault = False, str(error)

    def apply(self) -> str:
        """All or nothing. Returns what is wrong with a cache that claims to be this engine's."""
        if not self._usable:
            return self._fault
        core = self._core
        if self._entries.get("cache/broad.levels/count"):
            reserve_proxies(core.state)  # An emptied world has a grid, but no body to rebuild it.
        try:
            tables = {table: self._overridden(table) for table in RULES}
            verify(tables)
            scalars = {name: self._number(name, *SCALARS[name]) for name in SCALARS}
            serials = tables["soft.bodies"]["serial"].tolist()
            ends = [0, *serials, int(scalars["soft.serial"]) + 1]
            require(all(a < b for a, b in pairwise(ends)), "the serials of soft bodies")
            alpha = self._number("interpolation_alpha", 0, 1)
        except CacheError as error:
            return str(error)
        rebuilt = core.memory.rows("soft.bodies")["serial"].tolist()
        awake, contacts = tables["bodies"]["awake"], tables["contacts"]
        tables["awake_set"] = _bits(awake)
        tables["awake_contact_set"] = _bits(
            awake[contacts["a"]["body"]] | awake[contacts["b"]["body"]]
        )
        forced = tables["bodies"]["has_force"]
        tables["bodies_with_forces"] = np.flatnonzero(forced)
        tables["force_history"]["listed"] = forced[: len(tables["force_history"])]
        core.has_forces = True
        for table, rows in tables.items():
            core.memory.resize(table, len(rows))[:] = rows
        for name, value in scalars.items():
            _scalar(core, name)[()] = value
        orders = {table: self._order(table) for table in MEMBERS}
        renumber(core, orders, dict(zip(rebuilt, serials, strict=True)))
        core.interpolation_alpha = alpha
        return ""

    def _number(self, name: str, low: float, high: float) -> float:
        values = self._read(name, np.zeros(0)).tolist()
        require(len(values) == 1 and low <= values[0] <= high, f"the values of {name}")
        return float(values[0])

    def _overridden(self, table: str) -> Rows:
        rows, which = self._core.memory.rows(table).copy(), _cached_rows(self._core, table)
        if table in MOVED:
            rows = reordered(rows, self._order(table), table, self._limits.members)
        ruled = {name: rule_of(table, name, column.dtype) for name, column in columns(rows)}
        rules = {name: rule for name, rule in ruled.items() if rule and rule != REBUILT}
        cached = {
            name: self._read(f"{table}/{name}", c) for name, c in columns(rows) if name in rules
        }
        if table in REPLACED:
            count = min(map(len, cached.values()))
            require(count <= self._limits.replaced_rows, f"the rows of {table}")
            rows = np.zeros(count, rows.dtype)
        for name, column in columns(rows):
            if name in cached:
                what = f"the values of {table}.{name}".rstrip(".")
                require(len(cached[name]) == len(column[which]), what)
                require(obeys(rules[name], cached[name], column[which]), what)
                column[which] = cached[name]
        if table == "contacts":  # A free row keeps stale links, which nothing should see.
            rows[rows["b"]["body"] == NONE] = np.zeros((), rows.dtype)
        return rows


def _bits(members: NDArray[np.bool_]) -> NDArray[np.int64]:
    words = np.packbits(np.pad(members, (0, -len(members) % 64)), bitorder="little")
    return words.view("<i8")
