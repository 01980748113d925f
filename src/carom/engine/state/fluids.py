"""The tables of all fluids. Only materials, particles and loads last from step to step."""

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
    fluid: I32  # its row in `materials`


class FluidLoad(Record):
    """What fluid did to a body in the last step, and so is expected to do in this one."""

    body: I32
    accel: Vec
    angular_accel: float


class SortedParticle(Record, align=64):
    """A particle during a step. These are sorted by cell, as are the rows that lanes gather."""

    position: Vec
    start: Vec  # where it was when its boundary contacts were listed
    skin: F32  # how far from there that list stays valid
    particle: I32  # its row in `particles`
    contact_start: I32
    contact_stop: I32
    coarse_cell: I32
    fluid: I32
    cell_offset: Vec2f  # its position in the coarse cell, from 0 to 1


class SplitPosition(Record, align=16):
    """A position as the sum of two float32 vectors, so that offsets are exact far from 0."""

    hi: Vec2f
    lo: Vec2f


class ParticleConstants(Record, align=16):
    spacing: F32
    volume: F32
    inverse_mass: F32
    viscosity: F32


class ParticleVelocity(Record, align=16):
    velocity: Vec2f
    delta_pressure: F32  # a change of pressure that has yet to be applied
    pressure: F32


class SourceTerm(Record, align=16):
    """A particle's terms in the pressure equation, and its position correction."""

    shift: Vec2f  # out of a cluster. At first, it carries the acceleration into the lanes
    compression_rate: F32  # the rate at which it is losing volume that it should keep
    surface_compliance: F32  # its expansion under uniform pressure; zero inside the fluid


class PackingStress(Record, align=16):
    """The traceless part of the stress that a particle's pressure makes among its neighbours."""

    deviator: Vec2f  # its xx and xy components
    share: F32  # how much of it is cancelled
    padding: F32


class BoundarySum(Record, align=16):
    """The sum of what boundaries, rigid or soft, contribute to one particle."""

    gradient: Vec2f
    density: F32
    flux: F32  # the rate of expansion due to their motion
    boundary_velocity: Vec2f  # their velocities, each times its drag weight
    drag_weight: F32
    inverse_mass: F32  # their inverse effective mass along the gradient


class NeighborW(Record):
    """One neighbour for each lane of a batch."""

    indices: Indices
    gradient: VecW  # of the SPH kernel times the volume, with respect to the lane's particle


class ParticleBatch(Record):
    """As many particles as there are lanes."""

    indices: Indices
    external_accel: VecW
    inverse_mass: Lanes
    compliance: Lanes  # the rate of expansion that a unit impulse of its own pressure gives
    bias: Lanes  # the rate of expansion that it should have
    surface: Lanes  # positive at the free surface, where the density is low
    surface_compliance: Lanes  # its expansion under uniform pressure
    max_pressure: Lanes
    delta_velocity: VecW  # the velocity that forces have added in this sub-step
    change: VecW  # the change of velocity from one pass of viscosity
    previous_velocity: VecW  # before that pass
    start: I32  # its rows in `neighbors`
    stop: I32


class FluidProxy(Record):
    """A body's copy for the fluid's sub-steps: it follows the body's trajectory, plus impulses."""

    pose: Pose
    next_pose: Pose
    final_pose: Pose  # these three only for an edge of a soft body
    edge: Convex
    edge_mass: float
    velocity: Vec
    angular_velocity: float
    delta_velocity: Vec  # the part of `velocity` due to the fluid, beyond the predicted load
    delta_angular_velocity: float
    support_delta: Vec  # the part of `delta_velocity` that is from its supports
    support_angular_delta: float
    load: Vec  # the predicted load, as an acceleration
    angular_load: float
    inverse_mass: float
    inverse_inertia: float
    touching_mass: float  # the mass of the particles that touch it
    ambient_pressure: float  # the pressure that the fluid around it would have at its centre
    pressure_gradient: Vec
    sample_count: I32  # the total weight of the particles that gave those
    fluid: I32  # that of one of them
    gap_force: Vec  # the force of fluid in gaps too thin for particles
    gap_torque: float
    support_normal: Vec  # the normal of a support that bears load, or zero
    support_count: I32  # how many do
    contact_count: I32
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
    """A point where a body in fluid rests on one that nothing can move."""

    arm: Vec
    normal: Vec
    force: float
    normal_impulse: float  # the impulse that it has given so far, and so could take back
    friction: float
    friction_impulse: float  # the impulse of friction so far
    proxy: I32


class Jam(Record):
    """A particle that is squeezed between two surfaces."""

    first: I32  # its rows in `boundary_contacts`
    second: I32
    grip: float  # the share of its slip that friction stops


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
    near_body: bool  # a particle in one of its cells presses on a dynamic body
    east_weight: float
    north_weight: float
    weight: float  # of all four edges
    diagonal: float
    residual: float
    direction: float
    product: float  # of the matrix and `direction`
    delta_pressure: float


class Fluids(Record):
    materials: Table[FluidMaterial]
    particles: Table[FluidParticle]
    loads: Table[FluidLoad]
    pressure_rate_sq: float  # recent pressure, as the squared frequency at which particles vibrate
    max_pressure_rate_sq: float  # the most of that which hydrostatic pressure could explain
    max_spacing: float
    mixed: bool  # there is more than one material
    stride: int  # buckets from one row of cells to the next

    keys: Scratch[I32]  # by particle: its bucket
    starts: Scratch[I32]  # the first sorted particle of each bucket
    neighbor_candidates: Scratch[I32]
    predicted_positions: Scratch[Vec]  # by sorted particle
    sorted_particles: Scratch[SortedParticle]
    split_positions: Scratch[SplitPosition]
    constants: Scratch[ParticleConstants]
    velocities: Scratch[ParticleVelocity]
    source_terms: Scratch[SourceTerm]
    packing_stresses: Scratch[PackingStress]
    boundary_sums: Scratch[BoundarySum]
    batches: Scratch[ParticleBatch]
    neighbors: Scratch[NeighborW]
    weights: Scratch[Lanes]  # by neighbour: gradient over offset. Apart, as few passes need it

    proxy_of_body: Scratch[I32]  # by body: its row in `proxies`, if that row names it
    proxies: Scratch[FluidProxy]
    boundary_contacts: Scratch[BoundaryContact]
    boundary_particles: Scratch[I32]  # the sorted particles that have boundary contacts
    touching_contacts: Scratch[I32]  # the boundary contacts that can come no closer
    supports: Scratch[SupportContact]
    dynamic_contacts: Scratch[I32]  # the boundary contacts that press on dynamic bodies

    node_hash: Scratch[I32]  # a hash table of nodes
    coarse_nodes: Scratch[CoarseNode]
    coarse_cells: Scratch[CoarseCell]
    jams: Scratch[Jam]
