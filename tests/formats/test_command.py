from pathlib import Path

import pytest
from PIL import Image

from carom.cli import main
from carom.sandbox import launch

DATA = Path(__file__).with_name("data")


@pytest.mark.parametrize("name", ["yard.toml", "cave.tmx"])
def test_record_takes_a_file(name, tmp_path):
    assert main(["record", str(DATA / name), str(tmp_path / "a.png"), "--seconds", "0.1"]) == 0
    with Image.open(tmp_path / "a.png") as picture:
        assert len(picture.getcolors(2**24)) > 2


def test_run_takes_a_file(monkeypatch):
    played = []
    monkeypatch.setattr(launch, "play", played.append)
    assert main(["run", str(DATA / "yard.toml")]) == 0
    assert [scene.file for scene in played] == [DATA / "yard.toml"]


@pytest.mark.parametrize(("name", "cause"), [("gone.toml", "No such"), ("bad.toml", "'bodies'")])
def test_a_bad_file_is_reported_in_one_line(name, cause, write, capsys):
    folder = write("bad.toml", "bodys = []").parent
    assert main(["record", str(folder / name), str(folder / "a.png")]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert name in line
    assert cause in line
