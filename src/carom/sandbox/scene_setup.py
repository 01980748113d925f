"""What the sandbox keeps in a save beside the world, so that it opens as it was left."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from carom import Body, Joint, Look, Snapshot, Vec2, World, load
from carom.formats.loading import is_save
from carom.formats.node import Node
from carom.formats.saves import annotated
from carom.geometry import ranges
from carom.geometry.value import arguments
from carom.sandbox.blueprint import Thing, things_in
from carom.sandbox.graph import MAX_GRAPHS, MAX_SAMPLES, MAX_SUBJECTS, Graph
from carom.sandbox.quantities import quantities_of
from carom.view.bodies import arrays_of
from carom.view.overlays import OVERLAYS

if TYPE_CHECKING:
    from carom.sandbox.session import Session

_FLAGS = ("paused", "lab", "grid")


@dataclass
class Setup:
    """How a scene of the user's own opens."""

    paused: bool = False
    lab: bool = False
    grid: bool = False
    overlays: set[str] = field(default_factory=set)
    view: tuple[Vec2, Vec2] | None = None  # two corners
    ruler: tuple[Vec2, Vec2] | None = None
    graphs: list[Graph] = field(default_factory=list)
    start: Snapshot | None = None  # the scene as it was built, if it has run since
    aliases: list[tuple[Thing, Thing]] = field(default_factory=list)  # now, and at the start
    path: Path | None = None  # the file that Save writes


def write(session: Session, overlays: set[str], path: Path) -> None:
    """Save the world, the scene as it was built, and the session's setup."""
    world, timeline, live = session.world, session.timeline, session.editor.live
    things = things_in(world)
    with timeline.excursion():
        moments = [_with_colors(world)]
        if world.time != timeline.times[0]:
            world.restore(timeline.start)
            present, things = things, [*things, *things_in(world)]
            at_start = {thing: index for index, thing in enumerate(things)}
            twins = [(index, live(thing)) for index, thing in enumerate(present)]
            aliases = [(index, at_start[twin]) for index, twin in twins if twin is not None]
            moments.append(_with_colors(world))
        else:
            aliases = []
        numbers = {h: i for i, t in enumerate(things) for h in session.editor.aliases.get(t, [t])}
        notes = {
            **{flag: getattr(session, flag) for flag in _FLAGS},
            "overlays": sorted(overlays),
            "view": session.view,
            "ruler": session.ruler,
            "aliases": aliases,
            "graphs": [
                _describe(graph, numbers)
                for graph in session.graphs
                if all(subject in numbers for subject in graph.subjects)
            ],
        }
        annotated.save(world, moments, notes, path)


def _with_colors(world: World) -> Snapshot:
    """Write down the colours that the view chose, since it chooses by order of creation."""
    arrays = arrays_of(world)
    if (arrays.keys != np.arange(len(arrays.keys))).any():
        for body, color in zip(world.bodies, arrays.colors.tolist(), strict=True):
            if body.kind == "dynamic" and (look := body.look or Look()).color is None:
                body.look = Look(**arguments(look) | {"color": color})
    return world.snapshot()


def _describe(graph: Graph, numbers: dict[Thing, int]) -> dict[str, Any]:
    return {
        "quantity": graph.quantity.name,
        "subjects": [numbers[subject] for subject in graph.subjects],
        "names": graph.names,
        "span": graph.span,
        "samples": [
            [x if math.isfinite(x) else None for x in row] for row in graph.samples.tolist()
        ],
    }


def read(path: Path) -> tuple[World, Setup]:
    """Any file that `load` reads, and how to open it."""
    if not is_save(path):
        return load(path), Setup()
    world, start, notes = annotated.read(path)
    if notes is None:
        return world, Setup()
    things = things_in(world)
    if start is not None:
        present = world.snapshot()
        world.restore(start)
        things += things_in(world)
        world.restore(present)

    def thing(node: Node) -> Any:
        return things[node.integer(0, len(things) - 1)]

    setup = Setup(start=start, view=_corners(notes.get("view")), ruler=_corners(notes.get("ruler")))
    for flag in _FLAGS:
        setattr(setup, flag, notes.get(flag, False).flag())
    setup.path = path if setup.lab and path.suffix.lower() == ".carom" else None
    setup.overlays = {node.text() for node in notes.get("overlays", [])} & OVERLAYS.keys()
    for pair in notes.get("aliases", []):
        if len(handles := [thing(node) for node in pair]) != 2 or type(handles[0]) is not type(
            handles[1]
        ):
            pair.expected("two things of one kind")
        setup.aliases.append((handles[0], handles[1]))
    for node in list(notes.get("graphs", []))[:MAX_GRAPHS]:
        setup.graphs.append(_read_graph(node, [thing(n) for n in node["subjects"]], world))
    return world, setup


def _corners(node: Node) -> tuple[Vec2, Vec2] | None:
    if node.value is None:
        return None
    with node.blamed():
        first, second = ranges.points("corners", node.value)
        ranges.size("the distance between corners", (first - second).length)
    return first, second


def _read_graph(node: Node, subjects: list[Any], world: World) -> Graph:
    if len(subjects) > MAX_SUBJECTS or not any(
        all(isinstance(s, kind) for s in subjects) for kind in (Body, Joint)
    ):
        node["subjects"].expected(f"at most {MAX_SUBJECTS} bodies, or as many joints")
    quantities = quantities_of(subjects[0] if subjects else world)
    names = [name.text()[:200] for name in node["names"]]
    if len(set(names)) != len(names) or len(names) != max(len(subjects), 1):
        node["names"].expected("a different name for each subject")
    graph = Graph(quantities[node["quantity"].choice(quantities, "quantity")], subjects, names)
    with node["samples"].blamed():
        samples = np.array(node["samples"].value, float).reshape(-1, 1 + len(names))[-MAX_SAMPLES:]
    if not (np.diff(samples[:, 0], prepend=-1) > 0).all() or (np.abs(samples) > 1e100).any():
        node["samples"].fail("times must increase, and values must be of a sensible size")
    graph.samples = samples
    if len(span := [time.number() for time in node.get("span", [])]) == 2:
        graph.span = span[0], span[1]
    return graph
