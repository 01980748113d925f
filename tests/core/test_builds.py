"""The engine as compiled with other settings. Each is a process, and a compile, of its own."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import invariants
import medley
import pytest

from carom.native.machine import WIDTH

CHECKED = {"CAROM_LANES": "4", "NUMBA_BOUNDSCHECK": "1"}


def run(script, settings, *arguments):
    command = [sys.executable, Path(__file__).with_name(script), *arguments]
    done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-20_000:]
    return done.stdout


@pytest.fixture(scope="module")
def fingerprint():
    return medley.fingerprint(medley.build())


@pytest.mark.parametrize("width", sorted({4, 8, 16} - {WIDTH}))
def test_lane_width_changes_no_bit(fingerprint, width):
    settings = CHECKED | {"CAROM_LANES": str(width)}
    assert run("medley.py", settings).split() == [str(width), fingerprint]


def test_world_with_every_feature_repeats_itself_when_pickled_or_restored():
    world = medley.build()
    medley.fingerprint(world, 30)
    state, twin = world.snapshot(), pickle.loads(pickle.dumps(world))
    future = medley.fingerprint(world, 30)
    invariants.check(world)
    assert world._core.memory.count("broad.sorted_grid.edges"), (
        "the other builds would never try the sorted grid"
    )
    world.restore(state)
    assert medley.fingerprint(world, 30) == medley.fingerprint(twin, 30) == future


def test_random_calls_reach_no_bad_index_and_break_no_invariant(tmp_path):
    assert "calls" in run("machine.py", CHECKED, "--journal", tmp_path / "calls.py")
