"""The rows that a step builds for itself and then forgets."""

from carom.native.formula import Vec, VecW
from carom.native.gather import Indices
from carom.native.lanes import Lanes
from carom.native.record import F32, I8, I32, Record, Vec2f

LEVELS = 5
"""Sub-step levels: an island takes 1, 2, 4, 8 or 16 times the world's sub-steps."""


class ContactStatus(Record):
    """The narrow phase's result for a contact: all that islands and batches need to know."""

    contact: I32
    a: I32
    b: I32
    overlap: F32
    batch_key: I32  # twice its colour, plus one if it has two points
    status: I8
    a_is_fixed: bool
    rolling: bool
    loaded: bool
    moving: bool  # one of its bodies moves visibly
    swept: bool  # it is to be swept, whether or not the solver has it
    depenetrating: bool
    turning: bool  # it is with a wall that turns
    unchanged: bool  # nothing has changed but its manifold


class Island(Record, align=16):
    """Bodies that the solver ties together. It has the row number of one of them."""

    size: I32
    constraints: I32  # the contacts and joints between two of its bodies
    joint_count: I32
    cost: I32  # its `mechanism_cost`
    loaded_contacts: I32  # those of the contacts that bear a load
    level: I32  # while its bodies are counted, the sum of their levels
    level_votes: I32  # likewise
    overlap: F32  # the deepest
    mass: float
    lightest: float
    jointed_mass: float  # the same two, of its bodies that have joints
    lightest_jointed: float
    strict_demand: float  # of its joints; see solver/refinement.py
    tolerant_demand: float
    foreseen_demand: float
    column_contacts: I32  # those between bodies that are stacked one on one
    column_blocks: F32  # the most blocks' weight that one of them bears
    column_slenderness: F32  # the greatest weight per mass over width
    sleep_list: I32
    jointed_to_fixed: bool  # on a joint to something immovable
    busy: bool  # some of it moves visibly
    displaced: bool  # it has an overlap or a joint gap that an edit made
    on_turning_wall: bool
    blown_up: bool  # the solver has made a runaway of one of its bodies
    grounded: bool
    cannot_sleep: bool
    has_motion: bool


class Twist(Record, align=16):
    """A velocity or a displacement in the solver."""

    linear: Vec2f
    angular: F32


class SolverBody(Record, align=16):
    inverse_mass: F32
    inverse_inertia: F32
    body: I32
    has_impulse: bool
    was_in_pile: bool  # as the narrow phase saw it, which then listed its walls to be swept
    flags: I8  # what its new trajectory calls for


class SubstepLevel(Record):
    """The solver bodies and batches of one sub-step level."""

    body_start: int
    body_stop: int
    batch_start: int
    batch_stop: int
    joint_start: int
    joint_stop: int


class BodyPairW(Record):
    """The velocities or displacements of a batch's two bodies."""

    linear_a: VecW
    angular_a: Lanes
    linear_b: VecW
    angular_b: Lanes


class Substep(Record):
    """What a pass over the batches needs to know."""

    h: float
    impulse_duration: float  # the time that the impulses stand for
    frequency: float
    impulse_scale: float  # unless zero, the next pass first scales the impulses by this
    warm_start_scale: float  # and adds this much of those that the step began with


class ContactPointW(Record):
    angular_a: Lanes  # the torque of a unit impulse
    angular_b: Lanes
    inverse_mass: Lanes  # the speed that a unit impulse gives
    base_separation: Lanes  # the separation when the step began
    separation: Lanes
    impulse: Lanes
    warm_impulse: Lanes  # the impulse that the step began with


class BatchIndices(Record):
    """One contact in each lane. No two share a body, so they are solved at once."""

    a: Indices
    b: Indices
    contacts: Indices
    count: I32  # of lanes in use
    color_stop: I32  # the first batch that may share a body with it
    event_mask: I32  # a bit for each lane whose contact has an event to report
    two_points: bool  # two points each
    a_is_fixed: bool
    rolling: bool
    turning: bool  # it has a `TurningBatch`


class ContactBatch(Record):
    """A batch's indices, and the numbers that the solver works on."""

    indices: BatchIndices
    normal: VecW
    inverse_mass_a: Lanes
    inverse_mass_b: Lanes
    inverse_inertia_a: Lanes
    inverse_inertia_b: Lanes
    point1: ContactPointW
    tangent_angular_a: Lanes
    tangent_angular_b: Lanes
    tangent_mass: Lanes
    tangent_impulse: Lanes
    friction: Lanes
    surface_speed: Lanes
    any_impulse: Lanes  # positive if it has pushed at all
    total_impulse: Lanes
    point2: ContactPointW
    coupling: Lanes  # the speed at one point from a unit impulse at the other
    warm_tangent_impulse: Lanes
    rolling_arm: Lanes
    rolling_impulse: Lanes
    warm_rolling_impulse: Lanes
    normal_speed: Lanes  # at which a wall's turning opens it, beyond what the Jacobian says


class TurningBatch(Record):
    """What a batch needs besides, if some of its contacts are with walls that turn."""

    side: Lanes  # see `turning_side`
    offset: VecW  # from the centre of a to the centre of b, as the step began
    surface_speed: Lanes
    batch: I32


class ToiEvent(Record):
    """A predicted impact."""

    time: float
    contact: I32
    generation: I32
    prefetched: bool


class ImpactRow(Record):
    """One direction in which an impact may push."""

    a: I32
    b: I32
    contact: I32
    joint: I32
    normal_row: I32  # for friction, the row whose impulse bounds it; otherwise -1
    linear_a: Vec  # a unit impulse gives -linear_a to a and linear_b to b
    linear_b: Vec
    angular_a: float
    angular_b: float
    mass: float
    inverse_mass: float
    bias: float
    min_impulse: float  # 0 if it can only push, -inf if it can pull too
    friction: float
    restitution: float
    restitution_threshold: float
    phase_speed: float  # the speed along it, before this phase and before the impact
    initial_speed: float
    impulse: float  # in this phase
    total_impulse: float
    point: Vec


class BodyEdit(Record):
    """One body's share of a bulk edit."""

    position: Vec
    velocity: Vec
    angle: float
    angular_velocity: float
    scale: float
    mass: float
    inertia: float
