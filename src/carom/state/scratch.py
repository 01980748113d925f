"""The rows that a step builds for itself and then forgets."""

from carom.native.formula import Vec, Vecs
from carom.native.gather import Indices
from carom.native.lanes import Lanes
from carom.native.record import F4, I1, I4, Record, Vec4

LEVELS = 5
"""Sub-step classes: an island takes 1, 2, 4, 8 or 16 times the world's sub-steps."""


class Verdict(Record):
    """What the narrow phase made of a contact, and all that planning needs to know of it."""

    contact: I4
    a: I4
    b: I4
    group: I1  # twice its colour, plus one if it has two points
    fate: I1
    anchored: bool
    rolling: bool
    routine: bool  # nothing has changed but its manifold


class Island(Record, align=16):
    """Bodies that the solver ties together. It has the row number of one of them."""

    size: I4
    level: I4
    lightest: F4
    heaviest: F4
    demand: F4  # the squared contact frequency that its loads call for
    low: Vec4  # its extent across and along gravity
    high: Vec4
    patience: I4
    ring: I4
    mass: F4
    jointed: bool
    hung: bool  # on a joint to something immovable
    grounded: bool
    restless: bool
    drifting: bool


class Twist(Record, align=16):
    """A velocity or a displacement in the solver."""

    linear: Vec4
    angular: F4


class Weight(Record, align=16):
    inverse_mass: F4
    inverse_inertia: F4
    body: I4
    pushed: bool
    fate: I1  # what its new path calls for


class Level(Record):
    """The seats and batches of one sub-step class."""

    seat_start: int
    seat_stop: int
    batch_start: int
    batch_stop: int
    joint_start: int
    joint_stop: int


class Pair(Record):
    """The velocities or displacements of a batch's two bodies."""

    linear_a: Vecs
    angular_a: Lanes
    linear_b: Vecs
    angular_b: Lanes


class Substep(Record):
    """What a pass over the batches needs to know."""

    h: float
    window: float  # the time that the impulses stand for
    frequency: float
    factor: float  # unless zero, the next pass first scales the impulses by this
    carried: float  # and adds this much of those that the step began with


class BatchPoint(Record):
    lever_a: Lanes  # the torque of a unit impulse
    lever_b: Lanes
    mobility: Lanes  # the speed that a unit impulse gives
    base: Lanes  # the separation when the step began
    separation: Lanes
    impulse: Lanes
    carried: Lanes  # the impulse that the step began with


class Lineup(Record):
    """One contact in each lane. No two share a seat, so they are solved at once."""

    a: Indices
    b: Indices
    contacts: Indices
    count: I4  # of lanes in use
    color_stop: I4  # the first lineup that may share a seat with it
    noted: I4  # a bit for each lane whose contact has news
    double: bool  # two points each
    anchored: bool
    rolling: bool


class Batch(Record):
    """A lineup, and the numbers that the solver works on."""

    lineup: Lineup
    normal: Vecs
    inverse_mass_a: Lanes
    inverse_mass_b: Lanes
    inverse_inertia_a: Lanes
    inverse_inertia_b: Lanes
    first: BatchPoint
    slip_lever_a: Lanes
    slip_lever_b: Lanes
    slip_mass: Lanes
    slip_impulse: Lanes
    friction: Lanes
    surface_speed: Lanes
    effort: Lanes  # positive if it has pushed at all
    total: Lanes
    second: BatchPoint
    coupling: Lanes  # the speed at one point from a unit impulse at the other
    slip_carried: Lanes
    rolling_arm: Lanes
    rolling_impulse: Lanes
    rolling_carried: Lanes


class Appointment(Record):
    """A foreseen impact."""

    time: float
    contact: I4
    stamp: I4
    preloaded: bool


class Row(Record):
    """One direction in which an impact may push."""

    a: I4
    b: I4
    contact: I4
    joint: I4
    support: I4  # for friction, the row whose impulse bounds it; otherwise -1
    along_a: Vec  # a unit impulse gives -along_a to a and along_b to b
    along_b: Vec
    lever_a: float
    lever_b: float
    mass: float
    bias: float
    least: float  # 0 if it can only push, -inf if it can pull too
    friction: float
    restitution: float
    resting_speed: float
    before: float  # the speed along it, before this phase and before the impact
    initial: float
    impulse: float  # in this phase
    total: float
    point: Vec


class Placement(Record):
    """One body's share of a bulk edit."""

    position: Vec
    velocity: Vec
    angle: float
    spin: float
    scale: float
    mass: float
    inertia: float
