import math
from pathlib import Path

import numpy as np
import pygame
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from carom import Box, Circle, Material, World, scenes
from carom.sandbox.commands import COMMANDS
from carom.sandbox.energy import EnergyLog
from carom.sandbox.sliders import FRICTION
from carom.sandbox.timeline import Timeline
from carom.view import Camera


@pytest.fixture
def world():
    world = World.screen(1000, 600)
    world.add_body(Circle(20), position=(500, 200), material=Material(restitution=0.9), name="ball")
    return world


@pytest.fixture
def ball(world):
    return world.bodies.dynamic[0]


@pytest.fixture
def user(sandbox, world):
    return sandbox(world)


def test_a_click_drops_a_ball_and_a_drag_throws_one(user, world):
    user.click((300, 400))
    user.drag((600, 400), (650, 400))
    _, dropped, thrown = world.bodies.dynamic
    assert (dropped.position, dropped.velocity) == ((300, 400), (0, 0))
    assert thrown.velocity.x > 0 == thrown.velocity.y


def test_a_click_on_a_control_drops_nothing(user, world):
    user.press("Slow")
    user.press("toolbar", 0.8)
    assert len(world.bodies.dynamic) == 1


def test_keys_add_balls_and_change_gravity_and_friction(user, world, ball):
    user.key("b", "b", "up", "right")
    assert len(world.bodies.dynamic) == 3
    assert world.gravity == pytest.approx((0, 1081))
    assert ball.material == Material(friction=0.7, restitution=0.9)


def test_speed_and_gravity_go_to_zero_and_come_back(user, world, ball):
    user.key(*["z"] * 6, *["down"] * 12)
    user.wait(0.1)
    assert (world.speed, world.gravity, ball.position) == (0, (0, 0), (500, 200))
    user.key("a", "up")
    assert (world.speed, world.gravity) == (0.25, (0, 100))


def test_sliders_set_the_world(user, world, ball):
    for name in ("Gravity", "Friction", "Bounce", "Speed", "Update rate"):
        user.press(name, 1)
    assert (world.gravity, world.speed, world.dt) == ((0, 3000), 4, 1 / 240)
    assert ball.material == Material(friction=1.5, restitution=1)


def test_a_slider_acts_as_setting_each_material_does(sandbox):
    def slope():
        world = World((3, -10))
        world.add_body(Box(100, 1), kind="static", position=(0, -1))
        world.add_bodies(
            Box(1, 1), [(0, 0), (3, 0)], scales=[1, 0.99], material=Material(density=3)
        )
        world.add_body(Box(1, 1, material=Material(friction=0.01)), position=(-40, 0))
        for _ in range(60):
            world.step()
        return world

    slid, assigned = slope(), slope()
    assert slid.bodies[1].asleep
    FRICTION.slide(sandbox(slid).session, 0.1)
    for body in assigned.bodies:
        body.material = Material(density=body.material.density, friction=0.15)
    for _ in range(30):
        slid.step()
        assigned.step()
    assert [b.material for b in slid.bodies] == [b.material for b in assigned.bodies]
    assert slid.bodies.velocities == pytest.approx(assigned.bodies.velocities)
    assert slid.bodies[1].velocity.x == pytest.approx((3 - 0.15 * 10) * 0.5, rel=0.05)


def test_pause_step_and_slow_motion(user, world):
    user.key("space")
    user.wait(0.1)
    assert world.time == 0
    user.press("Step")
    assert world.time == world.dt
    user.key("space", "s")
    user.wait(1)
    assert world.time == pytest.approx(world.dt + 0.2, abs=1.01 * world.dt)


def test_reset_undoes_everything(user, world, ball):
    user.key("b")
    user.wait(0.3)
    user.key("r")
    assert (world.time, ball.position, len(world.bodies.dynamic)) == (0, (500, 200), 1)


