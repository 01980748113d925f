"""A small world with some of everything that a batch can drive."""

from types import SimpleNamespace

import numpy as np

from carom import (
    Box,
    Chain,
    Character,
    Circle,
    Hinge,
    Jitter,
    Material,
    Polygon,
    Slider,
    Wheel,
    Wind,
    World,
)

XS = np.linspace(-12, 12, 13)


def hills(rng):
    return np.column_stack([XS, rng.uniform(-0.3, 0.3, len(XS))])


def workyard(seed=0, points=None):
    world = World(seed=seed)
    points = np.column_stack([XS, 0 * XS]) if points is None else points
    ground = world.add_body(Chain(points), kind="static")
    ball = world.add_body(Circle(0.3), position=(-4, 1), material=Material(restitution=0.5))
    ell = Polygon([(0, 0), (1, 0), (1, 0.3), (0.3, 0.3), (0.3, 1), (0, 1)])
    crate = world.add_body(ell, position=(-2.5, 0.6), angle=0.2)
    cart = world.add_body(Box(1.2, 0.3), position=(1, 0.9))
    tyre = world.add_body(Circle(0.25), position=(1.5, 0.6))
    arm = world.add_body(Box(0.1, 1, (0, 0.5)), position=(1, 1))
    piston = world.add_body(Box(0.3, 0.3), position=(0.2, 0.9))
    hinge = world.add(
        Hinge(arm, cart, (1, 1), limits=(-1, 1), max_torque=3, stiffness=0.5, damping=0.1)
    )
    slider = world.add(Slider(piston, cart, (0.2, 0.9), (1, 0.2), limits=(-0.3, 0.1), max_force=9))
    wheel = world.add(Wheel(tyre, cart, (1.5, 0.6), (0, 1), motor_speed=1, max_torque=1))
    ghost = world.add_body(Box(1, 1, radius=0.1), position=(-1, 1))
    tether = world.add(Hinge(ghost, cart, (0, 1), motor_speed=1, stiffness=2))
    ghost.enabled = False
    hero = world.add(Character((6, 1), size=(0.4, 1)))
    world.add(Wind((1, 0)))
    world.add(Jitter(0.5, region=Box(2, 4, (-4, 2))))
    return SimpleNamespace(**locals())


def motion(world):
    group = world.bodies
    parts = group.positions, group.velocities, group.angles, group.angular_velocities
    return np.column_stack(parts).tobytes()


def motions(worlds):
    """`motion` of each copy."""
    group = worlds[worlds.template.bodies]
    parts = group.position, group.velocity, group.angle, group.angular_velocity
    return [np.column_stack(own).tobytes() for own in zip(*parts, strict=True)]
