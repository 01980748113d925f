"""The rows of joints.

Every joint is up to three coordinates of two bodies. The first two may be held at zero. The third
may have limits, a motor and a spring. As in a contact, a positive impulse pushes b forwards, so
b here is the user's `a`.
"""

from carom.engine.geometry.convex import Pose
from carom.engine.state.solver import BodyPairW
from carom.native.formula import Vec, VecW
from carom.native.gather import Indices
from carom.native.lanes import Lanes
from carom.native.record import F32, I8, I32, Record, Vec2f
from carom.native.table import Scratch, Table

NO_LIMIT = 1e20


class JointSettings(Record):
    """What the user asked for."""

    local_a: Vec  # the anchors, each in its body's frame
    local_b: Vec
    line_a: Vec  # a slider's axis in a's frame, or where a pulley's rope runs over for a
    line_b: Vec
    reference: float  # the angle that counts as zero
    ratio: float
    lower: float
    upper: float
    motor_speed: float  # for a servo, the top speed
    motor_force: float  # zero turns it off
    target: float  # of a servo, or the rest length of a spring
    stiffness: float
    damping: float
    break_force: float
    break_torque: float
    first: I32  # the joints of a coupling
    second: I32


class JointRow(Record, align=64):
    """The solver gathers it sixteen bytes at a time. A free hinge needs only the first 104."""

    arm_a: Vec2f
    arm_b: Vec2f
    gap: Vec2f  # from anchor a to anchor b
    first_force: F32
    second_force: F32
    a: I32
    b: I32
    next_a: I32  # in the lists of the two bodies
    next_b: I32
    batch_slot: I32  # its batch times the lane width, plus its lane
    kind: I8
    active: bool  # neither free nor broken
    collide: bool
    limited: bool
    servo: bool
    per_mass: bool  # its stiffness, damping and motor force are to be multiplied by the mass
    no_third_axis: bool  # it only holds two coordinates
    visited: bool  # part of the impact or the equations being solved
    torque: F32
    offset_a: Vec  # the anchors, from the centres of mass, in the bodies' frames
    offset_b: Vec
    force: Vec2f  # on b, over the last step

    spring_force: F32
    limit_force: F32
    motor_force: F32
    is_servo: F32
    angle_error: F32  # its angle, which for a slider is an error
    line_a: Vec2f
    line_b: Vec2f
    lower: F32  # an angle's limits and target count from where it is as the step begins
    upper: F32
    target: F32
    ratio: F32
    motor_speed: F32
    motor_limit: F32
    stiffness: F32
    damping: F32

    torn: bool  # a teleport has opened it, and it has not yet closed
    settings: JointSettings


class Teleport(Record):
    """Where a jointed body was before an edit moved it."""

    pose: Pose
    angle: float
    body: I32


class ActiveJoint(Record):
    """A joint of an awake body, in few bytes, for the stages that pass over them all."""

    joint: I32
    a: I32
    b: I32
    island_body: I32  # the dynamic body that stands for it in its island
    batch_key: I32  # joints of one key may share a batch
    batch_slot: I32
    level: I8
    has_fixed_body: bool  # one of its bodies is not dynamic
    no_third_axis: bool
    breakable: bool


class NoCollideCache(Record):
    """The bodies that a dynamic body is joined to and does not collide with, or the last four.

    In a net they come near each other all the time, and this saves a walk through its joints.
    """

    count: I32
    first: I32
    second: I32
    third: I32
    fourth: I32


class JacobianRow(Record):
    """A coordinate, and how it changes: a unit impulse gives -linear_a to a and linear_b to b."""

    angular_a: Lanes
    angular_b: Lanes
    value: Lanes
    curvature: Lanes  # its second derivative, if no force acted
    linear_a: VecW
    linear_b: VecW


class ReducedRow(Record):
    """A row, and the equality impulses that keep the joint whole under a unit one along it."""

    first: Lanes
    second: Lanes
    inverse_mass: Lanes
    mass: Lanes


class Impulses(Record):
    first: Lanes
    second: Lanes
    limit: Lanes
    motor: Lanes
    spring: Lanes


class JointBatch(Record, align=64):
    """One joint in each lane, all of one kind."""

    a: Indices
    b: Indices
    joints: Indices
    count: I32
    kind: I32
    equality_count: I32  # how many coordinates are held at zero
    no_third_axis: bool
    has_spring: bool
    corrected: I32  # a bit for each lane whose joint position correction is closing
    inverse_mass_a: Lanes
    inverse_mass_b: Lanes
    inverse_inertia_a: Lanes
    inverse_inertia_b: Lanes
    arm_a: VecW
    arm_b: VecW
    gap: VecW
    first: JacobianRow
    second: JacobianRow
    first_mass: Lanes  # the equality rows' 2 x 2 mass, factored as L D Lᵀ
    second_mass: Lanes
    coupling: Lanes
    total_torque: Lanes
    pending: BodyPairW  # what the next kick lacks because the axes have turned
    total_force: VecW
    impulse: Impulses
    warm_impulse: Impulses
    third: JacobianRow
    reduced: ReducedRow  # of the third
    angle_error: Lanes
    line_a: VecW
    line_b: VecW
    lower: Lanes
    upper: Lanes
    target: Lanes
    ratio: Lanes
    motor_speed: Lanes
    motor_limit: Lanes
    stiffness: Lanes
    damping: Lanes
    is_servo: Lanes
    elapsed: float  # since the step began, for couplings


class Equation(Record):
    """One held, stopped or driven coordinate, in the direct solver."""

    a: I32  # solver bodies
    b: I32
    batch_slot: I32
    role: I8  # which of the joint's impulses it is
    at_bound: bool  # it has reached a bound, and is no longer solved for
    redundant: bool
    start: I32  # the first equation that shares a body with it
    offset: I32  # of its row in the band
    linear_a: Vec
    linear_b: Vec
    angular_a: float
    angular_b: float
    speed: float  # that it should have
    curvature_bias: float  # the gain in speed that makes up for its curvature
    min_impulse: float  # the bounds of `force`
    max_impulse: float
    mass: float
    force: float
    impulse: float


class Joints(Record):
    count: int  # of those that are active
    pending_settings: JointSettings  # input to set_joint
    rows: Table[JointRow]
    free: Table[I32]
    active_is_valid: bool  # whether `active` is up to date
    active: Table[ActiveJoint]
    teleports: Table[Teleport]  # since the last step
    broken: Scratch[I32]  # in this step
    color_masks: Scratch[int]  # by body
    no_collide_cache: Scratch[NoCollideCache]  # by body, while `active_is_valid`
    starts: Scratch[I32]  # by body: its first equation
    bin_counts: Scratch[I32]
    batches: Scratch[JointBatch]
    queue: Scratch[I32]
    equations: Scratch[Equation]
    band: Scratch[float]
