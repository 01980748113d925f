"""Seeded random rooms, checked against what must hold in any; prints the share that fail."""

from __future__ import annotations

import sys
from collections import Counter

from .. import report
from .generate import Room
from .invariants import BOUNDS, faults


def run(first: int, count: int) -> None:
    kinds = ("no edits", "edits")
    tallies: dict[str, Counter[str]] = {kind: Counter() for kind in kinds}
    for seed in range(first, first + count):
        room, found = Room(seed), faults(seed)
        tallies[kinds[bool(room.edit_rate)]].update(["rooms", *found, *["any"] * bool(found)])
        if found:
            figures = ", ".join(f"{name} {value:.3g}" for name, value in found.items())
            print(f"seed {seed}: {figures} ({room})", file=sys.stderr)
    meanings = {name: meaning for name, (_, meaning) in BOUNDS.items()} | {"any": "Any of these"}
    rows = [
        [text, *(f"{tally[name] / max(tally['rooms'], 1):.1%}" for tally in tallies.values())]
        for name, text in meanings.items()
    ]
    header = [f"{tally['rooms']:,} rooms with {kind}" for kind, tally in tallies.items()]
    print(report.table(["Fault", *header], rows))
