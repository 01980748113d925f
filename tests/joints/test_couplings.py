"""Racks, pinions and gears on carriers."""

import copy

import numpy as np
import pytest

import carom
from carom import Box, Circle, Coupling, Filter, Hinge, Slider, Weld, World

GHOST = Filter(mask=0)


def run(world, steps):
    for _ in range(steps):
        world.step()


def lift(mass=5, scale=1, carrier=None, **motor):
    """An upright rack on the right of a pinion of radius 0.5 and mass 2."""
    world = World((0, 0 if carrier else -10 * scale), units_per_meter=scale)
    base = carrier and world.add_body(Box(3, 2, filter=GHOST), position=(0.3, 0.2), **carrier)
    pinion = world.add_body(Circle(0.5 * scale), mass=2)
    rack = world.add_body(Box(0.2 * scale, 4 * scale), position=(0.6 * scale, 0), mass=mass)
    axle = world.add(Hinge(pinion, base, (0, 0), **motor))
    track = world.add(Slider(rack, base, rack.position, (0, 1)))
    return world, axle, track, world.add(Coupling(track, axle, -0.5 * scale))


@pytest.mark.parametrize("scale", [1, 100])
def test_a_falling_rack_spins_its_pinion(scale):
    world, axle, track, teeth = lift(scale=scale)
    run(world, 60)
    acceleration = 10 * scale * 5 / (5 + 2 / 2)
    assert track.translation == pytest.approx(-acceleration / 2, rel=2e-3)
    assert axle.angle * 0.5 * scale == pytest.approx(track.translation, abs=1e-3 * scale)
    assert teeth.force == pytest.approx((0, 5 * (10 * scale - acceleration)), rel=2e-3)
    assert teeth.torque == pytest.approx(-0.5 * scale * teeth.force.y)


@pytest.mark.parametrize("mass", [1, 100, 2000])
def test_a_motor_lifts_a_heavy_rack_and_holds_it(mass):
    world, axle, track, _ = lift(mass, motor_speed=2)
    run(world, 60)
    assert [track.speed, track.translation] == pytest.approx([1, 1], abs=0.01)
    assert axle.torque == pytest.approx(mass * 10 * 0.5, rel=0.01)
    axle.motor_speed = 0
    run(world, 120)
    assert track.translation == pytest.approx(1, abs=0.01)
    assert track.a.asleep


def angular_momentum(world):
    return sum(
        body.inertia * body.angular_velocity + body.mass * body.position.cross(body.velocity)
        for body in world.bodies
    )


def test_on_a_spinning_carrier_it_keeps_momentum_and_energy():
    world, axle, track, _ = lift(carrier={"angular_velocity": 3, "mass": 20})
    momentum = angular_momentum(world)
    run(world, 2)
    energy = world.kinetic_energy
    run(world, 120)
    assert abs(track.translation) > 0.2
    assert track.translation == pytest.approx(0.5 * axle.angle, abs=1e-3)
    assert world.momentum == pytest.approx((0, 0), abs=0.01)
    assert angular_momentum(world) == pytest.approx(momentum, rel=0.01)
    assert world.kinetic_energy == pytest.approx(energy, rel=0.02)


@pytest.mark.parametrize("kind", ["dynamic", "kinematic"])
def test_a_planet_rolls_round_a_fixed_sun(kind):
    world = World((0, 0))
    sun = world.add_body(Circle(2), kind="static")
    arm = world.add_body(Box(6, 0.2, filter=GHOST), kind=kind, angular_velocity=1)
    planet = world.add_body(Circle(1), position=(3, 0))
    world.add(Hinge(arm, None, (0, 0), motor_speed=1))
    joints = world.add(Hinge(planet, arm, (3, 0))), world.add(Hinge(sun, arm, (0, 0)))
    world.add(Coupling(*joints, 2))
    run(world, 90)
    assert planet.angular_velocity == pytest.approx(3, rel=1e-3)  # 1 + 2 / 1 turns for each orbit
    assert planet.angle == pytest.approx(3 * arm.angle, abs=2e-3)


def test_a_new_ratio_starts_from_where_things_are():
    world, _, track, teeth = lift(motor_speed=2)
    run(world, 60)
    teeth.ratio = 0.25
    run(world, 60)
    assert track.translation == pytest.approx(1 - 0.5, abs=0.01)


def test_it_goes_with_either_joint():
    world, axle, track, teeth = lift()
    state = world.snapshot()
    world.remove(axle)
    assert teeth.removed
    assert world.joints == (track,)
    world.restore(state)
    axle.break_force = 1
    world.step()
    assert world.events.broken == [axle, teeth]
    world.restore(state)
    world.remove(track.a)
    assert world.joints == (axle,)


def test_bad_joints_are_refused():
    world, axle, track, _ = lift()
    for first, second, ratio, word in [
        (axle, axle, 1, "two joints"),
        (axle.a, track, 1, "first"),
        (axle, Weld(axle.a, None, (0, 0)), 1, "second"),
        (axle, lift()[2], 1, "another world"),
        (axle, Hinge(track.a, None, (0, 0)), 1, r"world\.add"),
        (axle, track, 0, "ratio"),
    ]:
        with pytest.raises((TypeError, ValueError), match=word):
            world.add(Coupling(first, second, ratio))
    assert len(world.joints) == 3


def test_copies_and_saves_go_on_exactly(tmp_path):
    world = lift(carrier={"angular_velocity": 3})[0]
    run(world, 10)
    world.save(tmp_path / "a.carom")
    worlds = world, copy.deepcopy(world), carom.load(tmp_path / "a.carom")
    for each in worlds:
        run(each, 20)
        assert each.joints[2].first is each.joints[1]
        assert np.array_equal(each.bodies.positions, world.bodies.positions)


def test_a_scene_names_the_joints(tmp_path):
    scene = """
        bodies = [{ name = "a", shape = { type = "circle", radius = 1 } }, { name = "b" }]
        joints = [
            { type = "hinge", a = "a", anchor = [0, 0], name = "axle", motor_speed = 1 },
            { type = "slider", a = "b", anchor = [0, 0], axis = [1, 0], name = "track" },
            { type = "coupling", first = "track", second = "axle", ratio = 2 },
        ]
    """
    (tmp_path / "a.toml").write_text(scene)
    world = carom.load(tmp_path / "a.toml")
    run(world, 10)
    assert world.bodies[1].velocity.x == pytest.approx(-2, rel=1e-3)
    (tmp_path / "a.toml").write_text(scene.replace('first = "track"', 'first = "trak"'))
    with pytest.raises(carom.FormatError, match="track"):
        carom.load(tmp_path / "a.toml")


def test_it_waits_while_its_carrier_is_disabled():
    world, axle, track, teeth = lift(carrier={"kind": "static"}, motor_speed=2)
    axle.b.enabled = False
    run(world, 5)
    axle.b.enabled = True
    run(world, 30)
    assert not teeth.broken
    assert track.speed == pytest.approx(1, rel=1e-3)
