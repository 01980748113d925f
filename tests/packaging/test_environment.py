"""What Carom makes of the Python around it."""

import subprocess
import sys

import pytest

import carom

WITH_CLASSIC_PYGAME = "import pygame; del pygame.IS_CE; import carom.view"
WITHOUT_NUMBA = "import sys; sys.modules['llvmlite'] = None; import carom; carom.World()"


@pytest.mark.parametrize(
    ("program", "remedy"),
    [(WITH_CLASSIC_PYGAME, "pip install pygame-ce"), (WITHOUT_NUMBA, "pip install numba")],
    ids=["classic pygame", "no compiler"],
)
def test_wrong_or_missing_library_is_named_with_its_remedy(program, remedy):
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert remedy in done.stderr.splitlines()[-1]


@pytest.mark.parametrize("progress", [None, True])
def test_recording_needs_no_console(progress, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stderr", None)
    path = carom.record(carom.World(), tmp_path / "a.csv", seconds=0.1, progress=progress)
    assert path.read_text()
