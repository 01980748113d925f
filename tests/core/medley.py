"""One world with every feature. As a program, it prints the lane width and a hash of its motion."""

import hashlib
from itertools import pairwise

import invariants
import numpy as np

import carom
from carom import Box, Capsule, Chain, Circle, Material, Polygon, SoftBody, World
from carom.native.machine import WIDTH


def add_rigid_bodies(world, rng):
    stack = [(-15 + 0.5 * x + 0.25 * y, 0.25 + 0.5 * y) for y in range(8) for x in range(8 - y)]
    world.add_bodies(Box(0.5, 0.5), stack)
    world.add_body(Box(1, 1), position=(-13, 6), mass=500)
    ell = Polygon([(0, 0), (0.4, 0), (0.4, 0.2), (0.2, 0.2), (0.2, 0.5), (0, 0.5)])
    for shape in (Circle(0.2), Capsule((0, 0), (0.3, 0), 0.1), ell):
        material = Material(restitution=rng.uniform(0, 0.9), rolling_resistance=0.05)
        places, velocities = rng.uniform((-9, 1), (-2, 6), (37, 2)), rng.normal(0, 3, (37, 2))
        world.add_bodies(shape, places, velocities=velocities, material=material)
    world.add_body(Box(3, 0.2), kind="kinematic", position=(-5, 2), angular_velocity=2)
    world.add_body(Circle(0.05), position=(-19, 1), velocity=(300, 0))
    world.add_body(
        Chain([(-9, 1), (-8, 0.4), (-7, 0.2)], material=Material(surface_speed=1)),
        Box(2, 0.1, (-3, 3), one_way=(0, 1)),
        Circle(1, (-6, 1), sensor=True),
        kind="static",
    )
    # More contacts on one body than there are colours.
    world.add_body(Box(8, 0.2), position=(15, 0.1))
    world.add_bodies(Circle(0.07), [(11.2 + 0.15 * i, 0.27) for i in range(50)])


def add_joints(world):
    links = world.add_bodies(Box(0.3, 0.1), [(0.3 * i, 14) for i in range(21)])
    world.add(carom.Hinge(links[0], None, links[0].position))
    for a, b in pairwise(links):
        world.add(carom.Hinge(a, b, (a.position + b.position) / 2))
    for row in range(3):
        makers = [
            lambda a, b, p, q: carom.Hinge(a, b, p, limits=(-1, 1), motor_speed=2, max_torque=1),
            lambda a, b, p, q: carom.Slider(a, b, p, (1, 1), limits=(-0.5, 0.5)),
            lambda a, b, p, q: carom.Wheel(a, b, p, (0, 1), 4, 0.5, motor_speed=3),
            lambda a, b, p, q: carom.Weld(a, b, p, break_force=3),
            lambda a, b, p, q: carom.Rod(a, b, p, q),
            lambda a, b, p, q: carom.Rope(a, b, p, q),
            lambda a, b, p, q: carom.Spring(a, b, p, q, 20),
            lambda a, b, p, q: carom.Gear(a, b, 2),
            lambda a, b, p, q: carom.Pulley(a, b, p, q, (p.x, 12), (q.x, 12)),
            lambda a, b, p, q: carom.Grab(a, p),
        ]
        for column, make in enumerate(makers):
            places = [(column, 1 + row), (column + 0.5, 1.3 + row)]
            a, b = world.add_bodies(Box(0.3, 0.2), places, angular_velocity=row)
            world.add(make(a, b, a.position, b.position))


def add_fields_and_particles(world):
    world.add(carom.Wind((0.05, 0), region=Circle(3, (-5, 5))))
    world.add(carom.Drag(linear=0.001, quadratic=0.0001))
    world.add(carom.Pool(Box(4, 2, (2, 1))))
    world.add(carom.Attractor((-5, 9), 3))
    world.add(carom.MutualGravity(1e-4, softening=0.1))
    world.add(carom.Jitter(1, region=Box(4, 4, (6, 2))))
    world.add(carom.Emitter((-5, 6), 200, 1, 4, bounce=0.5))
    world.add(carom.Fluid(Box(2, 1, (-18, 0.6)), 0.1, viscosity=0.01))
    world.add(carom.Character((-1, 1), (0.5, 1))).walk(-2)
    world.add(SoftBody(Box(1, 1), (13, 1.2), 0.2))
    world.add(SoftBody(Circle(0.5), (15, 1.2), 0.2, pressure=50))
    world.add(SoftBody.rope((12, 4), (15, 4))).pin(0)
    world.add(SoftBody.cloth((16, 2), (18, 4), 0.25)).pin(0)


def build():
    world = World(seed=1)
    world.add_walls((-20, 0), (20, 16))
    add_rigid_bodies(world, np.random.default_rng(0))
    add_joints(world)
    add_fields_and_particles(world)
    return world


def fingerprint(world, steps=120):
    digest = hashlib.sha256()
    for step in range(steps):
        if step == 60:
            world.explode((-5, 0), 3, 0.2)
        world.step()
        digest.update(invariants.motion(world) + world.events.hits.impulses.tobytes())
        digest.update(np.array([joint.force for joint in world.joints]).tobytes())
    return digest.hexdigest()


if __name__ == "__main__":
    print(WIDTH, fingerprint(build()))
