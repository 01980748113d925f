"""A first step imports only what it needs, and `compile_kernels` imports what a game may need."""

import subprocess
import sys

FIRST_STEP = """
import sys, carom
world = carom.World()
world.add_body(carom.Circle(1))
world.step()
assert not (world.characters or world.emitters or world.fluids or world.soft_bodies)
early = {*carom._LAZY.values(), "shapely"} & {*sys.modules}
assert not early, early
carom.SoftBody(carom.Box(1, 1), (0, 3), 0.25)
assert "numpy.ma" not in sys.modules
"""
LOADING_SCREEN = """
import sys, carom
carom.host.startup.prepare = lambda *_: None  # the imports are in question, not the kernels
carom.compile_kernels()
before = {*sys.modules}
from carom import Character, Emitter, Energy, Fluid, Gear, Rod, Slider, SoftBody
SoftBody(carom.Box(1, 1), (0, 3), 0.25)
assert {*sys.modules} == before, {*sys.modules} - before
"""


def test_a_first_step_leaves_the_rest_unimported():
    subprocess.run([sys.executable, "-c", FIRST_STEP], check=True)


def test_compile_kernels_leaves_a_game_nothing_to_import():
    subprocess.run([sys.executable, "-c", LOADING_SCREEN], check=True)
