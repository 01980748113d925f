"""Moving a soft body's model into a world's tables, and out again."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from carom.engine.soft.tearing import rebuild_topology
from carom.engine.state.records import NONE
from carom.engine.state.soft import BALLOON, NO_ROW
from carom.geometry.triangles import Indices, doubled_areas, sides_of
from carom.host.core import Core
from carom.host.regions import add_rows
from carom.host.soft_model import Model, lengths_of, ring_area

_RUNS = ("nodes", "links", "triangles")


def table(core: Core, name: str) -> NDArray[Any]:
    return core.memory.rows(f"soft.{name}")


def find(core: Core, serial: int) -> int:
    return int(np.searchsorted(table(core, "bodies")["serial"], serial))


def run_of(core: Core, serial: int, name: str) -> slice:
    return slice(*table(core, "bodies")[name][find(core, serial)].item())


def own(core: Core, serial: int, name: str) -> NDArray[Any]:
    """A view of one body's nodes, links or triangles, which lasts until the next kernel."""
    return table(core, name)[run_of(core, serial, name)]


def extend(core: Core, name: str, count: int) -> NDArray[Any]:
    return add_rows(core, f"soft.{name}", count)


def discard(core: Core, name: str, which: Any) -> NDArray[Any]:
    """Delete some rows, and return those that are left."""
    rows = table(core, name)
    kept = np.delete(rows.view(np.uint8).reshape(len(rows), rows.itemsize), which, axis=0)
    rows = core.memory.resize(f"soft.{name}", len(kept))
    rows.view(np.uint8)[:] = kept.ravel()
    return rows


