"""Which handle each row of the bodies belongs to."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from carom.host.core import Core


class HandleTable(list[Any]):
    """Bodies by row. The garbage collector cannot see into an array, so this is a list."""

    def take(self, slots: NDArray[np.integer[Any]]) -> NDArray[np.object_]:
        if 2 * len(slots) > len(self):
            return np.fromiter(self, object, len(self)).take(slots)
        return np.fromiter(map(self.__getitem__, slots.tolist()), object, len(slots))


class LazyHandleTable(Sequence[Any]):
    """A table some of whose bodies have no handle yet. Reading it makes them."""

    def __init__(self, core: Core, table: HandleTable) -> None:
        self._core, self._table = core, table

    def _filled(self) -> HandleTable:
        self._core.create_handles()
        return self._table

    def __len__(self) -> int:
        return len(self._table)

    def __getitem__(self, slot: Any) -> Any:
        return self._filled()[slot]

    def take(self, slots: NDArray[np.integer[Any]]) -> NDArray[np.object_]:
        return self._filled().take(slots)
