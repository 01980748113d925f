"""Every program written against a release keeps working, as far as names and signatures show."""

import argparse
import tomllib
from typing import NamedTuple
from unittest.mock import Mock

import pytest
from compatibility import breaks
from public_api import FOLDER, describe, describe_class, describe_command

import carom
import carom.scenes

FIRST = FOLDER / "0.1.0.toml"


def read(path):
    return tomllib.loads(path.read_text(encoding="utf-8"))


@pytest.mark.parametrize("path", sorted({FIRST, *FOLDER.glob("*.toml")}), ids=lambda p: p.stem)
def test_nothing_released_is_broken(path):
    assert breaks(read(path), describe()) == []


def method(parameters):
    scope = {}
    exec(f"def f(self, {parameters}): ...", scope)
    return {"T": describe_class(type("T", (), {"f": scope["f"], "__module__": "carom"}), {})}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("a, b=1", "a, b=1, c=2"),
        ("a, b=1", "a, b=1, *, c=2"),
        ("a, b=1", "a=0, b=1.0"),
        ("a, *, b=1, c=2", "a, c=2, *, b=1"),
        ("a, /", "b"),
        ("*shapes", "*parts, a=1, **options"),
    ],
)
def test_a_signature_may_accept_more(old, new):
    assert breaks(method(old), method(new)) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        pytest.param("a, b=1", "a", id="removed"),
        pytest.param("*, a=1, b=1", "*, a=1", id="keyword removed"),
        pytest.param("a, b=1", "a, c=1", id="renamed"),
        pytest.param("*, a=1", "*, b=1", id="keyword renamed"),
        pytest.param("a, b", "b, a", id="reordered"),
        pytest.param("a, b=1", "a, c=2, b=1", id="inserted"),
        pytest.param("a, b=1", "a, b=2", id="default changed"),
        pytest.param("*, b=(0, 1)", "*, b=(0, -1)", id="keyword's default changed"),
        pytest.param("a, b=1", "a, b", id="default removed"),
        pytest.param("a", "a, *, b", id="new and required"),
        pytest.param("a, b=1", "a, *, b=1", id="made keyword-only"),
        pytest.param("a", "a, /", id="made positional-only"),
        pytest.param("a, /, *, b", "b", id="merged"),
        pytest.param("*shapes", "a=1, *shapes", id="inserted before varargs"),
        pytest.param("*shapes", "", id="varargs removed"),
        pytest.param("**options", "", id="kwargs removed"),
    ],
)
def test_a_signature_may_not_refuse_or_change_an_old_call(old, new):
    assert len(breaks(method(old), method(new))) == 1


def test_new_names_and_setters_break_nothing(monkeypatch):
    monkeypatch.setattr(carom.World, "novelty", lambda self: None, raising=False)
    monkeypatch.setattr(carom.World, "stats", carom.World.stats.setter(lambda self, value: None))
    present = describe()
    assert present["carom.World"]["novelty"] == "method()"
    assert breaks(read(FIRST), present) == []


class LongerOverlap(NamedTuple):
    normal: object
    depth: float
    point: object = None


@pytest.mark.parametrize(
    ("owner", "name", "value", "message"),
    [
        (carom.view, "__all__", ["BodySprite", "Sounds", "draw", "record"], "view.Camera is gone"),
        (carom.Body, "position", property(lambda self: 0), "position was writable, and is read-"),
        (carom.World, "step", property(lambda self: 0), "World: step was method"),
        (carom.Hinge, "collide", property(lambda self: 0), "Hinge: collide was writable"),
        (carom, "Overlap", LongerOverlap, "Overlap: _fields was"),
        (carom, "FormatError", type("FormatError", (Exception,), {}), "FormatError: __bases__"),
        (
            carom.World,
            "stats",
            property(lambda self: Mock(seconds={"all": 0})),
            "Stats.seconds was",
        ),
        (carom.scenes, "gallery", lambda: (), "scenes was"),
    ],
    ids=["name", "setter", "method", "override", "tuple field", "base", "stage", "scene"],
)
def test_a_change_to_the_package_is_caught(monkeypatch, owner, name, value, message):
    monkeypatch.setattr(owner, name, value)
    assert message in "\n".join(breaks(read(FIRST), describe()))


def test_a_removed_member_is_caught(monkeypatch):
    # Putting a member back moves it last, which in any larger class would reorder the reference.
    monkeypatch.delattr(carom.Snapshot, "nbytes")
    assert breaks(read(FIRST), describe()) == ["carom.Snapshot: nbytes is gone"]


def command(name="record", **arguments):
    parser = argparse.ArgumentParser()
    subparser = parser.add_subparsers().add_parser(name)
    for argument, options in arguments.items():
        subparser.add_argument(argument.replace("_", "--"), **options)
    return describe_command(parser, "carom")


def test_the_command_may_only_gain_what_is_optional():
    old = command(scene={}, _fps={})
    assert breaks(old, command(scene={}, out={"nargs": "?"}, _fps={}, _size={})) == []
    for new in (
        command("film", scene={}, _fps={}),
        command(scene={}, _rate={}),
        command(scene={}, _fps={"default": 30}),
        command(scene={}, _fps={"required": True}),
        command(scene={}, out={}, _fps={}),
    ):
        assert len(breaks(old, new)) == 1
