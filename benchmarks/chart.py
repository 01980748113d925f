"""A bar chart of how fast each engine is in each scene."""

from __future__ import annotations

import io
from collections.abc import Mapping
from pathlib import Path

from . import engines

COLORS = {"carom": "#1f6fd0", "pymunk": "#c3c8cf", "pyb2d3": "#7d8590"}
FORMATS = (".png", ".svg", ".pdf")


def save(path: Path, times: Mapping[str, Mapping[str, float]]) -> None:
    """Draw seconds per step, by scene and engine, as speeds over the fastest peer's."""
    from matplotlib.figure import Figure  # only this option needs it

    names = list(next(iter(times.values())))
    height = 0.8 / len(names)
    figure = Figure(figsize=(7, 1.1 + 0.22 * len(times) * len(names)), layout="constrained")
    axes = figure.subplots()
    for index, name in enumerate(names):
        speeds = [engines.fastest_peer(scene) / scene[name] for scene in times.values()]
        places = [row - 0.4 + (index + 0.5) * height for row in range(len(times))]
        bars = axes.barh(places, speeds, 0.9 * height, color=COLORS[name], label=name)
        weight = "normal" if name in engines.PEERS else "bold"
        axes.bar_label(bars, fmt="{:.2f}×", padding=3, fontsize=8, fontweight=weight)
    axes.set_yticks(range(len(times)), list(times))
    axes.invert_yaxis()
    axes.margins(x=0.1, y=0.02)
    axes.tick_params(left=False)
    axes.set_xlabel("Times as fast as the fastest peer, on one thread (higher is better)")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=len(names), frameon=False)

    image = io.BytesIO()
    figure.savefig(image, format=path.suffix[1:].lower(), dpi=150)
    draft = path.with_name(f"{path.name}.part")
    draft.write_bytes(image.getvalue())
    draft.replace(path)
