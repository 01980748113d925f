"""What a batch measures, draws and refuses."""

import math
import threading

import numpy as np
import pytest
from workyard import hills, motion, motions, workyard

from carom import Box, Circle, Hinge, Look, Polygon, Segment, Slider, World, Worlds
from carom.view import Camera


def test_contact_forces_hold_a_box_on_a_slope():
    world = World((3, -9))
    floor = world.add_body(Box(40, 1, (0, -0.5)), kind="static")
    box = world.add_body(Box(1, 1), position=(0, 0.5))
    worlds = Worlds(world, 3)
    worlds[box].mass, worlds[box].position = [1, 5, 1], [(0, 0.5), (0, 0.5), (0, 90)]
    worlds.step(120)
    expected = np.array([(-3, 9), (-15, 45), (0, 0)])
    assert worlds[box].contact_force == pytest.approx(expected, rel=0.01)
    assert worlds[floor].contact_force == pytest.approx(-expected, rel=0.01)
    assert worlds[box].touching.tolist() == worlds[box].asleep.tolist() == [True, True, False]
    worlds[box].apply_impulse([(0, 0), (1, 0), (0, 0)])
    assert worlds[box].asleep.tolist() == [True, False, False]


def test_friction_by_copy_gives_the_stopping_distances():
    world = World((0, -10))
    floor = world.add_body(Box(80, 1, (0, -0.5)), kind="static")
    box = world.add_body(Box(1, 0.2), position=(0, 0.1), velocity=(4, 0))
    worlds, friction = Worlds(world, 3), np.array([0.2, 0.4, 0.8])
    worlds[[box, floor]].friction = np.column_stack([friction, friction])
    worlds.step(180)
    assert worlds[box].position[:, 0] == pytest.approx(4**2 / (2 * 10 * friction), rel=0.01)


def test_joint_speeds_are_those_of_their_motors():
    world = World((0, 0))
    a, b = (world.add_body(Box(1, 1), position=(x, 0)) for x in (0, 3))
    joints = [world.add(Hinge(a, None, (0, 0))), world.add(Slider(b, None, (3, 0), (1, 1)))]
    worlds = Worlds(world, 2)
    worlds[joints].motor_speed = speeds = np.array([[1.0, -2], [3, 0.5]])
    worlds.step(10)
    assert worlds[joints].speed == pytest.approx(speeds, abs=1e-4)


def test_a_runaway_stops_only_its_own_world_until_that_is_reset():
    yard = workyard()
    worlds = Worlds(yard.world, 3)
    worlds[yard.ball].apply_force([(0, 0), (1e300, 0), (0, 0)])
    worlds.step(5)
    worlds.step(5)
    for _ in range(10):
        yard.world.step()
    assert worlds.failed.tolist() == [False, True, False]
    assert worlds.time == pytest.approx(np.array([10, 1, 10]) / 60)
    assert np.isfinite(worlds[yard.world.bodies].position).all()
    worlds.reset(worlds.failed)
    worlds.step(10, where=[False, True, False])
    assert not worlds.failed.any()
    assert motions(worlds) == [motion(yard.world)] * 3


@pytest.mark.parametrize("n", [1, 2])
def test_the_template_and_the_copies_leave_each_other_alone(n):
    yard = workyard()
    worlds, start = Worlds(yard.world, n), motion(yard.world)
    original = worlds._core.original.blocks
    before = {name: block.tobytes() for name, block in original.items()}
    worlds.step(30)
    worlds[yard.crate].mass, worlds[yard.crate].friction = 3, 0.1
    worlds.set_points(yard.ground, hills(np.random.default_rng(0)))
    assert motion(yard.world) == start
    assert {name: block.tobytes() for name, block in original.items()} == before
    yard.world.remove(yard.ball)
    late = yard.world.add_body(Circle(1))  # in the ball's row
    worlds.reset()
    assert worlds[yard.ball].position.tolist() == [[-4, 1]] * n
    with pytest.raises(ValueError, match="was not in the template when it was copied"):
        worlds[late]


