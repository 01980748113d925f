"""A bad value raises at once, names its argument, and leaves the world as it was."""

import math
from types import SimpleNamespace

import invariants
import numpy as np
import pytest

from carom import Box, Circle, Hinge, Material, RemovedError, World

NAN, INF = math.nan, math.inf
NUMBER = [NAN, INF, -INF, 10**400, "1", (1,), 1j, True]
NOT_NEGATIVE = [*NUMBER, -1]
SIZE = [*NOT_NEGATIVE, 0]
MASS = [*SIZE, 1e-300, 1e300]
VECTOR = [(NAN, 0), (0, INF), (1,), (1, 2, 3), 1, "xy", ("1", "2"), {1, 2}, np.zeros((2, 2))]
POINT = [*VECTOR, (1e300, 0)]
FLAG = [2, "yes", None, 0.5]
NUMBERS = [NAN, [1, INF], [1], [1, 1, 1], np.ones((2, 1)), ["a", "b"], "ab"]
VECTORS = [1, (NAN, 0), [(0, 0), (0, INF)], np.zeros((3, 2)), np.zeros((2, 3)), [(0, 0), (1,)]]

BODY = {
    "kind": ["Dynamic", "statik", None, 1],
    "position": [*POINT, None],
    "angle": NUMBER,
    "velocity": VECTOR,
    "angular_velocity": NUMBER,
    "material": [0.5, "wood", Material],
    "mass": MASS,
    "linear_damping": NOT_NEGATIVE,
    "angular_damping": NOT_NEGATIVE,
    "gravity_scale": NUMBER,
    "fixed_rotation": FLAG,
    "max_speed": [NAN, -1, "fast"],
    "look": ["red", (1, 2, 3)],
    "name": [1, b"name"],
}
GROUP = {
    "positions": [*VECTORS, (1e300, 0)],
    "velocities": VECTORS,
    "angles": NUMBERS,
    "masses": [*NUMBERS, [1, 0], [1, 1e300]],
}
WORLD = {"gravity": VECTOR, "dt": [*SIZE, 1e-300], "substeps": [0, 1.5, 10**6], "sleep": FLAG}


@pytest.fixture
def scene():
    world = World.screen(800, 600)
    ball = world.add_body(Circle(10), position=(400, 590))
    paddle = world.add_body(Box(50, 10), kind="kinematic", position=(100, 100))
    pair = world.add_bodies(Box(20, 20), [(200, 590), (200, 570)])
    gone = world.add_body(Circle(1), name="gone", data=7)
    world.remove(gone)
    world.step()
    ball.apply_force((1, 0))
    before = invariants.everything(world), world.events
    yield SimpleNamespace(world=world, ball=ball, paddle=paddle, pair=pair, gone=gone)
    assert (invariants.everything(world), world.events) == before


def refuses(call, name, values):
    for value in values:
        with pytest.raises((ValueError, TypeError), match=name):
            call(value)


@pytest.mark.parametrize("name", BODY)
def test_body_option(scene, name):
    refuses(lambda bad: scene.world.add_body(Circle(1), **{name: bad}), name, BODY[name])
    refuses(lambda bad: setattr(scene.ball, name, bad), name, BODY[name])
    refuses(lambda bad: scene.world.add_bodies(Circle(1), [], **{name: bad}), name, BODY[name])


@pytest.mark.parametrize(
    ("name", "values"), [("inertia", MASS), ("center_of_mass", POINT), ("asleep", FLAG)]
)
def test_body_attribute(scene, name, values):
    refuses(lambda bad: setattr(scene.ball, name, bad), name, values)


@pytest.mark.parametrize(("name", "values"), [*GROUP.items(), ("angular_velocities", NUMBERS)])
def test_group_array(scene, name, values):
    refuses(lambda bad: setattr(scene.pair, name, bad), name, values)


