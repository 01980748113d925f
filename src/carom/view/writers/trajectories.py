"""The motion of bodies as tables: CSV for spreadsheets, NPZ for NumPy."""

from __future__ import annotations

import csv
import re
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np
from numpy.lib import format as npy

from carom import World
from carom.api.simulation import COLUMNS, Roster

_HEADER = ("time", "body", "name", "x", "y", "angle", "vx", "vy", "angular_velocity")
# What a spreadsheet would take for a formula, a number, a date or a truth value.
_NOT_TEXT = re.compile(r"\s*[=+\-@]|[\t\r]|[\s$.]*\d[\d\s.,:/%eE+-]*$|(?i:true|false)$")


@contextmanager
def writing_csv(path: Path) -> Iterator[Callable[[World], None]]:
    """One row for each body at each time."""
    roster = Roster()
    with path.open("w", newline="", encoding="utf-8", errors="backslashreplace") as file:
        table = csv.writer(file)
        table.writerow(_HEADER)

        def sample(world: World) -> None:
            states = roster.read(world).tolist()
            table.writerows(
                (world.time, number, _as_text(roster.names[number]), *state)
                for number, state in zip(roster.present, states, strict=True)
            )

        yield sample


@contextmanager
def writing_npz(path: Path) -> Iterator[Callable[[World], None]]:
    """Arrays by time and body, with NaN where a body did not exist.

    The number of bodies is known only at the end, so samples wait in a temporary file.
    """
    roster = Roster()
    times: list[float] = []
    # `path` is a draft that exists. In a folder that is not writable, Windows would retry for ever.
    with tempfile.TemporaryFile(dir=path.parent) as spool:

        def sample(world: World) -> None:
            states = roster.read(world)
            times.append(world.time)
            spool.write(len(states).to_bytes(8, "little"))
            spool.write(np.column_stack([states, roster.present]).tobytes())

        yield sample
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, array in (("time", np.array(times)), ("names", np.array(roster.names, str))):
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, array)
            for name, columns in COLUMNS.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    _copy_columns(spool, member, columns, len(times), len(roster.names))


def _copy_columns(
    spool: IO[bytes], member: IO[bytes], columns: int | slice, samples: int, bodies: int
) -> None:
    table = np.empty((bodies, 7))
    shape = (samples, *table[:, columns].shape)
    npy.write_array_header_1_0(
        member, {"descr": table.dtype.str, "fortran_order": False, "shape": shape}
    )
    spool.seek(0)
    for _ in range(samples):
        count = int.from_bytes(spool.read(8), "little")
        rows = np.frombuffer(spool.read(count * 7 * 8)).reshape(count, 7)
        table.fill(np.nan)
        table[rows[:, 6].astype(int)] = rows
        member.write(table[:, columns].tobytes())


def _as_text(name: str) -> str:
    return f"'{name}" if _NOT_TEXT.match(name) else name
