"""Graphs along the bottom of the window: axes, a cursor, and readings."""

from __future__ import annotations

import math
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from pygame import Rect

from carom import Body, Joint
from carom.sandbox import documents
from carom.sandbox.graph import MAX_GRAPHS, MAX_SUBJECTS, Graph, period
from carom.sandbox.quantities import quantities_of
from carom.sandbox.widgets import ACCENT, CONTROL, MUTED, TEXT, WARM, Control, Ui
from carom.view import palette
from carom.view.raster import Floats
from carom.view.units import SECOND, figure, round_up

if TYPE_CHECKING:
    from carom.sandbox.app import Sandbox

_COLORS = (ACCENT, WARM, palette.DYNAMIC[4], palette.DYNAMIC[7])
_PLOT_HEIGHT, _LINE, _GAP = 110, 15, 6
_LEFT, _RIGHT, _TOP, _UNDER = 52, 16, 34, 20  # around the plot
_SLOPE_UNITS = {
    "m": "m/s",
    "m/s": "m/s²",
    "m/s²": "m/s³",
    "rad/s": "rad/s²",
    "kg·m/s": "N",
    "J": "W",
}


def offer(app: Sandbox) -> None:
    """List what can be graphed of the selection, or else of the whole world."""
    from carom.sandbox.dialogs import Choice

    session = app.session
    subjects: list[Body | Joint] = [t for t in session.selection if isinstance(t, Body)]
    subjects = subjects or [t for t in session.selection if isinstance(t, Joint)]
    if len(session.graphs) >= MAX_GRAPHS or len(subjects) > MAX_SUBJECTS:
        session.notify(
            f"There is room for {MAX_GRAPHS} graphs, each of up to {MAX_SUBJECTS} things."
        )
        return
    quantities = quantities_of(subjects[0] if subjects else session.world)
    names = [getattr(s, "name", None) or type(s).__name__.lower() for s in subjects] or [
        "the world"
    ]
    if len(set(names)) < len(names):
        names = [f"{name} ({number})" for number, name in enumerate(names, 1)]
    under = (
        app.ui.controls["Graph"].rect
        if "Graph" in app.ui.controls
        else Rect(app.ui.pointer, (0, 0))
    )
    app.dialog = Choice(
        app,
        under,
        list(quantities),
        lambda name: session.add_graph(Graph(quantities[name], subjects, names)),
    )


def height(graphs: list[Graph]) -> int:
    """How much of the window they take."""
    lines = [1 + len(g.names) + (g.quantity.adds and len(g.names) > 1) for g in graphs]
    return _TOP + _PLOT_HEIGHT + _UNDER + _LINE * max(lines) + 8 if graphs else 0


def paint(app: Sandbox, area: Rect) -> None:
    """Draw the session's graphs side by side."""
    graphs = app.session.graphs
    for index, graph in enumerate(graphs):
        width = (area.width + _GAP) // len(graphs)
        card = Rect(area.x + index * width, area.y, width - _GAP, area.height)
        if card.width > 2 * (_LEFT + _RIGHT):
            _paint_graph(app, graph, card, f"graph {index + 1}")


def readings(graph: Graph, time: float) -> list[str]:
    """A heading, then a line for each curve: at a time, or over the span if one is marked."""
    (times, curves), unit = graph.curves(), graph.quantity.unit
    if not len(times):
        return ["Press Space to run."]
    first, last = (int(np.abs(times - t).argmin()) for t in sorted(graph.span or (time, time)))
    spanned = first != last
    part = slice(first, last + 1) if spanned else slice(max(first - 1, 0), first + 2)
    when = f"t = {SECOND.after(figure(times[first]))}"
    lines = [
        f"{when} to {figure(times[last])} s:  {figure(times[last] - times[first])} s"
        if spanned
        else when
    ]
    for name, values in curves.items():
        ends = [values[index] for index in dict.fromkeys((first, last))]
        if np.isnan(ends).any():
            lines.append(f"{name}:  not known")
            continue
        facts = [unit.after(" to ".join(map(figure, ends)))]
        cycle = period(times[part], values[part]) if spanned else period(times, values)
        if cycle is not None:
            facts.append(f"period {cycle:#.4g} s")
        elif len(times) > 1 and not math.isnan(rise := values[part][-1] - values[part][0]):
            rate = rise / np.ptp(times[part])
            facts.append(
                f"slope {figure(rate)} {_SLOPE_UNITS.get(unit.symbol, f'{unit.symbol}/s')}"
            )
        lines.append(f"{name}:  {',  '.join(facts)}")
    return lines