@pytest.mark.parametrize("name", ["velocities", "angles", "masses", "scales"])
def test_array_of_new_bodies(scene, name):
    values = GROUP.get(name, [*NUMBERS, [1, 0], [1, -1], [1, 1e300], [1e-300, 1]])
    places = [(0, 0), (5, 0)]
    refuses(lambda bad: scene.world.add_bodies(Circle(1), places, **{name: bad}), name, values)


@pytest.mark.parametrize("name", WORLD)
def test_world_setting(scene, name):
    refuses(lambda bad: World(**{name: bad}), name, WORLD[name])
    refuses(lambda bad: setattr(scene.world, name, bad), name, WORLD[name])


CALLS = [
    ("units_per_meter", SIZE, lambda s, bad: World(units_per_meter=bad)),
    ("y_down", FLAG, lambda s, bad: World(y_down=bad)),
    ("threads", [0, -1, 1.5, "2"], lambda s, bad: World(threads=bad)),
    ("seed", [-1, 2**64, 0.5, None], lambda s, bad: World(seed=bad)),
    ("width", SIZE, lambda s, bad: World.screen(bad, 1)),
    ("height", SIZE, lambda s, bad: World.screen(1, bad)),
    ("speed", NOT_NEGATIVE, lambda s, bad: setattr(s.world, "speed", bad)),
    ("dt", [*NOT_NEGATIVE, 1e300], lambda s, bad: s.world.step(bad)),
    ("elapsed", [*NOT_NEGATIVE, None], lambda s, bad: s.world.advance(bad)),
    ("shapes", [1, None, Circle, [Circle(1)]], lambda s, bad: s.world.add_body(Circle(1), bad)),
    ("shape", [1, None, "box", [1]], lambda s, bad: s.world.add_bodies(bad, [(0, 0)])),
    ("positions", [*VECTORS[:3], (0, 0), None], lambda s, bad: s.world.add_bodies(Box(1, 1), bad)),
    ("corner", [*POINT, (5, 5), (5, 0)], lambda s, bad: s.world.add_walls(bad, (5, 5))),
    ("corner", [(-1e15, 0)], lambda s, bad: s.world.add_walls(bad, (0, 5))),
    ("material", [1], lambda s, bad: s.world.add_walls((0, 0), (1, 1), material=bad)),
    ("opposite", [*POINT, (0, 9)], lambda s, bad: s.world.walls.resize((0, 0), bad)),
    ("thing", [None, 1, "ball", Hinge], lambda s, bad: s.world.add(bad)),
    ("thing", [None, 1, Circle(1), []], lambda s, bad: s.world.remove(bad)),
    ("state", [None, b""], lambda s, bad: s.world.restore(bad)),
    ("callback", [None, 1], lambda s, bad: s.world.on_hit(bad)),
    ("callback", [None, 1], lambda s, bad: s.world.on_step(bad)),
    ("callback", [None, 1], lambda s, bad: s.ball.on_begin(bad)),
    ("callback", [None, print], lambda s, bad: s.world.off(bad)),
    ("shape", [None, 1], lambda s, bad: s.ball.add_shape(bad)),
    ("shape", [None, Circle(3)], lambda s, bad: s.ball.remove_shape(bad)),
    ("force", VECTOR, lambda s, bad: s.ball.apply_force(bad)),
    ("at", VECTOR, lambda s, bad: s.ball.apply_force((1, 0), at=bad)),
    ("impulse", VECTOR, lambda s, bad: s.ball.apply_impulse(bad)),
    ("impulse", [(1e308, 0)], lambda s, bad: s.ball.apply_impulse(bad, at=(0, 0))),
    ("torque", NUMBER, lambda s, bad: s.ball.apply_torque(bad)),
    ("forces", VECTORS, lambda s, bad: s.pair.apply_forces(bad)),
    ("position", POINT, lambda s, bad: s.paddle.move_to(bad)),
    ("angle", NUMBER, lambda s, bad: s.paddle.move_to((0, 0), angle=bad)),
    ("kinematic", [(0, 0)], lambda s, bad: s.ball.move_to(bad)),
    ("static", [(1, 0)], lambda s, bad: setattr(s.world.walls.left, "velocity", bad)),
    ("static", [(1, 0)], lambda s, bad: setattr(s.world.bodies, "velocities", bad)),
    ("static", [(1, 0)], lambda s, bad: s.world.add_body(kind="static", velocity=bad)),
    ("inertia", [1], lambda s, bad: setattr(s.paddle, "inertia", bad)),
    ("density", [1e300], lambda s, bad: setattr(s.ball, "material", Material(density=bad))),
    (
        "density",
        [1e300],
        lambda s, bad: s.ball.add_shape(Box(1, 1, material=Material(density=bad))),
    ),
]


