"""Cost and quality beside pyb2d3's as one parameter varies, where a cliff would show."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from . import chart, paired, quality, report
from .engines import Array
from .model import Body, Capsule, Hinge, Scene
from .rough_scenes import GROUND, any_shape, box, scatter

if TYPE_CHECKING:
    from matplotlib.axes import Axes

BUDGET = 3.0  # seconds of stepping, for one engine at one point
PILE = 150  # bodies, where their number is not what varies


def pile(count: int = PILE, restitution: float = 0.4) -> Scene:
    """The mixed pile of `game_junk`. Neighbouring counts differ only in their last bodies."""
    # The factor keeps the room's width the same from 28 to 37 bodies, and from 250 to 277.
    columns = math.ceil(math.sqrt(1.3 * count))
    return scatter(count, any_shape, 240, seed=0, columns=columns, restitution=restitution)


def loaded_pile(ratio: float) -> Scene:
    """A 2 m box of `ratio` times the mean body's mass falls on a pile that does not bounce."""
    scene = pile(restitution=0)
    loose = [body for body in scene.bodies if body.kind == "dynamic"]
    mean = float(np.mean([quality.mass_and_inertia(body)[0] for body in loose]))
    load = Body((box(2, 2, density=ratio * mean / 4),), (0, loose[-1].position[1] + 2))
    return replace(scene, bodies=(*scene.bodies, load))


def chain(links: int) -> Scene:
    """Hinged capsules of 25 cm, held at one end, fall from the horizontal."""
    link = Capsule((-0.125, 0), (0.125, 0), 0.05)
    bodies = [Body((link,), (i / 4 + 0.125, 0)) for i in range(links)]
    joints = [Hinge(i, i + 1, (i / 4, 0)) for i in range(links)]
    return Scene((GROUND, *bodies), tuple(joints), steps=400)


@dataclass(frozen=True)
class Sweep:
    label: str
    build: Callable[[Any], Scene]
    values: tuple[float, ...]
    axis: str = "log"


_NEAR_32, _NEAR_256 = (28, 30, 31, 32, 33, 34, 36), (250, 254, 255, 256, 257, 258, 270)
SWEEPS = {
    "bodies": Sweep(
        "Bodies in the pile",
        pile,
        (20, 24, *_NEAR_32, 50, 70, 100, 150, 200, *_NEAR_256, 300, 500, 1000),
    ),
    "restitution": Sweep(
        f"Restitution of {PILE} bodies",
        lambda value: pile(restitution=value),
        (0, 0.02, *(i / 10 for i in range(1, 11))),
        "linear",
    ),
    "mass": Sweep(
        "Mass ratio of a box on a pile", loaded_pile, (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)
    ),
    "chain": Sweep(
        "Links in a falling chain", chain, (16, 32, 64, 128, 200, *_NEAR_256, 400, 1000)
    ),
}

Points = list[tuple[Scene, paired.Results]]

# A row of the plot: its label, a factor from SI units, and what its solid and dashed lines show.
_STEP = "Step, ms\nmean; worst (dashed)", 1000, ("mean_step", "worst_step")
_OVERLAP = "Overlap, mm\nmean; deepest (dashed)", 1000, ("mean_overlap", "deepest")
_GAP = "Largest joint gap, mm", 1000, ("joint_gap",)
_ESCAPES = "Escapes", 1, ("escapes",)


def _draw(axes: Axes, x: Array, points: Points, row: tuple[str, int, tuple[str, ...]]) -> None:
    label, factor, measures = row
    for engine in paired.ENGINES:
        for measure, style in zip(measures, (".-", "--"), strict=False):
            y = [factor * getattr(results[engine], measure) for _, results in points]
            name = engine if style == ".-" else None
            axes.plot(x, y, style, color=chart.COLORS[engine], linewidth=1.2, label=name)
    axes.set_ylabel(label)
    if row is _STEP:
        axes.set_yscale("log")
    else:  # these can be zero
        axes.set_yscale("symlog", linthresh=1, linscale=0.5)
        axes.set_yticks([0, *10 ** np.arange(7)])
        axes.set_ylim(-0.1, max(1, 1.5 * axes.dataLim.ymax))


def _draw_ratio(axes: Axes, x: Array, points: Points) -> None:
    """A machine whose speed drifts moves both engines' times, and leaves this alone."""
    y = np.array([found["pyb2d3"].mean_step / found["carom"].mean_step for _, found in points])
    axes.plot(x, y, ".-", color=chart.COLORS["carom"], linewidth=1.2)
    axes.axhline(1, color=chart.COLORS["pyb2d3"], linewidth=1.2)
    axes.set(ylabel=f"{report.SPEEDUP} as pyb2d3", ylim=(0, 1.1 * max(1, y.max())))
    if any(short := [bool(paired.cut_short(*point)) for point in points]):
        axes.plot(x[short], y[short], "x", color="red", label="run cut short")
        axes.legend(frameon=False)


def _plot(path: Path, measured: Mapping[str, Points]) -> None:
    from matplotlib.figure import Figure  # only the plot needs it

    figure = Figure(figsize=(max(7, 3.3 * len(measured)), 9.5), layout="constrained")
    columns = figure.subplots(4, len(measured), sharex="col", squeeze=False).T
    for column, (name, points) in zip(columns, measured.items(), strict=True):
        sweep, x = SWEEPS[name], np.array(SWEEPS[name].values)
        column[0].set(title=sweep.label, xscale=sweep.axis)
        _draw_ratio(column[0], x, points)
        rows = _STEP, _OVERLAP, _GAP if points[0][0].joints else _ESCAPES
        for axes, row in zip(column[1:], rows, strict=True):
            _draw(axes, x, points, row)
        for axes in column:
            for axis in (axes.xaxis, axes.yaxis):
                axis.set_major_formatter("{x:g}")
                axis.set_minor_formatter("")
            axes.grid(alpha=0.25)
            axes.spines[["top", "right"]].set_visible(False)
        column[-1].set_xlabel(sweep.label)
    legend = columns[0][1].get_legend_handles_labels()
    figure.legend(*legend, loc="outside upper center", ncols=2, frameon=False)
    chart.write(figure, path)


def run(names: Sequence[str], steps: int | None, path: Path | None) -> None:
    measured: dict[str, Points] = {}
    for name in names:
        print(f"sweeping {name}", file=sys.stderr)
        sweep, rows, measured[name] = SWEEPS[name], [], []
        for value in sweep.values:
            scene = sweep.build(value)
            scene = replace(scene, steps=steps or scene.steps)
            results = paired.measure(scene, BUDGET)
            measured[name].append((scene, results))
            rows.append(paired.row(f"{value:,g}", scene, results))
        print(paired.table(sweep.label, rows), end="\n\n", flush=True)
    print(f"{report.speedup_note('pyb2d3')}\n{paired.METHOD}\n\n{report.machine(paired.ENGINES)}")
    if path:
        _plot(path, measured)
        print(f"wrote {path}", file=sys.stderr)
