"""Soft bodies against known answers."""

import math
from itertools import pairwise

import numpy as np
import pytest
from lab import WEIGHTLESS, G
from tests.soft.kitchen import KINDS, balloon, cloth, jelly, one_of, rope, run


def catenary_sag(span, length):
    low, high = 1e-3 * span, 1e3 * span
    for _ in range(100):
        a = math.sqrt(low * high)
        low, high = (a, high) if 2 * a * math.sinh(span / 2 / a) > length else (low, a)
    return a * (math.cosh(span / 2 / a) - 1)


def test_a_rope_of_12_over_10_sags_by_2_9234(lab):
    rig = lab.world()
    line = rope(rig, (0, 0), (10, 0), 12).pin(0, -1)
    rig.run(6)
    assert -line.positions[:, 1].min() == pytest.approx(2.9234, rel=0.01)
    assert line.speed < 0.01


@pytest.mark.parametrize(
    ("span", "length", "segments", "dt"),
    [(10, 12, 100, 1 / 60), (10, 12, 24, 1 / 15), (10, 12, 24, 1 / 240), (2, 3, 20, 1 / 60)],
)
def test_any_rope_hangs_in_its_catenary(metres, span, length, segments, dt):
    rig = metres.world()
    line = rope(rig, (0, 0), (span, 0), length, segments=segments).pin(0, -1)
    run(rig, 6, dt)
    assert -line.positions[:, 1].min() == pytest.approx(catenary_sag(span, length), rel=0.01)
    assert line.body.pin_force(0).y == pytest.approx(line.mass * G / 2, rel=0.01)


def test_a_dropped_jelly_keeps_its_area_and_recovers(lab):
    rig = lab.room(6, 6)
    block = jelly(rig, (3, 3.5))
    areas = rig.track(3, lambda: block.area)
    assert np.abs(areas - 1).max() < 0.05
    assert block.distortion < 0.03
    assert 0 <= block.positions[:, 1].min() < 0.01


def test_a_jelly_squashed_to_half_its_height_keeps_its_area_and_recovers(lab):
    rig = lab.room(6, 4)
    block = jelly(rig, (3, 0.51))
    press = rig.box((3, 1.25), (5, 0.4), kind="kinematic", velocity=(0, -0.55))
    areas = rig.track(1, lambda: block.area)
    assert block.positions[:, 1].max() == pytest.approx(0.5, abs=0.01)
    assert np.abs(areas - 1).max() < 0.05
    press.velocity = (0, 0.5)
    rig.run(2.5)
    assert block.distortion < 0.03


def test_piled_jellies_keep_their_areas_and_stay_apart(lab):
    rig = lab.room(1.3, 6)
    pile = [jelly(rig, (0.65, 0.6 + 1.3 * level)) for level in range(4)]
    for _ in range(30):
        rig.run(0.1)
        assert all(abs(block.area - 1) < 0.05 for block in pile)
        for lower, upper in pairwise(pile):
            assert (lower.region & upper.region).area < 1e-3
    assert [block.center.y for block in pile] == pytest.approx([0.5, 1.5, 2.5, 3.5], rel=0.1)


@pytest.mark.parametrize("density", [1, 10])
def test_a_jelly_bears_a_crate_and_recovers(lab, density):
    rig = lab.room(6, 4)
    block = jelly(rig, (3, 0.51), lab.box(2, 1), 0.2)
    rig.run(1)
    block.first = block.positions  # as it sags under its own weight
    crate = rig.box((3, 1.7), density=density)
    areas = rig.track(3, lambda: block.area)
    assert np.abs(areas / 2 - 1).max() < 0.05
    assert 1.3 < crate.position.y < 1.5
    assert crate.velocity.length < 0.15
    rig.world.remove(crate.body)
    rig.run(2)
    assert block.distortion < 0.03


@pytest.mark.parametrize(("spacing", "dt"), [(0.25, 1 / 60), (0.0625, 1 / 60), (0.125, 1 / 10)])
def test_jelly_shortens_as_hookes_law_says_at_any_spacing_and_step(sleepy_lab, spacing, dt):
    rig, stiffness = sleepy_lab.world(WEIGHTLESS), 200
    rig.floor(friction=0)
    block = jelly(rig, (0, 0.505), spacing=spacing, stiffness=stiffness, damping=12)
    plate = rig.box((0, 1.06), (2, 0.1), friction=0, fixed_rotation=True, mass=0.2)
    load = 0.02 * stiffness
    rig.world.on_step(lambda _dt: plate.force((0, -load)))
    run(rig, 2, dt)
    assert 1 - np.ptp(block.positions[:, 1]) == pytest.approx(0.02, rel=0.04)


