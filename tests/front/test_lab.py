"""Editing, undo, files and measuring in the sandbox, through pygame's event queue."""

import json
import math
import zipfile
from pathlib import Path

import numpy as np
import pygame
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from carom import (
    Box,
    Circle,
    Coupling,
    Fluid,
    FormatError,
    Hinge,
    Pool,
    Rod,
    Slider,
    SoftBody,
    Wind,
    World,
    load,
)
from carom.sandbox import display, documents, energy, graph_view, properties
from carom.sandbox.blueprint import settings_of, things_in
from carom.sandbox.graph import Graph, period
from carom.sandbox.quantities import quantities_of
from carom.sandbox.scene_setup import Setup
from carom.view import Camera
from carom.view.bodies import arrays_of


@pytest.fixture
def world():
    """A box on the left and a ball on the right, in metres."""
    world = World((0, -10))
    world.add_body(Box(1, 0.6), position=(-1, 0), name="box")
    world.add_body(Circle(0.3), position=(1, 0), name="ball")
    return world


def open_lab(sandbox, world):
    camera = Camera((1000, 640), center=(0, 0.5), scale=100, y_down=world.y_down)
    return sandbox(world, camera=camera, setup=Setup(paused=True, lab=True, grid=True))


@pytest.fixture
def user(sandbox, world):
    return open_lab(sandbox, world)


def drag(user, *points):
    user.drag(*(tuple(map(round, user.session.camera.to_screen(point))) for point in points))


def chord(user, *keys):
    for key in keys:
        *held, name = key.split("+")
        mod = pygame.KMOD_LCTRL * ("ctrl" in held) | pygame.KMOD_LSHIFT * ("shift" in held)
        user.send(pygame.KEYDOWN, key=pygame.key.key_code(name), mod=mod)
        user.send(pygame.KEYUP, key=pygame.key.key_code(name))


def write(user, text, key="return"):
    user.send(pygame.TEXTINPUT, text=text)
    user.key(key)


def fill(user, label, text):
    user.press(f"field {label}")
    write(user, text)


def pick(user, label):
    user.click(user.app.dialog.buttons[label].rect.center)
    user.wait(2 / 60)  # pygame_gui passes a click on through the event queue


def run(user, seconds):
    user.key("space")
    user.wait(seconds)
    user.key("space")


def contents(world):
    """Everything that is in a world, with each body or joint given as its place in the list."""
    places = {thing: index for index, thing in enumerate(things_in(world))}
    return [
        {k: places[v] if k in "ab" and v else v for k, v in settings_of(thing).items()}
        for thing in places
    ]


def test_a_body_is_moved_resized_and_turned_on_the_grid(user, world):
    box = world.bodies[0]
    drag(user, (-1, 0), (-0.48, 1.03))
    assert box.position == pytest.approx((-0.5, 1))
    drag(user, (0.07, 1.37), (0.58, 1.56))
    assert (box.shapes, box.bounds) == ((Box(1.5, 0.8),), pytest.approx((-1, 0.7, 0.5, 1.5)))
    drag(user, (-0.25, 1.87), (-0.74, 1.97))
    assert math.degrees(box.angle) == pytest.approx(30)


def test_escape_gives_up_a_drag(user, world):
    user.send(pygame.MOUSEBUTTONDOWN, pos=(400, 370), button=pygame.BUTTON_LEFT)
    user.send(pygame.MOUSEMOTION, pos=(450, 250))
    user.key("escape")
    assert (world.bodies[0].position, user.session.editor.unsaved) == ((-1, 0), False)


def test_a_chassis_takes_its_wheel_along_and_a_wheel_its_axle(user, world):
    box, wheel = world.bodies
    world.add(Hinge(wheel, box, (1, 0), motor_speed=3))
    drag(user, (-1, 0), (-1, 1))
    drag(user, (1.2, 1), (0.7, 1))
    (axle,) = world.joints
    assert (*box.position, *axle.anchor_a, *axle.anchor_b) == pytest.approx((-1, 1, 0.5, 1, 0.5, 1))
    assert axle.motor_speed == 3


