"""One curve per engine, against the exact answer."""

from __future__ import annotations

import io

from ..engines import NAMES, Array
from .case import Plot


def draw(plot: Plot, curves: dict[str, tuple[Array, Array]]) -> bytes:
    """The plot as a PNG."""
    from matplotlib.figure import Figure  # only this command needs it

    figure = Figure(figsize=(7, 3.2), layout="constrained")
    axes = figure.subplots()
    for name, (x, y) in curves.items():
        axes.plot(x, y, color=f"C{NAMES.index(name)}", linewidth=2, label=name)
    if isinstance(plot.exact, dict):
        axes.plot(list(plot.exact), list(plot.exact.values()), "ko", label="experiment")
    else:
        axes.axhline(plot.exact, color="black", linewidth=1, linestyle=":", label="exact")
    axes.set(xlabel=plot.x_label, ylabel=plot.y_label)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=120, metadata={"Software": None})
    return image.getvalue()
