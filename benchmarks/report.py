"""Markdown tables, and what a figure was measured on."""

from __future__ import annotations

import os
import platform
import re
import statistics
from collections.abc import Iterable, Mapping, Sequence
from importlib import metadata
from pathlib import Path

from carom.native.prebuilt import MANIFEST

SPEEDUP = "Times as fast"  # the heading of every ratio of times

Times = dict[str, dict[str, float]]  # seconds per step, by scene and engine


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)


def figure(value: float) -> str:
    """Three significant digits, or the whole number if it has more."""
    return f"{value:,.0f}" if 999.5 <= abs(value) < 1e9 else f"{value:.3g}"


def length(metres: float) -> str:
    return f"{figure(1000 * metres)} mm" if 1e-6 <= abs(metres) < 1 else f"{figure(metres)} m"


def memory(size: float) -> str:
    return f"{figure(size / 1e3)} kB" if size < 1e6 else f"{figure(size / 1e6)} MB"


def speedup(seconds: float | None, reference: float | None) -> str:
    """How many times as fast as the reference, if both were measured."""
    return figure(reference / seconds) if seconds and reference else "–"


def each_peer_header(engines: Sequence[str]) -> list[str]:
    """The headings for `against_each_peer`."""
    return [*engines, *(f"{SPEEDUP} as {name}" for name in engines if name != "carom")]


def against_each_peer(times: Mapping[str, float]) -> list[str]:
    """Each engine's time, then how many times as fast as each peer Carom is."""
    ratios = [speedup(times.get("carom"), times[name]) for name in times if name != "carom"]
    return [*map(duration, times.values()), *ratios]


def speedup_note(reference: str = "the fastest peer") -> str:
    return f"{SPEEDUP} as {reference}: higher is better."


def summary(ratios: Mapping[str, float], reference: str) -> str:
    """The geometric mean and the least of Carom's speeds, which are given by scene."""
    slowest = min(ratios, key=ratios.__getitem__)
    scenes = f"{len(ratios)} scene{'s' * (len(ratios) > 1)}"
    return (
        f"Geometric mean of {scenes}: {figure(statistics.geometric_mean(ratios.values()))} times"
        f" as fast as {reference}. Slowest: `{slowest}`, {figure(ratios[slowest])}."
    )


def duration(seconds: float) -> str:
    if seconds < 1e-6:
        return f"{figure(1e9 * seconds)} ns"
    if seconds < 1e-3:
        return f"{figure(1e6 * seconds)} µs"
    return f"{figure(1e3 * seconds)} ms" if seconds < 1 else f"{figure(seconds)} s"


def _processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = cpuinfo.exists() and re.search(r"model name\s*: (.+)", cpuinfo.read_text())
    return model[1] if model else platform.processor() or platform.machine()


def _version(package: str) -> str:
    try:
        return f"{package} {metadata.version(package)}"
    except metadata.PackageNotFoundError:
        return f"{package} (source tree)"


def machine(engines: Iterable[str]) -> str:
    versions = ", ".join(map(_version, [*engines, *([] if MANIFEST else ["numba"]), "numpy"]))
    return (
        f"{_processor()}, {os.cpu_count()} logical cores, {platform.system()} "
        f"{platform.machine()}; Python {platform.python_version()}, {versions}."
    )
