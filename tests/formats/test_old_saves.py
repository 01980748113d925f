"""Saves of every version must open whole for good. Never write these fixtures again.

Beside each is a list of what the public API said of the world as it was saved.
"""

import json
from pathlib import Path

import numpy as np
import pygame
import pytest

from carom import Body, Filter, Material, Shape, load
from carom.api.persistence import members

DATA = Path(__file__).with_name("data")


def things(world):
    others = members(world)
    return [world, *world.bodies, *others]


def matches(actual, expected, world):
    """A table lists only some attributes, so that later releases may add more."""
    if isinstance(actual, Body):
        return list(world.bodies).index(actual) == expected
    if isinstance(actual, Shape | Material | Filter):
        return all(matches(getattr(actual, name), v, world) for name, v in expected.items())
    if isinstance(actual, list | tuple | np.ndarray):
        pairs = zip(actual, expected, strict=True)
        return all(matches(ours, theirs, world) for ours, theirs in pairs)
    return actual == (
        pytest.approx(expected, abs=1e-9) if isinstance(expected, float) else expected
    )


def test_a_version_1_save_opens_whole():
    world = load(DATA / "version1.carom")
    listed = json.loads((DATA / "version1.json").read_text())
    for thing, (kind, attributes) in zip(things(world), listed, strict=True):
        assert type(thing).__name__ == kind
        for name, expected in attributes.items():
            assert matches(getattr(thing, name), expected, world), f"{name} of {thing!r}"
    named = {body.name: body for body in world.bodies}
    assert (named["door"].look.color, named["door"].look.trail) == ("tomato", 1)
    assert pygame.image.tobytes(named["bob"].look.image, "RGBA") == bytes(range(16))
    assert world.soft_bodies[2].pins == {0: named["counterweight"], 6: None}


def test_a_version_1_save_goes_on():
    world = load(DATA / "version1.carom")
    named = {body.name: body for body in world.bodies}
    start = named["hero"].position.x
    for _ in range(30):
        world.step()
    assert named["paddle"].position == pytest.approx((-2, 4.1))  # where move_to had sent it
    assert named["hero"].position.x == pytest.approx(start + 0.25, abs=0.01)
    rod = world.joints[4]
    assert rod.distance == pytest.approx(rod.length, rel=0.01)
