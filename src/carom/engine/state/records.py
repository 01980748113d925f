"""The rows that last from step to step. Fields that every step reads come first."""

from carom.engine.geometry.convex import Convex, Pose
from carom.native.formula import Vec
from carom.native.record import F32, I8, I32, Record, Vec2f

NONE = 0
"""Row 0 of the bodies, shapes and contacts is never in use, so a zeroed link points nowhere."""

FREE, STATIC, KINEMATIC, DYNAMIC = range(4)
UNSOLVED = -1
UNTIMED = -1.0
"""A target that is to take the whole of the next `step` or `advance`."""

EXACT, SPECULATIVE, STILL_PILE, BUSY_PILE = range(4)
"""Which of a body's impacts the solver takes: none; the inelastic ones; also the bouncy ones
within its pile; or all."""


class BodyRow(Record, align=64):
    pose: Pose  # of the centre of mass, at `local_time`
    velocity: Vec
    min_extent: float  # the radius of a circle that fits into its thinnest shape
    motion_bound: F32  # the farthest that any of it moves in this step, if it meets nothing
    awake: bool
    is_circle: bool  # just one circle, about the centre: turning does not move its surface
    supported: bool  # the solver pushed on it, in this step or else in the last
    impact_mode: I8

    external_accel: Vec  # the acceleration from all but contacts and joints
    acceleration: Vec
    angular_velocity: float
    max_extent: float  # how far the core of any shape is from the centre
    delta_angle: F32
    aabb_slack: F32  # how far it may yet move before its proxies need a look
    first_edge: I32
    kind: I8
    in_impact: bool  # part of the impact being resolved
    toi_frozen: bool  # out of impacts for this step, so held still or to a wall
    compound: bool  # it has more than one convex piece

    # On its trajectory it moves at velocity + pseudo_velocity. That is how a body from the solver
    # reaches the solver's end pose while holding the solver's end velocity.
    pseudo_velocity: Vec
    pseudo_angular_velocity: float
    angular_accel: float
    local_time: float  # time since the step began
    angle: float
    inverse_mass: float
    inverse_inertia: float

    last_center: Vec  # before this step
    last_angle: float
    external_angular_accel: float
    gravity_scale: float
    max_speed: float
    first_shape: I32
    last_hit: I32  # 1 + its latest row in this step's hits
    first_joint: I32
    substep_level: I8  # its island takes substeps * 2 ** level sub-steps
    level_votes: I8  # for how many steps that level has been too low, or if negative, too high
    has_force: bool  # it is listed in `bodies_with_forces`
    has_damping: bool

    sleep_center: Vec  # where it has been for `sleep_time`
    sleep_angle: float
    sleep_time: F32
    next_asleep: I32  # a sleeping island is a ring
    sleep_speed: F32  # as it got there
    sleep_steps: I8
    has_target: bool  # it has yet to arrive where move_to sent it
    velocity_from_target: bool  # its velocity comes from move_to
    color_mask: int  # a bit for each colour that its contacts hold
    linear_damping: float
    angular_damping: float

    mass: float
    inertia: float
    force: Vec  # until the present `step` or `advance` returns
    torque: float
    step_torque: float
    step_force: Vec  # for one step

    local_center: Vec
    target: Vec
    target_angle: float
    target_time: float  # the seconds left to get there, or UNTIMED
    disabled_kind: I8  # FREE, or its own kind while it is disabled, and STATIC with no proxies


class ShapeRow(Record, align=16):
    """One convex piece of a user's shape, about its body's centre of mass."""

    convex: Convex
    body: I32
    next: I32  # of the same body
    min_extent: F32
    shape_id: I32  # which of the body's shapes it is a piece of, counted from 1
    category: int
    mask: int
    group: I32
    sensor: bool
    one_way: bool
    is_piece: bool  # one piece of several
    mix_rules: I8  # for friction and for restitution
    one_way_normal: Vec2f
    friction: F32
    restitution: F32
    rolling_resistance: F32
    surface_speed: F32  # positive when it runs from +y towards +x


class Proxy(Record, align=64):
    """A box around a shape, with room to move. It has the shape's row number."""

    low: Vec
    high: Vec
    cell: int
    next_in_bucket: I32
    next_in_level: I32
    previous_in_level: I32
    level: I32
    in_grid: bool


class GridLevel(Record):
    """The proxies that fit cells of one size."""

    cell_size: float
    inverse_cell_size: float  # cells to a unit of length
    max_size: float
    first: I32
    count: I32


class ContactEdge(Record):
    """One side of a contact. An edge key is twice a contact's row, plus one for side b."""

    body: I32
    shape: I32
    next: I32
    previous: I32


class ContactPoint(Record, align=16):
    arm: Vec2f  # from the centre of b
    separation: F32
    force: F32


class Contact(Record, align=16):
    """Two shapes whose proxies overlap. Unless it is a `sensor`, b is dynamic."""

    a: ContactEdge
    b: ContactEdge
    color: I8  # UNSOLVED unless the solver has it
    point_count: I8
    touching: bool
    a_is_fixed: bool  # a is not dynamic
    sensor: bool  # it only reports: a shape is a sensor, it is ignored, or neither body is dynamic
    one_way: bool
    one_way_disabled: bool  # on its way through a one-way shape
    may_have_internal_edge: bool  # one of the shapes may have flush neighbours
    forced_inelastic: bool  # it bounced too often, and stays inelastic until it parts
    in_impact: bool  # part of the impact being resolved
    impacts: I8  # in this step
    rolling: bool
    restitution: F32
    separation_bound: F32  # at most the separation when the step began
    toi_target_depth: F32  # how far the shapes may overlap in this step before it is an impact
    recycle_drift: F32  # how far b has moved on a since they were measured
    hit_speed: F32  # the speed of a hit that the solver is about to absorb

    # What the solver gathers, sixteen bytes at a time. Forces start its next step warm.
    normal: Vec2f
    friction: F32
    surface_speed: F32
    point1: ContactPoint
    point2: ContactPoint
    offset: Vec2f  # from the centre of a to the centre of b
    friction_force: F32
    rolling_torque: F32
    rolling_arm: F32  # rolling resistance times radius
    toi_generation: I32  # of its valid entry in the TOI queue
    allowed_overlap: F32  # what the solver does not see, as the shapes were placed so
    bounces_in_solver: bool  # the solver is to give back its restitution in this step
    has_wall: bool  # one body is fixed, or so much the heavier that it might as well be
    control: I8  # whether the user decides it, and what was decided
    depenetrating: bool  # its `allowed_overlap` is too deep to keep, or has yet to be measured


class HitRow(Record):
    a: I32
    b: I32
    shape_a: I32
    shape_b: I32
    point: Vec
    normal: Vec
    speed: float
    impulse: float


CANCELLED, BEGAN, ENDED = range(3)


class TouchRow(Record):
    a: I32
    b: I32
    shape_a: I32
    shape_b: I32
    change: I32
    point: Vec
    normal: Vec  # zero, unless solid shapes began to touch


class ImpactForce(Record):
    """An impact's impulse on b, spread over its step."""

    shape_a: I32
    shape_b: I32
    force: Vec


class ContactReport(Record):
    """A contact that touches, as seen from a."""

    a: I32
    b: I32
    shape_a: I32
    shape_b: I32
    point: Vec
    normal: Vec
    force: Vec  # on a
    solid: bool
