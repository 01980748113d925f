"""Force arrows in the sandbox: of the selected bodies, and of a scene that has yet to run."""

from __future__ import annotations

import copy

from carom import Body, RunawayError
from carom.sandbox.session import Session
from carom.view import force_arrows
from carom.view.canvas import Canvas
from carom.view.forces import Force, forces_on

_TRIAL_STEPS = 4  # the first finds the forces only roughly, having none to start from
_BRIEF = 20  # times shorter than a step, so that next to nothing moves


def paint(canvas: Canvas, session: Session) -> None:
    """Paint the forces on the selected bodies, or else on all."""
    world = session.world
    chosen = [t for t in session.selection if isinstance(t, Body) and t.kind == "dynamic"]
    bodies = chosen or world.bodies.dynamic
    if len(bodies) > force_arrows.MOST_DIAGRAMS:
        force_arrows.paint(canvas, world)
    else:
        force_arrows.paint_diagrams(canvas, world, diagrams(session, list(bodies)))


def diagrams(session: Session, bodies: list[Body]) -> dict[Body, list[Force]]:
    """Only a step finds the forces of contacts and joints. After an edit, a copy takes a few."""
    world = session.world
    small = len(world.bodies) <= 4 * force_arrows.MOST_DIAGRAMS and not world.fluids
    if session.stepped or not small:
        return {body: forces_on(body) for body in bodies}
    owners = (*world.bodies, *world.joints, *world.soft_bodies)
    shared = [getattr(thing, name, None) for thing in owners for name in ("data", "look")]
    trial, twins = copy.deepcopy((world, bodies), {id(value): value for value in shared})
    try:
        for _ in range(_TRIAL_STEPS):
            trial.step(world.dt / _BRIEF)
    except RunawayError:
        return {}
    return {body: forces_on(body, twin) for body, twin in zip(bodies, twins, strict=True)}
