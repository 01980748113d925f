"""The tables of all fluids. Only liquids, drops and loads last from step to step."""

from carom.engine.geometry.convex import Convex, Pose
from carom.native.formula import Vec, VecW
from carom.native.gather import Indices
from carom.native.lanes import Lanes
from carom.native.record import F32, I32, Record, Vec2f
from carom.native.table import Scratch, Table


class FluidMaterial(Record):
    """What the particles of one `Fluid` share. A free row has no spacing."""

    spacing: float
    viscosity: float
    category: int
    mask: int
    group: I32


class FluidParticle(Record):
    """One particle, in order of creation."""

    position: Vec
    velocity: Vec
    external_accel: Vec  # the acceleration from gravity and fields
    mass: float
    radius: float  # half the spacing
    pressure: F32
    fluid: I32  # its row in `liquids`


class FluidLoad(Record):
    """What fluid did to a body in the last step, and so is expected to do in this one."""

    body: I32
    accel: Vec
    angular_accel: float


class SortedParticle(Record, align=64):
    """A particle during a step. Beads are sorted by place, as are the rows that lanes gather."""

    position: Vec
    start: Vec  # where it was when its solids were listed
    skin: F32  # how far from there that list holds
    particle: I32
    contact_start: I32
    contact_stop: I32
    coarse_cell: I32
    fluid: I32
    within: Vec2f  # its place in the patch, from 0 to 1


class SplitPosition(Record, align=16):
    """A position as the sum of two float32 vectors, so that offsets are exact far from 0."""

    rough: Vec2f
    rest: Vec2f


class ParticleConstants(Record, align=16):
    spacing: F32
    volume: F32
    inverse_mass: F32
    viscosity: F32


class ParticleVelocity(Record, align=16):
    velocity: Vec2f
    push: F32  # a change of pressure that has yet to act
    pressure: F32


class SourceTerm(Record, align=16):
    """What a particle asks of a sub-step, besides its velocity."""

    shift: Vec2f  # out of a crowd. Before that, it takes the drop's pull into the lanes
    compression_rate: F32  # the rate at which it is losing volume that it should keep
    surface_compliance: F32  # how freely it gives way to pressure; zero inside the fluid


class BoundarySum(Record, align=16):
    """The sum of what solids do to one particle."""

    gradient: Vec2f
    density: F32
    flux: F32  # the rate at which their motion makes room
    boundary_velocity: Vec2f  # their velocities, weighted by grip
    drag_weight: F32
    inverse_mass: F32  # how far they give way


class NeighborW(Record):
    """One neighbour for each lane of a bundle."""

    others: Indices
    gradient: VecW  # of the shared volume, as the lane's own particle moves


class ParticleBatch(Record):
    """As many particles as there are lanes."""

    own: Indices
    external_accel: VecW
    inverse_mass: Lanes
    compliance: Lanes  # the rate of expansion that a unit impulse of its own pressure gives
    bias: Lanes  # the rate of expansion that it should have
    surface: Lanes  # positive if it has room to spare
    surface_compliance: Lanes  # how far it gives way to an even pressure
    ceiling: Lanes  # on its pressure
    delta_velocity: VecW  # the velocity that forces have added in this sub-step
    change: VecW
    earlier: VecW
    start: I32  # its links
    stop: I32


class FluidProxy(Record):
    """A body as the fluid sees it: on its path through the step, and pushed off it."""

    pose: Pose
    next_pose: Pose
    last_pose: Pose  # these three only for an edge of a soft body
    edge: Convex
    edge_mass: float
    velocity: Vec
    angular_velocity: float
    delta_velocity: (
        Vec  # the part of `velocity` that is the fluid's doing, beyond the expected load
    )
    delta_angular_velocity: float
    support_delta: Vec  # the part of `kick` that is from its props
    support_angular_delta: float
    load: Vec
    angular_load: float
    inverse_mass: float
    inverse_inertia: float
    touching_mass: float  # the mass of the particles that touch it
    ambient_pressure: float  # the pressure that the fluid around it would have at its centre
    slope: Vec  # the gradient of that pressure
    sample_count: I32  # how many particles gave those
    fluid: I32  # that of one of them
    gap_force: Vec  # the force of fluid in cracks
    gap_torque: float
    support_normal: Vec  # the normal of a prop that bears it, or zero
    support_count: I32  # how many do
    touches: I32
    body: I32
    kind: I32


class BoundaryContact(Record):
    """A particle and a shape that it may reach."""

    normal: Vec
    distance: float
    arm: Vec  # from the body's centre
    gradient: Vec
    drag_weight: float
    particle: I32
    shape: I32
    proxy: I32


class SupportContact(Record):
    """A point where a wet body rests on one that nothing can move."""

    arm: Vec
    normal: Vec
    force: float
    normal_impulse: float  # the impulse that it has given so far, and so could take back
    friction: float
    friction_impulse: float  # the impulse of friction so far
    proxy: I32


class CoarseCell(Record):
    """A square of the coarse grid. Its corners are at low x and y, high x, high y, and both."""

    a: I32
    b: I32
    c: I32
    d: I32


class CoarseNode(Record):
    """A corner of the coarse grid, with its edges towards +x and +y."""

    x: int
    y: int
    east: I32
    north: I32
    cell: I32  # the one whose lowest corner it is
    east_weight: float
    north_weight: float
    weight: float  # of all four edges
    diagonal: float
    residual: float
    direction: float
    response: float
    push: float


class Fluids(Record):
    materials: Table[FluidMaterial]
    particles: Table[FluidParticle]
    loads: Table[FluidLoad]
    pressure_rate_sq: (
        float  # recent pressure, as the square of the rate at which it shakes particles
    )

    max_pressure_rate_sq: float  # the most stress that depth could explain
    max_spacing: float  # the largest spacing
    mixed: bool  # there is more than one liquid
    stride: int  # buckets from one row of cells to the next

    keys: Scratch[I32]
    starts: Scratch[I32]  # the first bead of each bucket
    neighbor_candidates: Scratch[I32]
    predicted_positions: Scratch[Vec]  # where each bead is expected to be
    sorted_particles: Scratch[SortedParticle]
    split_positions: Scratch[SplitPosition]
    constants: Scratch[ParticleConstants]
    velocities: Scratch[ParticleVelocity]
    source_terms: Scratch[SourceTerm]
    boundary_sums: Scratch[BoundarySum]
    batches: Scratch[ParticleBatch]
    neighbors: Scratch[NeighborW]
    weights: Scratch[Lanes]  # by link: gradient over offset. Apart, as most passes do without it

    proxy_of_body: Scratch[I32]  # by body: its row in `solids`, if that row names it
    proxies: Scratch[FluidProxy]
    boundary_contacts: Scratch[BoundaryContact]
    boundary_particles: Scratch[I32]  # the beads that have nears
    grounded: Scratch[I32]  # the nears that can come no closer
    supports: Scratch[SupportContact]
    dynamic_contacts: Scratch[I32]  # the nears that press on dynamic bodies

    node_hash: Scratch[I32]  # a hash table of nodes
    coarse_nodes: Scratch[CoarseNode]
    coarse_cells: Scratch[CoarseCell]
