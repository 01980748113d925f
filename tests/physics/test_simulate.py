"""`simulate` returns the motion as arrays."""

import copy

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from carom import Box, Circle, World, record, simulate


def test_a_run_holds_the_parabola():
    world = World((0, -10))
    world.add_body(Box(1, 1), kind="static", position=(-9, 0))
    ball = world.add_body(Circle(0.1), velocity=(3, 8), angular_velocity=2, name="ball")
    run = simulate(world, 1.5)
    t = np.linspace(0, 1.5, 91)
    assert (run.bodies, run.positions.shape) == ((ball,), (91, 1, 2))
    assert run.time == pytest.approx(t)
    assert run[ball].position == pytest.approx(np.column_stack([3 * t, 8 * t - 5 * t**2]))
    assert run[ball].velocity[:, 1] == pytest.approx(8 - 10 * t)
    assert run["ball"].angle == pytest.approx(2 * t)
    assert run["ball"].angular_velocity == pytest.approx(2)


@settings(max_examples=20)
@given(st.floats(0, 1), st.none() | st.floats(1e-300, 500), st.floats(0, 1))
def test_a_run_is_what_record_writes_as_bodies_come_and_go(tmp_path_factory, seconds, fps, when):
    def swapping(world):
        first = world.bodies[0]

        @world.on_step
        def swap(dt):
            if world.time > when and not first.removed:
                world.remove(first)
                world.add_body(Circle(1), name="second")

        return world

    world = World()
    world.add_bodies(Circle(1), [(5, 0), (9, 0)], velocities=(1, 2))
    path = tmp_path_factory.mktemp("run") / "a.npz"
    record(swapping(copy.deepcopy(world)), path, seconds=seconds, fps=fps)
    run = simulate(swapping(world), seconds, fps=fps)
    assert run.time[-1] == pytest.approx(seconds, abs=world.dt * 0.51)
    with np.load(path) as written:
        assert len(written) == 6
        for name, array in written.items():
            np.testing.assert_array_equal(getattr(run, name), array)
    for body in run.bodies:
        assert np.isnan(run[body].angle[-1]) == body.removed


def test_mistakes_are_named():
    world = World()
    floor = world.add_body(Box(9, 1), kind="static")
    world.add_bodies(Circle(0.1), [(0, 1), (1, 1)], name="ball")
    with pytest.raises(ValueError, match="seconds"):
        simulate(world, -1)
    with pytest.raises(ValueError, match="fps"):
        simulate(world, 1, fps=0)
    run = simulate(world, 0)
    assert run.time.tolist() == [0]
    for key, message in (floor, "static"), ("ball", "2 bodies"), ("bal", "did you mean"):
        with pytest.raises(KeyError, match=message):
            run[key]
    with pytest.raises(TypeError, match="a body or its name"):
        run[0]
