"""`Stats`: how large a world is, and where its last step's time went."""

from __future__ import annotations

from typing import NamedTuple

from carom.engine.stages import STAGES
from carom.host.core import Core


class Stats(NamedTuple):
    """The counts are those of the last step, but for `bodies`."""

    bodies: int
    awake: int
    pairs: int
    """Of shapes near enough to be looked at."""
    contacts: int
    """The pairs that the solver had."""
    substeps: int
    """The most that any island took."""
    seconds: dict[str, float]
    """The time of each stage."""


def stats_of(core: Core, substeps: int, most: int | None) -> Stats:
    memory = core.memory
    times = memory.rows("profile").tolist() or [0.0] * (len(STAGES) + 1)
    levels = memory.rows("bodies")["substep_level"][memory.rows("awake_bodies")]
    substeps <<= int(levels.max(initial=0))
    return Stats(
        core.body_count,
        min(memory.count("awake_bodies"), core.body_count),
        memory.count("narrow.results"),
        memory.count("narrow.solver_contacts"),
        min(substeps, most or substeps),
        {name: times[stage + 1] - times[stage] for stage, name in enumerate(STAGES)},
    )
