"""Elastic scenes keep their energy, and no passive scene gains any."""

import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lab import SHAPES, WEIGHTLESS, G, cases, heading, lattice, seeds


def energy_ratios(rig, seconds):
    energy = rig.energy_meter()
    start = energy()
    return rig.track(seconds, energy) / start


def inside(rig, width, height):
    positions = rig.positions()
    return bool(((positions > 0) & (positions < (width, height))).all())


@pytest.mark.parametrize(("gravity", "tolerance"), [(WEIGHTLESS, 0.001), ((0, -G), 0.02)])
@cases(2)
@given(seeds, st.floats(3, 10))
def test_twenty_elastic_discs_keep_their_energy(lab, gravity, tolerance, seed, speed):
    rig = lab.room(6, 6, gravity)
    rig.scatter(20, 6, 6, seed, ["ball"], speed, spin=0, restitution=1, friction=0)
    ratios = energy_ratios(rig, 60)
    assert ratios.min() > 1 - tolerance
    assert ratios.max() < 1.001
    assert inside(rig, 6, 6)


def test_gas_of_ten_thousand_keeps_its_energy(lab):
    rng = random.Random(0)
    side = 99  # the discs cover a fifth of the room
    rig = lab.room(side, side, WEIGHTLESS)
    velocities = [heading(rng.uniform(0, math.tau)) * 10 for _ in range(10_000)]
    rig.balls(lattice(10_000, side, side, 0.25, rng), 0.25, velocities, restitution=1, friction=0)
    assert energy_ratios(rig, 5) == pytest.approx(1, abs=0.001)
    assert inside(rig, side, side)


@pytest.mark.parametrize("kind", SHAPES)
@cases(4)
@given(seeds, st.sampled_from([1, 0.98, 0.8]), st.floats(0, 1.5))
def test_one_bouncy_spinning_body_never_gains_energy(lab, kind, seed, e, friction):
    rig = lab.room(3, 3)
    rig.scatter(1, 3, 3, seed, [kind], speed=5, spin=20, restitution=e, friction=friction)
    assert energy_ratios(rig, 6).max() < 1.001
    assert inside(rig, 3, 3)


@pytest.mark.parametrize("gravity", [WEIGHTLESS, (0, -G)], ids=["weightless", "gravity"])
@cases(5)
@given(seeds, st.sampled_from([1, 0.9, 0.5, 0]), st.sampled_from([0, 0.1, 0.6, 1.5]))
def test_mixed_shapes_never_gain_energy(lab, gravity, seed, e, friction):
    rig = lab.room(4, 4, gravity)
    rig.scatter(12, 4, 4, seed, restitution=e, friction=friction)
    assert energy_ratios(rig, 4).max() < 1.001
    assert inside(rig, 4, 4)


@cases(4)
@given(st.floats(2, 1000), st.floats(0, 0.05), st.floats(0.5, 3))
def test_heavy_elastic_ball_dropped_on_a_light_one_gains_no_energy(lab, ratio, gap, drop):
    rig = lab.world()
    rig.floor()
    light = rig.ball((0, drop + 0.2), 0.2, mass=1, restitution=1)
    heavy = rig.ball((0, drop + 0.9 + gap), mass=ratio, restitution=1)
    assert energy_ratios(rig, 3).max() < 1.001
    assert 0 < light.position.y < heavy.position.y


def test_elastic_ball_laid_on_the_floor_stays_there(lab):
    rig = lab.world()
    rig.floor()
    ball = rig.ball((0, 0.5), restitution=1)
    assert rig.track(10, lambda: ball.position.y).max() < 0.5 * 1.001


def test_tumbling_bouncy_box_comes_to_rest_on_a_face(lab):
    rig = lab.world()
    rig.floor()
    box = rig.box((0, 3), angle=0.4, angular_velocity=3, restitution=0.7)
    assert energy_ratios(rig, 12).max() < 1.001
    assert box.position.y == pytest.approx(0.5, abs=0.005)
    assert box.velocity.length < 1e-3
    assert box.body.asleep == lab.sleep


def test_two_hundred_bouncy_balls_come_to_rest_without_jitter(lab):
    rng = random.Random(1)
    rig = lab.room(6, 8)
    radii = [rng.uniform(0.1, 0.2) for _ in range(200)]
    balls = rig.balls(lattice(200, 6, 8, 0.2, rng), radii, restitution=0.9)
    assert energy_ratios(rig, 30).max() < 1.001
    hits, _, _ = rig.log()
    path = rig.track(1, rig.positions)
    moved = np.ptp(path, axis=0).max(axis=1) >= 1e-3
    # Awake, nothing stops a ball that is left rolling in a gap on the floor. That is no jitter.
    assert moved.sum() <= (0 if lab.sleep else 2)
    assert np.abs(np.diff(path[:, moved], n=2, axis=0)).max(initial=0) < 1e-8
    assert np.abs(rig.velocities()).max() < 0.005
    assert hits == []
    assert [ball.asleep for ball in balls] == [lab.sleep] * 200
    assert inside(rig, 6, 8)


def test_world_totals_are_the_sums_over_its_bodies(lab):
    rig = lab.room(4, 4, WEIGHTLESS)
    rig.scatter(8, 4, 4, seed=2)
    rig.run(0.5)
    assert rig.world.kinetic_energy / lab.scale**4 == pytest.approx(rig.energy_meter()())
    assert lab.metres(rig.world.momentum) / lab.scale**2 == pytest.approx(rig.momentum())


@cases(6)
@given(st.floats(0.2, 0.8), st.floats(1, 2))
def test_ball_sliding_down_a_ramp_into_a_bumper_gains_no_energy(lab, slope, distance):
    rig, down = lab.world(), heading(math.pi + slope)
    out = heading(math.pi / 2 + slope)
    rig.floor(angle=slope, friction=0)
    rig.box(out * 0.5, angle=slope, kind="static", friction=0, restitution=1)
    rig.ball(out * 0.2 - down * (0.7 + distance), 0.2, friction=0)
    ratios = energy_ratios(rig, 6)
    assert ratios.max() < 1.001
    assert ratios.min() > 0.99
