"""Hits, begins and ends can be trusted for scoring and sound."""

import random
from collections import Counter

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from lab import DT, SHAPES, WEIGHTLESS, cases, heading, headings, in_order, phases, seeds

from carom import Filter


def pair(event):
    return frozenset((event.a, event.b))


@cases(12)
@given(st.floats(0.3, 200), st.floats(0, 1), st.floats(0.1, 10), headings, phases, st.booleans())
@example(5, 0, 1, 0, 0.5, True)
def test_hit_describes_the_impact(lab, speed, e, mass, angle, phase, forward):
    rig, way = lab.world(WEIGHTLESS), heading(angle)
    start = -way * (0.6 + speed * DT * (10 + phase))
    moving, still = in_order(
        forward,
        lambda: rig.ball(start, 0.1, velocity=way * speed, mass=1, restitution=e),
        lambda: rig.ball(mass=mass),
    )
    hits, _, _ = rig.log()
    rig.run(0.5)
    (hit,) = hits
    assert pair(hit) == {moving.body, still.body}
    assert (hit.shape_a, hit.shape_b) == (hit.a.shapes[0], hit.b.shapes[0])
    assert lab.direction(hit.normal) == pytest.approx(
        way if hit.a == moving.body else -way, abs=1e-3
    )
    assert rig.metres(hit.point) == pytest.approx(-way * 0.5, abs=0.02)
    assert hit.speed / lab.scale == pytest.approx(speed, rel=0.01)
    assert hit.impulse / lab.scale**3 == pytest.approx(
        (1 + e) * speed * mass / (1 + mass), rel=0.01
    )


@pytest.mark.parametrize("kind", ["ball", "box", "capsule"])
@cases(4)
@given(st.floats(0.5, 8))
def test_dead_landing_is_one_hit_and_one_begin(lab, kind, drop):
    rig = lab.world()
    rig.floor()
    rig.add(lab.shape(kind, 0.5), at=(0, 0.5 + drop))
    hits, began, ended = rig.log()
    rig.run(4)
    assert (len(hits), len(began), len(ended)) == (1, 1, 0)


@cases(5)
@given(st.floats(0.5, 8))
def test_each_elastic_bounce_is_one_hit_one_begin_and_one_end(lab, drop):
    rig = lab.world()
    rig.floor()
    rig.ball((0, 0.5 + drop), restitution=1)
    hits, began, ended = rig.log()
    rig.run(10 * (drop / 5) ** 0.5)  # to the fifth apex
    assert (len(hits), len(began), len(ended)) == (5, 5, 5)


@pytest.mark.parametrize("e", [0, 0.9])
def test_resting_rolling_and_sliding_make_no_hits(lab, e):
    rig = lab.world()
    for i in range(-10, 40):
        rig.box((i, -0.5), kind="static")
    for i in range(3):
        rig.box((-5, 0.5 + i), restitution=e)
    rig.ball((0, 0.5), velocity=(4, 0), angular_velocity=-8, restitution=e)
    rig.box((3, 0.5), velocity=(5, 0), friction=0, restitution=e)
    hits, _, _ = rig.log()
    rig.run(5)
    assert hits == []


def test_near_miss_makes_no_event(lab):
    rig = lab.world(WEIGHTLESS)
    rig.ball(kind="static")
    rig.ball((-3, 1.01), velocity=(3, 0))
    log = rig.log()
    rig.run(2)
    assert log == ([], [], [])


def test_events_are_those_of_the_last_call(lab):
    rig = lab.world(WEIGHTLESS)
    rig.floor()
    for i in range(3):
        rig.ball((2 * i, 0.55 + 0.3 * i), velocity=(0, -5), restitution=1)
    rig.world.advance(0.2)
    events = rig.world.events
    assert (len(events.hits), len(events.began), len(events.ended)) == (3, 3, 3)
    rig.world.step()
    events = rig.world.events
    assert (len(events.hits), len(events.began), len(events.ended)) == (0, 0, 0)


