import base64
import gzip
import json
import math
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from tiled_maps import CORNER, area, level, objects, props, tiles

from carom import Box, Chain, Circle, FormatError, Segment, load

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

DATA = Path(__file__).with_name("data")
FLIP_X, FLIP_Y, FLIP_DIAGONAL = 1 << 31, 1 << 30, 1 << 29

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("name", ["cave.tmx", "cave.tmj"])
def test_a_map_is_a_world_in_pixels(name):
    world = load(DATA / name)
    assert (world.y_down, world.units_per_meter, world.gravity) == (True, 100, (0, 981))
    main, wall, wheel, ell, wire, crate = world.bodies
    ledge, floor = sorted(main.shapes, key=lambda shape: shape.area)
    assert (ledge.area, ledge.one_way) == (200, (0, -1))
    assert set(floor.vertices) == {(0, 20), (30, 20), (40, 15), (40, 30), (0, 30)}
    assert (wall.name, wall.kind, wall.bounds) == ("wall", "static", (100, 5, 110, 25))
    assert (wheel.shapes, wheel.position) == ((Circle(5),), (125, 10))
    assert (ell.shapes[0].area, ell.bounds) == (300, (140, 5, 160, 25))
    assert wire.shapes == (Chain([(0, 0), (10, 0), (20, 10)]),)
    assert (crate.kind, crate.mass, crate.bounds) == ("dynamic", 400, (0, -30, 20, -20))
    assert (crate.material.friction, crate.data["type"], crate.data["id"]) == (0.25, "box", 5)


def test_the_caller_chooses_the_scale():
    assert load(DATA / "cave.tmx", units_per_meter=10).gravity == pytest.approx((0, 98.1))


@settings(max_examples=30)
@given(arrays(bool, (6, 7), elements=st.booleans(), fill=st.nothing()).filter(np.any))
def test_merged_tiles_cover_just_the_solid_cells(tmp_path_factory, solid):
    path = tmp_path_factory.mktemp("map") / "map.json"
    path.write_text(json.dumps(level(tiles(solid.astype(int)))))
    world = load(path)
    found = [[bool(world.at_point((10 * x + 4, 10 * y + 3))) for x in range(7)] for y in range(6)]
    assert found == solid.tolist()
    assert area(world) == pytest.approx(100 * solid.sum())


def test_a_box_slides_over_a_tiled_floor_without_a_snag(build):
    world = build(tiles([[1] * 60] * 2), kinds=[props(solid=True, friction=0)])
    assert len(world.bodies[0].shapes[0].pieces) == 1
    box = world.add_body(Box(8, 8), position=(10, -4), velocity=(300, 0))
    for _ in range(60):
        world.step()
    assert box.velocity == pytest.approx((300, 0), abs=0.01)


@pytest.mark.parametrize(
    ("flags", "bounds"),
    [
        (0, (0, 0, 4, 2)),
        (FLIP_X, (6, 0, 10, 2)),
        (FLIP_Y, (0, 8, 4, 10)),
        (FLIP_DIAGONAL, (0, 0, 2, 4)),
        (FLIP_DIAGONAL | FLIP_X, (8, 0, 10, 4)),  # a quarter turn clockwise
        (FLIP_DIAGONAL | FLIP_Y, (0, 6, 2, 10)),
    ],
)
def test_a_tile_is_flipped_with_its_shapes(flags, bounds, build):
    assert build(tiles([[1 | flags]]), kinds=[CORNER]).bodies[0].bounds == bounds


@pytest.mark.parametrize(
    ("compression", "pack"),
    [("", bytes), ("zlib", zlib.compress), ("gzip", gzip.compress), ("zstd", zstd.compress)],
)
def test_compressed_layers_are_read_and_never_unpack_past_their_size(compression, pack, build):
    def packed(data):
        text = base64.b64encode(pack(data)).decode()
        return tiles([[0, 0]], encoding="base64", compression=compression, data=text)

    assert build(packed(np.array([0, 1], "<u4").tobytes())).bodies[0].bounds == (10, 0, 20, 10)
    with pytest.raises(FormatError, match="expected 2 by 1 tiles, but there are more"):
        build(packed(bytes(10**6)))


def test_the_chunks_of_an_infinite_map_merge(write):
    chunk = '<chunk x="{}" y="-1" width="2" height="1"><tile gid="1"/><tile gid="1"/></chunk>'
    text = f"""<map tilewidth="10" tileheight="10" infinite="1">
        <tileset firstgid="1" tilewidth="10" tileheight="10"/>
        <layer name="ground"><data>{chunk.format(-2)}{chunk.format(0)}</data></layer>
        <layer name="empty" width="9" height="9"><data encoding="csv"/></layer></map>"""
    (body,) = load(write("map.tmx", text)).bodies
    assert (body.bounds, len(body.shapes)) == ((-20, -10, 20, 0), 1)


