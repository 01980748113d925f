"""What one pass over the joints is to do."""

from carom.engine.constraints.softness import Softness
from carom.native.record import Record

CYCLES_PER_SUBSTEP, DAMPING_RATIO = 0.22, 2.0
"""Two passes a sub-step can follow a spring of up to √2 radians a sub-step. On a stiffer one, a
heavy body that stands on light ones shakes for ever."""
COARSE_CYCLES, COARSE_SUBSTEPS = 0.3, 4
"""An island that makes do with so few sub-steps has bodies of like mass, and bears more."""


class SolvePass(Record):
    softness: Softness
    h: float
    impulse_duration: float  # the time that the impulses stand for
    lead: float  # how far ahead to allow for curvature
    spring_time: float  # the part of that time for which springs are yet to act
