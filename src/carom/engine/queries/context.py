"""The arguments and answers of a query. They are no part of a world, which a query only reads."""

from carom.engine.geometry.compound import Compound, noise_at
from carom.engine.geometry.depenetration import Depenetration
from carom.engine.geometry.raycast import CastOutput
from carom.engine.state.filters import filters_match
from carom.engine.state.records import ShapeRow
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline
from carom.native.record import I32, Record
from carom.native.table import Table

EPSILON = 1e-9
"""A point this many metres from a surface is on it."""


class RayResult(Record):
    """What a ray or a cast hit."""

    fraction: float
    point: Vec
    normal: Vec
    body: I32
    shape: I32


class PieceHit(Record):
    """Where a ray enters one piece."""

    fraction: float
    order: float  # its distance, less a little for a face that is in front of others as near
    point: Vec
    normal: Vec
    body: I32
    shape: I32
    shape_id: I32


class LevelBounds(Record):
    """A level of the hash grid, and a box around all that is in it."""

    level: int
    low: Vec
    high: Vec
    in_ray_grid: bool


class RayGridItem(Record):
    """A piece in the ray grid. A ball is all here; anything else has an infinite radius."""

    center: Vec
    radius: float
    shape: I32
    left: I32  # the first and last of its columns and rows
    right: I32
    bottom: I32
    top: I32


class RayGrid(Record):
    low: Vec
    high: Vec
    cell_size: float
    inverse_cell_size: float
    columns: int
    rows: int
    items: Table[RayGridItem]
    entries: Table[I32]  # rows of `items`, cell by cell
    starts: Table[I32]  # where each cell's entries begin


class QueryContext(Record):
    filter: ShapeRow  # only its filter counts
    filtered: bool
    sensors: bool
    ignored: Table[I32]  # bodies, in ascending order

    compound: Compound
    other: Compound
    depenetration: Depenetration
    starts: Table[Vec]
    ends: Table[Vec]
    fractions: Table[float]
    points: Table[Vec]
    normals: Table[Vec]
    bodies: Table[I32]

    # The cast that is under way: a ray, or `compound` with its box centred on the ray.
    casting: bool
    origin: Vec
    direction: Vec
    inverse_direction: Vec  # the inverse of each component of the direction
    half: Vec  # of the box
    tolerance: float
    best: CastOutput
    shape: int
    piece: int  # of `compound`
    knows_start_shapes: bool
    start_shapes: Table[I32]  # a piece of each shape that it starts in
    level_bounds: Table[LevelBounds]
    has_ray_grid: bool
    ray_grid: RayGrid
    collecting: bool  # every hit is listed in `hits`, and none cuts the ray short
    hits: Table[PieceHit]
    shortlist: Table[I32]  # pieces to try besides those of `level_bounds`


@inline
def tolerance_at(world: State, point: Vec) -> float:
    return EPSILON * world.units_per_meter + noise_at(point)


@inline
def passes_filter(query: QueryContext, shape: ShapeRow) -> bool:
    """Whether a query may see a shape."""
    if shape.sensor and not query.sensors:
        return False
    low, high = 0, len(query.ignored)
    while low < high:
        middle = (low + high) >> 1
        if query.ignored[middle] == shape.body:
            return False
        low, high = (middle + 1, high) if query.ignored[middle] < shape.body else (low, middle)
    return not query.filtered or filters_match(query.filter, shape)
