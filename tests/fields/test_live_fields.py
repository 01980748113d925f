import contextlib
import copy
import inspect
import math
import pickle

import numpy as np
import pytest
from lab import WEIGHTLESS

from carom import (
    Attractor,
    Box,
    Circle,
    Drag,
    Emitter,
    Field,
    Jitter,
    MutualGravity,
    Pool,
    RemovedError,
    Rod,
    RunawayError,
    Segment,
    Spring,
    Wind,
    World,
)

EXAMPLES = {
    Wind: {"force": (3, 0)},
    Drag: {"constant": 0.1, "quadratic": 0.2, "region": Circle(3, (2, 2))},
    Pool: {"region": Box(8, 2, (4, 1))},
    Attractor: {"position": (4, 4), "strength": 9},
    MutualGravity: {"G": 0.5},
    Jitter: {"acceleration": 4},
    Emitter: {"position": (4, 4), "rate": 400, "lifetime": (1, 2), "speed": 5, "bounce": 0.5},
}


def resting_ball():
    world = World()
    world.add_walls((-20, 0), (20, 20))
    ball = world.add_body(Circle(0.5), position=(0, 0.5))
    return world, ball


def run(world, steps):
    for _ in range(steps):
        world.step()


@pytest.mark.parametrize(
    ("field", "name", "value"),
    [
        (lambda: Wind((0, 0)), "force", (0, 50)),
        (lambda: Wind((0, 50), region=Box(1, 1, (9, 9))), "region", None),
        (lambda: Pool(Box(9, 9), density=0.1), "density", 5),
        (lambda: Pool(Box(1, 1, (9, 9))), "region", Box(9, 9)),
        (lambda: Drag(linear=50), "flow", (0, 5)),
        (lambda: Attractor((15, 15), 900), "position", (0, 5)),
    ],
)
def test_a_change_wakes_a_sleeping_body_and_the_same_value_does_not(field, name, value):
    world, ball = resting_ball()
    field = world.add(field())
    if isinstance(field, Attractor):
        ball.fixed_rotation = True
    run(world, 120)
    setattr(field, name, getattr(field, name))
    assert ball.asleep
    setattr(field, name, value)
    run(world, 30)
    assert ball.position.y > 1


def test_a_body_held_on_the_ceiling_falls_when_the_wind_is_removed():
    world, ball = resting_ball()
    run(world, 60)
    wind = world.add(Wind((0, 50)))
    run(world, 180)
    assert ball.asleep
    world.remove(wind)
    run(world, 60)
    assert ball.position.y == pytest.approx(19.5 - 9.81 / 2, abs=0.05)


def test_a_far_region_lets_a_body_sleep_on():
    world, ball = resting_ball()
    run(world, 60)
    world.add(Wind((0, 50), region=Box(1, 1, (9, 9)))).force = (5, 5)
    assert ball.asleep


def test_an_approaching_magnet_lifts_a_sleeping_body():
    world, ball = resting_ball()
    magnet = world.add_body(kind="static", position=(0, 1000))
    attractor = world.add(Attractor(magnet, 900))
    run(world, 60)
    assert ball.asleep
    magnet.position = (0, 5)
    run(world, 20)
    assert ball.position.y > 1
    world.remove(magnet)
    assert attractor.removed
    assert world.fields == ()


def test_a_lone_body_is_drawn_to_one_that_comes_later():
    world = World(WEIGHTLESS)
    world.add(MutualGravity(1))
    first = world.add_body(Circle(0.5))
    run(world, 120)
    world.add_body(Circle(0.5), position=(10, 0), mass=100)
    world.step()
    assert first.velocity.x == pytest.approx(1 / 60)


def test_an_attractor_can_leave_its_body():
    world = World(WEIGHTLESS)
    body = world.add_body(Circle(1))
    attractor = world.add(Attractor(body, 100))
    attractor.position = (10, 0)
    world.step()
    assert body.velocity.x == pytest.approx(1 / 60)
    world.remove(body)
    assert world.fields == (attractor,)


