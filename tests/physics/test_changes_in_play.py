"""Disabling bodies, and changing their filters and shapes, while a world runs."""

import copy
import random

import numpy as np
import pytest
from hypothesis import given
from lab import DT, G, cases, seeds

import carom
from carom import (
    ALL,
    Box,
    Character,
    Circle,
    Contact,
    Emitter,
    Filter,
    Hinge,
    MutualGravity,
    Polygon,
    RemovedError,
    Rod,
    SoftBody,
    World,
)


def run(world, steps):
    for _ in range(steps):
        world.step()


def test_a_disabled_body_waits_and_then_goes_on(lab):
    rig = lab.world()
    ball = rig.ball((0, 9), velocity=(2, 0))
    rig.run(0.5)
    place, velocity, group = ball.position, ball.velocity, rig.world.bodies.dynamic
    ball.body.enabled = False
    ball.force((100, 0))
    rig.world.explode(ball.body.position, 500, 1e6)
    rig.run(1)
    assert (ball.position, ball.velocity, ball.body.asleep) == (place, velocity, False)
    assert (ball.body.kind, list(group), group.enabled.tolist()) == (
        "dynamic",
        [ball.body],
        [False],
    )
    assert rig.world.at_point(ball.body.position) == []
    assert rig.world.raycast(rig.point((1, 20)), rig.point((1, 0))) is None
    assert rig.world.kinetic_energy == 0
    group.enabled = True
    rig.run(0.5)
    assert ball.position == pytest.approx((2, 9 - G / 2))
    assert rig.world.at_point(ball.body.position) == [ball.body]


@pytest.mark.parametrize("kind", ["static", "kinematic"])
def test_a_trapdoor_drops_what_sleeps_on_it(lab, kind):
    rig = lab.world()
    door, box = rig.floor(kind=kind), rig.box((0, 0.5))
    rig.run(1)
    _, began, ended = rig.log()
    door.body.enabled = False
    rig.run(1)
    assert (box.position.y, len(ended)) == (pytest.approx(0.5 - G / 2, abs=0.01), 1)
    door.position, door.body.material = (0, -9), carom.Material(friction=1)
    door.body.add_shape(lab.circle(0.1, (5, 0)))
    assert rig.world.overlapping(lab.box(1, 1), rig.point((0, -9.5))) == []
    door.body.enabled = True
    rig.run(1)
    assert (box.position.y, len(began)) == (pytest.approx(-8.5, abs=0.01), 1)


def test_joints_go_out_of_play_with_either_body():
    world = World((0, -10))
    upper, lower = (world.add_body(Box(1, 1), position=(0, y)) for y in (-1, -1.8))
    hinge = world.add(Hinge(upper, None, (0, 0)))
    lower.enabled = False
    rod = world.add(Rod(lower, upper, (0, -1.8), (0, -1)))
    run(world, 5)
    assert (hinge.force.y, rod.force) == (pytest.approx(10, rel=0.01), (0, 0))
    upper.enabled, lower.enabled = False, True
    rod.length = 0.9
    world.step()
    assert lower.velocity.y == pytest.approx(-10 * DT)
    upper.enabled = True
    run(world, 90)
    assert (hinge.force.y, lower.position.y) == pytest.approx((20, -1.9), rel=0.01)
    assert (world.joints, lower.touching) == ((hinge, rod), [])


def test_a_disabled_body_attracts_nothing_and_its_pins_stay():
    world = World((0, 0))
    world.add(MutualGravity(1))
    star = world.add_body(Circle(1), velocity=(9, 0), mass=1e3, enabled=False)
    moon = world.add_body(Circle(1), position=(5, 5))
    rope = world.add(SoftBody.rope((0, -2), (0, -4)))
    rope.pin(0, star)
    run(world, 5)
    assert moon.velocity == (0, 0)
    assert np.abs(rope.velocities).max() < 0.01


