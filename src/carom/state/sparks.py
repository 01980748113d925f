"""The rows of emitters and of their particles, which the engine calls sparks."""

from carom.native.formula import Vec
from carom.native.record import F4, I4, Record
from carom.native.table import Scratch, Table
from carom.state.records import Shape


class Source(Record):
    """An emitter."""

    used: bool
    bounces: bool
    body: I4
    position: Vec  # in its body's frame, if it has one
    rate: float
    shortest_life: float
    longest_life: float
    least_speed: float
    most_speed: float
    direction: float
    spread: float
    radius: float
    inherit_velocity: float
    gravity_scale: float
    linear_damping: float
    inverse_mass: float
    inverse_density: float
    surface: Shape  # only its filter, friction and restitution

    owed: float  # the part of a spark that is due
    stream: int  # tells its random numbers from other emitters'
    born: int
    alive: int


class Spark(Record, align=64):
    position: Vec
    velocity: Vec
    pull: Vec
    age: float  # negative until its birth, within the present step
    lifetime: F4
    source: I4


class Sparks(Record):
    sources: Table[Source]
    rows: Table[Spark]  # oldest first
    streams: int

    # A coarse map of where shapes are: a word for each row of cells, a bit for each cell.
    chart: Scratch[int]
    chart_low: Vec
    chart_scale: Vec  # cells in a unit of length
