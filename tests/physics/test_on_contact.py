"""Contacts that a callback decides, before they push."""

import contextlib
import copy
import math
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lab import DT, WEIGHTLESS, G, cases, phases, seeds

import carom
from carom import Box, Character, Circle, Contact, Filter, Hinge, Material, Polygon, Weld, World

SPEEDS = [0.05, 5, 500]


def setter(**values):
    def decide(contact):
        for name, value in values.items():
            setattr(contact, name, value)

    return decide


def counted(callback, calls):
    def decide(contact):
        calls.append(contact)
        callback(contact)

    return decide


def run(world, steps):
    for _ in range(steps):
        world.step()


@pytest.mark.parametrize("speed", SPEEDS)
@pytest.mark.parametrize("kind", ["static", "dynamic"])
@pytest.mark.parametrize("shape", ["ball", "box"])
def test_an_ignored_pane_is_passed_at_full_speed(sleepy_lab, speed, kind, shape):
    rig, calls = sleepy_lab.world(WEIGHTLESS), []
    pane = rig.box((0.07, 0), (0.02, 3), kind=kind)
    shot = rig.add(rig.lab.shape(shape, 0.03), velocity=(speed, 0))
    pane.body.on_contact(counted(Contact.ignore, calls))
    hits, began, ended = rig.log()
    rig.run(0.2 / speed + 2 * DT)
    assert (shot.velocity, pane.velocity) == (pytest.approx((speed, 0)), (0, 0))
    assert (len(calls), len(hits), len(began), len(ended)) == (1, 0, 1, 1)
    (contact,) = calls
    assert (contact.a, contact.b) == (pane.body, shot.body)
    assert (contact.shape_a, contact.shape_b) == (*pane.body.shapes, *shot.body.shapes)
    assert rig.metres(contact.point) == pytest.approx((0.06, 0), abs=0.001)
    assert contact.normal == pytest.approx((-1, 0))
    assert contact.speed == pytest.approx(speed * rig.lab.scale)


def test_glass_breaks_only_for_a_fast_ball(lab):
    rig = lab.world()
    rig.floor()
    pane = rig.box((0, 2), (20, 0.1), kind="static")
    slow, fast = rig.ball((-3, 2.6)), rig.ball((3, 8))
    pane.body.on_contact(lambda contact: contact.speed > 5 * lab.scale and contact.ignore())
    rig.run(2)
    assert (slow.position.y, fast.position.y) == pytest.approx((2.55, 0.5), abs=0.005)


def test_a_near_miss_is_no_meeting_even_in_a_pile(metres):
    rig, calls = metres.world(), []
    rig.floor(friction=0)
    pile = [rig.box((x, y + 0.5)) for x in range(7) for y in range(6)]
    rig.run(0.3)
    pane = rig.box((3, 6.01 + 0.5), kind="static")
    pane.body.on_contact(calls.append)
    for box in pile:
        box.velocity = (3, 0)
    rig.run(0.3)
    assert calls == []


def test_the_answer_holds_until_they_part_and_is_then_asked_again(lab):
    rig, answers = lab.world(), [0.5, 1.0, 0.0]
    rig.floor()
    ball = rig.ball((0, 2.5))
    ball.body.on_contact(lambda contact: setattr(contact, "restitution", answers.pop(0)))
    heights = rig.track(2.5, lambda: ball.position.y - 0.5)
    assert heights[45:75].max() == pytest.approx(0.5, abs=0.002)
    assert heights[80:110].max() == pytest.approx(0.5, abs=0.002)
    assert (answers, heights[-1]) == ([], pytest.approx(0, abs=0.002))


@pytest.mark.parametrize("ground", ["slab", "chain"])
def test_friction_is_decided_once_for_a_slide(lab, ground):
    rig, calls = lab.world(), []
    if ground == "slab":
        rig.floor()
    else:
        rig.add(lab.chain([(x / 2, 0) for x in range(-4, 40)]), kind="static")
    box = rig.box((0, 0.1), (0.2, 0.2), velocity=(8, 0))
    box.body.on_contact(counted(setter(friction=0.1), calls))
    rig.run(0.5)
    box.body.mass *= 2  # which mixes the materials again
    rig.run(0.5)
    assert box.velocity.x == pytest.approx(8 - 0.1 * G, abs=0.02)
    assert len(calls) == 1


