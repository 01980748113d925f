"""The records of a batch: its copies, and the arguments of the calls that work on them all."""

from carom.engine.queries.context import QueryContext
from carom.engine.solver.scheduler import Scheduler
from carom.engine.state.world import State
from carom.native.atomics import Counter
from carom.native.formula import Vec
from carom.native.record import F32, I8, I32, Record
from carom.native.table import Table


class Drive(Record):
    """A motor's settings as the user gave them, which a lone world keeps in Python. NaN is None."""

    speed: float
    target: float
    strength: float


class Surface(Record):
    """What a body's shapes were last given, before rounding to float32. NaN is the template's."""

    friction: float
    restitution: float


class Copy(Record, align=64):
    world: State
    failed: bool
    drives: Table[Drive]  # by joint
    surfaces: Table[Surface]  # by body


COPY_WORDS = Copy.dtype.itemsize // 8


class TableSpan(Record):
    header: I32  # in words from the start of a copy
    row_size: I32  # in bytes


class Layout(Record):
    """Where the parts of a `Copy` lie. Python reads it off the records, so none is left out."""

    words: Table[int]  # all of memory: an index is an address over 8
    plain: Table[I32]  # the words that are no part of a table's header
    tables: Table[TableSpan]  # those that outlast a step
    scratch: Table[I32]  # the headers of the others, but for those of features not in use
    hot_tables: Table[TableSpan]  # of `tables`, likewise
    hot_lines: Table[I32]  # the first word of each cache line that a step uses


class Member(Record):
    slot: int
    gyration: float  # a body's inertia over its mass


class Selection(Record):
    """The bodies, joints, characters or pieces that a call is about."""

    members: Table[Member]


class Share(Record, align=64):
    """The copies that one thread begins with."""

    next: Counter
    stop: int


class Layer(Record):
    """A body to paint."""

    body: int
    red: float
    green: float
    blue: float
    opacity: float


class Picture(Record):
    width: int
    height: int
    center: Vec  # the world point in the middle
    scale: Vec  # pixels to a world unit; negative along y if that points up
    following: int  # a body that `center` is counted from, or NONE
    layers: Table[Layer]  # from back to front
    background: Table[I8]  # one row of pixels
    pixels: Table[I8]  # of every copy


class Workspace(Record):
    """What one thread needs to work on any copy."""

    spare: Copy  # only its scratch tables are used. It comes first, so that `at` is its place too
    at: int  # in words
    scheduler: Scheduler  # which never has workers
    query: QueryContext
    coverage: Table[F32]  # by pixel; zero between bodies


class Batch(Record):
    plan: Layout
    copies: Table[Copy]
    at: int  # where the copies begin, in words
    seeds: Table[int]
    everyone: Table[I32]
    chosen: Table[I32]  # the copies of a masked call
    values: Table[float]  # its arguments or results, by copy and then by member
    shares: Table[Share]
    dt: float
    picture: Picture
