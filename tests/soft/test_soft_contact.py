"""Soft bodies against rigid bodies, each other and themselves."""

import math

import numpy as np
import pytest
import shapely
from lab import WEIGHTLESS, G
from tests.soft.kitchen import KINDS, balloon, cloth, jelly, one_of, rope

from carom import Filter, Hinge, Polygon, Pulley, Rod, Slider, Vec2, Weld


@pytest.mark.parametrize("kind", KINDS)
def test_hitting_a_free_box_keeps_momentum(lab, kind):
    rig = lab.world(WEIGHTLESS)
    body, box = one_of(kind, rig, (0, 0.1), velocity=(4, 0)), rig.box((1.5, 0))
    rig.run(1)
    assert box.velocity.x > 0.05
    assert body.velocity * body.mass + box.velocity == pytest.approx((4 * body.mass, 0), abs=1e-4)


@pytest.mark.parametrize("other", KINDS)
@pytest.mark.parametrize("kind", KINDS)
def test_soft_bodies_push_each_other_and_keep_momentum(metres, kind, other):
    rig = metres.world(WEIGHTLESS)
    a, b = one_of(kind, rig, (0, 0), velocity=(0, -3)), one_of(other, rig, (0.05, -1.5))
    rig.run(0.8)
    assert a.center.y > b.center.y
    assert b.velocity.y < -0.05
    assert a.velocity * a.mass + b.velocity * b.mass == pytest.approx((0, -3 * a.mass), abs=1e-6)


@pytest.mark.parametrize(("slope", "slides"), [(0.45, False), (0.7, True)])
def test_friction_on_a_slope_is_coulombs(sleepy_lab, slope, slides):
    angle = math.atan(slope)
    rig = sleepy_lab.world((G * math.sin(angle), -G * math.cos(angle)))
    rig.floor(friction=1)
    slab = jelly(rig, (0, 0.155), sleepy_lab.box(2, 0.3), 0.15, friction=0.25, damping=10)
    rig.run(1)
    before = slab.velocity.x
    rig.run(1)
    expected = G * (math.sin(angle) - 0.5 * math.cos(angle)) if slides else 0
    assert slab.velocity.x - before == pytest.approx(expected, rel=0.03, abs=1e-3)
    assert slides or abs(slab.center.x) < 0.02


def test_a_belt_carries_a_jelly_as_it_does_a_box(sleepy_lab):
    rig = sleepy_lab.world()
    rig.floor(surface_speed=1)
    block, box = jelly(rig, (0, 0.255), sleepy_lab.box(1, 0.5)), rig.box((5, 0.5))
    rig.run(2)
    assert block.velocity.x == pytest.approx(box.velocity.x, rel=0.02)


def test_a_moving_jelly_drags_a_box_along_by_friction(metres):
    rig = metres.world()
    rig.floor(friction=0)
    slab = jelly(rig, (0, 0.205), metres.box(3, 0.4), 0.2, velocity=(1, 0))
    box = rig.box((0, 0.61), (0.8, 0.4))
    rig.run(2)
    assert box.velocity.x == pytest.approx(slab.mass / (slab.mass + box.mass), rel=0.02)


@pytest.mark.parametrize("kind", KINDS)
def test_nothing_thrown_passes_through_a_segment(sleepy_lab, kind):
    rig = sleepy_lab.world()
    rig.add(sleepy_lab.segment((-50, 0), (50, 0)), kind="static")
    body = one_of(kind, rig, (0, 2), velocity=(0, -100))
    assert rig.track(0.5, lambda: body.positions[:, 1].min()).min() > 0


@pytest.mark.parametrize("offset", [0, 0.03, 0.06])
def test_a_bullet_does_not_pass_between_a_jellys_particles(sleepy_lab, offset):
    rig = sleepy_lab.world(WEIGHTLESS)
    block, bullet = jelly(rig, (0, 0)), rig.ball((-3, offset), 0.02, velocity=(200, 0))
    for _ in range(10):
        rig.world.step()
        assert not block.region.contains(shapely.Point(bullet.position))
    assert bullet.position.x < block.center.x


