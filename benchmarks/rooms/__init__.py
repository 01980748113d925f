"""Seeded random rooms, checked against what must hold in any; prints the share that fail."""

from __future__ import annotations

import sys
from collections import Counter

from .. import report
from .generate import Room
from .invariants import BOUNDS, faults


def run(first: int, count: int) -> None:
    failed: Counter[str] = Counter()
    for seed in range(first, first + count):
        if found := faults(seed):
            failed.update([*found, "any"])
            figures = ", ".join(f"{name} {value:.3g}" for name, value in found.items())
            print(f"seed {seed}: {figures} ({Room(seed)})", file=sys.stderr)
    meanings = {name: meaning for name, (_, meaning) in BOUNDS.items()} | {"any": "Any of these"}
    rows = [
        [text, str(failed[name]), f"{failed[name] / count:.1%}"] for name, text in meanings.items()
    ]
    print(report.table(["Fault", f"Rooms, of {count:,}", "Share"], rows))
