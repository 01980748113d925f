"""The rows of joints.

Every joint is up to three coordinates of two bodies. The first two may be held at zero. The third
may have limits, a motor and a spring. As in a contact, a positive impulse pushes b forwards, so
b here is the user's `a`.
"""

from carom.native.formula import Vec, Vecs
from carom.native.gather import Indices
from carom.native.lanes import Lanes
from carom.native.record import F4, I1, I4, Record, Vec4
from carom.native.table import Scratch, Table
from carom.state.scratch import Pair

PIN, GRAB, SLIDER, WHEEL, DISTANCE, GEAR, PULLEY = range(7)
KINDS = 7
NO_LIMIT = 1e20


class Settings(Record):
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
    target: float  # of a servo or a spring
    stiffness: float
    damping: float
    break_force: float


class Joint(Record, align=64):
    """The solver gathers it sixteen bytes at a time. A free hinge needs only the first 104."""

    arm_a: Vec4
    arm_b: Vec4
    gap: Vec4  # from anchor a to anchor b
    first_force: F4
    second_force: F4
    a: I4
    b: I4
    next_a: I4  # in the lists of the two bodies
    next_b: I4
    place: I4  # its batch times the lane width, plus its lane
    kind: I1
    linked: bool  # neither free nor broken
    collide: bool
    limited: bool
    servo: bool
    per_mass: bool  # its stiffness, damping and motor force are to be multiplied by the mass
    plain: bool  # it only holds two coordinates
    joined: bool  # part of the impact or the equations being solved
    torque: F4
    offset_a: Vec  # the anchors, from the centres of mass, in the bodies' frames
    offset_b: Vec
    force: Vec4  # on b, over the last step

    spring_force: F4
    limit_force: F4
    motor_force: F4
    is_servo: F4
    twist: F4  # a slider's error in angle
    line_a: Vec4
    line_b: Vec4
    lower: F4  # an angle's limits and target count from where it is as the step begins
    upper: F4
    target: F4
    ratio: F4
    motor_speed: F4
    motor_limit: F4
    stiffness: F4
    damping: F4

    settings: Settings


class Entry(Record):
    """A joint of an awake body, in few bytes, for the stages that pass over them all."""

    joint: I4
    a: I4
    b: I4
    mover: I4  # the dynamic body that stands for it in its island
    group: I4  # joints of one group may share a batch
    place: I4
    level: I1
    anchored: bool  # one of its bodies is not dynamic
    plain: bool
    fragile: bool


class Partners(Record):
    """The bodies that a dynamic body is joined to and does not collide with, or the last four.

    In a net they come near each other all the time, and this saves a walk through its joints.
    """

    count: I4
    first: I4
    second: I4
    third: I4
    fourth: I4


class Axis(Record):
    """A coordinate, and how it changes: a unit impulse gives -along_a to a and along_b to b."""

    lever_a: Lanes
    lever_b: Lanes
    value: Lanes
    curve: Lanes  # its second derivative, if no force acted
    along_a: Vecs
    along_b: Vecs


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
    count: I4
    kind: I4
    held: I4  # how many coordinates are held at zero
    plain: bool
    inverse_mass_a: Lanes
    inverse_mass_b: Lanes
    inverse_inertia_a: Lanes
    inverse_inertia_b: Lanes
    arm_a: Vecs
    arm_b: Vecs
    gap: Vecs
    first: Axis
    second: Axis
    first_mass: Lanes  # the held coordinates' 2 x 2 mass, factored as L D Lᵀ
    second_mass: Lanes
    coupling: Lanes
    total_torque: Lanes
    pending: Pair  # what the next kick lacks because the axes have turned
    total_force: Vecs
    impulse: Impulses
    carried: Impulses
    third: Axis
    twist: Lanes
    line_a: Vecs
    line_b: Vecs
    lower: Lanes
    upper: Lanes
    target: Lanes
    ratio: Lanes
    motor_speed: Lanes
    motor_limit: Lanes
    stiffness: Lanes
    damping: Lanes
    is_servo: Lanes


class Equation(Record):
    """One held, stopped or driven coordinate, in the exact solver."""

    a: I4  # seats
    b: I4
    place: I4
    role: I1  # which of the joint's impulses it is
    released: bool  # it has reached a bound, and is no longer solved for
    redundant: bool
    start: I4  # the first equation that shares a body with it
    offset: I4  # of its row in the band
    along_a: Vec
    along_b: Vec
    lever_a: float
    lever_b: float
    speed: float  # that it should have
    slowing: float  # the gain in speed that makes up for its curvature
    least: float  # the bounds of `force`
    most: float
    mass: float
    force: float
    impulse: float


class Joints(Record):
    count: int  # of those that are linked
    draft: Settings  # input to set_joint
    rows: Table[Joint]
    free: Table[I4]
    listed: bool  # whether `active` is up to date
    active: Table[Entry]
    broken: Scratch[I4]  # in this step
    colors: Scratch[int]  # by body
    partners: Scratch[Partners]  # by body, while `listed`
    starts: Scratch[I4]  # by body: its first equation
    tallies: Scratch[I4]
    batches: Scratch[JointBatch]
    queue: Scratch[I4]
    equations: Scratch[Equation]
    band: Scratch[float]
