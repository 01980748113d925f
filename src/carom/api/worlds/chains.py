"""Terrain that differs by copy: the points of a body's one `Chain`."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from carom.api.body import Body
from carom.api.worlds.arguments import COORDINATE, load_values
from carom.api.worlds.members import selection_of
from carom.engine.batch.arrays import first_bad_segment, scatter_chains
from carom.engine.state.records import NONE
from carom.geometry.ranges import MAX_SIZE, MIN_SIZE
from carom.geometry.shapes import Chain
from carom.host.batch import BatchCore, Chosen

LARGE_ARGUMENT = 2**20
"""In bytes. The buffer is not kept at such a size for the sake of a first reset."""


class ChainRows:
    """Where the segments of a body's chain are in the tables.

    Attributes:
        rows: Those of the shapes, from the first segment to the last.
        count: How many points it has.
    """

    def __init__(self, body: Body) -> None:
        chain = body.shapes[0] if len(body.shapes) == 1 else None
        if not isinstance(chain, Chain) or body.kind == "dynamic":
            raise ValueError(f"body must be static or kinematic, and of one Chain, not {body!r}")
        memory, self.rows = body._core.memory, []
        shapes, row = memory.rows("shapes"), int(body._core.rows["first_shape"][body._slot])
        while row != NONE:
            self.rows.append(row)
            row = int(shapes["next"][row])
        # `add_body` lists them from the last, and `add_bodies` from the first.
        corner = shapes["convex"]["start"][self.rows[0]]
        ends = memory.rows("vertices")["point"][corner : corner + 2]
        misfits = [np.abs(ends - chain.pieces[piece].vertices).sum() for piece in (0, -1)]
        if misfits[1] < misfits[0]:
            self.rows.reverse()
        self.count = len(self.rows) + (not chain.loop)
        self._pieces = selection_of([(row, 0.0) for row in self.rows])

    def set_points(self, core: BatchCore, points: Any, chosen: Chosen) -> None:
        """Hold the lock."""
        shape = (core.count if chosen is None else len(chosen), self.count, 2)
        loaded = load_values(core, "points", points, chosen, shape, 2, COORDINATE)
        bad = first_bad_segment(core.handle, *shape[:2], len(self.rows), MIN_SIZE, MAX_SIZE)
        if bad >= 0:
            row, point = divmod(bad, self.count)
            length = math.dist(loaded[row, point], loaded[row, (point + 1) % self.count])
            raise ValueError(
                f"points must each be from {MIN_SIZE:g} to {MAX_SIZE:g} from the next, but point "
                f"{point} of copy {row if chosen is None else chosen[row]} is {length:g}"
            )
        core.unshare("world.vertices")
        masked = core.choose(chosen)
        scatter_chains(core.handle, core.workspace, self._pieces.handle, masked, self.count)
        if loaded.nbytes > LARGE_ARGUMENT:
            core.release_buffer()
