"""How long a user waits, with the kernel cache empty and full. Each run is a new process."""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from . import report

WARM_RUNS = 5
FIRST_STEP = """
import time
start = time.perf_counter()
import carom
world = carom.World.screen(800, 600)
world.add_body(carom.Circle(20), position=(400, 100))
world.step()
print(time.perf_counter() - start)
"""


def _python(cache: Path, *arguments: str) -> tuple[float, str]:
    """The wall time and the output of a new interpreter."""
    start = time.perf_counter()
    result = subprocess.run(
        [sys.executable, *arguments],
        env={**os.environ, "CAROM_CACHE_DIR": str(cache)},
        capture_output=True,
        text=True,
        check=False,
    )
    if result.returncode:
        raise SystemExit(f"python {' '.join(arguments)} failed:\n{result.stderr}")
    return time.perf_counter() - start, result.stdout


def run() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        record = "-m", "carom", "record", "balls", str(folder / "x.png")
        first_frame, _ = _python(folder / "record", *record)
        everything, _ = _python(folder / "compile", "-m", "carom", "compile")
        warm = [float(_python(folder / "compile", "-c", FIRST_STEP)[1]) for _ in range(WARM_RUNS)]
    rows = [
        ["First frame: `carom record balls x.png`", "empty", report.duration(first_frame)],
        ["`carom compile`", "empty", report.duration(everything)],
        [
            f"`import carom` to the end of the first step, median of {WARM_RUNS}",
            "full",
            report.duration(statistics.median(warm)),
        ],
    ]
    print(report.table(["Wait", "Cache", "Time"], rows))
    print(f"\n{report.machine(['carom'])}")
