"""The arguments and answers of a query. They are no part of a world, which a query only reads."""

from carom.geometry.cast import Crossing
from carom.geometry.escape import Thicket
from carom.geometry.figures import Figure, noise_at
from carom.native.formula import Vec
from carom.native.kernel import inline
from carom.native.record import I4, Record
from carom.native.table import Table
from carom.state.filters import filters_match
from carom.state.records import Shape
from carom.state.world import State

HAIR = 1e-9
"""A point this many metres from a surface is on it."""


class Sighting(Record):
    """What a ray or a cast hit."""

    fraction: float
    point: Vec
    normal: Vec
    body: I4
    shape: I4


class Survey(Record):
    """A tier of the grid, and a box around all that is in it."""

    rank: int
    low: Vec
    high: Vec
    boarded: bool


class Mark(Record):
    """A piece on the board. A ball is all here; anything else has an infinite radius."""

    center: Vec
    radius: float
    shape: I4
    left: I4  # the first and last of its columns and rows
    right: I4
    bottom: I4
    top: I4


class Board(Record):
    low: Vec
    high: Vec
    size: float  # of a cell
    density: float  # the inverse of that
    columns: int
    rows: int
    marks: Table[Mark]
    entries: Table[I4]  # marks, cell by cell
    starts: Table[I4]  # where each cell's entries begin


class Inquiry(Record):
    sieve: Shape  # only its filter counts
    filtered: bool
    sensors: bool
    ignored: Table[I4]  # bodies, in ascending order

    figure: Figure
    other: Figure
    thicket: Thicket
    starts: Table[Vec]
    ends: Table[Vec]
    fractions: Table[float]
    points: Table[Vec]
    normals: Table[Vec]
    bodies: Table[I4]

    # The cast that is under way: a ray, or the figure with its box centred on the ray.
    casting: bool
    origin: Vec
    direction: Vec
    slowness: Vec  # the inverse of each component of the direction
    half: Vec  # of the box
    tolerance: float
    best: Crossing
    shape: int
    piece: int  # of the figure
    knows_homes: bool
    homes: Table[I4]  # a piece of each shape that it starts in
    surveys: Table[Survey]
    has_board: bool
    board: Board


@inline
def tolerance_at(world: State, point: Vec) -> float:
    return HAIR * world.unit + noise_at(point)


@inline
def admits(inquiry: Inquiry, shape: Shape) -> bool:
    """Whether a query may see a shape."""
    if shape.sensor and not inquiry.sensors:
        return False
    low, high = 0, len(inquiry.ignored)
    while low < high:
        middle = (low + high) >> 1
        if inquiry.ignored[middle] == shape.body:
            return False
        low, high = (middle + 1, high) if inquiry.ignored[middle] < shape.body else (low, middle)
    return not inquiry.filtered or filters_match(inquiry.sieve, shape)
