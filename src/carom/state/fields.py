"""The rows of fields, and of the tree that mutual gravity builds."""

from carom.geometry.convex import Convex, Vertex
from carom.native.formula import Vec
from carom.native.record import F4, I4, Record, Vec4
from carom.native.table import Scratch, Table

WIND, DRAG, POOL, ATTRACTOR, MUTUAL_GRAVITY, JITTER = range(6)


class Medium(Record):
    """What resists motion through it with constant + linear * v + quadratic * v²."""

    constant: float
    linear: float
    quadratic: float
    flow: Vec


class Field(Record):
    kind: I4
    body: I4  # that an attractor rides on
    first_patch: I4  # of its region; with none, it acts everywhere
    last_patch: I4
    low: Vec  # a box around its region
    high: Vec
    vector: Vec  # a wind's force, or where an attractor is
    noticed: Vec  # where an attractor was when it last woke the world
    strength: float  # or a pool's density, G, or a jitter's acceleration
    softening: float
    theta: float
    medium: Medium


class Patch(Record):
    """One convex piece of a region, in world coordinates."""

    convex: Convex
    polygon: Convex  # the same, with any curve cut into edges
    low: Vec
    high: Vec


class Star(Record):
    """A body as gravity sees it, halfway through the step."""

    position: Vec
    mass: float
    core: F4  # within this distance, attraction grows no further
    body: I4


class Node(Record):
    """A run of stars, and its moments."""

    center: Vec  # of mass
    mass: float
    size: float
    start: I4
    stop: I4
    child: I4  # the first of two; zero in a leaf
    xx: float  # second moments about the centre
    xy: float
    yy: float
    low: Vec
    high: Vec


class Lump(Record):
    """A node or star as one group of stars sees it, scaled to suit float32."""

    offset: Vec4
    mass: F4
    xx: F4
    xy: F4
    yy: F4


class Fields(Record):
    rows: Table[Field]  # in order of creation
    patches: Table[Patch]
    vertices: Table[Vertex]

    clipped: Scratch[Vec]
    unclipped: Scratch[Vec]

    stars: Scratch[Star]
    pulls: Scratch[Vec]  # by star
    nodes: Scratch[Node]
    groups: Scratch[I4]
    pending: Scratch[I4]
    far: Scratch[Lump]
    near: Scratch[Lump]
    xs: Scratch[F4]
    ys: Scratch[F4]
    cores: Scratch[F4]
