"""The tables of soft bodies. Each body owns one run of the nodes, links and triangles."""

from carom.engine.geometry.convex import Pose, Vertex
from carom.native.formula import Vec
from carom.native.record import I8, I32, Record
from carom.native.table import Scratch, Table

JELLY, BALLOON, ROPE, CLOTH = range(4)
NO_ROW = -1


class Range(Record):
    start: I32
    stop: I32


class SoftBodyRow(Record):
    serial: int  # its handle's slot
    kind: I8
    self_collision: bool
    nodes: Range
    links: Range
    triangles: Range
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
    group: I32
    rest_area_scale: float  # of a balloon, or the mean of a jelly's nodes; see `Node`
    self_intersection_time: float  # for how long its outline has crossed itself
    deep_steps: I32  # steps for which it still counts as deep in another solid

    # What follows from the above and from its tears.
    solid: bool  # its edges enclose it
    topology_dirty: bool  # a link has broken since these were worked out
    rest_area: float
    max_frequency_sq: float  # its links' highest squared frequency, for a stiffness of one
    points: Range  # of the facets
    edges: Range

    # Of the present step.
    substep_interval: I32  # it is kicked in one sub-step out of this many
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
    gradient_norm_sq: float  # how fast that area can change as their corners move
    rest_area: float
    max_bulk_modulus: float  # see engine/soft/stability.py
    rest_area_scale: float  # its target area over its rest area: below 1 after a crush
    external_accel: Vec  # the acceleration from gravity and fields
    mass: float
    grounded: bool  # it is near a rigid shape; worked out only for fluid
    exposed: bool  # it is on the surface
    owner: I32
    component: I32  # the first node that it is still joined to

    rest: Vec  # its place in the unstrained body
    last: Vec  # before this step, for drawing
    predicted_origin: Vec  # the straight line that the broad phase expects it to follow
    predicted_velocity: Vec


class Link(Record):
    a: I32
    b: I32
    left: I32  # the triangle on each side, or NO_ROW
    right: I32
    length: float
    creep: float  # a rope's extension, as its slow part has followed it
    width_ratio: float  # the width of material that it stands for, over its length
    intact: bool
    load: Vec  # the force of fluid on it in the last step, and so in the next
    applied_fluid_load: Vec  # that, once this step has applied it
    gap_force: Vec  # the force of fluid in a thin gap beneath it


class Triangle(Record):
    a: I32
    b: I32
    c: I32
    intact: bool
    shape_gradient_b: Vec  # the gradient, at rest, of the function that is 1 at b and 0 at a and c
    shape_gradient_c: Vec
    area: float
    gradient_norm_sq: float  # the sum of the three squared gradients


class Pin(Record):
    node: I32
    body: I32  # NONE for the world
    anchor: Vec  # in the frame of the body's origin
    clearance: float  # nodes that rest this close to it pass through that body
    force: Vec
    proxy: I32


class Facet(Record):
    """A part of a surface: an edge with the inside on its left, or a point if a is b."""

    a: I32
    b: I32
    link: I32
    fluid_proxy: I32  # its row in the fluid's `proxies`


class AABB(Record):
    low: Vec
    high: Vec


class BodyProxy(Record):
    """A rigid body's copy for the soft sub-steps."""

    pose: Pose
    velocity: Vec
    angular_velocity: float
    inverse_mass: float
    inverse_inertia: float
    external_accel: Vec
    external_angular_accel: float
    delta_angle: float  # since the step began
    impulse: Vec  # from soft bodies
    angular_impulse: float
    predicted_origin: Vec  # as for a node
    predicted_velocity: Vec
    predicted_angle: float
    predicted_angular_velocity: float
    body: I32
    touched: bool
    contacts_listed: bool  # its contacts with other rigid bodies are listed
    constrained: bool  # and one of its contacts or joints has acted


class NodeEdgeContact(Record):
    """A node near an edge, or near another node."""

    node: I32
    a: I32
    b: I32
    gap: float  # the least distance between them
    friction: float
    depth: float  # how far behind a solid's edge it is still pushed out; negative if two-sided


class NodeShapeContact(Record):
    """A node near a rigid shape."""

    node: I32
    proxy: I32
    shape: I32
    radius: float
    friction: float
    escape: Vec  # if not zero, the way out of the shape for the node's whole body


class VertexEdgeContact(Record):
    """A vertex of a rigid shape near an edge."""

    a: I32
    b: I32
    proxy: I32
    shape: I32
    vertex: Vec
    gap: float
    friction: float
    depth: float


class ProxyContact(Record):
    """A point where two proxies touch."""

    a: I32
    b: I32
    arm_a: Vec
    arm_b: Vec
    normal: Vec
    gap: float
    friction: float
    surface_speed: float
    impulse: Vec  # in the last sub-step


class ProxyJointRow(Record):
    """One Jacobian row of a joint. A unit impulse gives -linear_a to a and linear_b to b."""

    a: I32
    b: I32
    linear_a: Vec
    linear_b: Vec
    angular_a: float
    angular_b: float
    below: float  # how far it may yet fall or rise
    above: float
    motor_speed: float
    motor_force: float
    spring_force: float
    impulse: float  # in the last sub-step


class Containment(Record):
    """A rigid shape or another soft body whose middle is inside a soft body."""

    soft: I32
    inner: I32  # the shape's row, or the negated serial number of the soft body


class ComponentSums(Record):
    """Sums over one connected component of a body's nodes."""

    mass: float
    center: Vec
    velocity: Vec
    inertia: float
    angular_momentum: float


class OneRing(Record):
    """Sums over the triangles around a node, at rest."""

    gradient: Vec  # of their area, as the node itself moves
    ring_count: float  # the number of rings whose area depends on this node
    inverse_mass: float  # the ring's inverse effective mass, from the nodes around it
    gradient_norm_sq: float


class SoftBodies(Record):
    serial: int
    bodies: Table[SoftBodyRow]
    nodes: Table[Node]
    links: Table[Link]
    triangles: Table[Triangle]
    pins: Table[Pin]
    facets: Table[Facet]

    pairs_time: float  # when in the step the lists below were made
    horizon: float  # and for how long they hold
    skin: float  # how far a proxy may leave its predicted path meanwhile
    deep_node_edge_count: int  # these come first, and last for the whole step
    deep_vertex_edge_count: int
    bvh: Scratch[AABB]
    found: Scratch[I32]
    proxies: Scratch[BodyProxy]
    proxy_of_body: Scratch[I32]  # by body
    node_edge_contacts: Scratch[NodeEdgeContact]
    node_shape_contacts: Scratch[NodeShapeContact]
    vertex_edge_contacts: Scratch[VertexEdgeContact]
    proxy_contacts: Scratch[ProxyContact]
    proxy_joints: Scratch[ProxyJointRow]
    containments: Scratch[Containment]
    components: Scratch[ComponentSums]
    vertices: Scratch[Vertex]  # of the edges, for fluid
    rings: Scratch[OneRing]
