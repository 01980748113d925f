"""A body that turns absurd is named and contained."""

import numpy as np
import pytest

from carom import Box, Circle, Hinge, RunawayError, Vec2, World, simulate

ABUSES = {
    "force": lambda body: body.apply_force((1e300, 0)),
    "overflow": lambda body: body.apply_force((0, -1.7e308)),
    "torque": lambda body: body.apply_torque(1e300),
    "impulse": lambda body: body.apply_impulse((-1e300, 1e300)),
    "gravity": lambda body: setattr(body, "gravity_scale", 1e300),
}


@pytest.mark.parametrize("abuse", ABUSES.values(), ids=ABUSES)
@pytest.mark.parametrize("place", [(5, 1.5), (2, 7)], ids=["in-a-stack", "in-flight"])
def test_runaway_is_named_and_harms_no_other_body(lab, abuse, place):
    rig = lab.room(10, 10)
    bottom = rig.box((5, 0.5))
    rig.box((5, 2.5))
    rocket = rig.box(place, name="rocket", mass=0.01)
    rig.run(0.1)
    abuse(rocket.body)
    with pytest.raises(RunawayError, match="rocket") as caught:
        rig.world.step()
    assert list(caught.value.bodies) == [rocket.body]

    rig.world.remove(rocket.body)
    assert np.abs(rig.velocities()).max() < 2
    rig.run(3)
    assert rig.positions() == pytest.approx(np.array([(5, 0.5), (5, 1.5)]), abs=0.02)
    assert bottom.velocity.length < 0.01
    assert np.isfinite(rig.world.kinetic_energy)


def test_every_runaway_of_a_step_is_listed(lab):
    rig = lab.world()
    balls = [rig.ball((2 * i, 0)).body for i in range(5)]
    for ball in balls[1::2]:
        ball.apply_force((1e300, 0))
    with pytest.raises(RunawayError) as caught:
        rig.world.advance(0.1)
    assert set(caught.value.bodies) == set(balls[1::2])


def test_restore_recovers_from_a_runaway(lab):
    rig = lab.world()
    ball = rig.ball()
    state = rig.world.snapshot()
    ball.body.apply_force((1e300, 0))
    with pytest.raises(RunawayError):
        rig.world.step()
    rig.world.restore(state)
    rig.run(1)
    assert ball.position == pytest.approx((0, -5), abs=1e-6)


def test_orbital_speed_is_no_runaway(lab):
    rig = lab.world(gravity=(0, 0))
    ball = rig.ball(velocity=(30_000, 0))
    rig.run(1)
    assert ball.position == pytest.approx((30_000, 0))


def test_an_island_that_blows_up_is_stopped_whole_and_harms_no_other():
    """Small bodies on arms forty times their size are beyond the solver, once they heap up."""
    rng, world = np.random.default_rng(0), World()
    world.add_walls((0, 0), (20, 12))
    far = world.add_body(Circle(0.1), position=(100, 0))
    for at in np.mgrid[5:15:40j, 5:7:10j].reshape(2, -1).T:
        end = at + Vec2.from_angle(rng.uniform(0, 6.28), length=4)
        ends = world.add_body(Circle(0.1), position=at), world.add_body(Box(0.1, 0.1), position=end)
        world.add(Hinge(*ends, at))
    with pytest.raises(RunawayError):
        simulate(world, 5)
    assert world.stats.pairs < 10 * len(world.bodies)
    assert far.velocity.y == pytest.approx(-9.81 * world.time)