def test_the_timeline_goes_back_and_returns_to_the_present(user, world, ball):
    user.wait(0.6)
    present = (world.time, ball.position)
    user.press("timeline", 0.5)
    assert user.session.paused
    assert world.time == pytest.approx(0.3, abs=0.03)
    assert ball.position.y == pytest.approx(200 + 981 / 2 * world.time**2, abs=1e-3)
    user.key(",")
    assert world.time == pytest.approx(0.25, abs=0.03)
    user.press("timeline", 1)
    assert (world.time, ball.position) == present


def test_playing_on_from_the_past_replaces_the_future(user, world):
    user.wait(0.6)
    user.press("timeline", 0.25)
    user.key("space")
    user.wait(0.1)
    assert user.session.timeline.end == world.time < 0.3


def test_the_timeline_spans_the_whole_run_within_its_budget(world):
    budget = 30 * world.snapshot().nbytes
    timeline = Timeline(world, budget)
    for _ in range(1200):
        world.step()
        timeline.note()
        assert timeline.nbytes <= budget
    gaps = np.diff(timeline.times)
    assert timeline.times[0] == 0
    assert gaps[-1] < gaps[0] < 10


def test_the_walls_follow_the_window_even_through_a_rewind(user, world, ball):
    user.wait(0.1)
    user.resize((400, 300))
    assert world.walls.opposite == (400, 300)
    user.key("r")
    assert world.walls.opposite == (400, 300)
    assert ball.position.x <= 380.5


def test_tools_work_in_a_panned_and_zoomed_view(user, world):
    user.drag((500, 300), (400, 350), button=pygame.BUTTON_RIGHT)
    user.send(pygame.MOUSEWHEEL, y=3)
    user.click((400, 350))
    assert user.session.camera.scale > 1.3
    assert world.bodies[-1].position == pytest.approx((500, 300))
    user.key("c")
    assert user.session.camera.to_screen((7, 9)) == (7, 9)


def test_a_drag_sizes_a_box(user, world):
    user.press("Box")
    user.drag((300, 300), (400, 340))
    assert (world.bodies[-1].shapes, world.bodies[-1].position) == ((Box(100, 40),), (350, 320))


def test_a_drawn_loop_is_a_body_and_a_line_is_a_ramp(user, world):
    user.press("Draw")
    user.drag((300, 300), (400, 300), (400, 350), (350, 350), (350, 400), (300, 400), (300, 305))
    assert sum(shape.area for shape in world.bodies[-1].shapes) == pytest.approx(7500)
    user.drag((400, 450), (500, 480), (700, 500))
    assert world.bodies[-1].kind == "static"
    user.press("Erase")
    user.click((600, 493))
    assert len(world.bodies) == 6


def test_a_figure_of_eight_makes_one_body_of_both_lobes(user, world):
    user.press("Draw")
    user.drag((300, 300), (400, 400), (400, 300), (300, 400), (300, 300))
    assert [shape.area for shape in world.bodies[-1].shapes] == pytest.approx([2500, 2500])


def test_erasing_removes_what_a_quick_stroke_crosses_but_not_the_walls(user, world, ball):
    user.press("Erase")
    user.drag((300, 200), (700, 200), (700, 640))
    assert ball.removed
    assert len(world.bodies) == 4


def test_the_inspector_holds_a_body_until_it_goes(user, world, ball):
    user.press("Inspect")
    user.click((505, 205))
    assert user.session.selected == ball
    user.key("f")
    user.wait(0.2)
    assert user.session.camera.center == ball.interpolated_position
    world.remove(ball)
    user.wait(0.1)
    assert user.session.selected is None


def test_the_energy_of_a_tumbling_throw_is_level():
    world = World()
    world.add_body(Box(1, 1, center=(2, 0)), velocity=(1, 5), angular_velocity=3, gravity_scale=2)
    log = EnergyLog(world)
    for _ in range(60):
        world.step()
        log.note()
    _, kinetic, potential = np.transpose(log.samples)
    assert np.ptp(kinetic + potential) < 1e-4 * np.ptp(kinetic)


