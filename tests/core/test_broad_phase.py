"""Many moving bodies, against brute force: the sorted grid, and the sorting of contacts."""

import copy
import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from invariants import check, motion

from carom import Box, Character, Circle, Filter, Hinge, Material, World
from carom.engine.contacts.sorting import INTERVAL
from carom.engine.spatial.sorted_grid import MIN_OVERSIZED

BOUNCY = Material(friction=0, restitution=1)


def gas(seed, count, side, origin=0.0, speed=10.0, **options):
    rng, columns = np.random.default_rng(seed), int(count**0.5) + 1
    world = World(**options)
    world.add_walls((origin, origin), (origin + side, origin + side), material=BOUNCY)
    cells = np.column_stack(np.divmod(rng.permutation(columns**2)[:count], columns))
    places = origin + (cells + 0.5) * side / columns
    velocities = rng.normal(0, speed, (count, 2))
    world.add_bodies(Circle(0.2), places, velocities=velocities, material=BOUNCY)
    return world


def used_sorted_grid(world):
    return world._core.memory.count("broad.sorted_grid.edges") > 0


@settings(max_examples=25)
@given(
    seed=st.integers(0, 1000),
    origin=st.sampled_from([0.0, -7.3, 1e7]),
    speed=st.sampled_from([3.0, 10.0, 60.0]),
    gravity=st.sampled_from([0.0, -50.0]),
    outlier=st.sampled_from([30.0, 1e9]),
)
def test_mixed_bodies_have_contacts_just_where_boxes_overlap(seed, origin, speed, gravity, outlier):
    world = gas(seed, 70, 7, origin, speed, gravity=(0, gravity))
    balls, middle = world.bodies.dynamic, (origin + 3.5, origin + 3.5)
    world.add(Hinge(balls[0], balls[1], balls[0].position))
    world.add_body(Circle(1.5, sensor=True), kind="static", position=middle)
    world.add_body(Box(3, 0.1), Box(0.1, 3), kind="kinematic", position=middle, angular_velocity=2)
    world.add_body(Circle(0.02, filter=Filter(mask=0)), position=middle, velocity=(1, 2))
    world.add_bodies(Box(0.3, 0.2), [(outlier + 0.31 * i, 0) for i in range(20)], velocities=(9, 0))
    for _ in range(3):
        for _ in range(3):
            world.step()
        check(world)
    assert used_sorted_grid(world)


def test_a_gas_far_from_the_rest_is_paired_though_float32_cannot_tell_its_boxes_apart():
    world = gas(0, 80, 6, gravity=(0, 0))
    far = 1e9 + np.mgrid[:6, :6].reshape(2, -1).T * 0.45
    world.add_bodies(Circle(0.2), far, velocities=np.random.default_rng(0).normal(0, 5, far.shape))
    for _ in range(8):
        world.step()
        check(world)
    assert used_sorted_grid(world)


def test_a_blast_that_makes_too_many_oversized_proxies_falls_back_on_the_hash_grid():
    """A heavy, fast bar throws a whole row of slow balls far out of their cells in one step."""
    count, world = MIN_OVERSIZED + 60, World((0, 0))
    places = [(0.5 * i, 0) for i in range(count)]
    balls = world.add_bodies(Circle(0.2), places, velocities=(0, -2), material=BOUNCY)
    world.step()
    world.add_body(Box(2 * count, 1), kind="kinematic", position=(0, -0.9), velocity=(0, 100))
    balls.velocities = (0, -4)
    world.step()
    check(world)
    assert used_sorted_grid(world)
    assert balls.velocities[:, 1] == pytest.approx(2 * 100 + 4)


def test_a_gas_keeps_its_energy_and_never_overlaps():
    world = gas(1, 400, 16, gravity=(0, 0))
    balls, energy = world.bodies.dynamic, world.kinetic_energy
    for _ in range(60):
        world.step()
        points = balls.positions @ (1, 1j)
        distances = abs(points[:, None] - points) + np.eye(len(points))
        assert distances.min() > 0.4 - 1e-6
    assert used_sorted_grid(world)
    assert world.kinetic_energy == pytest.approx(energy, rel=1e-9)


def test_a_query_between_steps_finds_a_gas_and_changes_nothing():
    asked, left = (gas(2, 200, 12) for _ in range(2))
    for _ in range(20):
        asked.step()
        left.step()
        for ball in asked.bodies.dynamic[::9]:
            assert ball in asked.at_point(ball.position)
    assert motion(asked) == motion(left)


def test_a_settling_pile_has_its_contacts_sorted_and_can_be_rewound_across_that():
    rng, world = np.random.default_rng(0), World(sleep=False)
    world.add_walls((0, 0), (61, 13))
    places = np.mgrid[0.3:60.7:0.4, 0.3:5:0.4].reshape(2, -1).T
    world.add_bodies(Circle(1), places, scales=rng.uniform(0.16, 0.2, len(places)))
    for _ in range(INTERVAL):
        world.step()

    def disorder():
        owners = world._core.memory.rows("contacts")["b"]["body"]
        return (np.diff(owners[owners > 0]) < 0).mean()

    before, saved = disorder(), world.snapshot()
    world.step()
    assert disorder() < 0.25 * before
    check(world)
    after = motion(world)
    world.restore(saved)
    world.step()
    assert motion(world) == after


@pytest.mark.parametrize("kind", ["static", "kinematic"])
def test_a_gas_among_many_large_shapes_is_paired_with_them(kind):
    world = gas(3, 600, 40, gravity=(0, 0))
    ledges = np.mgrid[3:38:6, 1.6:39:3.2].reshape(2, -1).T
    spin = 3 if kind == "kinematic" else 0
    world.add_bodies(Box(5, 0.1), ledges, kind=kind, angular_velocity=spin, material=BOUNCY)
    for _ in range(3):
        world.step()
        world.step()
        check(world)
    assert used_sorted_grid(world)


def test_a_character_in_a_gas_is_paired_with_what_it_runs_into():
    world = gas(4, 150, 9, gravity=(0, -10))
    world.add(Character((4.5, 4.5), (0.5, 1))).walk(8)
    for _ in range(12):
        world.step()
        check(world)
    assert used_sorted_grid(world)


def test_reusing_islands_and_batches_changes_no_bit():
    """A copy has no graph hash, so one that is copied before each step always rebuilds them."""
    kept = World(sleep=False)
    kept.add_walls((0, 0), (10, 10))
    boxes = kept.add_bodies(Box(1, 1), [(2, 0.5 + i) for i in range(4)])
    links = kept.add_bodies(Circle(0.2), [(5 + 0.5 * i, 8) for i in range(6)])
    kept.add(Hinge(links[0], None, (4.75, 8)))
    for a, b in itertools.pairwise(links):
        kept.add(Hinge(a, b, (a.position + b.position) / 2))
    fresh, hashes = copy.deepcopy(kept), []
    for step in range(80):
        if step == 40:  # the stack then needs finer sub-steps, with the same contacts
            boxes[3].mass = fresh.bodies.dynamic[3].mass = 500
        fresh = copy.deepcopy(fresh)
        kept.step()
        fresh.step()
        assert motion(kept) == motion(fresh)
        hashes += kept._core.memory.rows("solver.graph_hash").tolist()
    assert len(set(hashes)) < len(hashes) / 2
