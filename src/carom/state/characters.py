"""What characters keep between steps, and what they look at within one."""

from carom.geometry.convex import Convex, Vertex
from carom.geometry.escape import Thicket
from carom.native.formula import Vec
from carom.native.record import I1, I4, Record
from carom.native.table import Scratch, Table
from carom.state.records import Shape


class Walker(Record, align=16):
    sieve: Shape  # only its filter counts
    body: I4  # NONE for a free row
    ground: I4  # the piece that it stands on, or NONE
    ground_body: I4
    wall: I1  # the sign of x on the side where something stopped it, or 0
    balked: bool  # by something that it cannot push
    ceiling: bool
    placed: bool  # it has not moved since the user put it here
    half: Vec  # of its size
    max_slope: float
    step_height: float
    speed: float
    normal: Vec  # of the ground
    flight: Vec  # its velocity, but for its own walking
    air_time: float
    center: Vec  # what its body was last given: any difference is the user's doing
    velocity: Vec


class Obstacle(Record):
    """A piece near a walker. Within a step it is taken to move in a straight line."""

    moves: Convex  # those of the walker that would overlap it, when the step begins
    shape: I4
    body: I4
    kind: I1
    one_way: bool
    open: bool  # the walker passes through it in this step
    facing: Vec
    shift: Vec  # in the whole step, of the point that is nearest to the walker
    velocity: Vec  # of that point, when the step ends
    roll: float  # the speed at which a ball's spin moves its surface, which is not in those two
    gap: float  # when the step begins
    normal: Vec


class Characters(Record):
    walkers: Table[Walker]
    box: Scratch[Vertex]
    obstacles: Scratch[Obstacle]
    thicket: Thicket  # its vertices are those of the obstacles