def test_a_large_tile_stands_in_the_corner_of_its_cell(build):
    tileset = {"tilewidth": 20, "tileheight": 30, "tileoffset": {"x": 1, "y": 2}}
    assert build(tiles([[1]]), tileset=tileset).bodies[0].bounds == (1, -18, 21, 12)


@pytest.mark.parametrize("name", ["collides", "Solid", "BLOCKED"])
def test_a_property_marks_a_tile_an_object_or_a_layer(name, build):
    mark, block = props(**{name: True}), {"width": 10, "height": 10}
    assert area(build(tiles([[1, 2]]), kinds=[mark])) == 100
    assert area(build(objects(block | mark, block, name="things"))) == 100
    assert area(build(tiles([[2, 2]], **mark))) == 200


@pytest.mark.parametrize("name", ["Collision", "colliders", "WALLS", "ground"])
def test_a_layer_is_solid_by_its_name_but_for_tiles_that_say_no(name, build):
    assert area(build(tiles([[1, 2, 2]], name), kinds=[props(collides=False)])) == 200


def test_unmarked_pictures_among_marked_ones_are_decoration(build):
    ground, grass = {"gid": 2, **props(bodyType="static")}, {"gid": 2, "x": 50}
    assert area(build(objects(ground, grass, name="ground"))) == 100
    assert area(build(objects(grass, grass, name="ground"))) == 200


def test_a_parallax_layer_is_scenery(build):
    assert area(build(tiles([[1]]), tiles([[0, 1]], "far", parallaxx=0.5))) == 100


def test_the_caller_can_name_the_solid_layers(write):
    path = write("map.tmj", level(tiles([[1]]), tiles([[2, 2]], "Rock")))
    assert area(load(path, layers=["rock"])) == area(load(path, layers="Rock")) == 200
    with pytest.raises(FormatError, match=r"no layer is named 'rocks'.*did you mean 'Rock'"):
        load(path, layers=["rocks"])


def test_a_map_with_nothing_solid_lists_its_layers(build):
    with pytest.raises(FormatError, match=r"nothing .* solid; its layers are 'sky', 'items'"):
        build(tiles([[2]], "sky"), objects(name="items"))


def test_each_row_of_one_way_tiles_is_a_floor(build):
    (body,) = build(tiles([[1, 1], [1, 1]]), kinds=[props(unisolid=True)]).bodies
    assert [(shape.area, shape.one_way) for shape in body.shapes] == [(200, (0, -1))] * 2


def test_a_slope_is_given_by_the_heights_of_its_sides(build):
    (body,) = build(tiles([[1, 2]]), kinds=[props(slope="0_1"), props(slope="1_2")]).bodies
    assert set(body.shapes[0].vertices) == {(0, 10), (20, 0), (20, 10)}


def test_tiles_with_a_flag_of_the_game_get_their_own_body(build):
    kinds = [props(solid=True), props(solid=True, lethal=True)]
    safe, spikes = build(tiles([[1, 2]]), kinds=kinds).bodies
    assert (safe.data["properties"], spikes.data["properties"]) == ({}, {"lethal": True})


def test_objects_turn_clockwise_about_their_anchor(build):
    pose = {"x": 100, "y": 100, "width": 20, "height": 10, "rotation": 90}
    plain, picture = build(objects(pose, {**pose, "gid": 2})).bodies
    assert plain.bounds == pytest.approx((90, 100, 100, 120))
    assert picture.bounds == pytest.approx((100, 100, 110, 120))


def test_a_tile_object_stretches_and_flips_the_shapes_of_its_tile(build):
    thing = {"gid": 1 | FLIP_X, "x": 0, "y": 30, "width": 20, "height": 30}
    assert build(objects(thing), kinds=[CORNER]).bodies[0].bounds == (12, 0, 20, 6)


def test_curved_and_crossed_objects_keep_their_area(build):
    size = {"width": 40, "height": 20}
    bow = {"polygon": [{"x": x, "y": y} for x, y in [(0, 0), (10, 10), (10, 0), (0, 10)]]}
    assert area(build(objects({**size, "ellipse": True}))) == pytest.approx(math.pi * 200, rel=0.01)
    assert area(build(objects({**size, "capsule": True}))) == pytest.approx(400 + math.pi * 100)
    assert area(build(objects(bow))) == pytest.approx(50)


def test_a_stray_line_is_a_segment_and_a_stray_point_is_named_in_one_warning(build):
    with pytest.warns(UserWarning, match="object 7 'oops'") as caught:
        (line,) = build(objects({"width": 30}, {"id": 7, "name": "oops"})).bodies
    assert (type(line.shapes[0]), line.bounds, len(caught)) == (Segment, (0, 0, 30, 0), 1)


