"""What the contact and joint solvers share."""

from carom.engine.state.records import NONE
from carom.engine.state.solver import BodyPairW, Twist
from carom.native.formula import splat
from carom.native.gather import Indices, gather, gather_four, scatter
from carom.native.kernel import inline
from carom.native.machine import WIDTH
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
def _is_narrow(indices_b: Indices) -> bool:
    """Whether a batch uses four lanes at most, as all of a small world's do."""
    return WIDTH > 4 and indices_b[4] == NONE


@inline
def gather_bodies(
    pair: BodyPairW, table: Table[Twist], indices_a: Indices, indices_b: Indices
) -> None:
    if _is_narrow(indices_b):
        few_a, few_b = gather_four(table, indices_a), gather_four(table, indices_b)
        linear_a, angular_a, linear_b, angular_b = (
            few_a.linear,
            few_a.angular,
            few_b.linear,
            few_b.angular,
        )
    else:
        a, b = gather(table, indices_a), gather(table, indices_b)
        linear_a, angular_a, linear_b, angular_b = a.linear, a.angular, b.linear, b.angular
    pair.linear_a, pair.angular_a = linear_a, angular_a
    pair.linear_b, pair.angular_b = linear_b, angular_b


@inline
def scatter_bodies(
    pair: BodyPairW, table: Table[Twist], indices_a: Indices, indices_b: Indices
) -> None:
    if _is_narrow(indices_b):
        few_a, few_b = gather_four(table, indices_a), gather_four(table, indices_b)
        scatter(few_a, pair.linear_a, pair.angular_a, splat(0.0))
        scatter(few_b, pair.linear_b, pair.angular_b, splat(0.0))
    else:
        a, b = gather(table, indices_a), gather(table, indices_b)
        scatter(a, pair.linear_a, pair.angular_a, splat(0.0))
        scatter(b, pair.linear_b, pair.angular_b, splat(0.0))
