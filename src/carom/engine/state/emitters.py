"""The rows of emitters and of their particles."""

from carom.engine.state.records import ShapeRow
from carom.native.formula import Vec
from carom.native.record import F32, I32, Record
from carom.native.table import Scratch, Table


class EmitterRow(Record):
    """An emitter."""

    used: bool
    bounces: bool
    body: I32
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
    surface: ShapeRow  # only its filter, friction and restitution

    emit_accumulator: float  # the fraction of a particle that is due
    rng_stream: int  # tells its random numbers from other emitters'
    emitted_count: int
    alive: int


class Particle(Record, align=64):
    position: Vec
    velocity: Vec
    external_accel: Vec
    age: float  # negative until its birth, within the present step
    lifetime: F32
    emitter: I32


class Emitters(Record):
    rows: Table[EmitterRow]
    particles: Table[Particle]  # oldest first
    streams: int

    # A coarse bitmap of where shapes are: a word for each row of cells, a bit for each cell.
    occupancy: Scratch[int]
    occupancy_low: Vec
    occupancy_scale: Vec  # cells in a unit of length
