"""The rows that last from step to step. Fields that every step reads come first."""

from carom.geometry.convex import Convex, Pose
from carom.native.formula import Vec
from carom.native.record import F4, I1, I4, Record, Vec4

NONE = 0
"""Row 0 of the bodies, shapes and contacts is never in use, so a zeroed link points nowhere."""

FREE, STATIC, KINEMATIC, DYNAMIC = range(4)
UNSOLVED = -1


class Body(Record, align=64):
    pose: Pose  # of the centre of mass, at `clock`
    velocity: Vec
    inner: float  # the radius of a circle that fits into its thinnest shape
    stride: F4  # the farthest that any of it moves in this step, if it meets nothing
    awake: bool
    round: bool  # just one circle, about the centre: turning does not move its surface
    supported: bool  # the solver pushed on it, in this step or else in the last
    crowded: bool

    pull: Vec  # the acceleration from all but contacts and joints
    acceleration: Vec
    spin: float
    reach: float  # how far the core of any shape is from the centre
    last_turn: F4
    leeway: F4  # how far it may yet move before its proxies need a look
    first_link: I4
    kind: I1
    struck: bool  # part of the impact being resolved
    frozen: bool  # out of impacts for this step, so held still
    compound: bool  # it has more than one convex piece

    # On its path it moves at velocity + glide. That is how a body from the solver reaches the
    # solver's end pose while holding the solver's end velocity.
    glide: Vec
    spin_glide: float
    spin_rate: float
    clock: float  # time since the step began
    angle: float
    inverse_mass: float
    inverse_inertia: float

    last_center: Vec  # before this step
    last_angle: float
    spin_pull: float
    gravity_scale: float
    max_speed: float
    first_shape: I4
    last_hit: I4  # 1 + its latest row in this step's hits
    first_joint: I4
    level: I1  # its island takes substeps * 2 ** level sub-steps
    patience: I1  # the steps for which it keeps its level unneeded
    forced: bool  # it is listed in world.forced
    damped: bool

    rest_center: Vec  # where it has been for `rest_time`
    rest_angle: float
    rest_time: F4
    next_asleep: I4  # a sleeping island is a ring
    rest_speed: F4  # as it got there
    rest_steps: I1
    arriving: bool  # move_to was called for the next step
    steered: bool  # its velocity comes from move_to
    colors: int  # a bit for each colour that its contacts hold
    linear_damping: float
    angular_damping: float

    mass: float
    inertia: float
    force: Vec  # until the present `step` or `advance` returns
    torque: float
    brief_torque: float
    brief_force: Vec  # for one step

    local_center: Vec
    target: Vec
    target_angle: float


class Shape(Record, align=16):
    """One convex piece of a user's shape, about its body's centre of mass."""

    convex: Convex
    body: I4
    next: I4  # of the same body
    inner: F4
    part: I4  # which of the body's shapes it is a piece of, counted from 1
    category: int
    mask: int
    group: I4
    sensor: bool
    one_way: bool
    split: bool  # one piece of several
    facing: Vec4
    friction: F4
    restitution: F4
    rolling_resistance: F4
    surface_speed: F4  # positive when it runs from +y towards +x


class Proxy(Record, align=64):
    """A box around a shape, with room to move. It has the shape's row number."""

    low: Vec
    high: Vec
    cell: int
    next_in_bucket: I4
    next_in_tier: I4
    previous_in_tier: I4
    tier: I4
    placed: bool


class Tier(Record):
    """The proxies that fit cells of one size."""

    size: float
    density: float  # cells to a unit of length
    widest: float
    first: I4
    count: I4


class End(Record):
    """One side of a contact. A link is twice a contact's row, plus one for side b."""

    body: I4
    shape: I4
    next: I4
    previous: I4


class Point(Record, align=16):
    arm: Vec4  # from the centre of b
    separation: F4
    force: F4


class Contact(Record, align=16):
    """Two shapes whose proxies overlap. Unless one is a sensor, b is dynamic."""

    a: End
    b: End
    color: I1  # UNSOLVED unless the solver has it
    count: I1
    touching: bool
    anchored: bool  # a is not dynamic
    sensor: bool
    one_way: bool
    passing: bool  # on its way through a one-way shape
    seamed: bool  # one of the shapes may have flush neighbours
    jammed: bool  # it bounced too often, and stays inelastic until it parts
    joined: bool  # part of the impact being resolved
    impacts: I1  # in this step
    rolling: bool
    restitution: F4
    gap: F4  # at most the separation when the step began
    depth: F4  # how far the shapes may overlap in this step before it is an impact
    wear: F4  # how far b has moved on a since they were measured
    approach: F4  # the speed of a hit that the solver is about to absorb

    # What the solver gathers, sixteen bytes at a time. Forces start its next step warm.
    normal: Vec4
    friction: F4
    surface_speed: F4
    first: Point
    second: Point
    offset: Vec4  # from the centre of a to the centre of b
    friction_force: F4
    rolling_torque: F4
    rolling_arm: F4  # rolling resistance times radius
    stamp: I4  # of its valid entry in the agenda
    inset: F4  # a slight overlap that the shapes were made with, and may keep


class Hit(Record):
    a: I4
    b: I4
    shape_a: I4
    shape_b: I4
    point: Vec
    normal: Vec
    speed: float
    impulse: float


CANCELLED, BEGAN, ENDED = range(3)


class Touch(Record):
    a: I4
    b: I4
    shape_a: I4
    shape_b: I4
    change: I4