def test_a_runaway_body_pauses_the_sandbox(user, ball):
    ball.material = Material(restitution=1000)
    user.wait(3)
    assert user.session.paused
    assert "too fast" in user.session.notice
    user.key("r")
    assert ball.position == (500, 200)


def test_the_gallery_opens_a_scene(user):
    user.key("g")
    user.press("scene cradle")
    assert user.session.program.name == "cradle"
    user.key("g", "escape")
    assert user.app.running
    user.key("escape")
    assert not user.app.running


def test_photos_and_films_take_new_names(user):
    Path("carom.png").write_text("mine")
    user.key("p", "v")
    user.wait(0.5)
    user.key("v")
    assert sorted(path.name for path in Path().iterdir()) == [
        "carom-2.png",
        "carom.gif",
        "carom.png",
    ]
    with Image.open("carom-2.png") as photo, Image.open("carom.gif") as film:
        assert photo.getpixel((500, 200)) != photo.getpixel((5, 5)) == photo.getpixel((5, 595))
        assert film.n_frames > 1


def test_a_photo_that_cannot_be_saved_is_reported_in_the_window(sandbox, world):
    user = sandbox(world, name="nowhere/carom")
    for key in "pv":
        user.key(key)
        assert user.session.notice.startswith("Could not save")


def test_a_program_gets_clicks_and_can_claim_keys(sandbox):
    clicks, keys = [], []
    camera = Camera((400, 400), center=(0, 0), scale=10, y_down=False)

    def on_key(key):
        keys.append(key)
        return key == "space"

    user = sandbox(World(), camera=camera, on_click=clicks.append, on_key=on_key)
    user.click((250, 300))
    user.key("space", "s")
    assert (clicks, keys) == ([(5, -10)], ["space", "s"])
    assert (user.session.paused, user.session.slow) == (False, True)


KEYS = sorted(
    {key for command in COMMANDS for key in command.actions if "+" not in key} - {"g", "p", "v"}
    | {*"1234567890"}
)
pixels = st.tuples(st.integers(-20, 420), st.integers(-20, 320))
actions = st.one_of(
    st.tuples(st.just("key"), st.lists(st.sampled_from(KEYS), max_size=3)),
    st.tuples(st.just("drag"), st.lists(pixels, min_size=1, max_size=6)),
    st.tuples(st.just("resize"), st.tuples(st.tuples(st.integers(1, 500), st.integers(1, 400)))),
)


@settings(max_examples=30, suppress_health_check=list(HealthCheck))
@given(st.booleans(), st.lists(actions, max_size=12))
def test_no_play_breaks_the_sandbox(sandbox, walled, script):
    world = World.screen(400, 300) if walled else World()
    user = sandbox(world, camera=None if walled else Camera((400, 300), scale=30, y_down=False))
    user.app.picker.paint = lambda ui: user.app.back_out()
    for action, arguments in script:
        getattr(user, action)(*arguments)
        user.wait(0.03)
    user.app.capture.stop_film(user.session)
    assert math.isfinite(world.kinetic_energy)


@pytest.mark.parametrize("name", ["collisions", "pinball", "slingshot"])
def test_a_scenes_own_code_survives_the_eraser_and_the_timeline(sandbox, name):
    scene = scenes.find(name)
    world = scene.build()
    user, start = sandbox(world, **scene.callbacks(world)), len(world.bodies)
    for body in list(world.bodies)[::-1]:
        if body not in list(world.walls or ()):
            world.remove(body)
        if len(world.bodies) % 3 == 0:
            user.drag((500, 300), (450, 330))
            user.key("left")
            user.wait(0.02)
    user.key(",", "r")
    assert len(world.bodies) == start


@pytest.mark.parametrize("scene", scenes.gallery(), ids=lambda scene: scene.name)
def test_every_scene_starts_in_view(sandbox, scene):
    user = sandbox(scene.build())
    user.wait(0.2)
    camera = user.session.camera
    places = camera.to_screen_many(user.session.world.bodies.dynamic.positions)
    assert len(places)
    assert ((places > 0) & (places < camera.size)).all()
