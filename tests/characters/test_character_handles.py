"""A character as a member of a world: its properties, its copies, and any input at all."""

import copy
import math
import pickle
import random

import pytest
from hero import Hero, platform, terrain
from hypothesis import given
from hypothesis import strategies as st
from lab import Lab, cases, seeds

from carom import Box, Character, Filter, Look, RemovedError, World


def playground(lab, seed):
    rig, rng = lab.room(16, 10), random.Random(seed)
    terrain(rig, [(x, rng.uniform(0.1, 2)) for x in range(17)], rng.choice(["polygon", "chain"]))
    for _ in range(4):
        top = rng.uniform(1, 15), rng.uniform(2, 5)
        platform(rig, top, 2, one_way=rng.random() < 0.5, angle=rng.uniform(-1, 1))
    rig.box((12, 3), (4, 0.3), kind="kinematic", angular_velocity=rng.uniform(-2, 2))
    for x in range(2, 15, 2):
        rig.add(
            lab.shape(rng.choice(["ball", "box", "polygon"]), rng.uniform(0.1, 0.5)), at=(x, 6.5)
        )
    for x in (3, 8):
        Hero(rig, (x, 8))
    return rig


def play(world, seed, steps):
    """Mash the buttons, and yield after each step."""
    rng, unit = random.Random(seed), world.units_per_meter
    for _ in range(steps):
        for character in world.characters:
            if rng.random() < 0.04:
                character.walk(rng.choice([0, -3, 3, -9, 9]) * unit)
            if rng.random() < 0.03:
                character.jump(rng.uniform(2, 9) * unit)
            if rng.random() < 0.02:
                character.drop_through()
        world.step()
        yield [(c.position, c.velocity, c.grounded) for c in world.characters]


@cases(5)
@given(seeds)
def test_never_sinks_into_the_scenery_or_leaves_the_room(lab, seed):
    rig = playground(lab, seed)
    world = rig.world
    others = [b for b in world.bodies if b.kind != "static" or b.shapes[0].one_way]
    core = Box(*(world.characters[0].size - (0.005 * lab.scale,) * 2))
    for states in play(world, seed, 400):
        for position, velocity, _ in states:
            x, y = rig.metres(position)
            assert (0 < x < 16, 0 < y < 10) == (True, True)
            assert world.overlapping(core, position, ignore=others) == []
            assert velocity.length < 40 * lab.scale


def test_snapshots_pickles_and_copies_go_on_with_the_same_bits():
    world = playground(Lab(pixels=True, sleep=True), 1).world
    list(play(world, 2, 100))
    state, twins = world.snapshot(), [pickle.loads(pickle.dumps(world)), copy.deepcopy(world)]
    future = list(play(world, 3, 200))
    world.remove(world.characters[0])
    world.restore(state)
    for twin in (world, *twins):
        assert list(play(twin, 3, 200)) == future


def test_arguments_are_properties_before_and_after_it_is_added():
    arguments = {
        "position": (1, 2),
        "size": (0.5, 2),
        "max_slope": 0.3,
        "step_height": 0.1,
        "mass": 70,
        "filter": Filter(category=2),
        "look": Look(color="red"),
        "name": "Ada",
        "data": [1],
    }
    character = Character(**arguments)
    assert {name: getattr(character, name) for name in arguments} == arguments
    World().add(character)
    assert {name: getattr(character, name) for name in arguments} == arguments
    assert (character.body.name, character.body.mass) == ("Ada", 70)
    assert "Ada" in repr(character)


def test_filter_decides_what_it_stands_on():
    world = World()
    world.add_body(Box(9, 1, filter=Filter(category=2)), kind="static")
    solid = world.add(Character((-2, 1), (1, 1)))
    ghost = world.add(Character((2, 1), (1, 1), filter=Filter(mask=1)))
    world.step()
    assert (solid.grounded, ghost.grounded) == (True, False)


