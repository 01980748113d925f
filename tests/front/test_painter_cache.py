"""The painters' cache, tried on a tiny painter in a folder that is never written to."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from carom.view.raster import paint_lines

PAINTER = """
from __future__ import annotations
from carom.view.compiling import helper, kernel

@helper
def ink():
    return {}

@kernel
def fill(pixels: Ints) -> None:
    pixels[0] = ink()
"""
SCRIPT = (
    "import sys; sys.path.insert(0, 'install'); import numpy, painter;"
    "pixels = numpy.zeros(1, numpy.int64); painter.fill(pixels); print(pixels[0])"
)


@pytest.fixture
def paint(headless_environment):
    """Start some processes together. Returns what each painted, and whether it had to compile."""
    Path("install").mkdir()
    Path("install/painter.py").write_text(PAINTER.format(1))

    def paint(count=1, cache="cache"):
        environment = headless_environment | {"CAROM_CACHE_DIR": cache, "TMPDIR": str(Path.cwd())}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        command = [sys.executable, "-B", "-c", SCRIPT]
        children = [subprocess.Popen(command, env=environment, **pipes) for _ in range(count)]
        results = [child.communicate(timeout=300) for child in children]
        assert [path.name for path in Path("install").iterdir()] == ["painter.py"]
        return [(int(out), "compiling" in errors) for out, errors in results]

    return paint


def test_the_cache_survives_a_race_and_damage_and_is_never_stale(paint):
    assert [ink for ink, _ in paint(2)] == [1, 1]
    assert paint() == [(1, False)]
    for file in Path("cache").iterdir():
        damaged = bytearray(file.read_bytes())
        damaged[len(damaged) // 2] ^= 1
        file.write_bytes(damaged)
    assert paint() == [(1, True)]
    Path("install/painter.py").write_text(PAINTER.format(2))
    assert paint() == [(2, True)]


def test_an_unwritable_cache_folder_is_survived(paint):
    Path("file").touch()
    assert paint(cache="file/cache") == [(1, True)]


def test_a_painter_refuses_the_wrong_kind_of_array():
    pixels, frame = np.zeros((4, 8), np.uint32), np.array([0, 0, 4, 4, 0])
    with pytest.raises(TypeError, match="paint_lines"):
        paint_lines(pixels[:, ::2], frame, np.zeros((1, 5)), np.array([1]))
