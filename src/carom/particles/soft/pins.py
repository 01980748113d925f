"""Pins, which hold a node to a point of the world or of a rigid body."""

from carom.geometry.convex import covers
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import dot, length, perp, rotate, unrotate
from carom.particles.soft.movers import mover_for, press, velocity_at
from carom.state.records import DYNAMIC, NONE
from carom.state.soft import Pin, Softs
from carom.state.world import State

CATCH_UP = 0.2
"""The share of its error that a pin on a dynamic body makes good in a sub-step."""


@kernel
def add_pin(world: State, row: int, slot: int) -> None:
    """Pin a node where it is. Nodes that are inside the body now may stay inside it."""
    softs, pin = world.softs, world.softs.pins.add()
    node, body = softs.nodes[row], world.bodies[slot]
    soft = softs.bodies[node.owner]
    pin.node, pin.body = row, slot
    pin.anchor = unrotate(body.pose.rotation, node.position - body.pose.center) + body.local_center
    index = body.first_shape
    while index != NONE:
        shape = world.shapes[index]
        for other in range(soft.nodes.start, soft.nodes.stop):
            offset = softs.nodes[other].position - body.pose.center
            sunk = covers(world.vertices, shape.convex, body.pose, offset, -0.01 * soft.spacing)
            if sunk and not shape.sensor:
                pin.clearance = max(pin.clearance, length(softs.nodes[other].rest - node.rest))
        index = shape.next


@inline
def is_exempt(softs: Softs, row: int, slot: int) -> bool:
    """Whether a pin lets a node pass through a rigid body."""
    node = softs.nodes[row]
    for pin in softs.pins:
        if pin.body == slot:
            pinned = softs.nodes[pin.node]
            if pinned.owner == node.owner and length(node.rest - pinned.rest) <= pin.clearance:
                return True
    return False


@inline
def _arm(world: State, pin: Pin) -> Vec:
    local = pin.anchor - world.bodies[pin.body].local_center
    return rotate(world.softs.movers[pin.mover].pose.rotation, local)


@kernel
def fasten_pins(world: State) -> None:
    """Start a step. A node on a world pin that has been moved sets off for it."""
    for pin in world.softs.pins:
        node = world.softs.nodes[pin.node]
        pin.mover, pin.force = mover_for(world, pin.body, 0.0), Vec(0.0, 0.0)
        if world.bodies[pin.body].kind != DYNAMIC:
            node.inverse_mass = 0.0
        if pin.body == NONE:
            node.velocity = (pin.anchor - node.position) / world.dt
        else:
            mover, arm = world.softs.movers[pin.mover], _arm(world, pin)
            node.position = mover.pose.center + arm  # in case the body was teleported
            if node.inverse_mass == 0:
                node.velocity = velocity_at(mover, arm)


@kernel
def hold_pins(world: State, h: float) -> None:
    for pin in world.softs.pins:
        if pin.body == NONE:
            continue
        node, mover = world.softs.nodes[pin.node], world.softs.movers[pin.mover]
        arm = _arm(world, pin)
        error = mover.pose.center + arm - node.position
        slip = velocity_at(mover, arm) + error * (CATCH_UP / h) - node.velocity
        if node.inverse_mass == 0:
            node.velocity += slip
            continue
        # Solve (linear + angular * side side^T) impulse = slip.
        linear, side = node.inverse_mass + mover.inverse_mass, perp(arm)
        turning = mover.inverse_inertia / (linear + mover.inverse_inertia * dot(arm, arm))
        impulse = (slip - side * (turning * dot(side, slip))) / linear
        node.velocity += impulse * node.inverse_mass
        press(mover, arm, -impulse)
        pin.force += impulse / world.dt


@kernel
def release_pins(world: State, substeps: int) -> None:
    """End a step: put nodes exactly on their world pins, and note the forces."""
    softs = world.softs
    for pin in softs.pins:
        node = softs.nodes[pin.node]
        if node.inverse_mass == 0:
            pin.force = node.force * (-softs.bodies[node.owner].stride / substeps)
            node.force, node.inverse_mass = Vec(0.0, 0.0), 1 / node.mass
        if pin.body == NONE:
            node.position = pin.anchor
