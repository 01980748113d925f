"""What the solver's cache may say of each column of the engine's tables.

A world is first rebuilt from its model, through the checked API. The cache then overrides only
the columns of the tables named here. A float or a flag is a `VALUE` unless it has a rule. An
integer might be an index, so it is left as it was rebuilt unless it has one; a test insists that
each is listed.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from carom.collision.colors import COLORS
from carom.collision.grid import TIERS
from carom.state.records import UNSOLVED
from carom.state.scratch import LEVELS

REBUILT = "rebuilt"
"""Not in the cache: the model gives it exactly, or a step sets it before reading it."""
NEAR = "near"
"""The model gives it but for rounding, and the cache may differ by no more."""
VALUE = "value"
"""A finite number or a flag, which no loop or index depends on."""
SOLVER = "solver"
"""The same, but it may be infinite."""
LINK = "link"
"""An index, or what indices must agree with. `links` verifies it."""


class Within(NamedTuple):
    low: float
    high: float


Rule = str | Within
ANY_BITS = Within(-(2**63), 2**63 - 1)


def _all(rule: Rule, names: str) -> dict[str, Rule]:
    return dict.fromkeys(names.split(), rule)


# A name covers the columns nested in it, and "*" all floats and flags that have no rule.
RULES: dict[str, dict[str, Rule]] = {
    "bodies": {
        **_all(REBUILT, "kind first_joint angle velocity spin clock struck frozen last_hit"),
        **_all(REBUILT, "gravity_scale linear_damping angular_damping damped max_speed"),
        **_all(REBUILT, "forced force torque brief_force brief_torque arriving steered"),
        **_all(NEAR, "pose inner reach local_center mass inertia inverse_mass inverse_inertia"),
        **_all(LINK, "first_shape first_link next_asleep awake"),
        **_all(SOLVER, "leeway"),
        "rest_steps": Within(0, 127),
        "level": Within(0, LEVELS - 1),
        "patience": Within(-128, 127),
        "colors": ANY_BITS,
    },
    "shapes": {
        **_all(REBUILT, "* convex.start convex.stop body part category mask group"),
        **_all(NEAR, "convex.radius inner"),
        "next": LINK,
    },
    "vertices": {"*": NEAR},
    "contacts": {
        "*": SOLVER,
        **_all(LINK, "a b anchored sensor"),
        **_all(REBUILT, "joined stamp"),
        "color": Within(UNSOLVED, COLORS - 1),
        "count": Within(0, 2),
        "impacts": Within(0, 127),
    },
    "proxies": {
        **_all(LINK, "cell next_in_bucket next_in_tier previous_in_tier placed"),
        "tier": Within(0, TIERS - 1),
    },
    "tiers": {
        **_all(REBUILT, "size density"),
        "widest": Within(0, 1e300),
        **_all(LINK, "first count"),
    },
    "buckets": {"": LINK},
    "used_tiers": {"": LINK},
    "free_contacts": {"": LINK},
    "joints.rows": {
        "*": SOLVER,
        **_all(REBUILT, "a b next_a next_b kind place joined settings"),
        **_all(REBUILT, "linked collide limited servo per_mass plain"),
    },
    "fields.rows": {
        **_all(REBUILT, "* kind body first_patch last_patch"),
        **_all(VALUE, "vector noticed"),
    },
    "characters.walkers": {**_all(REBUILT, "* sieve body ground_body wall"), "ground": LINK},
    "fluids.drops": {**_all(REBUILT, "* fluid"), "pressure": VALUE},
    "fluids.loads": {"body": LINK},
    "softs.bodies": {
        **_all(REBUILT, "* serial kind nodes links triangles category mask group points edges"),
        "stride": REBUILT,
        "fill": Within(-1, 2),
        "knotted": Within(0, 1e300),
        "sunk": Within(-(2**31), 2**31 - 1),
    },
    "softs.links": {**_all(REBUILT, "* a b left right"), **_all(VALUE, "crept load borne lift")},
    "softs.nodes": {**_all(REBUILT, "* owner piece"), **_all(VALUE, "last")},
    "softs.pins": {**_all(REBUILT, "* node body mover"), "force": SOLVER},
}

REPLACED = ("contacts", "proxies", "buckets", "used_tiers", "free_contacts", "fluids.loads")
"""The tables whose rows are the cache's own. The others have the rows that were rebuilt."""

SCALARS: dict[str, Within] = {
    "dt": Within(0, 1e18),
    "time_error": Within(-1e18, 1e18),
    "fluids.stress": Within(0, 1e300),
}
"""The fields of the state itself."""


def columns(rows: NDArray[Any], prefix: str = "") -> Iterator[tuple[str, NDArray[Any]]]:
    """A view of each column, with names like "pose.center"."""
    if rows.dtype.names is None:
        yield prefix, rows
    for name in rows.dtype.names or ():
        yield from columns(rows[name], f"{prefix}.{name}" if prefix else name)


def rule_of(table: str, column: str, dtype: np.dtype[Any]) -> Rule | None:
    """None for an integer that has no rule."""
    rules = RULES[table]
    for name in (column, column.partition(".")[0]):
        if name in rules:
            return rules[name]
    return rules.get("*", VALUE) if dtype.kind in "fb" else None


def obeys(rule: Rule, cached: NDArray[Any], rebuilt: NDArray[Any]) -> bool:
    if isinstance(rule, Within):
        return bool(((cached >= rule.low) & (cached <= rule.high)).all())
    if rule == NEAR:
        with np.errstate(all="ignore"):
            slack = 1e-5 * np.abs(rebuilt[np.isfinite(rebuilt)]).max(initial=1.0)
            near = (cached == rebuilt) | (np.abs(cached - rebuilt) <= slack)
        return bool((near if cached.ndim > 1 else near & (cached >= 0)).all())
    return not (np.isnan(cached) if rule == SOLVER else ~np.isfinite(cached)).any()
