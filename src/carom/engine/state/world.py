"""The one record that holds a whole world.

Snapshots and pickles are made from this schema, so a new field cannot be left out of them.
"""

from carom.engine.geometry.convex import Vertex
from carom.engine.state.applied_forces import ForceHistory
from carom.engine.state.characters import Characters
from carom.engine.state.contact_control import ContactControl
from carom.engine.state.emitters import Emitters
from carom.engine.state.fields import Fields
from carom.engine.state.fluids import Fluids
from carom.engine.state.joints import Joints
from carom.engine.state.records import (
    BodyRow,
    Contact,
    ContactReport,
    GridLevel,
    HitRow,
    ImpactForce,
    Proxy,
    ShapeRow,
    TouchRow,
)
from carom.engine.state.soft import SoftBodies
from carom.engine.state.solver import (
    BatchIndices,
    BodyEdit,
    ContactBatch,
    ContactStatus,
    ImpactRow,
    Island,
    SolverBody,
    Substep,
    SubstepLevel,
    ToiEvent,
    TurningBatch,
    Twist,
)
from carom.engine.state.sorted_grid import ProxyMove, SortedGrid
from carom.native.formula import Vec
from carom.native.record import I8, I32, Record
from carom.native.sources import source_digest
from carom.native.table import Scratch, Table


class BroadPhase(Record):
    proxies: Table[Proxy]  # by shape
    buckets: Table[I32]  # of the hash grid
    levels: Table[GridLevel]
    used_levels: Table[I32]
    sorted_grid: SortedGrid
    query_results: Scratch[I32]  # the shapes that `query_aabb` found
    candidates: Scratch[int]  # its work list
    moved_bodies: Scratch[I32]  # those that may have left their fat AABBs, once each
    move_buffer: Scratch[ProxyMove]
    prefetch_queue: Scratch[I32]


class NarrowPhase(Record):
    results: Scratch[ContactStatus]  # for each awake contact
    solver_contacts: Scratch[ContactStatus]
    ccd_contacts: Scratch[I32]  # those left to continuous collision detection
    sensor_contacts: Scratch[I32]
    sort_remap: Scratch[I32]  # by contact: its new row, while contacts are sorted
    sort_offsets: Scratch[I32]  # by body, likewise


class Solver(Record):
    graph_hash: Scratch[int]  # of the constraint graph that the islands and batches were built for
    island_body_count: int  # how many of the awake bodies have an island
    island_parent: Scratch[I32]  # by body: the union-find forest
    island_size: Scratch[I32]  # by root
    islands: Scratch[Island]  # by root
    loaded_degree: Scratch[I32]  # by body: how many of its contacts bear a load
    color_masks: Scratch[int]  # by body, while the contacts that overflowed are coloured
    body_level: Scratch[I8]  # by body: the sub-step level of its island
    index_of_body: Scratch[I32]  # by body: its solver body
    body_of_index: Scratch[I32]
    displaced_levels: int  # a bit for each level that has a `displaced` island
    turning_levels: int  # and for each that has one `on_turning_wall`
    substep: Substep
    levels: Scratch[SubstepLevel]
    bin_counts: Scratch[I32]
    batch_indices: Scratch[BatchIndices]
    contact_batches: Scratch[ContactBatch]
    turning_batches: Scratch[TurningBatch]
    inverse_masses: Scratch[SolverBody]
    velocities: Scratch[Twist]
    # In turn: the external accelerations; what they and the warm start add in half a sub-step;
    # and the velocities before the last kick.
    warm_velocities: Scratch[Twist]
    deltas: Scratch[Twist]  # displacements since the step began


class TimeOfImpact(Record):
    events: Scratch[ToiEvent]
    heap: Scratch[int]  # of the events' keys
    generation: int  # counts the sweeps of this step, to tell stale events from valid ones
    work: Scratch[I32]  # by body: the work that its impacts have cost in this step
    charged: Scratch[I32]  # the bodies for which that is not zero
    held_to: Scratch[I32]  # by body: its wall, if it is `toi_frozen`
    work_left: int  # for the impact being resolved
    bodies: Scratch[I32]  # of the impact being resolved
    rows: Scratch[ImpactRow]


class Arguments(Record):
    """What Python passes to the kernels that edit the world, and gets back, beyond numbers."""

    vectors: Scratch[Vec]  # corners, forces, bounds or particle positions
    body_ids: Scratch[I32]
    body_edits: Scratch[BodyEdit]
    new_shapes: Scratch[I32]


class State(Record):
    gravity: Vec
    units_per_meter: float
    dt: float  # of the present step
    substeps: int
    max_substeps: int  # zero for no limit
    enable_sleep: bool
    time: float
    time_error: float  # what rounding has added to `time`
    steps: int
    seed: int

    bodies: Table[BodyRow]
    shapes: Table[ShapeRow]
    vertices: Table[Vertex]
    contacts: Table[Contact]
    free_bodies: Table[I32]
    free_shapes: Table[I32]
    free_contacts: Table[I32]
    free_vertices: Table[I32]  # the first free run of each power-of-two length
    bodies_with_forces: Table[I32]
    force_history: Table[ForceHistory]  # by body, up to the last that was ever pushed
    awake_set: Table[int]  # a bit for each awake body
    awake_contact_set: Table[int]  # and for each of their contacts
    awake_bodies: Scratch[I32]  # the same two sets as lists, during a step
    awake_contacts: Scratch[I32]
    body_flags: Scratch[I8]  # for each awake body, what `predict_trajectories` found

    hits: Scratch[HitRow]
    touches: Scratch[TouchRow]
    runaways: Scratch[I32]
    profile: Scratch[float]  # when the last step began, and when each of its stages ended

    broad: BroadPhase
    narrow: NarrowPhase
    solver: Solver
    toi: TimeOfImpact
    io: Arguments

    joints: Joints
    fields: Fields
    characters: Characters
    emitters: Emitters
    fluids: Fluids
    soft: SoftBodies

    impact_forces: Table[ImpactForce]  # of the last step
    contact_reports: Scratch[ContactReport]
    control: ContactControl
    untimed: bool  # in a batch, which has no `stats` to read the clock for


LAYOUT = source_digest(__name__)
"""Differs between releases whose tables might differ."""
