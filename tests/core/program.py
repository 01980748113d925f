"""Runs calls on a world, and checks it after each.

Every call is a line of source, so a failure comes with a program that repeats it.
"""

from collections import Counter

import invariants

import carom
from carom import RemovedError, RunawayError

PRELUDE = f"""import copy, pickle, tempfile
from carom import {", ".join(sorted({*carom.__all__} - {"record", "show"}))}
from invariants import meddle, motion
folder = tempfile.TemporaryDirectory()"""


class Program:
    """Runs lines against one world, and holds it to its promises."""

    def __init__(self, journal=None):
        self.names = {}
        exec(PRELUDE, self.names)
        self.lines, self.journal = [], journal
        self.touches, self.saved_touches = Counter(), {}
        self.accepted = 0

    @property
    def world(self):
        return self.names.get("world")

    def run(self, line):
        self.lines.append(line)
        if self.journal:
            self.journal(line)
        world = self.world
        stepping = line.startswith(("world.step", "world.advance"))
        before, events = (invariants.everything(world), world.events) if world else (None, None)
        try:
            exec(line, self.names)
            self.accepted += 1
        except RunawayError:
            assert stepping or line == "twin.step()"
        except (ValueError, RemovedError):
            assert not line.startswith("twin =")
            assert not world or invariants.everything(world) == before, "refused, yet it changed"
        if world:
            invariants.check(world)
            self._count_touches(line, stepping and world.events is not events)

    def _count_touches(self, line, stepped):
        """The begins so far, less the ends, must be what touches now."""
        world = self.world
        if line.endswith("world.snapshot()"):
            self.saved_touches[line.split()[0]] = self.touches.copy()
        elif line.startswith("world.restore"):
            self.touches = self.saved_touches[line[len("world.restore(") : -1]].copy()
        elif stepped:
            self.touches.update(frozenset(touch[:2]) for touch in world.events.began)
            self.touches.subtract(frozenset(touch[:2]) for touch in world.events.ended)
            if not world._core.events.pending:
                assert self.touches == invariants.Tables(world).touches(), "a begin or end is lost"
            self.touches = Counter({pair: n for pair, n in self.touches.items() if n})
