"""What a body touches, where and how hard."""

import copy
import math

import numpy as np
import pytest
from hypothesis import given
from lab import DT, WEIGHTLESS, G, cases, seeds

import carom
from carom import Box, Circle, RemovedError, Vec2, World


def force_on(probe):
    total = sum((contact.force for contact in probe.body.contacts), Vec2(0, 0))
    return probe.lab.metres(total) / probe.lab.scale**2


def test_a_stack_bears_its_weight_awake_or_asleep(lab):
    rig = lab.world()
    floor, low, high = rig.floor(), rig.box((0, 0.5), mass=3), rig.box((0.2, 1.5), mass=2)
    rig.run(2)
    assert low.body.asleep == lab.sleep
    assert low.body.touching == [floor.body, high.body]
    assert floor.body.touching == high.body.touching == [low.body]
    by_body = {contact.b: contact for contact in low.body.contacts}
    under, over = by_body[floor.body], by_body[high.body]
    assert (under.a, under.shape_a, under.shape_b) == (
        low.body,
        *low.body.shapes,
        *floor.body.shapes,
    )
    assert lab.direction(under.normal) == pytest.approx((0, -1), abs=1e-3)
    assert lab.metres(under.force) / lab.scale**2 == pytest.approx((0, 5 * G), abs=0.1)
    assert lab.metres(over.force) / lab.scale**2 == pytest.approx((0, -2 * G), abs=0.1)
    # The floor pushes up through the common centre of mass.
    assert rig.metres(under.point) == pytest.approx((0.2 * 2 / 5, 0), abs=0.005)
    assert force_on(floor) == pytest.approx((0, -5 * G), abs=0.1)


@pytest.mark.parametrize(("friction", "held"), [(0.8, G * math.sin(0.4)), (0.2, 2 * math.cos(0.4))])
def test_friction_on_a_slope(lab, friction, held):
    rig, up = lab.world(), Vec2(0, 1).rotated(0.4)
    floor = rig.floor(angle=0.4, friction=friction)
    box = rig.box(up * 0.5, angle=0.4, mass=1, friction=friction)
    rig.run(1)
    expected = up * G * math.cos(0.4) + Vec2(1, 0).rotated(0.4) * held
    assert force_on(box) == pytest.approx(expected, abs=0.05)

    contacts = rig.world.contacts
    _, normals, forces, _ = contacts
    assert (list(contacts.a), list(contacts.b)) == ([floor.body] * 2, [box.body] * 2)
    tangents = normals[:, ::-1] * (-1, 1)
    total = forces @ normals + contacts.friction_forces @ tangents
    assert lab.metres(total) / lab.scale**2 == pytest.approx(expected, abs=0.05)


def test_an_impact_counts_as_its_impulse_over_the_step(lab):
    rig = lab.world(WEIGHTLESS)
    rig.floor()
    ball = rig.ball((0, 0.55), velocity=(3, -6), mass=2, restitution=0.5)
    rig.run(DT)
    assert ball.velocity.x < 2.5
    assert force_on(ball) * DT == pytest.approx((ball.velocity - (3, -6)) * 2)
    rig.run(DT)
    assert ball.body.touching == ball.body.contacts == []


def test_a_sensor_touches_but_has_no_contact():
    world = World((0, 0))
    zone = world.add_body(Box(4, 4, sensor=True), kind="static")
    ball = world.add_body(Circle(1))
    world.step()
    assert (zone.touching, ball.touching, ball.contacts) == ([ball], [zone], [])
    (touch,) = world.events.began
    assert touch.point is touch.normal is None
    world.remove(ball)
    assert zone.touching == []
    with pytest.raises(RemovedError):
        _ = ball.contacts


@pytest.mark.parametrize("height", [0, 0.001, 3])
@pytest.mark.parametrize("shape", ["ball", "box"])
def test_a_begin_has_its_point_and_normal(lab, shape, height):
    rig = lab.world()
    floor, thing = rig.floor(), getattr(rig, shape)((2, 0.5 + height))
    seen = []
    for body in (floor.body, thing.body):
        body.on_begin(seen.append)
        body.on_end(seen.append)
    rig.run(1)
    rig.world.remove(thing.body)
    rig.run(DT)
    from_floor, from_thing, ended, _ = seen
    assert rig.metres(from_floor.point) == pytest.approx((2, 0), abs=0.002)
    assert from_thing.point == from_floor.point
    assert lab.direction(from_floor.normal) == pytest.approx((0, 1), abs=1e-6)
    assert from_thing.normal == -from_floor.normal
    assert ended.point is ended.normal is None
    assert ended == from_floor


@cases(4)
@given(seed=seeds)
def test_touching_follows_the_events_and_forces_come_in_pairs(metres, seed):
    rig = metres.room(3, 4)
    rig.scatter(12, 3, 4, seed, restitution=0.3)
    world, pairs = rig.world, set()
    world.on_begin(lambda touch: pairs.add(frozenset(touch[:2])))
    world.on_end(lambda touch: pairs.remove(frozenset(touch[:2])))
    for _ in range(6):
        rig.run(0.2)
        assert pairs == {frozenset((a, b)) for a in world.bodies for b in a.touching}
        forces = {(c.a, c.b): c.force for body in world.bodies for c in body.contacts}
        assert all(force == -forces[b, a] for (a, b), force in forces.items())
    assert pairs


def test_contacts_are_in_copies_and_saves(metres, tmp_path):
    rig = metres.world()
    rig.floor()
    ball = rig.ball((0, 0.55), velocity=(3, -6), restitution=0.5)
    rig.run(DT)
    rig.world.save(tmp_path / "a.carom")
    for twin in (copy.deepcopy(rig.world), carom.load(tmp_path / "a.carom")):
        assert twin.bodies[1].contacts[0].force == ball.body.contacts[0].force != (0, 0)


def test_the_arrays_keep_their_bodies_after_a_removal(metres):
    rig = metres.world()
    rig.floor()
    balls = rig.balls([(0, 0.5), (2, 0.5)], 0.5)
    rig.run(0.1)
    contacts, both = rig.world.contacts, set(balls)
    rig.world.remove(balls)
    rig.ball((5, 5))
    assert set(contacts.b) == both
    empty = World().contacts
    assert np.shape(empty.a) == np.shape(empty.friction_forces) == (0,)
