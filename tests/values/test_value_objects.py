import copy
import math
import pickle
import subprocess
import sys
from pathlib import Path

import pygame
import pytest

from carom.geometry.look import Look
from carom.geometry.material import ALL, Filter, Material
from carom.geometry.shapes import Box, Capsule, Chain, Circle, Polygon, Segment


def values():
    return [
        Material(),
        Material(density=2, friction=0, restitution=1.5, rolling_resistance=1, surface_speed=-2),
        Filter(),
        Filter(category=2**63, mask=ALL & ~1, group=-3),
        Look(),
        Look(color=[1, 2, 3], image="ball.png", trail=0.5),
        Circle(1),
        Circle(1, (0, 1)),
        Circle(1, sensor=True),
        Circle(1, one_way=(1, 1)),
        Circle(1, material=Material()),
        Circle(1, filter=Filter(group=1)),
        Box(1, 2, (3, 4), 0.5),
        Capsule((0, 0), (1, 0), 0.5),
        Segment((0, 0), (1, 0)),
        Chain([(0, 0), (1, 0), (1, 1)]),
        Chain([(0, 0), (1, 0), (1, 1)], loop=True),
        Polygon([(0, 0), (9, 0), (0, 9)]),
        Polygon([(0, 0), (9, 0), (0, 9)], [[(1, 1), (2, 1), (1, 2)]]),
    ]


def test_values_are_equal_only_if_their_arguments_are():
    for i, a in enumerate(values()):
        assert [a == b for b in values()] == [j == i for j in range(len(values()))]
    assert len({*values(), *values()}) == len(values())


@pytest.mark.parametrize("value", values(), ids=repr)
def test_values_survive_pickle_copy_and_repr(value):
    for twin in pickle.loads(pickle.dumps(value)), copy.deepcopy(value), eval(repr(value)):
        assert twin == value
        assert getattr(twin, "pieces", None) == getattr(value, "pieces", None)


@pytest.mark.parametrize("value", values(), ids=repr)
def test_values_cannot_be_changed(value):
    for name in ("density", "mask", "color", "sensor", "area", "misspelt"):
        with pytest.raises(AttributeError, match=name):
            setattr(value, name, 1)
        with pytest.raises(AttributeError, match=name):
            delattr(value, name)


def test_a_long_outline_has_a_short_repr():
    text = repr(Chain([(i, 0) for i in range(1000)]))
    assert text == "Chain([(0, 0), (1, 0), (2, 0), ... 997 more])"


@pytest.mark.parametrize("cls", [Material, Filter, Look])
def test_options_are_keywords_spelt_right(cls):
    with pytest.raises(TypeError, match="positional"):
        cls(1)
    with pytest.raises(TypeError, match="frction"):
        cls(frction=1)


@pytest.mark.parametrize(
    ("cls", "name", "bad"),
    [
        (Material, "density", [0, math.inf, "1"]),
        (Material, "friction", [-1, math.nan]),
        (Material, "restitution", [-1, None]),
        (Material, "rolling_resistance", [-1]),
        (Material, "surface_speed", [math.inf]),
        (Filter, "category", [-1, 2**64, 1.0]),
        (Filter, "mask", [-1, 2**64]),
        (Filter, "group", [2**31, -(2**31) - 1]),
        (Look, "color", ["", "#12345", "#gggggg", (1, 2), (0, 0, 256), (0.5, 0.5, 0.5), 7]),
        (Look, "image", ["", 7, b"ball.png"]),
        (Look, "trail", [-1, math.inf]),
    ],
)
def test_a_bad_option_is_named(cls, name, bad):
    for value in bad:
        with pytest.raises((TypeError, ValueError), match=name):
            cls(**{name: value})


@pytest.mark.parametrize("color", ["red", "Sky Blue", "gray50", "#FF8000", "#ff800080", (1, 2, 3)])
def test_a_look_keeps_colors_that_pygame_reads(color):
    assert pygame.Color(Look(color=color).color) == pygame.Color(color)


def test_a_misspelt_color_gets_the_nearest_name():
    with pytest.raises(ValueError, match="did you mean 'tomato'"):
        Look(color="tomatoe")


def test_a_look_takes_paths_and_pygame_objects():
    assert Look(image=Path("ball.png")).image == Path("ball.png")
    assert Look(color=pygame.Color(1, 2, 3)).color == (1, 2, 3, 255)
    surface = pygame.Surface((3, 2), pygame.SRCALPHA)
    surface.set_at((2, 1), (10, 20, 30, 40))
    look = Look(image=surface)
    assert look.image is surface
    assert pickle.loads(pickle.dumps(look)).image.get_at((2, 1)) == (10, 20, 30, 40)


def test_plain_values_load_neither_pygame_nor_shapely():
    program = """
import sys
from carom.geometry.look import Look
from carom.geometry.shapes import Polygon
Look(color="tomato", image="ball.png")
Polygon([(0, 0), (0, 2), (1, 1), (2, 0), (2, 0), (0, 0)])
print(sorted({"pygame", "shapely"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"