@pytest.mark.parametrize("forward", [True, False])
def test_a_body_is_a_in_its_own_callback(lab, forward):
    rig = lab.world(WEIGHTLESS)
    left, right = in_order(
        forward,
        lambda: rig.ball((-1, 0), velocity=(2, 0), restitution=1),
        lambda: rig.ball((1, 0), 0.4, restitution=1),
    )
    seen, hits = {left: [], right: []}, {left: [], right: []}
    for probe, events in seen.items():
        probe.body.on_hit(hits[probe].append)
        for subscribe in (probe.body.on_hit, probe.body.on_begin, probe.body.on_end):
            subscribe(events.append)
    rig.run(1)
    for me, other, way in [(left, right, 1), (right, left, -1)]:
        assert [(e.a, e.b, e.shape_a) for e in seen[me]] == [
            (me.body, other.body, me.body.shapes[0])
        ] * 3
        (hit,) = hits[me]
        assert hit.normal == pytest.approx((way, 0), abs=1e-6)


@cases(5)
@given(seeds, st.sampled_from([0, 0.7]))
def test_every_begin_gets_one_end_while_callbacks_add_and_remove(lab, seed, e):
    rng, rig = random.Random(seed), lab.room(5, 5)
    world, touching = rig.world, Counter()
    rig.scatter(25, 5, 5, seed, restitution=e)
    rig.add(lab.box(4, 1, sensor=True), at=(2.5, 1), kind="static")

    def begin(event):
        assert not event.a.removed
        assert not event.b.removed
        touching[pair(event)] += 1
        assert touching[pair(event)] == 1

    def end(event):
        # A begin that was skipped, its body having been removed first, must leave no end.
        touching[pair(event)] -= 1
        assert touching[pair(event)] == 0

    def churn(event):
        if not (event.a.removed or event.b.removed) and rng.random() < 0.1:
            world.remove(rng.choice([b for b in (event.a, event.b) if b.kind == "dynamic"]))
            at = (rng.uniform(0.5, 4.5), rng.uniform(3, 4.5))
            rig.add(lab.shape(rng.choice(SHAPES), 0.25), at=at, restitution=e)

    world.on_begin(begin)
    world.on_end(end)
    for subscribe in (world.on_hit, world.on_begin, world.on_end):
        subscribe(churn)
    rig.run(3)
    assert len(touching) > 25
    for body in world.bodies.dynamic:
        world.remove(body)
    world.step()
    assert +touching == Counter()


def test_removed_body_has_its_pending_hits_skipped(lab):
    rig = lab.world(WEIGHTLESS)
    for x in (-0.5, 0.5):
        rig.ball((x, 0), kind="static")
    bullet = rig.ball((0, 2), velocity=(0, -5))
    scored = []

    @rig.world.on_hit
    def score(hit):
        scored.append(hit)
        rig.world.remove(bullet.body)

    rig.run(1)
    assert len(scored) == 1
    assert bullet.body.removed


def test_ends_of_a_removed_body_come_with_the_next_step(lab):
    rig = lab.world()
    floor, box = rig.floor(), rig.box((0, 0.5), name="crate")
    _, began, ended = rig.log()
    rig.run(2)
    rig.world.remove(box.body)
    assert (len(began), ended) == (1, [])
    rig.world.step()
    assert [pair(event) for event in ended] == [{floor.body, box.body}]
    rig.run(0.2)
    assert len(ended) == 1


def test_exception_in_a_callback_reaches_the_caller_and_the_world_goes_on(lab):
    rig = lab.world()
    rig.floor()
    ball = rig.ball((0, 1))

    @rig.world.on_hit
    def fail(hit):
        raise KeyError("from the callback")

    with pytest.raises(KeyError, match="from the callback"):
        rig.run(1)
    rig.run(1)
    assert ball.position == pytest.approx((0, 0.5), abs=0.005)


def test_off_stops_a_callback(lab):
    rig, calls = lab.world(), []
    callback = rig.world.on_step(calls.append)
    rig.run(3 * DT)
    rig.world.off(callback)
    rig.run(3 * DT)
    assert calls == [DT] * 3


@pytest.mark.parametrize(
    ("first", "second", "collide"),
    [
        ({"category": 2}, {"mask": 2}, True),
        ({"category": 2}, {"mask": 1}, False),
        ({"group": -1}, {"group": -1}, False),
        ({"group": -1}, {"group": -2}, True),
    ],
)
def test_filters_decide_both_contact_and_events(lab, first, second, collide):
    rig = lab.world()
    rig.add(lab.box(10, 1, filter=Filter(**first)), kind="static")
    ball = rig.add(lab.circle(0.5, filter=Filter(**second)), at=(0, 2))
    hits, began, _ = rig.log()
    rig.run(1.5)
    assert (ball.position.y > 0, len(hits), len(began)) == (collide, collide, collide)