def test_enabled_is_in_scenes_and_is_checked(tmp_path):
    (tmp_path / "a.toml").write_text(
        "bodies = [{ enabled = false }, {}]\ngroups = { enabled = false, positions = [[0, 0]] }\n"
    )
    world = carom.load(tmp_path / "a.toml")
    assert world.bodies.enabled.tolist() == [False, True, False]
    body = world.bodies[0]
    for edit in (
        lambda: world.add_body(enabled="no"),
        lambda: setattr(body, "enabled", None),
        lambda: setattr(body, "asleep", True),
        lambda: setattr(world.bodies, "enabled", [True]),
        lambda: setattr(world.bodies, "enabled", "yes"),
    ):
        with pytest.raises((TypeError, ValueError), match="enabled"):
            edit()
    assert world.bodies.enabled.tolist() == [False, True, False]
    world.remove(body)
    with pytest.raises(RemovedError):
        body.enabled = True


def test_a_new_filter_ends_only_the_touches_that_it_rules_out(lab):
    rig = lab.world()
    floor = rig.floor()
    shelf = rig.add(lab.box(1, 1), lab.box(1, 1, (1, 0)), at=(0, 0.5))
    ball = rig.add(lab.circle(0.25, filter=Filter(category=2)), at=(0, 1.25))
    rig.run(1)
    _, began, ended = rig.log()
    shelf.body.filter = rules = Filter(mask=ALL & ~2)
    rig.run(1)
    assert [shape.filter for shape in shelf.body.shapes] == [shelf.body.filter] * 2 == [rules] * 2
    assert [touch[:2] for touch in ended] == [(shelf.body, ball.body)]
    assert [touch[:2] for touch in began] == [(floor.body, ball.body)]
    assert rig.world.at_point(rig.point((1, 0.5)), filter=Filter(category=2)) == []
    assert rig.world.raycast(rig.point((1, 5)), rig.point((1, 0))).shape is shelf.body.shapes[1]
    ball.position, shelf.body.filter = (0, 1.255), Filter()
    rig.run(1)
    assert ball.position.y == pytest.approx(1.25, abs=0.005)
    shelf.body.add_shape(lab.circle(1, filter=rules))
    assert shelf.body.filter is None
    with pytest.raises(TypeError, match="filter"):
        shelf.body.filter = 2


def test_a_character_follows_its_body_s_filter():
    world = World()
    world.add_body(Box(9, 1), position=(0, -0.5), kind="static")
    hero = world.add(Character((0, 1), (1, 2)))
    hero.body.filter = Filter(mask=0)
    run(world, 60)
    assert (hero.filter, hero.position.y) == (Filter(mask=0), pytest.approx(1 - 9.81 / 2, abs=0.01))


def test_a_character_crouches_and_stands_with_no_false_events():
    world, touches = World(), []
    world.add_body(Box(9, 1), position=(0, -0.5), kind="static")
    hero = world.add(Character((0, 1), (1, 2)))
    world.step()
    world.on_begin(touches.append)
    world.on_end(touches.append)
    for height in (1, 2):
        hero.size = (1, height)
        run(world, 3)
        assert (touches, hero.position.y) == ([], pytest.approx(height / 2))


def test_a_growing_ball_has_no_false_events(lab):
    rig = lab.world()
    rig.floor()
    zone = rig.add(lab.box(9, 9, sensor=True), kind="static")
    ball = rig.ball((0, 0.5))
    rig.run(0.1)
    _, began, ended = rig.log()
    for step in range(1, 51):
        new = ball.body.replace_shape(ball.body.shapes[0], lab.circle(0.5 + 0.002 * step))
        zone.body.replace_shape(zone.body.shapes[0], lab.box(9 - 0.1 * step, 9, sensor=True))
        assert len(ball.body.touching) == 2
        rig.run(DT)
    rig.run(0.5)
    assert (began, ended, ball.body.shapes) == ([], [], (new,))
    assert (ball.position.y, ball.mass) == pytest.approx((0.6, np.pi * 0.36), abs=0.006)
    ball.body.replace_shape(new, small := lab.circle(0.2))
    rig.run(1)
    assert [touch.shape_b for touch in (*ended, *began)] == [new, small]


def test_an_answer_outlasts_a_change_of_shape(metres):
    rig, calls = metres.world(), []
    floor, ball = rig.floor(), rig.ball((0, 0.5))
    ball.body.on_contact(lambda contact: (calls.append(contact), Contact.ignore(contact)))
    rig.run(0.2)
    floor.body.replace_shape(floor.body.shapes[0], Polygon([(-2, 0), (0, -0.1), (2, 0), (0, -1)]))
    ball.body.replace_shape(ball.body.shapes[0], Box(1, 1))
    rig.run(0.8)
    assert (len(calls), ball.position.y) == (1, pytest.approx(0.5 - G / 2))