def test_a_decided_belt_runs_as_a_material_does(lab):
    rig, seen = lab.world(), []
    rig.floor(surface_speed=1)
    plain, decided = rig.box((-20, 0.5)), rig.box((20, 0.5))

    @decided.body.on_contact
    def reverse(contact):
        seen.append((contact.friction, contact.restitution, contact.surface_speed / lab.scale))
        contact.surface_speed *= -2

    rig.run(1)
    assert seen == [pytest.approx((0.6, 0, 1))]
    assert (plain.velocity.x, decided.velocity.x) == pytest.approx((1, -2), abs=0.01)


def test_a_one_way_shape_is_met_only_on_its_solid_side(lab):
    rig, calls = lab.world(), []
    ledge = rig.add(lab.box(4, 0.2, one_way=lab.direction((0, 1))), at=(0, 2), kind="static")
    ball = rig.ball(radius=0.25, velocity=(0, 9))
    ledge.body.on_contact(calls.append)
    rig.run(2)
    assert [lab.direction(contact.normal) for contact in calls] == [(0, 1)]
    assert ball.position.y == pytest.approx(2.35, abs=0.002)


def test_a_concave_shape_is_met_once(lab):
    rig, calls = lab.world(WEIGHTLESS), []
    zigzag = [(1, -1), (6, -1), (6, 1), (5, 0.5), (4, 1), (3, 0.5), (2, 1), (1, 1)]
    rig.add(Polygon([lab.vector(point) for point in zigzag]), kind="static")
    ball = rig.ball(radius=0.2, velocity=(20, 0))
    ball.body.on_contact(counted(Contact.ignore, calls))
    rig.run(0.5)
    assert (len(calls), ball.velocity) == (1, (20, 0))


@cases(10)
@given(speed=st.sampled_from([2, 30, 400]), tilt=st.floats(-0.9, 0.9), phase=phases)
def test_an_arrow_sticks_as_it_met(sleepy_lab, speed, tilt, phase):
    rig, met = sleepy_lab.world(), []
    wall = rig.box((1.5, 0), (1, 20), kind="static")
    arrow = rig.box((0.4 * phase, 0), (1, 0.04), angle=tilt, velocity=(speed, speed / 3))

    @arrow.body.on_contact
    def stick(contact):
        met.append(arrow.position)
        contact.stick()

    hits, _, _ = rig.log()
    while not met:
        rig.run(DT)
    assert (*arrow.position, arrow.angle) == pytest.approx((*met[0], tilt), abs=1e-5)
    rig.run(1)
    (weld,) = rig.world.joints
    assert (type(weld), weld.a, weld.b) == (Weld, arrow.body, wall.body)
    assert (*arrow.position, arrow.angle) == pytest.approx((*met[0], tilt), abs=0.003)
    assert (len(met), [hit.speed / rig.lab.scale for hit in hits]) == (1, [pytest.approx(speed)])


@pytest.mark.parametrize("speed", [0.5, 20])
def test_sticking_keeps_momentum_and_angular_momentum(lab, speed):
    rig = lab.world(WEIGHTLESS)
    plank = rig.box((0, 0), (0.2, 2), mass=3, restitution=1)
    putty = rig.ball((-0.3, 0.8), 0.1, velocity=(speed, 0), mass=1)
    rig.world.on_contact(Contact.stick)
    rig.run(0.5)
    inertia = 3 * (0.2**2 + 2**2) / 12 + 0.1**2 / 2 + 0.75 * (0.2**2 + 0.8**2)
    assert rig.momentum() == pytest.approx((speed, 0), abs=1e-3)
    assert [plank.spin, putty.spin] == pytest.approx([-0.6 * speed / inertia] * 2, rel=0.02)


def test_what_rests_can_stick_and_ignoring_wins(metres):
    rig = metres.world()
    floor, stuck, ghost = rig.floor(), rig.box((0, 0.5), velocity=(4, 0)), rig.box((3, 0.5))
    floor.body.on_contact(Contact.stick)
    ghost.body.on_contact(Contact.ignore)
    rig.run(1)
    assert [(joint.a, joint.b) for joint in rig.world.joints] == [(floor.body, stuck.body)]
    assert stuck.position == pytest.approx((0, 0.5), abs=0.002)
    assert ghost.position.y == pytest.approx(0.5 - G / 2)