def nan_at(shape, *place):
    array = np.ones(shape)
    array[place] = math.nan
    return array


BAD = [
    (
        "w[y.ball].position = np.zeros((2, 2))",
        ValueError,
        r"shape \(3, 2\) or \(2,\), not \(2, 2\)",
    ),
    ("w[y.ball].position = np.zeros(3)", ValueError, "position must have shape"),
    ("w[y.ball].position = 1", ValueError, "position must have shape"),
    ("w[y.ball].position = (1e30, 0)", ValueError, r"position\[0\] must be from"),
    ("w[y.ball].position = [(1, 2), (3,), (4, 5)]", ValueError, "unequal length"),
    ("w[y.ball].velocity = nan_at((3, 2), 2, 1)", ValueError, r"velocity\[2, 1\] must be finite"),
    ("w[y.ball].where([False, True, True]).angle = nan_at(3, 2)", ValueError, r"angle\[2\]"),
    ("w[y.ball].angle = np.zeros((3, 1))", ValueError, "or be one number"),
    ("w[y.ball].angle = 'up'", TypeError, "angle must hold numbers"),
    ("w[y.ball].angle = None", TypeError, "angle must hold numbers"),
    ("w[y.ball].angle = np.ma.masked_less([1, 2, 3], 2)", ValueError, "masked"),
    ("w[y.ball].position[0] = 1, 2", ValueError, "read-only"),
    ("w[y.ball].positon = 1, 2", AttributeError, "positon"),
    ("w[y.ball].mass = [1, 0, 1]", ValueError, r"mass\[1\] must be from"),
    ("w[y.ball].friction = -1", ValueError, "friction must be from 0"),
    ("w[[y.ball, y.ground]].mass = 1", ValueError, "only on a dynamic body"),
    ("w[[y.ball, y.ground]].velocity = 1, 0", ValueError, "static body"),
    ("w[y.hero.body].angular_velocity = 1", ValueError, "fixed_rotation"),
    ("w[y.ball].apply_impulse((1, 0), at=nan_at((3, 2), 2, 0))", ValueError, r"at\[2, 0\]"),
    ("w[y.ball].apply_force((math.inf, 0))", ValueError, "finite"),
    ("w[[y.hinge, y.wheel]].motor_speed = np.zeros(3)", ValueError, r"\(3, 2\)"),
    ("w[y.hinge].motor_speed = nan_at(3, 2)", ValueError, r"motor_speed\[2\]"),
    ("w[y.hinge].max_torque = -1", ValueError, "max_torque must be from 0"),
    ("w[[y.hinge, y.slider]].max_torque = 1", AttributeError, "Slider .* has no max_torque"),
    ("w[y.hinge].translation", AttributeError, "has no translation"),
    ("w[workyard().ball]", ValueError, "of another world"),
    ("w[[y.ball, y.hinge]]", TypeError, "must be a Body"),
    ("w[0]", TypeError, r"copy\(i\)"),
    ("w[[]]", TypeError, "index Worlds with"),
    ("w[[[y.ball]]]", TypeError, "index Worlds with"),
    ("w.gravity = nan_at((3, 2), 1, 1)", ValueError, r"gravity\[1, 1\]"),
    ("w.step(-1)", ValueError, "repeat"),
    ("w.step(0.1)", TypeError, "repeat"),
    ("w.reset([0, 1, 2])", TypeError, "True or False"),
    ("w.reset([True])", ValueError, r"where must have shape \(3,\)"),
    ("w.restore(Worlds(y.world, 3).snapshot())", ValueError, "other Worlds"),
    ("w.restore(y.world.snapshot())", TypeError, "BatchSnapshot"),
    ("w.set_points(y.ball, np.zeros((3, 13, 2)))", ValueError, "one Chain"),
    ("w.set_points(y.ground, np.zeros((3, 5, 2)))", ValueError, r"\(3, 13, 2\)"),
    ("w.set_points(y.ground, np.zeros((3, 13, 2)))", ValueError, "point 0 of copy 0 is 0"),
    ("w.raycast(np.zeros((2, 4, 2)), (1, 1))", ValueError, "starts must have shape"),
    ("w.raycast((0, 0), nan_at((3, 4, 2), 1, 3, 0))", ValueError, r"ends\[1, 3\]"),
    ("w.raycast((0, 0), (1, 1), ignore=workyard().ball)", ValueError, "of another world"),
    ("w.render((0, 10))", ValueError, "size"),
    ("w.render((10, 10), camera=3)", TypeError, "Camera"),
    ("w.copy(3)", ValueError, "i must be from"),
    ("Worlds(y.world, 0)", ValueError, "n must be from 1"),
    ("Worlds(y.world, 10**13)", MemoryError, "copies need .* GB"),
    ("Worlds(y.world, 2, seeds=[1, -1])", ValueError, r"seeds\[1\]"),
    ("Worlds(y.world, 2, seeds=[1])", ValueError, "seeds must have shape"),
    ("Worlds(y.world, 2, threads=0)", ValueError, "threads"),
    ("Worlds(y.ball, 2)", TypeError, "template must be a World"),
]