def test_removing_a_field_leaves_the_others_in_order_and_live():
    world = World(WEIGHTLESS)
    body = world.add_body(mass=1)
    first, second, third = (world.add(Wind((x, 0), region=Circle(x))) for x in (1, 2, 4))
    world.remove(first)
    third.force = (8, 0)
    world.step(0.5)
    assert world.fields == (second, third)
    assert body.velocity.x == pytest.approx(5)
    with pytest.raises(RemovedError):
        first.force = (1, 1)


def test_a_pendulum_leans_with_the_wind(lab):
    rig, scale = lab.world(), lab.scale
    bob = rig.ball((0, -2), 0.1, mass=2)
    rig.world.add(Rod(bob.body, None, bob.body.position, (0, 0)))
    rig.world.add(Wind((15 * scale**3, 0)))
    rig.world.add(Drag(linear=8 * scale**2))
    rig.run(8)
    assert bob.position == pytest.approx((2 * 15 / 25, -2 * 20 / 25), abs=0.005)


def test_drag_does_not_change_how_far_a_weight_stretches_a_spring(lab):
    rig, scale = lab.world(), lab.scale
    bob = rig.ball((0, -1), 0.1, mass=1)
    rig.world.add(Spring(bob.body, None, bob.body.position, (0, 0), 20 * scale**2))
    rig.world.add(Drag(linear=6 * scale**2))
    rig.run(8)
    assert -1 - bob.position.y == pytest.approx(10 / 20, rel=0.005)


@pytest.mark.parametrize("count", [3, 600])
def test_a_runaway_does_not_take_the_bodies_that_it_attracts_with_it(count):
    world = World(WEIGHTLESS)
    world.add(MutualGravity(1))
    group = world.add_bodies((), [(x, 0) for x in range(count)])
    group[0].velocity = (1e300, 0)
    with pytest.raises(RunawayError) as caught:
        world.step()
    assert caught.value.bodies == (group[0],)


@pytest.mark.parametrize("kind", EXAMPLES)
@pytest.mark.parametrize("size", [1e-300, 1e300])
def test_an_absurd_setting_is_refused_or_reported_and_leaves_all_finite(kind, size):
    for name in inspect.signature(kind).parameters:
        world = World()
        world.add_walls((0, 0), (8, 8))
        world.add_body(Box(1, 1), position=(3, 1.8), velocity=(1, 0))
        world.add_body(Circle(1), position=(5, 4))
        thing = world.add(kind(**EXAMPLES[kind]))
        with contextlib.suppress(TypeError, ValueError):
            setattr(thing, name, (size, size) if name in ("force", "flow") else size)
        with contextlib.suppress(RunawayError):
            run(world, 50)
        assert np.isfinite([world.bodies.positions, world.bodies.velocities]).all(), name
        assert all(np.isfinite(emitter.positions).all() for emitter in world.emitters), name


def test_a_world_of_every_field_replays_exactly(lab):
    rig = lab.room(8, 6)
    rig.scatter(20, 8, 6, seed=1)
    world = rig.world
    for kind, arguments in EXAMPLES.items():
        world.add(kind(**arguments))

    def future(world):
        run(world, 60)
        return world.bodies.positions.tobytes(), world.emitters[0].positions.tobytes()

    run(world, 30)
    state, copies = world.snapshot(), [copy.deepcopy(world), pickle.loads(pickle.dumps(world))]
    expected = future(world)
    wind, drag = world.fields[:2]
    wind.force = (9, 9)
    world.remove(drag)
    world.remove(world.emitters[0])
    late = world.add(Jitter(1))
    world.restore(state)
    assert (wind.force, drag.removed, late.removed) == ((3, 0), False, True)
    assert [future(each) for each in (world, *copies)] == [expected] * 3


