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

from carom.engine.contacts.coloring import COLORS
from carom.engine.edits.forces import SMOOTH_RUN
from carom.engine.spatial.hash_grid import GRID_LEVELS
from carom.engine.state.records import BUSY_PILE, EXACT, UNSOLVED
from carom.engine.state.solver import LEVELS

REBUILT = "rebuilt"
"""Not in the cache: the model gives it exactly, or a step sets it before reading it."""
NEAR = "near"
"""The model gives it but for rounding, and the cache may differ by no more."""
VALUE = "value"
"""A finite number or a flag, which no loop or index depends on."""
SOLVER = "solver"
"""The same, but it may be infinite."""
LINK = "link"
"""An index, or what indices must agree with. `warm_state_checks` verifies it."""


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
        **_all(REBUILT, "kind disabled_kind first_joint angle velocity angular_velocity"),
        **_all(REBUILT, "local_time in_impact toi_frozen last_hit"),
        **_all(REBUILT, "gravity_scale linear_damping angular_damping has_damping max_speed"),
        **_all(REBUILT, "force torque step_force step_torque"),
        **_all(REBUILT, "has_target velocity_from_target"),
        **_all(NEAR, "pose min_extent max_extent local_center"),
        **_all(NEAR, "mass inertia inverse_mass inverse_inertia"),
        **_all(LINK, "first_shape first_edge next_asleep awake"),
        **_all(SOLVER, "aabb_slack"),
        "sleep_steps": Within(0, 127),
        "substep_level": Within(0, LEVELS - 1),
        "level_votes": Within(-128, 127),
        "impact_mode": Within(EXACT, BUSY_PILE),
        "color_mask": ANY_BITS,
    },
    "shapes": {
        **_all(REBUILT, "* convex.start convex.stop body shape_id category mask group mix_rules"),
        **_all(NEAR, "convex.radius min_extent"),
        "next": LINK,
    },
    "force_history": {
        "listed": REBUILT,
        **_all(Within(0, SMOOTH_RUN), "force.changes torque.changes"),
        **_all(Within(0, SMOOTH_RUN), "step_force.changes step_torque.changes"),
    },
    "vertices": {"*": NEAR},
    "contacts": {
        "*": SOLVER,
        **_all(LINK, "a b a_is_fixed sensor"),
        **_all(REBUILT, "in_impact toi_generation"),
        "color": Within(UNSOLVED, COLORS - 1),
        "point_count": Within(0, 2),
        "impacts": Within(0, 127),
        "control": Within(0, 127),
    },
    "impact_forces": {"*": SOLVER, **_all(ANY_BITS, "shape_a shape_b")},  # only ever compared
    "broad.proxies": {
        **_all(LINK, "cell next_in_bucket next_in_level previous_in_level in_grid"),
        "level": Within(0, GRID_LEVELS - 1),
    },
    "broad.levels": {
        **_all(REBUILT, "cell_size inverse_cell_size"),
        "max_size": Within(0, 1e300),
        **_all(LINK, "first count"),
    },
    "broad.buckets": {"": LINK},
    "broad.used_levels": {"": LINK},
    "free_contacts": {"": LINK},
    "joints.rows": {
        "*": SOLVER,
        **_all(REBUILT, "a b next_a next_b kind batch_slot visited settings"),
        **_all(REBUILT, "active collide limited servo per_mass no_third_axis"),
    },
    "joints.teleports": {"body": LINK},
    "fields.rows": {
        **_all(REBUILT, "* kind body first_piece last_piece filter"),
        **_all(VALUE, "vector last_wake_position"),
    },
    "characters.rows": {**_all(REBUILT, "* filter body ground_body wall"), "ground": LINK},
    "emitters.rows": _all(REBUILT, "* body surface rng_stream emitted_count alive"),
    "emitters.particles": _all(REBUILT, "* emitter"),
    "fluids.materials": _all(REBUILT, "* category mask group"),
    "fluids.particles": {**_all(REBUILT, "* fluid"), "pressure": VALUE},
    "fluids.loads": {"body": LINK},
    "soft.bodies": {
        **_all(REBUILT, "* kind nodes links triangles category mask group points edges"),
        "serial": LINK,  # it seeds the body's jitter
        "substep_interval": REBUILT,
        "rest_area_scale": Within(-1, 2),
        "self_intersection_time": Within(0, 1e300),
        "deep_steps": Within(-(2**31), 2**31 - 1),
    },
    "soft.links": {
        **_all(REBUILT, "* a b left right"),
        **_all(VALUE, "creep load applied_fluid_load gap_force"),
    },
    "soft.nodes": {**_all(REBUILT, "* owner component"), **_all(VALUE, "last")},
    "soft.pins": {**_all(REBUILT, "* node body proxy"), "force": SOLVER},
}

REPLACED = (
    "force_history",
    "contacts",
    "impact_forces",
    "broad.proxies",
    "broad.buckets",
    "broad.used_levels",
    "free_contacts",
    "joints.teleports",
    "fluids.loads",
)
"""The tables whose rows are the cache's own. The others have the rows that were rebuilt."""

SCALARS: dict[str, Within] = {
    "dt": Within(0, 1e18),
    "time_error": Within(-1e18, 1e18),
    "soft.serial": Within(0, 2**31 - 1),
    "fluids.pressure_rate_sq": Within(0, 1e300),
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
