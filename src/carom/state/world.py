"""The one record that holds a whole world.

Snapshots and pickles are made from this schema, so a new field cannot be left out of them.
"""

from carom.geometry.convex import Vertex
from carom.native.cache import source_digest
from carom.native.formula import Vec
from carom.native.record import I1, I4, Record
from carom.native.table import Scratch, Table
from carom.state.characters import Characters
from carom.state.fields import Fields
from carom.state.fluids import Fluids
from carom.state.joints import Joints
from carom.state.records import Body, Contact, Hit, Proxy, Shape, Tier, Touch
from carom.state.scratch import (
    Appointment,
    Batch,
    Island,
    Level,
    Lineup,
    Placement,
    Row,
    Substep,
    Twist,
    Verdict,
    Weight,
)
from carom.state.sheet import Move, Sheet
from carom.state.soft import Softs
from carom.state.sparks import Sparks


class State(Record):
    gravity: Vec
    unit: float  # world units in a metre
    dt: float  # of the present step
    substeps: int
    may_sleep: bool
    time: float
    time_error: float  # what rounding has added to `time`
    steps: int
    seed: int

    bodies: Table[Body]
    shapes: Table[Shape]
    vertices: Table[Vertex]
    contacts: Table[Contact]
    free_bodies: Table[I4]
    free_shapes: Table[I4]
    free_contacts: Table[I4]
    free_vertices: Table[I4]  # the first free run of each power-of-two length
    awake_set: Table[int]
    live_set: Table[int]  # the contacts of awake bodies
    forced: Table[I4]
    joints: Joints

    proxies: Table[Proxy]
    buckets: Table[I4]
    tiers: Table[Tier]
    used_tiers: Table[I4]
    sheet: Sheet

    characters: Characters
    fluids: Fluids

    hits: Scratch[Hit]
    touches: Scratch[Touch]
    runaways: Scratch[I4]
    times: Scratch[float]  # when the last step began, and when each of its stages ended

    awake: Scratch[I4]
    live: Scratch[I4]
    found: Scratch[I4]  # shapes, from a search of the grid
    suspects: Scratch[int]
    movers: Scratch[I4]  # bodies that may have outgrown their proxies, once each
    moves: Scratch[Move]
    errands: Scratch[I1]  # for each awake body, what its launch left to do
    cursors: Scratch[I4]  # for `preload`
    new_rows: Scratch[I4]  # by contact, while they are sorted
    first_rows: Scratch[I4]  # by body, likewise
    verdicts: Scratch[Verdict]
    solved: Scratch[Verdict]
    loose: Scratch[I4]  # contacts to be swept
    sensing: Scratch[I4]

    planned: int  # how many of the awake bodies have an island
    plan: Scratch[int]  # the mark of the islands and seating, while they hold
    roots: Scratch[I4]  # by body
    sizes: Scratch[I4]  # by root
    seats: Scratch[I4]  # by body: its row in the solver
    ranks: Scratch[I1]  # by body: the level of its island
    sitters: Scratch[I4]  # by seat
    islands: Scratch[Island]
    substep: Substep
    levels: Scratch[Level]
    tallies: Scratch[I4]
    lineups: Scratch[Lineup]
    batches: Scratch[Batch]
    weights: Scratch[Weight]
    speeds: Scratch[Twist]
    earlier_speeds: Scratch[Twist]
    shifts: Scratch[Twist]

    appointments: Scratch[Appointment]
    agenda: Scratch[int]  # a heap of their keys
    stamps: int
    budget: int  # row updates left for this step's impacts
    struck: Scratch[I4]
    rows: Scratch[Row]

    outline: Scratch[Vec]  # input to the kernels that edit the world
    placements: Scratch[Placement]
    chosen: Scratch[I4]
    made: Scratch[I4]

    fields: Fields
    sparks: Sparks
    softs: Softs


LAYOUT = source_digest(__name__)
"""Differs between releases whose tables might differ."""
