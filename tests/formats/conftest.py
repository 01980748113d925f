import json

import pytest
from tiled_maps import level

from carom import load


@pytest.fixture
def write(tmp_path):
    """Writes text, bytes or JSON to a file of a given name, and returns its path."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def build(write):
    """Loads a Tiled map of some layers."""
    return lambda *layers, **more: load(write("map.tmj", level(*layers, **more)))
