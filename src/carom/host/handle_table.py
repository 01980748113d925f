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
    """Owners, some of whom have no handle yet."""

    def __init__(self, core: Core, owners: HandleTable) -> None:
        self._core, self._owners = core, owners

    def _kept(self) -> HandleTable:
        self._core.create_handles()
        return self._owners

    def __len__(self) -> int:
        return len(self._owners)

    def __getitem__(self, slot: Any) -> Any:
        return self._kept()[slot]

    def take(self, slots: NDArray[np.integer[Any]]) -> NDArray[np.object_]:
        return self._kept().take(slots)