def test_moving_a_coupled_body_keeps_the_coupling(user, world):
    box, wheel = world.bodies
    track, axle = (
        world.add(Slider(box, None, (-1, 0), (1, 0))),
        world.add(Hinge(wheel, None, (1, 0))),
    )
    world.add(Coupling(track, axle, -0.3))
    drag(user, (1.2, 0), (1.2, 1))
    assert [type(joint) for joint in world.joints] == [Slider, Hinge, Coupling]


def test_a_pendulum_that_is_dragged_swings_aside(user, world):
    rod = world.add(Rod(world.bodies[1], None, (1, 0), (1, 2)))
    drag(user, (1, 0), (2, 0.27))
    assert (*rod.anchor_a, rod.length) == pytest.approx((2, 2 - math.sqrt(3), 2))


def test_copies_keep_the_joints_between_them(user, world):
    world.add(Rod(*world.bodies, (-1, 0), (1, 0)))
    drag(user, (-2, 1), (2, -1))
    chord(user, "ctrl+c")
    user.send(pygame.MOUSEMOTION, pos=(400, 270))
    chord(user, "ctrl+v")
    copy = world.joints[1]
    assert (copy.a.position, copy.b.position, copy.b.name) == ((-1, 1), (1, 1), "ball 1")
    assert not user.app.capture.filming
    user.key("delete")
    chord(user, "ctrl+z", "ctrl+z")
    assert (len(world.bodies), len(world.joints), world.speed) == (2, 1, 1)


def test_the_labs_plain_keys_are_a_programs_own_outside_it(sandbox, world):
    user = sandbox(world, on_click=print)
    user.session.selected = world.bodies[0]
    user.key("e", "l", "t", "delete", "backspace")
    assert (user.app.tool.name, user.session.stopwatch.shown, len(world.bodies)) == ("Play", 0, 2)


def test_typed_values_are_in_si_units_in_a_world_of_pixels(sandbox):
    world = World.screen(1000, 640)
    ball = world.add_body(Circle(20), position=(500, 300))
    user = sandbox(world)
    user.session.selected = ball
    user.wait(1 / 60)
    user.press("field Velocity x")
    for text in "1,5", "−2 m/s", "3":
        write(user, text, "tab")
    write(user, "0.5 m")
    fill(user, "Density", "4")
    assert (ball.velocity, ball.angular_velocity, ball.shapes) == ((150, -200), 3, (Circle(50),))
    assert ball.mass == pytest.approx(math.pi)
    (row,) = (r for r in properties.rows_of(user.session, ball) if r.label == "Kinetic energy")
    assert float(row.text(user.session, ball)) == pytest.approx(math.pi * (6.25 + 9 / 8) / 2, 1e-3)


def test_a_value_is_typed_for_all_that_is_selected_if_all_have_it(user, world):
    box, ball = user.session.selection = [*world.bodies]
    user.wait(1 / 60)
    fill(user, "Mass", "5")
    assert (box.mass, ball.mass, "field Width" in user.app.ui.controls) == (5, 5, False)
    user.session.selection = [ball, world.add(Rod(ball, None, (1, 0), (1, 2)))]
    user.wait(1 / 60)
    assert "field Angle" not in user.app.ui.controls


def test_a_kind_is_chosen_from_a_list_and_gravity_is_typed(user, world):
    user.press("value Gravity")
    write(user, "1.62")
    drag(user, (-1, 0))
    user.press("field Kind")
    pick(user, "static")
    assert (world.bodies[0].kind, world.gravity) == ("static", (0, -1.62))


