"""Carom as users get it: installed by path into a clean environment, and frozen into a game."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from carom import scenes
from carom.native.machine import WIDTH

ROOT = Path(__file__).parents[2]
MEDLEY = ROOT / "tests" / "core" / "medley.py"

pytestmark = pytest.mark.skipif(
    not os.environ.get("CAROM_SLOW_TESTS"), reason="builds a wheel, and needs a package index"
)


def run(*command, folder=None, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(
        command, cwd=folder, env=environment | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, (done.stdout + done.stderr)[-20_000:]
    return done.stdout


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    run(sys.executable, "-m", "venv", folder)
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    run(python, "-m", "pip", "install", ROOT, "pyinstaller")
    return python


@pytest.fixture(scope="module")
def fingerprint():
    """That of the kernels which this process's Python compiles as it runs."""
    return subprocess.check_output([sys.executable, MEDLEY], text=True).split()[1]


def test_no_compiler_is_installed(python):
    installed = run(python, "-m", "pip", "list", "--format=freeze").lower()
    assert "carom" in installed
    assert [name for name in ("numba", "llvmlite", "ziglang") if name in installed] == []


@pytest.mark.parametrize("width", [4, 8, 16])
def test_every_library_gives_the_bits_of_the_jit(python, fingerprint, width):
    """A library that is too wide for the processor gives way to the widest that it can run."""
    expected = [str(min(width, WIDTH)), fingerprint]
    assert run(python, MEDLEY, CAROM_LANES=str(width)).split() == expected


def test_commands_work_and_leave_no_cache(python, tmp_path):
    settings = {"folder": tmp_path, "CAROM_CACHE_DIR": str(tmp_path / "cache")}
    assert "compiled" in run(python, "-m", "carom", "compile", **settings)
    run(python, "-m", "carom", "record", "liquid", "liquid.png", "--seconds", "0.1", **settings)
    assert [path.name for path in tmp_path.iterdir()] == ["liquid.png"]


def test_frozen_game_runs_with_no_console(python, tmp_path):
    run(python, "-m", "PyInstaller", Path(__file__).with_name("game.py"), folder=tmp_path)
    run(tmp_path / "dist" / "game" / "game", folder=tmp_path, SDL_VIDEODRIVER="dummy")
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["scenes"] == [scene.name for scene in scenes.gallery()]
    assert report["falls"] == pytest.approx([-5, -5])
    assert report["frames"] >= 3
    assert (tmp_path / "logo.gif").read_bytes().startswith(b"GIF")
