"""A map loads as its author meant where that is plain, and warns where it is not."""

import json
import pickle

import pytest
from tiled_maps import CORNER, area, level, objects, props, tiles

from carom import Box, FormatError, Marker, World, load, load_shapes

pytestmark = pytest.mark.filterwarnings("error")

FULL = [[2] * 4] * 4
HILL = [[0, 0, 0, 0], [0, 0, 0, 1], [2, 2, 2, 2]]
BLOCK = {"width": 10, "height": 10}
SPAWN = {"name": "start", "type": "spawn", "x": 3, "y": 4, "point": True, **props(lives=3)}


def solid_area(world):
    return sum(shape.area for body in world.bodies for shape in body.shapes if not shape.sensor)


@pytest.mark.parametrize("name", ["Platforms", "platformLayer", "Obstacles 2", "Moving Platforms"])
def test_platforms_are_solid_and_coins_are_sensors(name, build):
    world = build(tiles(HILL, name), tiles([[1]], "Coins"), tiles([[2]], "Sky"), kinds=[CORNER])
    assert solid_area(world) == 408
    assert [body.name for body in world.at_point((1, 1), sensors=True)] == ["Coins"]


def test_platforms_give_way_to_marks_and_to_a_collision_layer(build):
    assert area(build(tiles(HILL, "Platforms"))) == 100
    assert area(build(tiles([[2, 2]], "Platforms"), objects(BLOCK))) == 100


@pytest.mark.parametrize("label", [{"name": "Player"}, {"type": "coin"}, props(tag="enemy")])
def test_the_hit_box_of_an_actor_stops_nothing(label, build):
    things = objects({"gid": 1, **label}, {"gid": 1, "name": "crate"}, name="things")
    world = build(things, kinds=[CORNER])
    assert [body.shapes[0].sensor for body in world.bodies] == [True, False]
    assert len(world.markers) == 1


def test_a_property_or_the_caller_makes_even_coins_solid(write, build):
    assert solid_area(build(tiles([[1]], "Coins"))) == 100
    path = write("map.tmj", level(tiles([[1]], "Coins"), kinds=[CORNER]))
    assert solid_area(load(path, layers="Coins")) == 8


def test_ground_that_fills_the_map_is_a_floor(write, build):
    assert area(build(tiles(FULL, "Ground"), tiles([[2]], "Walls"))) == 100
    path = write("map.tmj", level(tiles(FULL, "Ground")))
    with pytest.warns(UserWarning, match=r"'Ground' fills the map.*layers=") as caught:
        assert area(load(path)) == 0
    assert caught[0].filename == __file__
    assert area(load(path, layers=["Ground"])) == 1600


@pytest.mark.parametrize(
    ("layers", "kinds", "doubt"),
    [
        ([tiles(HILL, "Tile Layer 1")], [CORNER], "'Tile Layer 1' has 4 of 5 tiles"),
        ([tiles([[1]], "Coins"), tiles([[2]], "Level")], [CORNER], "'Level' has 1 of 1 tiles"),
        ([tiles([[1]]), tiles([[2]], "Stone walls")], None, "'Stone walls' has 1 of 1"),
        ([tiles([[1]]), tiles([[2]], "Ground 2")], None, "'Ground 2' has 1 of 1"),
        ([tiles([[1]]), objects(BLOCK, name="Terrain")], None, "'Terrain' has 1 of 1 objects"),
        ([tiles([[0, 2, 2, 2], *FULL], "Ground")], None, "'Ground' .* covers 95%"),
        ([tiles(FULL, "Collision")], None, "'Collision' .* covers 100%"),
        ([tiles([[2]], "Ground"), objects(BLOCK)], None, "'Ground' .* collision layer too"),
        ([tiles([[1, 2, 1]], "Background")], [CORNER], "'Background' .* 2 of its tiles solid"),
        ([objects({"gid": 1}, name="Decor")], [CORNER], "'Decor' is named as scenery"),
        ([tiles(HILL, "Ground")], None, "'Ground' .* 4 of its tiles are not marked"),
    ],
)
def test_a_doubt_names_the_layer_and_the_cure(layers, kinds, doubt, write):
    path = write("map.tmj", level(*layers, kinds=kinds))
    with pytest.warns(UserWarning, match=f"{doubt}.*layers=") as caught:
        load(path)
    assert len(caught) == 1
    load(path, layers=[layer["name"] for layer in layers])  # and now with no warning