@pytest.mark.parametrize("speed", [1, 300])
def test_a_ghost_falls_through_a_pile_and_does_not_stir_it(metres, speed):
    rig = metres.world()
    rig.floor()
    pile = [rig.box((x, y + 0.5)) for x in range(7) for y in range(6)]
    rig.run(1)
    ghost, before = rig.ball((3.3, 7), velocity=(0, -speed)), rig.positions()[:-1]
    ghost.body.on_contact(Contact.ignore)
    rig.run(1.5)
    assert ghost.velocity == pytest.approx((0, -speed - 1.5 * G))
    assert np.array([box.position for box in pile]) == pytest.approx(before, abs=0.002)


@cases(4)
@given(seed=seeds)
def test_in_a_pile_nothing_pushes_before_it_is_asked(metres, seed):
    rig = metres.room(4, 8)
    bodies = [probe.body for probe in rig.scatter(60, 4, 8, seed, restitution=0.2)]
    world, odd, asked = rig.world, set(bodies[::2]), []

    def differ(a, b):
        return a.kind == b.kind and (a in odd) != (b in odd)

    @world.on_contact
    def decide(contact):
        asked.append((contact.a, contact.b))
        if differ(contact.a, contact.b):
            contact.ignore()

    hits, began, _ = rig.log()
    for _ in range(120):
        world.step()
        contacts = world.contacts
        assert not any(map(differ, contacts.a, contacts.b))
    assert not any(differ(hit.a, hit.b) for hit in hits)
    assert asked == [touch[:2] for touch in began]
    assert len(asked) > 100
    assert ((rig.positions() > 0) & (rig.positions() < (4, 8))).all()
    assert world.contacts.separations.min() > -0.02


def test_threads_give_the_same_bits_and_call_back_on_the_stepping_thread():
    results, callers = [], set()
    for threads in (1, 3):
        world = World(threads=threads)
        world.add_walls((0, 0), (62, 40))
        places = [(0.5 + x + y % 2 / 2, 0.5 + 0.9 * y) for x in range(60) for y in range(22)]
        balls = world.add_bodies(Circle(0.5), places)

        @world.on_contact
        def decide(contact):
            callers.add(threading.get_ident())
            contact.friction = contact.point.x % 1

        run(world, 20)
        assert world._core.use_threads
        results.append(balls.positions)
    assert (results[0] == results[1]).all()
    assert callers == {threading.get_ident()}


def test_between_names_categories_and_puts_the_first_as_a():
    world, player_bit, coin_bit = World((0, 0)), 2, 4
    coin = world.add_body(Circle(0.5, filter=Filter(category=coin_bit | 8)), position=(2, 0))
    world.add_body(Circle(0.5), position=(3.5, 0), kind="static")
    player = world.add_body(
        Circle(0.5, filter=Filter(category=player_bit)),
        velocity=(6, 0),
        material=Material(restitution=1),
    )
    seen = {}
    for name in ("contact", "hit", "begin", "end"):
        listen = getattr(world, f"on_{name}")
        listen(seen.setdefault(name, []).append, between=(player_bit, coin_bit))
        listen(between=(coin_bit, player_bit))(seen.setdefault(f"flipped {name}", []).append)
    run(world, 60)
    for name, (event,) in seen.items():
        sign = -1 if "flipped" in name else 1
        assert (event.a, event.b) == (player, coin)[::sign]
        assert event.normal == (None if "end" in name else (sign, 0))


@pytest.mark.parametrize(
    ("between", "error"),
    [(3, TypeError), ((1, 2, 4), ValueError), ((0, 1), ValueError), (("a", 1), TypeError)],
)
def test_a_bad_between_is_refused(between, error):
    with pytest.raises(error, match="between"):
        World().on_begin(print, between=between)


def drop(callback):
    world = World()
    floor = world.add_body(Box(20, 1), position=(0, -0.5), kind="static")
    balls = world.add_bodies(Circle(1), [(0, 0.52), (3, 0.52)], scales=0.5, velocities=(0, -5))
    world.on_contact(callback)
    return world, floor, balls


@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt, GeneratorExit])
def test_an_exception_comes_once_the_step_is_whole(error):
    def fail(contact):
        contact.restitution = 1
        raise error

    world, _, balls = drop(fail)
    twin, _, twins = drop(setter(restitution=1))
    hits = []
    world.on_hit(hits.append)
    with pytest.raises(error):
        world.step()
    assert (world.time, len(hits)) == (DT, 2)
    world.step()
    run(twin, 2)
    assert (balls.positions == twins.positions).all()


