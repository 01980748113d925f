"""Free-body diagrams: the named forces add up to mass times acceleration."""

import pygame
import pytest

from carom import (
    Attractor,
    Box,
    Circle,
    Drag,
    Filter,
    Fluid,
    Hinge,
    Material,
    MutualGravity,
    Pool,
    Pulley,
    Rod,
    Rope,
    Spring,
    Tabletop,
    Vec2,
    Wind,
    World,
)
from carom.sandbox import free_body
from carom.sandbox.session import Program, Session
from carom.view import Camera, force_arrows
from carom.view.canvas import painting
from carom.view.forces import Force, forces_on


def named(body):
    return {force.name: force.vector for force in forces_on(body)}


def atwood(world, body):
    other = world.add_body(Circle(0.2), position=(3, 0), mass=6)
    world.add(Pulley(other, body, (3, 0), (0, 0), (3, 5), (0, 5), ratio=2))


def hanging_from(kind):
    def add(world, body):
        top = world.add_body(Circle(0.1), position=(1, 2), kind="static")
        world.add(kind(top, body, (1, 2), (0, 0)))

    return add


def slowed(world, body):
    body.linear_damping = 0.5
    world.add(Drag(constant=1, linear=0.3, quadratic=0.2, flow=(-1, 0)))


def pushed(world, body):
    world.on_step(lambda dt: body.apply_force((3, 4)))


def attracted(world, body):
    world.add(MutualGravity(2))
    world.add_body(Circle(0.1), position=(4, 3), mass=50)


def on_a_floor(world, body):
    world.add_body(Box(99, 1), kind="static", position=(0, -1), material=Material(friction=0.05))


@pytest.mark.parametrize(
    ("add", "names"),
    [
        (on_a_floor, "normal friction"),
        (hanging_from(Rope), "tension"),
        (lambda world, body: world.add(Rod(body, None, (0, 0), (1, -2))), "compression"),
        (lambda world, body: world.add(Spring(body, None, (0, 0), (1, 2), 30)), "spring"),
        (lambda world, body: world.add(Hinge(body, None, (1, 1))), "hinge"),
        (atwood, "tension"),
        (slowed, "drag"),
        (pushed, "applied"),
        (attracted, "gravity"),
        (lambda world, body: world.add(Attractor((3, 4), 90)), "gravity"),
        (lambda world, body: world.add(Wind((5, 0))), "wind"),
        (lambda world, body: world.add(Wind((5, 0), filter=Filter(mask=2))), ""),
        (lambda world, body: world.add(Wind((5, 0), region=Circle(1, (9, 9)))), ""),
        (lambda world, body: world.add(Tabletop(0.2)), "friction"),
        (lambda world, body: world.add(Pool(Box(20, 10, (0, -5)), density=3)), "buoyancy drag"),
    ],
)
def test_the_sum_is_mass_times_acceleration(add, names):
    world = World((0, -10), dt=1 / 1000)
    body = world.add_body(Box(1, 1), mass=2, velocity=(1, 0))
    add(world, body)
    for _ in range(200):
        before, earlier = body.velocity, named(body) if names == "spring" else None
        world.step()
    forces = named(body)
    if earlier:  # a spring is read at an instant, so take its mean over the step
        forces["sum"] = (forces["sum"] + earlier["sum"]) / 2
    assert forces.keys() == {"weight", "sum", *names.split()}
    assert forces["sum"] == pytest.approx((body.velocity - before) * (2 / world.dt), abs=0.02)


def test_a_table_holds_a_body_with_just_the_friction_needed():
    world = World((0, 0))
    body = world.add_body(Box(1, 1), mass=2)
    world.add(Tabletop(0.5))
    world.add(Wind((3, 0)))
    world.step()
    assert named(body) == {"wind": (3, 0), "friction": (-3, 0), "sum": (0, 0)}


def test_no_sum_is_claimed_where_a_fluid_may_push():
    world = World()
    world.add(Fluid(None, 0.1))
    assert named(world.add_body(Circle(1))).keys() == {"weight"}


@pytest.mark.parametrize("stiffness", [10, 400])
def test_a_springs_force_is_that_of_its_present_stretch(stiffness):
    world = World((0, -10))
    body = world.add_body(Circle(0.1), mass=1)
    world.add(Spring(body, None, (0, 0), (0, 5), stiffness))
    for _ in range(7):
        world.step()
    assert named(body)["spring"] == pytest.approx((0, -stiffness * body.position.y))


def test_a_spring_as_stiff_as_a_rod_bears_the_weight():
    world = World((0, -10))
    body = world.add_body(Circle(0.1), mass=1)
    world.add(Spring(body, None, (0, 0), (0, 5), 1e12))
    for _ in range(30):
        world.step()
    assert named(body)["spring"] == pytest.approx((0, 10), abs=0.01)


def test_what_has_yet_to_move_feels_no_spring_or_drag():
    world = World((0, -10))
    body = world.add_body(Circle(0.1), mass=1, linear_damping=1)
    world.add(Spring(body, None, (0, 0), (0, 5), 10, damping=1))
    forces = free_body.diagrams(Session(Program(world), (800, 600)), [body])[body]
    assert {force.name: force.vector for force in forces} == {"weight": (0, -10), "sum": (0, -10)}


def test_the_scale_holds_still_through_a_pendulums_swing():
    world, lengths = World(), set()
    bodies = [world.add_body() for _ in range(5)]
    for tension in 0.1, 9.9, 10.1, 21, 29:
        forces = [Force("weight", Vec2(9, 9), Vec2(9.81, 0))]
        forces.append(Force("tension", Vec2(9, 50), Vec2(tension, 0)))
        surface = pygame.Surface((400, 99), depth=32)
        with painting(surface, Camera((400, 99))) as canvas:
            force_arrows.paint_diagrams(canvas, world, dict.fromkeys(bodies, forces))
        lengths.add((pygame.surfarray.array_red(surface)[:, 9] > 128).sum())
    (length,) = lengths
    assert length > 20


def test_arrows_share_one_scale():
    world, surface = World(), pygame.Surface((900, 400), depth=32)
    bodies = [world.add_body() for _ in range(5)]  # too many for names, which would be measured
    diagrams = {
        body: [Force("weight", Vec2(100, 50 * row), Vec2(4 * row, 0))]
        for row, body in enumerate(bodies, 1)
    }
    with painting(surface, Camera((900, 400))) as canvas:
        force_arrows.paint_diagrams(canvas, world, diagrams)
    pixels = pygame.surfarray.array_red(surface)
    lengths = [(pixels[:, 50 * row] > 128).sum() for row in range(1, 6)]
    assert lengths == pytest.approx([lengths[-1] * row / 5 for row in range(1, 6)], abs=4)
