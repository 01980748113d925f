"""The manifold, the time of impact and the grid, each against a plain version."""

import math
import random
from typing import NamedTuple

import numpy as np
import pytest
import shapely
from adapters import TOLERANCE, Bench, collide_on, put_box, search_box, sweep_on

from carom import Box, Capsule, Circle, Polygon, Segment, Vec2
from carom.engine.spatial import hash_grid
from carom.engine.state.world import State
from carom.native.memory import Memory

KINDS = ("circle", "capsule", "segment", "box", "polygon")
PAIRS = [(a, b) for a in KINDS for b in KINDS]


class MovingShape(NamedTuple):
    corners: tuple
    radius: float
    center: Vec2
    angle: float
    velocity: Vec2
    acceleration: Vec2
    angular_velocity: float
    angular_accel: float

    def core(self, times=0.0):
        """Its corners at some times, as complex numbers."""
        t = np.asarray(times)[..., None]
        angle = self.angle + self.angular_velocity * t + self.angular_accel * t * t / 2
        center, velocity, accel = (complex(*v) for v in (self.center, *self[4:6]))
        corners = np.array(self.corners) @ (1, 1j)
        return center + velocity * t + accel * t * t / 2 + corners * np.exp(1j * angle)


def hull(points):
    return shapely.convex_hull(shapely.multipoints(np.stack([points.real, points.imag], axis=-1)))


def differences(a, b, times=0.0):
    """The cores overlap just when this holds the origin."""
    points = b.core(times)[..., None] - a.core(times)[..., None, :]
    return hull(points.reshape(*np.shape(times), -1))


def gap(a, b, times=0.0):
    """The distance between two shapes, or minus the shortest move that parts them."""
    region, origin = differences(a, b, times), shapely.Point(0, 0)
    depth = np.where(
        shapely.area(region) > 0, shapely.distance(shapely.boundary(region), origin), 0
    )
    distance = shapely.distance(region, origin)
    return np.where(distance > 0, distance, -depth) - a.radius - b.radius


def moving_shape(kind, rng, spread):
    def vector(size):
        return Vec2(rng.uniform(-size, size), rng.uniform(-size, size))

    turns = sorted(rng.sample(range(24), rng.randint(3, 9)))
    shape = {
        "circle": Circle(rng.uniform(0.05, 1), vector(0.3)),
        "capsule": Capsule(vector(1), vector(1), rng.uniform(0.05, 0.5)),
        "segment": Segment(vector(1), vector(1)),
        "box": Box(rng.uniform(0.05, 2), rng.uniform(0.05, 2)),
        "polygon": Polygon([Vec2.from_angle(turn * math.tau / 24) for turn in turns]),
    }[kind]
    angle = rng.choice([0, math.pi / 2, rng.uniform(-4, 4), rng.uniform(-4, 4)])
    center, angular = vector(spread), vector(rng.choice([0, 2, 10]))
    return MovingShape(*shape.pieces[0], center, angle, vector(1) - center, vector(2), *angular)


def lay_out(a, b):
    memory, rows = Memory(Bench), []
    for name, shape in (("a", a), ("b", b)):
        memory.fields[name] = len(rows), len(rows) + len(shape.corners), shape.radius
        pose = shape.center, Vec2.from_angle(shape.angle)
        memory.fields[f"path_{name}"] = pose, *shape[4:]
        for start, end in zip(shape.corners, shape.corners[1:] + shape.corners[:1], strict=True):
            rows.append((start, (end - start).normalized().rotated(-math.pi / 2)))
    memory.resize("vertices", len(rows))[:] = rows
    return memory


def manifold(a, b, within=math.inf):
    memory = lay_out(a, b)
    collide_on(memory.handle, within)
    return memory.fields["manifold"].copy()


@pytest.mark.parametrize("kinds", PAIRS, ids="-".join)
def test_manifold_has_the_true_gap_and_a_normal_that_parts_the_shapes(kinds):
    rng = random.Random(0)
    for _ in range(60):
        a, b = (moving_shape(kind, rng, 1.2) for kind in kinds)
        found, expected = manifold(a, b), gap(a, b)
        normal, separation = complex(*found["normal"]), found["point1"]["separation"]
        along = (b.core() / normal).real.min() - (a.core() / normal).real.max()
        assert abs(normal) == pytest.approx(1)
        assert along - a.radius - b.radius == pytest.approx(expected, abs=3 * TOLERANCE)
        assert separation == pytest.approx(expected, abs=3 * TOLERANCE)
        if expected > -a.radius - b.radius:
            point = hull(np.array([complex(*(b.center + found["point1"]["arm"]))]))
            heights = sorted(abs(hull(s.core()).distance(point) - s.radius) for s in (a, b))
            assert heights[0] < TOLERANCE  # on one surface, and across the gap from the other
            assert heights[1] < abs(expected) + 3 * TOLERANCE


@pytest.mark.parametrize("kinds", PAIRS, ids="-".join)
def test_shapes_are_called_out_of_range_only_when_they_are(kinds):
    rng = random.Random(1)
    for _ in range(30):
        a, b = (moving_shape(kind, rng, 1.5) for kind in kinds)
        found = manifold(a, b, within=0.2)
        if found["point_count"] == 0:
            assert 0.2 < found["point1"]["separation"] <= gap(a, b) + 1e-12
        else:
            assert found["point1"]["separation"] == manifold(a, b)["point1"]["separation"]


@pytest.mark.parametrize("kinds", PAIRS, ids="-".join)
def test_time_of_impact_is_never_late_and_seldom_early(kinds):
    rng, times, outcomes = random.Random(2), np.linspace(0, 1, 150), []
    while len(outcomes) < 12:
        a, b = (moving_shape(kind, rng, 3) for kind in kinds)
        if gap(a, b) < 0.01:
            continue
        memory = lay_out(a, b)
        time = sweep_on(memory.handle, 1.0)
        assert gap(a, b, times * min(time, 1)).min() > -3 * TOLERANCE
        if time < math.inf:
            outcomes.append(gap(a, b, time) < 3 * TOLERANCE)
    assert sum(outcomes) >= 9  # a search that drags on may stop short


@pytest.mark.parametrize("origin", [0, -1e6, 1e15])
@pytest.mark.parametrize("sizes", [(-1, 0), (-12, 12)], ids=["alike", "mixed"])
def test_grid_finds_just_the_boxes_that_overlap(origin, sizes):
    rng, memory, boxes = np.random.default_rng(0), Memory(State), {}
    memory.resize("shapes", 300)
    for _ in range(4):  # it doubles its buckets once a call
        hash_grid.reserve_proxies(memory.handle)

    def box():
        low = origin + rng.uniform(-5, 5, 2).round(rng.choice([0, 9]))  # some on cells' edges
        return np.array([low, low + (10 ** rng.uniform(*sizes, 2)).round(rng.choice([0, 15]))])

    for _ in range(1500):
        index = int(rng.integers(1, 300))
        if rng.random() < 0.2:
            boxes.pop(index, None)
            hash_grid.remove_proxy(memory.handle, index)
        else:
            boxes[index] = box()
            put_box(memory.handle, index, *boxes[index].ravel())
        low, high = box()
        search_box(memory.handle, *low, *high)
        held = np.array([*boxes.values()]).reshape(-1, 2, 2)
        meets = ((held[:, 0] <= high) & (held[:, 1] >= low)).all(axis=1)
        assert sorted(memory.rows("broad.query_results")) == sorted(np.array([*boxes], int)[meets])
