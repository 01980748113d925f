"""What the contact and joint solvers share."""

from carom.native.formula import spread
from carom.native.gather import Indices, gather, scatter
from carom.native.kernel import inline
from carom.native.record import Record
from carom.native.table import Table
from carom.state.scratch import Pair, Twist


class Softness(Record):
    rate: float  # the speed asked for, per length of error
    give: float  # how much an impulse yields, as a share of the speed it would give


@inline
def soften(out: Softness, frequency: float, damping_ratio: float, h: float, window: float) -> None:
    """The implicit Euler step of a spring, as a constraint whose impulse stands for `window`."""
    damping = 2 * damping_ratio + h * frequency
    out.rate, out.give = frequency / damping, 1 / (window * frequency * damping)


@inline
def fetch(pair: Pair, table: Table[Twist], seats_a: Indices, seats_b: Indices) -> None:
    a, b = gather(table, seats_a), gather(table, seats_b)
    pair.linear_a, pair.angular_a, pair.linear_b, pair.angular_b = (
        a.linear,
        a.angular,
        b.linear,
        b.angular,
    )


@inline
def commit(pair: Pair, table: Table[Twist], seats_a: Indices, seats_b: Indices) -> None:
    a, b = gather(table, seats_a), gather(table, seats_b)
    scatter(a, pair.linear_a, pair.angular_a, spread(0.0))
    scatter(b, pair.linear_b, pair.angular_b, spread(0.0))