@pytest.mark.parametrize("kind", EXAMPLES)
def test_every_argument_is_a_property_that_refuses_nan(kind):
    thing = World().add(kind(**EXAMPLES[kind]))
    arguments = {name: getattr(thing, name) for name in inspect.signature(kind).parameters}
    twin = kind(**arguments)
    for name, value in arguments.items():
        for bad in (math.nan, (math.nan, 0), "nonsense"):
            with pytest.raises((TypeError, ValueError), match=name):
                setattr(thing, name, bad)
            with pytest.raises((TypeError, ValueError), match=name):
                kind(**{**arguments, name: bad})
        assert getattr(thing, name) == getattr(twin, name) == value
    with pytest.raises(AttributeError):
        thing.strenght = 1


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Drag(linear=-1), "linear"),
        (lambda: Pool(Segment((0, 0), (1, 0))), "region must have an area"),
        (lambda: Pool(None), "region"),
        (lambda: Pool(Box(1, 1), density=0), "density"),
        (lambda: MutualGravity(1, theta=2), "theta"),
        (lambda: Jitter(-1), "acceleration"),
        (lambda: Emitter((0, 0), 1, -1, 1), "lifetime"),
        (lambda: Emitter((0, 0), 1, (2, 1), 1), "lifetime"),
        (lambda: Emitter((0, 0), 1e9, 1, 1), "rate times lifetime"),
        (lambda: Emitter((0, 0), 1, 1, 1, spread=90), "radians"),
        (lambda: Emitter((0, 0), 1, 1, 1, color=["red", "bleu"]), "blue"),
        (lambda: Emitter((0, 0), 1, 1, 1).burst(3), "world.add"),
        (lambda: World().add(Emitter((0, 0), 1, 1, 1)).burst(-1), "n must"),
        (lambda: World().explode((0, 0), 0, 1), "radius"),
        (Field, "base class"),
    ],
)
def test_bad_values_are_named(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make()


def test_a_body_of_another_world_is_refused_and_changes_nothing():
    world, stranger = World(), World().add_body(Circle(1))
    attractor = world.add(Attractor((1, 2), 1))
    with pytest.raises(ValueError, match="another world"):
        attractor.position = stranger
    with pytest.raises(ValueError, match="another world"):
        world.add(Emitter(stranger, 1, 1, 1))
    assert (world.fields, world.emitters, attractor.position) == ((attractor,), (), (1, 2))


def test_an_explosion_fades_with_the_distance_to_each_surface(lab):
    rig = lab.world(WEIGHTLESS)
    near, heavy = rig.ball((1.5, 0), mass=1), rig.ball((0, -3.5), mass=2)
    far, wall = rig.ball((-4.6, 0), mass=1), rig.box((0, 2), kind="static")
    rig.run(1)
    struck = rig.world.explode((0, 0), 4 * lab.scale, 8 * lab.scale**3)
    rig.run(1)
    assert struck == [near.body, heavy.body]
    assert near.position == pytest.approx((1.5 + 6, 0))
    assert heavy.velocity == pytest.approx((0, -1))
    assert far.velocity == wall.velocity == (0, 0)


def test_an_explosion_under_one_end_of_a_plank_spins_it():
    world = World(WEIGHTLESS)
    plank = world.add_body(Box(4, 1))
    world.explode((1.5, -1.5), 2, 8)
    assert plank.velocity == pytest.approx((0, 1))
    assert plank.angular_velocity == pytest.approx(4 * 1.5 / plank.inertia)


def test_an_explosion_inside_a_body_pushes_it_in_full_unless_dead_centre():
    world = World(WEIGHTLESS)
    aside, centred = (world.add_body(Box(4, 4), position=(x, 0), mass=1) for x in (1, 0))
    world.explode((0, 0), 1, 3)
    assert (aside.velocity, centred.velocity) == ((3, 0), (0, 0))
