"""The tables of soft bodies. Each body owns one run of the nodes, links and triangles."""

from carom.geometry.convex import Pose, Vertex
from carom.native.formula import Vec
from carom.native.record import I1, I4, Record
from carom.native.table import Scratch, Table

JELLY, BALLOON, ROPE, CLOTH = range(4)
NO_ROW = -1


class Run(Record):
    start: I4
    stop: I4


class Soft(Record):
    serial: int  # its handle's slot
    kind: I1
    self_collision: bool
    nodes: Run
    links: Run
    triangles: Run
    mass: float
    spacing: float
    radius: float  # of its nodes and edges
    density: float
    stiffness: float
    pressure: float
    damping: float
    friction: float
    tear_strain: float
    gravity_scale: float
    category: int
    mask: int
    group: I4
    fill: float  # of a balloon, or the mean of a jelly's nodes; see Node.fill
    knotted: float  # for how long its outline has crossed itself
    sunk: I4  # steps for which it still counts as deep in another solid

    # What follows from the above and from its tears.
    solid: bool  # its edges enclose it
    frayed: bool  # a link has broken since these were worked out
    rest_area: float
    quickness: float  # its links' highest squared frequency, for a stiffness of one
    points: Run  # of the facets
    edges: Run

    # Of the present step.
    stride: I4  # it is kicked in one sub-step out of this many
    center: Vec
    low: Vec
    high: Vec


class Node(Record, align=64):
    position: Vec
    velocity: Vec
    force: Vec
    inverse_mass: float  # zero while it is pinned to what cannot be moved
    pressure: float

    area: float  # of the triangles around it
    sharpness: float  # how fast that area can change as their corners move
    rest_area: float
    firmest: float  # bounds its bulk modulus; see particles/soft/stability.py
    fill: float  # the share of its rest area that it now strives for: below 1 after a crush
    pull: Vec  # the acceleration from gravity and fields
    mass: float
    grounded: bool  # it is near a rigid shape; worked out only for fluid
    exposed: bool  # it is on the surface
    owner: I4
    piece: I4  # the first node that it is still joined to

    rest: Vec  # its place in the unstrained body
    last: Vec  # before this step, for drawing
    origin: Vec  # the straight path that the last survey took it to be on
    pace: Vec


class Link(Record):
    a: I4
    b: I4
    left: I4  # the triangle on each side, or NO_ROW
    right: I4
    length: float
    crept: float  # a rope's extension, as its slow part has followed it
    aspect: float  # the width of material that it stands for, over its length
    whole: bool
    load: Vec  # the force of fluid on it in the last step, and so in the next
    borne: Vec  # that, once this step has taken it up
    lift: Vec  # the force of fluid in a crack beneath it


class Triangle(Record):
    a: I4
    b: I4
    c: I4
    whole: bool
    slope_b: Vec  # the gradient, at rest, of the function that is 1 at b and 0 at a and c
    slope_c: Vec
    area: float
    sharpness: float  # the sum of the three squared gradients


class Pin(Record):
    node: I4
    body: I4  # NONE for the world
    anchor: Vec  # in the frame of the body's origin
    clearance: float  # nodes that rest this close to it pass through that body
    force: Vec
    mover: I4


class Facet(Record):
    """A part of a surface: an edge with the inside on its left, or a point if a is b."""

    a: I4
    b: I4
    link: I4
    solid: I4  # its row among the fluid's solids


class Bounds(Record):
    low: Vec
    high: Vec


class Mover(Record):
    """A rigid body's stand-in during the sub-steps."""

    pose: Pose
    velocity: Vec
    spin: float
    inverse_mass: float
    inverse_inertia: float
    pull: Vec
    spin_pull: float
    turn: float  # since the step began
    impulse: Vec  # from soft bodies
    twist: float
    origin: Vec  # as for a node
    pace: Vec
    first_turn: float
    turn_pace: float
    body: I4
    touched: bool
    propped: bool  # its contacts with other rigid bodies are listed
    leaning: bool  # and one of them has pushed


class Meeting(Record):
    """A node near an edge, or near another node."""

    node: I4
    a: I4
    b: I4
    gap: float  # the least distance between them
    friction: float
    depth: float  # how far behind a solid's edge it is still pushed out; negative if two-sided


class Rub(Record):
    """A node near a rigid shape."""

    node: I4
    mover: I4
    shape: I4
    radius: float
    friction: float
    escape: Vec  # if not zero, the way out of the shape for the node's whole body


class Poke(Record):
    """A vertex of a rigid shape near an edge."""

    a: I4
    b: I4
    mover: I4
    shape: I4
    vertex: Vec
    gap: float
    friction: float
    depth: float


class Prop(Record):
    """A point where two movers touch."""

    a: I4
    b: I4
    arm_a: Vec
    arm_b: Vec
    normal: Vec
    gap: float
    friction: float
    surface_speed: float
    impulse: Vec  # in the last sub-step


class Brace(Record):
    """One coordinate of a joint. A unit impulse gives -along_a to a and along_b to b."""

    a: I4
    b: I4
    along_a: Vec
    along_b: Vec
    lever_a: float
    lever_b: float
    below: float  # how far it may yet fall or rise
    above: float
    motor_speed: float
    motor_force: float
    spring_force: float
    impulse: float  # in the last sub-step


class Swallow(Record):
    """A rigid shape or another soft body whose middle is inside a soft body."""

    soft: I4
    guest: I4  # the shape's row, or the negated serial number of the soft body


class Piece(Record):
    """Sums over nodes that hang together."""

    mass: float
    center: Vec
    velocity: Vec
    inertia: float
    angular_momentum: float


class Ring(Record):
    """Sums over the triangles around a node, at rest."""

    gradient: Vec  # of their area, as the node itself moves
    sharers: float  # how many rings' areas the node has a part in
    response: float
    sharpness: float


class Softs(Record):
    serial: int
    bodies: Table[Soft]
    nodes: Table[Node]
    links: Table[Link]
    triangles: Table[Triangle]
    pins: Table[Pin]
    facets: Table[Facet]

    surveyed: float  # when in the step the lists below were made
    horizon: float  # and for how long they hold
    skin: float  # how far a mover may stray meanwhile
    buried_meetings: int  # these come first, and last for the whole step
    buried_pokes: int
    tree: Scratch[Bounds]
    found: Scratch[I4]
    movers: Scratch[Mover]
    mover_rows: Scratch[I4]  # by body
    meetings: Scratch[Meeting]
    rubs: Scratch[Rub]
    pokes: Scratch[Poke]
    props: Scratch[Prop]
    braces: Scratch[Brace]
    swallows: Scratch[Swallow]
    pieces: Scratch[Piece]
    vertices: Scratch[Vertex]  # of the edges, for fluid
    rings: Scratch[Ring]
