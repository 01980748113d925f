import copy
import csv
import errno
import os
import sys
import threading
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

from carom import Box, Circle, Look, World
from carom.view import Camera, record


def frames(path):
    with Image.open(path) as film:
        return [
            (np.asarray(frame.convert("RGB"), int), frame.info["duration"])
            for frame in ImageSequence.Iterator(film)
        ]


def height_of_red(pixels):
    return np.nonzero((pixels[..., 0] > 100) & (pixels[..., 2] < 60))[0].mean() + 0.5


def rows(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_a_gif_shows_the_fall_and_leaves_no_smear(bouncing):
    film = frames(record(bouncing, "fall.GIF", seconds=0.3, fps=20))
    assert [pixels.shape for pixels, _ in film] == [(120, 160, 3)] * 6
    for index, (pixels, _) in enumerate(film, 1):
        early, late = (30 + 981 / 2 * (index / 20 - lag) ** 2 for lag in (1 / 60, 0))
        assert early - 1 < height_of_red(pixels) < late + 1  # drawing lags by up to a step


def test_a_gif_keeps_time_at_a_rate_that_does_not_divide_a_second(bouncing):
    assert sum(ms for _, ms in frames(record(bouncing, "a.gif", seconds=1, fps=30))) == 1000


def test_a_colour_that_appears_late_is_true(bouncing):
    def on_frame(dt):
        if bouncing.time > 0.1 and len(bouncing.bodies) == 5:
            bouncing.add_body(
                Box(30, 30), kind="static", position=(20, 20), look=Look(color="lime")
            )

    pixels, _ = frames(record(bouncing, "a.gif", seconds=0.4, on_frame=on_frame))[-1]
    assert pixels[20, 20, 1] > 200 > 30 > pixels[20, 20, 0]


def test_a_still_world_makes_a_whole_gif():
    assert len(frames(record(World(), "a.gif", seconds=0.2, size=(40, 30)))) == 5


def test_a_png_is_the_last_moment_through_the_given_camera(bouncing):
    bouncing.gravity = (0, 0)
    bouncing.bodies.dynamic[0].velocity = (0, 10)
    camera = Camera((100, 100), center=(80, 30), scale=2)
    with Image.open(record(bouncing, "a.png", seconds=1, fps=1, camera=camera)) as picture:
        assert height_of_red(np.asarray(picture, int)) == pytest.approx(70, abs=1.5)


@pytest.mark.parametrize("name", ["a.gif", "a.csv", "a.npz"])
def test_memory_does_not_grow_with_length(name):
    def peak(seconds):
        world = World.screen(200, 200)
        world.add_bodies(Circle(4), [(10 * x, 10 * y) for x in range(1, 9) for y in range(1, 6)])
        tracemalloc.start()
        record(world, name, seconds=seconds)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(0.1)
    assert peak(8) < peak(4) + 200_000


def test_a_csv_holds_the_parabola(bouncing):
    table = rows(record(bouncing, "a.csv", seconds=0.25))
    assert len(table) == 16
    for row in table:
        assert (row["body"], row["name"]) == ("0", "ball")
        assert float(row["y"]) == pytest.approx(30 + 981 / 2 * float(row["time"]) ** 2, abs=1e-3)


def test_names_stay_text_in_a_spreadsheet():
    world = World()
    risky, plain = ["=1+1", "@a", "-x", "007", "3/4", "1e5"], ['a,"b"\nc', "8 ball", "球", "e2"]
    for index, name in enumerate(risky + plain):
        world.add_body(Circle(1), position=(3 * index, 0), name=name)
    names = [row["name"] for row in rows(record(world, "a.csv", seconds=0))]
    assert names == [f"'{name}" for name in risky] + plain


def test_an_npz_has_nan_where_a_body_did_not_exist():
    world = World((0, 0))
    first = world.add_body(Circle(1), velocity=(6, 0), name="first")

    def swap(dt):
        if world.time > 0.45 and not first.removed:
            world.remove(first)
            world.add_body(Circle(1), position=(0, 9), name="second")

    with np.load(record(world, "a.npz", seconds=1, fps=2, on_frame=swap)) as data:
        assert data["names"].tolist() == ["first", "second"]
        assert data["time"] == pytest.approx([0, 0.5, 1])
        gap = [np.nan, np.nan]
        expected = [[[0, 0], gap], [[3, 0], gap], [gap, [0, 9]]]
        np.testing.assert_allclose(data["positions"], expected, atol=1e-6)
        assert data["angles"].shape == (3, 2)


def test_an_mp4_has_every_frame(bouncing):
    ffmpeg = pytest.importorskip("imageio_ffmpeg")
    record(
        bouncing, "-a:b.mp4" if sys.platform != "win32" else "-a.mp4", seconds=0.5, size=(161, 121)
    )
    (path,) = Path().iterdir()
    assert ffmpeg.count_frames_and_secs(path.resolve())[0] == 30


def test_mp4_without_its_extra_says_how_to_install_it(bouncing, monkeypatch):
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    with pytest.raises(ImportError, match="pip install imageio-ffmpeg"):
        record(bouncing, "a.mp4")
    assert not list(Path().iterdir())


@pytest.mark.parametrize("name", ["a.gif", "a.png", "a.csv", "a.npz"])
def test_an_interrupted_recording_leaves_the_old_file_whole(bouncing, name):
    def interrupt(dt):
        if bouncing.time > 0.1:
            raise KeyboardInterrupt

    Path(name).write_text("old")
    with pytest.raises(KeyboardInterrupt):
        record(bouncing, name, on_frame=interrupt)
    assert [path.read_text() for path in Path().iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"path": "a.avi"}, ValueError, r"\.gif"),
        ({"path": "nowhere/a.gif"}, FileNotFoundError, "nowhere"),
        ({"seconds": -1}, ValueError, "seconds"),
        ({"overlays": ["force"]}, ValueError, "overlays"),
        ({"fps": 60}, ValueError, "fps"),
        ({"size": (0, 5)}, ValueError, "size"),
        ({"on_frame": lambda: None}, TypeError, r"on_frame\(dt\)"),
    ],
)
def test_bad_arguments_are_refused_before_the_world_moves(bouncing, options, error, message):
    with pytest.raises(error, match=message):
        record(bouncing, **{"path": "a.gif"} | options)
    assert bouncing.time == 0
    assert not list(Path().iterdir())


