"""`max_substeps` caps refinement, and goes wherever a world's settings go."""

import copy

import pytest

from carom import Box, World, load


def heavy_on_light(**options):
    world = World(sleep=False, **options)
    world.add_body(Box(10, 1), kind="static", position=(0, -0.5))
    world.add_body(Box(1, 1), position=(0, 0.5), mass=1)
    top = world.add_body(Box(1, 1), position=(0, 1.5), mass=100)
    for _ in range(300):
        world.step()
    return world, 1.5 - top.position.y


@pytest.mark.parametrize("most", [1, 3, 4, 6, 8])
def test_no_island_takes_more(most):
    assert heavy_on_light(max_substeps=most)[0].stats.substeps == most


def test_sag_goes_as_the_inverse_square_of_the_substeps():
    (free, least), (_, at_4), (_, at_8) = (heavy_on_light(max_substeps=n) for n in (None, 4, 8))
    assert free.stats.substeps > 8
    assert least < at_8
    assert at_4 / at_8 == pytest.approx(4, rel=0.05)


def test_it_can_be_changed_in_play():
    world, _ = heavy_on_light()
    for most in (4, None):
        world.max_substeps = most
        world.step()
        assert (world.max_substeps, world.stats.substeps > 4) == (most, most is None)


@pytest.mark.parametrize("bad", [0, -4, 2.5, "8", True])
def test_a_bad_value_is_refused_by_name(bad):
    world = World(max_substeps=8)
    with pytest.raises((TypeError, ValueError), match="max_substeps"):
        World(max_substeps=bad)
    with pytest.raises((TypeError, ValueError), match="max_substeps"):
        world.max_substeps = bad
    assert world.max_substeps == 8


@pytest.mark.parametrize("most", [None, 6])
def test_it_is_in_copies_snapshots_and_saves(tmp_path, most):
    world = World(max_substeps=most)
    state = world.snapshot()
    world.save(tmp_path / "a.carom")
    assert copy.deepcopy(world).max_substeps == load(tmp_path / "a.carom").max_substeps == most
    world.max_substeps = 20
    world.restore(state)
    assert world.max_substeps == most


def test_a_scene_file_sets_it(tmp_path):
    (tmp_path / "a.toml").write_text("[world]\nmax_substeps = 6\n")
    assert load(tmp_path / "a.toml").max_substeps == 6
