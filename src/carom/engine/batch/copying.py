"""Copying worlds word by word, and lending them scratch tables.

A small world's scratch tables are larger than all the rest of it. So each thread has one set, which
stays in its cache, and lends it to the copy that it is working on.
"""

from carom.engine.batch.records import COPY_WORDS, Batch, Layout, Workspace
from carom.native.kernel import inline, kernel
from carom.native.memory import CAPACITY, COUNT, HEAP, ROWS
from carom.native.prefetch import prefetch_row
from carom.native.record import I32
from carom.native.table import ALIGNMENT, Table

LINE_WORDS = ALIGNMENT // 8
SMALL_TABLE = 4096
"""In bytes. A step reads most of a table below this size, and little of a larger one."""


@inline
def copies_in(batch: Batch, masked: bool) -> Table[I32]:
    return batch.chosen if masked else batch.everyone


@kernel
def _copy_words(layout: Layout, target: int, source: int) -> None:
    """Make one `Copy` the same as another. Its tables must have room."""
    words = layout.words
    for word in layout.plain:
        words[target + word] = words[source + word]
    for table in layout.tables:
        ours, theirs = target + table.header, source + table.header
        words[ours + COUNT] = count = words[theirs + COUNT]
        to, start = words[ours + ROWS] >> 3, words[theirs + ROWS] >> 3
        if to != start:  # or else they share their rows
            for word in range((count * table.row_size + 7) >> 3):
                words[to + word] = words[start + word]


@kernel
def copy_worlds(batch: Batch, masked: bool, target: int, source: int, stride: int) -> None:
    """Copy between two arrays of `Copy`. With a `stride` of zero, one source serves for all."""
    for index in copies_in(batch, masked):
        _copy_words(batch.plan, target + index * COPY_WORDS, source + index * stride)


@kernel
def reset_worlds(batch: Batch, masked: bool, template: int) -> None:
    copy_worlds(batch, masked, batch.at, template, 0)
    for index in copies_in(batch, masked):
        batch.copies[index].world.seed = batch.seeds[index]


@kernel
def swap_scratch(batch: Batch, workspace: Workspace, index: int) -> None:
    """Exchange a copy's scratch tables with a thread's. They are emptied, as by a restore."""
    words, start = batch.plan.words, batch.at + index * COPY_WORDS
    for header in batch.plan.scratch:
        ours, theirs = start + header, workspace.at + header
        words[ours + COUNT] = words[theirs + COUNT] = 0
        if words[ours + ROWS] != words[theirs + ROWS]:  # or else neither has ever had a row
            for word in (ROWS, CAPACITY, HEAP):
                words[ours + word], words[theirs + word] = words[theirs + word], words[ours + word]


@kernel
def prefetch_copies(batch: Batch, soon: int, later: int) -> None:
    """Start to fetch the small tables of one copy, and the record of the one after."""
    words, start = batch.plan.words, batch.at + soon * COPY_WORDS
    for table in batch.plan.hot_tables:
        size = words[start + table.header + COUNT] * table.row_size
        if size < SMALL_TABLE:
            rows = words[start + table.header + ROWS] >> 3
            for word in range(0, (size + 7) >> 3, LINE_WORDS):
                prefetch_row(words, rows + word)
    for word in batch.plan.hot_lines:
        prefetch_row(words, batch.at + later * COPY_WORDS + word)