def test_a_spike_does_not_pass_between_a_jellys_particles(metres):
    rig = metres.world()
    rig.add(Polygon([(-0.1, -2), (0.1, -2), (0, 0)]), kind="static")
    block = jelly(rig, (0, 0.6), spacing=1 / 3)
    rig.run(0.4)
    assert not block.region.contains(shapely.Point(0, -0.01))
    assert block.center.y > 0.2


def test_a_pebble_under_a_jelly_stays_on_the_ground_and_outside(lab):
    rig = lab.room(4, 4)
    pebble, block = rig.box((2, 0.075), (0.15, 0.15)), jelly(rig, (2, 1.5), lab.box(2, 1), 0.2)
    rig.run(2)
    assert pebble.position.y == pytest.approx(0.075, abs=0.01)
    assert not block.region.contains(shapely.Point(pebble.position))


def test_a_jelly_wakes_a_sleeping_box_and_pushes_it(sleepy_lab):
    rig = sleepy_lab.world()
    rig.floor(friction=0.05)
    box = rig.box((2, 0.5))
    rig.run(1)
    assert box.body.asleep
    jelly(rig, (0, 0.505), velocity=(4, 0))
    rig.run(1)
    assert box.position.x > 2.5


def test_the_ground_feels_the_weight_of_a_jelly_on_a_box(metres):
    rig = metres.world()
    rig.floor()
    rig.box((0, 0.5), (2, 1))
    jelly(rig, (0, 1.505), damping=10)
    rig.run(2)
    assert rig.world.contacts.forces.sum() == pytest.approx(3 * G, rel=0.01)


def _on_pulley(world, plank):
    weight = world.add_body(kind="dynamic", position=(5, 0), mass=3.06)
    world.add(Slider(plank, None, (0, 0), (0, 1)))
    world.add(Pulley(plank, weight, (0, 0), (5, 0), (0, 9), (5, 9)))


HOLDS = {
    "weld": lambda world, plank: world.add(Weld(plank, None, (-1, 0))),
    "hinge": lambda world, plank: world.add(Hinge(plank, None, (-1, 0), limits=(0, 1))),
    "motor": lambda world, plank: world.add(Hinge(plank, None, (-1, 0), motor_speed=0)),
    "slider": lambda world, plank: world.add(Slider(plank, None, (0, 0), (1, 0))),
    "rods": lambda world, plank: [world.add(Rod(plank, None, (x, 0), (x, 2))) for x in (-1, 1)],
    "pulley": _on_pulley,
}


@pytest.mark.parametrize("hold", HOLDS)
def test_a_light_plank_held_by_joints_bears_a_heavy_jelly(metres, hold):
    rig = metres.world()
    plank = rig.box((0, 0), (2, 0.1), density=0.3)
    HOLDS[hold](rig.world, plank.body)
    block = jelly(rig, (0, 0.56), density=3, damping=10)
    rig.run(1.5)
    assert abs(plank.position.y) < 0.1
    assert block.positions[:, 1].min() - plank.position.y == pytest.approx(0.05, abs=0.02)


def test_a_rope_is_a_hammock(sleepy_lab):
    rig = sleepy_lab.world()
    rope(rig, (-1.5, 0), (1.5, 0), 3.2).pin(0, -1)
    ball = rig.ball((0.2, 0.5), 0.25)
    assert rig.track(3, lambda: ball.position.y).min() > -0.5


def test_a_jelly_rests_on_its_own_arm(metres):
    outline = [(0, 0), (2, 0), (2, 0.3), (0.3, 0.3), (0.3, 1), (2, 1), (2, 1.3), (0, 1.3)]
    tips = []
    for collides in (True, False):
        rig = metres.room(4, 3)
        bracket = jelly(rig, (1, 0.005), Polygon(outline), 0.15, self_collision=collides)
        tip = bracket.body.nearest((3, 1))
        rig.run(2)
        tips.append(bracket.positions[tip, 1])
    assert tips[0] > 0.25
    assert tips[1] < 0.1


def test_a_rope_heaps_up_on_itself(metres):
    rig = metres.room(0.6, 5)
    line = rope(rig, (0.25, 0.1), (0.35, 4.1), segments=40)
    rig.run(2)
    assert line.positions[:, 1].max() > 4 * 0.05 / 0.6  # its own area over the room's width