def test_assigning_its_position_ends_a_fall():
    world = World.screen(800, 600)
    character = world.add(Character((100, 50), (30, 60)))
    character.walk(120)
    world.advance(0.25)
    character.position = (400, 570)
    assert character.ground is world.walls.bottom
    world.step()
    assert character.position == pytest.approx((402, 570))


def test_kinematic_body_is_left_to_the_user():
    world = World()
    character = world.add(Character((0, 0), (1, 2)))
    character.walk(5)
    character.body.kind, character.velocity = "kinematic", (0, 6)
    world.step()
    assert character.position == pytest.approx((0, 0.1))


@pytest.mark.parametrize("by_body", [False, True])
def test_character_and_body_are_removed_together(by_body):
    world = World()
    first, second = (world.add(Character((x, 0), (1, 2), name="x")) for x in (0, 5))
    body = first.body
    world.remove(body if by_body else first)
    assert (first.removed, body.removed, first.name) == (True, True, "x")
    assert (world.characters, list(world.bodies)) == ((second,), [second.body])
    third = world.add(Character((9, 0), (1, 2)))
    for use in (lambda: first.walk(1), lambda: first.jump(1), first.drop_through):
        with pytest.raises(RemovedError):
            use()
    for name in ("position", "grounded", "body"):
        with pytest.raises(RemovedError):
            getattr(first, name)
    second.walk(6)
    world.step()
    assert (second.position.x, third.position.x) == pytest.approx((5.1, 9))


def test_cannot_walk_before_it_is_added():
    with pytest.raises(ValueError, match="no world yet"):
        Character((0, 0), (1, 2)).walk(1)


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("position", (math.nan, 0), ValueError),
        ("size", (1, 0), ValueError),
        ("size", 2, TypeError),
        ("max_slope", 45, ValueError),
        ("max_slope", -0.1, ValueError),
        ("step_height", -1, ValueError),
        ("step_height", 2.1, ValueError),
        ("mass", 0, ValueError),
        ("filter", 1, TypeError),
        ("look", "red", TypeError),
        ("step_hieght", 1, TypeError),
    ],
)
def test_bad_argument_is_named(name, value, error):
    with pytest.raises(error, match=name):
        Character(**{"position": (0, 0), "size": (1, 2), name: value})


def test_bad_order_changes_nothing():
    world = World()
    character = world.add(Character((0, 0), (1, 2)))
    character.walk(2)
    for order, speed in [("walk", math.inf), ("walk", 1e300), ("jump", -5), ("jump", math.nan)]:
        with pytest.raises(ValueError, match="speed"):
            getattr(character, order)(speed)
    with pytest.raises(AttributeError):
        character.sped = 3
    assert (character.speed, character.velocity) == (2, (0, 0))


@pytest.mark.parametrize("dt", [1 / 20, 1 / 500])
def test_works_at_any_step_and_in_pixels_that_the_world_was_not_told_of(dt):
    world = World((0, 1000), dt=dt)
    world.add_body(Box(4000, 20), position=(0, 10), kind="static")
    world.add_body(Box(100, 10), position=(100, -5), kind="static")
    crate = world.add_body(Box(40, 40), position=(300, -20))
    character = world.add(Character((0, -30), (30, 60)))
    character.walk(200)
    for _ in range(round(2.5 / dt)):
        world.step()
        assert character.grounded
    assert character.position == pytest.approx((crate.position.x - 35, -30), abs=0.5)
    assert 450 < character.position.x < 500


@cases(25)
@given(*[st.sampled_from([1e-9, 1e-3, 1, 1e9])] * 4, st.sampled_from([0, math.radians(89)]))
def test_extreme_sizes_and_speeds_stay_finite(width, height, pace, leap, slope):
    world = World()
    world.add_walls((-5, -1), (5, 5))
    world.add_body(Box(1, 1), position=(2, 0))
    character = world.add(Character((0, 0), (width, height), max_slope=slope))
    character.walk(pace)
    character.jump(leap, midair=True)
    for _ in range(5):
        world.step()
    assert math.isfinite(character.position.length + character.velocity.length)