@pytest.mark.parametrize(
    ("label", "text"),
    [
        ("Mass", "0"),
        ("Mass", "2 g"),
        ("Mass", "1,500"),
        ("x", "nan"),
        ("x", "1e99"),
        ("Width", "1e-99"),
        ("Colour", "rde"),
    ],
)
def test_a_bad_value_is_refused_at_its_field_and_changes_nothing(user, world, label, text):
    drag(user, (-1, 0))
    before = contents(world)
    fill(user, label, text)
    assert user.app.dialog.error
    user.key("escape")
    assert (contents(world), user.session.editor.unsaved, user.app.dialog) == (before, False, None)


def test_edits_made_after_a_run_are_kept_by_reset(user, world):
    run(user, 0.1)
    drag(user, (-1, 0))
    fill(user, "Mass", "7")
    user.press("Erase")
    drag(user, (1, 0))
    user.press("Ball")
    drag(user, (2, 1))
    fill(user, "Name", "new")
    user.press("Rod")
    drag(user, (2, 1), world.bodies[0].position)
    user.key("r")
    box, new = world.bodies
    assert (world.time, box.position, box.mass, new.name) == (0, (-1, 0), 7, "new")
    assert (world.joints[0].length, user.session.selection) == (math.hypot(3, 1), [*world.joints])


@pytest.mark.parametrize(
    ("label", "start"),
    [
        ("x", (2, 0, 0, 3, 4)),
        ("y", (1, 2, 0, 3, 4)),
        ("Angle", (1, 0, math.radians(2), 3, 4)),
        ("Velocity x", (1, 0, 0, 2, 4)),
        ("Velocity y", (1, 0, 0, 3, 2)),
    ],
)
def test_a_value_typed_after_a_flight_changes_no_other_at_the_start(sandbox, world, label, start):
    ball = world.bodies[1]
    ball.velocity, ball.angular_velocity = (3, 4), 1
    user = open_lab(sandbox, world)
    drag(user, (1, 0))
    run(user, 0.1)
    fill(user, label, "2")
    user.key("r")
    assert (*ball.position, ball.angle, *ball.velocity) == pytest.approx(start)


def test_a_weight_is_set_down_on_a_see_saw(sandbox):
    world = World((0, -10))
    world.add(Hinge(world.add_body(Box(4, 0.1)), None, (0, 0)))
    user = open_lab(sandbox, world)
    user.press("Box")
    drag(user, (1, 0.4))
    assert world.bodies[1].bounds[1] == pytest.approx(0.05)


@pytest.mark.parametrize("over", [[(-0.92, 1.5), (0, 1.56), (1.1, 1.5)], [(1.1, 1.5), (1, 1.5)]])
def test_a_pulley_is_drawn_with_upright_ropes(user, world, over):
    box, ball = world.bodies
    box.mass, ball.mass = 3, 2
    if len(over) == 2:  # the box is pulled along the level, over one wheel
        box.position, box.gravity_scale = (-1, 1.45), 0
    user.press("Pulley")
    drag(user, box.position, *over, (1, 0))
    run(user, 0.2)
    acceleration = 10 * (3 * box.gravity_scale - 2) / 5
    assert ball.velocity == pytest.approx((0, acceleration * world.time), abs=1e-3)


@pytest.mark.parametrize(
    ("make", "label", "read"),
    [
        (lambda box: Pool(box), "Density", lambda pool: pool.density),
        (lambda box: Wind((1, 0), region=box), "Force y", lambda wind: wind.force.y),
        (lambda box: SoftBody(box, (0, 0), 0.25), "Stiffness", lambda soft: soft.stiffness),
    ],
)
def test_what_is_not_rigid_is_selected_changed_and_deleted(sandbox, world, make, label, read):
    thing = world.add(make(Box(1, 1, (0, 1.5))))
    user = open_lab(sandbox, world)
    user.key(".")
    drag(user, (0.1, 1.6))
    fill(user, label, "70")
    user.key("r")
    assert read(thing) == pytest.approx(70)
    user.key("delete")
    assert thing.removed
    chord(user, "ctrl+z")
    assert not thing.removed


