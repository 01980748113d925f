import json
import math
import tomllib
from pathlib import Path

import jsonschema
import pytest

import carom
from carom import Circle, FormatError, Look, Material, load
from carom.formats.schema import schema

DATA = Path(__file__).with_name("data")
YARD = (DATA / "yard.toml").read_text()


def as_json(text):
    return json.dumps(tomllib.loads(text), default=str, indent=1)


@pytest.mark.parametrize("name", ["yard.toml", "yard.json", "YARD.TOML", "yard.json.txt"])
def test_a_scene_builds_what_it_says(name, write):
    path = write(name, as_json(YARD) if "json" in name else YARD)
    world = load(path)
    assert (world.walls.opposite, world.substeps, world.speed) == ((800, 600), 6, 0.5)
    ball, ramp, *crates = list(world.bodies)[4:]
    assert (ball.name, ball.shapes, ball.position) == ("ball", (Circle(20),), (400, 100))
    assert (ball.material, ball.look) == (Material(restitution=0.9), Look(color="tomato", trail=1))
    assert ball.data == {"score": 5, "made": "2020-01-02"}
    assert (ramp.kind, len(ramp.shapes), ramp.angle) == ("static", 5, math.radians(30))
    assert [c.position for c in crates] == [(x, y) for y in (500, 530) for x in (600, 620, 640)]
    assert {crate.velocity for crate in crates} == {(5, 0)}


def test_a_picture_is_found_from_the_folder_of_the_scene(write):
    scene = write("a.json", {"bodies": [{"look": {"image": "art\\ramp.png"}}]})
    with pytest.raises(FormatError, match=r"bodies\[0\].look.image: there is no file"):
        load(scene)
    picture = write("art/ramp.png", b"")
    assert Path(load(scene).bodies[0].look.image) == picture


def test_whole_numbers_may_have_a_point(write):
    text = json.dumps(json.loads(as_json(YARD), parse_int=float))
    assert load(write("a.json", text)).bodies[5].look == Look(color=(90, 90, 90))


def test_a_name_is_found_however_its_accents_are_stored(write):
    scene = {
        "bodies": {"name": "caf\u00e9"},
        "joints": {"type": "gear", "a": "cafe\u0301", "ratio": 1},
    }
    assert load(write("a.json", scene)).joints[0].a.name == "caf\u00e9"


def test_letter_case_a_bom_and_crlf_make_no_difference(write):
    text = YARD.replace('"circle"', '"Circle"').replace("radius", "Radius").replace("\n", "\r\n")
    assert load(write("a.toml", text.encode("utf-8-sig"))).bodies[4].shapes == (Circle(20),)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("radius = 20", "raduis = 20", r"line 14, bodies\[0\].shape.raduis: .*mean 'radius'"),
        ("[[groups]]", "[[gruops]]", "line 34, gruops: .*did you mean 'groups'"),
        ("restitution", "bounce", "materials.rubber.bounce: unknown key.*restitution"),
        ('"circle"', '"cirle"', "did you mean 'circle'"),
        ('type = "circle"', 'typ = "circle"', "did you mean 'type'"),
        ('material = "rubber"', 'material = "ruber"', "did you mean 'rubber'"),
        (", radius = 20", "", r"bodies\[0\].shape: 'radius' is missing"),
        ("radius = 20", "radius = -2", r"bodies\[0\].shape: radius must be positive"),
        ("[400, 100]", "[400, nan]", r"bodies\[0\]: position must be"),
        ("[400, 100]", "[400, 100", "not valid TOML.*line 16"),
        ("[3, 2]", "[100000, 10000]", "too many bodies: the limit is 1,000,000"),
        ("[world]", "version = 2\n[world]", "needs a newer Carom"),
    ],
)
def test_a_mistake_gets_the_file_the_place_and_the_cure(old, new, message, write):
    assert old in YARD
    with pytest.raises(FormatError, match=f"yard.toml.*{message}"):
        load(write("yard.toml", YARD.replace(old, new)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("{}", "scene is empty"),
        ('{"world": {},}', "line 1, column .*not valid JSON"),
        ('{"world": {}, "world": {}}', "given twice"),
        ('{"type": "tileset"}', "load the map"),
        ((DATA / "matter.json").read_text(), "use load_shapes"),
    ],
)
def test_json_that_is_no_scene_says_why(text, message, write):
    with pytest.raises(FormatError, match=message):
        load(write("a.json", text))


def test_options_for_maps_are_not_silently_ignored():
    with pytest.raises(ValueError, match="layers is only for Tiled maps"):
        load(DATA / "yard.toml", layers=["a"])


def test_a_missing_file_is_the_usual_error():
    with pytest.raises(FileNotFoundError):
        load(DATA / "gone.toml")


def test_the_shipped_schema_is_up_to_date():
    shipped = Path(carom.__file__).with_name("formats") / "scene.schema.json"
    cure = "run: python -m carom.formats.schema > src/carom/formats/scene.schema.json"
    assert json.loads(shipped.read_text()) == schema(), cure


@pytest.mark.parametrize("path", sorted(DATA.glob("*.toml")), ids=lambda path: path.name)
def test_the_schema_accepts_a_scene_and_refuses_a_misspelt_one(path):
    jsonschema.Draft7Validator.check_schema(schema())
    validator, text = jsonschema.Draft7Validator(schema()), as_json(path.read_text())
    validator.validate(json.loads(text))
    assert not validator.is_valid(json.loads(text.replace('"radius"', '"raduis"')))


def test_a_scene_names_the_bodies_of_its_joints_fields_and_pins():
    world = load(DATA / "everything.toml")
    named = {body.name: body for body in world.bodies}
    hinge, _, weld, *_ = world.joints
    assert (hinge.a, hinge.b, hinge.anchor) == (named["door"], None, (-8.5, 10))
    assert hinge.limits == (math.radians(-60), math.inf)
    assert (weld.a, weld.b) == (named["mast"], named["cart"])
    assert world.fields[3].position is world.emitters[0].position is named["bob"]
    assert world.soft_bodies[2].pins == {0: named["counterweight"], 6: None}


@pytest.mark.parametrize(
    ("name", "message"), [("dor", "did you mean 'door'"), ("twin", "2 bodies are named 'twin'")]
)
def test_a_joint_must_name_just_one_body(name, message, write):
    bodies = [{"name": "door"}, {"name": "twin"}, {"name": "twin"}]
    scene = {"bodies": bodies, "joints": [{"type": "hinge", "a": name, "anchor": [0, 0]}]}
    with pytest.raises(FormatError, match=rf"joints\[0\].a: .*{message}"):
        load(write("a.json", scene))


def test_a_crowd_in_one_spot_is_refused_before_it_fills_memory(write):
    text = YARD.replace("[3, 2]", "[300, 300]").replace("[20, 30]", "[0, 0]")
    with pytest.raises(FormatError, match="too many pairs of overlapping shapes"):
        load(write("a.toml", text))


def test_the_scene_in_the_manual_loads(write):
    manual = (Path(__file__).parents[2] / "docs" / "files.md").read_text(encoding="utf-8")
    world = load(write("swing.toml", manual.split("```toml")[1].split("```")[0]))
    assert (len(world.bodies.dynamic), len(world.joints), len(world.fields)) == (25, 1, 1)


def test_emitters_that_would_fill_memory_together_are_refused(write):
    emitter = {"position": [0, 0], "rate": 9e6, "lifetime": 1, "speed": 1}
    with pytest.raises(FormatError, match=r"emitters\[2\]: too many particles"):
        load(write("a.json", {"emitters": [emitter] * 100}))
