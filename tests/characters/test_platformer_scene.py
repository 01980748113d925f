"""The gallery's platformer can be played."""

import pytest

from carom.scenes import platformer


def run(world, seconds):
    for _ in range(round(60 * seconds)):
        world.step()


def test_hero_crosses_the_hill_and_stairs_and_collects_coins():
    world = platformer.build()
    run(world, 2.8)
    assert world.characters[0].position.x > 13
    assert sum(body.name == "coin" for body in world.bodies) == len(platformer.COINS) - 2


def test_keys_jump_onto_a_ledge_and_drop_off_it():
    world = platformer.build()
    (hero,) = world.characters
    hero.position = (12, 3.2)
    platformer.on_key_up(world, "right")
    for key, feet in (("down", 2.5), ("space", 4.7), ("down", 2.5)):
        assert platformer.on_key(world, key)
        run(world, 1)
        assert hero.position == pytest.approx((12, feet + 0.7))
    assert not platformer.on_key(world, "r")


def test_the_hero_stops_when_the_key_that_set_it_walking_comes_up():
    world = platformer.build()
    (hero,) = world.characters
    platformer.on_key(world, "left")
    platformer.on_key(world, "right")
    platformer.on_key_up(world, "left")
    assert hero.speed == platformer.PACE
    platformer.on_key_up(world, "right")
    assert hero.speed == 0
