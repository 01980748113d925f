"""The rules by which two materials mix."""

import itertools
import math

import pytest
from lab import WEIGHTLESS, G

import carom
from carom import Box, Circle, Material, World

RULES = {None: None, "mean": 0.5, "min": 0.2, "product": 0.16, "max": 0.8}  # of 0.2 and 0.8


@pytest.mark.parametrize(("first", "second"), list(itertools.product(RULES, RULES)))
def test_the_later_rule_wins(metres, first, second):
    rig, expected = metres.world(), RULES[max(first, second, key=list(RULES).index)]
    rig.floor(material=Material(friction=0.2, friction_mix=first, restitution_mix="max"))
    material = Material(friction=0.8, friction_mix=second)
    box = rig.box((0, 0.1), (1, 0.2), velocity=(9, 0), material=material)
    rig.run(0.5)
    assert (9 - box.velocity.x) / (0.5 * G) == pytest.approx(expected or math.sqrt(0.16), rel=0.01)

    rig = metres.world(WEIGHTLESS)
    rig.floor(material=Material(restitution=0.2, restitution_mix=first, friction_mix="max"))
    material = Material(restitution=0.8, restitution_mix=second)
    ball = rig.ball((0, 1), velocity=(0, -5), material=material)
    rig.run(0.5)
    assert ball.velocity.y / 5 == pytest.approx(expected or 0.8)


def test_rules_are_checked():
    with pytest.raises(ValueError, match="friction_mix"):
        Material(friction_mix="average")
    with pytest.raises((TypeError, ValueError), match="restitution_mix"):
        Material(restitution_mix=min)


def test_rules_are_in_scenes_and_saves(tmp_path):
    (tmp_path / "a.toml").write_text('[[bodies]]\nmaterial = { restitution_mix = "min" }\n')
    sand = carom.load(tmp_path / "a.toml").bodies[0].material
    world = World((0, 0))
    world.add_body(Box(1, 1), position=(2, 0), kind="static", material=sand)
    world.add_body(Circle(0.5), velocity=(5, 0), material=Material(restitution=1))
    world.save(tmp_path / "a.carom")
    loaded = carom.load(tmp_path / "a.carom")
    loaded.advance(0.25)
    assert loaded.bodies[1].velocity == pytest.approx((0, 0))
