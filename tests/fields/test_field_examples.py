import re
import runpy
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def flocking():
    return runpy.run_path(str(ROOT / "examples" / "flocking.py"))


def test_the_examples_in_the_manual_run():
    page, names = (ROOT / "docs" / "forces.md").read_text(encoding="utf-8"), {}
    for block in re.findall(r"```python\n(.*?)```", page, re.S):
        exec(block, names)
        names["world"].step()
    assert names["world"].time > 0


def test_birds_see_just_those_within_sight(flocking):
    places = np.random.default_rng(0).uniform(-150, 150, (300, 2)) @ (1, 1j)
    found = sorted(map(sorted, zip(*flocking["neighbours"](places), strict=True)))
    near = np.triu(abs(places - places[:, None]) < flocking["SIGHT"], 1)
    assert found == np.argwhere(near).tolist()


def test_birds_come_to_fly_as_their_neighbours_do(flocking):
    world = flocking["build"]()
    birds = world.bodies.dynamic

    def agreement():
        a, b = flocking["neighbours"](birds.positions @ (1, 1j))
        headings = np.angle(birds.velocities @ (1, 1j))
        return np.cos(headings[a] - headings[b]).mean()

    assert agreement() < 0.1
    for _ in range(240):
        world.step()
    assert agreement() > 0.7