def test_cloth_heaps_up_on_itself_unless_told_not_to(metres):
    heights = []
    for collides in (True, False):
        rig = metres.room(1.2, 3)
        sheet = cloth(rig, (0.1, 2.1), (1.1, 0.1), self_collision=collides)
        rig.run(2)
        heights.append(sheet.positions[:, 1].max())
    assert heights[0] > 0.4
    assert heights[1] < 0.05


@pytest.mark.parametrize(
    ("ours", "theirs", "collide"),
    [
        (Filter(category=2), Filter(mask=1), False),
        (Filter(mask=2), Filter(category=2), True),
        (Filter(group=-1), Filter(group=-1), False),
        (Filter(mask=0, group=3), Filter(group=3), True),
        (Filter(category=2**63), Filter(mask=2**63), True),
    ],
)
def test_filters_hold_against_rigid_and_soft_bodies(metres, ours, theirs, collide):
    rig = metres.world(WEIGHTLESS)
    rig.add(metres.box(filter=theirs), at=(1.5, 0))
    jelly(rig, (1.5, 5), filter=theirs)
    shots = [jelly(rig, (0, y), filter=ours, velocity=(3, 0)) for y in (0, 5)]
    rig.run(0.5)
    assert [shot.velocity.x < 2.9 for shot in shots] == [collide, collide]


def test_a_sensor_stops_nothing(metres):
    rig = metres.world()
    rig.add(metres.box(5, 1, sensor=True), kind="static")
    block = jelly(rig, (0, 1.2))
    rig.run(1)
    assert block.velocity == pytest.approx((0, -G))


def test_a_jelly_jumps_through_a_one_way_platform_and_lands_on_it(sleepy_lab):
    rig = sleepy_lab.world()
    rig.add(
        sleepy_lab.box(4, 0.2, one_way=sleepy_lab.direction((0, 1))), at=(0, -0.1), kind="static"
    )
    block = jelly(rig, (0, -1), velocity=(0, 6.5))
    rig.run(2.5)
    assert block.center.y == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("at", [(0, 0), (0.3, 0.7), (1.4, 0.2)])
def test_a_body_made_inside_a_solid_does_not_explode(sleepy_lab, kind, at):
    rig = sleepy_lab.world(WEIGHTLESS)
    rig.box((0, 0), (3, 2), kind="static")
    body = one_of(kind, rig, at, **({"pressure": 1} if kind == "balloon" else {}))
    assert rig.track(2.5, lambda: body.speed).max() < 6
    assert (np.abs(body.positions) > (1.49, 0.99)).any(axis=1).all()


@pytest.mark.parametrize("offset", [(0, 0), (0.2, 0.1), (0.7, 0)])
def test_jellies_made_in_one_place_part_gently(metres, offset):
    rig = metres.world(WEIGHTLESS)
    a, b = jelly(rig, (0, 0)), jelly(rig, offset)
    assert rig.track(2.5, lambda: max(a.speed, b.speed)).max() < 8
    assert (a.region & b.region).area == 0
    assert max(a.distortion, b.distortion) < 0.03


@pytest.mark.parametrize("make", [jelly, balloon])
def test_a_box_made_inside_is_put_out(metres, make):
    rig = metres.world(WEIGHTLESS)
    body, box = make(rig, (0, 0)), rig.box((0.05, 0.1), (0.3, 0.3))
    rig.run(2)
    assert not body.region.contains(shapely.Point(box.position))
    assert box.velocity.length < 3


@pytest.mark.parametrize("kind", KINDS)
def test_a_body_crushed_flat_does_not_explode_and_recovers(sleepy_lab, kind):
    rig = sleepy_lab.room(8, 6)
    body = one_of(kind, rig, (4, 0.6))
    press = rig.box((4, 1.7), (7.9, 1), kind="kinematic", velocity=(0, -1))
    speeds = [*rig.track(1.4, lambda: body.speed)]
    assert body.positions[:, 1].min() >= 0
    press.velocity = Vec2(0, 1)
    speeds += [*rig.track(3, lambda: body.speed)]
    assert max(speeds) < 20
    assert body.positions[:, 1].min() >= 0
    if kind == "jelly":
        assert body.distortion < 0.03
    if kind == "balloon":
        assert body.area > 0.95 * math.pi / 4
