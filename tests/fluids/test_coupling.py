"""Fluid and bodies push each other."""

import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lab import SHAPES, G, Lab, cases
from tests.fluids.tank import Water

from carom import Capsule, Filter, Hinge, Rod, Vec2
from carom.scenes.ragdoll import add_doll

METRES = Lab(pixels=False, sleep=True)
CUP = [(-0.5, 2), (-0.5, 0), (0.5, 0), (0.5, 2)]


def bucket(rig, **options):
    return rig.add(*(Capsule(a, b, 0.02) for a, b in pairwise(CUP)), **options)


def held(cup, water):
    """Where the particles are, as the cup sees them."""
    cos, sin = math.cos(cup.angle), math.sin(cup.angle)
    x, y = ((water.positions - cup.position) @ [[cos, -sin], [sin, cos]]).T
    assert (abs(x) < 0.5).all()
    assert (y > 0).all()
    return y


@pytest.mark.parametrize("ratio", [0.02, 0.5, 0.8])
def test_a_plank_floats_as_deep_as_archimedes_says(lab, ratio):
    rig = lab.room(8, 5)
    Water(rig, (0, 0), (8, 2), 0.125)
    plank = rig.box((4, 2.6), (4, 1), density=2 * ratio, angle=0.05)
    rig.run(6)
    level = 2 + 4 * ratio / 8
    depth = level - rig.track(2, lambda: plank.position.y - 0.5).mean()
    assert depth == pytest.approx(ratio, abs=0.07)
    assert abs(plank.angle) < 0.05


def test_a_dense_plank_sinks(lab):
    rig = lab.room(8, 5)
    Water(rig, (0, 0), (8, 2), 0.125)
    plank = rig.box((4, 2.6), (4, 1), density=6)
    rig.run(5)
    assert plank.position.y < 0.5 + 1.2 * 0.125  # one row of particles may stay under it


@pytest.mark.parametrize(("radius", "spacing"), [(0.25, 0.05), (0.35, 0.06)])
def test_a_ball_a_little_denser_than_water_reaches_the_bottom(lab, radius, spacing):
    rig = lab.room(2, 3)
    Water(rig, (0, 0), (2, 1.5), spacing)
    ball = rig.ball((1, 1.55 + radius), radius, density=2 * 1.05)
    rig.run(15)
    assert ball.position.y < radius + 1.6 * spacing


@pytest.mark.parametrize(("radius", "spacing", "gap"), [(0.25, 0.05, 0), (0.3, 0.08, 0.3)])
def test_a_ball_a_little_lighter_than_water_reaches_the_surface(lab, radius, spacing, gap):
    rig = lab.room(2, 3)
    ball = rig.ball((1, radius + gap), radius, density=2 * 0.95)
    Water(rig, (0, 0), (2, 1.5), spacing)
    rig.run(15)
    assert ball.position.y + radius > 1.5 - spacing


@pytest.mark.parametrize("kind", SHAPES)
def test_every_shape_rises_or_sinks_by_its_density(kind):
    rig = METRES.room(4, 4)
    light = rig.add(METRES.shape(kind, 0.4), at=(1, 1), density=0.8)
    heavy = rig.add(METRES.shape(kind, 0.4), at=(3, 1), density=5)
    Water(rig, (0, 0), (4, 2))
    rig.run(4)
    assert light.position.y > 1.85
    assert heavy.position.y < 0.55


@pytest.mark.parametrize(("ratio", "start", "end"), [(1.03, 1.8, 0.25), (0.97, 0.3, 1.5 - 0.21)])
def test_three_percent_of_density_sinks_or_floats_a_ball(ratio, start, end):
    rig = METRES.room(2, 3)
    ball = rig.ball((1, start), 0.25, density=2 * ratio)
    Water(rig, (0, 0), (2, 1.5), 0.05)
    rig.run(30)
    assert ball.position.y == pytest.approx(end, abs=0.08)


def test_light_crates_packed_into_a_corner_float_up(lab):
    rig = lab.room(4, 4)
    places = [(0.25, 0.25), (0.75, 0.25), (1.25, 0.25), (0.25, 0.75), (0.75, 0.75)]
    crates = [rig.box(place, (0.5, 0.5)) for place in places]
    Water(rig, (0, 0), (4, 2))
    rig.run(6)
    assert min(crate.position.y for crate in crates) > 1.4