@pytest.mark.parametrize(("name", "values", "call"), CALLS, ids=[name for name, _, _ in CALLS])
def test_argument(scene, name, values, call):
    refuses(lambda bad: call(scene, bad), name, values)


def test_misspelt_keyword_gets_a_suggestion(scene):
    with pytest.raises(TypeError, match="did you mean 'velocity'"):
        scene.world.add_body(Circle(1), velocty=(1, 0))
    with pytest.raises(TypeError, match="did you mean 'velocities'"):
        scene.world.add_bodies(Circle(1), [(0, 0)], velocity=(1, 0))
    with pytest.raises(TypeError, match="did you mean 'substeps'"):
        World.screen(1, 1, substep=2)


def test_misspelt_attribute_is_an_error(scene):
    world = scene.world
    for thing in (world, scene.ball, scene.pair, world.walls, world.events, world.events.hits):
        with pytest.raises(AttributeError):
            thing.positon = (0, 0)


def test_options_are_keyword_only(scene):
    calls = [
        lambda: World((0, 0), 100),
        lambda: scene.world.add_walls((0, 0), (1, 1), Material()),
        lambda: scene.world.add_bodies(Circle(1), [(0, 0)], 2),
        lambda: scene.ball.apply_force((1, 0), (0, 0)),
        lambda: scene.ball.apply_impulse((1, 0), (0, 0)),
    ]
    for call in calls:
        with pytest.raises(TypeError, match="positional"):
            call()


def test_things_of_another_world_are_refused(scene):
    other = World.screen(10, 10)
    stranger = other.add_body(Circle(1))
    calls = [
        lambda: scene.world.remove(stranger),
        lambda: scene.world.remove(other.bodies),
        lambda: scene.world.remove(other.walls),
        lambda: scene.world.restore(other.snapshot()),
        lambda: scene.world.add(Hinge(stranger, None, (0, 0))),
        lambda: Hinge(scene.ball, stranger, (0, 0)),
    ]
    for call in calls:
        with pytest.raises(ValueError, match="another world"):
            call()


def test_removed_body_keeps_only_its_name_and_data(scene):
    gone = scene.gone
    assert (gone.name, gone.data, gone.removed) == ("gone", 7, True)
    assert gone in {gone}
    kept = {"name", "data", "removed", "world"}
    arguments = {"move_to": (0, 0), "apply_torque": 1, "add_shape": Box(1, 1)}
    arguments["remove_shape"] = arguments["carve"] = Circle(1)
    with pytest.raises(RemovedError, match="gone"):
        gone.replace_shape(Circle(1), Circle(2))
    kept.add("replace_shape")  # which alone takes two arguments
    for name in {name for name in dir(gone) if name[0] != "_"} - kept:
        with pytest.raises(RemovedError, match="gone"):
            getattr(gone, name)(print if name[:3] == "on_" else arguments.get(name, (0, 0)))
    for name in [*BODY, "inertia", "center_of_mass", "asleep", "data"]:
        with pytest.raises(RemovedError, match="gone"):
            setattr(gone, name, getattr(scene.ball, name))
    for call in (scene.world.remove, scene.world.add, lambda body: Hinge(body, None, (0, 0))):
        with pytest.raises(RemovedError, match="gone"):
            call(gone)