def test_a_bad_replacement_changes_nothing():
    body = World().add_body(Circle(1), Box(1, 1))
    shapes, mass = body.shapes, body.mass
    with pytest.raises(ValueError, match="old"):
        body.replace_shape(Circle(2), Circle(3))
    with pytest.raises(TypeError, match="new"):
        body.replace_shape(Circle(1), 3)
    with pytest.raises(ValueError, match="mass"):
        body.replace_shape(Circle(1), Circle(1, material=carom.Material(density=1e300)))
    assert (body.shapes, body.mass) == (shapes, mass)


def edit_at_random(world, rng):
    body = rng.choice([body for body in world.bodies if body not in list(world.walls)])
    choice = rng.randrange(6)
    if choice < 2:
        body.enabled = not body.enabled
    elif choice == 2:
        body.filter = Filter(group=rng.choice([0, -1]))
    elif choice == 3 and body.shapes:
        body.replace_shape(body.shapes[0], Box(0.3, rng.uniform(0.1, 0.4), radius=0.05))
    elif choice == 4:
        body.carve(Circle(0.15), body.to_world((rng.uniform(-0.3, 0.3), 0.2)))
    else:
        body.kind = rng.choice(["dynamic", "dynamic", "static"])


@cases(6)
@given(seed=seeds)
def test_after_any_changes_events_pair_up_and_copies_go_on_exactly(metres, tmp_path_factory, seed):
    rig, rng = metres.room(3, 3), random.Random(seed)
    world, bodies = rig.world, [probe.body for probe in rig.scatter(9, 3, 3, seed)]
    bodies += world.add_bodies(
        Polygon([(0, 0), (3, 0), (3, 1), (2, 0.5), (0, 1)]), [(1, 1)], scales=0.2
    )
    for _ in range(6):
        a, b = rng.sample(bodies, 2)
        world.add(Rod(a, b, a.position, b.position))
    _, began, ended = rig.log()
    for _ in range(40):
        edit_at_random(world, rng)
        run(world, rng.randrange(4))
    path = tmp_path_factory.mktemp("saves") / "a.carom"
    world.save(path)
    state, twins = world.snapshot(), [copy.deepcopy(world), carom.load(path)]

    def play(world):
        rng = random.Random(seed)
        for _ in range(10):
            edit_at_random(world, rng)
            run(world, 2)
        return world.bodies.positions.tolist()

    expected = play(world)
    world.remove(world.bodies)
    world.step()
    assert len(began) == len(ended) > 0
    world.restore(state)
    assert [play(other) for other in (world, *twins)] == [expected] * 3


def test_an_emitter_waits_while_its_body_is_disabled():
    world = World((0, 0))
    rocket = world.add_body(Circle(0.5), enabled=False)
    exhaust = world.add(Emitter(rocket, rate=60, lifetime=9, speed=1))
    run(world, 10)
    rocket.enabled = True
    run(world, 10)
    assert len(exhaust.positions) == 10


@pytest.mark.parametrize(
    "change", ["carve(Box(2, 2), (1, 0))", "replace_shape(Box(4, 1), Box(2, 1, (-1, 0)))"]
)
def test_what_is_left_of_a_spinning_body_moves_as_it_did(change):
    plank = World().add_body(Box(4, 1), velocity=(1, 0), angular_velocity=2)
    eval(f"plank.{change}")
    assert plank.center_of_mass == pytest.approx((-1, 0))
    assert plank.velocity == pytest.approx((1, -2))


def test_a_character_whose_box_was_changed_can_still_crouch():
    hero = World().add(Character((0, 1), (1, 2)))
    hero.body.carve(Circle(0.2), (0.5, 2))
    hero.size = (1, 1)
    assert hero.body.bounds == pytest.approx((-0.5, 0, 0.5, 1))


def test_a_wall_with_a_new_filter_still_grows_with_its_room():
    walls, plain = World().add_walls((0, 0), (4, 4)), World().add_walls((0, 0), (9, 9))
    walls.left.filter = Filter(category=2)
    walls.resize((0, 0), (9, 9))
    assert (walls.left.bounds, walls.left.filter) == (plain.left.bounds, Filter(category=2))
