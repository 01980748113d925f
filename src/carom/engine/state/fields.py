"""The rows of fields, and of the tree that mutual gravity builds."""

from carom.engine.geometry.convex import Convex, Vertex
from carom.native.formula import Vec
from carom.native.record import F32, I32, Record, Vec2f
from carom.native.table import Scratch, Table

WIND, DRAG, POOL, ATTRACTOR, MUTUAL_GRAVITY, JITTER, TABLETOP = range(7)


class DragModel(Record):
    """A drag of constant + linear * v + quadratic * v², at a speed v relative to `flow`."""

    constant: float
    linear: float
    quadratic: float
    flow: Vec


class FieldFilter(Record):
    """A field's filter, or that of a particle which it may act on."""

    category: int
    mask: int
    group: I32
    enabled: bool  # a field with no filter acts on everything


class FieldRow(Record):
    kind: I32
    body: I32  # that an attractor rides on
    first_piece: I32  # of its region; with none, it acts everywhere
    last_piece: I32
    low: Vec  # a box around its region
    high: Vec
    vector: Vec  # a wind's force, or where an attractor is
    last_wake_position: Vec  # where an attractor was when it last woke the world
    strength: float  # or a pool's density, G, a jitter's acceleration or a tabletop's braking
    softening: float
    theta: float
    drag: DragModel
    filter: FieldFilter


class FloorFriction(Record):
    """The part of a body's external acceleration that is a tabletop's."""

    linear: Vec
    angular: float


class FloorImpulse(Record):
    """A tabletop's friction on a solver body. Impulses are changes of velocity."""

    solver_body: I32
    deceleration: float  # the most
    radius: float
    linear: Vec
    angular: float
    warm_linear: Vec  # what the step began with
    warm_angular: float


class RegionPiece(Record):
    """One convex piece of a region, in world coordinates."""

    convex: Convex
    polygon: Convex  # the same, with any curve cut into edges
    low: Vec
    high: Vec


class PointMass(Record):
    """A body as gravity sees it, halfway through the step."""

    position: Vec
    mass: float
    softening_radius: F32  # within this distance, attraction grows no further
    body: I32


class TreeNode(Record):
    """A node of the Barnes-Hut tree: a range of point masses, and their moments."""

    center: Vec  # of mass
    mass: float
    size: float
    start: I32
    stop: I32
    child: I32  # the first of two; zero in a leaf
    xx: float  # second moments about the centre
    xy: float
    yy: float
    low: Vec
    high: Vec


class Multipole(Record):
    """A node or point mass, relative to one group of point masses and scaled to suit float32."""

    offset: Vec2f
    mass: F32
    xx: F32
    xy: F32
    yy: F32


class Fields(Record):
    rows: Table[FieldRow]  # in order of creation
    region_pieces: Table[RegionPiece]
    vertices: Table[Vertex]

    clipped: Scratch[Vec]
    unclipped: Scratch[Vec]

    point_masses: Scratch[PointMass]
    accelerations: Scratch[Vec]  # by point mass
    nodes: Scratch[TreeNode]
    groups: Scratch[I32]  # the nodes whose point masses share an interaction list
    pending: Scratch[I32]  # the stack of a traversal
    far: Scratch[Multipole]  # the interaction list: nodes, as quadrupoles
    near: Scratch[Multipole]  # and single point masses
    xs: Scratch[F32]
    ys: Scratch[F32]
    softening_radii: Scratch[F32]

    blast_filter: FieldFilter  # input to an explosion
    has_tabletop: bool
    floor_friction: Scratch[FloorFriction]  # by body
    floor_impulses: Scratch[FloorImpulse]