@pytest.mark.parametrize(("call", "error", "message"), BAD)
def test_bad_input_is_named_and_changes_nothing(call, error, message):
    yard = workyard()
    worlds, untouched = Worlds(yard.world, 3), Worlds(yard.world, 3)
    with pytest.raises(error, match=message):
        exec(call, {**globals(), "w": worlds, "y": yard})
    worlds.step(3)
    untouched.step(3)
    assert motions(worlds) == motions(untouched)


def test_threads_may_share_a_batch():
    yard = workyard()
    worlds, serial = Worlds(yard.world, 8, threads=2), Worlds(yard.world, 8, threads=1)

    def work():
        for _ in range(20):
            worlds.step()
            worlds.raycast((0, 5), (0, -5))

    threads = [threading.Thread(target=work) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    serial.step(60)
    assert motions(worlds) == motions(serial)


@pytest.mark.parametrize("y_down", [False, True])
def test_pictures_show_each_copy_with_true_areas_and_no_seams(y_down):
    world = World((0, 0), y_down=y_down)
    ell = Polygon([(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)])
    red = world.add_body(ell, position=(-3, 0), angle=0.3, look=Look(color="red"))
    green = world.add_body(Circle(1), look=Look(color=(0, 255, 0)))
    world.add_body(Segment((-99, -3), (99, -3)), kind="static", look=Look(color="blue"))
    world.add_body(Circle(9), look=Look(color="white")).enabled = False
    worlds = Worlds(world, 2, threads=2)
    worlds[green].position = places = np.array([(2, 1), (3, -1.5)])
    camera = Camera((100, 80), center=(0, 0), scale=10, y_down=y_down)
    pictures = worlds.render((100, 80), camera, background="black")
    assert (pictures.shape, pictures.dtype) == ((2, 80, 100, 3), np.uint8)
    for picture, place in zip(pictures / 255, places, strict=True):
        assert picture.sum(axis=(0, 1)) == pytest.approx([300, 100 * math.pi, 150], rel=0.01)
        middle = np.average(np.indices((80, 100)).reshape(2, -1), 1, picture[..., 1].ravel()) + 0.5
        assert middle[::-1] == pytest.approx(camera.to_screen(place), abs=0.02)
        for along in np.linspace(0.15, 0.85, 15):  # every way to cut an L in two crosses these
            for point in (along, along), (along, 1), (1, along):
                column, row = map(int, camera.to_screen(red.to_world(point)))
                assert picture[row, column, 0] == 1
    camera.follow(green)
    assert (worlds.render((50, 40), camera)[:, 20, 25] == (0, 255, 0)).all()
    assert len(np.unique(worlds.render((32, 32)).reshape(-1, 3), axis=0)) > 3
