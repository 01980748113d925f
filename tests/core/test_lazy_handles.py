"""The handles of `add_bodies` are made late, which must show in nothing but time and memory."""

import copy

import numpy as np
import pytest
from invariants import check

from carom import Circle, Material, RemovedError, World


@pytest.fixture
def pair():
    """Two balls that have just met head on, and whose handles nothing has asked for."""
    world = World((0, 0))
    balls = world.add_bodies(
        Circle(1),
        [(-0.8, 0), (0.8, 0)],
        scales=[0.5, 1],
        velocities=[(6, 0), (-6, 0)],
        masses=[1, 2],
        material=Material(restitution=1),
    )
    world.step()
    return world, balls


def test_a_program_in_arrays_makes_no_handle(pair):
    world, balls = pair
    balls.velocities = world.bodies.dynamic.velocities * 2
    balls.apply_forces((1, 0))
    assert len(world.events.hits.impulses) == 1
    assert len(world.bodies) == len(balls.positions) == world.stats.bodies == 2
    assert world.raycast_many([(-9, 0)], [(9, 0)]).fractions[0] < 1
    assert world._core.handles == {}


def test_late_handles_have_their_own_sizes_and_masses(pair):
    world, balls = pair
    assert [(ball.shapes[0].radius, ball.mass) for ball in balls] == [(0.5, 1), (1, 2)]
    assert list(world.bodies) == list(balls)
    check(world)


def test_events_and_rays_name_bodies_that_were_removed_before_they_were_read(pair):
    world, balls = pair
    hits, rays = world.events.hits, world.raycast_many([(-9, 0)], [(9, 0)])
    first, second = balls
    world.remove(balls)
    world.add_bodies(Circle(1), [(5, 5), (8, 8)])
    assert {hits[0].a, hits[0].b} == {first, second}
    assert rays.bodies == [first]


def test_bodies_stay_in_order_of_creation(pair):
    world, _ = pair
    world.add_body(position=(3, 0))
    world.add_bodies(Circle(0.1), [(4, 0), (5, 0)])
    assert world.bodies.positions[2:, 0].tolist() == [3, 4, 5]
    assert [body.position.x for body in world.bodies][2:] == [3, 4, 5]


def test_a_group_is_emptied_by_a_restore_to_before_it(pair):
    world, _ = pair
    saved, later = world.snapshot(), world.add_bodies(Circle(0.1), [(4, 0), (4, 3)])
    rays = world.raycast_many([(9, 0)], [(3, 0)])
    world.restore(saved)
    assert len(later) == len(later.positions) == 0
    with pytest.raises(RemovedError):
        _ = rays.bodies[0].position


def test_a_copy_of_a_world_and_its_group_agree(pair):
    world, balls = copy.deepcopy(pair)
    assert list(balls) == list(world.bodies)
    assert world.events.hits[0].a in balls
    assert np.array_equal(balls.positions, pair[1].positions)
