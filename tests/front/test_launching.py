"""The command line, and `show` in each place that it can be called."""

import sys
import threading
from pathlib import Path

import pygame
import pytest
from PIL import Image

from carom import scenes
from carom.cli import main
from carom.sandbox import show, splash
from carom.sandbox.display import window
from carom.sandbox.widgets import ACCENT

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a display always exists")


def test_list_names_every_scene(python):
    result = python("-m", "carom", "list")
    names = [line.split()[0] for line in result.stdout.splitlines()]
    assert names == [scene.name for scene in scenes.gallery()]
    assert names[0] == "balls"


def test_record_needs_no_display_and_prints_no_banner(python):
    result = python(
        "-m", "carom", "record", "logo", "a.gif", "--seconds", "0.2", "--size", "200x120"
    )
    assert (result.returncode, result.stdout) == (0, "Wrote a.gif\n")
    with Image.open("a.gif") as film:
        assert (film.size, film.n_frames) == ((200, 120), 5)


@linux_only
def test_with_no_display_the_bare_command_records_under_a_new_name(python):
    Path("balls.gif").write_text("mine")
    result = python("-m", "carom")
    assert result.returncode == 0
    assert "No display" in result.stderr
    assert Path("balls.gif").read_text() == "mine"
    with Image.open("balls-2.gif") as film:
        assert film.n_frames > 50


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("run bals", "did you mean balls"),
        ("record pyrmid a.gif", "did you mean pyramid"),
        ("run zzz", "choose from balls"),
        ("lsit", "`carom list`"),
        ("galton", "`carom run galton`"),
        ("record logo a.avi", ".gif"),
        ("record logo a.gif --seconds nan", "seconds"),
        ("record logo nowhere/a.gif", "No such folder"),
    ],
)
def test_a_mistake_gets_one_line(capsys, words, expected):
    assert main(words.split()) != 0
    (line,) = capsys.readouterr().err.splitlines()
    assert expected in line
    assert not list(Path().iterdir())


def test_compile_succeeds(capsys):
    assert main(["compile"]) == 0
    assert "compiled" in capsys.readouterr().out


def test_show_runs_the_world_until_the_window_closes(bouncing):
    def on_frame(dt):
        if bouncing.time > 0.1:
            pygame.event.post(pygame.event.Event(pygame.QUIT))

    show(bouncing, on_frame=on_frame)
    assert bouncing.bodies.dynamic[0].position.y > 34
    assert not pygame.display.get_init()


def test_a_world_too_large_for_the_desktop_keeps_its_walls(bouncing, monkeypatch):
    set_mode = pygame.display.set_mode
    monkeypatch.setattr(pygame.display, "set_mode", lambda size, flags: set_mode((80, 60), flags))
    show(bouncing, on_frame=lambda dt: pygame.event.post(pygame.event.Event(pygame.QUIT)))
    assert bouncing.walls.opposite == (160, 120)


def test_an_error_in_a_callback_reaches_the_caller_and_closes_the_window(bouncing):
    with pytest.raises(ZeroDivisionError):
        show(bouncing, on_frame=lambda dt: 1 / 0)
    assert not pygame.display.get_init()


def test_show_refuses_a_callback_that_takes_the_wrong_arguments(bouncing):
    with pytest.raises(TypeError, match=r"on_click\(point\)"):
        show(bouncing, on_click=lambda x, y: None)


def test_show_opens_with_the_overlays_asked_for(bouncing, sandbox):
    assert sandbox(bouncing, overlays=frozenset({"forces"})).app.overlays == {"forces"}
    with pytest.raises(ValueError, match=r"overlays.*forces"):
        show(bouncing, overlays=["force"])


def test_the_window_shows_progress_and_can_be_closed_while_kernels_compile(monkeypatch):
    bars, seen = [], threading.Event()

    def compile_for_ever(progress, everything):
        for _ in range(6000):
            progress(1, 2, "solver")
            threading.Event().wait(0.01)

    def flip():
        bars.append(pygame.mask.from_threshold(surface, ACCENT, (1, 1, 1)).count())
        if bars[-1] > 700 and not seen.is_set():  # more than the one blue ball
            seen.set()
            pygame.event.post(pygame.event.Event(pygame.QUIT))

    monkeypatch.setattr(splash, "compile_kernels", compile_for_ever)
    monkeypatch.setattr(pygame.display, "flip", flip)
    with window((400, 300), invisible_ok=True) as surface:
        assert not splash.compile_with_progress(surface)
    assert seen.is_set()
