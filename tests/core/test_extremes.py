"""Programs with extreme but valid values that the monkey has found fault with."""

from contextlib import suppress

import invariants
import pytest

from carom import Capsule, Material, RunawayError, World


@pytest.mark.parametrize("name", ["friction", "restitution", "rolling_resistance", "surface_speed"])
def test_a_surface_that_the_solver_could_not_hold_is_refused(name):
    with pytest.raises(ValueError, match=name):
        Material(**{name: 1e60})


def test_absurd_restitution_leaves_a_finite_pose():
    world = World(y_down=True)
    world.add_walls((-3, -3), (5.8, 3.6))
    shape = Capsule((1.3, -0.31), (1, 1.5), 0.25, material=Material(restitution=1e15))
    world.add_body(shape, position=(-0.89, 1.85))
    with suppress(RunawayError):
        world.advance(0.05)
    invariants.check(world)
