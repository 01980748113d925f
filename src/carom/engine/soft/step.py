"""One step of all soft bodies, in sub-steps of drift, kick, contacts, drift."""

import math

from carom.engine.soft.broad_phase import find_pairs, is_stale
from carom.engine.soft.contact import solve_node_edge, solve_node_shape, solve_vertex_edge
from carom.engine.soft.elastic import CRUSHED, damp_deformation, kick, needed_rate
from carom.engine.soft.pins import finish_pins, prepare_pins, solve_pins
from carom.engine.soft.proxy_contacts import (
    add_proxy_contacts,
    solve_proxy_contacts,
    warm_start_contacts,
)
from carom.engine.soft.proxy_joints import solve_proxy_joints
from carom.engine.soft.rigid_proxies import apply_to_bodies, drift_proxies, kick_proxies
from carom.engine.soft.tearing import rebuild_topology, tear
from carom.engine.state.soft import SoftBodies, SoftBodyRow
from carom.engine.state.tuning import RUNAWAY_DISTANCE, RUNAWAY_SPEED
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel, optional_kernel
from carom.native.maths import length

MIN_RATE, MAX_RATE = 480.0, 30_720.0
MAX_SUBSTEPS = 16_384
"""Sub-steps a second, and in one step. A material that would need more is softened."""
MAX_INTERVAL = 8
"""Even the softest body is kicked in one sub-step out of this many."""
CRUSH_DAMPING = 1000.0
"""A crushed body oozes back into shape, rather than springing apart."""


@kernel
def _choose_substeps(world: State) -> int:
    """The number of sub-steps. The stiffest body sets it; the others skip kicks."""
    soft_bodies, count = world.soft, 1
    for soft in soft_bodies.bodies:
        rate = max(MIN_RATE, min(MAX_RATE, needed_rate(soft_bodies, soft)))
        soft.substep_interval = max(math.ceil(min(rate * world.dt, MAX_SUBSTEPS)), world.substeps)
        count = max(count, soft.substep_interval)
    longest = 1
    for soft in soft_bodies.bodies:
        needed, interval = soft.substep_interval, 1
        while 2 * interval * needed <= count and interval < MAX_INTERVAL:
            interval *= 2
        soft.substep_interval, longest = interval, max(longest, interval)
    return count + -count % longest  # rounded up to whole intervals


@inline
def _begin(world: State, soft: SoftBodyRow) -> None:
    soft.center = Vec(0.0, 0.0)
    for row in range(soft.nodes.start, soft.nodes.stop):
        node = world.soft.nodes[row]
        node.last = node.position
        soft.center += node.position / (soft.nodes.stop - soft.nodes.start)
    for row in range(soft.edges.start, soft.edges.stop):
        link = world.soft.links[world.soft.facets[row].link]
        for end in (link.a, link.b):
            node = world.soft.nodes[end]
            node.external_accel += (link.load + link.gap_force) * (0.5 / node.mass)
        link.applied_fluid_load, link.load, link.gap_force = link.load, Vec(0.0, 0.0), Vec(0.0, 0.0)


@kernel
def _drift(soft_bodies: SoftBodies, h: float) -> None:
    for node in soft_bodies.nodes:
        node.position += node.velocity * h
    drift_proxies(soft_bodies, h)


@kernel
def _stop_runaway(world: State, soft: SoftBodyRow) -> None:
    """Take back the step of a body that absurd forces have thrown out of range."""
    nodes, in_range = world.soft.nodes, True
    for row in range(soft.nodes.start, soft.nodes.stop):
        in_range &= length(nodes[row].velocity) < RUNAWAY_SPEED * world.units_per_meter
        in_range &= length(nodes[row].position) < RUNAWAY_DISTANCE
    if not in_range:
        soft.rest_area_scale = 1.0
        for row in range(soft.nodes.start, soft.nodes.stop):
            node = nodes[row]
            node.position, node.rest_area_scale = node.last, 1.0
            node.velocity = node.force = Vec(0.0, 0.0)


@optional_kernel
def step_soft_bodies(world: State) -> None:
    """Runs once rigid bodies' trajectories are predicted, and alters those that it touches."""
    soft_bodies = world.soft
    soft_bodies.proxies.resize(0)
    soft_bodies.proxy_contacts.resize(0)
    soft_bodies.proxy_joints.resize(0)
    soft_bodies.proxy_of_body.resize(len(world.bodies))
    for soft in soft_bodies.bodies:
        _begin(world, soft)
    prepare_pins(world)

    count = _choose_substeps(world)
    h = world.dt / count
    for substep in range(count):
        time = (substep + 0.5) * h
        _drift(soft_bodies, h if substep else 0.5 * h)
        for soft in soft_bodies.bodies:
            if substep % soft.substep_interval == soft.substep_interval // 2:
                kick(soft_bodies, soft, h * soft.substep_interval)
                if soft.rest_area_scale < CRUSHED:
                    rate = CRUSH_DAMPING * (CRUSHED - soft.rest_area_scale)
                    damp_deformation(soft_bodies, soft, rate * h * soft.substep_interval)
        kick_proxies(soft_bodies, h)
        if substep == 0 or is_stale(world, time, h):
            find_pairs(world, time, h)
        warm_start_contacts(soft_bodies)
        solve_node_edge(world, h)
        solve_vertex_edge(world, h)
        solve_node_shape(world, h)
        solve_pins(world, h)
        for row in range(len(soft_bodies.proxies)):
            if soft_bodies.proxies[row].touched and not soft_bodies.proxies[row].contacts_listed:
                add_proxy_contacts(world, row, time)
        solve_proxy_joints(soft_bodies, h)
        solve_proxy_contacts(world, h)
    _drift(soft_bodies, 0.5 * h)

    torn = False
    for soft in soft_bodies.bodies:
        if soft.damping > 0:
            damp_deformation(soft_bodies, soft, soft.damping * world.dt)
        _stop_runaway(world, soft)
        if soft.tear_strain < math.inf:
            tear(soft_bodies, soft)
        torn |= soft.topology_dirty
    finish_pins(world, count)
    if torn:
        rebuild_topology(world)
    apply_to_bodies(world)
