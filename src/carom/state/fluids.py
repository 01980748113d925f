"""The tables of all fluids. Only liquids, drops and loads last from step to step."""

from carom.geometry.convex import Convex, Pose
from carom.native.formula import Vec, Vecs
from carom.native.gather import Indices
from carom.native.lanes import Lanes
from carom.native.record import F4, I4, Record, Vec4
from carom.native.table import Scratch, Table


class Liquid(Record):
    """What the particles of one `Fluid` share. A free row has no spacing."""

    spacing: float
    viscosity: float
    category: int
    mask: int
    group: I4


class Drop(Record):
    """One particle, in order of creation."""

    position: Vec
    velocity: Vec
    pull: Vec  # the acceleration from gravity and fields
    mass: float
    radius: float  # half the spacing
    pressure: F4
    fluid: I4  # its row in `liquids`


class Load(Record):
    """What fluid did to a body in the last step, and so is expected to do in this one."""

    body: I4
    pull: Vec
    spin_pull: float


class Bead(Record, align=64):
    """A particle during a step. Beads are sorted by place, as are the rows that lanes gather."""

    position: Vec
    start: Vec  # where it was when its solids were listed
    leeway: F4  # how far from there that list holds
    drop: I4
    near_start: I4
    near_stop: I4
    patch: I4
    fluid: I4
    within: Vec4  # its place in the patch, from 0 to 1


class Place(Record, align=16):
    """A position as the sum of two float32 vectors, so that offsets are exact far from 0."""

    rough: Vec4
    rest: Vec4


class Trait(Record, align=16):
    spacing: F4
    volume: F4
    inverse_mass: F4
    viscosity: F4


class Motion(Record, align=16):
    velocity: Vec4
    push: F4  # a change of pressure that has yet to act
    pressure: F4


class Need(Record, align=16):
    """What a particle asks of a sub-step, besides its velocity."""

    shift: Vec4  # out of a crowd. Before that, it takes the drop's pull into the lanes
    squeeze: F4  # the rate at which it is losing volume that it should keep
    leak: F4  # how freely it gives way to pressure; zero inside the fluid


class Rim(Record, align=16):
    """The sum of what solids do to one particle."""

    gradient: Vec4
    fullness: F4
    flux: F4  # the rate at which their motion makes room
    wind: Vec4  # their velocities, weighted by grip
    grip: F4
    mobility: F4  # how far they give way


class Link(Record):
    """One neighbour for each lane of a bundle."""

    others: Indices
    gradient: Vecs  # of the shared volume, as the lane's own particle moves


class Bundle(Record):
    """As many particles as there are lanes."""

    own: Indices
    pull: Vecs
    inverse_mass: Lanes
    compliance: Lanes  # the rate of expansion that a unit impulse of its own pressure gives
    bias: Lanes  # the rate of expansion that it should have
    surface: Lanes  # positive if it has room to spare
    leak: Lanes  # how far it gives way to an even pressure
    ceiling: Lanes  # on its pressure
    gain: Vecs  # the velocity that forces have added in this sub-step
    change: Vecs
    earlier: Vecs
    start: I4  # its links
    stop: I4


class Solid(Record):
    """A body as the fluid sees it: on its path through the step, and pushed off it."""

    pose: Pose
    next_pose: Pose
    last_pose: Pose  # these three only for an edge of a soft body
    edge: Convex
    edge_mass: float
    velocity: Vec
    spin: float
    kick: Vec  # the part of `velocity` that is the fluid's doing, beyond the expected load
    spin_kick: float
    borne: Vec  # the part of `kick` that is from its props
    spin_borne: float
    load: Vec
    spin_load: float
    inverse_mass: float
    inverse_inertia: float
    wetted: float  # the mass of the particles that touch it
    head: float  # the pressure that the fluid around it would have at its centre
    slope: Vec  # the gradient of that pressure
    soundings: I4  # how many particles gave those
    fluid: I4  # that of one of them
    lift: Vec  # the force of fluid in cracks
    twist: float
    footing: Vec  # the normal of a prop that bears it, or zero
    feet: I4  # how many do
    touches: I4
    body: I4
    kind: I4


class Near(Record):
    """A particle and a shape that it may reach."""

    normal: Vec
    distance: float
    arm: Vec  # from the body's centre
    gradient: Vec
    grip: float
    bead: I4
    shape: I4
    solid: I4


class Prop(Record):
    """A point where a wet body rests on one that nothing can move."""

    arm: Vec
    normal: Vec
    force: float
    spare: float  # the impulse that it has given so far, and so could take back
    friction: float
    rubbed: float  # the impulse of friction so far
    solid: I4


class Patch(Record):
    """A square of the coarse grid. Its corners are at low x and y, high x, high y, and both."""

    a: I4
    b: I4
    c: I4
    d: I4


class Node(Record):
    """A corner of the coarse grid, with its edges towards +x and +y."""

    x: int
    y: int
    east: I4
    north: I4
    patch: I4  # the one whose lowest corner it is
    east_weight: float
    north_weight: float
    weight: float  # of all four edges
    diagonal: float
    residual: float
    direction: float
    response: float
    push: float


class Fluids(Record):
    liquids: Table[Liquid]
    drops: Table[Drop]
    loads: Table[Load]
    stress: float  # recent pressure, as the square of the rate at which it shakes particles

    deepest: float  # the most stress that depth could explain
    widest: float  # the largest spacing
    mixed: bool  # there is more than one liquid
    stride: int  # buckets from one row of cells to the next

    keys: Scratch[I4]
    starts: Scratch[I4]  # the first bead of each bucket
    picks: Scratch[I4]
    guesses: Scratch[Vec]  # where each bead is expected to be
    beads: Scratch[Bead]
    places: Scratch[Place]
    traits: Scratch[Trait]
    motions: Scratch[Motion]
    needs: Scratch[Need]
    rims: Scratch[Rim]
    bundles: Scratch[Bundle]
    links: Scratch[Link]
    weights: Scratch[Lanes]  # by link: gradient over offset. Apart, as most passes do without it

    seats: Scratch[I4]  # by body: its row in `solids`, if that row names it
    solids: Scratch[Solid]
    nears: Scratch[Near]
    shore: Scratch[I4]  # the beads that have nears
    grounded: Scratch[I4]  # the nears that can come no closer
    props: Scratch[Prop]
    movers: Scratch[I4]  # the nears that press on dynamic bodies

    directory: Scratch[I4]  # a hash table of nodes
    nodes: Scratch[Node]
    patches: Scratch[Patch]