def test_a_lesson_stays_in_one_file_however_it_is_opened(user):
    chord(user, "ctrl+s", "ctrl+s")
    user.app.open(documents.program_in(Path("carom.carom")))  # as `carom run` does
    user.session.world.bodies[0].mass = 7
    chord(user, "ctrl+s")
    (path,) = Path().iterdir()
    assert load(path).bodies[0].mass == pytest.approx(7)


def test_the_stopwatch_does_not_repeat_a_run_that_was_reset(user):
    run(user, 0.1)
    user.key("t", "r")
    run(user, 0.2)
    assert (user.session.stopwatch.running, user.session.stopwatch.seconds) == (False, 0)


def test_reset_says_so_when_it_leaves_out_water(user, world):
    user.key(".")
    user.press("Pour")
    drag(user, (0, 1.5))
    user.key("r")
    assert "leaves out" in user.session.notice
    chord(user, "ctrl+z")
    assert len(world.fluids[0]) > 0


def test_a_joint_shows_no_force_until_it_has_one(user, world):
    rod = world.add(Rod(world.bodies[0], None, (-1, 0), (-1, 2)))
    row = properties.rows_of(user.session, rod)[-1]
    assert row.text(user.session, rod) == ""
    run(user, 0.1)
    assert row.text(user.session, rod) == "6"


@pytest.mark.parametrize("dropped", [False, True])
def test_saving_on_the_way_to_opening_the_same_file_keeps_the_work(user, dropped):
    chord(user, "ctrl+shift+s")
    write(user, "leçon")
    drag(user, (-1, 0), (-1, 1))
    if dropped:
        user.send(pygame.DROPFILE, file="leçon.carom")
    else:
        chord(user, "ctrl+o")
        write(user, "leçon.carom")
    before = user.session
    user.key("return")
    assert user.session is not before
    assert user.session.world.bodies[0].position == pytest.approx((-1, 1))


def test_what_reset_leaves_out_can_be_brought_back_and_kept(user, world):
    user.key("space", "b")
    user.wait(0.1)
    user.key("r")
    assert (len(world.bodies), "Ctrl+Z" in user.session.notice) == (2, True)
    chord(user, "ctrl+z", "ctrl+r")
    start = contents(world)
    run(user, 0.1)
    user.key("r")
    assert (len(start), contents(world)) == (3, start)


@pytest.mark.parametrize(
    "leave",
    [
        lambda user: user.key("escape", "escape"),
        lambda user: user.send(pygame.QUIT),
        lambda user: user.press("New"),
        lambda user: (user.key("g"), user.press("scene ball_pit")),
        lambda user: (World().save("other.carom"), user.send(pygame.DROPFILE, file="other.carom")),
    ],
)
def test_unsaved_work_is_not_left_without_asking(user, world, leave):
    user.key("b")
    leave(user)
    pick(user, "Cancel")
    assert (user.app.running, user.session.world) == (True, world)
    user.key("b")
    leave(user)
    user.key("return")
    assert len(load("carom.carom").bodies) == 4
    assert not user.app.running or user.session.world is not world


def test_play_in_a_program_is_not_work_to_ask_about(sandbox, world):
    user = sandbox(world)
    user.key("b", "space", "escape")
    assert not user.app.running


def test_work_is_saved_if_the_program_fails(sandbox, world):
    user = sandbox(world, on_frame=lambda dt: world.time and 1 / 0)
    user.key("space", "b", ".", "r")
    user.session.paused = False
    with pytest.raises(ZeroDivisionError):
        user.app.run()
    assert len(load("carom.carom").bodies) == 3


def test_save_as_asks_before_replacing_and_save_then_keeps_to_the_name(user):
    Path("Урок.carom").write_text("mine")
    user.press("Save as")
    write(user, "nowhere/a")
    assert user.app.dialog.error == "No such folder"
    chord(user, "ctrl+a")
    write(user, "Урок")
    assert Path("Урок.carom").read_text() == "mine"
    pick(user, "Replace")
    user.key("b")
    user.press("Save")
    assert [len(load(path).bodies) for path in Path().iterdir()] == [3]


