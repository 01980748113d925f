"""Write a test once, in metres with y up, and run it in metres or in pixels.

In pixels, lengths are 100 times larger and y is mirrored. Density stays at its default, as a
user would leave it, so masses are 100² times larger. Gravity is 10 m/s² unless a test says not.
"""

import math
import random
from dataclasses import dataclass

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st

from carom import Box, Capsule, Chain, Circle, Material, Polygon, Segment, Vec2, World

G = 10.0
DT = 1 / 60
WEIGHTLESS = (0, 0)
SHAPES = ("ball", "box", "capsule", "polygon")
MATERIAL = ("density", "friction", "restitution", "rolling_resistance", "surface_speed")

seeds = st.integers(0, 2**32 - 1)
phases = st.floats(0, 1)
headings = st.floats(0, math.tau)


def cases(count):
    """Settings for a Hypothesis test of few cases; the profile makes them the same on every run."""
    return settings(max_examples=count)


def heading(angle):
    return Vec2(math.cos(angle), math.sin(angle))


def lattice(count, width, height, radius, rng):
    """Jittered points in a room, in random order; discs of `radius` there touch nothing."""
    columns = math.ceil(math.sqrt(count * width / height))
    rows = math.ceil(count / columns)
    dx, dy = width / columns, height / rows
    play = 0.9 * (min(dx, dy) / 2 - radius)
    assert play > 0, "the room is too small"
    points = [
        (
            (i % columns + 0.5) * dx + rng.uniform(-play, play),
            (i // columns + 0.5) * dy + rng.uniform(-play, play),
        )
        for i in range(count)
    ]
    rng.shuffle(points)
    return points


def in_order(forward, *makers):
    """Call the makers first to last, or last to first; return their results as listed."""
    step = 1 if forward else -1
    return [make() for make in makers[::step]][::step]


def apexes(heights):
    """The local maxima of sampled heights; each is at most g·dt²/8 = 0.35 mm too low."""
    y = np.asarray(heights)
    return y[1:-1][(y[1:-1] > y[:-2]) & (y[1:-1] >= y[2:])]


@dataclass(frozen=True)
class Lab:
    """Units and a sleep setting; makes shapes and worlds from sizes in metres."""

    pixels: bool
    sleep: bool

    def __str__(self):
        return f"{'pixels' if self.pixels else 'metres'}-{'sleep' if self.sleep else 'awake'}"

    @property
    def scale(self):
        return 100 if self.pixels else 1

    @property
    def up(self):
        return -1 if self.pixels else 1

    def vector(self, v):
        return Vec2(v[0] * self.scale, v[1] * self.scale * self.up)

    def metres(self, v):
        return Vec2(v[0] / self.scale, v[1] / self.scale * self.up)

    def direction(self, v):
        """A unit vector, converted in either direction."""
        return Vec2(v[0], v[1] * self.up)

    def circle(self, radius, center=(0, 0), **options):
        return Circle(radius * self.scale, self.vector(center), **options)

    def box(self, width=1, height=1, center=(0, 0), **options):
        return Box(width * self.scale, height * self.scale, self.vector(center), **options)

    def segment(self, a, b, **options):
        return Segment(self.vector(a), self.vector(b), **options)

    def chain(self, points, **options):
        return Chain([self.vector(point) for point in points], **options)

    def shape(self, kind, radius):
        """One of SHAPES, centred, reaching `radius` from its centre."""
        if kind == "ball":
            return self.circle(radius)
        if kind == "box":
            return self.box(1.6 * radius, 1.2 * radius)
        if kind == "capsule":
            end = self.vector((0.6 * radius, 0))
            return Capsule(-end, end, 0.4 * radius * self.scale)
        return Polygon([self.vector(heading(math.tau * i / 5) * radius) for i in range(5)])

    def world(self, gravity=(0, -G), origin=(0, 0)):
        """An open world; the test's (0, 0) lies at `origin`."""
        world = World(units_per_meter=self.scale, y_down=self.pixels, sleep=self.sleep)
        return Rig(self, world, gravity, self.vector(origin))

    def room(self, width, height, gravity=(0, -G)):
        """A closed room with its lower left corner at (0, 0)."""
        if self.pixels:
            world = World.screen(round(100 * width), round(100 * height), sleep=self.sleep)
            return Rig(self, world, gravity, Vec2(0, round(100 * height)), world.walls)
        world = World(sleep=self.sleep)
        return Rig(self, world, gravity, Vec2(0, 0), world.add_walls((0, 0), (width, height)))


class Rig:
    """A world, driven and read in metres."""

    def __init__(self, lab, world, gravity, origin, walls=None):
        self.lab, self.world, self.origin, self.walls = lab, world, origin, walls
        world.gravity = lab.vector(gravity)

    def point(self, p):
        return self.origin + self.lab.vector(p)

    def metres(self, p):
        return self.lab.metres((p[0] - self.origin.x, p[1] - self.origin.y))

    def _options(self, options):
        """Gather material keywords into a Material, and convert the others."""
        scale, up = self.lab.scale, self.lab.up
        factors = {
            "angle": up,
            "angular_velocity": up,
            "mass": scale**2,
            "max_speed": scale,
            "surface_speed": scale,
        }
        options = {k: v * factors[k] if k in factors else v for k, v in options.items()}
        if material := {key: options.pop(key) for key in MATERIAL if key in options}:
            options["material"] = Material(**material)
        return options

    def add(self, *shapes, at=(0, 0), velocity=None, **options):
        options = self._options(options)
        if velocity is not None:
            options["velocity"] = self.lab.vector(velocity)
        return Probe(self, self.world.add_body(*shapes, position=self.point(at), **options))

    def ball(self, at=(0, 0), radius=0.5, **options):
        return self.add(self.lab.circle(radius), at=at, **options)

    def box(self, at=(0, 0), size=(1, 1), **options):
        return self.add(self.lab.box(*size), at=at, **options)

    def floor(self, width=200, kind="static", **options):
        """A slab whose top passes through (0, 0), at any `angle`."""
        return self.add(self.lab.box(width, 1, (0, -0.5)), kind=kind, **options)

    def balls(self, points, radii, velocities=(0, 0), **options):
        factor = np.array(self.lab.vector((1, 1)))
        return self.world.add_bodies(
            self.lab.circle(1),
            np.array(points) * factor + np.array(self.origin),
            scales=radii,
            velocities=np.array(velocities) * factor,
            **self._options(options),
        )

    def scatter(self, count, width, height, seed, kinds=SHAPES, speed=3, spin=5, **options):
        """Bodies of mixed sizes thrown about a room, none touching at first."""
        rng = random.Random(seed)
        return [
            self.add(
                self.lab.shape(rng.choice(kinds), rng.uniform(0.15, 0.3)),
                at=point,
                angle=rng.uniform(0, math.tau),
                velocity=heading(rng.uniform(0, math.tau)) * speed,
                angular_velocity=rng.uniform(-spin, spin),
                **options,
            )
            for point in lattice(count, width, height, 0.3, rng)
        ]

    def run(self, seconds):
        for _ in range(round(seconds / DT)):
            self.world.step()

    def track(self, seconds, read):
        """What `read()` gives after each step."""
        values = []
        for _ in range(round(seconds / DT)):
            self.world.step()
            values.append(read())
        return np.array(values)

    def log(self):
        """Lists that collect the world's hits, begins and ends from now on."""
        hits, began, ended = [], [], []
        self.world.on_hit(hits.append)
        self.world.on_begin(began.append)
        self.world.on_end(ended.append)
        return hits, began, ended

    def positions(self):
        """Of the dynamic bodies, as an array."""
        raw = self.world.bodies.dynamic.positions
        return (raw - np.array(self.origin)) / np.array(self.lab.vector((1, 1)))

    def velocities(self):
        return self.world.bodies.dynamic.velocities / np.array(self.lab.vector((1, 1)))

    def momentum(self):
        masses = self.world.bodies.dynamic.masses / self.lab.scale**2
        return Vec2(*(masses @ self.velocities()))

    def energy_meter(self):
        """A function for the total energy of the present bodies, with y = 0 as the datum."""
        group = self.world.bodies.dynamic
        masses, inertias = group.masses, np.array([body.inertia for body in group])
        gravity, origin = np.array(self.world.gravity), np.array(self.origin)

        def energy():
            specific = (group.velocities**2).sum(axis=1) / 2 - (group.positions - origin) @ gravity
            spin = inertias @ group.angular_velocities**2 / 2
            return (masses @ specific + spin) / self.lab.scale**4

        return energy


class Probe:
    """A body, driven and read in metres."""

    def __init__(self, rig, body):
        self.rig, self.lab, self.body = rig, rig.lab, body

    @property
    def position(self):
        return self.rig.metres(self.body.position)

    @position.setter
    def position(self, value):
        self.body.position = self.rig.point(value)

    @property
    def velocity(self):
        return self.lab.metres(self.body.velocity)

    @velocity.setter
    def velocity(self, value):
        self.body.velocity = self.lab.vector(value)

    @property
    def angle(self):
        return self.body.angle * self.lab.up

    @property
    def spin(self):
        return self.body.angular_velocity * self.lab.up

    @property
    def mass(self):
        return self.body.mass / self.lab.scale**2

    def _apply(self, method, amount, at):
        at = None if at is None else self.rig.point(at)
        method(self.lab.vector(amount) * self.lab.scale**2, at=at)

    def force(self, force, at=None):
        self._apply(self.body.apply_force, force, at)

    def impulse(self, impulse, at=None):
        self._apply(self.body.apply_impulse, impulse, at)

    def torque(self, torque):
        self.body.apply_torque(torque * self.lab.scale**4 * self.lab.up)

    def move_to(self, position, angle=None):
        angle = None if angle is None else angle * self.lab.up
        self.body.move_to(self.rig.point(position), angle=angle)
