"""Hints that ask for memory before it is needed. They change nothing but the time taken."""

from typing import Any

from carom.native.record import Record
from carom.native.table import Table


def prefetch(row: Record, lines: int) -> None:
    """Start to bring the first cache lines of a row in from memory."""


def prefetch_row(table: Table[Any], index: int) -> None:
    """As `prefetch`, for a table of numbers."""