@pytest.fixture
def saved(user, world):
    """A save made in mid-run, of a world whose first body is gone."""
    world.remove(world.bodies[0])
    user.press("Label")
    drag(user, (0, 2))
    write(user, "Угол 30°")
    user.press("Select")
    drag(user, (1, 0))
    user.press("Graph")
    pick(user, "Speed")
    user.press("Forces")
    run(user, 0.2)
    user.press("Save")
    return Path("carom.carom")


def test_a_save_opens_as_it_was_left(user, world, saved):
    color = arrays_of(world).colors
    (graph,), user.app.overlays = user.session.graphs, set()
    user.press("Open")
    write(user, saved.name)
    session = user.session
    assert (session.world is world, session.paused, user.app.overlays) == (False, True, {"forces"})
    assert session.world.markers[0].name == "Угол 30°"
    assert (session.graphs[0].samples == graph.samples).all()
    assert (arrays_of(session.world).colors == color).all()
    user.key("r", ".")
    assert session.graphs[0].samples == pytest.approx(np.array([[0, 0], [1 / 60, 10 / 60]]))


@pytest.mark.parametrize("value", [None, -1, "x", [[]], [[0, 0], [0, 0]], [{"subjects": [9]}]])
def test_damaged_notes_in_a_save_are_refused_or_harmless(user, saved, value):
    with zipfile.ZipFile(saved) as file:
        entries = {name: file.read(name) for name in file.namelist()}
    notes = json.loads(entries["sandbox.json"])
    variants = [notes | {key: value} for key in notes]
    variants += [notes | {"graphs": [notes["graphs"][0] | {k: value}]} for k in notes["graphs"][0]]
    refused = 0
    for variant in variants:
        with zipfile.ZipFile("bad.carom", "w") as file:
            for name, data in (entries | {"sandbox.json": json.dumps(variant)}).items():
                file.writestr(name, data)
        try:
            user.app.open(documents.program_in(Path("bad.carom")))
        except FormatError:
            refused += 1
        else:
            user.app.frame(0)
    assert refused


def test_a_graph_added_after_a_run_has_its_past(user, world):
    run(user, 0.5)
    drag(user, world.bodies[1].position)
    user.press("Graph")
    pick(user, "Acceleration y")
    reading = graph_view.readings(user.session.graphs[0], 0.3)[1]
    assert (reading, world.time) == ("ball:  -10 m/s²,  slope 0 m/s³", pytest.approx(0.5))


def test_every_quantity_is_in_si_units():
    def readings(unit):
        world = World((0, -10 * unit), units_per_meter=unit)
        body = world.add_body(Box(unit, unit), position=(unit, 0), mass=2, linear_damping=1)
        rod = world.add(Rod(body, None, (unit, unit / 2), (0, 2 * unit)))
        graphs = [
            Graph(quantity, subjects, ["it"])
            for subjects in ([body], [rod], [])
            for quantity in quantities_of((*subjects, world)[0]).values()
        ]
        for _ in range(10):
            world.step()
            for graph in graphs:
                graph.sample(world, lambda same: same, True)
        return [graph.curves()[1]["it"][-1] for graph in graphs]

    assert readings(100) == pytest.approx(readings(1), rel=1e-3, abs=1e-5)


@settings(max_examples=30)
@given(st.floats(0.3, 3), st.floats(0, 7), st.floats(-5, 5))
def test_the_period_of_a_wave_is_found_and_a_ramp_has_none(seconds, phase, offset):
    times = np.arange(600) / 60
    wave = offset + np.sin(math.tau * times / seconds + phase)
    assert (period(times, wave), period(times, times)) == (pytest.approx(seconds, 1e-3), None)