EDITS = [
    "world.remove(ball)",
    "world.add_body(Circle(1))",
    "world.add_bodies(Circle(1), [(0, 9)])",
    "world.add(Hinge(ball, None, (0, 0)))",
    "world.explode((0, 0), 5, 5)",
    "world.gravity = (1, 1)",
    "world.speed = 2",
    "world.step()",
    "world.snapshot()",
    "copy.deepcopy(world)",
    "world.bodies.dynamic.velocities = (1, 1)",
    "ball.position = (1, 1)",
    "ball.velocity = (1, 1)",
    "ball.angular_velocity = 1",
    "ball.apply_force((1, 1))",
    "ball.apply_impulse((1, 1))",
    "ball.mass = 3",
    "ball.kind = 'static'",
    "ball.add_shape(Circle(2))",
    "ball.replace_shape(ball.shapes[0], Circle(2))",
    "ball.carve(Circle(2))",
    "ball.filter = Filter(mask=0)",
    "ball.enabled = False",
]


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_is_refused_and_changes_nothing(edit):
    world, _, _ = drop(lambda contact: exec(edit, {**globals(), "world": world, "ball": contact.b}))
    twin, _, _ = drop(setter())
    with pytest.raises(RuntimeError, match="on_hit or on_begin"):
        world.step()
    world.step()
    run(twin, 2)
    assert (world.bodies.positions == twin.bodies.positions).all()


@pytest.mark.parametrize("kind", ["Gear", "Pulley", "Coupling"])
def test_a_joint_can_be_labelled_but_keeps_its_ratio(kind):
    def edit(_):
        joint.name = joint.data = "met"
        joint.ratio = 3

    world, _, _ = drop(edit)
    a, b = (world.add_body(position=(x, 9), gravity_scale=0) for x in (20, 30))
    axles = [world.add(Hinge(body, None, body.position, angle=1)) for body in (a, b)]
    a.angle = b.angle = 1
    ropes = a.position, b.position, (20, 12), (30, 12)
    arguments = {"Gear": (a, b, 1), "Pulley": (a, b, *ropes), "Coupling": (*axles, 1)}
    joint = world.add(getattr(carom, kind)(*arguments[kind]))
    with pytest.raises(RuntimeError, match="on_hit or on_begin"):
        world.step()
    joint.break_force = 1e-3  # which writes all of its settings again
    run(world, 10)
    assert (joint.name, joint.data, joint.ratio, joint.broken) == ("met", "met", 1, False)
    assert kind != "Pulley" or joint.length == 6


def test_all_of_the_world_can_be_read():
    def read(contact):
        for thing in (world, world.bodies, *world.bodies, *things):
            for name in dir(type(thing)):
                if not name.startswith("_"):
                    getattr(thing, name)
        ray = contact.point + (0, 5), contact.point  # noqa: RUF005
        assert world.raycast(*ray).body is world.raycast_all(*ray)[0].body is contact.b
        assert world.raycast_many(*ray).bodies[0] is contact.b
        assert world.shapecast(Circle(0.1), *ray).body is world.nearest(ray[0], 4.1).body
        assert world.at_point(contact.b.position) == [contact.b]
        assert contact.b in world.overlapping(Circle(0.1), contact.b.position)
        assert contact.b.position.y == pytest.approx(0.5, abs=1e-4)
        assert things[1].fits((1, 3))
        contact.b.data = "met"

    world, _, balls = drop(read)
    things = [
        world.add(Hinge(world.add_body(position=(9, 9)), None, (9, 9))),
        world.add(Character((-30, 9), (1, 2))),
        world.add(carom.Wind((0, 0))),
    ]
    world.step()
    assert [ball.data for ball in balls] == ["met", "met"]


def test_bad_and_late_answers_are_refused():
    calls = []

    def decide(contact):
        for name, value in [("friction", -1), ("restitution", math.nan), ("surface_speed", 1e99)]:
            with pytest.raises(ValueError, match=name):
                setattr(contact, name, value)
        with pytest.raises(AttributeError):
            contact.elasticity = 1

    drop(counted(decide, calls))[0].step()
    assert calls[0].friction == pytest.approx(0.6)
    with pytest.raises(RuntimeError, match="inside"):
        calls[0].ignore()


def test_a_callback_can_take_itself_off():
    def once(contact):
        contact.ignore()
        world.off(once)

    world, _, balls = drop(once)
    run(world, 30)
    assert sorted(balls.positions[:, 1] > 0) == [False, True]


