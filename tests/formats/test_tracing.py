import math

import numpy as np
import pygame
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

from carom import FormatError, Material, trace

CORNERS = {(-20, -15), (0, -15), (0, -5), (-20, -5)}


def crate():
    """20 by 10 pixels, in the top left corner of a picture of 40 by 30."""
    pixels = np.zeros((30, 40, 4), np.uint8)
    pixels[:10, :20] = 255
    return pixels


def surface():
    return pygame.image.frombytes(crate().tobytes(), (40, 30), "RGBA")


def keyed():
    picture = pygame.image.frombytes(crate()[..., :3].tobytes(), (40, 30), "RGB")
    picture.set_colorkey("black")
    return picture


def disc(radius):
    y, x = np.mgrid[-49.5:50, -49.5:50]
    return np.clip(radius - np.hypot(x, y) + 0.5, 0, 1)


@pytest.mark.parametrize(
    "make",
    [
        crate,
        surface,
        keyed,
        lambda: pygame.mask.from_surface(surface()),
        lambda: Image.fromarray(crate()),
        lambda: crate()[..., 3],
        lambda: crate()[..., 3] > 0,
        lambda: crate() / 255,
    ],
)
def test_a_crate_is_an_exact_box_about_the_centre_of_its_picture(make):
    (shape,) = trace(make())
    assert set(shape.vertices) == CORNERS


@pytest.mark.parametrize("name", ["crate.png", "CRATE.GIF"])
def test_a_file_is_traced(name, tmp_path):
    Image.fromarray(crate()).save(tmp_path / name)
    assert set(trace(tmp_path / name)[0].vertices) == CORNERS


@pytest.mark.parametrize("threshold", [0, 254])
def test_a_hard_edge_stays_put_at_any_threshold(threshold):
    assert set(trace(crate(), threshold=threshold)[0].vertices) == CORNERS


def test_the_threshold_decides_what_is_opaque():
    faint = np.full((5, 5), 100)
    assert len(trace(faint, threshold=99)) == 1
    with pytest.raises(ValueError, match="no pixel whose alpha is above 100"):
        trace(faint, threshold=100)


def test_holes_and_islands_are_kept_largest_first():
    ring, dot = trace(disc(45) - disc(30) + disc(10), tolerance=0.1)
    assert (len(ring.holes), len(dot.holes)) == (1, 0)
    assert ring.area == pytest.approx(math.pi * (45**2 - 30**2), rel=0.01)
    assert dot.area == pytest.approx(math.pi * 10**2, rel=0.02)


@pytest.mark.parametrize("tolerance", [0.25, 1, 3])
def test_an_outline_strays_no_more_than_the_tolerance_and_has_few_corners(tolerance):
    (shape,) = trace(disc(40), tolerance=tolerance)
    nearest = shapely.LinearRing(shape.vertices).distance(shapely.Point(0, 0))
    assert 40 - nearest < tolerance + 0.1
    assert len(shape.vertices) < 2.5 * math.pi / math.acos(1 - tolerance / 40)


def test_a_line_one_pixel_wide_survives():
    assert trace(np.ones((1, 50), bool))[0].area == pytest.approx(50, rel=0.11)


@settings(max_examples=60)
@given(arrays(np.uint8, (7, 8), elements=st.sampled_from([0, 90, 200, 255]), fill=st.nothing()))
def test_an_exact_outline_holds_just_the_opaque_pixels(alpha):
    alpha[3, 3] = 255
    faces = [shapely.Polygon(s.vertices, s.holes) for s in trace(alpha, tolerance=0)]
    y, x = np.mgrid[-3:4, -3.5:4]
    assert (shapely.contains_xy(shapely.union_all(faces), x, y) == (alpha > 127)).all()
    assert len(trace(alpha)) == len(faces)


def test_options_reach_every_shape():
    ice = Material(friction=0)
    assert trace(crate(), material=ice)[0].material == ice
    with pytest.raises(TypeError, match="did you mean 'tolerance'"):
        trace(crate(), tolerence=2)


@pytest.mark.parametrize(
    "image", [None, np.zeros(5), np.full((2, 2), np.nan), np.full((2, 2), 256)]
)
def test_what_is_no_picture_is_refused(image):
    with pytest.raises((TypeError, ValueError), match="image must"):
        trace(image)


def test_a_file_that_is_no_picture_is_a_format_error(write):
    with pytest.raises(FormatError, match=r"notes.png: not an image"):
        trace(write("notes.png", "hello"))
