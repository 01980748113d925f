"""A world's past, in bounded memory."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from carom import Snapshot, World

_INTERVAL = 0.05  # world seconds between snapshots
_BYTES_PER_SECOND = 64 * 2**20  # a large world is copied less often, so as not to slow it
_BUDGET = 128 * 2**20
_MAX_SNAPSHOTS = 1200


class Timeline:
    """Snapshots from the start to the present.

    When they outgrow `budget` bytes they are thinned out, the oldest most, so the whole run
    stays within reach. Only the first and the last are kept whatever their size.
    """

    def __init__(self, world: World, budget: int = _BUDGET) -> None:
        self._world, self._budget = world, budget
        self._snapshots = [world.snapshot()]
        self.times = [world.time]
        self._visited = (world.time, world.revision)

    @property
    def nbytes(self) -> int:
        """The memory that the snapshots take."""
        return sum(snapshot.nbytes for snapshot in self._snapshots)

    @property
    def start(self) -> Snapshot:
        """The first snapshot. Another of the same time may be put in its place."""
        return self._snapshots[0]

    @start.setter
    def start(self, snapshot: Snapshot) -> None:
        self._snapshots[0] = snapshot

    @property
    def end(self) -> float:
        """The latest time that can be reached."""
        return max(self.times[-1], self._world.time)

    def note(self) -> None:
        """Call after the world has moved on. A future that was rewound is forgotten."""
        now = self._world.time
        interval = max(_INTERVAL, self._snapshots[-1].nbytes / _BYTES_PER_SECOND)
        if now != self._visited[0] and not 0 <= now - self.times[-1] < interval - 1e-9:
            self.keep_present()

    def seek(self, time: float) -> None:
        """Go to the snapshot nearest to a time."""
        self._keep_if_changed()
        distances = np.abs(np.subtract(self.times, time))
        self._visit(len(distances) - 1 - int(distances[::-1].argmin()))

    def step_back(self) -> None:
        """Go to the last snapshot before the present."""
        self._keep_if_changed()
        self._visit(max(int(np.searchsorted(self.times, self._world.time)) - 1, 0))

    def reset(self) -> None:
        """Go back to the start, and forget the rest."""
        del self._snapshots[1:], self.times[1:]
        self._visit(0)

    def restart(self, start: Snapshot, time: float) -> None:
        """Begin again from a snapshot of some time, leaving the world as it is."""
        self._snapshots, self.times = [start], [time]
        self.accept()

    @contextmanager
    def excursion(self) -> Iterator[None]:
        """Let the world be changed for a while, then put it back as though it had not been."""
        world = self._world
        present, unchanged = world.snapshot(), self._visited == (world.time, world.revision)
        try:
            yield
        finally:
            world.restore(present)
            if unchanged:
                self.accept()

    def replay(self, look: Callable[[], object]) -> None:
        """Call `look` at each snapshot, in order, and at the present if that is later."""
        with self.excursion():
            for snapshot in self._snapshots:
                self._world.restore(snapshot)
                look()
        if self._world.time > self.times[-1]:
            look()

    def accept(self) -> None:
        """Take the world as it is for the snapshot last visited, so that the future is kept."""
        self._visited = (self._world.time, self._world.revision)

    def _visit(self, index: int) -> None:
        self._world.restore(self._snapshots[index])
        self.accept()

    def _keep_if_changed(self) -> None:
        if (self._world.time, self._world.revision) != self._visited:
            self.keep_present()

    def keep_present(self) -> None:
        """Take a snapshot now, and forget any future."""
        earlier = max(int(np.searchsorted(self.times, self._world.time)), 1)
        self._snapshots[earlier:] = [self._world.snapshot()]
        self.times[earlier:] = [self._world.time]
        self.accept()
        while len(self.times) > 2 and (
            len(self.times) > _MAX_SNAPSHOTS or self.nbytes > self._budget
        ):
            # Drop the one that leaves the smallest gap for its age.
            times = np.array(self.times)
            index = 1 + int(np.argmin((times[2:] - times[:-2]) / (times[-1] - times[1:-1] + 1)))
            del self._snapshots[index], self.times[index]