def test_a_missing_tileset_is_named(build):
    with pytest.raises(FormatError, match=r"tilesets\[0\].source: cannot read .*gone.tsx"):
        build(tiles([[1]]), tileset={"source": "gone.tsx"})


def test_other_grids_are_refused_rather_than_misread(build):
    with pytest.raises(FormatError, match="only orthogonal"):
        build(tiles([[1]]), orientation="isometric")


def test_a_billion_tiles_are_refused(build):
    with pytest.raises(FormatError, match="too many tiles"):
        build(tiles([[1]], width=10**5, height=10**4))


FIT = {"fillmode": "preserve-aspect-fit"}


def test_a_tile_that_keeps_its_aspect_is_centred_in_its_object_or_cell(build):
    wide = {"gid": 1, "y": 10, "width": 30, "height": 10}
    assert build(objects(wide), tileset=FIT).bodies[0].bounds == (10, 0, 20, 10)
    tileset = {**FIT, "tilewidth": 20, "tilerendersize": "grid"}
    assert build(tiles([[1]]), tileset=tileset).bodies[0].bounds == (0, 2.5, 10, 7.5)


def test_a_tile_s_offset_shrinks_with_it(build):
    tileset = {"tilewidth": 40, "tileheight": 40, "tilerendersize": "grid", "tileoffset": {"y": 8}}
    assert build(tiles([[1]]), tileset=tileset).bodies[0].bounds == (0, 2, 10, 12)


def test_lists_and_empty_classes_are_read_from_xml_and_json(write, build):
    text = """<map tilewidth="9" tileheight="9"><objectgroup name="walls">
        <object width="9" height="9"><properties><property name="spec" type="class"/>
        <property name="route" type="list"><item type="int" value="1"/>
        <item type="list"><item value="a"/></item></property></properties></object>
        </objectgroup></map>"""
    route = [{"type": "int", "value": 1}, {"type": "list", "value": [{"value": "a"}]}]
    listed = [{"name": "spec", "type": "class", "value": {}}]
    listed += [{"name": "route", "type": "list", "value": route}]
    twin = build(objects({"width": 9, "height": 9, "properties": listed}))
    for world in load(write("map.tmx", text)), twin:
        assert world.bodies[0].data["properties"] == {"spec": {}, "route": [1, ["a"]]}


@pytest.mark.parametrize("layer", [tiles([[1]]), objects({"gid": 1})], ids=["tile", "object"])
def test_each_collision_shape_of_a_tile_has_properties_of_its_own(layer, build):
    marks = props(one_way=True, friction=0), props(sensor=True), props(collides=False), {}
    drawn = [{"y": 2 * i, "width": i + 1, "height": 1, **mark} for i, mark in enumerate(marks)]
    (body,) = build(layer, kinds=[{"objectgroup": {"objects": drawn}}]).bodies
    ledge, trigger, plain = sorted(body.shapes, key=lambda shape: shape.area)
    assert (ledge.one_way, ledge.material.friction, ledge.sensor) == ((0, -1), 0, False)
    assert (trigger.sensor, plain.sensor, plain.one_way, plain.area) == (True, False, None, 4)


def test_the_classes_of_a_project_give_defaults(write):
    def kind(name, **members):
        return {"name": name, "type": "class", "members": props(**members)["properties"]}

    kinds = [kind("Crate", bodyType="dynamic", friction=0.1), kind("Rock", collides=True)]
    write("game.tiled-project", {"folders": ["maps"], "propertyTypes": kinds})
    crate = {"type": "Crate", "width": 9, "height": 9, **props(friction=0.9)}
    layers = tiles([[1, 2]]), tiles([[0, 0, 2]], **{"class": "Rock"}), objects(crate, name="a")
    rock, slab, box = load(write("maps/a.tmj", level(*layers, kinds=[{"type": "Rock"}]))).bodies
    assert (rock.bounds, slab.bounds) == ((0, 0, 10, 10), (20, 0, 30, 10))
    assert (box.kind, box.material.friction) == ("dynamic", 0.9)
    with pytest.raises(FormatError, match="nothing in this map is solid"):
        load(write("elsewhere/a.tmj", level(layers[2])))


def test_an_object_s_own_form_replaces_that_of_its_template(write, build):
    write("line.tx", '<template><object><polyline points="0,0 3,0 3,3"/></object></template>')
    closed = [{"x": x, "y": y} for x, y in [(0, 0), (6, 0), (6, 6)]]
    assert area(build(objects({"template": "line.tx", "polygon": closed}))) == 18
