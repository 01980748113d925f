"""What characters keep between steps, and what they look at within one."""

from carom.engine.geometry.convex import Convex, Vertex
from carom.engine.geometry.depenetration import Depenetration
from carom.engine.state.records import ShapeRow
from carom.native.formula import Vec
from carom.native.record import I8, I32, Record
from carom.native.table import Scratch, Table


class CharacterRow(Record, align=16):
    filter: ShapeRow  # only its filter counts
    body: I32  # NONE for a free row
    ground: I32  # the piece that it stands on, or NONE
    ground_body: I32
    wall: I8  # the sign of x on the side where something stopped it, or 0
    blocked: bool  # by something that it cannot push
    ceiling: bool
    teleported: bool  # it has not moved since the user put it here
    half_size: Vec  # of its size
    max_slope: float
    step_height: float
    speed: float  # of walking
    normal: Vec  # of the ground
    external_velocity: Vec  # its velocity, but for its walking and its skid
    air_time: float
    center: Vec  # what its body was last given: any difference is the user's doing
    velocity: Vec
    skid: float  # what is left of the sideways kicks that it took while it stood
    wanted_speed: float  # sideways, in this step
    climb_velocity: Vec
    climbing: bool


class Obstacle(Record):
    """A piece near a character. Within a step it is taken to move in a straight line."""

    difference: Convex  # with the character's box, when the step begins
    shape: I32
    body: I32
    kind: I8
    one_way: bool
    disabled: bool  # the character passes through it in this step
    one_way_normal: Vec
    displacement: Vec  # in the whole step, of the point that is nearest to the character
    velocity: Vec  # of that point, when the step ends
    rolling_speed: float  # a ball's surface speed from rotation, which is not in those two
    surface_speed: float  # of a conveyor belt
    gap: float  # when the step begins
    normal: Vec


class Characters(Record):
    rows: Table[CharacterRow]
    box: Scratch[Vertex]
    obstacles: Scratch[Obstacle]
    depenetration: Depenetration  # its vertices are those of the obstacles