@pytest.mark.parametrize(("spacing", "dt"), [(0.2, 1 / 60), (0.1, 1 / 60), (0.1, 1 / 200)])
def test_a_free_disc_of_jelly_wobbles_alike_at_any_spacing_and_step(metres, spacing, dt):
    """Rayleigh's quotient for a uniform shear, 4 sqrt(mu / density) / (R sqrt 2), bounds it."""
    rig = metres.world(WEIGHTLESS)
    disc = jelly(rig, (0, 0), metres.circle(1), spacing, stiffness=20, damping=0)
    disc.body.velocities = 0.1 * disc.positions * (1, -1)
    shape = [0.0]
    while shape[-1] >= 0:
        rig.world.step(dt)
        shape.append(((disc.positions - disc.first) * disc.first * (1, -1)).sum())
    half_period = dt * (len(shape) - 1 - shape[-1] / (shape[-1] - shape[-2]))
    bound = 2 * math.sqrt(2 * 20 / 4)
    assert 0.8 * bound < math.pi / half_period < 0.87 * bound


@pytest.mark.parametrize(("segments", "dt"), [(4, 1 / 60), (40, 1 / 60), (10, 1 / 10)])
def test_a_weight_stretches_a_rope_as_hookes_law_says(sleepy_lab, segments, dt):
    rig = sleepy_lab.world()
    weight = rig.ball((0, -2.2), 0.2, mass=2)
    line = rope(rig, (0, 0), (0, -2), segments=segments, stiffness=8000).pin(0)
    line.body.pin(-1, weight.body)
    run(rig, 3, dt)
    load = (2 + line.mass / 2) * G
    assert -2.2 - weight.position.y == pytest.approx(2 * load / (8000 * 0.05), rel=0.01)


@pytest.mark.parametrize("spacing", [0.5, 0.1])
def test_hanging_cloth_stretches_as_hookes_law_says(sleepy_lab, spacing):
    rig = sleepy_lab.world()
    sheet = cloth(rig, (0, 0), (1, -2), spacing, stiffness=400, damping=20)
    sheet.pin(*range(sheet.body.columns))
    rig.run(3)
    assert -2 - sheet.positions[-1, 1] == pytest.approx(G * 2**2 / (2 * 400), rel=0.01)


@pytest.mark.parametrize("spacing", [0.2, 0.05])
def test_a_balloon_swells_until_its_skin_balances_the_gas(sleepy_lab, spacing):
    rig = sleepy_lab.world(WEIGHTLESS)
    ball = balloon(rig, (0, 0), 1, pressure=24, stiffness=100, spacing=spacing)
    rig.run(4)
    assert ball.area == pytest.approx(math.pi * 1.2**2, rel=0.01)  # e (1 + e) = 24 / 100


def test_a_balloon_bears_a_crate_and_keeps_its_area(lab):
    rig = lab.room(4, 4)
    ball = balloon(rig, (2, 0.55), pressure=5)
    rig.run(1)
    inflated, crate = ball.area, rig.box((2, 1.7), fixed_rotation=True)
    areas = rig.track(1.5, lambda: ball.area)
    assert np.abs(areas / inflated - 1).max() < 0.05
    assert crate.position.y > 1.1


@pytest.mark.parametrize("kind", KINDS)
def test_free_flight_is_on_the_parabola(sleepy_lab, kind):
    rig = sleepy_lab.world()
    body = one_of(kind, rig, (0, 0), velocity=(3, 4), gravity_scale=0.5)
    rig.run(2)
    assert body.center == pytest.approx((6, 8 - 0.25 * G * 4), abs=1e-6)


def test_a_spinning_jelly_keeps_its_angular_momentum(metres):
    rig = metres.world(WEIGHTLESS)
    block = jelly(rig, (0, 0))
    block.body.velocities = 5 * block.positions[:, ::-1] * (-1, 1)

    def momentum():
        (x, y), (u, v) = block.positions.T, block.velocities.T
        return block.body.masses @ (x * v - y * u)

    before = momentum()
    rig.run(3)
    assert momentum() == pytest.approx(before, rel=1e-6)


def test_a_jelly_far_from_the_origin_moves_as_it_does_near_it(metres):
    paths = []
    for origin in ((0, 0), (1e6, -1e6)):
        rig = metres.world(origin=origin)
        rig.floor()
        block = jelly(rig, (0, 0.8), velocity=(1, 0))
        paths.append(rig.track(1, lambda block=block: block.center))
    assert np.abs(paths[0] - paths[1]).max() < 1e-3
