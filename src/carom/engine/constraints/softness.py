"""What the contact and joint solvers share."""

from carom.engine.state.solver import BodyPairW, Twist
from carom.native.formula import splat
from carom.native.gather import Indices, gather, scatter
from carom.native.kernel import inline
from carom.native.record import Record
from carom.native.table import Table


class Softness(Record):
    bias_rate: float  # the speed asked for, per length of error
    compliance: float  # how much an impulse yields, as a share of the speed it would give


@inline
def make_softness(
    out: Softness, frequency: float, damping_ratio: float, h: float, impulse_duration: float
) -> None:
    """The implicit Euler step of a spring, as a constraint that acts for `impulse_duration`."""
    damping = 2 * damping_ratio + h * frequency
    out.bias_rate = frequency / damping
    out.compliance = 1 / (impulse_duration * frequency * damping)


@inline
def gather_bodies(
    pair: BodyPairW, table: Table[Twist], indices_a: Indices, indices_b: Indices
) -> None:
    a, b = gather(table, indices_a), gather(table, indices_b)
    pair.linear_a = a.linear
    pair.angular_a = a.angular
    pair.linear_b = b.linear
    pair.angular_b = b.angular


@inline
def scatter_bodies(
    pair: BodyPairW, table: Table[Twist], indices_a: Indices, indices_b: Indices
) -> None:
    a, b = gather(table, indices_a), gather(table, indices_b)
    scatter(a, pair.linear_a, pair.angular_a, splat(0.0))
    scatter(b, pair.linear_b, pair.angular_b, splat(0.0))