def _paint_graph(app: Sandbox, graph: Graph, card: Rect, name: str) -> None:
    ui, session, quantity = app.ui, app.session, graph.quantity
    ui.card(card, name)
    title = ui.shortened(f"{quantity.name} ({quantity.unit.symbol})", card.width - 96)
    ui.text(title, TEXT, topleft=(card.x + 12, card.y + 10))
    export, close = (
        partial(documents.export_graph, app, graph),
        partial(session.remove_graph, graph),
    )
    ui.button("CSV", Rect(card.right - 76, card.y + 6, 40, 20), export, name=f"{name} CSV")
    ui.button("×", Rect(card.right - 32, card.y + 6, 24, 20), close, name=f"{name} close")
    plot = Rect(card.x + _LEFT, card.y + _TOP, card.width - _LEFT - _RIGHT, _PLOT_HEIGHT)
    times, curves = graph.curves()
    begin = times[0] if len(times) else session.world.time
    time_ticks = _ticks(begin, max(times.max(initial=begin), begin + 1), plot.width / 70)
    value_ticks = _ticks(*_range(np.concatenate(list(curves.values()))), plot.height / 32)

    def x_of(time: Floats | float) -> Floats:
        return np.asarray(np.interp(time, time_ticks[[0, -1]], (plot.left, plot.right)))

    def y_of(value: Floats) -> Floats:
        return np.interp(value, value_ticks[[0, -1]], (plot.bottom, plot.top))

    def time_at(x: float) -> float:
        return float(np.interp(x, (plot.left, plot.right), time_ticks[[0, -1]]))

    def press() -> None:
        graph.span = (time_at(ui.pointer[0]),) * 2

    def slide(_share: float) -> None:
        graph.span = graph.span and (graph.span[0], time_at(ui.pointer[0]))

    ui.controls[f"{name} plot"] = Control(plot, press, slide)
    _paint_axes(
        ui,
        plot,
        dict(zip(time_ticks, x_of(time_ticks), strict=True)),
        dict(zip(value_ticks, y_of(value_ticks), strict=True)),
    )
    if graph.span and graph.span[0] == graph.span[1] and not ui.holding:
        graph.span = None
    cursor = time_at(ui.pointer[0]) if plot.collidepoint(ui.pointer) else session.world.time
    left, right = sorted(round(float(x_of(time))) for time in graph.span or (cursor, cursor))
    ui.fill(Rect(left, plot.top, right - left, plot.height), palette.faded(TEXT, 24))
    for x in left, right:
        ui.fill(Rect(x, plot.top, 1, plot.height), MUTED)
    colors = [*_COLORS[: len(graph.names)], TEXT]
    for values, color in zip(curves.values(), colors, strict=False):
        ui.curve(np.column_stack([x_of(times), y_of(values)]), 1.8, color)
    for index, (line, color) in enumerate(
        zip(readings(graph, cursor), [MUTED, *colors], strict=False)
    ):
        corner = card.x + 12, plot.bottom + _UNDER + _LINE * index
        ui.text(ui.shortened(line, card.width - 20), color, topleft=corner)


def _paint_axes(ui: Ui, plot: Rect, xs: dict[float, float], ys: dict[float, float]) -> None:
    for time, x in xs.items():
        ui.fill(Rect(round(x), plot.top, 1, plot.height), CONTROL)
        ui.text(f"{figure(time, 6)} s", MUTED, size=10, midtop=(round(x), plot.bottom + 4))
    for value, y in ys.items():
        ui.fill(Rect(plot.left, round(y), plot.width, 1), CONTROL if value else MUTED)
        ui.text(figure(value), MUTED, size=10, midright=(plot.left - 5, round(y)))


def _range(values: Floats) -> tuple[float, float]:
    """The values to show, widened so that rounding in a steady one does not look like motion."""
    known = values[~np.isnan(values)]
    if not len(known):
        return 0.0, 1.0
    low, high = float(known.min()), float(known.max())
    spare = max(max(0.02 * max(abs(low), abs(high)), 1e-3) - (high - low), 0) / 2
    return low - spare, high + spare


def _ticks(low: float, high: float, count: float) -> Floats:
    """About `count` round steps that cover a range."""
    step = round_up((high - low) / (1.4 * max(count, 1)))
    first, last = math.floor(low / step + 1e-3), math.ceil(high / step - 1e-3)
    return np.linspace(first * step, last * step, last - first + 1)
