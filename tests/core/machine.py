"""The monkey as a Hypothesis state machine. To run it for longer than the tests do:

NUMBA_BOUNDSCHECK=1 python tests/core/machine.py --runs 5000 --seed 1 --journal calls.py
"""

import argparse
import faulthandler
import warnings
from pathlib import Path

from hypothesis import HealthCheck, Phase, note, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test
from monkey import ACTIONS, Monkey
from program import PRELUDE

from carom import compile_kernels
from carom.native.machine import CHECK_BOUNDS

PATIENCE = 120
"""Seconds after which a call counts as hung."""
seeds = st.integers(0, 2**32)


def main(runs, first_seed, wildness, journal):
    monkeys = []

    def record(line):
        with journal.open("a") as file:  # closed at once, to outlast a crash
            print(line, file=file)
        faulthandler.dump_traceback_later(PATIENCE, exit=True)

    @seed(first_seed)
    class Machine(RuleBasedStateMachine):
        @initialize(seed=seeds, wild=st.booleans())
        def start(self, seed, wild):
            journal.write_text(PRELUDE + "\n")
            self.monkey = Monkey(seed, wild * wildness, record)

        @rule(action=st.sampled_from(ACTIONS), seed=seeds)
        def act(self, action, seed):
            self.monkey.act(action, seed)

        def teardown(self):
            if hasattr(self, "monkey"):
                note(journal.read_text())
                monkeys.append((self.monkey.accepted, len(self.monkey.lines)))

    options = settings(
        max_examples=runs,
        stateful_step_count=50,
        deadline=None,
        database=None,
        derandomize=False,
        phases=[Phase.generate],  # a shorter program is found sooner by deleting its lines
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(Machine, settings=options)
    accepted, calls = map(sum, zip(*monkeys, strict=True))
    print(f"{calls} calls, of which {calls - accepted} were refused")
    assert accepted > 0.7 * calls, "too few calls got past their checks"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--wildness", type=float, default=0.02, help="the share of extreme numbers")
    parser.add_argument("--journal", type=Path, required=True, help="gets the last run's program")
    arguments = parser.parse_args()
    if not CHECK_BOUNDS:
        parser.error("set NUMBA_BOUNDSCHECK=1, or a bad index will go unnoticed")
    faulthandler.enable()
    compile_kernels()
    warnings.simplefilter("error", RuntimeWarning)
    main(arguments.runs, arguments.seed, arguments.wildness, arguments.journal)
