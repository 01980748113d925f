"""Bodies that are placed overlapping are eased apart, and gain no speed by it."""

import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lab import SHAPES, G, cases, seeds

from carom import Hinge, Weld


@cases(6)
@given(st.floats(0.02, 0.4), st.sampled_from([None, Weld, Hinge]), st.sampled_from([0.2, 1, 10]))
def test_overlap_with_the_ground_does_not_launch_a_stack(lab, depth, joint, mass):
    rig = lab.world()
    rig.floor()
    foot, top = rig.box((0, 0.5 - depth), mass=1), rig.box((0, 1.5 - depth), mass=mass)
    if joint:
        rig.world.add(joint(top.body, foot.body, rig.point((0, 1 - depth))))
    heights = rig.track(1.5, lambda: top.position.y)
    assert heights.max() < 1.51
    assert heights[-1] == pytest.approx(1.5, abs=0.01)


@cases(5)
@given(st.integers(2, 5), st.floats(0.05, 0.3), st.sampled_from([0, 0.5]))
def test_a_tower_placed_with_overlaps_is_eased_apart(lab, storeys, overlap, e):
    rig = lab.world()
    rig.floor()
    for storey in range(storeys):
        base = storey * (1.05 - overlap) - overlap
        for x in (-0.3, 0.3):
            rig.box((x, base + 0.425), (0.2, 0.85), mass=5, restitution=e)
        top = rig.box((0, base + 0.95 - overlap / 4), (0.85, 0.2), mass=5, restitution=e)
    assert rig.track(2, lambda: top.position.y).max() < 1.05 * storeys - 0.1 + 0.03


@cases(4)
@given(seeds, st.sampled_from([0, 0.3]))
def test_a_larger_ball_that_replaces_two_does_not_throw_its_neighbours(lab, seed, e):
    """As in a merge game. None need rise by more than the new ball's diameter."""
    rng, rig = random.Random(seed), lab.room(4, 7)
    spots = [(0.5 + i % 4 + rng.uniform(-0.04, 0.04), 0.5 + i // 4) for i in range(24)]
    balls = [rig.ball(at, rng.choice((0.2, 0.3, 0.45)), restitution=e) for at in spots]
    rig.run(4)
    first = min(balls, key=lambda ball: (ball.position - (2, 0.8)).length)
    balls.remove(first)
    second = min(balls, key=lambda ball: (ball.position - first.position).length)
    balls.remove(second)
    middle = (first.position + second.position) / 2
    rig.world.remove(first.body)
    rig.world.remove(second.body)
    before = np.array([ball.position.y for ball in balls])
    rig.ball(middle, 0.7, restitution=e)
    track = rig.track(1.5, lambda: [(ball.position.y, ball.velocity.y) for ball in balls])
    assert (track[..., 0] - before).max() < 1.4
    assert track[..., 1].max() ** 2 / (2 * G) < 0.15  # the height of any throw


@cases(6)
@given(seeds, st.integers(2, 12))
def test_convex_bodies_made_in_one_place_in_space_part_at_rest(lab, seed, count):
    rng, rig = random.Random(seed), lab.world((0, 0))
    for _ in range(count):
        at = rng.uniform(-0.2, 0.2), rng.uniform(-0.2, 0.2)
        rig.add(lab.shape(rng.choice(SHAPES), 0.4), at=at, angle=rng.uniform(0, math.tau))
    assert rig.track(2, lambda: np.hypot(*rig.velocities().T).max()).max() < 0.3
    places = rig.positions()
    apart = np.linalg.norm(places[:, None] - places, axis=2) + np.eye(count)
    assert apart.min() > 2 * 0.16 - 0.01  # twice the radius of the thinnest shape