def test_progress_is_shown_on_request(bouncing, capsys):
    record(bouncing, "a.gif", seconds=0.2, progress=True)
    assert "/5" in capsys.readouterr().err


def test_a_recording_over_a_file_that_is_open_elsewhere_is_kept_beside_it(bouncing, monkeypatch):
    def refuse(source, target):
        raise PermissionError(errno.EACCES, "Access is denied", str(source), 5, str(target))

    Path("films").mkdir()
    Path("films/my.fall.gif").write_text("old")
    monkeypatch.setattr(os, "replace", refuse)
    with pytest.raises(PermissionError, match=r"open elsewhere.* my\.fall-2\.gif") as caught:
        record(bouncing, "films/my.fall.gif", seconds=0.2)
    assert Path(caught.value.filename) == Path("films/my.fall.gif")
    assert sorted(path.name for path in Path("films").iterdir()) == ["my.fall-2.gif", "my.fall.gif"]
    assert Path("films/my.fall.gif").read_text() == "old"
    assert len(frames("films/my.fall-2.gif")) == 5


@pytest.mark.parametrize("name", ["a.gif", "a.npz"])
def test_a_folder_that_is_not_writable_is_tried_once(bouncing, monkeypatch, name):
    tried = []

    def refuse(path, *arguments):
        tried.append(path)
        raise PermissionError(errno.EACCES, "Permission denied", str(path))

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", refuse)
        with pytest.raises(PermissionError) as caught:
            record(bouncing, name)
    assert (caught.value.filename, len(tried), bouncing.time) == (name, 1, 0)


def thrown(**options):
    world = World()
    world.add_body(Box(400, 1), kind="static", position=(0, -0.5))
    return world, world.add_body(Circle(0.2), position=(0, 0.2), velocity=(12, 18), **options)


def views(world, ball, **options):
    """The ball's pixel and the camera's scale in each frame."""
    seen = []

    def on_draw(surface, camera):
        seen.append((*camera.to_screen(ball.interpolated_position), camera.scale))

    record(world, "a.png", seconds=3.5, size=(200, 120), on_draw=on_draw, **options)
    pixels, scales = np.array(seen)[:, :2], np.array(seen)[:, 2]
    assert ((pixels > 5) & (pixels < (195, 115))).all()
    return pixels, scales


def test_the_default_camera_stands_still_and_holds_the_whole_flight():
    world, ball = thrown(data=threading.Lock())  # which cannot be copied
    hits = []
    ball.velocity = (12, 15)
    ball.on_hit(hits.append)
    pixels, scales = views(world, ball)
    assert np.ptp(scales) == 0
    assert np.ptp(pixels[:, 0]) > 140
    assert (len(hits), world.time) == (1, pytest.approx(3.5))


@pytest.mark.parametrize("hook", ["on_step", "on_frame"])
def test_the_default_camera_zooms_out_for_a_body_that_the_user_drives(hook):
    world, ball = thrown()

    def thrust(dt):
        ball.apply_force((-20 * ball.mass, 12 * ball.mass))

    if hook == "on_step":
        world.on_step(thrust)
    _, scales = views(world, ball, on_frame=thrust if hook == "on_frame" else None)
    assert (np.diff(scales) < 1e-9).all()


def test_one_body_that_falls_off_does_not_shrink_the_rest():
    world = World()
    world.add_body(Box(4, 1), kind="static")
    crate, stray = world.add_bodies(Box(0.5, 0.5), [(0, 1), (2.5, 1)])
    _, scales = views(world, crate)
    assert stray.position.y < -50
    assert scales[0] > 80 / 15


def test_overlays_are_recorded(bouncing):
    def picture(**options):
        return frames(record(copy.deepcopy(bouncing), "a.gif", seconds=0.2, **options))[-1][0]

    x, y = 80, 70  # under the ball, where its arrow points
    assert picture(overlays="velocities")[y, x, 1] > 150 > picture()[y, x, 1]