def test_a_sunken_box_weighs_less_by_the_water_that_it_displaces():
    rig = METRES.room(3, 4)
    rig.box((1.5, 0.5), density=5)
    Water(rig, (0, 0), (3, 2))
    rig.run(2)
    weight = rig.track(1, lambda: rig.world.contacts.forces.sum()).mean()
    assert weight == pytest.approx(G * (5 - 2), rel=0.1)


def drop_dolls(dolls, spacing, density):
    """Return the water, and the top speed of any limb once they have had time to settle."""
    rig = METRES.room(dolls + 2.1, 8)
    for i in range(dolls):
        add_doll(rig.world, Vec2(1 + i, 3), "red", -1 - i, density=density)
    water = Water(rig, (0, 0), (dolls + 2.1, 2), spacing)
    rig.run(15)
    return water, rig.track(2, lambda: np.hypot(*rig.velocities().T).max()).max()


@pytest.mark.parametrize(("dolls", "spacing"), [(3, 0.08), (2, 0.12), (1, 0.06)])
def test_ragdolls_do_not_churn_still_water(dolls, spacing):
    water, fastest = drop_dolls(dolls, spacing, density=1)
    assert fastest < 0.5
    assert water.speeds.mean() < 0.05


@pytest.mark.parametrize(("dolls", "spacing"), [(3, 0.08), (2, 0.12)])
def test_water_that_heavy_ragdolls_trap_does_not_boil(dolls, spacing):
    water, fastest = drop_dolls(dolls, spacing, density=85)
    assert fastest < 0.5
    assert np.percentile(water.speeds, 99) < 1  # waves from the splash are still dying down


@pytest.mark.parametrize(("radius", "spacing"), [(0.05, 0.12), (0.09, 0.08), (0.09, 0.05)])
def test_bodies_that_overlap_float_at_rest(lab, radius, spacing):
    rig, end = lab.room(2, 3), lab.vector((0.15, 0))
    for x, angle in ((0.6, 0), (0.62, 0.1)):
        limb = Capsule(-end, end, radius * lab.scale, filter=Filter(group=-1))
        rig.add(limb, at=(x, 0.9), angle=angle, density=0.7)
    Water(rig, (0, 0), (2, 0.7), spacing)
    rig.run(8)
    assert rig.track(1, lambda: np.hypot(*rig.velocities().T).max()).max() < 0.1


def test_rising_water_lifts_a_sleeping_ball():
    rig = METRES.room(2, 4)
    ball = rig.ball((1, 0.3), 0.3, density=0.5)
    rig.run(1)
    assert ball.body.asleep
    Water(rig, (0, 0), (2, 1.5))
    rig.run(4)
    assert ball.position.y > 1.3


@pytest.mark.parametrize("pace", [1.5, 3])
def test_a_thin_cup_carries_water_without_a_leak(lab, pace):
    rig = lab.world()
    cup = rig.add(lab.chain(CUP), kind="kinematic")
    water = Water(rig, (-0.5, 0), (1, 0.8), 0.05)
    for step in range(1, 240):
        t = pace * step / 60
        place = (0.5 - 0.5 * math.cos(t), 0.5 - 0.5 * math.cos(0.7 * t))
        cup.body.move_to(rig.point(place), 0.3 * lab.up * math.sin(t / 2))
        rig.world.step()
        heights = held(cup, water)
    assert heights.mean() > 0.39


def test_a_flask_shaken_hard_loses_nothing():
    rig = METRES.world()
    flask = rig.add(METRES.chain(CUP, loop=True), kind="kinematic")
    water = Water(rig, (-0.5, 0), (1, 1))
    for step in range(120):
        flask.body.move_to((2 * math.sin(step / 4), math.sin(step / 3)), step / 8)
        rig.world.step()
        assert held(flask, water).max() < 2


@pytest.mark.parametrize("mass", [0.1, 2])
def test_a_bucket_stands_still_and_weighs_what_it_holds(mass):
    rig = METRES.world()
    rig.floor()
    cup = bucket(rig, at=(0, 0.02), mass=mass)
    water = Water(rig, (-0.48, 0.04), (0.96, 1), 0.05)
    rig.run(4)
    weight = rig.track(1, lambda: rig.world.contacts.forces.sum()).mean()
    assert weight == pytest.approx(G * (mass + water.fluid.mass), rel=0.03)
    assert held(cup, water).mean() == pytest.approx(0.52, rel=0.03)
    assert water.speeds.mean() < 0.1


