"""A world written as a scene is read back as the same world."""

from pathlib import Path

import numpy as np
import pytest

from carom import Character, Circle, Filter, Fluid, Marker, Rod, Wind, World, load, scenes
from carom.formats.scene_writer import write_scene

DATA = Path(__file__).parent / "data"


def counts(world):
    kinds = "bodies joints fields emitters fluids soft_bodies characters markers"
    return {kind: len(getattr(world, kind)) for kind in kinds.split()}


@pytest.mark.parametrize("name", ["everything.toml", "cave.tmx", "bridge", "gears", "ragdoll"])
def test_a_written_world_moves_as_the_original_does(tmp_path, name):
    world = load(DATA / name) if "." in name else scenes.find(name).build()
    assert write_scene(world, tmp_path / "copy.toml") == []
    copy = load(tmp_path / "copy.toml")
    assert counts(copy) == counts(world)
    for _ in range(10):
        world.step()
        copy.step()
    places = [np.sort(each.bodies.positions, axis=0) for each in (world, copy)]
    assert places[1] == pytest.approx(places[0], abs=1e-4 * world.units_per_meter)


def test_names_stay_text_and_a_shared_one_is_told_apart(tmp_path):
    world, text = World(), 'é "x"\n[[bodies]] \\'
    first, second = (world.add_body(Circle(1), position=(x, 0), name=text) for x in (0, 3))
    world.add(Rod(second, first, (3, 0), (0, 0)))
    world.add(Marker((0, 0), name=text, type="label"))
    write_scene(world, tmp_path / "a.toml")
    copy = load(tmp_path / "a.toml")
    assert (copy.joints[0].a.position, copy.markers[0].name) == ((3, 0), text)


def test_what_a_scene_cannot_hold_is_named(tmp_path):
    world = World()
    world.add(Fluid(None, 0.1)).pour(Circle(1))
    assert write_scene(world, tmp_path / "a.toml") == ["poured fluid"]


@pytest.mark.parametrize("rules", [None, Filter(), Filter(mask=2)])
def test_a_field_keeps_its_filter(tmp_path, rules):
    world = World()
    world.add(Wind((1, 0), filter=rules))
    write_scene(world, tmp_path / "a.toml")
    assert load(tmp_path / "a.toml").fields[0].filter == rules


def test_a_disabled_character_is_not_enabled_in_silence(tmp_path):
    world = World()
    world.add(Character((0, 0), (1, 2))).body.enabled = False
    assert write_scene(world, tmp_path / "a.toml") == ["the disabling of characters"]


@pytest.mark.parametrize(
    "edit",
    ["carve(Circle(1), (0, 2))", "enabled = False", "filter = Filter(mask=2)", "position = (1, 2)"],
)
def test_a_wall_keeps_its_changes(tmp_path, edit):
    world = World()
    wall = world.add_walls((0, 0), (4, 4)).left
    exec(f"wall.{edit}")
    write_scene(world, tmp_path / "a.toml")
    copy = load(tmp_path / "a.toml").bodies[0]
    assert (copy.enabled, copy.filter, copy.position) == (wall.enabled, wall.filter, wall.position)
    assert copy.shapes[0].area == pytest.approx(wall.shapes[0].area)
