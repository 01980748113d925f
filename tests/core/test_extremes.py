"""Programs with extreme but valid values that the monkey has found fault with."""

from contextlib import suppress

import invariants
import pytest

from carom import Capsule, Material, RunawayError, World


@pytest.mark.xfail(strict=True, reason="a restitution beyond float32's range gives a NaN pose")
def test_absurd_restitution_leaves_a_finite_pose():
    world = World(y_down=True)
    world.add_walls((-3, -3), (5.8, 3.6))
    shape = Capsule((1.3, -0.31), (1, 1.5), 0.25, material=Material(restitution=1e60))
    world.add_body(shape, position=(-0.89, 1.85))
    with suppress(RunawayError):
        world.advance(0.05)
    invariants.check(world)
