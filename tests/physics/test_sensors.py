"""Sensors report overlap, once, and push nothing."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from lab import DT, WEIGHTLESS, G, cases, in_order, phases


@pytest.mark.parametrize("sensor_moves", [True, False], ids=["fast-sensor", "fast-ball"])
@cases(10)
@given(st.floats(2, 1000), phases, st.booleans(), st.booleans())
@example(300, 0.5, False, True)
def test_crossing_is_one_begin_and_one_end(lab, sensor_moves, speed, phase, thin, forward):
    rig, fixed = lab.world(WEIGHTLESS), {"sensor": not sensor_moves}
    barrier = lab.segment((0, -5), (0, 5), **fixed) if thin else lab.box(0.1, 10, **fixed)
    wall, ball = in_order(
        forward,
        lambda: rig.add(barrier, kind="static"),
        lambda: rig.add(
            lab.circle(0.05, sensor=sensor_moves),
            at=(-0.2 - speed * DT * (1 + phase), 0),
            velocity=(speed, 0),
            mass=1,
        ),
    )
    hits, began, ended = rig.log()
    rig.run(0.5)
    assert [{event.a, event.b} for event in began + ended] == [{wall.body, ball.body}] * 2
    assert (len(began), hits) == (1, [])
    assert ball.velocity == pytest.approx((speed, 0))


def test_sensor_reports_on_time_and_leaves_the_fall_alone(lab):
    rig, times = lab.world(), []
    rig.add(lab.box(4, 2, sensor=True), at=(0, -6.5), kind="static")
    ball = rig.ball()
    rig.world.on_begin(lambda event: times.append(rig.world.time))
    rig.world.on_end(lambda event: times.append(rig.world.time))
    rig.run(2)
    assert times == pytest.approx([(2 * 5 / G) ** 0.5, (2 * 8 / G) ** 0.5], abs=2.01 * DT)
    assert ball.position == pytest.approx((0, -2 * G), abs=1e-6)


def test_fast_ball_that_misses_a_sensor_is_not_reported(lab):
    rig = lab.world(WEIGHTLESS)
    rig.add(lab.circle(0.5, sensor=True), at=(2, 3), kind="static")
    rig.ball(radius=0.1, velocity=(300, 300))
    log = rig.log()
    rig.run(0.1)
    assert log == ([], [], [])


@cases(6)
@given(phases)
def test_sensor_behind_a_wall_does_not_see_the_bullet_that_the_wall_stops(lab, phase):
    rig = lab.world(WEIGHTLESS)
    wall = rig.box(size=(0.1, 10), kind="static")
    rig.add(lab.box(1, 10, sensor=True), at=(1, 0), kind="static")
    ball = rig.ball((-0.2 - 5 * phase, 0), 0.05, velocity=(300, 0), restitution=1)
    _, began, _ = rig.log()
    rig.run(0.1)
    assert [{event.a, event.b} for event in began] == [{wall.body, ball.body}]


@pytest.mark.parametrize("seconds", [0.1, 3], ids=["at-once", "after-a-rest"])
@pytest.mark.parametrize("who", ["sensor", "visitor"])
@pytest.mark.parametrize("how", ["remove", "remove_shape", "teleport"])
def test_overlap_cut_short_is_one_begin_and_one_end(lab, how, who, seconds):
    rig = lab.world(WEIGHTLESS)
    probes = {
        "sensor": rig.add(lab.box(2, 2, sensor=True), lab.circle(0.1, (0, 9)), kind="static"),
        "visitor": rig.add(lab.circle(0.3), lab.circle(0.1, (9, 0))),
    }
    _, began, ended = rig.log()
    rig.run(seconds)
    assert (len(began), len(ended)) == (1, 0)
    body = probes[who].body
    if how == "remove":
        rig.world.remove(body)
    elif how == "remove_shape":
        body.remove_shape(body.shapes[0])
    else:
        probes[who].position = (50, 50)
    rig.run(1)
    assert (len(began), len(ended)) == (1, 1)
    assert {ended[0].a, ended[0].b} == {probe.body for probe in probes.values()}


def test_foot_sensor_feels_the_ground_while_its_body_stands(lab):
    rig, foot = lab.world(), lab.box(0.5, 0.2, (0, -0.5), sensor=True)
    rig.floor()
    player = rig.add(lab.box(), foot, at=(0, 1.5), fixed_rotation=True)
    _, began, ended = rig.log()

    def felt():
        return [sum(foot in (e.shape_a, e.shape_b) for e in log) for log in (began, ended)]

    rig.run(3)
    assert felt() == [1, 0]
    assert player.position.y == pytest.approx(0.5, abs=0.005)
    player.velocity = (0, 5)
    rig.run(0.5)
    assert felt() == [1, 1]


def test_moving_sensor_finds_a_body_at_rest(lab):
    rig = lab.world()
    rig.floor()
    box = rig.box((0, 0.5))
    rig.add(lab.circle(0.2, sensor=True), at=(-4, 0.5), kind="kinematic", velocity=(1, 0))
    rig.run(2)
    _, began, ended = rig.log()
    rig.run(4)
    assert [box.body in (event.a, event.b) for event in began + ended] == [True, True]
    assert len(began) == 1
