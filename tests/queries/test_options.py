"""What every query shares: its options, its freshness and its checks."""

import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from carom import Box, Circle, Filter, RemovedError, World, overlap

DOT = Circle(0.1)


def _hit(hit):
    return [hit.body] if hit else []


QUERIES = {
    "raycast": lambda world, **o: _hit(world.raycast((-3, 0), (0, 0), **o)),
    "raycast_many": lambda world, **o: [
        body for body in world.raycast_many((-3, 0), [(0, 0)], **o).bodies if body
    ],
    "shapecast": lambda world, **o: _hit(world.shapecast(DOT, (-3, 0), (0, 0), **o)),
    "at_point": lambda world, **o: world.at_point((0, 0), **o),
    "overlapping": lambda world, **o: world.overlapping(DOT, **o),
}


@pytest.fixture(params=QUERIES)
def ask(request):
    """A query that finds a unit circle at the origin."""
    return QUERIES[request.param]


def test_sensors_are_seen_only_on_request(ask):
    world = World()
    body = world.add_body(Circle(1, sensor=True))
    assert (ask(world), ask(world, sensors=True)) == ([], [body])


def test_filter_follows_the_rule_of_collisions(ask):
    world = World()
    body = world.add_body(Circle(1, filter=Filter(category=2**63, mask=4, group=-5)))
    assert ask(world) == ask(world, filter=Filter(category=4, mask=2**63)) == [body]
    assert ask(world, filter=Filter(category=4, mask=1)) == []
    assert ask(world, filter=Filter(category=1)) == []
    assert ask(world, filter=Filter(category=4, group=-5)) == []


def test_ignored_bodies_are_looked_through(ask):
    world = World()
    group = world.add_bodies(Circle(1), [(0, 0)] * 7, scales=np.linspace(1, 2, 7))
    for body in group:
        assert ask(world, ignore={other for other in group if other is not body}) == [body]
    assert ask(world, ignore=group) == []
    assert group[6] not in ask(world, ignore=group[6])


def test_changes_since_the_last_step_are_seen(ask):
    world = World((0, 0))
    world.step()
    empty = world.snapshot()
    body = world.add_body(Circle(1))
    assert ask(world) == [body]
    body.position = (0, 50)
    assert ask(world) == []
    body.add_shape(Box(1, 1, (0, -50)))
    assert ask(world) == [body]
    body.angle = 1
    assert ask(world) == []
    body.angle = 0
    full = world.snapshot()
    world.remove(body)
    assert ask(world) == []
    world.restore(full)
    assert ask(world) == [body]
    world.restore(empty)
    assert ask(world) == []


def test_asking_changes_nothing(ask):
    world = World()
    world.add_body(Circle(1))
    before = pickle.dumps(world)
    ask(world)
    assert pickle.dumps(world) == before


def test_hit_names_the_shape_at_its_own_scale():
    world = World()
    body = world.add_bodies([Box(1, 1, (0, 3)), Circle(1)], [(0, 0)], scales=2)[0]
    assert world.raycast((-9, 0), (0, 0)).shape == Circle(2) == body.shapes[1]


def test_many_rays_take_any_rows_and_give_read_only_copies():
    world = World()
    world.add_body(Box(2, 2))
    hits = world.raycast_many(((x, 3) for x in (0, 5)), np.array([[0, -1], [5, -1]]))
    assert world.raycast_many([(0, 3), (0, 5)], (0, 0)).points.tolist() == [[0, 1], [0, 1]]
    assert world.raycast_many([], (0, 0)).points.shape == (0, 2)
    assert hits.fractions.tolist() == [0.5, math.inf]
    assert not any(array.flags.writeable for array in (hits.fractions, hits.points, hits.normals))


def test_many_rays_still_name_a_body_that_has_been_removed():
    world = World()
    target = world.add_body(Box(2, 2))
    hits = world.raycast_many((0, 3), [(0, 0), (0, 9)])
    world.remove(target)
    world.add_body(DOT)
    assert (len(hits), hits.bodies) == (2, [target, None])


def test_threads_do_not_mix_their_questions():
    def measure(radius):
        world = World()
        world.add_body(Circle(radius))
        return {world.raycast_many([(9, 0)] * 500, (0, 0)).points[-1, 0] for _ in range(30)}

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(measure, (1, 2, 3))) == [{1}, {2}, {3}]


@pytest.mark.parametrize(
    ("name", "value"),
    [("filter", 3), ("ignore", 3), ("ignore", None), ("ignore", [DOT]), ("sensors", "yes")],
)
def test_bad_option_is_named(ask, name, value):
    with pytest.raises(TypeError, match=name):
        ask(World(), **{name: value})


def test_ignoring_a_removed_or_foreign_body_is_an_error(ask):
    world = World()
    body = world.add_body(DOT)
    with pytest.raises(ValueError, match="another world"):
        ask(World(), ignore=[body])
    world.remove(body)
    with pytest.raises(RemovedError):
        ask(world, ignore=[body])


@pytest.mark.parametrize(
    ("error", "words", "call"),
    [
        (ValueError, "start", lambda w: w.raycast((math.nan, 0), (1, 1))),
        (ValueError, "end", lambda w: w.raycast((0, 0), (math.inf, 1))),
        (TypeError, "end", lambda w: w.raycast((0, 0), 5)),
        (ValueError, r"ends\[1\]", lambda w: w.raycast_many((0, 0), [(1, 1), (1, math.nan)])),
        (ValueError, "starts has 2", lambda w: w.raycast_many([(0, 0)] * 2, [(1, 1)] * 3)),
        (ValueError, "starts", lambda w: w.raycast_many(np.zeros((4, 3)), (0, 0))),
        (TypeError, "starts", lambda w: w.raycast_many("ab", (0, 0))),
        (TypeError, "shape", lambda w: w.shapecast(Circle, (0, 0), (1, 1))),
        (ValueError, "angle", lambda w: w.shapecast(DOT, (0, 0), (1, 1), math.nan)),
        (ValueError, "point", lambda w: w.at_point((1, 2, 3))),
        (ValueError, "position", lambda w: w.overlapping(DOT, (1e300, 0))),
        (TypeError, "b must", lambda _: overlap(DOT, (0, 0), None, (0, 0))),
        (ValueError, "b_angle", lambda _: overlap(DOT, (0, 0), DOT, (0, 0), 0, math.inf)),
    ],
)
def test_bad_argument_is_named(error, words, call):
    with pytest.raises(error, match=words):
        call(World())
