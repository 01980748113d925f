"""Picking from groups, and their bulk impulses, torques and colours."""

import pickle

import numpy as np
import pytest

import carom
from carom import Bodies, Box, Look, World


def crates(count=6):
    world = World((0, 0))
    places = [(3 * i, 0) for i in range(count)]
    return world, world.add_bodies(Box(1, 2, (0.3, 0)), places, masses=np.arange(count) + 1)


def test_a_mask_or_indices_pick_a_live_group():
    world, group = crates()
    heavy = group[group.masses > 3]
    assert isinstance(heavy, Bodies)
    assert list(heavy) == list(group)[3:]
    assert group[[4, -1, 0]].masses.tolist() == [5, 6, 1]
    assert list(group[range(2)]) == list(group[[True, True] + [False] * 4]) == list(group)[:2]
    assert group[np.int64(2)] is group[np.array(2)] is list(group)[2]
    assert group[[]].positions.shape == (0, 2)
    heavy.velocities = (1, 0)
    assert group.velocities[:, 0].tolist() == [0, 0, 0, 1, 1, 1]
    world.remove(group[4])
    assert pickle.loads(pickle.dumps(heavy)).masses.tolist() == heavy.masses.tolist() == [4, 6]
    world.remove(heavy)
    assert len(group) == 3


@pytest.mark.parametrize(
    ("selection", "error"),
    [
        ([True] * 5, IndexError),
        ([6], IndexError),
        ([-7], IndexError),
        ([0.5], TypeError),
        ([[0, 1]], TypeError),
        ("a", TypeError),
        (None, TypeError),
    ],
)
def test_a_bad_selection_is_refused(selection, error):
    with pytest.raises(error):
        crates()[1][selection]


def test_bulk_impulses_and_torques_do_what_single_ones_do():
    rng = np.random.default_rng(0)
    impulses, points, torques = rng.normal(size=(7, 2)), rng.normal(size=(7, 2)), rng.normal(size=7)
    (bulk, many), (single, ones) = crates(), crates()
    for group in (many, ones):
        group[0].kind, group[1].kind, group[2].fixed_rotation = "static", "kinematic", True
    picked = [0, 1, 2, 3, 4, 5, 5]
    many[picked].apply_impulses(impulses, points)
    many[picked].apply_impulses((0, 1))
    many[picked].apply_torques(torques)
    for body, impulse, point, torque in zip(ones[picked], impulses, points, torques, strict=True):
        body.apply_impulse(impulse, at=point)
        body.apply_impulse((0, 1))
        body.apply_torque(torque)
    bulk.step(), single.step()
    assert many.velocities[2:].all()
    np.testing.assert_allclose(many.velocities, ones.velocities)
    np.testing.assert_allclose(many.angular_velocities, ones.angular_velocities)


def test_an_impulse_that_is_too_large_changes_nothing():
    _, group = crates()
    with pytest.raises(ValueError, match=r"impulses\[5\]"):
        group.apply_impulses([(1, 0)] * 5 + [(0, 1e307)], at=(1e9, 0))
    assert not group.velocities.any()


def test_colors_are_those_of_the_looks(tmp_path):
    world, group = crates(4)
    group[0].look = Look(color="Sky Blue", trail=2)
    group[1].look = Look(color="#01020380")
    assert group.colors[:2].tolist() == [[135, 206, 235], [1, 2, 3]]
    assert group[2:].colors.tolist() == group.colors[2:].tolist()
    state, revision, colors = world.snapshot(), world.revision, np.arange(12).reshape(4, 3)
    group.colors = colors
    assert world.revision != revision
    assert [group[0].look, group[1].look] == [
        Look(color=(0, 1, 2), trail=2),
        Look(color=(3, 4, 5, 128)),
    ]
    world.save(tmp_path / "a.carom")
    assert (carom.load(tmp_path / "a.carom").bodies.colors == colors).all()
    group[[3]].colors = "red"
    assert group[3].look.color == (255, 0, 0)
    world.restore(state)
    assert group[3].look is None


@pytest.mark.parametrize(
    "colors", [(0.5, 0.5, 1), (0, 0, 256), (0, 0, np.nan), [(1, 2, 3)] * 2, "blu", None, [(1,), ()]]
)
def test_bad_colors_change_nothing(colors):
    _, group = crates()
    with pytest.raises((TypeError, ValueError), match="color"):
        group.colors = colors
    assert all(body.look is None for body in group)
