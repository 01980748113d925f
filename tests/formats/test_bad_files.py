"""Whatever a file holds, reading it gives a result or a FormatError."""

import contextlib
import io
import json
import random
import re
import shutil
import tomllib
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from carom import FormatError, RunawayError, load, load_shapes, trace
from carom.formats import limits

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

DATA = Path(__file__).with_name("data")
ROUNDS = 80
ODD = [None, True, 0, -1, 0.5, 3, 1e-300, 1e308, 2**31, 10**30, 10**400, "", "x", "inf", "\0"]
ODD += [[], {}, [[]], [1], [0, 0], [[0, 0]], {"x": 1}, float("nan"), "a,b", "\ud800"]
READERS = {
    **dict.fromkeys(("matter.json", "p2.json", "libgdx.xml", "andengine.xml"), load_shapes),
    **dict.fromkeys(("box2d.plist", "chipmunk.plist"), load_shapes),
    **dict.fromkeys(("cave.tmx", "cave.tmj", "cave.tsx", "crate.tx", "yard.toml"), load),
    "everything.toml": load,
}


def mangled_text(text, rng):
    words = re.split(r"([\w.-]+)", text)
    word = rng.randrange(1, len(words), 2)
    words[word] = rng.choice([str(rng.choice(ODD)), rng.choice(words[1::2])])
    lines = "".join(words).splitlines()
    if rng.random() < 0.2:
        lines.insert(rng.randrange(len(lines)), lines.pop(rng.randrange(len(lines))))
    return "\n".join(lines).encode(errors="replace")


def mangled_tree(tree, rng):
    tree, slots = json.loads(json.dumps(tree, default=str)), []
    nests = [tree]
    for nest in nests:
        for key in nest if isinstance(nest, dict) else range(len(nest)):
            slots.append((nest, key))
            nests += [nest[key]] if isinstance(nest[key], dict | list) else []
    nest, key = rng.choice(slots)
    if rng.random() < 0.15:
        del nest[key]
    else:
        nest[key] = rng.choice(ODD)
    return json.dumps(tree).encode()


@pytest.mark.parametrize("name", READERS)
def test_a_mangled_file_gives_a_result_or_a_format_error(name, tmp_path):
    folder, rng = shutil.copytree(DATA, tmp_path / "data"), random.Random(name)
    text = (DATA / name).read_text()
    parse = {"json": json.loads, "tmj": json.loads, "toml": tomllib.loads}.get(name.split(".")[1])
    entry = folder / ("cave.tmx" if name.endswith(("tsx", "tx")) else name)
    refused = 0
    for turn in range(ROUNDS):
        by_value = parse and turn % 4
        data = mangled_tree(parse(text), rng) if by_value else mangled_text(text, rng)
        (folder / name).write_bytes(data)
        try:
            READERS[name](entry)
        except FormatError:
            refused += 1
    assert 0 < refused < ROUNDS


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """The entries of a save of a busy world."""
    world, path = load(DATA / "everything.toml"), tmp_path_factory.mktemp("save") / "a.carom"
    for _ in range(40):
        world.step()
    world.save(path)
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def mangled_bytes(data, rng):
    """One number of an array swapped for another of them, or for an odd one."""
    dtype = rng.choice([t for t in ("u1", "i4", "i4", "f4", "f8") if len(data) % int(t[1]) == 0])
    array = np.frombuffer(data, dtype).copy()
    odd = [0, 1, 3, 100] + ([-1, np.inf, np.nan, 1e30, -1e30] if "f" in dtype else [])
    array[rng.randrange(len(array))] = rng.choice([*odd, *rng.choices(array, k=4)])
    return array.tobytes()[: rng.choice([None] * 9 + [-1])]


@pytest.mark.parametrize("part", ["model", "arrays", "cache"])
def test_a_mangled_save_gives_a_world_that_steps_or_a_format_error(part, saved, tmp_path):
    rng, path, opened = random.Random(part), tmp_path / "a.carom", 0
    for _ in range(ROUNDS):
        name = rng.choice([name for name, data in saved.items() if data and name.startswith(part)])
        if part == "model":
            data = mangled_tree(json.loads(saved[name]), rng)
        else:
            data = mangled_bytes(saved[name], rng)
        with zipfile.ZipFile(path, "w") as archive:
            for entry, content in (saved | {name: data}).items():
                archive.writestr(entry, content)
        with contextlib.suppress(FormatError, RunawayError):
            world = load(path)
            opened += 1
            world.step()
            world.step()
            world.remove(world.bodies.dynamic)
            world.step()
    assert opened == ROUNDS if part == "cache" else 0 < opened < ROUNDS


@pytest.mark.parametrize("kind", ["PNG", "GIF", "BMP"])
def test_a_mangled_picture_gives_a_result_or_a_format_error(kind, write):
    rng, file = random.Random(kind), io.BytesIO()
    Image.fromarray(np.full((8, 8, 4), 255, np.uint8)).save(file, kind)
    for _ in range(ROUNDS):
        data = bytearray(file.getvalue())
        data[rng.randrange(len(data))] = rng.randrange(8)
        with contextlib.suppress(FormatError):
            assert trace(write("picture", bytes(data[: rng.choice([None, 40])])))


@pytest.mark.parametrize("read", [load, load_shapes, trace])
def test_noise_a_folder_and_a_huge_file_are_refused(read, write, tmp_path):
    with write("huge", b"").open("r+b") as file:
        file.truncate(limits.SAVE_BYTES + 1)
    noise = write("noise", random.Random(0).randbytes(999))
    for path, cause in (noise, "not a"), (tmp_path, "ordinary"), (tmp_path / "huge", "too large"):
        with pytest.raises(FormatError, match=cause):
            read(path)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", '{"a":' * 10**5),
        ("a.json", '{"a":' * 70 + "1" + "}" * 70),
        ("a.toml", "a = " + "[" * 10**5),
        ("a.toml", "a" + ".a" * 10**5 + " = 1"),
        ("a.tmx", "<map>" + "<group>" * 10**5),
    ],
    ids=range(5),
)
def test_deep_nesting_is_refused(name, text, write):
    with pytest.raises(FormatError, match="nested too deeply: the limit is 64"):
        load(write(name, text))


@pytest.mark.parametrize("read", [load, load_shapes])
def test_xml_entities_are_refused(read, write):
    text = '<!DOCTYPE map [<!ENTITY a "ha"><!ENTITY b "&a;&a;&a;">]><map>&b;</map>'
    with pytest.raises(FormatError, match="entities are not allowed"):
        read(write("a.xml", text))


def test_a_picture_of_too_many_pixels_is_refused(tmp_path):
    Image.new("1", (9000, 9000)).save(tmp_path / "vast.png")
    with pytest.raises(FormatError, match="too many pixels"):
        trace(tmp_path / "vast.png")
