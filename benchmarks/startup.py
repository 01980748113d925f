"""How long a user waits: for the first step, and when a game first uses a feature.

Run it with Carom installed from a wheel. Each run is a new process, with an empty kernel cache.
"""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence

from carom.native.prebuilt import MANIFEST

from . import report

RUNS = 9
FIRST_STEP = {
    "carom": """
import carom
world = carom.World()
world.add_body(carom.Circle(1))
world.step()""",
    "pymunk": """
import pymunk
space, body = pymunk.Space(), pymunk.Body(1, 1)
space.add(body, pymunk.Circle(body, 1))
space.step(1 / 60)""",
    "pyb2d3": """
import pyb2d3 as b2
world = b2.World()
world.create_dynamic_body().create_shape(b2.shape_def(), b2.circle(radius=1))
world.step(1 / 60, 4)""",
}
GAME = """
import carom
from carom import Box, Circle, Polygon, World
world = World()
world.add_walls((-9, -9), (9, 9))
a, b = (world.add_body(Box(1, 1), position=(x, 0)) for x in (-2, 2))
world.step()"""
FEATURES = {
    "A joint": "world.add(carom.Hinge(a, b, (0, 0)))",
    "A gear": "world.add(carom.Gear(a, b, 2))",
    "A field": "world.add(carom.Wind((1, 0)))",
    "A pool": "world.add(carom.Pool(Box(8, 2)))",
    "An emitter": "world.add(carom.Emitter((0, 3), 100, 1, 4))",
    "A character": "world.add(carom.Character((0, 3), (0.5, 1)))",
    "A fluid": "world.add(carom.Fluid(Box(1, 1), 0.2))",
    "A soft body": "world.add(carom.SoftBody(Box(1, 1), (0, 3), 0.25))",
    "A concave polygon": "world.add_body(Polygon([(0, 0), (1, 0), (0.3, 0.3), (0, 1)]))",
    "The energy": "world.energy",
    "Many bodies": "world.add_bodies(Circle(0.2), [(0, 2), (0, 3)])",
    "Queries": "world.raycast((0, 0), (5, 0)), world.shapecast(Box(1, 1), (0, 0), (5, 0))",
    "An explosion": "world.explode((0, 0), 5, 1)",
    "A snapshot": "world.restore(world.snapshot())",
}
_PROGRAM = """
import time
{before}
start = time.perf_counter()
{timed}
seconds = time.perf_counter() - start
import psutil
print(seconds, psutil.Process().memory_info().rss)
"""


def _run(timed: str, before: str = "") -> list[float]:
    """The seconds that some code takes in a new interpreter, and the bytes in use after it."""
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-c", _PROGRAM.format(before=before, timed=timed)]
        output = subprocess.check_output(command, env=os.environ | {"CAROM_CACHE_DIR": cache})
    return [float(word) for word in output.split()]


def run(engine_names: Sequence[str]) -> None:
    if not MANIFEST:
        raise SystemExit("startup measures a compiled install: pip install '.[bench]', without -e")
    turns = [{name: _run(FIRST_STEP[name]) for name in engine_names} for _ in range(RUNS)]
    times, sizes = (
        {name: statistics.median(turn[name][column] for turn in turns) for name in engine_names}
        for column in (0, 1)
    )
    header = report.each_peer_header(engine_names)
    memory = [*map(report.memory, sizes.values()), *[""] * (len(header) - len(sizes))]
    rows = [["Time", *report.against_each_peer(times)], ["Memory", *memory]]
    numpy = statistics.median(_run("import numpy")[0] for _ in range(RUNS))
    print(f"Importing NumPy alone takes {report.duration(numpy)}.\n")
    print(report.table(["From `import` to the end of the first step", *header], rows), end="\n\n")
    rows = []
    for feature, code in FEATURES.items():
        seconds = statistics.median(_run(f"{code}\nworld.step()", GAME)[0] for _ in range(3))
        rows.append([feature, report.duration(seconds)])
    print(report.table(["First use in mid-game, with a step", "Time"], rows))
    print(
        f"\nMedians of {RUNS} new processes, or of 3 for a first use. Memory is the whole"
        f" process's, resident.\n\n{report.machine(engine_names)}"
    )
