"""Kernels through which Python can call those that take tables and vectors."""

from carom.engine.geometry.convex import Convex, Vertex
from carom.engine.geometry.manifold import Manifold, collide
from carom.engine.geometry.time_of_impact import Sweep, time_of_impact
from carom.engine.spatial.hash_grid import move_proxy, query_aabb
from carom.engine.state.world import State
from carom.native.formula import Vec
from carom.native.kernel import kernel
from carom.native.record import Record
from carom.native.table import Table

TOLERANCE = 5e-5


class Bench(Record):
    vertices: Table[Vertex]
    a: Convex
    b: Convex
    path_a: Sweep
    path_b: Sweep
    manifold: Manifold


@kernel
def collide_on(bench: Bench, within: float) -> None:
    a, b = bench.path_a.pose, bench.path_b.pose
    collide(bench.manifold, bench.vertices, bench.a, a, bench.b, b, within, TOLERANCE)


@kernel
def sweep_on(bench: Bench, span: float) -> float:
    a, b = bench.path_a, bench.path_b
    return time_of_impact(bench.vertices, bench.a, a, bench.b, b, span, 0.0, 0.0, TOLERANCE)


@kernel
def put_box(world: State, index: int, left: float, low: float, right: float, high: float) -> None:
    move_proxy(world, index, Vec(left, low), Vec(right, high))


@kernel
def search_box(world: State, left: float, low: float, right: float, high: float) -> None:
    query_aabb(world, Vec(left, low), Vec(right, high))
