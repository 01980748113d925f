import re
from pathlib import Path

import numpy as np
import pygame
import pytest

from carom import Box, Circle, Fluid, Look, World
from carom.scenes import dam_break, oil_and_water, water_wheel
from carom.view import Camera


def run(world, seconds):
    for _ in range(round(seconds / world.dt)):
        world.step()
    return world


@pytest.mark.parametrize("spacing", [0.5, 3, 8])
def test_fluid_is_one_unbroken_surface_of_its_own_size(render, spacing):
    world = World(units_per_meter=100, y_down=True)
    world.add(Fluid(Box(96, 48, (80, 60)), spacing, look=Look(color=(0, 0, 255))))
    pixels = render(world, Camera((160, 120)))
    assert (pixels[38:122, 42:78] == (0, 0, 255, 255)).all()
    assert pixels[..., 3].sum() / 255 == pytest.approx(96 * 48, rel=0.15)


@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_any_zoom_can_draw_a_fluid(render, scale):
    world = World()
    world.add(Fluid(Box(1, 1), 0.1))
    world.add(Fluid(None, 0.1))
    opacity = render(world, Camera((160, 120), center=(0, 0), scale=scale))[..., 3]
    assert (opacity == (255 if scale > 1 else 0)).all()


def test_a_world_of_nothing_but_fluid_is_framed(render):
    world = World()
    world.add(Fluid(Circle(1, (500, 500)), 0.1))
    assert render(world)[80, 60, 3] == 255


def test_the_pour_tool_pours_while_held_and_the_eraser_takes_water(sandbox):
    world = World.screen(1000, 600)
    user = sandbox(world)
    user.press("Pour")
    user.send(pygame.MOUSEBUTTONDOWN, pos=(400, 300), button=1)
    first = len(world.fluids[0])
    user.wait(0.5)
    user.send(pygame.MOUSEBUTTONUP, pos=(400, 300), button=1)
    (water,) = world.fluids
    poured = len(water)
    user.wait(0.1)
    assert len(water) == poured > 3 * first > 0
    user.press("Erase")
    user.click(tuple(np.median(water.positions, axis=0).astype(int).tolist()))
    assert len(water) < poured


def test_the_flood_floats_every_crate():
    assert run(dam_break.build(), 8).bodies.dynamic.positions[:, 1].min() > 0.8


def test_the_stream_turns_the_wheel_its_way():
    assert run(water_wheel.build(), 6).bodies.dynamic[0].angle < -2


def test_the_liquids_and_balls_end_in_order_of_density():
    world = run(oil_and_water.build(), 8)
    fluids = sorted(world.fluids, key=lambda fluid: fluid.density)
    heights = [fluid.positions[:, 1].mean() for fluid in fluids]
    assert heights == pytest.approx([2, 1.2, 0.4], abs=0.1)
    assert (np.diff(world.bodies.dynamic.positions[:, 1]) < 0).all()


def test_the_examples_in_the_manual_run():
    page, names = (Path(__file__).parents[2] / "docs" / "fluids.md").read_text("utf-8"), {}
    for block in re.findall(r"```python\n(.*?)```", page, re.S):
        exec(block, names)
        run(names["world"], 0.1)
    assert all(len(fluid) for fluid in names["world"].fluids)