@pytest.mark.parametrize("mass", [0.2, 2])
def test_a_hanging_bucket_pulls_with_the_weight_of_its_water(mass):
    rig = METRES.world()
    cup = bucket(rig, mass=mass)
    rod = rig.world.add(Rod(cup.body, None, (0, 2), (0, 3)))
    water = Water(rig, (-0.48, 0.02), (0.96, 1), 0.05)
    rig.run(4)
    pull = rig.track(1, lambda: rod.force.y).mean()
    assert pull == pytest.approx(G * (mass + water.fluid.mass), rel=0.03)
    assert held(cup, water).mean() == pytest.approx(0.52, rel=0.03)
    assert water.speeds.mean() < 0.1


@cases(6)
@given(density=st.floats(0.1, 20), offset=st.floats(-0.5, 0.5), speed=st.floats(2, 15))
def test_a_blob_that_hits_a_free_box_keeps_momentum(lab, density, offset, speed):
    rig = lab.world(gravity=(0, 0))
    water = Water(rig, (-0.5, -0.5), (1, 1), velocity=(speed, 0))
    box = rig.box((1.5, offset), density=density)
    rig.run(1.5)
    assert box.velocity.x > 0.02 * speed
    total = water.momentum + np.multiply(box.velocity, density)
    assert total == pytest.approx((2 * speed, 0), abs=0.02 * 2 * speed)


def test_a_stream_turns_a_wheel(lab):
    rig = lab.world()
    wheel = rig.add(lab.box(2, 0.1), lab.box(0.1, 2))
    rig.world.add(Hinge(wheel.body, None, rig.point((0, 0))))
    water = Water(rig, (-0.9, 2), (0.3, 0.2))
    rig.world.on_step(lambda _: water.fluid.pour(water.fluid.region, lab.vector((0, -2))))
    rig.run(3)
    assert wheel.angle > math.pi
    assert wheel.position.length < 0.01


def test_honey_slows_a_sinking_ball():
    def sunk(viscosity):
        rig = METRES.room(2, 4)
        ball = rig.ball((1, 2.5), 0.3, density=6)
        Water(rig, (0, 0), (2, 3), viscosity=viscosity)
        rig.run(0.8)
        return 2.5 - ball.position.y

    assert 0 < sunk(2) < 0.4 * sunk(0)


def test_a_solid_made_in_water_pushes_it_out_gently(lab):
    rig = lab.room(3, 4)
    water = Water(rig, (0, 0), (3, 1.5))
    rig.ball((1.5, 0.8), 0.5, kind="static")
    assert rig.track(3, lambda: water.speeds.max()).max() < 4
    assert np.hypot(*(water.positions - (1.5, 0.8)).T).min() > 0.5


def test_a_press_crushes_sealed_water_with_no_explosion(lab):
    rig = lab.room(1, 4)
    water = Water(rig, (0, 0), (1, 1))
    press = rig.box((0.5, 1.5), (3, 1), kind="kinematic", velocity=(0, -0.5))
    fastest = rig.track(2.2, lambda: water.speeds.max()).max()
    press.body.position, press.body.velocity = rig.point((0.5, 10)), (0, 0)
    fastest = max(fastest, rig.track(8, lambda: water.speeds.max()).max())
    assert fastest < 15
    assert ((water.positions > 0) & (water.positions < (1, 4))).all()
    assert water.height == pytest.approx(0.5, rel=0.1)


@pytest.mark.parametrize("kind", ["kinematic", "dynamic"])
@pytest.mark.parametrize("speed", [40, 90, 200])
def test_a_fast_body_drives_no_water_through_a_thin_floor(lab, kind, speed):
    rig = lab.world()
    rig.add(lab.chain([(0, 0), (3, 0), (3, 9), (0, 9)], loop=True), kind="static")
    water = Water(rig, (0, 0), (3, 1))
    rig.box((1.5, 2), kind=kind, velocity=(0, -speed), density=50, angle=0.1)
    assert rig.track(0.5, lambda: water.positions[:, 1].min()).min() > 0


def test_particles_in_one_spot_part_gently():
    rig = METRES.room(1, 2)
    water = Water(rig, (0, 0), (1, 0.5))
    water.fluid.positions = (0.5, 0.3)
    assert rig.track(8, lambda: water.speeds.max()).max() < 5
    assert water.height == pytest.approx(0.25, rel=0.1)


def test_water_stays_in_a_room_that_shrinks(lab):
    rig = lab.room(3, 4)
    water = Water(rig, (0, 0), (3, 0.5))
    rig.walls.resize(rig.point((0, 0)), rig.point((1.5, 4)))
    rig.run(8)
    assert ((water.positions > 0) & (water.positions < (1.5, 4))).all()
    assert water.height == pytest.approx(0.5, rel=0.05)
