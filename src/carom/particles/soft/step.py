"""One step of all soft bodies, in sub-steps of drift, kick, contacts, drift."""

import math

from carom.native.formula import Vec
from carom.native.kernel import inline, kernel, optional_kernel
from carom.native.maths import length
from carom.particles.soft.braces import solve_braces
from carom.particles.soft.contact import solve_meetings, solve_pokes, solve_rubs
from carom.particles.soft.elastic import CRUSHED, calm, kick, needed_rate
from carom.particles.soft.movers import drift_movers, hand_back, kick_movers
from carom.particles.soft.pins import fasten_pins, hold_pins, release_pins
from carom.particles.soft.props import prop_up, repeat_props, solve_props
from carom.particles.soft.survey import is_stale, survey
from carom.particles.soft.tearing import mend, tear
from carom.state.soft import Soft, Softs
from carom.state.tuning import RUNAWAY_DISTANCE, RUNAWAY_SPEED
from carom.state.world import State

SLOWEST_RATE, FASTEST_RATE = 480.0, 30_720.0
MOST_SUBSTEPS = 16_384
"""Sub-steps a second, and in one step. A material that would need more is softened."""
LONGEST_STRIDE = 8
"""Even the softest body is kicked in one sub-step out of this many."""
CRUSH_DAMPING = 1000.0
"""A crushed body oozes back into shape, rather than springing apart."""


@kernel
def _plan(world: State) -> int:
    """The number of sub-steps. The stiffest body sets it; the others skip kicks."""
    softs, count = world.softs, 1
    for soft in softs.bodies:
        rate = max(SLOWEST_RATE, min(FASTEST_RATE, needed_rate(softs, soft)))
        soft.stride = max(math.ceil(min(rate * world.dt, MOST_SUBSTEPS)), world.substeps)
        count = max(count, soft.stride)
    longest = 1
    for soft in softs.bodies:
        needed, soft.stride = soft.stride, 1
        while 2 * soft.stride * needed <= count and soft.stride < LONGEST_STRIDE:
            soft.stride *= 2
        longest = max(longest, soft.stride)
    return count + -count % longest  # rounded up to whole strides


@inline
def _begin(world: State, soft: Soft) -> None:
    soft.center = Vec(0.0, 0.0)
    for row in range(soft.nodes.start, soft.nodes.stop):
        node = world.softs.nodes[row]
        node.last = node.position
        soft.center += node.position / (soft.nodes.stop - soft.nodes.start)
    for row in range(soft.edges.start, soft.edges.stop):
        link = world.softs.links[world.softs.facets[row].link]
        for end in (link.a, link.b):
            node = world.softs.nodes[end]
            node.pull += (link.load + link.lift) * (0.5 / node.mass)
        link.borne, link.load, link.lift = link.load, Vec(0.0, 0.0), Vec(0.0, 0.0)


@kernel
def _drift(softs: Softs, h: float) -> None:
    for node in softs.nodes:
        node.position += node.velocity * h
    drift_movers(softs, h)


@kernel
def _stop_runaway(world: State, soft: Soft) -> None:
    """Take back the step of a body that absurd forces have thrown out of range."""
    nodes, sane = world.softs.nodes, True
    for row in range(soft.nodes.start, soft.nodes.stop):
        sane &= length(nodes[row].velocity) < RUNAWAY_SPEED * world.unit
        sane &= length(nodes[row].position) < RUNAWAY_DISTANCE
    if not sane:
        soft.fill = 1.0
        for row in range(soft.nodes.start, soft.nodes.stop):
            node = nodes[row]
            node.position, node.fill = node.last, 1.0
            node.velocity = node.force = Vec(0.0, 0.0)


@optional_kernel
def step_softs(world: State) -> None:
    """Runs once rigid bodies are on their free paths, and bends the paths of those it meets."""
    softs = world.softs
    softs.movers.resize(0)
    softs.props.resize(0)
    softs.braces.resize(0)
    softs.mover_rows.resize(len(world.bodies))
    for soft in softs.bodies:
        _begin(world, soft)
    fasten_pins(world)

    count = _plan(world)
    h = world.dt / count
    for substep in range(count):
        time = (substep + 0.5) * h
        _drift(softs, h if substep else 0.5 * h)
        for soft in softs.bodies:
            if substep % soft.stride == soft.stride // 2:
                kick(softs, soft, h * soft.stride)
                if soft.fill < CRUSHED:
                    calm(softs, soft, CRUSH_DAMPING * (CRUSHED - soft.fill) * h * soft.stride)
        kick_movers(softs, h)
        if substep == 0 or is_stale(world, time, h):
            survey(world, time, h)
        repeat_props(softs)
        solve_meetings(world, h)
        solve_pokes(world, h)
        solve_rubs(world, h)
        hold_pins(world, h)
        for row in range(len(softs.movers)):
            if softs.movers[row].touched and not softs.movers[row].propped:
                prop_up(world, row, time)
        solve_braces(softs, h)
        solve_props(world, h)
    _drift(softs, 0.5 * h)

    frayed = False
    for soft in softs.bodies:
        if soft.damping > 0:
            calm(softs, soft, soft.damping * world.dt)
        _stop_runaway(world, soft)
        if soft.tear_strain < math.inf:
            tear(softs, soft)
        frayed |= soft.frayed
    release_pins(world, count)
    if frayed:
        mend(world)
    hand_back(world)
