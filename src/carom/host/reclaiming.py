"""Frees dropped worlds before they pile up.

A world, its handles and its callbacks refer to each other, so only the cycle collector can tell
that all of them were dropped. It goes by the number of objects, and a large world is few objects.
So the size of the tables starts it instead.
"""

import gc
import weakref
from typing import Any

from carom.native.memory import Memory

ALLOWANCE = 32 * 2**20
"""Bytes of tables that are not worth a collection."""
GROWTH = 1.25
"""Waiting for growth by a factor keeps the collections few when the worlds are all in use."""
CENSUS_SHARE = 8
"""Tables are added up once in every (worlds / this) new worlds, for a constant cost a world."""


class Reclaimer:
    def __init__(self) -> None:
        self._memories: set[weakref.ref[Memory[Any]]] = set()
        self._in_use = 0  # bytes, after the last collection
        self._uncounted = 0

    def _total(self) -> int:
        memories = [reference() for reference in self._memories.copy()]  # other threads may add
        return sum(memory.nbytes for memory in memories if memory)

    def track(self, memory: Memory[Any]) -> None:
        """Note a new world's tables, and collect if those of the others have grown enough."""
        self._memories.add(weakref.ref(memory, self._memories.discard))
        self._uncounted += 1
        if self._uncounted * CENSUS_SHARE < len(self._memories):
            return
        self._uncounted, total = 0, self._total()
        self._in_use = min(self._in_use, total)
        limit = self._in_use * GROWTH + ALLOWANCE
        if total > limit:
            gc.collect(1)  # far quicker than a full collection, and enough for short-lived worlds
            if self._total() > limit:
                gc.collect()
                self._in_use = self._total()


RECLAIMER = Reclaimer()
