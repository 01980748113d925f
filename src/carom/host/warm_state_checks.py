"""Verifying every index in a cache before a kernel can follow it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from carom.engine.state.contact_control import IGNORED
from carom.engine.state.records import DYNAMIC, FREE, KINEMATIC, NONE, UNSOLVED

Rows = NDArray[Any]


class CacheError(Exception):
    """The cache does not fit the model, or itself."""


def require(truth: Any, what: str) -> None:
    if not np.all(truth):
        raise CacheError(f"{what} are inconsistent")


def check_members(indices: Rows, allowed: Rows, what: str) -> None:
    """Each index is that of a row for which `allowed` is true."""
    require((indices >= 0) & (indices < len(allowed)), what)
    require(allowed[indices], what)


def check_all_once(indices: Rows, wanted: Rows, what: str) -> None:
    """The indices are those of the rows for which `wanted` is true, each once."""
    require(np.array_equal(np.sort(indices), np.flatnonzero(wanted)), what)


def check_lists(
    heads: Rows, nexts: Rows, owners: Rows, live: Rows, what: str, previous: Rows | None = None
) -> None:
    """Following `nexts` from `heads[k]` visits just the live rows that k owns, and ends."""
    rows, lists = np.flatnonzero(live), np.flatnonzero(heads)
    linked = rows[nexts[rows] != NONE]
    require(not live[:1].any(), what)
    check_all_once(np.concatenate([heads[lists], nexts[linked]]), live, what)
    require(owners[heads[lists]] == lists, what)
    require(owners[nexts[linked]] == owners[linked], what)
    # Each row is pointed at once, so it is on a list or on a loop. Doubling finds the loops.
    ahead = np.where(live, nexts, NONE)
    for _ in range(len(rows).bit_length()):
        ahead = ahead[ahead]
    require(ahead == NONE, what)
    if previous is not None:
        require(previous[heads[lists]] == NONE, what)
        require(previous[nexts[linked]] == linked, what)


def verify(tables: Mapping[str, Rows]) -> None:
    """Rebuilt columns, such as a body's kind and a shape's body, are trusted."""
    bodies, shapes = tables["bodies"], tables["shapes"]
    moving, in_use = bodies["kind"] >= KINEMATIC, shapes["body"] != NONE
    check_lists(bodies["first_shape"], shapes["next"], shapes["body"], in_use, "lists of shapes")
    require(moving | ~bodies["awake"], "sleeping bodies")
    # Waking marks each body of a ring as it goes, so any ring ends.
    check_members(bodies["next_asleep"], (bodies["kind"] != FREE) | _is_row_zero(bodies), "rings")
    _verify_contacts(tables["contacts"], bodies, shapes)
    free = (tables["contacts"]["b"]["body"] == NONE) & ~_is_row_zero(tables["contacts"])
    check_all_once(tables["free_contacts"], free, "free contacts")
    _verify_grid(tables, in_use & (bodies["disabled_kind"][shapes["body"]] == FREE))
    require(not bodies["has_force"][len(tables["force_history"]) :].any(), "forces")
    require(len(tables["force_history"]) <= len(bodies), "forces")
    # What was removed since the last step may still be named, so any row will do.
    check_members(tables["characters.rows"]["ground"], np.ones(len(shapes), bool), "grounds")
    check_members(tables["fluids.loads"]["body"], np.ones(len(bodies), bool), "loads")
    check_members(tables["joints.teleports"]["body"], np.ones(len(bodies), bool), "teleports")


def _is_row_zero(rows: Rows) -> Rows:
    return np.isin(np.arange(len(rows)), NONE)


def _verify_contacts(contacts: Rows, bodies: Rows, shapes: Rows) -> None:
    require(len(contacts) > 0, "contacts")
    live = contacts["b"]["body"] != NONE
    rows = contacts[live]
    a, b = rows["a"], rows["b"]
    for end in (a, b):
        check_members(end["shape"], shapes["body"] != NONE, "shapes of contacts")
        require(shapes["body"][end["shape"]] == end["body"], "bodies of contacts")
    kind_a, kind_b = bodies["kind"][a["body"]], bodies["kind"][b["body"]]
    sensor = shapes["sensor"][a["shape"]] | shapes["sensor"][b["shape"]]
    sensor |= (rows["control"] & IGNORED != 0) | (kind_b != DYNAMIC)
    require((a["body"] != b["body"]) & (kind_a <= kind_b) & (kind_b >= KINEMATIC), "pairs")
    require((rows["sensor"] == sensor) & (rows["a_is_fixed"] == (kind_a != DYNAMIC)), "pairs")
    require((rows["color"] == UNSOLVED) | ~sensor, "colours")
    ends = np.stack([contacts["a"], contacts["b"]], axis=1).ravel()  # by contact edge
    heads, what = bodies["first_edge"], "lists of contacts"
    check_lists(heads, ends["next"], ends["body"], live.repeat(2), what, ends["previous"])


def _verify_grid(tables: Mapping[str, Rows], in_use: Rows) -> None:
    proxies = tables["broad.proxies"]
    buckets = tables["broad.buckets"]
    levels = tables["broad.levels"]
    in_grid, count = proxies["in_grid"], len(buckets)
    require(len(proxies) <= len(in_use), "broad.proxies")
    check_all_once(np.flatnonzero(in_grid), in_use, "broad.proxies")
    require(count.bit_count() == 1 or not (count or len(proxies)), "broad.buckets")
    check_lists(
        buckets, proxies["next_in_bucket"], proxies["cell"] & (count - 1), in_grid, "broad.buckets"
    )
    nexts, previous = proxies["next_in_level"], proxies["previous_in_level"]
    check_lists(levels["first"], nexts, proxies["level"], in_grid, "broad.levels", previous)
    require(
        levels["count"] == np.bincount(proxies["level"][in_grid], minlength=len(levels)),
        "broad.levels",
    )
    check_all_once(tables["broad.used_levels"], levels["count"] > 0, "broad.levels")
    require(proxies["low"] <= proxies["high"], "boxes")
