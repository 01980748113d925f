"""The examples and the manual for running many worlds. The examples need the `examples` extra."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest

from carom import Worlds

ROOT = Path(__file__).parents[2]


def example(name):
    return runpy.run_path(str(ROOT / "examples" / f"{name}.py"))


@pytest.fixture(scope="module")
def cart_pole():
    pytest.importorskip("gymnasium")
    return example("gym_env")


@pytest.mark.filterwarnings("error")
def test_environment_passes_check_env(cart_pole):
    import gymnasium
    from gymnasium.utils.env_checker import check_env

    check_env(gymnasium.make("CaromCartPole-v0").unwrapped)


@pytest.mark.parametrize("seed", range(3))
def test_pole_falls_unless_it_is_balanced(cart_pole, seed):
    assert cart_pole["play"](lambda _: np.zeros(1, np.float32), seed) < 100
    assert cart_pole["play"](cart_pole["balance"], seed) == 500


def test_sweep_on_a_cluster_gives_the_bits_of_a_serial_run():
    distributed = pytest.importorskip("distributed")
    sweep = example("dask_sweep")
    world = sweep["build"]()
    serial = [sweep["collapse"](friction, world) for friction in sweep["FRICTIONS"]]
    with sweep["local_cluster"]() as cluster, distributed.Client(cluster) as client:
        assert cluster.scheduler_address.startswith("tcp://127.0.0.1:")
        assert np.array(sweep["sweep"](client, world)).tobytes() == np.array(serial).tobytes()
    assert serial[0][:, 0].std() > 2 * serial[-1][:, 0].std()  # slippery grains run farther


def test_rollouts_on_a_cluster_give_the_bits_of_one_batch():
    distributed = pytest.importorskip("distributed")
    pytest.importorskip("gymnasium")
    names = example("dask_rollouts")
    gaits = names["random_gaits"](12)
    serial = names["roll_out"](gaits, Worlds(names["walker"].build(), len(gaits)), 100)
    with names["local_cluster"]() as cluster, distributed.Client(cluster) as client:
        assert cluster.scheduler_address.startswith("tcp://127.0.0.1:")
        assert names["search"](client, gaits, 4, 100).tobytes() == serial.tobytes()
    assert len(np.unique(serial[:, 0])) == len(gaits)


def test_a_few_generations_make_a_better_lander():
    pytest.importorskip("gymnasium")
    curve = [score for _, score in example("learn_lander")["learn"](8, 64)]
    assert curve[-1] > curve[0] + 50


def manual_example(containing):
    page = (ROOT / "docs" / "many-worlds.md").read_text(encoding="utf-8")
    (block,) = [b for b in re.findall(r"```python\n(.*?)```", page, re.DOTALL) if containing in b]
    names = {}
    exec(block, names)
    return names


def test_manual_example_gives_the_heights_that_it_states():
    heights = manual_example("heights")["heights"]
    assert heights == pytest.approx([2 * e**2 for e in (0.5, 0.7, 0.9)], abs=0.005)


def test_manual_example_gives_the_torque_that_it_states():
    assert manual_example("least_torque")["least_torque"] == pytest.approx(9.81 / 2, abs=0.02)
