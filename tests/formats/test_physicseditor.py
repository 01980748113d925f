"""Each fixture holds the same sail, a triangle under a round sensor, in another dialect."""

from pathlib import Path

import pytest

from carom import ALL, Capsule, Chain, Circle, Filter, FormatError, Material, load_shapes

DATA = Path(__file__).with_name("data")
DIALECTS = [
    *("matter.json", "p2.json", "libgdx.xml", "andengine.xml"),
    *("box2d.plist", "cocos.plist", "chipmunk.plist"),
]


def edited(write, name, old, new):
    text = (DATA / name).read_text()
    assert old in text
    return load_shapes(write(name, text.replace(old, new)))


@pytest.mark.parametrize("name", DIALECTS)
def test_every_dialect_gives_the_same_sail_whatever_the_extension(name, write):
    cloth, flag = load_shapes(write("shapes.txt", (DATA / name).read_text()))["sail"]
    assert set(cloth.vertices) == {(0, 0), (30, 0), (0, -40)}
    assert cloth.material == Material(density=2, friction=0.25, restitution=0.5)
    assert (cloth.filter, cloth.sensor) == (Filter(category=2, mask=7), False)
    assert (type(flag), flag.radius, flag.center, flag.sensor) == (Circle, 10, (5, -50), True)


@pytest.mark.parametrize("name", DIALECTS)
def test_shapes_can_be_had_in_metres_with_y_up(name):
    cloth, flag = load_shapes(DATA / name, y_down=False, scale=0.5)["sail"]
    assert set(cloth.vertices) == {(0, 0), (15, 0), (0, 20)}
    assert (flag.radius, flag.center) == (5, (2.5, 25))


@pytest.mark.parametrize("name", ["matter.json", "libgdx.xml", "box2d.plist"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_file_reads_the_same_however_an_editor_saved_it(name, encoding, write):
    text = "\n" + (DATA / name).read_text().replace("sail", "voilà")
    path = write(name, text.replace("\n", "\r\n").encode(encoding))
    assert load_shapes(path)["voilà"] == load_shapes(DATA / name)["sail"]


def test_a_body_without_fixtures_has_no_shapes():
    bodies = load_shapes(DATA / "matter.json")
    assert list(bodies) == ["sail", "nothing"]
    assert bodies["nothing"] == ()


def test_a_polyline_is_a_closed_loop(write):
    loop, _ = edited(write, "chipmunk.plist", "POLYGON", "POLYLINE")["sail"]
    assert (type(loop), loop.loop, len(loop.pieces)) == (Chain, True, 3)


def test_a_corner_radius_thickens_outlines_whatever_the_scale_factor(write):
    kind, radius = "<key>POLYGON</key>", "<key>corner_radius</key><real>4</real>"
    grown, _ = edited(write, "chipmunk.plist", kind, kind + radius)["sail"]
    assert grown.area == pytest.approx(600 + 120 * 4 + 3.14 * 4**2, rel=0.01)
    *sides, _ = edited(write, "chipmunk.plist", kind, "<key>POLYLINE</key>" + radius)["sail"]
    assert [(type(side), side.radius) for side in sides] == [(Capsule, 4)] * 3


def test_a_chipmunk_group_never_collides_with_itself(write):
    kind, group = "<key>POLYGON</key>", "<key>collision_group</key><string>crew</string>"
    assert edited(write, "chipmunk.plist", kind, kind + group)["sail"][0].filter.group < 0


@pytest.mark.parametrize(("written", "mask"), [("0", 0), ("-1", ALL)])
def test_a_mask_may_be_empty_or_signed(written, mask, write):
    assert edited(write, "cocos.plist", ">7<", f">{written}<")["sail"][0].filter.mask == mask


def test_cocos2d_takes_a_belt_speed_as_it_is_and_no_categories_for_all(write):
    kind, belt = "<key>POLYGON</key>", "<key>surface_velocity</key><string>{100,0}</string>"
    assert (
        edited(write, "chipmunk.plist", kind, kind + belt)["sail"][0].material.surface_speed == 100
    )
    assert edited(write, "chipmunk.plist", ">7<", ">0<")["sail"][0].filter.mask == ALL
    cloth, _ = edited(write, "chipmunk.plist", "<integer>2<", "<integer>0<")["sail"]
    assert cloth.filter.category == ALL


def test_p2_has_no_groups(write):
    cloth, _ = edited(write, "p2.json", '"maskBits"', '"group": 1, "maskBits"')["sail"]
    assert cloth.filter.group == 0


def test_a_body_may_have_a_name_that_marks_another_tool_s_file(write):
    assert list(edited(write, "p2.json", "sail", "maps")) == ["maps"]


def test_a_density_of_zero_becomes_the_default(write):
    cloth, _ = edited(write, "p2.json", '"density": 2', '"density": 0')["sail"]
    assert cloth.material.density == 1


def test_a_piece_with_no_area_is_skipped_with_a_warning(write):
    with pytest.warns(UserWarning, match=r"sail\[0\].shape: skipped"):
        assert len(edited(write, "p2.json", "0, -40]", "60, 0]")["sail"]) == 1


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("p2.json", ", -40]", "]", r"p2.json.*sail\[0\].shape: expected pairs"),
        ("libgdx.xml", "30.0", "thirty", r"line 12, sail.*'thirty'"),
        ("libgdx.xml", "</bodydef>", "", "line 21: not valid XML"),
        ("box2d.plist", "POLYGON", "POLIGON", "did you mean 'POLYGON'"),
        ("matter.json", '"radius": 10', '"radius": -1', r"sail.fixtures\[1\]: radius"),
        ("matter.json", "fixtures", "parts", "not a PhysicsEditor export"),
    ],
)
def test_a_fault_is_named_with_its_place(name, old, new, message, write):
    with pytest.raises(FormatError, match=message):
        edited(write, name, old, new)
