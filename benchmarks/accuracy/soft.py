"""Soft bodies. The peers have none."""

from __future__ import annotations

from itertools import pairwise

import numpy as np
import shapely

import carom

from ..engines import Array, UnsupportedError
from ..model import Scene
from ..report import length
from .case import DT, G, Result, Section, Start

SECTION = Section("Soft bodies")
case = SECTION.case

SPACING = 0.05
SOUND = "area 5%; shape 3 cm; no overlap"


def _world(start: Start, width: float | None = None) -> carom.World:
    world = getattr(start(Scene((), gravity=(0, -G))), "world", None)
    if not isinstance(world, carom.World):
        raise UnsupportedError("soft bodies")
    if width:
        world.add_walls((-width / 2, 0), (width / 2, 10))
    return world


def _jelly(world: carom.World, height: float, width: float = 1) -> carom.SoftBody:
    return world.add(carom.SoftBody(carom.Box(width, 1), (0, height), SPACING))


def _distortion(first: Array, last: Array) -> float:
    """The farthest that a point is from its place in the first shape, moved and turned to fit."""
    old, new = (points @ (1, 1j) for points in (first, last))
    old, new = old - old.mean(), new - new.mean()
    return float(np.abs(new - old * np.exp(1j * np.angle(np.vdot(old, new)))).max())


def _region(jelly: carom.SoftBody) -> shapely.Geometry:
    return shapely.build_area(shapely.multilinestrings(jelly.positions[jelly.edges]))


class _Watch:
    """Steps a world, and keeps the worst area and overlap of its jellies."""

    def __init__(self, world: carom.World, *crates: carom.Body) -> None:
        self.world, self.crates = world, crates
        self.first = {jelly: (jelly.area, jelly.positions) for jelly in world.soft_bodies}
        self.errors, self.overlaps = [0.0], [0.0]

    def run(self, seconds: float) -> None:
        for _ in range(round(seconds / DT)):
            self.world.step()
            self.errors += [abs(jelly.area / area - 1) for jelly, (area, _) in self.first.items()]
            regions = [shapely.box(-10, -10, 10, 0), *map(_region, self.first)]
            for crate in self.crates:
                if not crate.removed:
                    corners = crate.shapes[0].pieces[0].vertices
                    regions.append(shapely.Polygon([crate.to_world(p) for p in corners]))
            self.overlaps += [(a & b).area for a, b in pairwise(regions)]

    def result(self) -> Result:
        """Ends without gravity, so that a jelly's own weight does not count against its shape."""
        self.world.gravity = (0, 0)
        self.run(3)
        shape = np.max([_distortion(old, j.positions) for j, (_, old) in self.first.items()])
        area, overlap = np.max(self.errors), np.max(self.overlaps)
        text = f"{area:.1%}; {length(shape)}; {1e4 * overlap:.0f} cm²"
        return Result(text, area < 0.05 and shape < 0.03 and overlap < 1e-3)


@case("Rope, span 10, length 12", "sag 2.9234 ± 1%")
def rope(start: Start) -> Result:
    world = _world(start)
    line = world.add(carom.SoftBody.rope((0, 0), (10, 0), 12))
    line.pin(0)
    line.pin(-1)
    for _ in range(round(10 / DT)):
        world.step()
    sag = -line.positions[:, 1].min()
    return Result(f"{sag:.4f} ({sag / 2.9234 - 1:+.1%})", abs(sag / 2.9234 - 1) < 0.01)


@case("Jelly dropped 3 m", SOUND)
def dropped(start: Start) -> Result:
    world = _world(start, 10)
    _jelly(world, 3.5)
    watch = _Watch(world)
    watch.run(3)
    return watch.result()


@case("Jelly squashed to half its height", SOUND)
def squashed(start: Start) -> Result:
    world = _world(start, 10)
    _jelly(world, 0.51)
    press = world.add_body(carom.Box(5, 0.4), position=(0, 1.25), kind="kinematic")
    watch = _Watch(world, press)
    for speed in (-0.55, 0, 0.55):
        press.velocity = (0, speed)
        watch.run(1)
    world.remove(press)
    return watch.result()


@case("Four jellies piled in a shaft", SOUND)
def piled(start: Start) -> Result:
    world = _world(start, 1.3)
    for level in range(4):
        _jelly(world, 0.6 + 1.3 * level)
    watch = _Watch(world)
    watch.run(3)
    return watch.result()


@case("Jelly bearing a crate of 10 times its density", SOUND)
def bearing(start: Start) -> Result:
    world = _world(start, 10)
    _jelly(world, 0.51, 2)
    crate = world.add_body(carom.Box(1, 1), position=(0, 1.7), mass=10)
    watch = _Watch(world, crate)
    watch.run(3)
    world.remove(crate)
    return watch.result()
