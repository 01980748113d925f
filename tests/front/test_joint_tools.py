"""Joints as they are drawn, made with the mouse, and used in the gallery."""

import gc
import weakref

import numpy as np
import pygame
import pytest

from carom import Box, Circle, Grab, Hinge, Pulley, Rod, Rope, Slider, Spring, World
from carom.scenes import bridge, cradle, double_pendulum, gears, ragdoll


def run(world, seconds):
    for _ in range(round(seconds / world.dt)):
        world.step()
    return world


@pytest.fixture
def user(sandbox):
    """Two weightless boxes, at (400, 300) and (600, 300)."""
    world = World.screen(900, 600, gravity=(0, 0))
    world.add_bodies(Box(60, 60), [(400, 300), (600, 300)])
    return sandbox(world)


def hold(user, *pixels):
    user.send(pygame.MOUSEBUTTONDOWN, pos=pixels[0], button=pygame.BUTTON_LEFT)
    for pixel in pixels[1:]:
        user.send(pygame.MOUSEMOTION, pos=pixel)
        user.wait(1 / 60)


def test_by_default_a_body_is_dragged_and_thrown_and_empty_space_gets_a_ball(user):
    world = user.session.world
    hold(user, *((400, 300 + 5 * i) for i in range(30)))
    user.send(pygame.MOUSEBUTTONUP, pos=(400, 445), button=pygame.BUTTON_LEFT)
    assert world.bodies.dynamic[0].velocity == pytest.approx((0, 300), abs=30)
    assert (world.joints, len(world.bodies.dynamic)) == ((), 2)
    user.click((500, 200))
    assert len(world.bodies.dynamic) == 3


def test_rewinding_leaves_no_grab_behind(user):
    world = user.session.world
    hold(user, *((400, 300 + i) for i in range(30)))
    user.session.seek(0.25)
    user.send(pygame.MOUSEMOTION, pos=(300, 300))
    user.send(pygame.MOUSEBUTTONUP, pos=(300, 300), button=pygame.BUTTON_LEFT)
    user.session.seek(0.4)
    assert (world.joints, len(world.bodies.dynamic)) == ((), 2)


def test_the_hinge_tool_pins_a_body_or_joins_two(user):
    world = user.session.world
    left, right = world.bodies.dynamic
    user.press("Hinge")
    user.click((500, 450))
    user.click((410, 310))
    user.drag((600, 300), (390, 290))
    made = [(type(joint), joint.a, joint.b, joint.anchor) for joint in world.joints]
    assert made == [(Hinge, left, None, (410, 310)), (Hinge, right, left, (390, 290))]


def test_the_spring_tool_joins_bodies_or_the_background_in_either_direction(user):
    world = user.session.world
    left, right = world.bodies.dynamic
    user.press("Spring")
    user.click((400, 300))
    user.drag((300, 450), (500, 450))
    user.drag((400, 300), (600, 300))
    user.drag((600, 150), (600, 300))
    made = [(joint.a, joint.b, joint.rest_length) for joint in world.joints]
    assert made == [(left, right, 200), (right, None, 150)]


@pytest.mark.parametrize(
    "make",
    [
        lambda ball: Rod(ball, None, (20, 60), (140, 60)),
        lambda ball: Rope(ball, None, (20, 60), (140, 60)),
        lambda ball: Spring(ball, None, (20, 60), (140, 60), 1),
        lambda ball: Hinge(ball, None, (140, 60)),
        lambda ball: Slider(ball, None, (20, 60), (1, 0), limits=(0, 120)),
        lambda ball: Pulley(ball, None, (20, 60), (140, 90), (50, 60), (140, 60)),
    ],
)
def test_a_joint_is_drawn_until_it_is_removed(render, make):
    world = World.screen(160, 120)
    ball = world.add_body(Circle(8), position=(20, 60))
    before, joint = render(world), world.add(make(ball))
    assert (render(world) != before)[35:135, 40:80].any(axis=(1, 2)).all()
    world.remove(joint)
    assert (render(world) == before).all()


def test_a_slack_rope_sags_and_a_drawn_joint_keeps_no_world_alive(render):
    world = World.screen(160, 120)
    ball = world.add_body(Circle(8), position=(30, 40))
    world.add(Rope(ball, None, (30, 40), (130, 40), length=120))
    world.add(Grab(ball, (30, 40)))
    lowest = np.flatnonzero(render(world)[80, :110, 3]).max()
    assert lowest == pytest.approx(40 + 29.2, abs=3)  # the sag of a catenary
    reference = weakref.ref(world)
    del world, ball
    gc.collect()
    assert reference() is None


def test_the_cradle_sends_one_ball_out():
    speeds = np.hypot(*run(cradle.build(), 1.3).bodies.dynamic.velocities.T)
    assert speeds[:-1].max() < 0.01 * speeds[-1]


def test_the_double_pendulums_start_together_and_part():
    world = double_pendulum.build()
    assert np.ptp(run(world, 1).bodies.dynamic.positions[1::2], axis=0).max() < 0.05
    spreads = [np.ptp(run(world, 1).bodies.dynamic.positions[1::2, 0]) for _ in range(20)]
    assert max(spreads) > 1


def test_the_car_crosses_the_bridge_and_comes_back():
    world = run(bridge.build(), 6)
    car = next(body for body in world.bodies if body.name == "car")
    assert car.position.x > bridge.SPAN / 2
    assert bridge.on_key(world, "left")
    run(world, 7)
    assert car.position.x < -bridge.SPAN / 2
    assert abs(car.angle) < 0.5


def test_the_ragdolls_land_whole_and_within_their_limits():
    for joint in run(ragdoll.build(), 6).joints:
        assert (joint.anchor_a - joint.anchor_b).length < 0.002
        assert joint.limits[0] - 0.02 < joint.angle < joint.limits[1] + 0.02


def test_the_gears_teeth_pass_at_one_rate():
    cogs = run(gears.build(), 3).bodies.dynamic[: len(gears.TRAIN)]
    rates = cogs.angular_velocities * [teeth for teeth, _ in gears.TRAIN]
    assert rates == pytest.approx([36, -36, 36, -36], rel=0.005)
