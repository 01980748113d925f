"""A bar chart of how fast each engine is in each scene."""

from __future__ import annotations

import io
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from . import engines

if TYPE_CHECKING:
    from matplotlib.figure import Figure

COLORS = {"carom": "#1f6fd0", "pymunk": "#c3c8cf", "pyb2d3": "#7d8590"}
FORMATS = (".png", ".svg", ".pdf")


def save(path: Path, times: Mapping[str, Mapping[str, float]]) -> None:
    """Draw seconds per step, by scene and engine, as speeds over the scene's fastest peer's."""
    from matplotlib.figure import Figure  # only this option needs it

    rows = [(title, name) for title, scene in times.items() for name in (*scene, None)]
    names = [name for name in engines.NAMES if any(name in scene for scene in times.values())]
    figure = Figure(figsize=(7, 1.1 + 0.14 * len(rows)), layout="constrained")
    axes = figure.subplots()
    for name in names:
        timed = {title: scene for title, scene in times.items() if name in scene}
        speeds = [engines.fastest_peer(scene) / scene[name] for scene in timed.values()]
        places = [rows.index((title, name)) for title in timed]
        bars = axes.barh(places, speeds, 0.9, color=COLORS[name], label=name)
        weight = "normal" if name in engines.PEERS else "bold"
        axes.bar_label(bars, fmt="{:.2f}×", padding=3, fontsize=8, fontweight=weight)
    middles = [rows.index((title, None)) - (len(scene) + 1) / 2 for title, scene in times.items()]
    axes.set_yticks(middles, list(times))
    axes.invert_yaxis()
    axes.margins(x=0.1, y=0.02)
    axes.tick_params(left=False)
    axes.set_xlabel("Times as fast as the fastest peer, on one thread (higher is better)")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=len(names), frameon=False)
    write(figure, path)


def write(figure: Figure, path: Path) -> None:
    """Replace the file only once the picture is whole."""
    image = io.BytesIO()
    figure.savefig(image, format=path.suffix[1:].lower(), dpi=150)
    draft = path.with_name(f"{path.name}.part")
    draft.write_bytes(image.getvalue())
    draft.replace(path)