def test_what_is_not_solid_is_a_marker(build):
    zone = {"x": 20, "y": 0, "width": 20, "height": 10, "rotation": 90}
    layer = objects(SPAWN, zone, {"gid": 2, "x": 50, "y": 10}, name="Things", offsetx=100)
    world = build(tiles([[1]]), layer)
    start, door, bush = world.markers
    assert (start.name, start.type, start.layer) == ("start", "spawn", "Things")
    assert (start.position, start.properties, start.shapes) == ((103, 4), {"lives": 3}, ())
    assert (door.name, bush.position, bush.shapes) == (None, (155, 5), (Box(10, 10),))
    body = world.add_body(*door.shapes, position=door.position, angle=door.angle)
    assert body.bounds == pytest.approx((110, 0, 120, 20))


@pytest.mark.parametrize(
    "more", [{"name": "walls"}, {"parallaxx": 0.5}, props(collides=False)], ids=range(3)
)
@pytest.mark.parametrize("chosen", [None, "main"])
def test_markers_come_from_every_layer(more, chosen, write):
    path = write("map.tmj", level(tiles([[1]]), objects(SPAWN, **{"name": "a", **more})))
    assert [marker.name for marker in load(path, layers=chosen).markers] == ["start"]


def test_a_broken_layer_that_was_not_asked_for_costs_only_its_markers(write):
    path = write("map.tmj", level(tiles([[1]]), objects({"template": "gone.tx"}, name="a")))
    with pytest.warns(UserWarning, match=r"'a' is missing from world.markers.*gone.tx"):
        assert area(load(path, layers="main")) == 100


def test_markers_are_in_saves_snapshots_and_copies(build, tmp_path):
    def seen(world):
        keys = "name", "type", "layer", "position", "properties", "angle", "shapes"
        return [[getattr(marker, key) for key in keys] for marker in world.markers]

    world = build(tiles([[1]]), objects(SPAWN, {**BLOCK, "rotation": 30}, name="a"))
    before, state = seen(world), world.snapshot()
    world.save(tmp_path / "a.carom")
    assert seen(load(tmp_path / "a.carom")) == seen(pickle.loads(pickle.dumps(world))) == before
    world.markers[1].position = (9, 9)
    world.remove(world.markers[0])
    assert [marker.position for marker in world.markers] == [(9, 9)]
    world.restore(state)
    assert seen(world) == before


@pytest.mark.parametrize("bad", [{"type": 3}, {"properties": []}, {"shapes": Box(1, 1)}])
def test_a_bad_marker_is_refused(bad):
    with pytest.raises(TypeError, match=next(iter(bad))):
        World().add(Marker((0, 0), **bad))


@pytest.mark.parametrize("read", [load, load_shapes])
@pytest.mark.parametrize(
    ("name", "content", "what"),
    [
        ("a.ldtk", {"jsonVersion": "1.5.3", "defs": {}, "levels": []}, "an LDtk project"),
        ("a.ldtkl", {"identifier": "Cave", "layerInstances": []}, "an LDtk level"),
        ("a.json", {"gravity": {"y": -10}, "body": [{"fixture": []}]}, "a R.U.B.E. scene"),
        ("a.rube", {"metaworld": {}}, "a R.U.B.E. scene"),
        ("a.world", {"maps": [{"fileName": "a.tmx"}], "type": "world"}, "a Tiled world"),
        ("a.world", {"patterns": [{"regexp": "a"}]}, "a Tiled world"),
        ("a.svg", '<?xml version="1.0"?><svg xmlns="http://www.w3.org/2000/svg"/>', "an SVG"),
        ("a.svg", '<!DOCTYPE svg [<!ENTITY ns "a">]>\n<svg xmlns="&ns;"/>', "an SVG"),
        ("a.lua", 'return {\n  version = "1.10",\n}', "a Lua file"),
        ("a.lua", "-- shapes\nlocal unpack = unpack\nlocal M = {}", "a Lua file"),
    ],
)
def test_another_tool_s_file_is_named_for_what_it_is(read, name, content, what, write):
    text = content if isinstance(content, str) else json.dumps(content)
    with pytest.raises(FormatError, match=f"this is {what}.*`load` reads .*Tiled maps"):
        read(write(name, text))