@given(st.floats(0, 0.2), st.floats(0, math.tau), st.floats(3, 20))
def test_the_period_of_a_damped_wave_is_found(damping_ratio, phase, seconds):
    times = np.arange(0, seconds, 1 / 60)
    values = 5 + np.exp(-damping_ratio * math.tau * times) * np.cos(math.tau * times + phase)
    if damping_ratio < 0.1 or period(times, values):  # a heavier one may be over too soon
        assert period(times, values) == pytest.approx(1, rel=5e-3)


def test_the_energy_plot_counts_fluid_from_the_floor():
    world = World.screen(400, 300)
    water = world.add(Fluid(Box(100, 100, (200, 100)), 10))
    assert energy.measure(world) == pytest.approx((0, water.mass * 981 * 200), rel=0.01)


def test_a_body_that_is_not_enabled_is_neither_picked_nor_measured(user, world):
    world.add_walls((-5, -3), (5, 3))
    box, ball = world.bodies.dynamic
    ball.enabled = False
    drag(user, (1, 0))
    assert user.session.selection == []
    assert energy.measure(world) == pytest.approx((0, box.mass * 10 * 3))


def test_controls_grow_with_the_desktops_scale(sandbox, world, monkeypatch):
    monkeypatch.setattr(display, "desktop_scale", lambda: 2.0)
    user = sandbox(world)
    x, y = user.app.ui.controls["Pause"].rect.center
    user.click((2 * x, 2 * y))
    assert (pygame.display.get_surface().size, user.session.paused) == ((2400, 1440), True)


TOOLS = [
    "Select",
    "Select",
    "Ball",
    "Box",
    "Erase",
    "Ground",
    "Hinge",
    "Spring",
    "Rope",
    "Rod",
    "Pulley",
    "Weld",
    "Motor",
    "Pool",
    "Wind",
]
points = st.tuples(*[st.sampled_from([-1.2, -1, -0.4, 0, 0.37, 1, 1.1])] * 2)
edits = st.one_of(
    st.tuples(st.sampled_from(TOOLS), st.lists(points, min_size=1, max_size=3)),
    st.tuples(st.just("key"), st.sampled_from(["delete", "ctrl+d", "ctrl+x", "ctrl+v", "up"])),
    st.tuples(st.integers(0, 20), st.sampled_from(["", "0", "-1", "0.4", "30", "1e30", "red"])),
)


def edit(user, action, argument):
    session = user.session
    if action == "key":
        chord(user, argument)
    elif action in TOOLS:
        user.app.choose(next(tool for tool in user.app.tools if tool.name == action))
        drag(user, *argument)
    elif things := session.selection:
        rows = [row for row in properties.common_rows(session, things) if row.set]
        before = contents(session.world)
        try:
            if rows:
                rows[action % len(rows)].enter(session, things, argument)
        except ValueError:
            assert contents(session.world) == before


@settings(max_examples=20, suppress_health_check=list(HealthCheck))
@given(st.lists(edits, min_size=4, max_size=10), st.booleans())
def test_any_edits_can_be_undone_redone_and_reset(sandbox, script, after_a_run):
    world = World((0, 0), sleep=False)
    world.add_bodies(Box(0.6, 0.6), [(-1, 0), (1, 0), (0, 1)])
    user = open_lab(sandbox, world)
    user.app._paint_controls = lambda surface: user.app.ui.begin(surface)
    editor, first = user.session.editor, contents(world)
    if after_a_run:
        user.key(".")
    for action, argument in script:
        edit(user, action, argument)
    last = contents(world)
    for _ in script:
        editor.undo()
    assert (contents(world), editor.unsaved) == (first, False)
    for _ in script:
        editor.redo()
    assert contents(world) == last
    editor.reset()
    assert world.time == 0
    for built, edited in zip(contents(world), last, strict=True):  # as nothing had moved
        assert built.keys() == edited.keys()
        for name, value in edited.items():
            is_number = isinstance(value, float | tuple) and name != "shapes"
            assert built[name] == (pytest.approx(value, abs=1e-6) if is_number else value)
