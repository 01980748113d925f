import copy
import gc
import math
import weakref

import numpy as np
import pygame
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from carom import Box, Capsule, Circle, Filter, Hinge, Look, Polygon, Rod, Segment, World
from carom.view import Camera, draw, trails
from carom.view.bodies import BodyArrays
from carom.view.canvas import painting
from carom.view.texture import Texture

ELL = Polygon([(-20, -20), (20, -20), (20, 0), (0, 0), (0, 20), (-20, 20)])


def pixel_world():
    return World((0, 0), y_down=True, units_per_meter=100)


def coverage(pixels):
    """The painted area, and its centre."""
    alpha = pixels[..., 3] / 255
    x, y = np.indices(alpha.shape) + 0.5
    return alpha.sum(), (np.average(x, weights=alpha), np.average(y, weights=alpha))


def red_over_blue(size=(8, 8)):
    picture = pygame.Surface(size)
    picture.fill("blue")
    picture.fill("red", (0, 0, size[0], size[1] // 2))
    return picture


@pytest.mark.parametrize("y_down", [True, False])
@pytest.mark.parametrize(
    "shape", [Circle(20, (5, 3)), Box(40, 15, (4, 0)), Capsule((-15, 0), (20, 5), 8)], ids=repr
)
def test_a_shape_covers_its_area_about_its_centre(render, shape, y_down):
    world = World(y_down=y_down)
    body = world.add_body(shape, position=(3.3, -4.6), angle=0.7)
    camera = Camera((160, 120), center=(0, 0), scale=1.5, y_down=y_down)
    area, center = coverage(render(world, camera))
    assert area == pytest.approx(shape.area * 1.5**2, rel=0.01)
    assert center == pytest.approx(camera.to_screen(body.center_of_mass), abs=0.05)


def test_a_concave_shape_has_no_seam_and_an_empty_notch(render):
    world = pixel_world()
    body = world.add_body(ELL, position=(80, 60), angle=0.3)
    pixels = render(world)
    inside = [(x, y) for x in range(-16, 17) for y in range(-16, 17) if min(x, y) < -3]
    colors = {tuple(pixels[tuple(map(int, body.to_world(point)))]) for point in inside}
    assert [color[3] for color in colors] == [255]
    assert pixels[tuple(map(int, body.to_world((10, 10))))][3] == 0


def test_a_segment_is_visible(render):
    world = pixel_world()
    world.add_body(Segment((10, 60), (150, 60)), kind="static")
    assert render(world)[80, 60, 3] == 255


def test_a_ball_is_shaded_and_shows_its_angle(render, bouncing):
    before = render(bouncing)
    assert before[75, 23, :3].sum() > before[85, 38, :3].sum() + 50
    bouncing.bodies.dynamic[0].angle = 1
    assert (np.abs(render(bouncing) - before).max(axis=2) > 80).sum() > 50


def test_a_body_keeps_its_colour_when_others_go(render):
    world = pixel_world()
    first, _ = (world.add_body(Box(20, 20), position=(x, 60)) for x in (40, 120))
    before = render(world)
    world.remove(first)
    after = render(world)
    assert after[40, 60, 3] == 0
    assert (after[120, 60] == before[120, 60]).all()


def test_a_new_look_shows_at_once(render, bouncing):
    render(bouncing)
    bouncing.bodies.dynamic[0].look = Look(color="#00ff00")
    red, green, _, _ = render(bouncing)[80, 38]
    assert green > 100 > red


@pytest.mark.parametrize("y_down", [True, False])
def test_a_picture_is_upright_fills_its_box_and_turns_with_it(render, y_down):
    world = World(y_down=y_down)
    pygame.image.save(red_over_blue((64, 64)), "picture.png")
    body = world.add_body(Box(60, 40), look=Look(image="picture.png"))
    camera = Camera((160, 120), center=(0, 0), y_down=y_down)
    pixels = render(world, camera)
    assert pixels[80, 50].tolist() == [255, 0, 0, 255]
    assert pixels[80, 70].tolist() == [0, 0, 255, 255]
    assert coverage(pixels)[0] == pytest.approx(60 * 40, rel=0.01)
    body.angle = math.pi / 2
    assert render(world, camera)[90 if y_down else 70, 60].tolist() == [255, 0, 0, 255]


def test_a_photograph_on_a_ball_is_cut_round(render):
    world = pixel_world()
    world.add_body(Circle(30), position=(80, 60), look=Look(image=red_over_blue()))
    assert coverage(render(world))[0] == pytest.approx(math.pi * 30**2, rel=0.02)


def test_a_missing_picture_is_named(render):
    world = pixel_world()
    world.add_body(Circle(30), look=Look(image="gone.png"))
    with pytest.raises(FileNotFoundError, match=r"gone\.png"):
        render(world)


def test_a_trail_lasts_its_time_and_follows_a_rewind(render):
    world = pixel_world()
    world.add_body(Circle(4), position=(10, 60), velocity=(120, 0), look=Look(trail=0.5))
    start = world.snapshot()
    for _ in range(60):
        world.step()
        line = render(world)[:, 60, 3]
    assert not line[:68].any()  # half a second back, the ball was at x = 70
    assert 0 < line[85] < line[120]
    world.restore(start)
    assert not render(world)[20:, :, 3].any()


@pytest.mark.parametrize("in_bulk", [False, True])
def test_a_trail_breaks_where_its_body_teleports(render, in_bulk):
    world = pixel_world()
    look = Look(trail=2)
    ball = world.add_body(Circle(4), position=(10, 20), velocity=(120, 0), look=look)
    for step in range(100):
        if step == 50 and in_bulk:
            world.bodies.positions = (10, 100)
        elif step == 50:
            ball.position = (10, 100)
        world.step()
        painted = render(world)[..., 3] > 0
    assert painted[20:70, 20].all()
    assert painted[50:100, 100].all()
    assert not painted[:, 30:90].any()


def test_the_trail_of_a_bullet_is_whole_up_to_the_wall_that_stops_it(render):
    world = World.screen(160, 120, gravity=(0, 0))
    world.add_body(Circle(1), position=(5, 60), velocity=(4000, 0), look=Look(trail=5))
    for _ in range(7):
        line = render(world)[:, 60, 3]
        world.advance(1 / 50)
    assert line[8:158].all()


def test_a_long_trail_is_smooth_and_of_bounded_cost(render):
    world = pixel_world()
    ball = world.add_body(Circle(2), position=(130, 60), velocity=(0, 100), look=Look(trail=600))
    world.add(Rod(ball, None, ball.position, (80, 60)))
    for _ in range(400):
        world.step()
        painted = np.argwhere(render(world)[..., 3]) + 0.5
    radii = np.hypot(*(painted - (80, 60)).T)
    assert (abs(radii - 50) < 2).sum() > 2 * 300
    assert (radii < 47).sum() < 400  # only the rod
    assert len(trails._histories[world].times) <= trails._MAX_SAMPLES


def test_a_ball_that_cannot_turn_has_no_stripe(render):
    world = pixel_world()
    ball = world.add_body(Circle(40), position=(80, 60), look=Look(color="red"))
    striped = render(world)[110, 60, 1]
    ball.fixed_rotation = True
    assert striped > 80 > render(world)[110, 60, 1]


def test_bodies_are_drawn_between_steps(render):
    world = pixel_world()
    world.add_body(Circle(10), position=(40, 60), velocity=(600, 0))
    xs = []
    for _ in range(12):
        world.advance(1 / 240)
        xs.append(coverage(render(world))[1][0])
    assert np.diff(xs[4:]) == pytest.approx(600 / 240, abs=0.1)


@pytest.mark.parametrize(
    "make",
    [
        lambda: pygame.Surface((160, 120), depth=24),
        lambda: pygame.Surface((160, 120), 0, 32, (0xFF, 0xFF00, 0xFF0000, 0)),
        lambda: pygame.Surface((300, 200), depth=32).subsurface(50, 70, 160, 120),
    ],
)
def test_every_kind_of_surface_gets_the_same_picture(bouncing, make):
    bouncing.add_body(Box(30, 30), position=(30, 70), look=Look(image=red_over_blue()))
    usual, other = pygame.Surface((160, 120), depth=32), make()
    for surface in (usual, other):
        draw(bouncing, surface)
    expected, found = (pygame.surfarray.array3d(s).astype(int) for s in (usual, other))
    assert expected[80, 38, 0] > 100
    assert np.abs(found - expected).max() <= 3


wild = st.floats(-60, 120) | st.floats(allow_nan=True, allow_infinity=True)


@given(st.lists(st.tuples(wild, wild), min_size=3, max_size=3), wild)
def test_no_primitive_paints_outside_the_clip(corners, size):
    surface = pygame.Surface((60, 60), depth=32)
    surface.set_clip(20, 20, 21, 19)
    points = np.array(corners)
    with np.errstate(all="ignore"), painting(surface, Camera((60, 60))) as canvas:
        canvas.balls(points, size, (255, 255, 255, 255), size, 1)
        canvas.lines(points, points[::-1], size, (255, 255, 255, 255))
        canvas.polygons(points, [3], (255, 255, 255, 255))
        canvas.pictures(
            Texture(red_over_blue(), False), points, np.full((3, 2), 30.0), points[:, 0]
        )
    pixels = pygame.surfarray.array3d(surface)
    pixels[20:41, 20:39] = 0
    assert not pixels.any()


@pytest.mark.parametrize("name", ["shapes", "contacts", "velocities", "forces", "sleep"])
def test_each_overlay_adds_to_the_picture(render, name):
    world = World.screen(160, 120)
    world.add_body(Box(30, 20), position=(30, 110))
    pushed = world.add_body(Capsule((-9, 0), (9, 0), 6), position=(100, 114))
    world.add_body(Circle(5), position=(20, 20), velocity=(60, 0), gravity_scale=0)
    for _ in range(90):
        pushed.apply_force((0, 1000))
        world.step()
    assert (render(world, debug=name) != render(world)).any()


def test_the_joint_overlay_ties_an_anchor_to_its_body(render):
    world = pixel_world()
    world.add(Hinge(world.add_body(Circle(5), position=(120, 60)), None, (20, 60)))
    change = (render(world, debug="joints") != render(world)).any(axis=2)
    assert change[25:115, 60].all()
    assert not change[:, :50].any()


def test_an_empty_world_draws_nothing(render):
    assert not render(World(), debug=True).any()


def test_a_misspelt_overlay_gets_the_nearest_name(render, bouncing):
    with pytest.raises(ValueError, match="did you mean 'contacts'"):
        render(bouncing, debug=["contact"])


def test_drawing_does_not_keep_a_world_alive(render):
    world = World()
    world.add_body(Circle(1), look=Look(trail=1))
    render(world)
    reference = weakref.ref(world)
    del world
    gc.collect()
    assert reference() is None


def test_a_trail_shows_over_static_scenery_and_under_its_body(render):
    world = pixel_world()
    cloth = Box(400, 400, filter=Filter(mask=0))
    world.add_body(cloth, kind="static", look=Look(color=(0, 0, 255)))
    look = Look(color=(255, 0, 0), trail=5)
    world.add_body(Box(20, 20), position=(20, 60), velocity=(600, 0), look=look)
    for _ in range(10):
        world.step()
        pixels = render(world)
    assert pixels[80, 60, 0] > 100 > pixels[80, 80, 0]
    assert (pixels[115, 60] == pixels[115, 65]).all()


edits = st.tuples(
    st.sampled_from(["add", "remove", "look", "kind", "shape", "keep", "restore", "draw"]),
    st.integers(0, 99),
)


@settings(max_examples=40, suppress_health_check=list(HealthCheck))
@given(st.lists(edits, min_size=4, max_size=20))
def test_a_world_drawn_through_its_edits_looks_like_a_copy_drawn_afresh(render, script):
    world = World.screen(160, 120)
    concave = Polygon([(0, 0), (30, 0), (30, 9), (9, 9), (9, 30), (0, 30)])
    shapes = [Circle(14), Box(25, 15), Capsule((0, 0), (20, 5), 4), concave, Circle(9, sensor=True)]
    looks = [Look(color=color) for color in ("red", "green", "blue")]
    for color in ("white", "orange"):
        looks.append(Look(color=color, image=pygame.Surface((4, 4))))
        looks[-1].image.fill(color)
    kept = world.snapshot()
    for edit, n in script:
        body = world.bodies[4 + n % (len(world.bodies) - 4)] if len(world.bodies) > 4 else None
        if edit == "add" or body is None:
            world.add_body(shapes[n % 5], position=(30 + n, 20 + n * 7 % 70), look=looks[n // 20])
        elif edit == "remove":
            world.remove(body)
        elif edit == "look":
            body.look = looks[n % 5]
        elif edit == "kind":
            body.kind = ("static", "dynamic")[n % 2]
        elif edit == "shape":
            body.add_shape(shapes[n % 5])
        elif edit == "keep":
            kept = world.snapshot()
        elif edit == "restore":
            world.restore(kept)
        if n % 3:
            render(world)
    # Pictures are painted in batches, whose order is that in which they were first seen.
    if len({body.look for body in world.bodies[4:] if body.look.image}) > 1:
        for body in world.bodies[4:]:
            body.look = looks[3] if body.look.image else body.look
    assert (render(world) == render(copy.deepcopy(world))).all()


def test_only_a_changed_body_is_read_again(render, monkeypatch):
    world = World.screen(160, 120)
    world.add_bodies(Circle(2), np.full((50, 2), 60))
    render(world)
    read, seen = BodyArrays._read, []
    monkeypatch.setattr(
        BodyArrays, "_read", lambda self, body: seen.append(body) or read(self, body)
    )
    world.remove(world.bodies[10])
    added = world.add_body(Box(9, 9), position=(20, 20))
    render(world)
    assert seen == [added]