def test_a_new_body_in_a_removed_one_s_row_is_not_listened_to():
    world = World((0, 0))
    world.add_body(Box(1, 1), kind="static")
    old = world.add_body(Box(1, 1), kind="kinematic")
    old.on_contact(Contact.ignore)
    world.remove(old)
    world.add_body(Box(1, 1), kind="kinematic")
    world.step()
    assert world.events.began == []


def test_answers_are_in_snapshots_copies_and_saves(tmp_path, recwarn):
    world, _, balls = drop(lambda c: c.ignore() if c.point.x < 1 else setter(surface_speed=3)(c))
    world.step()
    state, twin = world.snapshot(), copy.deepcopy(world)
    world.save(tmp_path / "a.carom")
    run(world, 30)
    expected = balls.positions
    assert expected[0, 1] < -2
    assert expected[1, 0] > 3.1
    world.restore(state)
    for other in (world, twin, carom.load(tmp_path / "a.carom")):
        run(other, 30)
        assert (other.bodies.dynamic.positions == expected).all()
    assert not recwarn


@pytest.mark.parametrize("topic", ["contact", "begin"])
@pytest.mark.parametrize("kind", ["static", "kinematic"])
@pytest.mark.parametrize("speed", [3, 600])
def test_a_kinematic_body_with_a_callback_hears_of_fixed_ones(
    topic, kind, speed, tmp_path, recwarn
):
    world, heard = World(), []
    wall = world.add_body(Box(0.2, 9), position=(1, 0), kind=kind)
    deaf = world.add_body(Circle(0.2), position=(0, 2), kind="kinematic", velocity=(speed, 0))
    probe = world.add_body(Circle(0.2), kind="kinematic", velocity=(speed, 0))
    state = world.snapshot()
    getattr(probe, f"on_{topic}")(heard.append)
    world.on_end(heard.append)
    world.restore(state)
    run(world, 20)
    world.save(tmp_path / "a.carom")
    carom.load(tmp_path / "a.carom").step()
    run(world, 20)
    met, ended = heard
    assert (met.a, met.b, {*ended[:2]}) == (probe, wall, {probe, wall})
    assert (*met.point, *met.normal) == pytest.approx((0.9, 0, 1, 0), abs=1e-3)
    assert probe.position.x == pytest.approx(deaf.position.x)
    assert not recwarn


def hero_world():
    world = World()
    floor = world.add_body(Box(80, 1), position=(0, -0.5), kind="static")
    return world, floor, world.add(Character((0, 1), (1, 2)))


@pytest.mark.parametrize("height", [0.3, 5])
@pytest.mark.parametrize("speed", [2, 60])
@pytest.mark.parametrize("ignored", [True, False])
def test_a_character_walks_through_what_is_ignored(height, speed, ignored):
    (world, _, hero), calls = hero_world(), []
    block = world.add_body(Box(1, height), position=(2, height / 2), kind="static")
    block.on_contact(counted(Contact.ignore if ignored else setter(), calls))
    hero.walk(speed)
    highest, steps = 0, 240 // speed
    for _ in range(steps):
        world.step()
        highest = max(highest, hero.position.y - 1)
    assert len(calls) == 1
    if ignored:
        assert (hero.position.x, highest) == pytest.approx((4, 0), abs=1e-6)
    elif height < 1:
        assert highest == pytest.approx(height)
    else:
        assert hero.position.x == pytest.approx(1)


def test_a_character_falls_through_a_floor_or_rides_it():
    world, floor, hero = hero_world()
    floor.on_contact(Contact.ignore)
    run(world, 60)
    assert hero.position.y == pytest.approx(1 - 9.81 / 2, abs=0.01)

    world, floor, hero = hero_world()
    floor.on_contact(setter(surface_speed=2))
    run(world, 60)
    assert hero.position == pytest.approx((2, 1), abs=0.04)


def test_another_thread_s_edit_waits_for_the_step():
    def edit():
        with contextlib.suppress(RuntimeError):
            world.add_body(Circle(1), position=(0, 50))

    def decide(_contact):
        threads.append(threading.Thread(target=edit))
        threads[-1].start()
        threads[-1].join(0.02)
        assert len(world.bodies) == 3

    threads, (world, _, _) = [], drop(decide)
    world.step()
    for thread in threads:
        thread.join()
    assert len(world.bodies) == 5
