"""Pins, which hold a node to a point of the world or of a rigid body."""

from carom.engine.geometry.convex import contains_point
from carom.engine.soft.rigid_proxies import apply_soft_impulse, proxy_for, velocity_at
from carom.engine.state.records import DYNAMIC, NONE
from carom.engine.state.soft import Pin, SoftBodies
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import inline, kernel
from carom.native.maths import dot, length, perp, rotate, unrotate

BAUMGARTE = 0.2
"""Baumgarte's factor: the share of its error that a pin on a body corrects in a sub-step."""


@kernel
def add_pin(world: State, row: int, slot: int) -> None:
    """Pin a node where it is. Nodes that are inside the body now may stay inside it."""
    soft_bodies, pin = world.soft, world.soft.pins.add()
    node, body = soft_bodies.nodes[row], world.bodies[slot]
    soft = soft_bodies.bodies[node.owner]
    pin.node, pin.body = row, slot
    pin.anchor = unrotate(body.pose.rotation, node.position - body.pose.center) + body.local_center
    index = body.first_shape
    while index != NONE:
        shape = world.shapes[index]
        for other in range(soft.nodes.start, soft.nodes.stop):
            other_node, margin = soft_bodies.nodes[other], -0.01 * soft.spacing
            offset = other_node.position - body.pose.center
            inside = contains_point(world.vertices, shape.convex, body.pose, offset, margin)
            if inside and not shape.sensor:
                pin.clearance = max(pin.clearance, length(other_node.rest - node.rest))
        index = shape.next


@inline
def is_exempt(soft_bodies: SoftBodies, row: int, slot: int) -> bool:
    """Whether a pin lets a node pass through a rigid body."""
    node = soft_bodies.nodes[row]
    for pin in soft_bodies.pins:
        if pin.body == slot:
            pinned = soft_bodies.nodes[pin.node]
            if pinned.owner == node.owner and length(node.rest - pinned.rest) <= pin.clearance:
                return True
    return False


@inline
def _arm(world: State, pin: Pin) -> Vec:
    local = pin.anchor - world.bodies[pin.body].local_center
    return rotate(world.soft.proxies[pin.proxy].pose.rotation, local)


@kernel
def prepare_pins(world: State) -> None:
    """Start a step. A node whose world pin has moved gets the velocity that takes it there."""
    for pin in world.soft.pins:
        node = world.soft.nodes[pin.node]
        pin.proxy, pin.force = proxy_for(world, pin.body, 0.0), Vec(0.0, 0.0)
        if world.bodies[pin.body].kind != DYNAMIC:
            node.inverse_mass = 0.0
        if pin.body == NONE:
            node.velocity = (pin.anchor - node.position) / world.dt
        else:
            proxy, arm = world.soft.proxies[pin.proxy], _arm(world, pin)
            node.position = proxy.pose.center + arm  # in case the body was teleported
            if node.inverse_mass == 0:
                node.velocity = velocity_at(proxy, arm)


@kernel
def solve_pins(world: State, h: float) -> None:
    for pin in world.soft.pins:
        if pin.body == NONE:
            continue
        node, proxy = world.soft.nodes[pin.node], world.soft.proxies[pin.proxy]
        arm = _arm(world, pin)
        error = proxy.pose.center + arm - node.position
        slip = velocity_at(proxy, arm) + error * (BAUMGARTE / h) - node.velocity
        if node.inverse_mass == 0:
            node.velocity += slip
            continue
        # Solve (linear + angular * side side^T) impulse = slip.
        linear, side = node.inverse_mass + proxy.inverse_mass, perp(arm)
        angular = proxy.inverse_inertia / (linear + proxy.inverse_inertia * dot(arm, arm))
        impulse = (slip - side * (angular * dot(side, slip))) / linear
        node.velocity += impulse * node.inverse_mass
        apply_soft_impulse(proxy, arm, -impulse)
        pin.force += impulse / world.dt


@kernel
def finish_pins(world: State, substeps: int) -> None:
    """End a step: put nodes exactly on their world pins, and note the forces."""
    soft_bodies = world.soft
    for pin in soft_bodies.pins:
        node = soft_bodies.nodes[pin.node]
        if node.inverse_mass == 0:
            pin.force = node.force * (-soft_bodies.bodies[node.owner].substep_interval / substeps)
            node.force, node.inverse_mass = Vec(0.0, 0.0), 1 / node.mass
        if pin.body == NONE:
            node.position = pin.anchor
