"""The bodies of one `add_bodies`, before anything has asked for their handles.

Making handles is half the time of adding bodies, and a program that works in arrays wants none.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from carom.api.body import Body
from carom.host.body_def import BodyDetails, Copies
from carom.host.core import Core

_MASS = BodyDetails._fields.index("mass")


class LazyBodies:
    def __init__(self, core: Core, slots: NDArray[np.intp], copies: Copies) -> None:
        self.slots, self.bodies = slots, list[Body]()
        self._core, self._details, self._masses = core, copies.details, copies.masses

    def make_handles(self) -> list[Body]:
        """For the core alone to call, and once."""
        all_details: Iterator[BodyDetails] = repeat(self._details)
        if self._masses is not None:
            head, tail = self._details[:_MASS], self._details[_MASS + 1 :]
            all_details = (
                tuple.__new__(BodyDetails, (*head, own, *tail)) for own in self._masses.tolist()
            )
        self.bodies = list(map(Body._make, repeat(self._core), self.slots.tolist(), all_details))
        return self.bodies

    def __iter__(self) -> Iterator[Body]:
        self._core.create_handles()
        return iter(self.bodies)