def _left_of(links: Indices, model: Model, first: int) -> Indices:
    """The triangle on the left of each link."""
    if not len(model.triangles):
        return np.full(len(links), NO_ROW)
    weights = (len(model.rest), 1)  # make one number of each pair of particles
    sides, wanted = sides_of(model.triangles) @ weights, links @ weights
    order = np.argsort(sides, kind="stable")
    found = order[np.searchsorted(sides[order], wanted).clip(max=len(sides) - 1)]
    return np.where(sides[found] == wanted, first + found // 3, NO_ROW)


def _write_triangles(rows: NDArray[Any], model: Model, first: int) -> None:
    a, b, c = model.triangles.T
    rows["a"], rows["b"], rows["c"], rows["intact"] = a + first, b + first, c + first, True
    doubled = doubled_areas(model.rest, model.triangles)[:, None]
    gradient_b = (model.rest[c] - model.rest[a])[:, ::-1] * (1, -1) / doubled
    gradient_c = (model.rest[b] - model.rest[a])[:, ::-1] * (-1, 1) / doubled
    rows["shape_gradient_b"] = gradient_b
    rows["shape_gradient_c"] = gradient_c
    rows["area"] = doubled[:, 0] / 2
    rows["gradient_norm_sq"] = (gradient_b**2 + gradient_c**2 + (gradient_b + gradient_c) ** 2).sum(
        axis=1
    )


def write(core: Core, model: Model, settings: dict[str, Any]) -> int:
    """Add a body, and return its serial number."""
    counts = len(model.rest), len(model.links), len(model.triangles)
    starts = first, _, first_triangle = [core.memory.count(f"soft.{name}") for name in _RUNS]
    nodes, links, triangles = (extend(core, *run) for run in zip(_RUNS, counts, strict=True))
    nodes["position"] = nodes["last"] = model.positions
    nodes["velocity"] = model.velocities
    nodes["rest"] = model.rest
    nodes["rest_area_scale"] = model.rest_area_scales
    nodes["mass"] = masses = model.areas * settings["density"]
    nodes["inverse_mass"], nodes["owner"] = 1 / masses, core.memory.count("soft.bodies")
    links["a"], links["b"] = (model.links + first).T
    links["left"] = _left_of(model.links, model, first_triangle)
    links["right"] = _left_of(model.links[:, ::-1], model, first_triangle)
    links["length"] = lengths = lengths_of(model.rest, model.links)
    links["creep"] = lengths_of(model.positions, model.links) - lengths
    links["width_ratio"], links["intact"] = model.width_ratios, model.intact
    _write_triangles(triangles, model, first)

    soft, shared = extend(core, "bodies", 1), core.memory.fields["soft"]
    shared["serial"] += 1
    for name, value in settings.items():
        soft[name] = value
    for name, start, count in zip(_RUNS, starts, counts, strict=True):
        soft[name] = (start, start + count)
    springs = np.bincount(model.links.ravel(), model.width_ratios.repeat(2), len(masses))
    soft["serial"] = shared["serial"]
    soft["topology_dirty"] = True
    soft["rest_area_scale"] = model.rest_area_scales[0]
    soft["spacing"], soft["max_frequency_sq"] = lengths.mean(), 2 * (springs / masses).max()
    soft["mass"] = masses.sum()
    if settings["kind"] == BALLOON:
        soft["rest_area"] = ring_area(model.rest)
    rebuild_topology(core.state)
    return int(shared["serial"])


def corners(core: Core, serial: int, name: str) -> tuple[Indices, NDArray[np.bool_]]:
    """The particles of each link or triangle, and which of those are whole."""
    rows, first = own(core, serial, name), run_of(core, serial, "nodes").start
    ends = np.column_stack([rows[end] for end in ("ab" if name == "links" else "abc")])
    return ends.astype(np.int64) - first, rows["intact"].copy()


def edges(core: Core, serial: int) -> Indices:
    """The particles of each link on the surface."""
    facets = table(core, "facets")[run_of(core, serial, "edges")]
    ends: Indices = np.column_stack([facets["a"], facets["b"]]).astype(np.int64)
    ends -= run_of(core, serial, "nodes").start
    return ends


def set_nodes(core: Core, serial: int, field: str, values: NDArray[np.float64]) -> None:
    """Set each particle's "position" or "velocity". Pins to the world move with their particles."""
    run, nodes = run_of(core, serial, "nodes"), table(core, "nodes")
    nodes[field][run] = values
    if field == "position":
        nodes["last"][run], pins = values, table(core, "pins")
        moved = (pins["body"] == NONE) & (pins["node"] >= run.start) & (pins["node"] < run.stop)
        pins["anchor"][moved] = nodes["position"][pins["node"][moved]]


def read(core: Core, serial: int, areas: NDArray[np.float64]) -> Model:
    nodes, soft = own(core, serial, "nodes"), table(core, "bodies")[find(core, serial)]
    links, intact = corners(core, serial, "links")
    rest_area_scales = (
        np.full(len(nodes), soft["rest_area_scale"])
        if soft["kind"] == BALLOON
        else nodes["rest_area_scale"].copy()
    )
    positions, velocities, rest = (nodes[name].copy() for name in ("position", "velocity", "rest"))
    width_ratios = own(core, serial, "links")["width_ratio"].copy()
    triangles = corners(core, serial, "triangles")[0]
    return Model(
        positions, velocities, rest, areas, rest_area_scales, links, width_ratios, intact, triangles
    )


def _close_up(rows: NDArray[Any], fields: tuple[str, ...], gone: slice) -> None:
    for field in fields:
        rows[field][rows[field] >= gone.stop] -= gone.stop - gone.start


def erase(core: Core, serial: int) -> None:
    """Take a body out, and close the gaps that it leaves."""
    index = find(core, serial)
    gone = {name: run_of(core, serial, name) for name in _RUNS}
    bodies, pinned = discard(core, "bodies", index), table(core, "pins")["node"]
    pins = discard(core, "pins", (pinned >= gone["nodes"].start) & (pinned < gone["nodes"].stop))
    nodes, links, triangles = (discard(core, name, gone[name]) for name in _RUNS)
    for name in _RUNS:
        _close_up(bodies[name][index:], ("start", "stop"), gone[name])
    _close_up(pins, ("node",), gone["nodes"])
    _close_up(nodes, ("owner",), slice(index, index + 1))
    _close_up(nodes, ("component",), gone["nodes"])
    _close_up(links, ("a", "b"), gone["nodes"])
    _close_up(links, ("left", "right"), gone["triangles"])
    _close_up(triangles, ("a", "b", "c"), gone["nodes"])
    rebuild_topology(core.state)
