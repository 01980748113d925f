"""The bodies of one `add_bodies`, before anything has asked for their handles.

Making handles is half the time of adding bodies, and a program that works in arrays wants none.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from carom.api.body import Body
from carom.host.body_def import Makeup
from carom.host.core import Core

_MASS = Makeup._fields.index("mass")


class LazyBodies:
    def __init__(
        self, core: Core, slots: NDArray[np.intp], makeup: Makeup, masses: NDArray[Any] | None
    ) -> None:
        self.slots, self.bodies = slots, list[Body]()
        self._core, self._makeup, self._masses = core, makeup, masses

    def make_handles(self) -> list[Body]:
        """For the core alone to call, and once."""
        makeups: Iterator[Makeup] = repeat(self._makeup)
        if self._masses is not None:
            head, tail = self._makeup[:_MASS], self._makeup[_MASS + 1 :]
            makeups = (tuple.__new__(Makeup, (*head, own, *tail)) for own in self._masses.tolist())
        self.bodies = list(map(Body._make, repeat(self._core), self.slots.tolist(), makeups))
        return self.bodies

    def __iter__(self) -> Iterator[Body]:
        self._core.create_handles()
        return iter(self.bodies)
