"""Makes a closed room of ordinary things from a seed. Lengths here are in metres."""

from __future__ import annotations

import math
import random

from carom import (
    Body,
    Box,
    Capsule,
    Chain,
    Circle,
    Filter,
    Fluid,
    Hinge,
    Material,
    Polygon,
    Shape,
    Slider,
    Vec2,
    Weld,
    Wheel,
    World,
)

CELL = 1.0
"""Each loose body starts in a cell of its own, and each assembly in two by two."""
ENCLOSURES = ("walls", "chain", "frame", "drum", "motor drum")


class Room:
    """A world, and what drives it. `rest()` turns every source of energy off."""

    def __init__(self, seed: int) -> None:
        self.random = rng = random.Random(seed)
        self.unit = rng.choice((1, 1, 100))
        self.world = World((0, -9.81 * self.unit), units_per_meter=self.unit)
        self.enclosure = rng.choice(ENCLOSURES + ENCLOSURES[:3])
        self.half = rng.randint(2, 5) * CELL
        self.restitution = rng.choice((0, 0, 0.3, 0.6, 0.8))
        self.friction = rng.choice((0.3, 0.6, 1))
        self.speed = rng.choice((1, 5, 20))
        self.loose: list[Body] = []
        self.assemblies: list[list[Body]] = []
        self.movers: list[Body] = []
        self.motors: list[Hinge | Wheel] = []
        self.fluid: Fluid | None = None
        self._enclose()
        self._furnish()
        self.edit_rate = rng.choice((0, 0.1))  # the chance of an edit in each driven step

    def __str__(self) -> str:
        return (
            f"{self.enclosure}, {len(self.loose)} loose, {len(self.assemblies)} jointed,"
            f" e={self.restitution}, speed {self.speed}, unit {self.unit}"
            + ", mover" * bool(self.movers)
            + ", fluid" * bool(self.fluid)
            + ", edits" * bool(self.edit_rate)
        )

    def rest(self) -> None:
        for mover in self.movers:
            mover.velocity, mover.angular_velocity = (0, 0), 0
        for motor in self.motors:
            motor.motor_speed = 0

    def random_point(self) -> Vec2:
        """Somewhere well inside, however the room has turned."""
        reach = self.random.uniform(0, self.half - 1.2)
        return Vec2.from_angle(self.random.uniform(0, math.tau), length=reach * self.unit)

    def shapes(self, radius: float) -> list[Shape]:
        """A convex, concave or compound outline that fits within `radius`."""
        rng, r = self.random, radius * self.unit
        kind = rng.choice(("ball", "box", "stick", "capsule", "convex", "star", "ell", "dumbbell"))
        if kind == "ball":
            return [Circle(r)]
        if kind in ("box", "stick"):
            return [Box(1.4 * r, 1.4 * r) if kind == "box" else Box(1.9 * r, 0.25 * r)]
        if kind == "capsule":
            return [Capsule((-0.6 * r, 0), (0.6 * r, 0), 0.4 * r)]
        if kind == "ell":
            corners = ((-2, -2), (2, -2), (2, -1), (-1, -1), (-1, 2), (-2, 2))
            return [Polygon([Vec2(*corner) * (r / 3) for corner in corners])]
        if kind == "dumbbell":
            return [Box(1.2 * r, 0.3 * r), *(Circle(0.4 * r, (x * r, 0)) for x in (-0.6, 0.6))]
        count = rng.randint(3, 6) * (2 if kind == "star" else 1)
        reaches = (0.45 * r if kind == "star" and i % 2 else r for i in range(count))
        turns = (math.tau * i / count for i in range(count))
        return [
            Polygon([Vec2.from_angle(t, length=d) for t, d in zip(turns, reaches, strict=True)])
        ]

    def add_loose(self, position: Vec2) -> None:
        shapes = self.shapes(self.random.uniform(0.15, 0.45))
        body = self._add(shapes, position, self._velocity(), self.random.uniform(0, math.tau))
        self.loose.append(body)

    def _velocity(self) -> Vec2:
        speed = self.random.uniform(0, self.speed) * self.unit
        return Vec2.from_angle(self.random.uniform(0, math.tau), length=speed)

    def _add(self, shapes: list[Shape], position: Vec2, velocity: Vec2, angle: float = 0) -> Body:
        material = Material(
            density=self.random.choice((0.5, 1, 1, 3)),
            friction=self.friction,
            restitution=self.restitution,
            rolling_resistance=0.1,
        )
        return self.world.add_body(
            *shapes, position=position, velocity=velocity, angle=angle, material=material
        )

    def _enclose(self) -> None:
        world, u, half = self.world, self.unit, self.half * self.unit
        inner = [Vec2(x, y) * half for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
        frame = Polygon([corner * (1 + 0.2 * u / half) for corner in inner], holes=[inner])
        self.walls: Body | None = None
        spin = self.random.uniform(1, 12) / self.half
        if self.enclosure == "walls":
            world.add_walls(inner[0], inner[2])
        elif self.enclosure == "chain":
            world.add_body(Chain(inner, loop=True), kind="static")
        elif self.enclosure == "frame":
            world.add_body(frame, kind="static")
        elif self.enclosure == "drum":
            self.walls = world.add_body(frame, kind="kinematic", angular_velocity=spin)
            self.movers.append(self.walls)
        else:
            self.walls = world.add_body(frame, material=Material(density=10))
            most = 100 * self.walls.inertia
            axle = Hinge(self.walls, None, (0, 0), motor_speed=spin, max_torque=most)
            self.motors.append(world.add(axle))

    def _furnish(self) -> None:
        rng, u, across = self.random, self.unit, round(self.half / CELL)
        jointed, fill = rng.choice((0, 0.3, 0.8)), rng.uniform(0.3, 1)
        blocks = [
            Vec2(2 * i + 1 - across, 2 * j + 1 - across) * (CELL * u)
            for j in range(across)
            for i in range(across)
        ]
        if self.walls is None and rng.random() < 0.1:
            pool = Box(2 * self.half * u, 1.5 * u, (0, (0.75 - self.half) * u))
            self.fluid = self.world.add(Fluid(pool, 0.1 * u))
            blocks = blocks[across:]
        elif self.walls is None and across > 2 and rng.random() < 0.3:
            self._add_paddle(blocks.pop(across + 1))
        for middle in blocks:
            if rng.random() < jointed:
                make = rng.choice((self._doll, self._vehicle, self._chain, self._tongs))
                self.assemblies.append(make(middle, self._velocity()))
                continue
            for corner in ((-1, -1), (1, -1), (-1, 1), (1, 1)):
                if rng.random() < fill:
                    self.add_loose(middle + Vec2(*corner) * (0.5 * CELL * u))

    def _add_paddle(self, middle: Vec2) -> None:
        blade, spin = Box(1.8 * self.unit, 0.2 * self.unit), self.random.uniform(-6, 6)
        self.movers.append(
            self.world.add_body(blade, kind="kinematic", position=middle, angular_velocity=spin)
        )

    def _hinge(self, a: Body, b: Body, anchor: Vec2, limits: tuple[float, float] | None) -> None:
        """A hinge with a little friction, so that it comes to rest."""
        most = 0.02 * min(a.mass, b.mass) * 9.81 * self.unit**2
        self.world.add(Hinge(a, b, anchor, limits=limits, motor_speed=0, max_torque=most))

    def _doll(self, middle: Vec2, velocity: Vec2) -> list[Body]:
        u, own = self.unit, Filter(group=-1 - len(self.assemblies))

        def limb(low: float, high: float, radius: float) -> Body:
            half = Vec2(0, (high - low) * u / 2)
            shape = Capsule(-half, half, radius * u, filter=own)
            return self._add([shape], middle + Vec2(0, (low + high) * u / 2), velocity)

        parts = [trunk := limb(0.05, 0.5, 0.13), head := limb(0.7, 0.75, 0.12)]
        self._hinge(head, trunk, middle + Vec2(0, 0.6 * u), (-0.6, 0.5))
        for top, reach, radius in 2 * [(0.05, 0.42, 0.08), (0.5, 0.3, 0.055)]:
            upper, lower = (limb(top - (i + 1) * reach, top - i * reach, radius) for i in (0, 1))
            self._hinge(upper, trunk, middle + Vec2(0, top * u), (-1, 2))
            self._hinge(lower, upper, middle + Vec2(0, (top - reach) * u), (-2.3, 0))
            parts += [upper, lower]
        return parts

    def _vehicle(self, middle: Vec2, velocity: Vec2) -> list[Body]:
        u = self.unit
        parts = [chassis := self._add([Box(1.6 * u, 0.4 * u)], middle, velocity)]
        for x in (-0.55, 0.55):
            tyre = self._add([Circle(0.25 * u)], middle + Vec2(x, -0.4) * u, velocity)
            axle = Wheel(tyre, chassis, tyre.position, (0, 1), limits=(-0.15 * u, 0.15 * u))
            axle.motor_speed, axle.max_torque = self.random.uniform(-20, 20), chassis.mass * u * u
            self.motors.append(self.world.add(axle))
            parts.append(tyre)
        return parts

    def _chain(self, middle: Vec2, velocity: Vec2) -> list[Body]:
        u, links = self.unit, []
        for i in range(6):
            shape = Capsule((-0.14 * u, 0), (0.14 * u, 0), 0.05 * u)
            links.append(self._add([shape], middle + Vec2(0.28 * i - 0.7, 0) * u, velocity))
            if i:
                self._hinge(links[-1], links[-2], middle + Vec2(0.28 * i - 0.84, 0) * u, None)
        return links

    def _tongs(self, middle: Vec2, velocity: Vec2) -> list[Body]:
        """Three loose shapes in a row, held by a weld and a slider with friction."""
        u = self.unit
        left, centre, right = (
            self._add(self.shapes(0.28), middle + Vec2(x * u, 0), velocity) for x in (-0.6, 0, 0.6)
        )
        self.world.add(Weld(left, centre, middle - Vec2(0.3 * u, 0)))
        rail = Slider(right, centre, right.position, (1, 0), limits=(0, 0.3 * u), motor_speed=0)
        rail.max_force = right.mass * u
        self.world.add(rail)
        return [left, centre, right]
