"""Soft bodies and fluid, acting on each other."""

import pickle

import numpy as np
import pytest
import shapely
from lab import WEIGHTLESS, G
from tests.soft.kitchen import KINDS, balloon, jelly, one_of, rope

from carom import Filter, Fluid


def pour(rig, center, size, spacing=0.08, **options):
    region = rig.lab.box(*size, rig.lab.metres(rig.point(center)))
    return rig.world.add(Fluid(region, spacing * rig.lab.scale, **options))


def places(rig, water):
    return (water.positions - np.array(rig.origin)) / np.array(rig.lab.vector((1, 1)))


def count_inside(rig, body, water):
    return shapely.contains_xy(body.region, *places(rig, water).T).sum()


def test_a_jelly_of_half_the_waters_density_floats_half_under(lab):
    rig = lab.room(4, 3)
    water = pour(rig, (2, 0.6), (4, 1.2))
    raft = jelly(rig, (2, 1.52), lab.box(2, 0.6), 0.2, density=1)
    rig.run(2)
    level = 1.2 + 2 * 0.3 / 4
    assert rig.track(2, lambda: raft.center.y).mean() == pytest.approx(level, abs=0.06)
    assert count_inside(rig, raft, water) == 0
    assert raft.area == pytest.approx(1.2, rel=0.05)


def test_a_dense_jelly_sinks(sleepy_lab):
    rig = sleepy_lab.room(3, 3)
    water, block = pour(rig, (1.5, 0.6), (3, 1.2)), jelly(rig, (1.5, 1.8), density=6)
    rig.run(3)
    assert block.positions[:, 1].min() < 0.08
    assert count_inside(rig, block, water) == 0


def test_a_very_light_balloon_rides_calmly(sleepy_lab):
    rig = sleepy_lab.room(3, 3)
    pour(rig, (1.5, 0.4), (3, 0.8))
    ball = balloon(rig, (1.5, 1.4), density=0.05, pressure=1)
    rig.run(3)
    assert ball.positions[:, 1].min() > 0.65
    assert ball.speed < 0.5


def test_a_light_jelly_made_on_the_bottom_sheds_its_water_and_rises(sleepy_lab):
    rig = sleepy_lab.room(3, 3)
    water = pour(rig, (1.5, 0.6), (3, 1.2))
    block = jelly(rig, (1.5, 0.255), sleepy_lab.box(1, 0.5), density=0.5)
    assert rig.track(4, lambda: block.speed).max() < 15
    assert block.center.y > 1.2
    assert count_inside(rig, block, water) == 0
    assert places(rig, water)[:, 1].min() > 0


def test_a_slack_rope_holds_water_and_its_pins_bear_the_weight(sleepy_lab):
    rig = sleepy_lab.world()
    line = rope(rig, (-1.5, 2), (1.5, 2), 4).pin(0, -1)
    water = pour(rig, (0, 1.3), (0.8, 0.4))
    rig.run(2)
    force = rig.track(2, lambda: (line.body.pin_force(0) + line.body.pin_force(-1)).y).mean()
    assert abs(force) / sleepy_lab.scale**3 == pytest.approx((2 * 0.32 + line.mass) * G, rel=0.05)
    assert places(rig, water)[:, 1].min() > line.positions[:, 1].min()


@pytest.mark.parametrize("kind", KINDS)
def test_a_blob_that_hits_a_soft_body_keeps_momentum(sleepy_lab, kind):
    rig = sleepy_lab.world(WEIGHTLESS)
    body, water = one_of(kind, rig, (0, 0)), pour(rig, (0, 1.2), (0.6, 0.6), 0.05)
    water.velocities = sleepy_lab.vector((0, -3))
    rig.run(0.8)
    mass, velocity = (
        water.mass / sleepy_lab.scale**2,
        sleepy_lab.metres(water.velocities.mean(axis=0)),
    )
    assert body.velocity.y < -0.5
    assert (body.velocity * body.mass + velocity * mass).y == pytest.approx(-3 * mass, rel=0.02)


def test_fluid_passes_through_a_soft_body_that_filters_it_out(metres):
    rig = metres.world(WEIGHTLESS)
    block = jelly(rig, (0, 0), filter=Filter(mask=2))
    water = pour(rig, (0, 1), (0.4, 0.4))
    water.velocities = (0, -3)
    rig.run(0.7)
    assert block.speed < 1e-9
    assert water.positions[:, 1].max() < -0.5


def test_a_wet_jelly_continues_to_the_bit_from_a_pickle(metres):
    rig = metres.room(2, 3)
    pour(rig, (1, 0.4), (2, 0.8))
    jelly(rig, (1, 1.4))
    rig.run(0.6)
    twin = pickle.loads(pickle.dumps(rig.world))
    for world in (rig.world, twin):
        for _ in range(20):
            world.step()
    assert (twin.soft_bodies[0].positions == rig.world.soft_bodies[0].positions).all()


def test_a_floating_balloon_does_not_spin_itself_up(metres):
    rig = metres.room(3, 3)
    pour(rig, (1.5, 0.4), (3, 0.8))
    ball = balloon(rig, (1.5, 1.3), density=0.05, pressure=1)
    ball.body.velocities = (ball.positions - (1.5, 1.3))[:, ::-1] * (-2, 2)
    rig.run(8)
    assert ball.speed < 1.2
