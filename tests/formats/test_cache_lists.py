import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from carom.host.warm_state_checks import CacheError, check_lists


def walks_well(heads, nexts, owners, live):
    seen = []
    for owner, row in enumerate(heads):
        while row:
            if not 0 < row < len(nexts) or row in seen or owners[row] != owner:
                return False
            seen.append(row)
            row = nexts[row]
    return sorted(seen) == [row for row, used in enumerate(live) if used]


def passes(*columns):
    try:
        check_lists(*map(np.array, columns), "lists")
    except CacheError:
        return False
    return True


@settings(max_examples=300)
@given(
    st.permutations([0, 0, 1, 2, 3, 4]), st.integers(0, 15), st.integers(0, 40), st.integers(-1, 6)
)
def test_lists_pass_just_if_a_walk_visits_each_row_once(links, bits, place, stray):
    if place < len(links):
        links[place] = stray
    owners, live = [0, *(bits >> row & 1 for row in range(4))], [False, True, True, True, True]
    columns = links[:2], [0, *links[2:]], owners, live
    assert passes(*columns) == walks_well(*columns)


def test_a_loop_beside_a_list_is_found():
    owners, live = [0, 0, 0, 0], [False, True, True, True]
    assert passes([1], [0, 2, 3, 0], owners, live)
    assert not passes([1], [0, 0, 3, 2], owners, live)
