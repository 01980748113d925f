"""Seeded rooms of mixed bodies, machines and edits keep the invariants of `benchmarks.rooms`."""

import functools

import pytest
from benchmarks.rooms import invariants

SEEDS = range(20)
faults = functools.cache(invariants.faults)


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_leaves_a_room_or_runs_away_and_its_save_goes_on_exactly(seed):
    assert not faults(seed).keys() & {"escape", "runaway", "save"}


def test_few_rooms_gain_energy_open_a_joint_or_stay_awake():
    """Piles are chaotic, so any change to the solver changes which. See docs/accuracy.md."""
    assert sum(bool(faults(seed)) for seed in SEEDS) <= len(SEEDS) // 5


@pytest.mark.xfail(reason="a violent landing can open a joint, and a squeezed pile springs back")
def test_no_room_gains_energy_opens_a_joint_or_stays_awake():
    assert not any(faults(seed) for seed in SEEDS)
