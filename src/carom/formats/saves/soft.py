"""Soft bodies in a save: their arguments, and arrays of their particles, links and pins."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from carom import checks
from carom.api import persistence
from carom.api.body import Body
from carom.api.soft_body import SoftBody
from carom.api.soft_options import CHECKS, KINDS, Options, SoftBodyDef
from carom.api.world import World
from carom.engine.state.tuning import RUNAWAY_SPEED
from carom.formats.kinds import Maker
from carom.formats.saves import keys
from carom.formats.saves.arrays import checked_array
from carom.geometry import ranges
from carom.geometry.shapes import Shape
from carom.geometry.triangles import Floats, doubled_areas
from carom.host.soft_model import MAX_PARTICLES, Model, lengths_of, ring_area

Values = dict[str, Any]

_LAYOUTS = {
    "jelly": ("shape", "position", "spacing"),
    "balloon": ("shape", "position", "spacing"),
    "rope": ("start", "end", "length", "segments", "thickness", "spacing"),
    "cloth": ("corner", "opposite", "spacing", "rows", "columns"),
}
_PINS = ("pin_particles", "pin_bodies", "pin_anchors")


def soft_values(soft: SoftBody, _make: Maker) -> Values:
    definition = persistence.soft_body_def(soft)
    assert definition.model is not None
    pins = dict(definition.pins)
    holders = [body for body in dict.fromkeys(pins.values()) if body is not None]
    numbers = {body: number for number, body in enumerate([None, *holders], -1)}
    return {
        "kind": definition.kind,
        **definition.layout,
        **definition.settings,
        "holders": holders,
        **keys.to_keys(keys.SOFT_MODEL, definition.model._asdict()),
        "pin_particles": np.array(list(pins), np.int64),
        "pin_bodies": np.array([numbers[body] for body in pins.values()], np.int64),
        "pin_anchors": definition.anchors,
    }


def add_soft(world: World, _make: Maker, values: Values) -> None:
    kind = checks.choice("kind", values.pop("kind", None), KINDS)
    layout = {name: _check_layout(name, values.pop(name, None)) for name in _LAYOUTS[kind]}
    defaults = vars(Options()) | {"pressure": 0.0}
    del defaults["velocity"]  # Each particle has its own.
    settings = {name: CHECKS[name](name, values.pop(name, v)) for name, v in defaults.items()}
    if settings["pressure"] and kind != "balloon":
        raise ValueError(f"{kind} cannot hold a pressure")
    holders, model = list(values.pop("holders", ())), _check_model(values, kind)
    for word in values.keys() - {*keys.SOFT_MODEL, *_PINS}:
        raise checks.unknown_keyword("SoftBody", word, settings)
    pins, anchors = _check_pins(values, len(model.rest), holders)
    definition = SoftBodyDef(kind, settings, layout, model.areas, model, pins, anchors)
    persistence.restore_soft_body(world, definition)


def _check_layout(name: str, value: Any) -> Any:
    if name == "shape":
        return checks.instance(name, value, Shape)
    if name in ("segments", "rows", "columns"):
        return checks.integer(name, value, 1, MAX_PARTICLES)
    if name == "spacing":  # A rope's is length / segments, which may be below the least size.
        return checks.positive(name, value)
    if name in ("length", "thickness"):
        return ranges.size(name, value)
    return ranges.point(name, value)


def _check_model(values: Values, kind: str) -> Model:
    count = len(checked_array(values, "areas", "f", None))
    links = checked_array(values, "links", "i", None, 2)
    if not 2 <= count <= MAX_PARTICLES or not 1 <= len(links) <= 3 * count:
        raise ValueError(f"a soft body cannot have {count} particles and {len(links)} links")
    vectors = "positions", "velocities", "rest"
    arrays = {
        **{key: checked_array(values, key, "f", count, 2) for key in vectors},
        **{key: checked_array(values, key, "f", count) for key in ("areas", "fills")},
        "links": links,
        "aspects": checked_array(values, "aspects", "f", len(links)),
        "whole": checked_array(values, "whole", "b", len(links)),
        "triangles": checked_array(values, "triangles", "i", None, 3),
    }
    far, fast = 1e6 * ranges.MAX_COORDINATE, 1e15 * RUNAWAY_SPEED
    bounds = {
        "positions": (-far, far),
        "velocities": (-fast, fast),
        "rest": (-far, far),
        "areas": (1e-40, 1e40),
        "fills": (0, 1),
        "links": (0, count - 1),
        "aspects": (1e-30, 1e30),
        "triangles": (0, count - 1),
    }
    for key, (low, high) in bounds.items():
        checks.all_within(key, arrays[key], low, high)
    model = Model(**keys.to_fields(keys.SOFT_MODEL, arrays))
    rest, triangles = model.rest, model.triangles
    checks.all_within("the rest length of links", lengths_of(rest, links), 1e-20, math.inf)
    checks.all_within("the rest area of triangles", doubled_areas(rest, triangles), 1e-40, 1e60)
    if bool(len(triangles)) != (kind in ("jelly", "cloth")):
        raise ValueError(f"{kind} cannot have {len(triangles)} triangles")
    if kind == "balloon":
        order = np.arange(count)
        if not np.array_equal(links, np.column_stack([order, np.roll(order, -1)])):
            raise ValueError("a balloon's links must join its particles in a ring, in order")
        checks.all_within("a balloon's rest area", np.array([ring_area(rest)]), 1e-40, 1e60)
    return model


def _check_pins(
    values: Values, particles: int, holders: Sequence[Body]
) -> tuple[tuple[tuple[int, Body | None], ...], Floats]:
    """Each pinned particle with its body, and the pins' anchors."""
    indices = checked_array(values, "pin_particles", "i", None)
    numbers = checked_array(values, "pin_bodies", "i", len(indices))
    anchors = checked_array(values, "pin_anchors", "f", len(indices), 3)
    checks.all_within("pin_particles", indices, 0, particles - 1)
    checks.all_within("pin_bodies", numbers, -1, len(holders) - 1)
    checks.all_within("pin_anchors", anchors, -1e24, 1e24)
    if len(set(indices.tolist())) < len(indices):
        raise ValueError("pin_particles names a particle twice")
    bodies = [None if number < 0 else holders[number] for number in numbers.tolist()]
    return tuple(zip(indices.tolist(), bodies, strict=True)), anchors
