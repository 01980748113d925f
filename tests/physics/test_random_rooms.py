"""Seeded rooms of mixed bodies, machines and edits keep the invariants of `benchmarks.rooms`."""

import pytest
from benchmarks.rooms.invariants import faults

KNOWN = {
    4: "concave bodies that an edit has interlocked never come to rest",
    11: "a violent landing opens a joint in a large heap",
}


@pytest.mark.parametrize(
    "seed",
    [
        pytest.param(seed, marks=pytest.mark.xfail(seed in KNOWN, reason=KNOWN.get(seed, "")))
        for seed in range(16)
    ],
)
def test_a_random_room_keeps_its_invariants(seed):
    assert faults(seed) == {}
