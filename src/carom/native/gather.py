"""Move between rows of a table and lanes."""

from typing import TYPE_CHECKING, Any

import numpy as np

from carom.native.formula import VecW
from carom.native.lanes import Lanes
from carom.native.machine import WIDTH
from carom.native.record import Storage
from carom.native.table import Table


class Indices:
    """A record field with one row number for each lane."""

    @staticmethod
    def storage() -> Storage:
        return Storage(np.dtype(("i4", (WIDTH,))), Indices, 4 * WIDTH)

    if TYPE_CHECKING:

        def __getitem__(self, lane: int) -> int: ...
        def __setitem__(self, lane: int, row: int) -> None: ...


def gather(table: Table[Any], indices: Indices) -> Any:
    """The rows at `indices`, as one record whose float32 fields read as lanes."""


def gather_four(table: Table[Any], indices: Indices) -> Any:
    """As `gather`, but only the first four lanes are read, and scattered. The rest repeat them."""


def scatter(rows: Any, pair: VecW, third: Lanes, fourth: Lanes) -> None:
    """Overwrite the first four float32 values of gathered rows."""


def read_rows(table: Table[Any], start: int) -> Lanes:  # type: ignore[empty-body]
    """The float32 values of the rows from `start` on, as they lie: one lane's worth."""


def write_rows(table: Table[Any], start: int, values: Lanes) -> None:
    """The reverse of `read_rows`."""


def lane_of(values: Lanes, lane: int) -> float:  # type: ignore[empty-body]
    """The value in one lane."""


def positive_mask(values: Lanes) -> int:  # type: ignore[empty-body]
    """A bit for each lane that is above zero."""


def with_lane(values: Lanes, lane: int, value: float) -> Lanes:  # type: ignore[empty-body]
    """The same values, but for one lane."""
